"""What every encoder offers, and the loop that keeps its memory bounded."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged

STAGE = "Encoding"
CHUNK_PASSAGES = 256
CHUNK_CHARACTERS = 32_000


class Encoder(Protocol):
    name: str  # "offline", "words", "word-vectors", a hub name or an absolute path; or several, with "+"
    revision: str  # the recipe's version, with the hub commit or a digest of the files
    by_word: bool

    @property
    def flags(self) -> int:
        """How many of the last columns are 0/1 word-shape flags."""
        ...

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        """float16 vectors for at least one passage: a row for each, or for each word when `by_word`."""
        ...


def encode_in_chunks(
    encode_chunk: Callable[[list[Passage]], Sequence[np.ndarray]],
    passages: Sequence[Passage],
    by_word: bool,
    progress: Progress,
) -> Ragged:
    """Gather the rows that `encode_chunk` gives for each passage, a few of like length at a time."""
    lengths = [len(passage.words) if by_word else 1 for passage in passages]
    vectors: Ragged | None = None
    done = 0
    progress(STAGE, done, len(passages))
    for chunk in _chunks(passages):
        parts = encode_chunk([passages[index] for index in chunk])
        if vectors is None:
            vectors = Ragged.from_lengths(np.empty((sum(lengths), parts[0].shape[1]), np.float16), lengths)
        for index, part in zip(chunk, parts, strict=True):
            vectors[index][:] = part
        done += len(chunk)
        progress(STAGE, done, len(passages))
    if vectors is None:
        raise ValueError("an encoder needs at least one passage")
    return vectors


def _chunks(passages: Sequence[Passage]) -> Iterator[list[int]]:
    """Longest first, so that the time left is not underestimated."""
    chunk: list[int] = []
    characters = 0
    for index in sorted(range(len(passages)), key=lambda index: -len(passages[index].text)):
        chunk.append(index)
        characters += len(passages[index].text)
        if len(chunk) == CHUNK_PASSAGES or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def word_texts(passage: Passage) -> list[str]:
    return [passage.text[start:end] for start, end in passage.words]


def utf8(text: str) -> bytes:
    """Bytes to hash. A Python string may hold half a surrogate pair, which strict UTF-8 refuses."""
    return text.encode("utf-8", "surrogatepass")
