"""A learner that scores items from outside its pool, and takes in only those that get an answer."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import issparse, vstack

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.core.items import Item, Range
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task, get_task
from dreamlabel.encoders.function import EncodingFunction
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.loop.choice import Choice, canonical, choose_strategy
from dreamlabel.loop.inputs import recognise
from dreamlabel.loop.learner import Learner, engine_of
from dreamlabel.loop.word_questions import WordRule
from dreamlabel.strategies.selection import ByScore, Score
from dreamlabel.strategies.view import View
from dreamlabel.students.catalogue import StudentKind, get_student

# The scores that follow from an item and the student, and those that also need the answers.
# Every other strategy compares an item with a pool.
BY_STUDENT = (
    "random",
    "least-confident",
    "margin",
    "entropy",
    "normalised-confidence",
    "token-entropy",
    "total-token-entropy",
    "sequence-entropy",
    "nbest-entropy",
    "gradient-length",
)
BY_ANSWERS = (
    "jaccard",
    "vote-entropy",
    "total-vote-entropy",
    "kl",
    "total-kl",
    "sequence-vote-entropy",
    "sequence-kl",
    "bald",
)


class Scorer(Learner):
    """Its pool is `sample`, which sets the transform and the encoder, and then the answered items."""

    def __init__(
        self,
        sample: Any,
        labels: Iterable[Any],
        *,
        task: str,
        strategy: str | Score,
        student: Any,
        encoder: str | EncodingFunction | None,
        seed: int,
    ) -> None:
        sample, form = recognise(sample, known := get_task(task))
        self._choice = _choose(strategy, known, get_student(student, known, form))
        super().__init__(
            sample, labels, task=task, strategy="random", student=student, encoder=encoder, seed=seed
        )
        # Not the stream of `default_rng(seed)`, from which a spending rule with the same seed draws.
        self._rng = np.random.default_rng(seed).spawn(1)[0]

    def scores(self, data: Any) -> np.ndarray | None:
        """A score for each item; None while there is no model."""
        engine = engine_of(self)
        items, pool, fitter = engine.encode(data), engine.pool, engine.fitter
        vectors = pool.transformed(items)
        if self.no_model:
            return None
        if not isinstance(strategy := self._choice.strategy, ByScore):
            return self._rng.random(len(vectors))
        labelled, targets = fitter.lessons_of([]) if self._choice.name in BY_STUDENT else fitter.lessons()
        view = View(
            engine.task,
            [pool.passages[index] for index in labelled] + items.passages,
            _joined(pool.vectors.take(labelled), vectors),
            len(labelled) + np.arange(len(vectors)),
            np.arange(len(labelled)),
            targets,
            fitter.student(),
            fitter.untrained,
            # The same draws until the next answer, so that one committee judges all items in between.
            np.random.default_rng([engine.seed, len(fitter.answers)]),
        )
        return np.asarray(strategy.score(view), float)[view.open]

    def targets(self) -> Ragged:
        """What the student is taught of the answered items, in their order."""
        fitter = engine_of(self).fitter
        return fitter.lessons()[1]

    def take_in(self, item: Any, value: Any, ranges: Iterable[Range] | None = None) -> None:
        """Add an item with its answer. The answer is checked first, so that a slip leaves nothing behind."""
        engine = engine_of(self)
        encoded = engine.encode([item])
        passage = encoded.passages[0]
        answer = engine.task.check(value, ranges, Item(passage.text, tokens=passage.words), engine.labels)
        self.tell(engine.add(encoded)[0], answer.value, ranges=answer.ranges)


def _choose(wanted: str | Score, task: Task, student: StudentKind) -> Choice:
    if callable(wanted):
        return choose_strategy(wanted, task, student)
    fitting = [
        name
        for name in BY_STUDENT + BY_ANSWERS
        if task.name in STRATEGIES[name].tasks and STRATEGIES[name].needs <= student.offers
    ]
    name = canonical(str(wanted).split(":")[0])
    if name not in STRATEGIES:
        raise unknown("strategy", name, fitting)
    if name not in fitting:
        raise DreamlabelError(
            f"the strategy {name} cannot score one {task.name} item with the student {student.name}. "
            f"These can: {', '.join(fitting)}."
        )
    choice = choose_strategy(wanted, task, student)
    if choice.cost is not None or choice.word_rule != WordRule():
        raise DreamlabelError(
            f"the strategy {shorten(wanted)} ranks by cost or asks about single words, "
            "which needs a pool. Leave those parameters out."
        )
    return choice


def _joined(first: Ragged, second: Ragged) -> Ragged:
    def stacked(upper: Any, lower: Any) -> Any:
        return vstack([upper, lower], format="csr") if issparse(upper) else np.concatenate([upper, lower])

    both = Ragged.from_lengths(stacked(first.values, second.values), stacked(first.lengths, second.lengths))
    return both.carrying({name: stacked(extra, second.extras[name]) for name, extra in first.extras.items()})
