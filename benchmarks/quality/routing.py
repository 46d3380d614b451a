"""Whether what is marked as sure has the precision that was asked for, and how much is marked."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import binomtest

from benchmarks.comparison import print_table, split
from benchmarks.quality.runs import FRESH, SETS, Case, jobs_of, title
from dreamlabel import Project
from dreamlabel.core.items import Item
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import read
from dreamlabel.models.model import stream

PRECISION, ANSWERS = 0.95, 300
TUNED_RUNS = {Case(name): 2 for name in ("ag_news", "subj", "tweeteval_emotion", "mr_sentences")}
KNOWN, UNSEEN, OLD_TEXTS, NEW_TEXTS, UNSEEN_TEXTS, UNSEEN_RUNS = 10, 2, 1200, 560, 50, 12


def judged(jobs, model):
    """The precision of what is sure, or None; its share; and the share that the best cut takes."""
    (test, truth), task = jobs.test, get_task(jobs.case.task)
    items = [Item(passage.text, tokens=passage.words or None) for passage in test.passages]
    pairs = list(zip((said for _, said in stream(model, items, precision=PRECISION)), truth, strict=True))
    if task.name == "spans":
        found = [
            (span in true, confidence, sure)
            for said, true in pairs
            for span, confidence, sure in zip(said.value, said.span_confidences, said.spans_sure, strict=True)
        ]
    else:
        found = [
            (task.facts(said.value) == task.facts(true), said.confidence, said.sure) for said, true in pairs
        ]
    is_right, confidences, is_sure = map(np.array, zip(*found, strict=True))
    running = np.cumsum(is_right[np.argsort(-confidences)]) / np.arange(1, len(found) + 1)
    best = (np.flatnonzero(running >= PRECISION).max(initial=-1) + 1) / len(found)
    return is_right[is_sure].mean() if is_sure.any() else None, is_sure.mean(), best


def row_of(name, runs):
    reached = [own for own, _, _ in runs if own is not None]
    holds, (taken, best) = (
        sum(own >= PRECISION for own in reached),
        np.mean([run[1:] for run in runs], axis=0),
    )
    low, high = binomtest(holds, len(reached)).proportion_ci(method="wilson") if reached else (0, 1)
    held = f"{holds}/{len(reached)}" + (f" ({low:.0%} to {high:.0%})" if len(runs) > 20 else "")
    figures = (f"{np.mean(reached):.1%}", f"{min(reached):.1%}") if reached else ("", "")
    return [
        name,
        f"{len(reached)}/{len(runs)}",
        held,
        *figures,
        f"{taken:.0%}",
        f"{best:.0%}",
        f"{taken / best:.2f}" if best > 0.05 else "",
    ]


def table_of(options, sets, kind, **tuning):
    found = {}
    for case, runs in sets.items():
        jobs = jobs_of(case, options.data, options.output)
        found[case] = [
            jobs.kept(
                kind, seed, lambda seed, jobs=jobs: judged(jobs, jobs.replayed(seed, ANSWERS).model(**tuning))
            )
            for seed in range(runs)
        ]
    rows = [row_of(title(case), runs) for case, runs in found.items()]
    for name, cases in ("all", sets), ("without *", FRESH):
        rows.append(row_of(name, [run for case in cases for run in found.get(case, ())]))
    print_table([kind, "promised", "held", "precision", "worst", "sure", "best cut", "of the best"], rows)


def precision(options):
    table_of(options, SETS, "quick")


def tuned(options):
    table_of(options, TUNED_RUNS, "tuned", tune=True)


def unseen(options):
    """A project on some of banking77's intents gets a new file, in which a few texts are of two others."""
    jobs = jobs_of(Case("banking77", batch=25), options.data, options.output)
    rows = [
        (each.item.text, each.value)
        for part in ("train", "test")
        for each in read(split(options, "banking77", part), "classify")
    ]
    runs = np.array(
        [jobs.kept("unseen", seed, lambda seed: next_file(rows, seed)) for seed in range(UNSEEN_RUNS)], float
    )
    names = (
        "unseen texts that are sure",
        "the others",
        "precision of the sure",
        "unlike",
        "advised to stop before",
        "advised to stop too early",
        "random questions",
    )
    half = 2.2 * runs.std(axis=0, ddof=1) / np.sqrt(len(runs))
    print_table(
        ["", "mean", "least", "most"],
        [
            [name, f"{own.mean():.3f} ± {wide:.3f}", f"{own.min():.3f}", f"{own.max():.3f}"]
            for name, own, wide in zip(names, runs.T, half, strict=True)
        ],
    )


def next_file(rows, seed):
    rng, truth = np.random.default_rng(seed), dict(rows)
    intents, texts = (
        rng.permutation(sorted(set(truth.values()))).tolist(),
        rng.permutation(list(truth)).tolist(),
    )
    known, others = intents[:KNOWN], intents[KNOWN : KNOWN + UNSEEN]
    usual, strange = ([text for text in texts if truth[text] in own] for own in (known, others))
    new = strange[:UNSEEN_TEXTS] + usual[:NEW_TEXTS]
    with (
        TemporaryDirectory() as folder,
        Project.create(Path(folder, "p"), labels=known, strategy="dream-frozen", seed=seed) as project,
    ):
        project.add(usual[NEW_TEXTS:][:OLD_TEXTS])
        for _ in range(ANSWERS // 20):
            for question in project.ask(20):
                project.answer(question.id, truth[question.text])
        project.configure(target=0.8)
        before, _ = project.status().advice.should_stop, project.add(new)
        said, unlike = project.model().predict_with_confidence(new, precision=PRECISION), project.unlike()
        is_sure, is_right = np.array(
            [(each.sure, each.value == truth[text]) for each, text in zip(said, new, strict=True)]
        ).T
        early, asked = False, 0
        while project.new_texts():
            early |= project.status().advice.should_stop
            [question], asked = project.ask(), asked + 1
            if truth[question.text] in known:
                project.answer(question.id, truth[question.text])
            else:
                project.skip(question.id)
    shares = is_sure[:UNSEEN_TEXTS].mean(), is_sure[UNSEEN_TEXTS:].mean(), is_right[is_sure].mean()
    return [*shares, unlike, before, early, asked]
