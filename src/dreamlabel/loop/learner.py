"""Active learning in memory: it checks what a user gives, and runs the engine's steps in turn."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Passage, Prediction, Range
from dreamlabel.core.progress import finished
from dreamlabel.core.settings import whole_number
from dreamlabel.core.tasks import Task
from dreamlabel.encoders.function import EncodingFunction
from dreamlabel.loop.audit import AUDIT, DEFAULT_AUDIT, NEGLIGIBLE, is_audit
from dreamlabel.loop.catalogue import DEFAULT_STRATEGY
from dreamlabel.loop.choice import PolicySource
from dreamlabel.loop.costs import Cost, Work, count_words
from dreamlabel.loop.engine import Engine
from dreamlabel.loop.finding import check_sought
from dreamlabel.loop.quality.assessment import Assessment, Suspect
from dreamlabel.loop.quality.recall import Search, search_of
from dreamlabel.loop.quality.sampling import Sample, Sampling
from dreamlabel.loop.quality.steps import assess, unassessed
from dreamlabel.loop.tuning.limits import DEFAULT_MINUTES, Limits
from dreamlabel.models.model import Model
from dreamlabel.models.warm import Earlier
from dreamlabel.policies.policy_file import write_policy
from dreamlabel.strategies.selection import Score


class Learner:
    """Active learning in memory: `ask` which items to label, then `tell` the answers.

    `data` is texts, or a matrix with a row for each item; for spans and tags, a matrix for each sequence.
    `labels` is their names, or a mapping from each name to its description.
    `encoder` is a name, or a function from a list of texts to their vectors.
    `model` is an earlier Model or its folder, from which the student starts.
    `find` is a label. The questions then look for it, and none is drawn at random unless asked for.
    Items are known by their index. The same seed and answers give the same questions.
    """

    def __init__(
        self,
        data: Any,
        labels: Iterable[Any],
        *,
        task: str = "classify",
        strategy: str | Score = DEFAULT_STRATEGY,
        student: Any = None,
        encoder: str | EncodingFunction | None = None,
        model: Earlier | None = None,
        policy: PolicySource | None = None,
        cost: Cost | None = None,
        audit: float = DEFAULT_AUDIT,
        seed: int = 0,
        find: Any = None,
    ) -> None:
        options: dict[str, Any] = {"encoder": encoder, "model": model, "policy": policy, "cost": cost}
        self._engine = engine = Engine(
            data, labels, task=task, strategy=strategy, student=student, audit=audit, seed=seed, **options
        )
        self._task, self._labels = engine.task, engine.labels
        self._pool, self._fitter, self._picker = engine.pool, engine.fitter, engine.picker
        self._chosen_by: dict[int, str] = {}
        # For those asked before other items came, the pool's size then; 0 if a label came.
        self._outdated: dict[int, int] = {}
        self._picker.sought = None if find is None else check_sought(find, self._task, self._labels)

    def __len__(self) -> int:
        return len(self._pool)

    @property
    def labels(self) -> list[str]:
        return list(self._labels.names)

    @property
    def remaining(self) -> int:
        """How many items are neither answered nor skipped."""
        return self._engine.remaining

    @property
    def no_model(self) -> str | None:
        """Why the answers make no useful model yet; None once they do."""
        return self._fitter.no_model

    def ask(self, count: int = 1, *, budget: float = np.inf, audit: bool = False) -> list[int]:
        """The items to label next, best first. They stay open until told.

        There are fewer than `count` if fewer are left, or if more would together cost over `budget`.
        With `audit` they are all drawn at random, which tightens the interval that `assess` gives.
        """
        if not isinstance(budget, Real) or not float(budget) >= 0:
            raise DreamlabelError(f"budget must be a number of at least 0, not {shorten(budget)}.")
        count, picker = min(whole_number("count", count), self.remaining), self._picker
        is_finding = picker.sought is not None
        for _ in self._engine.dream() if count and not (audit or is_finding) else ():
            pass
        answers, share = len(self._fitter.answers), 0 if is_finding else self._engine.audit
        audited = [audit or is_audit(answers + place, share) for place in range(count)]
        drawn = picker.draw(sum(audited), budget)
        ranked = picker.rank(count - len(drawn), drawn, budget)
        self._chosen_by |= dict.fromkeys(drawn, AUDIT) | dict.fromkeys(ranked, picker.ranked_by)
        batch = []
        for is_drawn in audited:
            if queue := (drawn or ranked) if is_drawn else (ranked or drawn):
                index = queue.pop(0)
                if picker.costs[index] <= budget:
                    budget -= picker.costs[index]
                    batch.append(index)
        return batch

    def chosen_by(self, index: int) -> str | None:
        """How an item was picked: "audit", "random" or the strategy's name. None if it was never asked."""
        return self._chosen_by.get(self._check_index(index))

    def why(self, index: int) -> str | None:
        """In plain words, why an item was picked; None if the strategy does not say."""
        return self._picker.reasons.get(self._check_index(index))

    def ranges(self, index: int) -> list[Range]:
        """The parts of an item that are asked: all of it, unless the strategy asks about single words."""
        return self._engine.ranges(self._check_index(index))

    def next_word(self, index: int) -> Range | None:
        """For asking a word at a time: the one most worth asking, given what was told of the item so far."""
        if not self._task.by_word:
            raise DreamlabelError(f"a {self._task.name} question is about a whole text, not a word.")
        word = self._fitter.least_sure_word(self._check_index(index))
        return None if word is None else self._pool.passages[index].words[word]

    def work(self, index: int) -> Work:
        """How many words an item's question shows, and how many it asks."""
        passage, asked = self._pool.passages[self._check_index(index)], self._picker.asked_words.get(index)
        shown = count_words(passage)
        return Work(int(index), passage.text, shown, shown if asked is None else int(asked.sum()))

    def tell(self, index: int, value: Any, ranges: Iterable[Range] | None = None) -> None:
        """Give an item's answer, asked or not. It replaces an earlier one, within `ranges` if given."""
        index = self._check_index(index)
        item = _as_item(self._pool.passages[index])
        answer = self._task.check(value, ranges, item, self._labels)
        if earlier := self._fitter.answers.get(index):
            answer = self._task.merge(earlier, answer, item)
        self._pool.check_answer(index, answer)
        self._engine.set_state(index, answer)

    def guess(self, source: str, guesses: Mapping[int, Any] | None) -> None:
        """Give what another model says of some items, by index, with values as `tell` takes them.

        The answers decide how far each source is trusted. With None the source is removed.
        """
        if not isinstance(source, str) or not isinstance(guesses, Mapping | None):
            raise DreamlabelError("guess takes a source's name, and a mapping from indices to values.")
        checked = {
            index: self._task.check(value, None, _as_item(self._pool.passages[index]), self._labels)
            for index, value in ((self._check_index(at), value) for at, value in (guesses or {}).items())
            if value is not None
        }
        if guesses is None:
            self._pool.guesses.drop(source)
        else:
            self._pool.guesses.tell(source, checked)
        self._engine.follow_guesses()

    def skip(self, index: int) -> None:
        """Never ask this item."""
        if (index := self._check_index(index)) not in self._fitter.answers:
            self._engine.set_state(index, None, is_skipped=True)

    def forget(self, index: int) -> None:
        """Take back an item's answer or skip."""
        self._engine.set_state(self._check_index(index), None)

    def add(self, data: Any) -> range:
        """More items, of the same kind as the first. Returns their indices."""
        added = self._engine.add(self._engine.encode(data))
        self._outdated = dict.fromkeys(self._chosen_by, added.start) | self._outdated
        return added

    def add_label(self, name: Any, description: str | None = None) -> None:
        self._engine.add_label(name, description)
        self._outdated |= dict.fromkeys(self._fitter.answers if self._task.has_background else (), 0)

    def describe_label(self, name: Any, description: str | None) -> None:
        """Say what a label means, or with None take that back. The answers stand."""
        self._labels.describe(name, description)
        self._engine.follow_labels()

    def suggest(self, indices: Sequence[int], *, whole: bool = False) -> list[Prediction | None]:
        """The student's guess for each item's asked part, or the `whole`. None while there is no model."""
        indices = [self._check_index(index) for index in indices]
        return [
            guess if whole or guess is None else _clipped(guess, self._task, self.ranges(index))
            for index, guess in zip(indices, self._engine.suggest(indices), strict=True)
        ]

    def predict(self, data: Any) -> list[Any]:
        """What the student makes of other texts or vectors."""
        self._engine.ready_student()
        other, task = self._engine.encode(data), self._task
        best = self._engine.best(self._pool.transformed(other))
        edges = self._fitter.edges()
        return [
            task.public(task.refined(best[index], passage, self._labels.names, edges), _as_item(passage))
            for index, passage in enumerate(other.passages)
        ]

    def predict_proba(self, data: Any) -> Any:
        """As `Model.predict_proba`, for texts or vectors."""
        marginals = (
            self._engine.ready_student().believe(self._pool.transformed(self._engine.encode(data))).marginals
        )
        each = [self._task.by_label(marginals[index]) for index in range(len(marginals))]
        return each if self._task.by_word else np.concatenate(each)

    def assess(self) -> Assessment:
        """How good the student is, how it has improved, and what more answers would add."""
        return self._assessed()[0]

    def search(self) -> Search:
        """For a learner that is to `find` a label: how many were found, and how many may be left."""
        if (label := self._picker.sought) is None:
            raise DreamlabelError("this learner looks for no label. Make it with find=LABEL.")
        answers, parts = self._fitter.answers, (list[bool](), list[bool]())
        for index in self._fitter.order:
            parts[index in self._chosen_by and index not in self._outdated].append(
                label in self._task.labels_in(answers[index].value)
            )
        return search_of(label, *parts, len(self) - len(answers), len(self._picker.skipped))

    def likely_mistakes(self) -> list[Suspect]:
        """The answers most worth a second look, the likeliest mistake first."""
        return self._assessed()[1]

    def model(self, *, tune: bool = False, minutes: float = DEFAULT_MINUTES) -> Model:
        """The student as it is now, with its encoder. With `tune`, as `Project.model`."""
        return self._engine.model(Limits.of(minutes) if tune else None, sampling_of(self))

    def save_policy(self, file: str | PathLike[str]) -> None:
        """Write the policy as it has been dreamt so far. `dream:policy=FILE` starts from it."""
        if self._engine.dreamer is None:
            raise DreamlabelError("this strategy is a fixed rule, so it has no policy to save.")
        write_policy(Path(file), self._engine.dreamer.stored())

    def _assessed(self) -> tuple[Assessment, list[Suspect]]:
        if self.no_model or not self._fitter.answers:
            return unassessed(len(self._fitter.answers), self.no_model), []
        return finished(assess(self._engine.snapshot(sampling_of(self))))

    def _check_index(self, index: Any) -> int:
        if not isinstance(index, Integral) or not 0 <= int(index) < len(self):
            raise DreamlabelError(
                f"there is no item {shorten(index)}: indices run from 0 to {len(self) - 1}."
            )
        return int(index)


def engine_of(learner: Learner) -> Engine:
    """For the simulator and the scenarios. It is no member, since every member of a Learner is public."""
    return learner._engine


def sampling_of(learner: Learner) -> Sampling:
    engine, chosen_by = learner._engine, learner._chosen_by
    order = list(engine.fitter.order)
    size = len(learner)
    is_fair = (size <= (1 + NEGLIGIBLE) * learner._outdated.get(index, size) for index in order)
    drawn = {index: 1.0 for index in compress(order, is_fair) if chosen_by.get(index) == AUDIT}
    imported = [index for index in order if index not in chosen_by]
    return Sampling(order, drawn, imported, Sample.of_pool(engine.pool, order, engine.seed))


def _clipped(guess: Prediction, task: Task, ranges: list[Range]) -> Prediction:
    """A piece of an entity keeps the entity's confidence."""
    pairs = zip(guess.value, guess.span_confidences, strict=False)
    kept = tuple(confidence for span, confidence in pairs for _ in task.clip([span], ranges))
    return Prediction(task.clip(guess.value, ranges), guess.confidence, kept)


def _as_item(passage: Passage) -> Item:
    return Item(passage.text, tokens=passage.words)
