"""Rare labels, the first answers, and whether a confidence is a chance. Learners ask their own questions.

python benchmarks/decisions.py DATA -o runs rare first calibration
"""

from functools import partial

import numpy as np
from comparison import parser_for, print_table
from sklearn.metrics import f1_score, precision_recall_curve
from taught import ENGLISH, ENTITIES, Labelled, interval, kept, run_parts, shuffled

from dreamlabel.loop.learner import engine_of
from dreamlabel.students.claims import Labellings
from dreamlabel.students.decision import Decision

SHARE, RARE_POOL, RARE_ANSWERS, RARE_RUNS = 0.02, 1000, 150, 5
RARE_CASES = ["ag_news", "trec", "subj", "sms_spam", "tweeteval_emotion", "mr_sentences", "umsab_en"]
FIRST, FIRST_RUNS = [0, 5, 10, 20, 30], 20
CALIBRATION_ANSWERS, CALIBRATION_RUNS, BINS = 300, 2, 10


def rare_run(options, name, run):
    """One label, another in each run, is thinned to 2%. All others become "other"."""
    whole = Labelled.of(options, name, "train", 3000)
    common = [label for label in whole.labels if 0.1 < whole.values.count(label) / len(whole.values) < 0.6]
    label = common[run % len(common)]
    whole = Labelled(whole.task, whole.texts, [each if each == label else "other" for each in whole.values])
    order, few = shuffled(len(whole.texts), run), int(SHARE * RARE_POOL)
    is_rare = np.array(whole.values)[order] == label
    chosen = np.append(order[is_rare][:few], order[~is_rare][: RARE_POOL - few])
    pool, test = whole.take(np.sort(chosen)), whole.take(np.setdiff1d(order, chosen))
    asked = pool.answer(learner := pool.learner(seed=run), RARE_ANSWERS)
    hits = [number for number, at in enumerate(asked, 1) if pool.values[at] == label]
    # Weights give the test the pool's shares, with far more rare texts to measure on.
    truth = np.array(test.values) == label
    weights = np.where(truth, SHARE / truth.mean(), (1 - SHARE) / (1 - truth.mean()))
    chances = learner.predict_proba(test.texts)[:, learner.labels.index(label)]
    precision, recall, _ = precision_recall_curve(truth, chances, sample_weight=weights)
    said = chances > 0.5, np.array(learner.predict(test.texts)) == label
    scores = [f1_score(truth, each, sample_weight=weights) for each in said]
    best = (2 * precision * recall / (precision + recall + 1e-12)).max()
    return [min(hits, default=RARE_ANSWERS), len(hits), *(100 * each for each in (*scores, best))]


def rare(options):
    found = {
        name: np.array(
            [
                kept(options, ("rare", name, run), partial(rare_run, options, name, run))
                for run in range(RARE_RUNS)
            ]
        )
        for name in RARE_CASES
    }
    found["mean"] = np.mean(list(found.values()), axis=0)
    rows = [
        [name, *(f"{mean:.1f}" for mean in runs.mean(axis=0)), interval(runs[:, 3], runs[:, 4])]
        for name, runs in found.items()
    ]
    header = [
        "first found at",
        "found, of 20",
        "F1 of the likeliest label",
        "as predicted",
        "best cut",
        "beside the best",
    ]
    print_table(["set", *header], rows)


def first_runs(options, name):
    train, test, runs = Labelled.of(options, name, "train", 2000), Labelled.of(options, name, "test"), []
    for run in range(FIRST_RUNS):
        engine = engine_of(learner := train.learner(seed=run, strategy="dream-frozen"))
        vectors, scores = engine.pool.transformed(engine.encode(test.texts)), []
        for count in np.diff(FIRST, prepend=0):
            train.answer(learner, count, batch=1)
            scores.append(test.score([learner.labels[at] for at in engine.best(vectors).values]))
        runs.append(scores)
    return runs


def first(options):
    found = {
        name: np.array(kept(options, ("first", name), partial(first_runs, options, name))) for name in ENGLISH
    }
    found["mean"] = np.mean(list(found.values()), axis=0)
    rows = [
        [name, f"{runs[:, 0].mean():.1f}", *(interval(later, runs[:, 0]) for later in runs.T[1:])]
        for name, runs in found.items()
    ]
    print_table(["set", "names alone", *(f"after {count}" for count in FIRST[1:])], rows)


def calibration_error(confidences, is_right):
    """The mean gap between confidence and accuracy, over bins of equal width."""
    confidences = np.asarray(confidences)
    gaps = np.bincount(np.minimum(confidences * BINS, BINS - 1).astype(int), confidences - is_right)
    return np.abs(gaps).sum() / len(confidences)


def calibration_errors(test, predictions):
    """Of whole texts, and of entities if there are any."""
    pairs = list(zip(predictions, test.values, strict=True))
    is_right = [test.facts(said.value) == test.facts(truth) for said, truth in pairs]
    errors = [calibration_error([said.confidence for said in predictions], is_right)]
    if test.task == "spans":
        confidences = [each for said in predictions for each in said.span_confidences]
        errors.append(
            calibration_error(confidences, [span in truth for said, truth in pairs for span in said.value])
        )
    return errors


def calibration_run(options, name, run):
    train, test = Labelled.of(options, name, "train", 2000), Labelled.of(options, name, "test")
    train.answer(learner := train.learner(seed=run, strategy="dream-frozen"), CALIBRATION_ANSWERS, batch=10)
    engine = engine_of(learner)
    encoded = engine.encode(test.texts)
    vectors = engine.pool.transformed(encoded)
    labellings = Labellings.of(engine.fitter.student().believe(vectors))
    plain = Decision(engine.fitter.decider().lifts).predictions(
        engine.task, labellings, encoded.passages, learner.labels
    )
    return [
        calibration_errors(test, list(each))
        for each in (plain, engine.predictions(vectors, encoded.passages))
    ]


def calibration(options):
    rows = {}
    for name in *ENGLISH, "go_emotions", *ENTITIES:
        runs = [
            kept(options, ("calibration", name, run), partial(calibration_run, options, name, run))
            for run in range(CALIBRATION_RUNS)
        ]
        rows |= dict(zip([name, f"{name}, each entity"], np.transpose(runs, (2, 0, 1)), strict=False))
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print_table(
        ["set", "the student's own", "calibrated", "in the worst run"],
        [
            [name, *(f"{error:.3f}" for error in (*runs.mean(axis=0), runs[:, 1].max()))]
            for name, runs in rows.items()
        ],
    )


if __name__ == "__main__":
    run_parts(parser_for(__doc__), [rare, first, calibration])
