"""A scikit-learn classifier as a student. Until it has enough answers, the default student stands in."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.ragged import Ragged
from dreamlabel.students.base import Syllabus, label_table
from dreamlabel.students.beliefs import ClassBeliefs, LabelBeliefs
from dreamlabel.students.estimators import hurried_copy, inputs_of, seeded_copy
from dreamlabel.students.heads import Sigmoid, Softmax

FLOOR = 1e-9  # forests and neighbours say "never", and the strategies take logarithms
_NEVER = -1e30  # as a bias


def adapt(estimator: BaseEstimator, syllabus: Syllabus) -> "OneOfMany | OneVsRest":
    template, labels = seeded_copy(estimator, syllabus.seed), len(syllabus.labels)
    if syllabus.task.name == "multilabel":
        return OneVsRest(template, Sigmoid.untrained(syllabus), (None,) * labels)
    return OneOfMany(template, Softmax.untrained(syllabus), None, np.zeros(labels))


@dataclass(frozen=True, eq=False)
class OneOfMany:
    template: BaseEstimator
    stand_in: Softmax
    fitted: Any  # None while the stand-in answers
    reserved: np.ndarray  # (labels,) the probability of each label that no answer has used; else 0
    is_trial: bool = False

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        counts = targets.values.sum(axis=0)
        if (fitted := _fit(self.template, vectors, targets.values.argmax(axis=1), steps)) is None:
            stand_in = self.stand_in.fit(vectors, targets, steps=steps)
            return replace(self, stand_in=stand_in, fitted=None, reserved=np.zeros(len(counts)))
        reserved = (counts == 0) / (counts.sum() + len(counts))
        return replace(self, fitted=fitted, reserved=reserved, is_trial=bool(steps))

    def believe(self, vectors: Ragged) -> ClassBeliefs:
        if (predicted := _predict(self.fitted, vectors, self.is_trial)) is None:
            found = self.stand_in.believe(vectors).probabilities
        else:
            found = np.zeros((len(vectors), len(self.reserved)))
            found[:, self.fitted.classes_] = predicted
        shares = np.maximum(found * (1 - self.reserved.sum()) + self.reserved, FLOOR)
        return ClassBeliefs(shares / shares.sum(axis=1, keepdims=True))

    def tensors(self) -> dict[str, np.ndarray]:
        weights = self.stand_in.tensors()["weights"].copy()
        if self.fitted is not None:
            weights[:-1], weights[-1] = 0, _NEVER
            weights[:, self.fitted.classes_] = _linear_weights(self.fitted, len(weights) - 1)
        return {"weights": weights, "reserved": self.reserved}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        stand_in = self.stand_in.with_tensors(tensors)
        return replace(self, stand_in=stand_in, fitted=None, reserved=tensors["reserved"])


@dataclass(frozen=True, eq=False)
class OneVsRest:
    template: BaseEstimator
    stand_in: Sigmoid
    fitted: tuple[Any, ...]  # for each label; None where the stand-in answers
    is_trial: bool = False

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        present, is_known = (each.reshape(len(targets), len(self.fitted)).T for each in label_table(targets))
        fitted = tuple(
            _fit(
                self.template,
                vectors if known.all() else vectors.take(np.flatnonzero(known)),
                1 * own[known],
                steps,
            )
            for own, known in zip(present, is_known, strict=True)
        )
        taught = replace(self, fitted=fitted, is_trial=bool(steps))
        if all(one is not None for one in fitted):
            return taught
        return replace(taught, stand_in=self.stand_in.fit(vectors, targets, steps=steps))

    def believe(self, vectors: Ragged) -> LabelBeliefs:
        present = self.stand_in.believe(vectors).present.astype(float)
        for label, fitted in enumerate(self.fitted):
            if (predicted := _predict(fitted, vectors, self.is_trial)) is not None:
                present[:, label] = predicted[:, 1]
        return LabelBeliefs(present.clip(FLOOR, 1 - FLOOR))

    def tensors(self) -> dict[str, np.ndarray]:
        weights = self.stand_in.tensors()["weights"].copy()
        for label, fitted in enumerate(self.fitted):
            if fitted is not None:
                absent, present = _linear_weights(fitted, len(weights) - 1).T
                weights[:, label] = present - absent
        return {"weights": weights}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return replace(self, stand_in=self.stand_in.with_tensors(tensors), fitted=(None,) * len(self.fitted))


def _fit(template: BaseEstimator, vectors: Ragged, classes: np.ndarray, steps: int | None) -> Any:
    """A fitted copy, or None if the examples are too few for it. Some find that out only in predicting."""
    if len(np.unique(classes)) < 2:
        return None
    inputs = inputs_of(vectors)
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore" if steps else None):
            fitted = hurried_copy(template, steps).fit(inputs, classes)
            return fitted if np.isfinite(fitted.predict_proba(inputs[:1])).all() else None
    except (ValueError, IndexError):
        return None


def _predict(fitted: Any, vectors: Ragged, is_trial: bool) -> np.ndarray | None:
    """A trial on a handful of answers may meet a category that it never saw; the stand-in then answers."""
    try:
        return None if fitted is None else fitted.predict_proba(inputs_of(vectors))
    except (ValueError, IndexError):
        if is_trial:
            return None
        raise


def _linear_weights(fitted: Any, dimension: int) -> np.ndarray:
    """(dimension + 1, classes), bias last, whose softmax is `predict_proba`.

    They are read off the decision function, which serves linear pipelines too, and checked on other points.
    """
    scores = _scores(fitted, np.eye(dimension + 1, dimension))
    weights = np.vstack([scores[:-1] - scores[-1], scores[-1]])
    points = np.random.default_rng(0).normal(size=(50, dimension)) * np.geomspace(0.01, 1, 50)[:, None]
    implied = points @ weights[:-1] + weights[-1]
    is_linear = np.abs(implied - _scores(fitted, points)).max() <= 1e-4 * np.abs(implied).max()
    if not is_linear or not np.allclose(softmax(implied, axis=1), fitted.predict_proba(points), atol=1e-3):
        raise DreamlabelError(
            f"the student {type(fitted).__name__} is not linear in the encoder's vectors, so it cannot "
            "be saved without pickle. Use the default student or logistic."
        )
    return weights


def _scores(fitted: Any, points: np.ndarray) -> np.ndarray:
    """(points, classes). Of two classes, scikit-learn scores only the second."""
    scores = fitted.decision_function(points)
    return np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores
