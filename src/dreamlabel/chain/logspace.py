"""Passes on log scores: slower than the scaled ones, but no score is too extreme for them."""

import numpy as np

from dreamlabel.chain.kernel import Batch, kernel

# A term this far below the largest of a sum is lost in rounding, so its exponential is not taken.
_NEGLIGIBLE = -50.0


@kernel
def _softmax(values: np.ndarray) -> float:
    """Turn log weights into probabilities in place (zeros if all are -inf); return the log of their sum."""
    peak = -np.inf
    for value in values:
        peak = max(peak, value)
    total = 0.0
    for i in range(len(values)):
        values[i] = np.exp(values[i] - peak) if values[i] - peak > _NEGLIGIBLE else 0.0
        total += values[i]
    scale = 1 / max(total, 1.0)
    for i in range(len(values)):
        values[i] *= scale
    return peak + np.log(total)


@kernel
def forward(batch: Batch, items: np.ndarray, log_z: np.ndarray, alpha: np.ndarray) -> None:
    """For the listed items, fill `log_z` (-inf without a path) and their rows of `alpha` (rows, M)."""
    emissions, offsets, start, transitions, steps = batch
    size = len(start)
    terms = np.empty(size)
    for item in items:
        low, high = offsets[item], offsets[item + 1]
        for j in range(size):
            alpha[low, j] = start[j] + emissions[low, j]
        # alpha_t[j] = log E_t[j] + logsumexp_i(alpha_{t-1}[i] + log A_t[i, j])
        for row in range(low + 1, high):
            for j in range(size):
                for i in range(size):
                    terms[i] = alpha[row - 1, i] + transitions[steps[row], i, j]
                alpha[row, j] = emissions[row, j] + _softmax(terms)
        for j in range(size):
            terms[j] = alpha[high - 1, j]
        log_z[item] = _softmax(terms)


@kernel
def backward(batch: Batch, items: np.ndarray, marginals: np.ndarray, pairs: np.ndarray) -> None:
    """Turn the items' alpha, held in `marginals`, into marginals; add xi to non-empty `pairs`."""
    _, offsets, start, transitions, steps = batch
    size = len(start)
    alpha, before = np.empty(size), np.empty(size)
    for item in items:
        low, high = offsets[item], offsets[item + 1]
        _softmax(marginals[high - 1])
        # xi_t[:, j] = g_t[j] softmax(alpha_{t-1} + log A_t[:, j]);  g_{t-1} = sum_j xi_t[:, j]
        for row in range(high - 1, low, -1):
            for i in range(size):
                alpha[i] = marginals[row - 1, i]
                marginals[row - 1, i] = 0.0
            for j in range(size):
                if marginals[row, j] == 0:
                    continue
                for i in range(size):
                    before[i] = alpha[i] + transitions[steps[row], i, j]
                _softmax(before)
                for i in range(size):
                    marginals[row - 1, i] += marginals[row, j] * before[i]
                    if len(pairs):
                        pairs[steps[row], i, j] += marginals[row, j] * before[i]


@kernel
def sample(batch: Batch, alpha: np.ndarray, uniforms: np.ndarray, paths: np.ndarray) -> None:
    """Draw `paths` (n, rows) from `uniforms` of that shape."""
    _, offsets, start, transitions, steps = batch
    size = len(start)
    chances = np.empty(size)
    for item in range(len(offsets) - 1):
        low, high = offsets[item], offsets[item + 1]
        for draw in range(len(paths)):
            # y_T ~ softmax(alpha_T);  y_t ~ softmax(alpha_t + log A_{t+1}[:, y_{t+1}])
            for row in range(high - 1, low - 1, -1):
                for i in range(size):
                    chances[i] = alpha[row, i]
                    if row < high - 1:
                        chances[i] += transitions[steps[row + 1], i, paths[draw, row + 1]]
                _softmax(chances)
                left = uniforms[draw, row]
                for i in range(size):
                    if chances[i] > 0 and left >= 0:
                        paths[draw, row] = i
                        left -= chances[i]


@kernel
def entropy(batch: Batch, items: np.ndarray, alpha: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with the listed items' entropy over whole paths."""
    _, offsets, start, transitions, steps = batch
    size = len(start)
    chances, prefix, extended = np.empty(size), np.empty(size), np.empty(size)
    for item in items:
        low, high = offsets[item], offsets[item + 1]
        prefix[:] = 0.0
        # h_t[j] = H(y_{<t} | y_t = j) = sum_i q[i] (h_{t-1}[i] - log q[i]), with
        # q = softmax(alpha_{t-1} + log A_t[:, j]); one free step past the end gives the whole entropy.
        for row in range(low + 1, high + 1):
            for j in range(size if row < high else 1):
                for i in range(size):
                    chances[i] = alpha[row - 1, i] + (transitions[steps[row], i, j] if row < high else 0.0)
                _softmax(chances)
                extended[j] = 0.0
                for i in range(size):
                    if chances[i] > 0:
                        extended[j] += chances[i] * (prefix[i] - np.log(chances[i]))
            prefix, extended = extended, prefix
        out[item] = prefix[0]
