"""Ask where the student is least sure. y* is its likeliest labelling and T the number of words."""

import numpy as np
from scipy.special import entr

from dreamlabel.strategies.parameters import Paths
from dreamlabel.strategies.view import View


def least_confident(view: View) -> np.ndarray:
    """The item whose likeliest answer is least likely.

    1 - P(y*) (Lewis and Gale 1994; for sequences, Culotta and McCallum 2005).
    """
    return 1 - view.beliefs.top(1)[:, 0]


def margin(view: View) -> np.ndarray:
    """The item whose two likeliest answers are closest.

    1 - (P(y*) - P(second best)) (Scheffer et al. 2001).
    """
    first, second = view.beliefs.top(2).T
    return 1 - (first - second)


def entropy(view: View) -> np.ndarray:
    """The item whose probability is spread most evenly over all answers.

    -sum P(y) log P(y). For a sequence the sum over every labelling is exact, and takes linear time.
    """
    return view.beliefs.entropy


def normalised_confidence(view: View) -> np.ndarray:
    """The lowest confidence for its length, so that long texts are not favoured.

    1 - P(y*)^(1/T).
    """
    return -np.expm1(view.beliefs.log_confidence / view.beliefs.best.lengths)


def token_entropy(view: View) -> np.ndarray:
    """The passage whose words are the most uncertain on average.

    (1/T) sum_t H(y_t) (Settles and Craven 2008).
    """
    return view.beliefs.position_entropies.mean()


def total_token_entropy(view: View) -> np.ndarray:
    """The passage with the most uncertainty, added up over its words.

    sum_t H(y_t) (Settles and Craven 2008).
    """
    return view.beliefs.position_entropies.sum()


def nbest_entropy(view: View, *, n: Paths = 15, renormalise: bool = False) -> np.ndarray:
    """Entropy over the few likeliest answers only.

    -sum P(y) log P(y) over the `n` best (Kim et al. 2006). `renormalise` first makes them add up to one.
    """
    probabilities = view.beliefs.top(n)
    if renormalise:
        totals = probabilities.sum(axis=1, keepdims=True)
        # They all underflow only where very many labellings are about equally likely.
        probabilities = np.divide(
            probabilities, totals, out=np.full_like(probabilities, 1 / n), where=totals > 0
        )
    return entr(probabilities).sum(axis=1)
