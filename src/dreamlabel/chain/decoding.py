"""The best paths through a lattice of log scores."""

import numpy as np

from dreamlabel.chain.kernel import Batch, kernel


@kernel
def _best_prefixes(
    emissions: np.ndarray, start: np.ndarray, transitions: np.ndarray, steps: np.ndarray, best: np.ndarray
) -> None:
    length, size = emissions.shape
    for j in range(size):
        best[0, j] = start[j] + emissions[0, j]
    # d_t[j] = log E_t[j] + max_i(d_{t-1}[i] + log A_t[i, j]). Keeping no pointers lets this vectorise.
    for t in range(1, length):
        step = steps[t]
        for j in range(size):
            best[t, j] = -np.inf
        for i in range(size):
            prefix = best[t - 1, i]
            for j in range(size):
                score = prefix + transitions[step, i, j]
                best[t, j] = score if score > best[t, j] else best[t, j]
        for j in range(size):
            best[t, j] += emissions[t, j]


@kernel
def _enqueue(scores: np.ndarray, forks: np.ndarray, score: float, parent: int, t: int, state: int) -> None:
    """Insert into the descending `scores`, after any equal ones; the last drops out."""
    rank = len(scores) - 1
    while rank > 0 and scores[rank - 1] < score:
        scores[rank] = scores[rank - 1]
        for field in range(3):
            forks[rank, field] = forks[rank - 1, field]
        rank -= 1
    scores[rank] = score
    forks[rank, 0], forks[rank, 1], forks[rank, 2] = parent, t, state


@kernel
def n_best(batch: Batch, best: np.ndarray, paths: np.ndarray, scores: np.ndarray) -> None:
    """Fill `paths` (n, rows) and `scores` (items, n), which arrives full of -inf. `best` is scratch.

    Every path is a fork of a better one: it shares that path's states after some t, takes another
    state at t, and before t follows the best prefix. So one Viterbi pass serves all n paths, and the
    cost is O(T M^2 + n T M) plus the upkeep of a queue of n forks.
    """
    emissions, offsets, start, transitions, steps = batch
    n, size = len(paths), len(start)
    forks = np.zeros((n, 3), dtype=np.int64)
    for item in range(len(scores)):
        low, high = offsets[item], offsets[item + 1]
        queue = scores[item]
        _best_prefixes(emissions[low:high], start, transitions, steps[low:high], best)
        for j in range(size):
            if best[high - low - 1, j] > queue[n - 1]:
                _enqueue(queue, forks, best[high - low - 1, j], np.int64(0), high - low - 1, j)
        for rank in range(n):
            if queue[rank] == -np.inf:
                for row in range(low, high):
                    paths[rank, row] = paths[0, row]
                continue
            parent, fork, state = forks[rank, 0], forks[rank, 1], forks[rank, 2]
            for row in range(low + fork + 1, high):
                paths[rank, row] = paths[parent, row]
            paths[rank, low + fork] = state
            # y_t = argmax_i(d_t[i] + log A_{t+1}[i, y_{t+1}]); any other i is a fork, worse by the gap.
            for t in range(fork - 1, -1, -1):
                step, after = steps[low + t + 1], state
                top = -np.inf
                for i in range(size):
                    score = best[t, i] + transitions[step, i, after]
                    if score > top:
                        top, state = score, i
                paths[rank, low + t] = state
                for i in range(size if rank < n - 1 else 0):
                    score = queue[rank] - (top - (best[t, i] + transitions[step, i, after]))
                    if score > queue[n - 1] and i != state:
                        _enqueue(queue, forks, score, rank, t, i)
