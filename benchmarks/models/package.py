"""Packages in a fresh environment: agreement with the model, and speed beside sentence-transformers.

python benchmarks/models/package.py DATA -o FOLDER [SET...]

Each model is taught a set's first answers. Its package runs as a program, in a virtual environment that has
only its requirements. Both rivals have their weights loaded, and every core. The package goes from lines of
JSON to lines with labels; the peer only from strings to vectors, and it drops whatever follows its window.
"""

import argparse
import json
import os
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from dreamlabel import Learner, Model
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import read
from dreamlabel.models.model import parts_of
from dreamlabel.models.package.predict import ANSWER_KEYS

sys.path.append(str(Path(__file__).parents[1] / "speed"))

from timing import duration, race

# The task, and how many texts are predicted.
SETS = {
    "trec": ("classify", 500),
    "banking77": ("classify", 1000),
    "ag_news": ("classify", 500),
    "movie_reviews": ("classify", 100),
    "umsab_es": ("classify", 500),
    "go_emotions": ("multilabel", 1000),
    "conll2003_en": ("spans", 500),
    "ud_ewt_pos": ("tags", 500),
}


def drawn(data, name, part, count):
    records = list(read(next((data / name).glob(f"{part}.*")), SETS[name][0]))
    return [records[at] for at in np.random.default_rng(0).permutation(len(records))[:count]]


def train(options, name):
    task, labels = get_task(SETS[name][0]), LabelSet(is_open=True)
    records = drawn(options.data, name, "train", options.answers)
    answers = [task.check(each.value, each.ranges, each.item, labels) for each in records]
    items = [each.item for each in records]
    texts = [[item.text[slice(*at)] for at in item.tokens] if item.tokens else item.text for item in items]
    learner = Learner(texts, labels.names, task=task.name, strategy="random")
    for index, (item, answer) in enumerate(zip(items, answers, strict=True)):
        learner.tell(index, task.public(answer.value, item))
    return learner.model(tune=options.tune)


def fresh_python(folder, requirements):
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-I", "-m", "pip", "install", "-q", "-r", requirements], check=True)
    return python


@contextmanager
def running(python, package, threads):
    """A function from texts to the package's rows."""
    command = [python, "-I", package / "predict.py", *(["--threads", str(threads)] if threads else [])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as program, ThreadPoolExecutor(1) as sender:

        def send(texts):
            program.stdin.write("".join(json.dumps({"text": text}) + "\n" for text in texts).encode())
            program.stdin.flush()

        def predict(texts):
            sender.submit(send, texts)
            return [json.loads(program.stdout.readline()) for _ in texts]

        yield predict


def agreement(folder, texts, rows, precision):
    """The share of texts whose whole prediction is the model's."""
    with patch.dict(os.environ, DREAMLABEL_PRECISION=precision):
        model = Model.load(folder)
    found = [row[ANSWER_KEYS[model.task]] for row in rows]
    if model.task == "spans":
        found = [[(span["start"], span["end"], span["label"]) for span in spans] for spans in found]
    return f"{np.mean([ours == its for ours, its in zip(found, model.predict(texts), strict=True)]):.1%}"


def speed(folder, package, texts, predict, options):
    """Nothing for the word tasks, whose encoders the peer does not run."""
    if not options.rounds or get_task((model := Model.load(folder)).task).by_word:
        return ["", "", ""]
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(options.threads or torch.get_num_threads())
    [encoder] = json.loads((package / "settings.json").read_bytes())["encoders"]
    peer = SentenceTransformer(parts_of(model).encoder, device="cpu").float()
    rivals = partial(peer.encode, texts, prompt=encoder["lead"]), partial(predict, texts)
    theirs, ours = race(*rivals, rounds=options.rounds)
    return [duration(theirs), duration(ours), f"{theirs / ours:.1f}"]


def measure(options, name):
    folder = options.output / f"{name}-{options.answers}{'-tuned' * options.tune}"
    if not (model := folder / "model").exists():
        train(options, name).save(model)
    Model.load(model).package(package := folder / "package")
    texts = [each.item.text for each in drawn(options.data, name, "test", SETS[name][1])]
    python = fresh_python(options.output / "environment", package / "requirements.txt")
    with running(python, package, options.threads) as predict:
        rows = predict(texts)
        shares = [agreement(model, texts, rows, precision) for precision in ("", "float32")]
        return [
            name,
            SETS[name][0],
            f"{len(texts):,}",
            *shares,
            *speed(model, package, texts, predict, options),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with a folder for each set")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}; by default all")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="keeps the models and the environment"
    )
    parser.add_argument("--answers", type=int, default=300)
    parser.add_argument("--tune", action="store_true", help="tune the encoders, which takes minutes each")
    parser.add_argument("--rounds", type=int, default=3, help="of timing; 0 checks only the agreement")
    parser.add_argument("--threads", type=int, help="for each rival; by default one for each core")
    options = parser.parse_intermixed_args()
    if unknown := set(options.sets) - set(SETS):
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    print("| set | task | texts | agrees | with float32 | sentence-transformers | package | times as fast |")
    print("|---|---|---|---|---|---|---|---|")
    for name in options.sets or SETS:
        print(f"| {' | '.join(measure(options, name))} |", flush=True)


if __name__ == "__main__":
    main()
