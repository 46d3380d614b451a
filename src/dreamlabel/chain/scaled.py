"""Forward-backward on probabilities, rescaled at every row: the fast path.

`start` (M,) and `factors` (G, M, M) are exponentiated scores whose entries are 0 or in [SMALLEST, 1];
`emissions` (rows, M) are log scores. An item that this arithmetic cannot hold gets NaN for its
log Z or entropy, and contributes nothing else.
"""

import numpy as np

from dreamlabel.chain.kernel import kernel

# The product of two such numbers is still a normal float, so a zero always means "forbidden".
SMALLEST = 1e-150


@kernel
def _forward_item(
    emissions: np.ndarray,
    start: np.ndarray,
    factors: np.ndarray,
    steps: np.ndarray,
    predicted: np.ndarray,
    filtered: np.ndarray,
) -> float:
    """Fill p (`predicted`) and a (`filtered`) for one item, and return its log Z."""
    length, size = emissions.shape
    log_z = 0.0
    # p_1 = s;  p_t = a_{t-1} @ A_t;  c_t = sum(p_t * E_t);  a_t = p_t * E_t / c_t;  Z = prod c_t
    for t in range(length):
        if t == 0:
            for j in range(size):
                predicted[0, j] = start[j]
        else:
            step = steps[t]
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
def forward(
    emissions: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray,
    factors: np.ndarray,
    steps: np.ndarray,
    scratch: np.ndarray,
    log_z: np.ndarray,
) -> None:
    """Fill `log_z`. `scratch` is (2, longest item, M)."""
    for item in range(len(log_z)):
        low, high = offsets[item], offsets[item + 1]
        log_z[item] = _forward_item(
            emissions[low:high], start, factors, steps[low:high], scratch[0], scratch[1]
        )


@kernel
def forward_backward(
    emissions: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray,
    factors: np.ndarray,
    steps: np.ndarray,
    scratch: np.ndarray,
    log_z: np.ndarray,
    transposed: np.ndarray,
    weights: np.ndarray,
    marginals: np.ndarray,
    pairs: np.ndarray,
) -> None:
    """Fill `log_z` and `marginals`; unless `pairs` is empty, add the weighted xi / A to it."""
    size = len(start)
    predicted, filtered = scratch[0], scratch[1]
    ratio = np.empty(size)
    for item in range(len(log_z)):
        low, high = offsets[item], offsets[item + 1]
        log_z[item] = _forward_item(emissions[low:high], start, factors, steps[low:high], predicted, filtered)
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
                    mass = weights[item] * filtered[t - 1, i]
                    for j in range(size):
                        pairs[step, i, j] += mass * ratio[j]


@kernel
def entropy(
    emissions: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray,
    factors: np.ndarray,
    steps: np.ndarray,
    scratch: np.ndarray,
    surprises: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` with each item's entropy over whole paths, or NaN. `surprises` is -A log A."""
    size = len(start)
    predicted, filtered = scratch[0], scratch[1]
    carried, arriving = np.empty(size), np.empty(size)
    for item in range(len(out)):
        low, high = offsets[item], offsets[item + 1]
        if np.isnan(_forward_item(emissions[low:high], start, factors, steps[low:high], predicted, filtered)):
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


@kernel
def sample(
    emissions: np.ndarray,
    offsets: np.ndarray,
    start: np.ndarray,
    factors: np.ndarray,
    steps: np.ndarray,
    scratch: np.ndarray,
    uniforms: np.ndarray,
    paths: np.ndarray,
) -> None:
    """Draw `paths` (n, rows) from `uniforms` of that shape. An item that underflows is left untouched."""
    predicted, filtered = scratch[0], scratch[1]
    for item in range(len(offsets) - 1):
        low, high = offsets[item], offsets[item + 1]
        if np.isnan(_forward_item(emissions[low:high], start, factors, steps[low:high], predicted, filtered)):
            continue
        for draw in range(len(paths)):
            # y_T ~ a_T;  y_t ~ a_t * A_{t+1}[:, y_{t+1}] / p_{t+1}[y_{t+1}]
            for row in range(high - 1, low - 1, -1):
                t, is_last = row - low, row == high - 1
                after = 0 if is_last else paths[draw, row + 1]
                left = uniforms[draw, row] * (1.0 if is_last else predicted[t + 1, after])
                for i in range(len(start)):
                    mass = filtered[t, i] * (1.0 if is_last else factors[steps[row + 1], i, after])
                    if mass > 0:
                        paths[draw, row] = i
                        left -= mass
                        if left < 0:
                            break
