"""How long a question takes, from the answers that the page has timed."""

import numpy as np

from dreamlabel.loop.costs import Pace
from dreamlabel.store.store import Store

FEWEST, MOST = 30, 300  # timed answers; people speed up, so only the latest count
LEAST_FIXED = 0.2  # of a typical question's time: no text is so short that it is free


def measured_pace(store: Store) -> Pace | None:
    """A Theil-Sen line through seconds against words, which a coffee break does not move."""
    rows = list(store.reports.latest_timed(MOST))
    if len(rows) < FEWEST:
        return None
    annotators, words, seconds = map(np.array, zip(*rows, strict=True))
    typical = float(np.median(seconds))
    for name in set(annotators):  # one queue serves all, so a quick colleague is brought to the common speed
        seconds[annotators == name] *= typical / np.median(seconds[annotators == name])
    longer = np.greater.outer(words, words)
    slopes = np.subtract.outer(seconds, seconds)[longer] / np.subtract.outer(words, words)[longer]
    per_word = max(0.0, float(np.median(slopes))) if len(slopes) else 0.0
    return Pace(max(float(np.median(seconds - per_word * words)), LEAST_FIXED * typical), per_word, len(rows))
