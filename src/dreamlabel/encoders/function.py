"""The user's own function as an encoder."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import encode_in_chunks, word_texts

FUNCTION = "a function"  # no hub name has a space
_KNOWN_TEXT = Passage("Ana left", ((0, 3), (4, 8)))
_SKETCH, _TOLERANCE = 8, 0.05

EncodingFunction = Callable[[list[Any]], Any]


class FunctionEncoder:
    """It is given texts, and returns a row for each; or lists of words, and returns a matrix for each."""

    name, flags = FUNCTION, 0

    def __init__(self, function: EncodingFunction, by_word: bool) -> None:
        self._function, self.by_word = function, by_word
        self.revision = " ".join(f"{number:.4g}" for number in self._sketch)

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        return encode_in_chunks(self._encode_chunk, passages, self.by_word, progress)

    def take_as(self, revision: str) -> None:
        stored = np.array(revision.split(), float)
        if np.linalg.norm(stored - self._sketch) > _TOLERANCE * np.linalg.norm(stored):
            raise DreamlabelError(
                "this function gives other vectors than the one that the model was made with."
            )
        self.revision = revision

    @cached_property
    def _sketch(self) -> np.ndarray:
        """A few numbers that tell functions apart, and that rounding hardly moves."""
        [rows] = self._encode_chunk([_KNOWN_TEXT])
        return np.sin(np.outer(np.arange(1, _SKETCH + 1), np.arange(1, rows.size + 1))) @ rows.ravel()

    def _encode_chunk(self, passages: list[Passage]) -> list[np.ndarray]:
        given = [word_texts(passage) if self.by_word else passage.text for passage in passages]
        returned = self._function(given)
        wanted = "a matrix for each list, with a row for each word" if self.by_word else "a row for each text"
        try:
            found = [np.asarray(each if self.by_word else [each], np.float32) for each in returned]
            width = found[0].shape[1]
        except (TypeError, ValueError, IndexError):
            raise DreamlabelError(f"the encoder must return {wanted}, not {shorten(returned)}.") from None
        self._width: int = getattr(self, "_width", width)
        if [rows.shape for rows in found] != [
            (len(each) if self.by_word else 1, self._width) for each in given
        ]:
            raise DreamlabelError(f"the encoder must return {wanted}, all with {self._width} columns.")
        if not all((np.abs(rows) <= np.finfo(np.float16).max).all() for rows in found):
            raise DreamlabelError("the encoder returned a number that is missing, or too large for float16.")
        return found
