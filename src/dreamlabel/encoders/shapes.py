"""Flags for how a word is written, which a model of word pieces blurs."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

SHAPE_FLAGS = 10


def shape_flags(words: Sequence[str]) -> np.ndarray:
    """(words, SHAPE_FLAGS) of 0 and 1. The last column marks the passage's first word."""
    flags = [(*_shape(word), index == 0) for index, word in enumerate(words)]
    return np.array(flags, np.float32).reshape(len(words), SHAPE_FLAGS)


@lru_cache(maxsize=1 << 14)
def _shape(word: str) -> tuple[bool, ...]:
    has_letter = any(map(str.isalpha, word))
    has_digit = any(map(str.isdigit, word))
    return (
        word[:1].isupper(),
        word.isupper(),
        word.islower(),
        not word.isupper() and any(map(str.isupper, word[1:])),
        has_digit and not has_letter,
        has_digit and has_letter,
        not has_digit and not has_letter,
        has_letter and "-" in word,
        has_letter and "." in word,
    )
