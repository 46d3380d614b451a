"""The policy network, in torch: the CNNs that finish a state vector, and the scorer that reads it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from dreamlabel.core.ragged import Ragged
from dreamlabel.policies.paper.layout import ENTROPY_WINDOWS, FIRST_LAYER, LIFTED, WORD_WINDOWS
from dreamlabel.policies.paper.states import State, count_of, joined
from dreamlabel.students.convolution import one_thread

if TYPE_CHECKING:
    from dreamlabel.policies.paper.weights import Weights

RATE, DROPOUT = 1e-3, 0.5
_BLOCK = 256  # candidates scored at a time


class Network:
    """It learns in place, on its own copy of the weights."""

    def __init__(self, weights: "Weights") -> None:
        self._start, self.layout = weights, weights.layout
        self.layers = {
            name: torch.tensor(layer, requires_grad=True) for name, layer in weights.layers.items()
        }

    def weights(self) -> "Weights":
        layers = {name: layer.detach().numpy().copy() for name, layer in self.layers.items()}
        return replace(self._start, layers=layers)

    def values(self, state: State) -> np.ndarray:
        """(candidates, outputs), with no dropout."""
        blocks = (
            {part: entries[start : start + _BLOCK] for part, entries in state.items()}
            for start in range(0, count_of(state), _BLOCK)
        )
        with one_thread(), torch.no_grad():
            return np.concatenate([self.outputs(block).numpy() for block in blocks]).astype(float)

    def scores(self, state: State) -> np.ndarray:
        return self.values(state)[:, 0]

    def imitate(self, states: Sequence[State], actions: Sequence[int], rng: np.random.Generator) -> None:
        """A step up the mean log Pr(action). A set's candidates share a dropout mask, to be judged alike."""
        counts, width = [count_of(state) for state in states], self.layout.layers[FIRST_LAYER][1]
        kept = np.repeat(rng.random((len(states), width)) >= DROPOUT, counts, axis=0)
        with one_thread():
            scores = self.outputs(joined(states), _tensor(kept / (1 - DROPOUT)))[:, 0]
            self._descend(surprises(scores, counts, actions).mean())

    def reinforce(self, states: Sequence[State], actions: Sequence[int], advantages: np.ndarray) -> None:
        """A step up the mean of advantage * log Pr(action)."""
        with one_thread():
            scores = self.outputs(joined(states))[:, 0]
            losses = surprises(scores, [count_of(state) for state in states], actions)
            self._descend((_tensor(advantages) * losses).mean())

    def regress(self, state: State, actions: Sequence[int], targets: np.ndarray) -> None:
        """A step down the mean of (Q(s, a) - target)^2."""
        with one_thread():
            taken = self.outputs(state)[torch.arange(len(actions)), torch.tensor(actions)]
            self._descend(functional.mse_loss(taken, _tensor(targets)))

    def outputs(self, state: State, mask: torch.Tensor | None = None) -> torch.Tensor:
        first = _affine(self.vectors(state), self.layers[FIRST_LAYER])
        if "scorer.last" not in self.layers:
            return first
        return _affine(first.relu() if mask is None else first.relu() * mask, self.layers["scorer.last"])

    def vectors(self, state: State) -> torch.Tensor:
        """The state vectors, (candidates, values)."""
        return torch.cat([self._encode(part, state[part]) for part in self.layout.parts], dim=1)

    def _encode(self, part: str, entries: Any) -> torch.Tensor:
        layers = self.layers
        if part == "words":
            return _strongest(entries, {span: layers[f"words.{span}"] for span in WORD_WINDOWS})
        if part == "entropies":
            filters = {span: self._entropy_filters(span) for span in ENTROPY_WINDOWS}
            return _strongest([entropies[:, None] for entropies in entries], filters)
        if part in ("marginals", "answers"):
            return (_tensor(entries) @ layers["labels.lift"]).flatten(1) @ layers["labels.filters"]
        return _tensor(entries)

    def _entropy_filters(self, span: int) -> torch.Tensor:
        """The map from 1 to LIFTED and the filters after it, multiplied out once and not for every word."""
        layer = self.layers[f"entropies.{span}"]
        slopes, offsets = (self.layers["entropies.lift"] @ layer[:-1].view(span, LIFTED, -1)).unbind(1)
        return torch.vstack([slopes, offsets.sum(0) + layer[-1]])

    @cached_property
    def _optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.layers.values(), RATE, fused=True)

    def _descend(self, loss: torch.Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()


def surprises(scores: torch.Tensor, counts: Sequence[int], actions: Sequence[int]) -> torch.Tensor:
    """-log Pr(action) for each set of candidates, with Pr the softmax of the set's scores."""
    table = pad_sequence(scores.split(list(counts)), batch_first=True, padding_value=-np.inf)
    return functional.cross_entropy(table, torch.tensor(actions), reduction="none")


def _strongest(texts: Sequence[np.ndarray], filters: dict[int, torch.Tensor]) -> torch.Tensor:
    """Each filter's ReLU, at its highest over a text's windows. A short text has one, filled with zeros.

    The texts lie end to end, so that one long text does not make the others pay for its length.
    """
    lengths, width = np.array([len(text) for text in texts]), texts[0].shape[1]
    rooms = np.maximum(lengths, max(filters))
    starts, strung = np.cumsum(rooms) - rooms, np.zeros((rooms.sum(), width), np.float32)
    for start, text in zip(starts, texts, strict=True):
        strung[start : start + len(text)] = text
    peaks = []
    for span, layer in filters.items():
        counts = np.maximum(lengths - span + 1, 1)
        own = Ragged.from_lengths(np.arange(counts.sum()), counts)
        firsts = own.values + (starts - own.offsets[:-1])[own.owners]
        windows = strung[firsts[:, None] + np.arange(span)].reshape(len(firsts), -1)
        responses = _affine(torch.from_numpy(windows), layer)
        rows, offsets = torch.from_numpy(own.values), torch.from_numpy(own.offsets[:-1])
        peaks.append(functional.embedding_bag(rows, responses, offsets, mode="max"))
    return torch.cat(peaks, dim=1).relu()


def _affine(rows: torch.Tensor, layer: torch.Tensor) -> torch.Tensor:
    return torch.addmm(layer[-1], rows, layer[:-1])


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.array(values, np.float32))
