"""What a policy is shown of some candidates, before its own CNNs have read it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.paper.layout import LABEL_WINDOW, Design, Layout, Sizes
from dreamlabel.strategies.selection import unit
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Represents

MOST_WORDS = 120
REFERENCES = 200  # items that stand for the pool in the density

# For each part of a layout, an entry for each candidate: an array, or a list where their lengths differ.
State = dict[str, np.ndarray | list[np.ndarray]]


def describe(view: View, candidates: np.ndarray, layout: Layout) -> State:
    found = _Parts(view, candidates, layout.design.sums)
    return {part: getattr(found, part.replace(" ", "_"))() for part in layout.parts}


def count_of(state: State) -> int:
    return len(next(iter(state.values())))


def joined(states: Sequence[State]) -> State:
    return {
        part: list(chain(*(state[part] for state in states)))
        if isinstance(first, list)
        else np.concatenate([state[part] for state in states])
        for part, first in states[0].items()
    }


def sizes_of(view: View, design: Design) -> Sizes:
    if design.state == "portable":
        return Sizes(0, 0)
    first = _Parts(view, np.arange(1), sums=False)
    if view.task.by_word:
        return Sizes(first.beliefs.marginals.values.shape[1], view.vectors.values.shape[1])
    return Sizes(first.probabilities().shape[1], first.h().shape[1])


def mean_windows(rows: Ragged) -> np.ndarray:
    """(items, LABEL_WINDOW, columns). The label CNN is linear, so this is all that it needs of a text."""
    counts = np.maximum(np.minimum(rows.lengths, MOST_WORDS) - LABEL_WINDOW + 1, 1)
    totals = np.vstack([np.zeros(rows.values.shape[1]), np.cumsum(rows.values, axis=0, dtype=float)])
    ends = rows.offsets[1:, None]
    starts = np.minimum(rows.offsets[:-1, None] + np.arange(LABEL_WINDOW), ends)
    sums = totals[np.minimum(starts + counts[:, None], ends)] - totals[starts]
    return (sums / counts[:, None, None]).astype(np.float32)


class _Parts:
    """A method for each part that a layout can name."""

    def __init__(self, view: View, candidates: np.ndarray, sums: bool) -> None:
        self._view, self._candidates, self._sums = view, candidates, sums
        self._vectors = view.vectors.take(candidates)
        self.beliefs = view.student.believe(self._vectors)

    def confidence(self) -> np.ndarray:
        """P(y*)^(1/T)."""
        return np.exp(self.beliefs.log_confidence / self.beliefs.best.lengths)[:, None]

    def entropy_statistics(self) -> np.ndarray:
        entropies = Ragged.stack(self.entropies())
        return np.column_stack([entropies.max(), entropies.mean(), entropies.sum()])

    # Documents

    def h(self) -> np.ndarray:
        return self._h

    def probabilities(self) -> np.ndarray:
        return self._by_document(self.beliefs.marginals)

    def answered_h(self) -> np.ndarray:
        view = self._view
        return self._shared(self._represent(view.vectors.take(view.labelled)))

    def candidate_h(self) -> np.ndarray:
        return self._shared(self._h)

    def frequencies(self) -> np.ndarray:
        answers = self._by_document(self._view.targets)
        return np.tile(answers.sum(axis=0) / max(len(answers), 1), (len(self._candidates), 1))

    # Sequences

    def words(self) -> list[np.ndarray]:
        """Views of the pool's own rows, so that a full replay memory stays small."""
        return [self._view.vectors[item][:MOST_WORDS] for item in self._candidates]

    def marginals(self) -> np.ndarray:
        return mean_windows(self.beliefs.marginals)

    def candidate_words(self) -> np.ndarray:
        return self._shared(np.concatenate(self.words()))

    def answers(self) -> np.ndarray:
        """A word that was not judged counts as an even mix of the states."""
        targets = self._view.targets
        return self._shared(mean_windows(targets.like(targets.values / targets.values.sum(axis=1)[:, None])))

    def entropies(self) -> list[np.ndarray]:
        """In log base M."""
        entropies, states = self.beliefs.position_entropies, self.beliefs.marginals.values.shape[1]
        scaled = entropies.like((entropies.values / np.log(max(states, 2))).astype(np.float32))
        return [scaled[place][:MOST_WORDS] for place in range(len(scaled))]

    # The portable state

    def likeliest(self) -> np.ndarray:
        """The three highest probabilities of a position, averaged over the positions."""
        marginals = self.beliefs.marginals
        ranked = np.sort(np.pad(marginals.values, [(0, 0), (0, 2)]), axis=1)
        return marginals.like(ranked[:, :-4:-1]).mean()

    def length(self) -> np.ndarray:
        passages = (self._view.passages[item] for item in self._candidates)
        return np.log1p([[len(passage.words or passage.text.split())] for passage in passages])

    def density(self) -> np.ndarray:
        """The mean cosine with the pool. That is centred, so a negative cosine counts as 0."""
        pool, memory = self._view.vectors, self._view.memory
        if "policy references" not in memory:
            spaced = np.arange(0, len(pool), -(-len(pool) // REFERENCES))
            memory["policy references"] = unit(pool.take(spaced).mean())
        cosines = unit(self._vectors.mean()) @ memory["policy references"].T
        return np.maximum(cosines, 0).mean(axis=1, keepdims=True)

    @cached_property
    def _h(self) -> np.ndarray:
        return self._represent(self._vectors)

    def _represent(self, vectors: Ragged) -> np.ndarray:
        student = self._view.student
        return student.represent(vectors) if isinstance(student, Represents) else vectors.values

    def _by_document(self, rows: Ragged) -> np.ndarray:
        """(items, labels)."""
        if self._view.task.name != "multilabel":
            return rows.values
        return rows.values[:, 1].reshape(len(rows), self.beliefs.marginals.lengths[0])

    def _shared(self, rows: np.ndarray) -> np.ndarray:
        """The mean or the sum of the rows, once for each candidate."""
        total = rows.sum(axis=0) / (1 if self._sums else max(len(rows), 1))
        return np.broadcast_to(total, (len(self._candidates), *total.shape))
