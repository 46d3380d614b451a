"""Strategies that need no model."""

import numpy as np

from dreamlabel.strategies.view import View


def random(view: View, count: int) -> np.ndarray:
    """Every open item is as likely as any other."""
    return view.sample(count)
