"""The one optimiser that the students share: L-BFGS (Nocedal and Wright 2006, chapters 3 and 7).

scipy's also handles bounds, which on many weights costs several times what the loss does.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy
from threadpoolctl import ThreadpoolController

MOST_STEPS = 100
MEMORY, LONGEST_MEMORY = 6, 100  # steps that shape the next one
SETTLED = 1e-6  # a step that takes less than this share off the loss is the last
SLOW_STEPS, SLOW = 4, 0.05  # so many steps that take less than this share off the loss are near the optimum
FLAT = 1e-5  # a gradient as short as this counts as zero
_ENOUGH_FALL, _ENOUGH_BEND = 1e-3, 0.9  # Wolfe's conditions
_MOST_TRIES, _REACH = 20, 5  # in one line search, and how much further each may go

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]  # parameters -> loss and a new gradient
Easing = Callable[[np.ndarray], np.ndarray]  # multiplies by a guess at the inverse Hessian


class _Step(NamedTuple):
    moved: np.ndarray
    change: np.ndarray  # of the gradient
    curvature: float  # their product


class _Try(NamedTuple):
    length: float
    loss: float
    slope: float


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """numpy and scipy each bring a BLAS, and on small products their threads only fight each other."""
    return _thread_pools().limit(limits=1, user_api="blas")


def allowed_threads() -> int:
    """As many as BLAS may use at present."""
    return min((pool["num_threads"] for pool in _thread_pools().select(user_api="blas").info()), default=1)


def descend(
    objective: Objective,
    start: np.ndarray,
    steps: int | None,
    ease: np.ndarray | float = 1.0,
    work: int = 0,
    easing_at: Callable[[np.ndarray], Easing] | None = None,
) -> np.ndarray:
    """The parameters that L-BFGS reaches from `start`.

    `ease` guesses how readily each one moves, in proportion. It changes the way and not the optimum.
    `work` is how many numbers the objective reads. A long memory halves the steps, and beside much work
    it costs nothing. `easing_at` takes over from `ease` near the optimum; further off it would mislead.
    """
    memory = min(max(MEMORY, work // (100 * len(start) + 1)), LONGEST_MEMORY)
    at, history = np.array(start, float), deque[_Step](maxlen=memory)
    easing: Easing = partial(np.multiply, ease)
    losses = deque[float](maxlen=SLOW_STEPS)
    with one_thread():
        loss, gradient = objective(at)
        for _ in range(steps or MOST_STEPS):
            if not gradient @ gradient > FLAT**2:
                break
            if easing_at and len(losses) == SLOW_STEPS and losses[0] - loss < SLOW * loss:
                easing, easing_at = easing_at(at), None
            losses.append(loss)
            found = _search(objective, at, loss, gradient, _direction(gradient, history, easing))
            if found is None:
                break
            earlier, (at, loss, gradient, step) = loss, found
            if earlier - loss <= SETTLED * max(abs(earlier), abs(loss), 1):
                break
            history.append(step)
    return at


def _direction(gradient: np.ndarray, history: Sequence[_Step], easing: Easing) -> np.ndarray:
    """Minus the gradient, times the inverse Hessian that the history suggests."""
    direction, shares = -gradient, []
    if not history:
        direction = easing(direction)
        return direction / np.sqrt(-(direction @ gradient))
    for step in reversed(history):
        shares.append(step.moved @ direction / step.curvature)
        direction = daxpy(step.change, direction, a=-shares[-1])
    last = history[-1]
    direction = easing(direction)
    direction *= last.curvature / (last.change @ easing(last.change))
    for step in history:
        direction = daxpy(step.moved, direction, a=shares.pop() - step.change @ direction / step.curvature)
    return direction


def _search(
    objective: Objective, at: np.ndarray, loss: float, gradient: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray, _Step] | None:
    """A point along `direction` that is lower and flatter, with its loss and gradient, and the step to it."""
    first = _Try(0, loss, gradient @ direction)
    short, long, length, moved = first, None, 1.0, direction
    for _ in range(_MOST_TRIES):
        there = at + moved
        new_loss, new_gradient = objective(there)
        tried = _Try(length, new_loss, new_gradient @ direction)
        has_fallen = new_loss <= loss + _ENOUGH_FALL * length * first.slope
        if has_fallen and abs(tried.slope) <= -_ENOUGH_BEND * first.slope:
            curvature = length * (tried.slope - first.slope)
            return there, new_loss, new_gradient, _Step(moved, new_gradient - gradient, curvature)
        short, long = (tried, long) if has_fallen and tried.slope < 0 else (short, tried)
        length = _REACH * length if long is None else _lowest_between(short, long)
        moved = length * direction
    return None


def _lowest_between(short: _Try, long: _Try) -> float:
    """Where the cubic through both is lowest, though not at the very ends; failing that, the middle."""
    width = long.length - short.length
    with np.errstate(all="ignore"):
        bend = short.slope + long.slope - 3 * np.divide(long.loss - short.loss, width)
        root = np.sqrt(bend**2 - short.slope * long.slope)
        share = 1 - (long.slope + root - bend) / (long.slope - short.slope + 2 * root)
    return float(short.length + width * (min(max(share, 0.01), 0.9) if np.isfinite(share) else 0.5))
