"""Ask where the student is least sure. y* is its likeliest labelling and T the number of words."""

import numpy as np

from dreamlabel.strategies.view import View


def margin(view: View) -> np.ndarray:
    """1 - (P(y*) - P(second best)): how close the two likeliest answers are."""
    first, second = view.beliefs.top(2).T
    return 1 - (first - second)


def entropy(view: View) -> np.ndarray:
    """-sum P(y) log P(y), over every answer."""
    return view.beliefs.entropy


def normalised_confidence(view: View) -> np.ndarray:
    """1 - P(y*)^(1/T): low confidence for its length, so long texts are not favoured."""
    return -np.expm1(view.beliefs.log_confidence / view.beliefs.best.lengths)
