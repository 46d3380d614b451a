"""Forward-backward on probabilities, rescaled at every row: the fast path.

A batch's start and transitions (`factors`) are exponentiated, and 0 or in [SMALLEST, 1]; its emissions are
log scores. `scratch` is (2, longest item, M). An item that this arithmetic cannot hold gets NaN for its
log Z or entropy, and contributes nothing else.
"""

import numpy as np

from dreamlabel.chain.kernel import Batch, kernel

# The product of two such numbers is still a normal float, so a zero always means "forbidden".
SMALLEST = 1e-150


@kernel
def _forward_item(batch: Batch, item: int, scratch: np.ndarray) -> float:
    """Fill `scratch` with p (`predicted`) and a (`filtered`) for one item, and return its log Z."""
    all_emissions, offsets, start, factors, steps = batch
    emissions, predicted, filtered = all_emissions[offsets[item] : offsets[item + 1]], scratch[0], scratch[1]
    length, size = emissions.shape
    log_z = 0.0
    # p_1 = s;  p_t = a_{t-1} @ A_t;  c_t = sum(p_t * E_t);  a_t = p_t * E_t / c_t;  Z = prod c_t
    for t in range(length):
        if t == 0:
            for j in range(size):
                predicted[0, j] = start[j]
        else:
            step = steps[offsets[item] + t]
            for j in range(size):
                predicted[t, j] = 0.0
            for i in range(size):
                mass = filtered[t - 1, i]
                for j in range(size):
                    predicted[t, j] += mass * factors[step, i, j]
        peak = -np.inf
        for j in range(size):
            peak = max(peak, emissions[t, j])
        total = 0.0
        for j in range(size):
            mass = 0.0
            if predicted[t, j] > 0 and emissions[t, j] > -np.inf:
                mass = predicted[t, j] * np.exp(emissions[t, j] - peak)
                # A state that is negligible here may carry the best path later, so none may be lost.
                if mass < SMALLEST:
                    return np.nan
            filtered[t, j] = mass
            total += mass
        if total == 0:
            return np.nan
        scale = 1 / total
        for j in range(size):
            filtered[t, j] *= scale
        log_z += np.log(total) + peak
    return log_z


@kernel
def forward(batch: Batch, scratch: np.ndarray, log_z: np.ndarray) -> None:
    for item in range(len(log_z)):
        log_z[item] = _forward_item(batch, item, scratch)


@kernel
def forward_backward(
    batch: Batch, scratch: np.ndarray, log_z: np.ndarray, marginals: np.ndarray, pairs: np.ndarray
) -> None:
    """Fill `log_z` and `marginals`; unless `pairs` is empty, add xi / A to it."""
    _, offsets, start, factors, steps = batch
    size, predicted, filtered = len(start), scratch[0], scratch[1]
    ratio, transposed = np.empty(size), factors.transpose(0, 2, 1).copy()
    for item in range(len(log_z)):
        low, high = offsets[item], offsets[item + 1]
        log_z[item] = _forward_item(batch, item, scratch)
        if np.isnan(log_z[item]):
            continue
        for j in range(size):
            marginals[high - 1, j] = filtered[high - low - 1, j]
        # g_T = a_T;  r = g_t / p_t;  g_{t-1} = a_{t-1} * (A_t @ r);  xi_t = outer(a_{t-1}, r) * A_t
        for t in range(high - low - 1, 0, -1):
            row, step = low + t, steps[low + t]
            for j in range(size):
                ratio[j] = marginals[row, j] / max(predicted[t, j], SMALLEST)
                marginals[row - 1, j] = 0.0
            for j in range(size):
                mass = ratio[j]
                for i in range(size):
                    marginals[row - 1, i] += mass * transposed[step, j, i]
            for i in range(size):
                marginals[row - 1, i] *= filtered[t - 1, i]
            if len(pairs):
                for i in range(size):
                    mass = filtered[t - 1, i]
                    for j in range(size):
                        pairs[step, i, j] += mass * ratio[j]


@kernel
def entropy(batch: Batch, scratch: np.ndarray, surprises: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with each item's entropy over whole paths, or NaN. `surprises` is -A log A."""
    _, offsets, start, factors, steps = batch
    size, predicted, filtered = len(start), scratch[0], scratch[1]
    carried, arriving = np.empty(size), np.empty(size)
    for item in range(len(out)):
        low, high = offsets[item], offsets[item + 1]
        if np.isnan(_forward_item(batch, item, scratch)):
            out[item] = np.nan
            continue
        # h_t[j] = H(y_{<t} | y_t = j) = log p_t[j] + (u_{t-1} @ A - a_{t-1} @ (A log A))[j] / p_t[j],
        # with u_t = a_t * (h_t - log a_t) and h_1 = 0. The whole entropy is sum(u_T).
        for t in range(high - low):
            step = steps[low + t]
            arriving[:] = 0.0
            for i in range(size if t else 0):
                mass, share = filtered[t - 1, i], carried[i]
                for j in range(size):
                    arriving[j] += share * factors[step, i, j] + mass * surprises[step, i, j]
            for j in range(size):
                carried[j] = 0.0
                if filtered[t, j] > 0:
                    prior = predicted[t, j] if t else 1.0
                    carried[j] = filtered[t, j] * (arriving[j] / prior + np.log(prior / filtered[t, j]))
        out[item] = max(carried.sum(), 0.0)
