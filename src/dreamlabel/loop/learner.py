"""The one loop behind the page, the command line, the library and the simulator."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Item, Passage, Prediction, Range
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.settings import share, whole_number
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.audit import AUDIT, DEFAULT_AUDIT, is_audit
from dreamlabel.loop.catalogue import DEFAULT_STRATEGY, choose_strategy
from dreamlabel.loop.inputs import Encoded, encode
from dreamlabel.loop.pool import Pool
from dreamlabel.policies.dreaming import Dreamer
from dreamlabel.strategies.selection import Score
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Student
from dreamlabel.students.catalogue import get_student
from dreamlabel.students.model import Model
from dreamlabel.students.model_folder import ModelParts

# Each part draws from its own stream, so that an extra dream does not shift another part's draws.
_STRATEGY_STREAM, _AUDIT_STREAM, _DREAM_STREAM = range(3)


class Learner:
    """Active learning in memory: `ask` which items to label, then `tell` the answers.

    `data` is texts, or a matrix with a row for each item; for spans and tags, a matrix for each sequence.
    Items are known by their index. The same seed and answers give the same questions.
    """

    def __init__(
        self,
        data: Any,
        labels: Iterable[Any],
        *,
        task: str = "classify",
        strategy: str | Score = DEFAULT_STRATEGY,
        student: str | None = None,
        encoder: str | None = None,
        audit: float = DEFAULT_AUDIT,
        seed: int = 0,
    ) -> None:
        self._task = get_task(task)
        self._labels = LabelSet(labels)
        self._kind = get_student(student, self._task)
        self._choice = choose_strategy(strategy, self._task)
        self._audit, self._seed = share("audit", audit), whole_number("seed", seed)
        self.pool = Pool(encode(data, self._task, encoder), self._task, self._seed)
        self.chosen_by: dict[int, str] = {}  # for each item asked: "audit", "random" or the strategy's name
        self._answers: dict[int, Answer] = {}
        self._targets: dict[int, np.ndarray] = {}
        self._label_uses: Counter[str] = Counter()
        self._skipped: set[int] = set()
        self._student: Student | None = None  # made when first wanted
        self._is_stale = True
        self._memory: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self.pool)

    @property
    def labels(self) -> list[str]:
        return list(self._labels.names)

    @property
    def remaining(self) -> int:
        """How many items can still be asked."""
        return len(self) - len(self._answers) - len(self._skipped)

    @property
    def no_model(self) -> str | None:
        """Why the answers make no model yet; None once they do."""
        return self._task.lacking(set(+self._label_uses))

    def ask(self, count: int = 1) -> list[int]:
        """The items to label next, best first; fewer if fewer are left. They stay open until told."""
        count = min(whole_number("count", count), self.remaining)
        for _ in self.dream() if count else ():
            pass
        audited = [is_audit(len(self._answers) + place, self._audit) for place in range(count)]
        drawn = self.draw(sum(audited))
        ranked = self.rank(count - len(drawn), pending=drawn)
        self.chosen_by |= dict.fromkeys(drawn, AUDIT) | dict.fromkeys(ranked, self.ranked_by)
        queues = iter(ranked), iter(drawn)
        return [next(queues[is_drawn]) for is_drawn in audited]

    def tell(self, index: int, value: Any, ranges: Iterable[Range] | None = None) -> None:
        """Give an item's answer, asked or not. It replaces an earlier one, within `ranges` if given."""
        index = self._check_index(index)
        item = self._item(self.pool.passages[index])
        answer = self._task.check(value, ranges, item, self._labels)
        if index in self._answers:
            answer = self._task.merge(self._answers[index], answer, item)
        self.forget(index)
        self._answers[index] = answer
        self._label_uses.update(self._task.labels_in(answer.value))
        self._is_stale = True

    def skip(self, index: int) -> None:
        """Never ask this item."""
        if (index := self._check_index(index)) not in self._answers:
            self._skipped.add(index)

    def forget(self, index: int) -> None:
        """Take back an item's answer or skip."""
        self._skipped.discard(index := self._check_index(index))
        self._targets.pop(index, None)
        if (answer := self._answers.pop(index, None)) is not None:
            self._label_uses.subtract(self._task.labels_in(answer.value))
            self._is_stale = True

    def add(self, data: Any) -> range:
        """More items, of the same kind as the first. Returns their indices."""
        before = len(self)
        self._memory.clear()
        if self.pool.add(self._encode(data)):
            self._start_over()
        return range(before, len(self))

    def add_label(self, name: Any) -> None:
        self._labels.add(name)
        self._targets.clear()
        self._start_over()

    def predict(self, data: Any) -> list[Any]:
        """What the student makes of other texts or vectors."""
        other = self._encode(data)
        best = self._ready_student().believe(self.pool.transformed(other)).best
        return [
            self._task.public(self._task.value(best[index], passage, self._labels.names), self._item(passage))
            for index, passage in enumerate(other.passages)
        ]

    def predict_proba(self, data: Any) -> Any:
        """As `Model.predict_proba`, for texts or vectors."""
        marginals = self._ready_student().believe(self.pool.transformed(self._encode(data))).marginals
        each = [self._task.by_label(marginals[index]) for index in range(len(marginals))]
        return each if self._task.by_word else np.concatenate(each)

    def model(self) -> Model:
        """The student as it is now, with its encoder."""
        pool, student = self.pool, self._ready_student()
        if pool.encoder is None:
            raise DreamlabelError(
                "a Model reads texts, but this learner has vectors. Use its predict method."
            )
        parts = ModelParts(
            self._task.name,
            tuple(self.labels),
            pool.encoder.name,
            pool.encoder.revision,
            pool.dimension,
            pool.transform,
            self._kind.name,
            student,
        )
        return Model(parts, pool.encoder)

    # The steps of `ask`, for a caller that runs them at its own pace.

    @property
    def student(self) -> Student:
        """The student, fitted to every answer so far."""
        if self._student is None:
            self._student = self._untrained = self._kind.untrained(self.pool.syllabus(self._labels.names))
        if self._is_stale:
            labelled, targets = self._lessons()
            fit = self._student.fit
            self._student = (
                fit(self.pool.vectors.take(labelled), targets) if len(labelled) else self._untrained
            )
            self._is_stale = False
        return self._student

    @property
    def dreamer(self) -> Dreamer | None:
        return self._choice.strategy if isinstance(self._choice.strategy, Dreamer) else None

    @property
    def ranked_by(self) -> str:
        """What `rank` goes by at present."""
        is_waiting = self.no_model and (self._choice.waits_for_model or not self._labels.names)
        return "random" if is_waiting else self._choice.name

    def rank(self, count: int, pending: Sequence[int] = ()) -> list[int]:
        """The strategy's next picks, given that the `pending` items are about to be answered."""
        if not count or self.ranked_by == "random":
            return self._sample(count, pending, _STRATEGY_STREAM)
        view = self._view(_STRATEGY_STREAM)
        view = replace(view, open=self._open(pending), pending=np.array(pending, int))
        count = min(count, len(view.open))
        return self._choice.strategy.select(view, count).tolist() if count else []

    def draw(self, count: int, pending: Sequence[int] = ()) -> list[int]:
        """Open items at random, for the audit."""
        return self._sample(count, pending, _AUDIT_STREAM)

    def suggest(self, indices: Sequence[int]) -> list[Prediction | None]:
        """The student's guess for each of these items, or None while there is no model."""
        if self.no_model or not len(indices):
            return [None] * len(indices)
        beliefs = self.student.believe(self.pool.vectors.take(np.array(indices)))
        return [
            Prediction(
                self._task.value(beliefs.best[place], self.pool.passages[index], self.labels), confidence
            )
            if np.isfinite(confidence := float(np.exp(beliefs.log_confidence[place])))
            else None
            for place, index in enumerate(indices)
        ]

    @property
    def is_dream_due(self) -> bool:
        return bool(self.dreamer and not self.no_model and self.dreamer.is_due(len(self._answers), len(self)))

    def dream(self) -> Iterator[None]:
        """The steps of a dream, if one is due."""
        return (
            self.dreamer.dream(self._view(_DREAM_STREAM)) if self.dreamer and self.is_dream_due else iter(())
        )

    def _start_over(self) -> None:
        self._student, self._is_stale = None, True
        self._memory.clear()

    def _ready_student(self) -> Student:
        if self.no_model:
            raise DreamlabelError(f"there is no model yet: {self.no_model}.")
        return self.student

    def _lessons(self) -> tuple[np.ndarray, Ragged]:
        """The answered items and their targets."""
        labels, passages = self._labels.names, self.pool.passages
        for index in self._answers.keys() - self._targets.keys():
            self._targets[index] = self._task.target(self._answers[index], passages[index], labels)
        labelled = sorted(self._targets)
        if not labelled:
            return np.empty(0, int), Ragged.from_rows(np.empty((0, len(self._task.states(labels))), bool))
        return np.array(labelled), Ragged.stack([self._targets[index] for index in labelled])

    def _view(self, stream: int) -> View:
        student, (labelled, targets) = self.student, self._lessons()
        pool, rng = self.pool, self._rng(stream)
        return View(
            self._task,
            pool.passages,
            pool.vectors,
            self._open(),
            labelled,
            targets,
            student,
            self._untrained,
            rng,
            memory=self._memory,
        )

    def _open(self, pending: Sequence[int] = ()) -> np.ndarray:
        is_open = np.ones(len(self), bool)
        is_open[[*self._answers, *self._skipped, *pending]] = False
        return np.flatnonzero(is_open)

    def _sample(self, count: int, pending: Sequence[int], stream: int) -> list[int]:
        if not count:
            return []
        choices = self._open(pending)
        return self._rng(stream).choice(choices, min(count, len(choices)), replace=False).tolist()

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, stream, len(self._answers), len(self._skipped)])

    def _encode(self, data: Any) -> Encoded:
        return encode(data, self._task, self.pool.encoder, vectors_only=self.pool.encoder is None)

    def _item(self, passage: Passage) -> Item:
        return Item(passage.text, tokens=passage.words)

    def _check_index(self, index: Any) -> int:
        if not isinstance(index, Integral) or not 0 <= int(index) < len(self):
            raise DreamlabelError(
                f"there is no item {shorten(index)}: indices run from 0 to {len(self) - 1}."
            )
        return int(index)
