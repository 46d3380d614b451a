"""Vectors from a pretrained transformer. Nothing is cut: a long text is read in windows."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import Encoder, encode_in_chunks, word_texts
from dreamlabel.encoders.folders import first_line, unusable
from dreamlabel.encoders.revision import Revision
from dreamlabel.encoders.shapes import SHAPE_FLAGS, shape_flags

if TYPE_CHECKING:
    from dreamlabel.encoders.network import Network
    from dreamlabel.encoders.runner import Runner

_LARGEST = float(np.finfo(np.float16).max)


def _is_float32_forced() -> bool:
    if (precision := os.environ.get("DREAMLABEL_PRECISION", "")) not in ("", "float32"):
        raise DreamlabelError(
            f"DREAMLABEL_PRECISION is {shorten(precision)}. Set it to float32, or unset it for the fastest."
        )
    return bool(precision)


@dataclass(eq=False)
class PretrainedEncoder:
    name: str
    revision: str
    by_word: bool
    fetch: Callable[[], Path]
    shifts: Mapping[str, np.ndarray] = field(default_factory=dict)  # what tuning adds to each weight
    float32_only: bool = field(default_factory=_is_float32_forced)

    @property
    def flags(self) -> int:
        return SHAPE_FLAGS if self.by_word else 0

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        return encode_in_chunks(self._encode_chunk, passages, self.by_word, progress)

    def network(self) -> "Network":
        """A fresh one, which the caller may change."""
        folder = self.fetch()  # first, so that a failed download does not wait for torch
        import torch

        from dreamlabel.encoders.network import Network

        network = Network(folder, self.name, Revision.parse(self.revision), by_word=self.by_word)
        try:
            for name, shift in self.shifts.items():
                weights = network.get_parameter(name)
                weights.data = weights.data + torch.tensor(shift).view_as(weights)
        except (AttributeError, RuntimeError) as error:
            raise unusable(self.name, f"the tuned weights do not fit it ({first_line(error)})") from error
        return network

    @cached_property
    def runner(self) -> "Runner":
        network = self.network()
        from dreamlabel.encoders.runner import Runner

        return Runner(network, float32_only=self.float32_only)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _encode_chunk(self, passages: list[Passage]) -> list[np.ndarray]:
        rows = self.runner.vectors(passages).clip(-_LARGEST, _LARGEST)
        if not self.by_word:
            return list(rows[:, None])
        own = np.split(rows, np.cumsum([len(passage.words) for passage in passages])[:-1])
        return [
            np.hstack([each, shape_flags(word_texts(at))]) for each, at in zip(own, passages, strict=True)
        ]


def is_float32_only(encoder: Encoder) -> bool:
    return isinstance(encoder, PretrainedEncoder) and encoder.float32_only
