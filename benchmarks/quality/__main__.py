"""Whether the quality figure, the forecast, the stopping rules and the review queue can be believed.

python -m benchmarks.quality DATA -o runs intervals shift progress rules mistakes hard cost
python -m benchmarks.quality DATA -o runs precision tuned shares groups unseen
"""

from dataclasses import asdict

import numpy as np
from pydantic import TypeAdapter
from scipy.stats import binomtest

from benchmarks.comparison import parser_for, print_table, with_interval
from benchmarks.quality.counting import groups, shares
from benchmarks.quality.routing import precision, tuned, unseen
from benchmarks.quality.runs import FRESH, SETS, Case, jobs_of, title
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.learner import engine_of
from dreamlabel.loop.quality.assessment import HEADLINE, Assessment
from dreamlabel.loop.quality.stopping import StopRules, advise
from dreamlabel.loop.quality.trend import FORECAST_UNTIL

HARD = {
    "a tenth of the answers flipped": Case("subj", flipped=0.1),
    "a pool of 330": Case("tweeteval_emotion", pool=330, answers=300),
    "every question random": Case("tweeteval_emotion", audit=1.0, answers=300),
    "the `offline` encoder": Case("trec", encoder="offline"),
}
LONG = {Case(name, answers=800, batch=50): 3 for name in ("ag_news", "tweeteval_emotion", "trec")}
FEW_RUNS, TARGET_OFFSETS = 8, (0.0, -0.1)


def looks(case):
    """The numbers of answers at which a job is assessed."""
    if case in LONG:
        return 500, 700
    if case not in SETS:
        return 100, 300
    return (50, 100, 300) if case.task in ("spans", "tags") else (50, 100, 200, 300)


def assessed(options, case, runs, answers, metric=HEADLINE):
    """For each run: its assessment, and its true test scores by the number of answers."""
    jobs, found = jobs_of(case, options.data, options.output), []
    for seed in range(runs):
        kept = jobs.kept(
            f"assessed-{answers}", seed, lambda seed: asdict(jobs.replayed(seed, answers).assess())
        )
        scores = {
            int(size): jobs.as_annotated(each[metric]) for size, each in jobs.played(seed)["scores"].items()
        }
        found.append((TypeAdapter(Assessment).validate_python(kept), scores))
    return found


def marked(options, case, runs, answers, *, is_overall=False):
    """(runs, 3): whether the interval holds the test score, its width, and the estimate's error."""
    found = assessed(options, case, runs, answers, get_task(case.task).metrics[0] if is_overall else HEADLINE)
    pairs = (
        (each.quality.overall if is_overall else each.quality, scores[answers])
        for each, scores in found
        if each.quality
    )
    return np.array(
        [[own.low <= true <= own.high, own.high - own.low, own.estimate - true] for own, true in pairs]
    )


def interval_cells(marks):
    holds, width, error = marks.T
    return [f"{holds.sum():.0f}/{len(holds)}", f"{100 * width.mean():.0f}", f"{100 * error.mean():+.1f}"]


def intervals(options):
    header = ["holds at 100", "width", "error", "holds at 300", "width", "error"]
    marks = {(case, at): marked(options, case, runs, at) for case, runs in SETS.items() for at in looks(case)}
    rows = [
        [title(case), *interval_cells(marks[case, 100]), *interval_cells(marks[case, 300])] for case in SETS
    ]
    for name, cases in ("all", SETS), ("without *", FRESH):
        joined = [np.concatenate([marks[case, at] for case in cases]) for at in (100, 300)]
        rows.append([name, *interval_cells(joined[0]), *interval_cells(joined[1])])
    print_table(["set", *header], rows)
    classified, rows = [case for case in SETS if case.task == "classify"], []
    compared = {
        f"ours at {at}": [marked(options, case, SETS[case], at, is_overall=True) for case in classified]
        for at in looks(classified[0])
    }
    compared["random answers alone, at 200"] = [plain_marks(options, case, 200) for case in classified]
    for name, parts in compared.items():
        holds, width, error = np.concatenate(parts).T
        low, high = binomtest(int(holds.sum()), len(holds)).proportion_ci(method="wilson")
        held = f"{holds.mean():.0%} ({low:.0%} to {high:.0%})"
        rows.append([name, held, f"{100 * width.mean():.1f}", f"{100 * np.abs(error).mean():.1f}"])
    print_table(["accuracy", "holds", "width", "mean error"], rows)


def plain_marks(options, case, answers):
    """Wilson's interval on the random answers, judged by a student that has learnt all the others."""
    jobs = jobs_of(case, options.data, options.output)

    def counted(seed):
        learner, said = jobs.replayed(seed, answers), jobs.said(seed)
        audited = [
            index for index in engine_of(learner).fitter.answers if learner.chosen_by(index) == "audit"
        ]
        for index in audited:
            learner.forget(index)
        guesses = zip(audited, learner.suggest(audited), strict=True)
        return sum(guess is not None and guess.value == said[index] for index, guess in guesses), len(audited)

    marks = []
    for seed in range(SETS[case]):
        right, count = jobs.kept(f"plain-{answers}", seed, counted)
        low, high = binomtest(right, count).proportion_ci(0.9, method="wilson")
        true = jobs.played(seed)["scores"][str(answers)]["accuracy"]
        marks.append([low <= true <= high, high - low, right / count - true])
    return np.array(marks)


def hard(options):
    rows = [
        [
            f"{name} ({case.name})",
            *(cell for at in looks(case) for cell in interval_cells(marked(options, case, FEW_RUNS, at))),
        ]
        for name, case in HARD.items()
    ]
    print_table(["case", "holds at 100", "width", "error", "holds at 300", "width", "error"], rows)


def shift(options):
    """The test set of trec is easier than its pool, which no estimate from the pool can know."""
    jobs = jobs_of(Case("trec"), options.data, options.output)

    def on_open(seed):
        learner = jobs.replayed(seed, 100)
        left = engine_of(learner).picker.open().tolist()
        guesses = zip(left, learner.suggest(left), strict=True)
        return np.mean([guess.value == jobs.truth[index] for index, guess in guesses])

    runs = assessed(options, jobs.case, SETS[jobs.case], 100, "accuracy")
    own = np.array([jobs.kept("open", seed, on_open) for seed in range(len(runs))])
    holds = sum(
        each.quality.overall.low <= true <= each.quality.overall.high
        for (each, _), true in zip(runs, own, strict=True)
    )
    easier = with_interval(100 * np.array([scores[100] for _, scores in runs]), 100 * own)
    print(
        f"trec at 100: test over open texts {easier}; the interval holds the latter in {holds}/{len(runs)}.\n"
    )


def progress(options):
    """The forecast against the next 100 answers, and the curve's earlier points against the test."""
    groups, points = {}, []
    for case, runs in (SETS | LONG).items():
        for at in looks(case):
            for each, scores in assessed(options, case, runs, at):
                if (own := each.forecast) is not None:
                    gain = scores[at + own.answers] - scores[at]
                    marks = abs(gain - own.gain), abs(gain), own.low <= gain <= own.high
                    for group in (case.task, at), ("set", title(case) + ", long" * (case in LONG)):
                        groups.setdefault(group, []).append(marks)
                points += [
                    (
                        point.low <= scores[point.answers] <= point.high,
                        abs(each.quality.estimate - point.estimate - scores[at] + scores[point.answers]),
                    )
                    for point in each.curve[:-1]
                    if point.answers in scores
                ]
    rows = []
    for group, marks in sorted(groups.items()):
        ours, unchanged, holds = 100 * np.array(marks).T
        errors = f"{ours.mean():.2f}", f"{unchanged.mean():.2f}", with_interval(unchanged, ours)
        rows.append([*group, len(ours), *errors, f"{holds.mean():.0f}%"])
    print_table(["task", "at", "runs", "error", "of no change", "better by", "interval holds"], rows)
    holds, error = 100 * np.mean(points, axis=0)
    print(f"Earlier points: {holds:.0f}% of {len(points)} hold; the gain since is off by {error:.1f}.\n")


def rules(options):
    """Each job stops at the first look that advises it. A target is set by the job's own last score."""
    stops = {}
    for case, runs in SETS.items():
        for run in zip(*(assessed(options, case, runs, at) for at in looks(case)), strict=True):
            scores = run[0][1]
            tried = {"stable": StopRules(stable=True)} | {
                f"target {offset:+.0%}": StopRules(target=min(scores[300] + offset, 0.999))
                for offset in TARGET_OFFSETS
            }
            for name, rule in tried.items():
                advice = ((each.answers, advise(each, rule, each.answers, 1000)) for each, _ in run)
                at = next((at for at, said in advice if said and said.should_stop), None)
                outcome = at and (at, scores[400] - scores[at], scores[at] < (rule.target or 0))
                stops.setdefault(name, []).append(outcome)
    rows = []
    for name, outcomes in stops.items():
        at, left, is_short = np.array([each for each in outcomes if each]).reshape(-1, 3).T
        left = f"{100 * left.mean():.1f}, {100 * left.max():.1f}" if len(at) else ""
        rows.append(
            [
                name,
                f"{len(at)}/{len(outcomes)}",
                f"{at.mean():.0f}" if len(at) else "",
                left,
                int(is_short.sum()),
            ]
        )
    print_table(
        ["rule", "stopped by 300", "mean answers", "still gained by 400: mean, most", "short of the target"],
        rows,
    )


def mistakes(options):
    """Flipped while labelling, the wrong answers also steer the questions; flipped after, they do not."""
    rows = []
    for name, when in [
        *((name, when) for name in ("ag_news", "subj") for when in ("while labelling", "afterwards")),
        *((name, "afterwards") for name in ("sms_spam", "banking77", "mr_sentences", "tweeteval_emotion")),
    ]:
        batch = 25 if name == "banking77" else 10
        flipping = jobs_of(Case(name, flipped=0.1, batch=batch), options.data, options.output)
        asking = (
            jobs_of(Case(name, batch=batch), options.data, options.output)
            if when == "afterwards"
            else flipping
        )

        def first_twenty(seed, flipping=flipping, asking=asking):
            said = flipping.said(seed)
            queue = asking.replayed(seed, 300, said).likely_mistakes()[:20]
            return sum(said[each.index] != asking.truth[each.index] for each in queue)

        found = np.array([asking.kept(f"mistakes {when}", seed, first_twenty) for seed in range(10)])
        rows.append(
            [name, when, with_interval(found, 0 * found).lstrip("+"), f"{(found >= 10).sum()}/{len(found)}"]
        )
    print_table(["set", "flipped", "flipped among the first 20", "runs with 10 or more"], rows)


def cost(options):
    """What the random share costs: the same seeds without it."""
    rows, every = [], []
    for name in "ag_news", "trec", "tweeteval_emotion", "amazon_electronics":
        pair = []
        for case in Case(name), Case(name, audit=0.0, answers=300):
            played = map(jobs_of(case, options.data, options.output).played, range(FEW_RUNS))
            pair.append(
                100 * np.array([[job["scores"][at]["accuracy"] for at in ("100", "300")] for job in played])
            )
        rows.append([name, *(with_interval(pair[0][:, at], pair[1][:, at]) for at in range(2))])
        every.append(pair)
    with_share, without = np.mean(every, axis=0)
    rows.append(["mean", *(with_interval(with_share[:, at], without[:, at]) for at in range(2))])
    print_table(["audit 0.1 over audit 0", "at 100", "at 300"], rows)


def main():
    every = (
        intervals,
        shift,
        progress,
        rules,
        mistakes,
        hard,
        cost,
        precision,
        tuned,
        shares,
        groups,
        unseen,
    )
    parts = {part.__name__: part for part in every}
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    FORECAST_UNTIL.update(dict.fromkeys(FORECAST_UNTIL, 10_000))  # to judge it also where it is withheld
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
