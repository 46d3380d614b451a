"""The user's own function as an encoder."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.words import split_words
from dreamlabel.encoders.base import encode_in_chunks, word_texts

FUNCTION = "a function"  # no hub name has a space
# Of common words, since a function with a vocabulary gives zeros for the others.
_KNOWN_TEXT = "Ana said that it is not in the new one, and I have to ask you for my de la der und"
_SKETCH, _TOLERANCE = 8, 0.05

EncodingFunction = Callable[[list[Any]], Any]


def not_storable() -> DreamlabelError:
    return DreamlabelError("a function can be the encoder of a Learner or a simulation, but not be stored.")


class FunctionEncoder:
    """It is given texts, and returns a row for each; or lists of words, and returns a matrix for each."""

    name, flags = FUNCTION, 0

    def __init__(self, function: EncodingFunction, by_word: bool) -> None:
        self._function, self.by_word = function, by_word
        [rows] = self._call([Passage(_KNOWN_TEXT, split_words(_KNOWN_TEXT))], None)
        self._width = rows.shape[1]
        # A few numbers that tell functions apart, and that rounding hardly moves.
        self._sketch = np.sin(np.outer(np.arange(1, _SKETCH + 1), np.arange(1, rows.size + 1))) @ rows.ravel()
        self.revision = " ".join([str(self._width), *(f"{number:.4g}" for number in self._sketch)])

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        return encode_in_chunks(self._encode_chunk, passages, self.by_word, progress)

    def take_as(self, revision: str) -> None:
        width, *stored = map(float, revision.split())
        if width != self._width or np.linalg.norm(stored - self._sketch) > _TOLERANCE * np.linalg.norm(
            stored
        ):
            raise DreamlabelError(
                "this function gives other vectors than the one that the model was made with."
            )
        self.revision = revision

    def _encode_chunk(self, passages: list[Passage]) -> list[np.ndarray]:
        given = [passage for passage in passages if passage.words or not self.by_word]
        found = dict(zip(given, self._call(given, self._width) if given else [], strict=True))
        return [found.get(passage, np.empty((0, self._width))) for passage in passages]

    def _call(self, passages: list[Passage], width: int | None) -> list[np.ndarray]:
        given = [word_texts(passage) if self.by_word else passage.text for passage in passages]
        returned = self._function(given)
        wanted = "a matrix for each list, with a row for each word" if self.by_word else "a row for each text"
        try:
            found = [
                np.asarray(_dense(each), np.float32)[... if self.by_word else None]
                for each in _dense(returned)
            ]
            width = width or len(found[0][0]) or 1
        except (TypeError, ValueError, IndexError, RuntimeError):
            raise DreamlabelError(f"the encoder must return {wanted}, not {shorten(returned)}.") from None
        if [rows.shape for rows in found] != [(len(each) if self.by_word else 1, width) for each in given]:
            raise DreamlabelError(f"the encoder must return {wanted}, all with the same number of columns.")
        if not all((np.abs(rows) <= np.finfo(np.float16).max).all() for rows in found):
            raise DreamlabelError("the encoder returned a number that is missing, or too large for float16.")
        return found


def _dense(values: Any) -> Any:
    """A sparse matrix, a DataFrame or a tensor as an array."""
    if hasattr(values, "detach"):
        return values.detach().float().cpu().numpy()
    if hasattr(values, "toarray"):
        return values.toarray()
    return values.to_numpy() if hasattr(values, "to_numpy") else values
