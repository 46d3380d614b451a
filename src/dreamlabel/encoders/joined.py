"""Several encoders side by side."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import Encoder, encode_in_chunks
from dreamlabel.encoders.shapes import SHAPE_FLAGS

JOIN = "+"
PROBE = Passage("a", ((0, 1),))


class JoinedEncoder:
    """Each part's columns in turn, and then the flags, once."""

    def __init__(self, parts: Sequence[Encoder]) -> None:
        self.parts, self.by_word = list(parts), parts[0].by_word
        self.name = JOIN.join(part.name for part in parts)
        self.revision = JOIN.join(part.revision for part in parts)
        self.flags = SHAPE_FLAGS if any(part.flags for part in parts) else 0

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        return encode_in_chunks(self._encode_chunk, passages, self.by_word, progress)

    def _encode_chunk(self, passages: list[Passage]) -> list[np.ndarray]:
        found = [(part.encode(passages), part.flags) for part in self.parts]
        columns = [each.values[:, : -flags or None] for each, flags in found]
        columns += [each.values[:, -flags:] for each, flags in found if flags][:1]
        rows = np.hstack(columns)
        return [rows[start:end] for start, end in pairwise(found[0][0].offsets)]


def parts_of(encoder: Encoder) -> list[Encoder]:
    return encoder.parts if isinstance(encoder, JoinedEncoder) else [encoder]


def joined(parts: Sequence[Encoder]) -> Encoder:
    return JoinedEncoder(parts) if parts[1:] else parts[0]


def each_part(encoder: Encoder, change: Callable[[Encoder], Encoder]) -> Encoder:
    return joined([change(part) for part in parts_of(encoder)])


def part_widths(encoder: Encoder) -> list[int]:
    """Without the flags."""
    return [part.encode([PROBE]).values.shape[1] - part.flags for part in parts_of(encoder)]
