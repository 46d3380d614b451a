"""Active feature acquisition by sampled expected utility (Melville et al. 2005).

The model is naive Bayes over binned values: it passes over missing ones, and is refitted by counting.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.settings import whole_number
from dreamlabel.scenarios.checks import class_answers, index_pair, matrix, number, one_each

BINS = 5

Cell = tuple[int, int]  # row and column


class FeatureAcquisition:
    """`ask` which missing values to buy, then `tell` them.

    `vectors` has NaN where a value is missing, `answers` every row's label, and `costs` each column's price.
    """

    def __init__(
        self,
        vectors: Any,
        answers: Iterable[Any],
        *,
        costs: Any = None,
        candidates: int = 50,
        seed: int = 0,
    ) -> None:
        self._vectors = matrix("the vectors", vectors, has_gaps=True)
        rows, columns = self._vectors.shape
        labels, names = class_answers(one_each(answers, rows))
        self._labels, self._classes = labels.names, np.array(list(map(labels.names.index, names)))
        if (is_empty := np.isnan(self._vectors).all(axis=0)).any():
            raise DreamlabelError(
                f"column {is_empty.argmax()} has no value to judge its worth by. Buy a few at random first."
            )
        self._costs = np.ones(columns) if costs is None else matrix("costs", [costs])[0]
        if len(self._costs) != columns or (self._costs <= 0).any():
            raise DreamlabelError(
                f"costs must be a number above 0 for each of the {columns} columns, not {shorten(costs)}."
            )
        self._candidates = whole_number("candidates", candidates, least=1)
        self._seed = whole_number("seed", seed)
        self._skipped = np.zeros((rows, columns), bool)

    @property
    def labels(self) -> list[str]:
        return list(self._labels)

    @property
    def vectors(self) -> np.ndarray:
        """With the values bought so far."""
        return self._vectors.copy()

    def ask(self, count: int = 1) -> list[Cell]:
        """The best of `candidates` missing cells drawn at random, best first. They stay open until told."""
        count = whole_number("count", count)
        missing = np.argwhere(np.isnan(self._vectors) & ~self._skipped)
        rng = np.random.default_rng([self._seed, len(missing)])
        cells = rng.permutation(missing)[: max(self._candidates, count)].tolist()
        model = NaiveBayes(self._vectors, self._classes)
        utilities = [
            expected_utility(model.chances(row, column), model.gains(row, column), self._costs[column])
            for row, column in cells
        ]
        # Accuracy moves in steps and often ties; the likelihood then decides.
        ranked = sorted(range(len(cells)), key=lambda place: (-utilities[place]).round(12).tolist())
        return [(cells[place][0], cells[place][1]) for place in ranked[:count]]

    def tell(self, cell: Cell, value: float) -> None:
        """Give a cell's value, asked or not. It replaces an earlier one."""
        self._vectors[index_pair("cell", cell, self._vectors.shape)] = number("a value", value)

    def skip(self, cell: Cell) -> None:
        """Never ask for this value."""
        self._skipped[index_pair("cell", cell, self._vectors.shape)] = True

    def predict(self, vectors: Any) -> list[str]:
        """These may have missing values too."""
        return np.array(self._labels)[self.predict_proba(vectors).argmax(axis=1)].tolist()

    def predict_proba(self, vectors: Any) -> np.ndarray:
        """(items, labels)."""
        rows, columns = matrix("the vectors", vectors, has_gaps=True), self._vectors.shape[1]
        if rows.shape[1] != columns:
            raise DreamlabelError(f"these vectors have {rows.shape[1]} columns, but the first had {columns}.")
        return softmax(NaiveBayes(self._vectors, self._classes).log_joint(rows), axis=1)


def expected_utility(chances: np.ndarray, gains: np.ndarray, cost: float) -> np.ndarray:
    """sum_v P(v) * gain(v) / cost."""
    return chances @ gains / cost


class NaiveBayes:
    """With add-one smoothing. A column is held as (rows, its bins) of 0 and 1, all 0 where it is missing."""

    def __init__(self, vectors: np.ndarray, classes: np.ndarray) -> None:
        self._classes, self._truth = classes, np.eye(classes.max() + 1)[classes]
        self._edges = [_edges(column[~np.isnan(column)]) for column in vectors.T]
        self._columns = self._binned(vectors)
        self._log_joint = self.log_joint(vectors)

    def log_joint(self, vectors: np.ndarray) -> np.ndarray:
        """(rows, classes): log P(class, the row's known values)."""
        return np.log(self._truth.mean(axis=0)) + sum(
            column @ _log_table(known, self._truth)
            for column, known in zip(self._binned(vectors), self._columns, strict=True)
        )

    def chances(self, row: int, column: int) -> np.ndarray:
        """(bins,): P(the cell's bin | the row's label and known values), with the bin as the class."""
        bins = self._columns[column]
        evidence = sum(other[row] @ _log_table(other, bins) for other in [self._truth, *self._columns])
        return softmax(np.log(bins.sum(axis=0) + 1) + evidence)

    def gains(self, row: int, column: int) -> np.ndarray:
        """(bins, 2): how training accuracy and mean log-likelihood change with the cell in each bin."""
        bins = self._columns[column].copy()
        others = self._log_joint - bins @ _log_table(bins, self._truth)
        trials = [self._log_joint]
        for filled in np.eye(bins.shape[1]):
            bins[row] = filled
            trials.append(others + bins @ _log_table(bins, self._truth))
        # Rounded, so that float error cannot break a tie between classes one way now and another way then.
        joint = np.round(trials, 9)
        accuracy = (joint.argmax(axis=2) == self._classes).mean(axis=1)
        likelihood = log_softmax(joint, axis=2)[:, np.arange(len(bins)), self._classes].mean(axis=1)
        quality = np.column_stack([accuracy, likelihood])
        return quality[1:] - quality[0]

    def _binned(self, vectors: np.ndarray) -> list[np.ndarray]:
        return [
            np.eye(len(edges) + 1)[np.searchsorted(edges, column)] * ~np.isnan(column)[:, None]
            for column, edges in zip(vectors.T, self._edges, strict=True)
        ]


def _edges(known: np.ndarray) -> np.ndarray:
    """A bin for each value if there are few, and otherwise bins that are about equally full."""
    if len(distinct := np.unique(known)) <= BINS:
        return (distinct[:-1] + distinct[1:]) / 2
    return np.unique(np.quantile(known, np.arange(1, BINS) / BINS))


def _log_table(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(bins, classes): log P(bin | class)."""
    counts = values.T @ classes + 1
    return np.log(counts / counts.sum(axis=0))
