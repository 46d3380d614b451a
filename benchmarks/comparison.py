"""What the strategy benchmarks share: finding a data set, and simulations that are kept and not run twice."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

from dreamlabel import lab
from dreamlabel.formats import read


def parser_for(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, help="a folder with a folder for each set, holding train.* and test.*"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="keeps the runs, so a restart resumes"
    )
    return parser


def simulated(options, name, strategies, **settings):
    """{strategy: its entry in the JSON of `simulate`}. Runs of one seed are paired across calls too."""
    tag = "-".join(f"{key}={value}" for key, value in sorted(settings.items()))
    file = options.output / f"{name}-{tag}.json"
    found = json.loads(file.read_text()) if file.exists() else {}
    if missing := [strategy for strategy in strategies if strategy not in found]:
        print(f"{name}: {', '.join(missing)}", file=sys.stderr, flush=True)
        train, test = (next((options.data / name).glob(f"{split}.*")) for split in ("train", "test"))
        if settings["task"] == "multilabel":
            train, test = entity_types(train), entity_types(test)
        found |= lab.simulate(train, test, missing, **settings).as_json()["strategies"]
        options.output.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(found))
    return {strategy: found[strategy] for strategy in strategies}


def entity_types(path):
    """A multilabel set made from an entity set: each text has the types that occur in it."""
    return [
        {"text": record.item.text, "labels": sorted({label for _, _, label in record.value})}
        for record in read(path, "spans")
    ]


def areas(entry):
    """In points, one for each run."""
    return 100 * np.mean(entry["runs"], axis=1)


def with_interval(ours, theirs):
    difference = lab.paired_difference(ours, theirs)
    return f"{difference.mean:+.1f} ± {difference.high - difference.mean:.1f}"


def print_table(header, rows):
    for row in header, ["---"] * len(header), *rows:
        print(f"| {' | '.join(map(str, row))} |")
    print()
