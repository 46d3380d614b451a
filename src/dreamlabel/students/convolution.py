"""The document CNN's arithmetic, in torch. Texts lie end to end, each followed by one row of zeros."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch.nn import functional

from dreamlabel.core.ragged import Ragged


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums depend on how many threads share them, and these are too small to gain from more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def represent(filters: np.ndarray, words: Ragged) -> np.ndarray:
    return _hidden(torch.tensor(filters), words).numpy()


def loss_and_slopes(
    layers: Sequence[np.ndarray], level: np.ndarray, words: Ragged, truth: np.ndarray, is_multilabel: bool
) -> tuple[float, list[np.ndarray]]:
    """The mean cross entropy of (h - mean h) @ weights + level, and its gradient for filters and weights."""
    entropy = functional.binary_cross_entropy_with_logits if is_multilabel else functional.cross_entropy
    with torch.enable_grad():
        filters, weights = (torch.tensor(layer, requires_grad=True) for layer in layers)
        hidden = _hidden(filters, words)
        logits = torch.addmm(torch.tensor(level, dtype=hidden.dtype), hidden - hidden.mean(dim=0), weights)
        loss = entropy(logits, torch.tensor(truth, dtype=logits.dtype), reduction="sum") / len(truth)
        return loss.item(), [slope.numpy() for slope in torch.autograd.grad(loss, [filters, weights])]


def _hidden(filters: torch.Tensor, words: Ragged) -> torch.Tensor:
    """h = mean over t of relu([x(t-1), x(t), x(t+1), 1] @ filters), for t over a text's own words."""
    rows, width = words.values.shape
    padded = functional.pad(torch.from_numpy(words.values), (0, 0, 1, 1))
    windows = padded.as_strided((rows, 3 * width), (width, 1))
    active = torch.addmm(filters[-1], windows, filters[:-1]).relu_()
    # The rows of padding are summed into a spare text.
    owners = words.owners.copy()
    owners[words.offsets[1:] - 1] = len(words)
    sums = active.new_zeros(len(words) + 1, active.shape[1]).index_add_(0, torch.from_numpy(owners), active)
    return sums[:-1] / torch.from_numpy(words.lengths - 1)[:, None]
