"""What true labels, dreams and fixed rules gain over the frozen policy, on other goals than accuracy.

python -m benchmarks.dreams DATA -o runs
"""

from functools import cache

import numpy as np

from benchmarks.comparison import parser_for, print_table, with_interval
from benchmarks.dreams.jobs import Job, Run
from benchmarks.quality.runs import Case
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.search import pretrain
from dreamlabel.policies.signals import SIGNALS

THINNED = [
    Case(name, pool=3000, test=10, answers=150, batch=5)
    for name in ("ag_news", "trec", "subj", "tweeteval_emotion")
]
FILMS = Case("mr_guessed", test=10, answers=100, batch=5)
NEWS = Case("conll_guessed", "spans", pool=600, test=10, answers=50, batch=10)
JOBS = {
    "rare": [Job("rare", case) for case in THINNED],
    "rare-pool": [Job("pool", case) for case in THINNED],
    "find": [Job("find", case) for case in THINNED],
    "guessed-texts": [Job("pool", FILMS, "llm")],
    "guessed-entities": [Job("pool", NEWS, "llm")],
}
FROZEN, TRUE, DREAMS = "frozen", "true labels", "dreams"


def by_signal(name, run):
    weights = np.array([float(each == name) for each in SIGNALS])
    return {"strategy": "dream-frozen", "policy": Policy.of(weights).stored(run.job.case.task == "spans")}


def rules(job):
    """Each gives a run its learner's options."""
    found = {name: lambda run, name=name: by_signal(name, run) for name in ("coverage", "doubt")}
    if job.source:
        return found | {"dispute": lambda run: by_signal("dispute", run)}
    found["likeliest first"] = lambda run: by_signal("rarity", run)
    return found | ({"search": lambda run: {"find": run.rare}} if job.goal == "find" else {})


def played(options, job):
    """{arm: a figure for each run}."""
    by_word = job.case.task == "spans"
    runs = [Run(options, job, seed) for seed in range(options.runs // (2 if by_word else 1))]

    @cache
    def from_true_labels():
        """Searched with the labels of the very pools that it then plays: a bound, not a method."""
        return pretrain(
            [run.world() for run in runs[:4]],
            np.random.default_rng(0),
            episodes=options.episodes // (3 if by_word else 1),
            budget=job.case.answers,
            start=Policy.shipped(by_word).stored(by_word),
            goal=job.goal,
        )

    arms = {
        FROZEN: lambda _: {"strategy": "dream-frozen"},
        TRUE: lambda _: {"strategy": "dream-frozen", "policy": from_true_labels()},
        DREAMS: lambda _: {"strategy": f"dream:goal={job.goal}"},
        **rules(job),
    }
    return {
        arm: [
            runs[0].jobs.kept(f"{job.goal} {arm}", run.seed, lambda _, run=run, own=own: run.play(**own(run)))
            for run in runs
        ]
        for arm, own in arms.items()
    }


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--runs", type=int, default=12, help="for each set; half as many for entities")
    parser.add_argument("--episodes", type=int, default=300, help="with true labels; a third for entities")
    options, rows = parser.parse_args(), []
    for name in options.jobs:
        each = [played(options, job) for job in JOBS[name]]
        arms = {arm: np.concatenate([own[arm] for own in each]) for arm in each[0]}
        frozen, rule = arms[FROZEN], max(rules(JOBS[name][0]), key=lambda arm: arms[arm].mean())
        true, dreams, best = (with_interval(arms[arm], frozen) for arm in (TRUE, DREAMS, rule))
        over_rule = (with_interval(arms[arm], arms[rule]) for arm in (TRUE, DREAMS))
        rows.append([name, len(frozen), f"{frozen.mean():.1f}", true, dreams, f"{rule} {best}", *over_rule])
    header = [FROZEN, TRUE, DREAMS, "the best rule", "true labels over that", "dreams over that"]
    print_table(["job", "runs", *header], rows)


if __name__ == "__main__":
    main()
