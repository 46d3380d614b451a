"""Forward-backward on many items side by side, so that a step of them all is one matrix product.

The arithmetic and its limits are those of `scaled`, with one matrix of `factors` (M, M) for every step.
Items go in blocks, longest first. A block is packed by time: the first rows of all its items, then the
second rows of those that have one, and so on.
"""

import numpy as np

from dreamlabel.chain.kernel import Batch, kernel
from dreamlabel.chain.scaled import SMALLEST

FEWEST_ABREAST = 8  # with fewer items in the average step, a product costs more to call than it saves
BLOCK = 128  # items, so that their rows stay in cache
_FLOOR = -400.0  # its exponential is below SMALLEST; lower scores, and -inf, would slow numpy's down
_TOTALS = 1e100  # a product of totals is folded into log Z before it can leave the range of floats

_Block = tuple[np.ndarray, ...]  # what `_pack` gives, then p and a for each packed row


def forward_backward(batch: Batch, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """log Z and the marginals. Unless `pairs` (1, M, M) is empty, xi / A is added to it."""
    emissions, offsets, start, [factors], _ = batch
    log_z, marginals = np.zeros(len(offsets) - 1), np.empty_like(emissions)
    _shift(emissions, offsets, marginals, log_z)
    np.exp(marginals, out=marginals)  # numpy takes many at once, which numba does not
    order, transposed = np.argsort(offsets[:-1] - offsets[1:], kind="stable"), factors.T.copy()
    for low in range(0, len(order), BLOCK):
        items = order[low : low + BLOCK]
        rows, times = _pack(offsets, items)
        predicted, filtered = np.empty((2, len(rows), len(start)))
        predicted[: len(items)] = start
        block = rows, times, predicted, filtered
        log_z[items] += _forward(emissions, marginals, factors, block)
        _backward(transposed, block, marginals, pairs)
    return log_z, marginals


@kernel
def _shift(emissions: np.ndarray, offsets: np.ndarray, shifted: np.ndarray, log_z: np.ndarray) -> None:
    """Move each row's peak from its scores to its item's log Z."""
    size = emissions.shape[1]
    for item in range(len(log_z)):
        for row in range(np.uint64(offsets[item]), np.uint64(offsets[item + 1])):
            peak = -np.inf
            for j in range(size):
                peak = emissions[row, j] if emissions[row, j] > peak else peak
            for j in range(size):
                score = emissions[row, j] - peak
                shifted[row, j] = score if score > _FLOOR else _FLOOR
            log_z[item] += peak


@kernel
def _pack(offsets: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lattice's row for each packed row; and where each time begins among those, then their number."""
    running = len(items)
    times = np.zeros(offsets[items[0] + 1] - offsets[items[0]] + 1, np.int64)
    for t in range(len(times) - 1):
        while offsets[items[running - 1]] + t >= offsets[items[running - 1] + 1]:
            running -= 1
        times[t + 1] = times[t] + running
    rows = np.empty(times[-1], np.uint64)  # numba tests each signed index for being negative
    for t in range(len(times) - 1):
        for k in range(times[t + 1] - times[t]):
            rows[times[t] + k] = offsets[items[k]] + t
    return rows, times


@kernel
def _forward(emissions: np.ndarray, emitted: np.ndarray, factors: np.ndarray, block: _Block) -> np.ndarray:
    """Fill p (`predicted`) after p_1, and a (`filtered`); return log Z. An item that fails ends in a = 0."""
    rows, times, predicted, filtered = block
    size = len(factors)
    log_z, totals = np.zeros(times[1]), np.ones(times[1])
    # p_t = a_{t-1} @ A;  c_t = sum(p_t * E_t);  a_t = p_t * E_t / c_t;  Z = prod c_t
    for t in range(len(times) - 1):
        low, high = times[t], times[t + 1]
        if t:
            np.dot(filtered[times[t - 1] : times[t - 1] + high - low], factors, predicted[low:high])
        for k in range(high - low):
            at, row = np.uint64(low + k), rows[low + k]
            total, is_lost = 0.0, False
            for j in range(size):
                prior = predicted[at, j] if emissions[row, j] > -np.inf else 0.0
                mass = prior * emitted[row, j]
                filtered[at, j] = mass
                total += mass
                is_lost |= (mass < SMALLEST) & (prior > 0)
            scale = 1 / total
            if is_lost or total == 0:
                scale, total = 0.0, np.nan
            for j in range(size):
                filtered[at, j] *= scale
            totals[k] *= total
            if not 1 / _TOTALS < totals[k] < _TOTALS:
                log_z[k] += np.log(totals[k])
                totals[k] = 1.0
    for k in range(len(log_z)):
        log_z[k] += np.log(totals[k])
    return log_z


@kernel
def _backward(transposed: np.ndarray, block: _Block, marginals: np.ndarray, pairs: np.ndarray) -> None:
    """Turn a (`filtered`) into g, and unpack it into `marginals`. It uses up `predicted`."""
    rows, times, predicted, filtered = block
    size = len(transposed)
    carried, summed = np.empty((times[1], size)), np.empty((size, size))
    # g_T = a_T;  r = g_t / p_t;  g_{t-1} = a_{t-1} * (A @ r);  xi_t = outer(a_{t-1}, r) * A
    for t in range(len(times) - 2, 0, -1):
        low, high = times[t], times[t + 1]
        before = filtered[times[t - 1] : times[t - 1] + high - low]
        ratios = predicted[low:high]
        _divide(filtered[low:high].ravel(), ratios.ravel())
        np.dot(ratios, transposed, carried[: high - low])
        if len(pairs):
            np.dot(before.T, ratios, summed)
            for i in range(size):
                for j in range(size):
                    pairs[0, i, j] += summed[i, j]
        _multiply(before.ravel(), carried.ravel())
    for at in range(len(rows)):
        for j in range(size):
            marginals[rows[at], j] = filtered[at, j]


@kernel
def _divide(marginals: np.ndarray, predicted: np.ndarray) -> None:
    for at in range(len(predicted)):
        predicted[at] = marginals[at] / max(predicted[at], SMALLEST)


@kernel
def _multiply(values: np.ndarray, factors: np.ndarray) -> None:
    for at in range(len(values)):
        values[at] *= factors[at]
