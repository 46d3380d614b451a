"""What other models' guesses add to the same number of answers, and what useless ones cost.

python -m benchmarks.guesses DATA -o runs pool useless sources tuned
"""

from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from benchmarks.comparison import checked, parser_for, print_table, split, with_interval
from benchmarks.quality.runs import Case, jobs_of
from dreamlabel.core.metrics import Tally
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import read
from dreamlabel.loop.learner import engine_of

FILMS = Case("mr_guessed", pool=2000, answers=100, batch=5)
NEWS = Case("conll_guessed", "spans", pool=1000, test=500, answers=100, batch=10)
OTHERS = [Case(name, answers=30, batch=5) for name in ("ag_news", "trec", "subj", "tweeteval_emotion")]
LOOKS = (10, 30, 100)
POOR = 0.4  # the share of a poor source's guesses that are true; the others are random


@lru_cache(maxsize=2)
def from_file(folder, source, task):
    """By text."""
    texts = {each.item.id: each.item.text for each in read(next(folder.glob("train.*")), task)}
    records = read(next(folder.glob(f"guesses.{source}.*")), task)
    return {texts[each.item.id]: checked(each, task).value for each in records}


def guesses_of(options, jobs, source, seed):
    """By the index in the pool."""
    labels, rng = sorted(set(map(str, jobs.truth))), np.random.default_rng([seed, 2])
    if source == "random":
        return dict(enumerate(rng.choice(labels, len(jobs.truth)).tolist()))
    if source == "poor":
        return {
            at: own if rng.random() < POOR else str(rng.choice(labels)) for at, own in enumerate(jobs.truth)
        }
    if source == "swapped":
        return {at: labels[labels.index(value) - 1] for at, value in enumerate(jobs.truth)}
    known = from_file(split(options, jobs.case.name, "train").parent, source, jobs.case.task)
    return {at: known[each.text] for at, each in enumerate(jobs.passages) if each.text in known}


def score(jobs, values, items):
    tally = Tally(task := get_task(jobs.case.task))
    for index, value in zip(items, values, strict=True):
        tally.add(jobs.truth[index], value)
    return 100 * tally.scores()[task.metrics[0]]


def answered(options, jobs, source, seed):
    """The learner after each batch."""
    learner = jobs.learner(seed)
    if source:
        learner.guess(source, guesses_of(options, jobs, source, seed))
    for done in range(jobs.case.batch, jobs.case.answers + 1, jobs.case.batch):
        for index in learner.ask(jobs.case.batch):
            learner.tell(index, jobs.truth[index])
        yield done, learner


def played(options, case, source):
    """(runs, looks, 3): the pool's other texts, by both and by the guesses first; the test."""
    jobs = jobs_of(case, options.data, options.output)

    def play(seed):
        found, guesses = [], guesses_of(options, jobs, source, seed) if source else {}
        for learner in (learner for done, learner in answered(options, jobs, source, seed) if done in LOOKS):
            left = engine_of(learner).picker.open().tolist()
            said = [each and each.value for each in learner.suggest(left, whole=True)]
            filled = [guesses.get(index, own) for index, own in zip(left, said, strict=True)]
            on_test = 100 * jobs.score(learner)[get_task(case.task).metrics[0]]
            found.append([score(jobs, said, left), score(jobs, filled, left), on_test])
        return found

    runs = options.runs // 2 if case.task == "spans" else options.runs
    return np.array([jobs.kept(f"guessed by {source}", seed, play) for seed in range(runs)])


def pool(options):
    rows = []
    for case, source in (FILMS, "llm"), (NEWS, "llm"), (NEWS, "weak"):
        without, own = played(options, case, None), played(options, case, source)
        for look, answers in enumerate(LOOKS):
            (alone, _, test_alone), (ours, filled, test) = without[:, look].T, own[:, look].T
            figures = (f"{each.mean():.1f}" for each in (alone, filled, ours))
            gains = with_interval(ours, alone), with_interval(ours, filled), with_interval(test, test_alone)
            rows.append([case.name, source, answers, *figures, *gains])
    header = ["no guesses", "the guesses", "both", "over no guesses", "over the guesses", "on the test"]
    print_table(["set", "source", "answers", *header], rows)


def useless(options):
    rows, every = [], []
    for case in FILMS, *OTHERS:
        every.append(
            [played(options, case, source)[:, 1, 0] for source in (None, "random", "poor", "swapped")]
        )
        rows.append([case.name, *(with_interval(each, every[-1][0]) for each in every[-1][1:])])
    without, *others = np.mean(every, axis=0)
    rows.append(["mean", *(with_interval(each, without) for each in others)])
    print_table(["at 30 answers, over no guesses", "random guesses", "poor ones", "swapped ones"], rows)


def sources(options):
    """Whether the intervals of a source and of the student hold their true scores on the guessed texts."""
    rows = []
    for case, source in (FILMS, "llm"), (replace(OTHERS[0], answers=100), "poor"), (NEWS, "llm"):
        jobs = jobs_of(case, options.data, options.output)

        def play(seed, jobs=jobs, source=source):
            found, guesses = [], guesses_of(options, jobs, source, seed)
            for learner in (own for done, own in answered(options, jobs, source, seed) if done in LOOKS[1:]):
                engine, said = engine_of(learner), learner.assess().sources[source]
                left = [index for index in engine.picker.open().tolist() if index in guesses]
                best, task = engine.best(engine.pool.vectors.take(np.array(left))), engine.task
                alone = [
                    task.value(best[at], jobs.passages[index], learner.labels)
                    for at, index in enumerate(left)
                ]
                trues = score(jobs, guesses.values(), guesses), score(jobs, alone, left)
                found.append(
                    [
                        [
                            own.low <= true / 100 <= own.high,
                            100 * (own.high - own.low),
                            100 * own.estimate - true,
                        ]
                        for own, true in zip((said.own, said.student), trues, strict=True)
                    ]
                )
            return found

        runs = options.runs // 2 if case.task == "spans" else options.runs
        marks = np.mean([jobs.kept(f"scored {source}", seed, play) for seed in range(runs)], axis=0)
        for answers, pair in zip(LOOKS[1:], marks, strict=True):
            cells = (
                (f"{held * runs:.0f}/{runs}", f"{width:.0f}", f"{error:+.1f}") for held, width, error in pair
            )
            rows.append([case.name, source, answers, *chain(*cells)])
    print_table(
        [
            "set",
            "source",
            "answers",
            "its interval holds",
            "width",
            "error",
            "the student's",
            "width",
            "error",
        ],
        rows,
    )


def tuned(options):
    jobs = jobs_of(FILMS, options.data, options.output)
    texts, truth = [each.text for each in jobs.test[0].passages], jobs.test[1]

    def play(seed):
        pair = [
            next(learner for done, learner in answered(options, jobs, source, seed) if done == 30)
            for source in (None, "llm")
        ]
        models = pair[0].model(tune=True), pair[1].model(), pair[1].model(tune=True)
        return [100 * np.mean(np.array(model.predict(texts)) == truth) for model in models]

    alone, *others = np.array([jobs.kept("tuned", seed, play) for seed in range(options.tuned_runs)]).T
    rows = [
        [name, f"{own.mean():.1f}", with_interval(own, alone)]
        for name, own in zip(("quick, with guesses", "tuned, with guesses"), others, strict=True)
    ]
    print_table(
        ["model of 30 answers", "accuracy on the test", f"over the answers alone ({alone.mean():.1f})"], rows
    )


def main():
    parts, parser = {part.__name__: part for part in (pool, useless, sources, tuned)}, parser_for(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--runs", type=int, default=10, help="half as many for entities")
    parser.add_argument("--tuned-runs", type=int, default=3)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
