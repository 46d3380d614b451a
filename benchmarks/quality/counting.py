"""Whether a label's share lies in its interval."""

from dataclasses import astuple

import numpy as np
from scipy.stats import binomtest

from benchmarks.comparison import print_table, with_interval
from benchmarks.quality.runs import FRESH, SETS, jobs_of, title
from dreamlabel.loop.learner import engine_of, sampling_of
from dreamlabel.loop.quality import shares as product
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.sampling import Sample

ANSWERS = 300
GROUPS, GROUP_RUNS = 4, 5


def counted(jobs, seed):
    """For each label: whether our interval holds its share, its width, and the same for Wilson's."""
    learner = jobs.replayed(seed, ANSWERS)
    shot, task = engine_of(learner).snapshot(sampling_of(learner)), engine_of(learner).task

    def uses(items):
        labels = [label for index in items for _, label in task.facts(jobs.truth[index])]
        counts = np.array([labels.count(label) for label in shot.labels])
        return counts, len(items) if task.name == "multilabel" else len(labels)

    (true, whole), (drawn, trials) = uses(range(len(learner))), uses(shot.order[shot.is_audit])
    ours, found = product.shares(Evidence.of(shot), uses(shot.order)[0], len(learner), shot.sample), []
    for own, share, hits in zip(ours.values(), true / whole, drawn.tolist(), strict=True):
        plain = binomtest(hits, trials).proportion_ci(0.9, method="wilson")
        found.append(
            [
                cell
                for each in (own.share, plain)
                for cell in (each.low <= share <= each.high, each.high - each.low)
            ]
        )
    return np.mean(found, axis=0).tolist()


def shares(options):
    found = {}
    for case, runs in SETS.items():
        jobs = jobs_of(case, options.data, options.output)
        found[case] = 100 * np.array(
            [jobs.kept("shares", seed, lambda seed, jobs=jobs: counted(jobs, seed)) for seed in range(runs)]
        )
    groups = {title(case): runs for case, runs in found.items()}
    groups |= {
        name: np.vstack([found[case] for case in cases])
        for name, cases in (("all", SETS), ("without *", FRESH))
    }
    rows = [
        [
            name,
            with_interval(runs[:, 0], 0 * runs[:, 0]).lstrip("+"),
            *(f"{figure:.1f}" for figure in runs.mean(axis=0)[1:]),
        ]
        for name, runs in groups.items()
    ]
    print_table(["set", "holds, %", "width", "random answers alone: holds, %", "width"], rows)


def grouped(jobs, seed):
    """The pool is dealt into groups, each of which favours some labels. As `counted`, and the mean error."""
    learner, rng = jobs.replayed(seed, ANSWERS), np.random.default_rng(seed)
    engine, truth = engine_of(learner), np.array(jobs.truth)
    shot, liking = (
        engine.snapshot(sampling_of(learner)),
        {label: rng.dirichlet([2] * GROUPS) for label in learner.labels},
    )
    groups, found = np.array([rng.choice(GROUPS, p=liking[label]) for label in truth]), []
    for members in (np.flatnonzero(groups == group) for group in range(GROUPS)):
        known, rest = np.intersect1d(members, shot.order), np.setdiff1d(members, shot.order)
        sample = Sample([], engine.pool.vectors.take(rest), np.ones(len(rest)), np.ones(len(rest)))
        uses = np.array([(truth[known] == label).sum() for label in shot.labels])
        for label, own in product.shares(
            Evidence.of(shot), uses, len(members), sample, np.isin(shot.order, members)
        ).items():
            share, (estimate, low, high) = (truth[members] == label).mean(), astuple(own.share)
            found.append([low <= share <= high, high - low, abs(estimate - share)])
    return np.mean(found, axis=0).tolist()


def groups(options):
    found = {}
    for case in (case for case in SETS if case.task == "classify"):
        jobs = jobs_of(case, options.data, options.output)
        found[title(case)] = 100 * np.array(
            [
                jobs.kept("groups", seed, lambda seed, jobs=jobs: grouped(jobs, seed))
                for seed in range(GROUP_RUNS)
            ]
        )
    found["all"] = np.vstack(list(found.values()))
    rows = [[name, *(f"{figure:.1f}" for figure in runs.mean(axis=0))] for name, runs in found.items()]
    print_table(["set", "holds, %", "width", "error"], rows)
