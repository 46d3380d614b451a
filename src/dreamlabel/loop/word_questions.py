"""Asking about the doubted words of a passage, not all of them (SeSAL, Tomanek and Hahn 2009)."""

from typing import Annotated, Literal
from zlib import crc32

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from dreamlabel.core.items import Passage, Range
from dreamlabel.loop.pool import Pool

SPOT_CHECKS = 0.05  # the share of words that an automatic threshold asks whatever their confidence
TOLERATED_ERROR, Z = 0.01, 1.645
EVERYTHING = np.inf


class WordRule(BaseModel):
    """Which words are asked, and what becomes of the rest. These are parameters of every strategy."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # Ask the words whose confidence is below this. Above 1 is every word.
    threshold: Annotated[float, Field(ge=0)] | Literal["auto"] = EVERYTHING
    # Ask every word until this many have been answered, since an early model is confidently wrong.
    delay: Annotated[int, Field(ge=0)] = 0
    # The model's tags help a strong model, and freeze a weak one's mistakes.
    unasked: Literal["unknown", "model"] = "unknown"


def safe_threshold(confidences: np.ndarray, were_right: np.ndarray) -> float:
    """The lowest confidence above which the checked words' error rate is, by Wilson's bound, tolerable."""
    order = np.argsort(-confidences, kind="stable")
    ranked, count = confidences[order], np.arange(1, len(order) + 1)
    error = np.cumsum(~were_right[order]) / count
    spread = Z * np.sqrt(error * (1 - error) / count + Z**2 / (4 * count**2))
    bound = (error + Z**2 / (2 * count) + spread) / (1 + Z**2 / count)
    ends_a_tie = np.diff(ranked, append=-np.inf) < 0
    return float(ranked[ends_a_tie & (bound <= TOLERATED_ERROR)].min(initial=EVERYTHING))


def spot_checks(pool: Pool, index: int, seed: int) -> np.ndarray:
    """(words,) of bool. They follow from the text, if any, so that another process finds the same ones."""
    passage = pool.passages[index]
    key = index if pool.encoder is None else crc32(passage.text.encode())
    return np.random.default_rng([seed, key]).random(len(passage.words)) < SPOT_CHECKS


def ranges_of(passage: Passage, asked: np.ndarray) -> list[Range]:
    """Each run of asked words as one range."""
    if asked.all():
        return [(0, len(passage.text))]
    edges = np.flatnonzero(np.diff(asked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(passage.words[first][0], passage.words[stop - 1][1]) for first, stop in edges]
