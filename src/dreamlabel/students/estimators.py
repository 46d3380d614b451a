"""scikit-learn classifiers: the named ones, and checks on a user's own."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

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


def seeded_copy(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Every `random_state` that was left open, however deep in a pipeline, follows from `seed`."""
    settings = estimator.get_params()
    unset = [name for name in settings if name.split("__")[-1] == "random_state" and settings[name] is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed % 2**32))


def inputs_of(vectors: Ragged) -> Any:
    """The user's own data as it was given; for texts, the encoder's vectors."""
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
