"""Finding every text with one label: how much is read, when the rule stops, and how quick a round is.

python benchmarks/finding.py DATA -o runs screening stopping speed --asreview PYTHON_WITH_ASREVIEW

Both tools start from the same hit and miss. Run `speed` with nothing beside it.
"""

import json
import subprocess
from functools import cache, partial
from math import ceil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from comparison import parser_for, print_table, split
from taught import Labelled, kept, run_parts

from dreamlabel import Learner, Project, lab
from dreamlabel.formats import read
from dreamlabel.lab.searching import Quest

SCREENING = ["screen_nsaids", "screen_triptans", "screen_software", "screen_nudging"]
# Short texts, with one label thinned out. Nothing was tuned on the last two.
THINNED = {"ag_news": "Business", "trec": "location", "subj": "subjective", "banking77": "card_arrival"}
HITS, MISSES = 50, 1200
RECALL, BATCH = 0.95, 5
POOL, ANSWERS, ROUNDS = 100_000, 200, 30


@cache
def pool(data, output, name):
    """The texts, whether each is a hit, and the label's name."""
    options = type("Options", (), {"data": data, "output": output})
    if name in SCREENING:
        records = list(read(split(options, name, "pool"), "classify"))
        return (
            [each.item.text for each in records],
            np.array([each.value == "relevant" for each in records]),
            "relevant",
        )
    train, label = Labelled.of(options, name, "train", 8000), THINNED[name]
    is_hit = np.array([value.lower() == label.lower() for value in train.values])
    chosen = np.sort(np.append(np.flatnonzero(is_hit)[:HITS], np.flatnonzero(~is_hit)[:MISSES]))
    return [train.texts[at] for at in chosen], is_hit[chosen], label


def start(is_hit, run):
    rng = np.random.default_rng(run)
    return [int(rng.choice(np.flatnonzero(is_hit == wanted))) for wanted in (True, False)]


def ours(options, name, run):
    """It reads on until the rule stops it and the recall is reached, noting the estimate of what is left."""

    def work():
        texts, is_hit, label = pool(options.data, options.output, name)
        learner, quest = Learner(texts, [label, "other"], find=label, seed=run), Quest(label, RECALL, is_hit)
        picks, batch, stopped, left = [], start(is_hit, run), None, []
        while batch:
            for index in batch:
                learner.tell(index, label if is_hit[index] else "other")
            picks += batch
            stopped = stopped or (len(picks) if quest.may_stop(picks, 2) else None)
            if len(picks) % 50 < BATCH and not stopped:
                search = learner.search()
                left.append([search.left, search.most_left, int(is_hit.sum()) - search.found])
            batch = [] if stopped and quest.found(picks) >= RECALL else learner.ask(BATCH)
        return quest.outcome(picks, stopped)._asdict() | {"left": left}

    return kept(options, ("find", name, run), work)


def asreview(options, texts, is_hit, starts, batch, rounds):
    wanted = ceil(RECALL * is_hit.sum())
    job = {
        "texts": texts,
        "is_hit": is_hit.tolist(),
        "starts": starts,
        "wanted": wanted,
        "batch": batch,
        "rounds": rounds,
    }
    command = [options.asreview, Path(__file__).with_name("asreview_peer.py")]
    done = subprocess.run(command, input=json.dumps(job), text=True, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def with_interval(values, digits=1):
    mean, _, high = lab.paired_difference(values, np.zeros(len(values)))
    return f"{mean:.{digits}f} ± {high - mean:.{digits}f}"


def screening(options):
    rows, ratios = [], {}
    for name in options.sets or [*SCREENING, *THINNED]:
        texts, is_hit, label = pool(options.data, options.output, name)
        starts = [start(is_hit, run) for run in range(options.runs)]
        peer = kept(
            options,
            ("asreview", name, options.runs),
            partial(asreview, options, texts, is_hit, starts, BATCH, len(texts)),
        )
        theirs = np.array(
            [Quest(label, RECALL, is_hit).outcome(each["read"], None).needed for each in peer["runs"]]
        )
        own = np.array([ours(options, name, run)["needed"] for run in range(options.runs)])
        ratios[name] = own / theirs
        sizes = f"{is_hit.sum()} of {len(texts):,}"
        rows.append(
            [
                name,
                sizes,
                with_interval(100 * theirs),
                with_interval(100 * own),
                with_interval(ratios[name], 2),
            ]
        )
    for title, names in ("screening", SCREENING), ("short texts", THINNED):
        if set(names) <= set(ratios):
            rows.append(
                [title, "", "", "", with_interval(np.mean([ratios[name] for name in names], axis=0), 2)]
            )
    print_table(["read for 95%", "hits", "ASReview", "ours", "ratio"], rows)


def stopping(options):
    rows = []
    for name in options.sets or [*SCREENING, *THINNED]:
        runs = [ours(options, name, run) for run in range(options.runs)]
        needed, stopped, recall = (
            np.array([each[key] for each in runs]) for key in ("needed", "stopped", "recall")
        )
        estimate, most, true = np.array(
            [own for each in runs for own in each["left"] if own[0] is not None]
        ).T
        rows.append(
            [
                name,
                f"{(recall < RECALL).sum()} of {len(runs)}",
                with_interval(100 * stopped),
                with_interval(100 * (stopped - needed)),
                f"{np.median(np.abs(estimate - true)):.0f}, {np.abs(estimate - true).mean():.1f}",
                f"{(true <= most).mean():.0%}",
            ]
        )
    print_table(
        [
            "set",
            "stopped short",
            "read",
            "more than needed",
            "error of what is left: median, mean",
            "bound holds",
        ],
        rows,
    )


def spliced(texts, is_hit):
    """Each text is the start of a real one and the end of another of its kind."""
    rng, made = np.random.default_rng(0), {}
    kinds = {kind: np.flatnonzero(is_hit == kind) for kind in (False, True)}
    while len(made) < POOL:
        kind = bool(rng.random() < is_hit.mean())
        first, second = (texts[at] for at in rng.choice(kinds[kind], 2))
        made[first[: rng.integers(len(first)) + 1] + second[rng.integers(len(second)) :]] = kind
    return list(made), np.array(list(made.values()))


def speed(options):
    """A round takes an answer and gives the next question. Ours goes through a project on disk."""
    rows = []
    for name in options.sets or ["screen_nudging", "ag_news"]:
        *real, label = pool(options.data, options.output, name)
        texts, is_hit = spliced(*real)
        seconds, starts = [], list(range(ANSWERS))
        with (
            TemporaryDirectory() as folder,
            Project.create(Path(folder, "p"), labels=[label, "other"]) as project,
        ):
            project.add([{"id": str(at), "text": text} for at, text in enumerate(texts)])
            for at in starts:
                project.answer(str(at), label if is_hit[at] else "other")
            project.configure(find=label)
            [question] = project.ask()
            for _ in range(ROUNDS):
                began = perf_counter()
                project.answer(question.id, label if is_hit[int(question.id)] else "other")
                [question] = project.ask()
                seconds.append(perf_counter() - began)
        theirs = median(asreview(options, texts, is_hit, [starts], 1, ROUNDS)["runs"][0]["seconds"])
        rows.append(
            [
                name,
                f"{1000 * theirs:.0f} ms",
                f"{1000 * median(seconds):.0f} ms",
                f"{theirs / median(seconds):.1f}",
            ]
        )
    print_table([f"a round on {POOL:,} texts", "ASReview", "ours", "times faster"], rows)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--runs", type=int, default=10, help="for each set")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--asreview", help="a Python that has ASReview 3")
    run_parts(parser, [screening, stopping, speed])


if __name__ == "__main__":
    main()
