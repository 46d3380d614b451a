"""What tuning gains, and how it compares with SetFit, spaCy and a fine-tuned BERT on the same answers.

python benchmarks/tuning.py DATA -o runs gains entities
python benchmarks/tuning.py DATA -o runs setfit --setfit PYTHON_WITH_SETFIT_AND_ACCELERATE
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
from comparison import parser_for, print_table
from decisions import calibration_errors
from taught import ENTITIES, Labelled, interval, kept, run_parts, shuffled

from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS
from dreamlabel.encoders.revision import FAMILY_PROMPTS

DOCUMENT_SETS = [
    "trec",
    "ag_news",
    "banking77",
    "tweeteval_emotion",
    "mr_sentences",
    "subj",
    "umsab_es",
    "go_emotions",
]
SETFIT_SETS = ["trec", "tweeteval_emotion", "mr_sentences"]
POOL = 2000


def answered(options, name, count, run):
    """The pool, the places of its random answers, and the test."""
    train = Labelled.of(options, name, "train", POOL)
    return train, shuffled(len(train.texts), run)[:count], Labelled.of(options, name, "test")


def ours(options, name, count, run):
    def work():
        train, places, test = answered(options, name, count, run)
        learner = train.tell(train.learner(seed=run), places)
        began = perf_counter()
        model = learner.model(tune=True)
        found = {"seconds": perf_counter() - began, "kept": model.is_tuned}
        said = model.predict_with_confidence(test.texts)
        found |= {
            "tuned": test.score([each.value for each in said]),
            "errors": calibration_errors(test, said),
        }
        return found | {"quick": test.score(learner.predict(test.texts))}

    return kept(options, ("tuned", name, count, run), work)


def column(runs, key):
    """(sets, runs)."""
    return np.array([[each[key] for each in own] for own in runs.values()])


def with_mean(runs, row):
    """A row for each set, and one for all, whose interval is over the sets and runs."""
    return [[name, *row({name: own})] for name, own in runs.items()] + [["mean", *row(runs)]]


def gains(options):
    def row(runs):
        quick, tuned, chosen = (column(runs, key) for key in ("quick", "tuned", "kept"))
        error = np.mean([each["errors"][0] for own in runs.values() for each in own])
        figures = f"{quick.mean():.1f}", f"{tuned.mean():.1f}", interval(tuned, quick)
        return (
            *figures,
            f"{chosen.sum()} of {chosen.size}",
            f"{error:.3f}",
            f"{column(runs, 'seconds').mean():.0f}",
        )

    runs = {name: [ours(options, name, 600, run) for run in range(options.runs)] for name in DOCUMENT_SETS}
    print_table(
        ["600 answers", "quick", "`train`", "gain", "kept tuned", "calibration error", "seconds"],
        with_mean(runs, row),
    )


def entities(options):
    import tagger_peers

    def peer(name, run, teach):
        train, places, test = answered(options, name, 300, run)
        return test.score(teach(train.take(places), run)(test.texts))

    peers = {"spaCy": tagger_peers.spacy_tagger, "BERT": tagger_peers.bert_tagger}
    runs = {
        name: [
            ours(options, name, 300, run)
            | {
                key: kept(options, (key, name, run), partial(peer, name, run, teach))
                for key, teach in peers.items()
            }
            for run in range(options.runs)
        ]
        for name in options.sets or ENTITIES
    }

    def row(runs):
        scores = [f"{column(runs, key).mean():.1f}" for key in ("quick", "tuned", *peers)]
        return *scores, *(interval(column(runs, "tuned"), column(runs, key)) for key in ("quick", *peers))

    print_table(
        ["300 sentences", "quick", "`train`", *peers, *(f"over {key}" for key in ("quick", *peers))],
        with_mean(runs, row),
    )


def setfit(options):
    def peer(name, run):
        train, places, test = answered(options, name, 100, run)
        taught, prefix = train.take(places), FAMILY_PROMPTS["e5"]
        texts, tested = ([prefix + text for text in part.texts] for part in (taught, test))
        job = {
            "encoder": ENGLISH_DOCUMENTS,
            "texts": texts,
            "labels": taught.values,
            "test": tested,
            "seed": run,
        }
        command = [options.setfit, Path(__file__).with_name("setfit_peer.py")]
        done = subprocess.run(command, input=json.dumps(job), text=True, stdout=subprocess.PIPE, check=True)
        found = json.loads(done.stdout.splitlines()[-1])
        return {"peer": test.score(found["predictions"]), "peer's seconds": found["seconds"]}

    def row(runs):
        tuned, theirs, seconds, their_seconds = (
            column(runs, key) for key in ("tuned", "peer", "seconds", "peer's seconds")
        )
        return (
            f"{tuned.mean():.1f}",
            f"{theirs.mean():.1f}",
            interval(tuned, theirs),
            f"{seconds.sum() / their_seconds.sum():.2f}",
        )

    runs = {
        name: [
            ours(options, name, 100, run) | kept(options, ("setfit", name, run), partial(peer, name, run))
            for run in range(options.runs)
        ]
        for name in options.sets or SETFIT_SETS
    }
    print_table(["100 answers", "`train`", "SetFit", "over it", "share of its time"], with_mean(runs, row))


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--runs", type=int, default=1, help="for each set")
    parser.add_argument("--sets", nargs="+", help="for entities and setfit")
    parser.add_argument("--setfit", default=sys.executable, help="a Python that has SetFit")
    run_parts(parser, [gains, entities, setfit])


if __name__ == "__main__":
    main()
