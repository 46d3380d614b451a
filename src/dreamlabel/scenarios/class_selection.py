"""Active class selection by inverse accuracy: get more examples of the labels that are recalled worst."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.settings import whole_number
from dreamlabel.encoders.function import EncodingFunction
from dreamlabel.loop.learner import engine_of
from dreamlabel.scenarios.checks import class_answers, number, one_each
from dreamlabel.scenarios.scorer import Scorer

FOLDS = 5  # also the number of examples that every label gets first
LEAST_RECALL = 0.05


class ClassSelection:
    """`ask` which labels to get fresh examples of, then `tell` each example.

    It starts from `data`, texts or vectors, and their `answers`: at least one example of every label.
    The examples' shares are not the world's, so predictions are reweighted to `priors` if those are given.
    """

    def __init__(
        self,
        data: Any,
        answers: Iterable[Any],
        *,
        priors: Mapping[Any, float] | None = None,
        student: Any = None,
        encoder: str | EncodingFunction | None = None,
        seed: int = 0,
    ) -> None:
        labels, names = class_answers(one_each(answers))
        self._priors = None if priors is None else _check_priors(priors, LabelSet(labels.names))
        self._scorer = Scorer(
            data,
            labels.names,
            task="classify",
            strategy="random",
            student=student,
            encoder=encoder,
            seed=seed,
        )
        for index, name in enumerate(one_each(names, len(self._scorer))):
            self._scorer.tell(index, name)
        self._seed = seed

    @property
    def labels(self) -> list[str]:
        return self._scorer.labels

    def ask(self, count: int = 1) -> list[str]:
        """A label for each example wanted.

        Labels with under five examples are filled up first. The rest of the batch is shared out in
        proportion to 1 / recall, by five-fold cross-validation, or evenly if there are too few for that.
        """
        count, examples = whole_number("count", count), self._examples()
        rng = np.random.default_rng([self._seed, examples.sum()])
        if examples.min() >= FOLDS:
            wanted = apportion(1 / np.maximum(self._recalls(rng), LEAST_RECALL), count, rng)
        else:
            lacking = np.maximum(FOLDS - examples, 0)
            first = min(count, lacking.sum())
            wanted = apportion(lacking, first, rng) + apportion(np.ones(len(lacking)), count - first, rng)
        return np.repeat(self.labels, wanted).tolist()

    def tell(self, label: Any, item: Any) -> None:
        """Give an example of a label, asked or not."""
        self._scorer.take_in(item, label)

    def predict(self, data: Any) -> list[str]:
        return np.array(self.labels)[self.predict_proba(data).argmax(axis=1)].tolist()

    def predict_proba(self, data: Any) -> np.ndarray:
        """(items, labels)."""
        probabilities = self._scorer.predict_proba(data)
        if self._priors is not None:
            probabilities = probabilities * self._priors / self._examples()
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def _examples(self) -> np.ndarray:
        return self._scorer.targets().values.sum(axis=0)

    def _recalls(self, rng: np.random.Generator) -> np.ndarray:
        vectors, targets = engine_of(self._scorer).pool.vectors, self._scorer.targets()
        classes = targets.values.argmax(axis=1)
        dealt = np.lexsort((rng.random(len(classes)), classes))  # so that every fold has every label
        is_right = np.zeros(len(classes))
        for fold in range(FOLDS):
            held = dealt[fold::FOLDS]
            rest = np.setdiff1d(dealt, held)
            student = engine_of(self._scorer).fitter.blank().fit(vectors.take(rest), targets.take(rest))
            is_right[held] = student.believe(vectors.take(held)).best.values == classes[held]
        return np.bincount(classes, is_right) / np.bincount(classes)


def apportion(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Whole numbers in proportion to `weights` that add up to `count`, by largest remainder."""
    quotas = count * weights / weights.sum()
    seats = np.floor(quotas).astype(int)
    seats[np.lexsort((rng.random(len(seats)), seats - quotas))[: count - seats.sum()]] += 1
    return seats


def _check_priors(priors: Any, labels: LabelSet) -> np.ndarray:
    given = {labels.resolve(key): priors[key] for key in priors} if isinstance(priors, Mapping) else {}
    shares = np.array([number(f"the prior of {name!r}", given.get(name, 0)) for name in labels.names])
    if (shares <= 0).any():
        raise DreamlabelError(f"priors must give every label a share above 0, not {shorten(priors)}.")
    return shares
