"""Hidden Markov models as students. They learn by counting, so every fit starts afresh."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dreamlabel.chain.continuous import ContinuousTimeHMM
from dreamlabel.chain.discrete import Discrete
from dreamlabel.chain.em import MAX_ITERATIONS, Emissions
from dreamlabel.chain.gaussian import Gaussian
from dreamlabel.chain.hmm import HiddenMarkovModel
from dreamlabel.chain.jumps import JumpProcess
from dreamlabel.chain.lattice import NoPathError
from dreamlabel.chain.markov import MarkovChain
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.ragged import Ragged
from dreamlabel.numerics.symbols import places_in
from dreamlabel.students.base import SYMBOLS, TIMES, Syllabus
from dreamlabel.students.beliefs import ChainBeliefs


@dataclass(frozen=True, eq=False)
class DiscreteHMM:
    """Each state emits one symbol in every column. A column's vocabulary is what the answers hold.

    A symbol outside it scores the state's rate of new symbols (Witten and Bell 1991). Plain smoothing
    would hand every new word to the rarest state.
    """

    chain: MarkovChain
    emissions: Discrete
    vocabularies: tuple[np.ndarray, ...] = ()

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        chain = _blank_chain(syllabus)
        return cls(chain, Discrete.blank(len(chain.first_counts), ()))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        vocabularies = tuple(np.unique(column) for column in vectors.extras[SYMBOLS].T)
        blank = Discrete.blank(len(self.chain.first_counts), _sizes(vocabularies))
        model = _baum_welch(self.chain, blank, _ids(vocabularies, vectors), targets, steps)
        assert isinstance(model.emissions, Discrete)
        return type(self)(model.chain, model.emissions, vocabularies)

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        scores = np.zeros((len(vectors.values), len(self.chain.first_counts)))
        if self.vocabularies:
            for table, ids in zip(self._log_tables(), _ids(self.vocabularies, vectors).T, strict=True):
                scores += table[ids]
        return ChainBeliefs(self.chain.lattice(scores, vectors.offsets))

    def tensors(self) -> dict[str, np.ndarray]:
        return _chain_tensors(self.chain) | {
            "counts": self.emissions.counts,
            "symbols": np.concatenate([np.empty(0, np.int64), *self.vocabularies]),
            "ends": np.cumsum([len(vocabulary) for vocabulary in self.vocabularies], dtype=np.int64),
        }

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        vocabularies = tuple(np.split(tensors["symbols"], tensors["ends"])[:-1])
        emissions = Discrete(tensors["counts"], _sizes(vocabularies))
        return type(self)(_stored_chain(self.chain, tensors), emissions, vocabularies)

    def _log_tables(self) -> list[np.ndarray]:
        """For each column, (vocabulary + 1, states); the last row is for new symbols."""
        columns = np.split(self.emissions.counts, np.cumsum(self.emissions.symbols)[:-1])
        tables = []
        for counts, table in zip(columns, self.emissions.tables(), strict=True):
            kinds = np.minimum(counts, 1).sum(axis=0)
            novelty = (kinds + 1) / (counts.sum(axis=0) + kinds + 2)
            tables.append(np.log(np.vstack([table.T[:-1] * (1 - novelty), novelty])))
        return tables


@dataclass(frozen=True, eq=False)
class GaussianHMM:
    """Each state emits vectors from a diagonal Gaussian."""

    chain: MarkovChain
    emissions: Gaussian

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        chain = _blank_chain(syllabus)
        return cls(chain, Gaussian.blank(len(chain.first_counts), syllabus.dimension))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        model = _baum_welch(self.chain, self.emissions, vectors.values, targets, steps)
        assert isinstance(model.emissions, Gaussian)
        return type(self)(model.chain, model.emissions)

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        return ChainBeliefs(self.chain.lattice(self.emissions.log_scores(vectors.values), vectors.offsets))

    def tensors(self) -> dict[str, np.ndarray]:
        # Means and variances, not the sums: those are measured from a user's first vector.
        return _chain_tensors(self.chain) | {
            "means": self.emissions.means,
            "variances": self.emissions.variances,
        }

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        means = tensors["means"]
        states, dimension = means.shape
        squares = tensors["variances"] + means**2
        emissions = Gaussian(np.ones(states), means, squares, np.zeros(dimension), alpha=0)
        return type(self)(_stored_chain(self.chain, tensors), emissions)


@dataclass(frozen=True, eq=False)
class ContinuousHMM:
    """Gaussian emissions, and states that change at their own rates between the rows' times."""

    model: ContinuousTimeHMM

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        states = len(syllabus.labels)
        return cls(ContinuousTimeHMM(JumpProcess.blank(states), Gaussian.blank(states, syllabus.dimension)))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        rows, times, iterations = vectors.values, vectors.extras[TIMES], steps or MAX_ITERATIONS
        try:
            return type(self)(
                self.model.fit(rows, vectors.offsets, times, targets.values, iterations=iterations)
            )
        except NoPathError:
            raise DreamlabelError(
                "an answer changes its tag in no time, which continuous-hmm cannot learn. "
                "Move those times apart, or use the student gaussian-hmm."
            ) from None

    def believe(self, vectors: Ragged) -> ChainBeliefs:
        return ChainBeliefs(self.model.lattice(vectors.values, vectors.offsets, vectors.extras[TIMES]))


def _baum_welch(
    chain: MarkovChain, emissions: Emissions, observations: np.ndarray, targets: Ragged, steps: int | None
) -> HiddenMarkovModel:
    model = HiddenMarkovModel(chain, emissions)
    if (targets.values.sum(axis=1) == 1).all():  # nothing is hidden, so counting once is exact
        return model.fit_supervised(observations, targets.offsets, targets.values)
    return model.fit(observations, targets.offsets, targets.values, iterations=steps or MAX_ITERATIONS)


def _blank_chain(syllabus: Syllabus) -> MarkovChain:
    legal = syllabus.task.legal_steps(syllabus.labels)
    return MarkovChain.blank(len(legal[0]), legal)


def _chain_tensors(chain: MarkovChain) -> dict[str, np.ndarray]:
    return {"first_counts": chain.first_counts, "step_counts": chain.step_counts}


def _stored_chain(chain: MarkovChain, tensors: Mapping[str, np.ndarray]) -> MarkovChain:
    return replace(chain, first_counts=tensors["first_counts"], step_counts=tensors["step_counts"])


def _sizes(vocabularies: tuple[np.ndarray, ...]) -> tuple[int, ...]:
    return tuple(len(vocabulary) + 1 for vocabulary in vocabularies)


def _ids(vocabularies: tuple[np.ndarray, ...], vectors: Ragged) -> np.ndarray:
    columns = zip(vocabularies, vectors.extras[SYMBOLS].T, strict=True)
    return np.column_stack([places_in(vocabulary, symbols) for vocabulary, symbols in columns])
