"""From labelled data and settings to learning curves. All is checked before anything is encoded."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

import numpy as np

from dreamlabel.cluster import check_cluster
from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.items import Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.metrics import check_metric
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.settings import aim, share, whole_number
from dreamlabel.encoders import Encoder, default_encoder, load_encoder
from dreamlabel.encoders.joined import each_part
from dreamlabel.formats import ReadOptions
from dreamlabel.lab.annotator import Annotator
from dreamlabel.lab.budget import Budget
from dreamlabel.lab.exam import Exam, Metric
from dreamlabel.lab.gold import Gold, draw_pool, load_gold
from dreamlabel.lab.guesses import Matcher, by_source
from dreamlabel.lab.portable import PortableEncoder
from dreamlabel.lab.results import Curves, Simulation, curves_of
from dreamlabel.lab.run import Experiment, Job, Start
from dreamlabel.lab.searching import DEFAULT_RECALL, Quest
from dreamlabel.lab.variants import variants
from dreamlabel.lab.workers import Playing
from dreamlabel.loop.audit import FIND
from dreamlabel.loop.choice import Choice, canonical, choose_strategy, split_policy
from dreamlabel.loop.costs import Cost, Prices
from dreamlabel.loop.finding import check_sought
from dreamlabel.loop.inputs import Encoded
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.presets import get_preset
from dreamlabel.loop.recipe import Recipe
from dreamlabel.loop.word_questions import EVERYTHING
from dreamlabel.models.warm import Earlier
from dreamlabel.policies.policy_file import StoredPolicy
from dreamlabel.policies.strategies import named_policy
from dreamlabel.strategies.selection import Score

BASELINE = "random"
DEFAULT_STRATEGIES, DEFAULT_BUDGET = "random,margin,dream", 100
_POOL_STREAM, _START_STREAM = range(2)

Strategies = str | Score | Iterable[str | Score] | Mapping[str, str | Score]


def simulate(
    train: Any,
    test: Any = None,
    strategies: Strategies | None = None,
    *,
    task: str | None = None,
    descriptions: Mapping[Any, str | None] | None = None,
    budget: float | None = None,
    unit: Cost = "items",
    initial: int = 5,
    batch: int = 1,
    pool: int = 5000,
    repeats: int = 10,
    seed: int = 0,
    encoder: Any = None,
    student: Any = None,
    model: Earlier | None = None,
    preset: str | None = None,
    metric: str | Metric | None = None,
    audit: float = 0.0,
    cost: Cost | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
    find: Any = None,
    recall: float | None = None,
    guesses: Any = None,
    **reading: Any,
) -> Simulation:
    """Let each strategy label `train` up to the budget, and score its students on `test`.

    Each of the two is a path, a pair (texts or vectors, answers), a list of dicts or a DataFrame.
    With a label to `find` there is no test: the score is the share of its texts that has been found, and the
    budget is by default the whole pool. Otherwise it is 100.
    `encoder` and `student` may be lists. Every pair is then run, and compared with the first pair's random.
    `metric` may be a function of the true and the predicted values.
    `unit` is what the budget counts; `cost` is what every strategy but random ranks per.
    `model` is an earlier Model or its folder, from which every run's student starts.
    `guesses` is another model's predictions: a file, a list with a value or None for each row of `train`, or
    a mapping from the name of each source to either. Every run has them from the start.
    `preset` chooses whichever of the strategies, the student and the encoder are not named.
    `cluster` is the address of a Dask scheduler, whose workers then play the runs.
    `reading` is the options for files, as in `Project.add`.
    """
    _check_goal(test, find, recall, metric)
    allowance, audit = Budget(DEFAULT_BUDGET if budget is None else budget, unit), share("audit", audit)
    initial, seed = whole_number("initial", initial), whole_number("seed", seed)
    batch, pool = whole_number("batch", batch, 1), whole_number("pool", pool, 1)
    repeats = whole_number("repeats", repeats, 1)
    jobs = None if jobs is None else whole_number("jobs", jobs, 1)
    if cluster is not None and (jobs is not None or executor is not None):
        raise DreamlabelError(
            "a cluster decides where the runs go, so it takes neither --jobs nor an executor."
        )
    pairs, guessers = variants(encoder, student), by_source(guesses)
    if cost is not None:
        Prices(cost)
    usual = DEFAULT_STRATEGIES if find is None else [BASELINE, FIND]
    listed = _named(usual if strategies is None else strategies)

    notes: list[str] = []
    seen, options = LabelSet(is_open=True), ReadOptions(**reading)
    source = loaded = load_gold(train, "training", task, options, seen, notes)
    chosen = get_preset(preset, source.task)
    metric = metric if callable(metric) else check_metric(source.task, metric)
    recipes = [
        Recipe.of(source.task, source.form, each.student, each.encoder, model, chosen) for each in pairs
    ]
    warm = recipes[0].warm
    if chosen is not None and strategies is None:
        listed = _named([BASELINE, chosen.rival, chosen.strategy])
    costs = {
        name: None
        if find is not None and strategy == FIND
        else _cost_for(choose_strategy(strategy, source.task, recipe.kind), cost, unit)
        for recipe in recipes
        for name, strategy in listed.items()
    }
    policies = _read_policies(listed.values())
    # A search is judged on the pool itself, so one item stands in for the test.
    truth = (
        load_gold(test, "test", source.task.full_name, options, seen, notes)
        if find is None
        else source.take(np.arange(1))
    )
    # Sorted, since the order in which labels appear tells of answers that nobody has paid for.
    labels = sorted(seen.names)
    described = _described(labels, descriptions or {})
    if warm is not None:
        warm.check_labels(labels)
        if new := [label for label in labels if label not in warm.shared(labels)]:
            notes.append(f"Labels that the earlier model lacks, which start cold: {shorten(new, 200)}.")
    source = draw_pool(source, pool, np.random.default_rng([seed, _POOL_STREAM]), notes)
    quest = None if find is None else _quest(source, check_sought(find, source.task, seen), recall)
    if quest is None:
        _compare_sets(source, truth, notes)

    asked = [pair for own in source.judged_passages() for pair in own]
    tested = [[passage for passage, _ in own] for own in truth.judged_passages()]
    if not asked or not any(tested):
        raise DreamlabelError(f"the {'test' if asked else 'training'} data has no judged words.")
    annotator = Annotator(source.task, [passage for passage, _ in asked], [answer for _, answer in asked])
    matcher = Matcher(loaded, source, labels, options)
    guessed = {name: matcher.guesses(name, data, notes) for name, data in guessers.items()}
    starts = [_start(seed, repeat, initial, len(asked)) for repeat in range(repeats)]
    whole_pool = _cost_of(range(len(asked)), annotator, allowance)
    allowance = Budget(whole_pool, unit) if quest and budget is None else allowance
    budget = allowance.limit
    grid = allowance.grid(max(_cost_of(start.initial, annotator, allowance) for start in starts), whole_pool)
    if whole_pool < budget:
        notes.append(f"The whole pool costs {whole_pool:,.10g}, so the curves are flat from there on.")

    check_cluster(cluster)

    test_passages = [passage for passages in tested for passage in passages]
    answers = [answer for answer, passages in zip(truth.answers, tested, strict=True) if passages]
    items = [item for item, own in zip(truth.items, tested, strict=True) if own and callable(metric)]
    passages_of = Ragged.from_lengths(np.arange(len(test_passages)), [len(own) for own in tested if own])
    parts = None if warm is None else warm.parts
    readers = [_reader(source, annotator.passages, recipe) for recipe in recipes]
    encoders = _one_or_all([reader and reader.name for reader in readers])
    others = {name: strategy for name, strategy in listed.items() if not _is_baseline(strategy)}
    rivals = [Job(strategy, costs[name], start) for name, strategy in others.items() for start in starts]
    with_random = rivals + [Job(BASELINE, None, start) for start in starts]
    plans = [with_random] + [with_random if len(others) < len(listed) else rivals] * (len(pairs) - 1)
    playing, baselines = Playing(sum(map(len, plans)), progress, executor, cluster, jobs), []
    curves: dict[str, Curves] = {}
    for variant, recipe, plan in zip(pairs, recipes, plans, strict=True):
        reader = readers.pop(0)  # so that its weights are freed after its turn
        encoded, test_encoded = _encode(source, truth, annotator.passages, test_passages, reader, progress)
        # A trial learner's view of the pool: it checks the widths, and encodes the label names for all runs.
        trial = Pool(encoded.take(np.arange(min(len(asked), 50))), source.task, recipe.kind, seed, warm)
        trial.transformed(test_encoded.take(np.arange(1)))
        trial.syllabus(labels, described)
        exam = Exam(source.task, labels, metric, answers, passages_of, test_encoded, items)
        experiment = Experiment(
            encoded,
            annotator,
            exam,
            allowance,
            grid,
            batch,
            recipe.student,
            audit,
            described,
            parts,
            policies,
            quest,
            guessed,
        )
        runs = playing.runs(experiment, plan)
        found = [curves_of(grid, runs[at : at + repeats]) for at in range(0, len(runs), repeats)]
        baselines += found[len(others) :]
        own = dict.fromkeys(listed, found[-1]) | dict(zip(others, found, strict=False))
        curves |= {variant.of(name): each for name, each in own.items()}
    playing.finish(notes)
    for name, curve in curves.items():
        if not quest and (spent := curve.spent[:, -1].mean()) < 0.75 * min(budget, whole_pool):
            notes.append(f"{name} stopped well short of the budget, at {spent:,.0f} on average.")

    settings = {
        "train": _describe(train),
        "test": _describe(test),
        "pool": len(asked),
        "test_items": len(answers),
        "labels": labels,
        "descriptions": described,
        "budget": grid[-1].item(),
        "initial": len(starts[0].initial),
        "batch": batch,
        "repeats": repeats,
        "seed": seed,
        "audit": audit,
        "encoder": encoders,
        "student": _one_or_all([recipe.kind.name for recipe in recipes]),
        "task": source.task.full_name,
        "warm": warm is not None,
    }
    if quest:
        settings |= {"find": quest.label, "recall": quest.recall, "test_items": None}
    if guessed:
        settings["guesses"] = list(guessed)
    if pairs[1:]:
        settings["baseline"] = pairs[0].of(BASELINE)
    spendable = min(grid[-1].item(), whole_pool)
    measured = (
        "recall" if quest else metric if isinstance(metric, str) else getattr(metric, "__name__", "custom")
    )
    return Simulation(
        source.task.name, measured, allowance.name, curves, baselines[0], spendable, settings, notes
    )


def _check_goal(test: Any, find: Any, recall: float | None, metric: Any) -> None:
    if find is None and test is None:
        raise DreamlabelError(
            "name a labelled file to score on with --test, or a label to look for with --find."
        )
    if find is None and recall is not None:
        raise DreamlabelError("a recall is that of the label to find. Name one with --find.")
    if find is not None and not (test is None and metric is None):
        raise DreamlabelError(
            "a search is scored by its recall in the pool, so it takes no --test or --metric."
        )


def _quest(pool: Gold, label: str, recall: float | None) -> Quest:
    is_hit = np.array([label in pool.task.labels_in(answer.value) for answer in pool.answers])
    if not is_hit.any():
        raise DreamlabelError(f"no text in the pool is {label!r}. Raise --pool.")
    return Quest(label, DEFAULT_RECALL if recall is None else aim("recall", recall), is_hit)


def _one_or_all(names: list[Any]) -> Any:
    distinct = list(dict.fromkeys(names))
    return distinct if distinct[1:] else distinct[0]


def _named(strategies: Strategies) -> dict[str, str | Score]:
    if isinstance(strategies, str):
        strategies = [part for part in strategies.split(",") if part.strip()]
    elif not isinstance(strategies, Iterable):
        strategies = [strategies]
    if isinstance(strategies, Mapping):
        named = {str(name): strategy for name, strategy in strategies.items()}
    else:
        named = {}
        for strategy in strategies:
            name = getattr(strategy, "__name__", "custom") if callable(strategy) else str(strategy).strip()
            if named.setdefault(name, strategy) != strategy and callable(strategy):
                raise DreamlabelError(f"two strategies are called {name}. Give them as {{name: strategy}}.")
    if not named:
        raise DreamlabelError("name at least one strategy, such as margin.")
    if not _is_baseline(named.get(BASELINE, BASELINE)):
        raise DreamlabelError(
            f"the name {BASELINE} is kept for the baseline, not {shorten(named[BASELINE])}."
        )
    return named


def _read_policies(strategies: Iterable[str | Score]) -> dict[str, tuple[str, StoredPolicy]]:
    """Read once and here: a worker may not see the file, and it may change while the runs go on."""
    policies = {}
    for strategy in (each for each in strategies if isinstance(each, str)):
        rest, file = split_policy(strategy.strip())
        if file is not None and (policy := named_policy(fspath(file))) is not None:
            policies[strategy] = rest, policy
    return policies


def _described(labels: list[str], descriptions: Mapping[Any, str | None]) -> dict[str, str]:
    if not isinstance(descriptions, Mapping):
        raise DreamlabelError(f"descriptions must map labels to texts, not be {shorten(descriptions)}.")
    known = LabelSet(labels, is_open=True)
    for name, text in descriptions.items():
        if known.describe(name, text) not in labels:
            raise unknown("label to describe", name, labels)
    return known.descriptions


def _is_baseline(strategy: str | Score) -> bool:
    return isinstance(strategy, str) and canonical(strategy.strip()) == BASELINE


def _compare_sets(source: Gold, truth: Gold, notes: list[str]) -> None:
    """Tell of what would make the scores mislead."""
    task = source.task
    taught, tested = (
        {label for answer in gold.answers for label in task.labels_in(answer.value)}
        for gold in (source, truth)
    )
    if lacking := task.lacking(taught):
        raise DreamlabelError(f"nothing can be learnt from the pool: {lacking}. Check --label and --pool.")
    if not tested:
        raise DreamlabelError("no test item has a label, so every score would be 0. Check --test.")
    if untaught := sorted(tested - taught):
        notes.append(f"Test labels that no pool item has: {shorten(untaught, 200)}.")
    texts = {item.text for item in source.items}
    if source.given is None and (shared := sum(item.text in texts for item in truth.items)):
        notes.append(f"Test texts that are also in the pool, which flatters the scores: {shared:,}.")


def _start(seed: int, repeat: int, initial: int, pool: int) -> Start:
    rng = np.random.default_rng([seed, _START_STREAM, repeat])
    return Start(int(rng.integers(2**31)), rng.permutation(pool)[:initial].tolist())


def _cost_for(choice: Choice, cost: Cost | None, unit: Cost) -> Cost | None:
    """A strategy that would guess at what reading costs is told, as a project tells it measured seconds."""
    guesses = choice.weighs_words and choice.cost is None and choice.word_rule.threshold == EVERYTHING
    return unit if cost is None and guesses and unit == "words" else cost


def _cost_of(indices: Iterable[int], annotator: Annotator, budget: Budget) -> float:
    return budget.after(0, (reply.work for reply in map(annotator.reply_in_full, indices) if reply))


def _reader(source: Gold, pool: list[Passage], recipe: Recipe) -> Encoder | None:
    """None for vectors. All are found before any is run, so that a wrong name costs no time."""
    reader, by_word = recipe.reader(source.task), source.task.by_word
    if reader is None and source.given is None:
        reader = default_encoder([passage.text for passage in pool], by_word=by_word)
    return load_encoder(reader, by_word=by_word) if isinstance(reader, str) else reader


def _encode(
    source: Gold,
    truth: Gold,
    pool: list[Passage],
    test: list[Passage],
    encoder: Encoder | None,
    progress: Progress,
) -> tuple[Encoded, Encoded]:
    """The pool and the test passages. Neither holds a model, so both are cheap to send to a worker."""
    if source.given is not None and truth.given is not None and encoder is None:
        encoded, tested = source.given, truth.given
    elif source.given is None and truth.given is None and encoder is not None:
        encoded = Encoded.of(pool, encoder, lambda _, done, total: progress("Encoding the pool", done, total))
        tested = Encoded.of(test, encoder, lambda _, done, total: progress("Encoding the test", done, total))
    else:
        raise DreamlabelError("give both sets as texts, or both as vectors and no encoder.")
    portable = None if encoded.encoder is None else each_part(encoded.encoder, PortableEncoder)
    return replace(encoded, encoder=portable), replace(tested, encoder=portable)


def _describe(data: Any) -> str | None:
    return fspath(data) if isinstance(data, str | PathLike) else None
