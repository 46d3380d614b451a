"""The one loop behind the page, the command line, the library and the simulator."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Passage, Prediction, Range
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.settings import share, whole_number
from dreamlabel.core.tasks import get_task_with_scheme
from dreamlabel.loop.assessment import Assessment, Suspect
from dreamlabel.loop.audit import AUDIT, DEFAULT_AUDIT, is_audit
from dreamlabel.loop.catalogue import DEFAULT_STRATEGY
from dreamlabel.loop.choice import PolicySource, choose_strategy
from dreamlabel.loop.costs import Cost, Prices, Work, count_words
from dreamlabel.loop.inputs import Encoded, encode, recognise
from dreamlabel.loop.judging.snapshot import Snapshot
from dreamlabel.loop.judging.steps import Assessing, assess, finished, unassessed
from dreamlabel.loop.picker import DREAM_STREAM, Picker
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.recipe import Recipe
from dreamlabel.loop.teacher import Teacher
from dreamlabel.loop.word_questions import ranges_of
from dreamlabel.policies.base import Learned
from dreamlabel.policies.policy_file import write_policy
from dreamlabel.strategies.selection import Score
from dreamlabel.students.base import Student
from dreamlabel.students.model import Model
from dreamlabel.students.warm import Earlier


class Learner:
    """Active learning in memory: `ask` which items to label, then `tell` the answers.

    `data` is texts, or a matrix with a row for each item; for spans and tags, a matrix for each sequence.
    `labels` is their names, or a mapping from each name to its description.
    `model` is an earlier Model or its folder, from which the student starts.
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
        encoder: str | None = None,
        model: Earlier | None = None,
        policy: PolicySource | None = None,
        cost: Cost | None = None,
        audit: float = DEFAULT_AUDIT,
        seed: int = 0,
    ) -> None:
        self._task, self._labels = get_task_with_scheme(task), LabelSet(labels)
        self._audit, self._seed = share("audit", audit), whole_number("seed", seed)
        data, form = recognise(data, self._task)
        recipe = Recipe.of(self._task, form, student, encoder, model)
        if recipe.warm is not None:
            recipe.warm.check_labels(self._labels.names)
        choice = choose_strategy(strategy, self._task, recipe.kind, policy)
        cost = choice.cost if cost is None else cost
        prices = None if cost is None else Prices(cost)

        encoded = data if isinstance(data, Encoded) else encode(data, self._task, recipe.reader())
        self._pool = Pool(encoded, self._task, recipe.kind, self._seed, recipe.warm)
        self._teacher = Teacher(self._pool, self._labels, recipe.kind, choice.word_rule, self._seed)
        self._picker = Picker(self._pool, self._teacher, choice, prices, self._seed)
        self._dreamer = choice.strategy if isinstance(choice.strategy, Learned) else None
        self._chosen_by: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self._pool)

    @property
    def labels(self) -> list[str]:
        return list(self._labels.names)

    @property
    def remaining(self) -> int:
        """How many items are neither answered nor skipped."""
        return len(self) - len(self._teacher.answers) - len(self._picker.skipped)

    @property
    def no_model(self) -> str | None:
        """Why the answers make no useful model yet; None once they do."""
        return self._teacher.no_model

    def ask(self, count: int = 1, *, budget: float = np.inf, audit: bool = False) -> list[int]:
        """The items to label next, best first. They stay open until told.

        There are fewer than `count` if fewer are left, or if more would together cost over `budget`.
        With `audit` they are all drawn at random, which tightens the interval that `assess` gives.
        """
        if not isinstance(budget, Real) or not float(budget) >= 0:
            raise DreamlabelError(f"budget must be a number of at least 0, not {shorten(budget)}.")
        count, picker = min(whole_number("count", count), self.remaining), self._picker
        for _ in self._dream() if count and not audit else ():
            pass
        answers = len(self._teacher.answers)
        audited = [audit or is_audit(answers + place, self._audit) for place in range(count)]
        drawn = picker.draw(sum(audited), (), budget)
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
        passage, asked = self._pool.passages[self._check_index(index)], self._picker.asked_words.get(index)
        return [(0, len(passage.text))] if asked is None else ranges_of(passage, asked)

    def next_word(self, index: int) -> Range | None:
        """For asking a word at a time: the one most worth asking, given what was told of the item so far."""
        if not self._task.by_word:
            raise DreamlabelError(f"a {self._task.name} question is about a whole text, not a word.")
        word = self._teacher.least_sure_word(self._check_index(index))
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
        if earlier := self._teacher.answers.get(index):
            answer = self._task.merge(earlier, answer, item)
        self._pool.check_answer(index, answer)
        self._picker.skipped.discard(index)
        self._teacher.keep(index, answer)

    def skip(self, index: int) -> None:
        """Never ask this item."""
        if (index := self._check_index(index)) not in self._teacher.answers:
            self._picker.skipped.add(index)

    def forget(self, index: int) -> None:
        """Take back an item's answer or skip."""
        self._picker.skipped.discard(index := self._check_index(index))
        self._teacher.drop(index)

    def add(self, data: Any) -> range:
        """More items, of the same kind as the first. Returns their indices."""
        before = len(self)
        self._picker.memory.clear()
        if self._pool.add(self._encode(data)):
            self._teacher.start_over()
        return range(before, len(self))

    def add_label(self, name: Any, description: str | None = None) -> None:
        self._labels.add(name, description)
        self._picker.memory.clear()
        self._teacher.start_over()

    def describe_label(self, name: Any, description: str | None) -> None:
        """Say what a label means, or with None take that back. The answers stand."""
        self._labels.describe(name, description)
        self._picker.memory.clear()
        self._teacher.start_over()

    def suggest(self, indices: Sequence[int], *, whole: bool = False) -> list[Prediction | None]:
        """The student's guess for each item's asked part, or the `whole`. None while there is no model."""
        indices = [self._check_index(index) for index in indices]
        if self.no_model or not indices:
            return [None] * len(indices)
        beliefs = self._teacher.student().believe(self._pool.vectors.take(np.array(indices)))
        guesses: list[Prediction | None] = []
        for place, index in enumerate(indices):
            value = self._task.value(beliefs.best[place], self._pool.passages[index], self._labels.names)
            confidence = float(np.exp(beliefs.log_confidence[place]))
            guess = Prediction(value if whole else self._task.clip(value, self.ranges(index)), confidence)
            guesses.append(guess if np.isfinite(confidence) else None)
        return guesses

    def predict(self, data: Any) -> list[Any]:
        """What the student makes of other texts or vectors."""
        student, other, task = self._ready_student(), self._encode(data), self._task
        best = student.believe(self._pool.transformed(other)).best
        return [
            task.public(task.value(best[index], passage, self._labels.names), _as_item(passage))
            for index, passage in enumerate(other.passages)
        ]

    def predict_proba(self, data: Any) -> Any:
        """As `Model.predict_proba`, for texts or vectors."""
        marginals = self._ready_student().believe(self._pool.transformed(self._encode(data))).marginals
        each = [self._task.by_label(marginals[index]) for index in range(len(marginals))]
        return each if self._task.by_word else np.concatenate(each)

    def assess(self) -> Assessment:
        """How good the student is, how it has improved, and what more answers would add."""
        return self._assessed()[0]

    def likely_mistakes(self) -> list[Suspect]:
        """The answers most worth a second look, the likeliest mistake first."""
        return self._assessed()[1]

    def model(self) -> Model:
        """The student as it is now, with its encoder."""
        return self._pool.model(self._labels.names, self._ready_student())

    def save_policy(self, file: str | PathLike[str]) -> None:
        """Write the policy as it has been dreamt so far. `dream:policy=FILE` starts from it."""
        if self._dreamer is None:
            raise DreamlabelError("this strategy is a fixed rule, so it has no policy to save.")
        write_policy(Path(file), self._dreamer.stored())

    def _is_dream_due(self) -> bool:
        answers = len(self._teacher.answers)
        return bool(self._dreamer and not self.no_model and self._dreamer.is_due(answers, len(self)))

    def _dream(self) -> Iterator[None]:
        """The steps of a dream, if one is due."""
        if self._dreamer is None or not self._is_dream_due():
            return iter(())
        return self._dreamer.dream(self._picker.view(DREAM_STREAM))

    def _assessing(
        self,
        order: Sequence[int],
        audited: Collection[int],
        *,
        imported: Collection[int] = (),
        unloaded: int = 0,
    ) -> Assessing:
        """The steps of an assessment of the answers in `order`, earliest first, as they stand now.

        The `audited` items were drawn at random. The `imported` ones came with their answers, so they need
        not be like the other texts. `unloaded` counts open passages of which the pool is only a sample.
        """
        order = [index for index in dict.fromkeys(order) if index in self._teacher.answers]
        if self.no_model or not order:
            return unassessed(len(order), self.no_model)
        open_items, seed = self._picker.open(()), self._seed
        return assess(
            Snapshot.of(self._pool, self._teacher, open_items, order, audited, imported, unloaded, seed)
        )

    def _assessed(self) -> tuple[Assessment, list[Suspect]]:
        order = list(self._teacher.order)
        audited = [index for index in order if self._chosen_by.get(index) == AUDIT]
        imported = [index for index in order if index not in self._chosen_by]
        return finished(self._assessing(order, audited, imported=imported))

    def _ready_student(self) -> Student:
        if (not self._teacher.answers and self.no_model) or not self._labels.names:
            raise DreamlabelError(f"there is no model yet: {self.no_model}.")
        return self._teacher.student()

    def _encode(self, data: Any) -> Encoded:
        return encode(data, self._task, self._pool.encoder, vectors_only=self._pool.encoder is None)

    def _check_index(self, index: Any) -> int:
        if not isinstance(index, Integral) or not 0 <= int(index) < len(self):
            raise DreamlabelError(
                f"there is no item {shorten(index)}: indices run from 0 to {len(self) - 1}."
            )
        return int(index)


def _as_item(passage: Passage) -> Item:
    return Item(passage.text, tokens=passage.words)
