"""Have a package predict the texts that its model learnt from. It must get most of them right.

python .ci/try_package.py PATH/TO/python PACKAGE LABELLED.jsonl
"""

import json
import subprocess
import sys
from pathlib import Path


def answer(row):
    return row.get("label") or [(span["start"], span["end"], span["label"]) for span in row["spans"]]


python, package, labelled = sys.argv[1:]
rows = [json.loads(line) for line in Path(labelled).read_text("utf-8").splitlines()]
texts = "".join(json.dumps({"text": row["text"]}) + "\n" for row in rows)
written = subprocess.check_output([python, Path(package, "predict.py")], input=texts.encode())
pairs = zip(rows, map(json.loads, written.splitlines()), strict=True)
right = sum(answer(row) == answer(predicted) for row, predicted in pairs)
print(f"{package}: {right} of {len(rows)} right.")
assert right > len(rows) / 2
