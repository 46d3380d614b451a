"""Ask where several students disagree (Settles and Craven 2008).

Each member learns afresh from its own resample of the answers (bagging, Abe and Mamitsuka 1998).
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import entr, rel_entr

from dreamlabel.core.ragged import Ragged
from dreamlabel.strategies.parameters import Members, Paths
from dreamlabel.strategies.paths import lattice_of
from dreamlabel.strategies.scoring import score_blocks
from dreamlabel.strategies.view import View
from dreamlabel.students.base import Student
from dreamlabel.students.beliefs import Beliefs

Opinions = Sequence[Beliefs]  # one for each member, about the same items


def vote_entropy(view: View, *, members: Members = 3) -> np.ndarray:
    """The item on which a committee's votes are most divided.

    (1/T) sum_t H(votes at t / members), where a member votes for its likeliest labelling.
    """
    return _poll(view, members, lambda opinions: _vote_entropies(opinions).mean())


def total_vote_entropy(view: View, *, members: Members = 3) -> np.ndarray:
    """How divided a committee's votes are, added up over the words."""
    return _poll(view, members, lambda opinions: _vote_entropies(opinions).sum())


def kl(view: View, *, members: Members = 3) -> np.ndarray:
    """The item on which a committee's probabilities differ most.

    (1/T) sum_t mean_c KL(P_c(y_t) || the members' mean) (McCallum and Nigam 1998).
    """
    return _poll(view, members, lambda opinions: _divergences(opinions).mean())


def total_kl(view: View, *, members: Members = 3) -> np.ndarray:
    """How much a committee's probabilities differ, added up over the words."""
    return _poll(view, members, lambda opinions: _divergences(opinions).sum())


def sequence_vote_entropy(view: View, *, members: Members = 3, n: Paths = 15) -> np.ndarray:
    """The entropy of a committee's joint opinion on whole labellings.

    -sum_y P(y) log P(y), with P the members' mean and y in the union of their `n` best.
    """

    def measure(opinions: Opinions) -> np.ndarray:
        return entr(_on_shared_paths(opinions, n, view.rng).mean(axis=0)).sum(axis=1)

    return _poll(view, members, measure)


def sequence_kl(view: View, *, members: Members = 3, n: Paths = 15) -> np.ndarray:
    """How much a committee's probabilities of whole labellings differ.

    mean_c sum_y P_c(y) log(P_c(y) / the members' mean), with y in the union of their `n` best.
    """
    return _poll(view, members, lambda opinions: _from_mean(_on_shared_paths(opinions, n, view.rng)))


def bag(view: View, members: int) -> list[Student]:
    if not (answers := len(view.labelled)):
        return [view.untrained] * members
    return [
        view.untrained.fit(view.vectors.take(view.labelled[drawn]), view.targets.take(drawn))
        for drawn in view.rng.integers(answers, size=(members, answers))
    ]


def _poll(view: View, members: int, measure: Callable[[Opinions], np.ndarray]) -> np.ndarray:
    committee = bag(view, members)
    return score_blocks(view, view.open, lambda block: measure([one.believe(block) for one in committee]))


def _vote_entropies(opinions: Opinions) -> Ragged:
    votes = np.stack([opinion.best.values for opinion in opinions])
    # H = the mean, over the voters, of -log(the share that votes with them).
    shares = (votes[:, None] == votes).mean(axis=1)
    return opinions[0].best.like(-np.log(np.sort(shares, axis=0)).mean(axis=0))


def _divergences(opinions: Opinions) -> Ragged:
    return opinions[0].marginals.like(_from_mean(np.stack([one.marginals.values for one in opinions])))


def _from_mean(probabilities: np.ndarray) -> np.ndarray:
    """The members' mean divergence from their consensus. (members, rows, outcomes) -> (rows,)."""
    consensus = np.maximum(probabilities.mean(axis=0), np.finfo(probabilities.dtype).tiny)
    return rel_entr(probabilities, consensus).sum(axis=2).mean(axis=0)


def _on_shared_paths(opinions: Opinions, n: int, rng: np.random.Generator) -> np.ndarray:
    """(members, items, members * n): every member's probability of every listed path; 0 for a repeat."""
    lattices = [lattice_of(opinion) for opinion in opinions]
    paths = np.concatenate([lattice.n_best(n)[0] for lattice in lattices])

    # Random 64-bit fingerprints find the repeats by sorting, where comparing all pairs is quadratic.
    keys = rng.integers(2**63, size=paths.shape[1])
    fingerprints = np.add.reduceat(paths * keys, lattices[0].offsets[:-1], axis=1).T
    order = np.argsort(fingerprints, axis=1)
    ranked = np.take_along_axis(fingerprints, order, axis=1)
    is_first = np.ones(order.shape, bool)
    np.put_along_axis(is_first, order[:, 1:], ranked[:, 1:] != ranked[:, :-1], axis=1)

    return is_first * np.exp([one.path_scores(paths) - one.log_partition()[:, None] for one in lattices])
