"""The one optimiser that the students share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

MOST_STEPS = 100

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]  # parameters -> loss and gradient


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """numpy and scipy each bring a BLAS, and on small products their threads only fight each other."""
    return _thread_pools().limit(limits=1, user_api="blas")


def descend(objective: Objective, start: np.ndarray, steps: int | None) -> np.ndarray:
    """The parameters that L-BFGS reaches from `start`."""
    options = {"maxiter": steps or MOST_STEPS, "ftol": 1e-6, "maxcor": 6}
    with one_thread():
        return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
