"""scikit-learn classifiers: the named ones, and checks on a user's own."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.ragged import Ragged
from dreamlabel.students.base import FEATURES, STRINGS

LOGISTIC = LogisticRegression(max_iter=1000)
RANDOM_FOREST = RandomForestClassifier()
NEAREST_NEIGHBOURS = KNeighborsClassifier(weights="distance")

_TRIAL_ROWS = 200


def checked_copy(estimator: Any) -> BaseEstimator:
    if not isinstance(estimator, BaseEstimator) or not is_classifier(estimator):
        raise DreamlabelError(
            "a student is a name or an instance of a scikit-learn classifier, such as LogisticRegression(), "
            f"not {shorten(estimator)}."
        )
    if not hasattr(estimator, "predict_proba"):
        raise DreamlabelError(
            f"the student {type(estimator).__name__} has no predict_proba. Wrap it in CalibratedClassifierCV."
        )
    return clone(estimator)


def reads_strings(estimator: BaseEstimator) -> bool:
    """Whether it is a pipeline that makes its own features from texts."""
    parts = estimator.get_params().values()
    return any(isinstance(part, CountVectorizer | HashingVectorizer) for part in parts)


def ends_in_softmax(estimator: BaseEstimator) -> bool:
    """Whether its probabilities are the softmax of its decision function."""
    if isinstance(estimator, Pipeline):
        return ends_in_softmax(estimator[-1])
    return isinstance(estimator, LogisticRegression | LinearDiscriminantAnalysis)


def seeded_copy(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Every `random_state` that was left open, however deep in a pipeline, follows from `seed`."""
    unset = [name for name, value in _settings(estimator, "random_state").items() if value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**32))


def hurried_copy(estimator: BaseEstimator, steps: int | None) -> BaseEstimator:
    """An ensemble gets at most `steps` members, since a dream fits hundreds of times."""
    if not steps:
        return clone(estimator)
    sizes = _settings(estimator, "n_estimators")
    return clone(estimator).set_params(**{name: min(size or steps, steps) for name, size in sizes.items()})


def inputs_of(vectors: Ragged) -> Any:
    """The user's own data, where the pool keeps it for this student; else the transformed vectors."""
    return vectors.extras.get(STRINGS, vectors.extras.get(FEATURES, vectors.values))


def try_out(estimator: BaseEstimator, pool: Ragged) -> None:
    """Fit once to made-up labels. After that, a fit that fails can only lack examples."""
    inputs = inputs_of(pool.take(np.linspace(0, len(pool) - 1, _TRIAL_ROWS).astype(int)))
    classes = np.arange(_TRIAL_ROWS) % 2
    try:
        with warnings.catch_warnings(action="ignore"):
            seeded_copy(estimator, 0).fit(inputs, classes).predict_proba(inputs[:1])
    except (ValueError, TypeError) as error:
        raise DreamlabelError(
            f"the student {type(estimator).__name__} cannot learn from these items: {error}"
        ) from error


def _settings(estimator: BaseEstimator, name: str) -> dict[str, Any]:
    return {path: value for path, value in estimator.get_params().items() if path.split("__")[-1] == name}
