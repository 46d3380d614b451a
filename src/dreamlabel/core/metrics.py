"""How good predictions are, overall and for each label."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from dreamlabel.core.errors import unknown
from dreamlabel.core.items import Value
from dreamlabel.core.tasks import Task

TOKEN_F1 = "token_f1"  # it needs the words, which a `Tally` does not see


@dataclass(frozen=True)
class LabelScore:
    precision: float
    recall: float
    f1: float
    support: int  # how often the label is the truth


class Tally:
    """Counts of right and wrong claims. An entity is right only with its exact edges and label."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.items = 0
        self._exact = 0
        self._true: Counter[str] = Counter()
        self._predicted: Counter[str] = Counter()
        self._right: Counter[str] = Counter()

    def add(self, truth: Value, prediction: Value) -> None:
        true, predicted = self.task.facts(truth), self.task.facts(prediction)
        self.items += 1
        self._exact += true == predicted
        for counts, facts in (
            (self._true, true),
            (self._predicted, predicted),
            (self._right, true & predicted),
        ):
            for _, label in facts:
                counts[label] += 1

    def counts(self, label: str) -> tuple[int, int, int]:
        """How often it is the truth, is predicted, and is both."""
        return self._true[label], self._predicted[label], self._right[label]

    def per_label(self) -> dict[str, LabelScore]:
        return {
            label: _label_score(self._right[label], self._predicted[label], self._true[label])
            for label in sorted(self._true | self._predicted)
        }

    def scores(self) -> dict[str, float]:
        """The task's metrics, from 0 to 1. Accuracy counts words for tags, and whole items otherwise."""
        overall = _label_score(self._right.total(), self._predicted.total(), self._true.total())
        each = [score.f1 for score in self.per_label().values()]
        known = {
            "accuracy": overall.recall if self.task.by_word else _share(self._exact, self.items),
            "f1": overall.f1,
            "macro_f1": _share(sum(each), len(each)),
        }
        return {name: known[name] for name in self.task.metrics}


def check_metric(task: Task, name: str | None) -> str:
    """The metric that `name` means; by default the task's first."""
    metric = task.metrics[0] if name is None else str(name).lower().replace("-", "_")
    if metric not in (known := (*task.metrics, TOKEN_F1) if task.name == "spans" else task.metrics):
        raise unknown(f"{task.name} metric", name, known)
    return metric


def token_f1(allowed: np.ndarray, states: np.ndarray) -> float:
    """F1 over the tags other than O, which is state 0. A word that allows every state is not judged."""
    true, predicted = ~allowed[:, 0], (states > 0) & ~allowed.all(axis=1)
    right = true & allowed[np.arange(len(states)), states]
    return _share(2 * int(right.sum()), int(true.sum() + predicted.sum()))


def state_score(task: Task, allowed: np.ndarray, states: np.ndarray) -> float:
    """Over judged positions: accuracy, or F1 where state 0 stands for no label."""
    if task.has_background:
        return token_f1(allowed, states)
    return _share(int(allowed[np.arange(len(states)), states].sum()), len(states))


def _label_score(right: int, predicted: int, true: int) -> LabelScore:
    return LabelScore(
        _share(right, predicted), _share(right, true), _share(2 * right, predicted + true), true
    )


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
