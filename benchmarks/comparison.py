"""What the strategy benchmarks share: finding a data set, and simulations that are kept and not run twice."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np

from dreamlabel import lab
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import Row, read, write

TEST_SIZE = 1000


def parser_for(description, *, is_parallel=False):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "data", type=Path, help="a folder with a folder for each set, holding train.* and test.*"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="keeps the runs, so a restart resumes"
    )
    if is_parallel:
        parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    return parser


def split(options, name, part):
    return next((options.data / name).glob(f"{part}.*"))


def sample(options, name, part, count, task):
    """A file with up to `count` of a part's texts, at random. A larger sample begins with a smaller one."""
    file = options.output / "samples" / f"{name}-{part}-{count}.jsonl"
    if not file.exists():
        records = list(read(split(options, name, part), task))
        chosen = (records[at] for at in np.random.default_rng(0).permutation(len(records))[:count])
        file.parent.mkdir(parents=True, exist_ok=True)
        write(file, (Row(each.item, checked(each, task)) for each in chosen), task)
    return file


def checked(record, task):
    return get_task(task).check(record.value, record.ranges, record.item, LabelSet(is_open=True))


def simulated(options, name, strategies, *, misnamed=None, peers=None, **settings):
    """{strategy: its entry in the JSON of `simulate`}. Runs of one seed are paired across calls too.

    `misnamed` replaces the label names: see `renamed`. `peers` is the executor that plays other libraries.
    """
    tag = "-".join(f"{key}={value}" for key, value in sorted(settings.items()))
    tag += f"-{misnamed}" if misnamed else ""
    file = options.output / f"{name}-{tag}.json"
    found = json.loads(file.read_text()) if file.exists() else {}
    if missing := [strategy for strategy in strategies if strategy not in found]:
        print(f"{name}: {', '.join(missing)}", file=sys.stderr, flush=True)
        is_made = settings["task"] == "multilabel"
        task = "spans" if is_made else settings["task"]
        train = sample(options, name, "train", settings["pool"], task)
        test = sample(options, name, "test", TEST_SIZE, task)
        if is_made:
            train, test = entity_types(train), entity_types(test)
        if misnamed:
            train, test = renamed([train, test], misnamed)
        listed = missing if peers is None else {strategy: peers.strategies[strategy] for strategy in missing}
        result = lab.simulate(train, test, listed, jobs=options.jobs, executor=peers, **settings)
        found |= result.as_json()["strategies"]
        options.output.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(found))
    return {strategy: found[strategy] for strategy in strategies}


def entity_types(path):
    """A multilabel set made from an entity set: each text has the types that occur in it."""
    return [
        {"text": record.item.text, "labels": sorted({span[2] for span in checked(record, "spans").value})}
        for record in read(path, "spans")
    ]


def renamed(paths, how):
    """Each label takes the next one's name ("swapped"), or a number that says nothing ("coded")."""
    parts = [list(read(path, "classify")) for path in paths]
    labels = sorted({record.value for records in parts for record in records})
    names = labels[1:] + labels[:1] if how == "swapped" else [f"{at:03}" for at in range(len(labels))]
    name_of = dict(zip(labels, names, strict=True))
    return [
        ([each.item.text for each in records], [name_of[each.value] for each in records]) for records in parts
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
