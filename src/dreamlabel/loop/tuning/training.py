"""Gradient steps on an encoder's layers and a student's weights, through the pool's fixed transform."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import Encoder
from dreamlabel.encoders.base import word_texts
from dreamlabel.encoders.joined import parts_of
from dreamlabel.encoders.network import Network, Window
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.encoders.runner import choose_device, side_by_side
from dreamlabel.encoders.shapes import shape_flags
from dreamlabel.loop.tuning.limits import Limits
from dreamlabel.models.parts import Tuning
from dreamlabel.numerics.optimise import one_thread
from dreamlabel.students.transform import Transform

BATCH, EPOCHS, FEWEST_STEPS = 16, 4, 60
ENCODER_RATE, STUDENT_RATE = 6e-5, 1e-3
WARM_UP = 0.1
LONGEST_TEXT = 4000  # characters; the gradient of a longer document comes from its start
CPU_CHARACTERS, GPU_CHARACTERS = 3000, 12_000  # in one pass, which bounds the memory
MOST_THREADS = 4  # each goes through all the weights, so more would gain little


def train(
    encoder: Encoder,
    transform: Transform,
    student: Any,
    passages: Sequence[Passage],
    targets: Ragged,
    seed: int,
    limits: Limits,
    stage: str,
) -> tuple[Tuning, float]:
    """The rate falls with the steps or with the time, whichever runs out first.

    Also returns the share of the steps that was taken.
    """
    trainee = _Trainee(encoder, transform, student)
    optimiser = torch.optim.AdamW(
        [{"params": list(trainee.layers())}, {"params": [trainee.weights]}], weight_decay=0, fused=True
    )
    steps = max(FEWEST_STEPS, EPOCHS * ceil(len(passages) / BATCH))
    seconds, taken = limits.seconds_left, 0
    with one_thread(), side_by_side(trainee.threads) as spread:
        for batch in _batches(len(passages), np.random.default_rng(seed)):
            done = max((taken + 0.5) / steps, 1 - limits.seconds_left / seconds if seconds else 1)
            if done >= 1:
                break
            limits.progress(stage, int(done * steps), steps)
            for group, rate in zip(optimiser.param_groups, (ENCODER_RATE, STUDENT_RATE), strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            parts = list(trainee.parts_of_batch(batch.tolist(), passages))
            texts = ([passages[at] for at in part] for part in parts)
            list(spread(trainee.add_gradient, texts, (targets.take(np.array(part)) for part in parts)))
            torch.nn.utils.clip_grad_norm_([*trainee.layers(), trainee.weights], len(batch))
            optimiser.step()
            optimiser.zero_grad()
            taken += 1
    return trainee.result(), taken / steps


def _batches(count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        yield from np.array_split(rng.permutation(count), ceil(count / BATCH))


class _Trainee:
    """The student's own code gives the loss's gradient at its scores, and torch takes it from there."""

    def __init__(self, encoder: Encoder, transform: Transform, student: Any) -> None:
        self._encoder, self._student, self._length = encoder, student, transform.length
        self._device, self._precision = choose_device()
        self._centre, self._weighting = self._tensor(transform.centre), self._tensor(transform.weighting)
        self._start = student.tensors()["weights"]
        self.weights = self._tensor(self._start[: len(transform.centre) + encoder.flags + 1]).requires_grad_()
        self._networks: dict[Encoder, Network] = {
            part: part.network().to(self._device)
            for part in parts_of(encoder)
            if isinstance(part, PretrainedEncoder)
        }
        self._first = {}
        for network in self._networks.values():
            if self._device == "cpu":  # where the fused kernel's backward pass is many times slower
                network.model.set_attn_implementation("eager")
            # A table's rows for the words in the answers would drift away from all the others.
            tables = {each.weight for each in network.modules() if isinstance(each, torch.nn.Embedding)}
            for weights in set(network.parameters()) - tables:
                self._first[weights] = weights.detach().cpu().clone()
                weights.requires_grad_()

    def layers(self) -> Iterator[Tensor]:
        return (
            each for network in self._networks.values() for each in network.parameters() if each.requires_grad
        )

    @property
    def threads(self) -> int:
        return min(torch.get_num_threads(), MOST_THREADS) if self._device == "cpu" else 1

    def parts_of_batch(self, batch: list[int], passages: Sequence[Passage]) -> Iterator[list[int]]:
        """Texts of like length, which need little padding, in enough parts for every thread."""
        sizes = {at: min(len(passages[at].text), LONGEST_TEXT) + 1 for at in batch}
        shared = min(CPU_CHARACTERS, sum(sizes.values()) // max(2, self.threads))
        most = shared if self._device == "cpu" else GPU_CHARACTERS
        return chunks(sorted(batch, key=sizes.__getitem__, reverse=True), most, sizes.__getitem__)

    def add_gradient(self, passages: list[Passage], targets: Ragged) -> None:
        if not self._encoder.by_word:
            passages = [Passage(passage.text[:LONGEST_TEXT]) for passage in passages]
        scores = (rows := self._rows(passages)) @ self.weights[:-1] + self.weights[-1]
        vectors = Ragged.from_lengths(
            rows.detach().cpu().numpy(), [len(each.words) or 1 for each in passages]
        )
        scores.backward(self._tensor(self._current_student().errors(vectors, targets)))

    def result(self) -> Tuning:
        return Tuning(
            [self._shifts(self._networks.get(part)) for part in parts_of(self._encoder)],
            self._current_student(),
        )

    def _current_student(self) -> Any:
        weights = np.vstack([self.weights.detach().cpu().numpy(), self._start[len(self.weights) :]])
        return self._student.with_tensors({"weights": weights})

    def _shifts(self, network: Network | None) -> dict[str, np.ndarray]:
        """Small beside the weights, so half precision loses nothing."""
        return {
            name: (weights.detach().cpu() - self._first[weights]).half().numpy()
            for name, weights in (network.named_parameters() if network else ())
            if weights.requires_grad
        }

    def _rows(self, passages: list[Passage]) -> Tensor:
        """As the encoder and the transform give them."""
        body = (
            torch.hstack([self._columns(part, passages) for part in parts_of(self._encoder)]) - self._centre
        )
        body = body * self._weighting if self._weighting.ndim == 1 else body @ self._weighting
        if self._length:
            body = self._length * torch.nn.functional.normalize(body, dim=1)
        if not self._encoder.flags:
            return body
        flags = np.vstack([shape_flags(word_texts(passage)) for passage in passages])
        return torch.hstack([body, self._tensor(flags)])

    def _columns(self, part: Encoder, passages: list[Passage]) -> Tensor:
        if (network := self._networks.get(part)) is None:
            return self._tensor(part.encode(passages).values[:, : -part.flags or None])
        return network.vectors(passages, partial(self._read, network))

    def _read(self, network: Network, windows: list[Window]) -> Iterator[tuple[int, Tensor]]:
        is_half = self._precision == torch.bfloat16
        with torch.autocast(self._device, torch.bfloat16) if is_half else nullcontext():
            return enumerate(network.run(windows, max(map(len, windows))))

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self._device)
