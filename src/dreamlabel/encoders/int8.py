"""A model's linear layers as products of 8-bit integers, if a trial shows that the model bears it."""

from collections.abc import Callable
from contextlib import ExitStack

import numpy as np
import torch

from dreamlabel.chain.kernel import kernel

# Varied in script, case and tone, since they must show which columns run large.
TRIAL_TEXTS = (
    "Where is my parcel?",
    "The court in Geneva ruled on 3 May 2019 that Norte AG must repay $1,200 to each of its 54 clients.",
    "lol this phone is sooo bad :( never again!!! #fail @shop",
    "A slow, tender film; its last hour is worth the wait, though the music never lets up.",
    "El pedido llegó tarde y nadie respondió a mis mensajes.",
    "Die Zellen bilden das Protein IL-2 nur nach einer Reizung.",
    "Поезд в Казань отменили. 明天的会议改到下午三点。",
    "ok",
)
MOST_ERROR = 0.07  # as a share of the spread of the trial's vectors
_TOP = 127
_TINY = 1e-6


def quantise(model: torch.nn.Module, trial: Callable[[], np.ndarray]) -> bool:
    """Switch a float32 model to int8, unless that moves the vectors of `trial` too far. Whether it did."""
    peaks: dict[torch.nn.Linear, torch.Tensor] = {}

    def note_peaks(layer: torch.nn.Linear, inputs: tuple[torch.Tensor]) -> None:
        found = inputs[0].reshape(-1, layer.in_features).abs().amax(dim=0)
        peaks[layer] = found.maximum(peaks.get(layer, found))

    with ExitStack() as hooks:
        for layer in model.modules():
            if type(layer) is torch.nn.Linear:
                hooks.enter_context(layer.register_forward_pre_hook(note_peaks))
        exact = trial()
    for layer, found in peaks.items():
        layer.forward = int8_linear(layer, found)
    if np.linalg.norm(trial() - exact) < MOST_ERROR * np.linalg.norm(exact - exact.mean(axis=0)):
        return True
    for layer in peaks:
        del layer.forward
    return False


@torch.inference_mode()
def int8_linear(layer: torch.nn.Linear, peaks: torch.Tensor) -> Callable[[torch.Tensor], torch.Tensor]:
    """The layer, with a scale for each row of weights and each row of input: none is shared by two texts.

    `peaks` are the input columns' usual extremes. A column that runs large is shrunk and its weights are
    grown to match, so that the two share the rounding error (SmoothQuant, Xiao et al. 2023).
    """
    shrink = (layer.weight.abs().amax(dim=0).clamp(min=_TINY) / peaks.clamp(min=1e-3)).sqrt()
    weights = layer.weight / shrink
    scales = weights.abs().amax(dim=1).clamp(min=_TINY) / _TOP
    codes = (weights / scales[:, None]).round().to(torch.int8).T.contiguous()
    bias = torch.zeros_like(scales) if layer.bias is None else layer.bias.detach()
    by_input, by_output = shrink.numpy(), torch.stack([scales, scales * codes.sum(dim=0), bias]).numpy()

    def forward(states: torch.Tensor) -> torch.Tensor:
        rows, steps, middles = _round_rows(states.contiguous().numpy().reshape(-1, len(by_input)), by_input)
        # The sums are exact. torch.ao.quantization, the public way to them, is deprecated.
        sums = torch._int_mm(torch.from_numpy(rows), codes).numpy()
        _rescale(sums, steps, middles, *by_output)
        return torch.from_numpy(sums.view(np.float32).reshape(*states.shape[:-1], -1))

    return forward


@kernel
def _round_rows(states: np.ndarray, shrink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """states[r] * shrink ≈ middles[r] + steps[r] * codes[r]. After GELU a row is far from centred on 0."""
    count, width = states.shape
    codes = np.empty((count, width), np.int8)
    steps, middles = np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(count):
        # The extremes, 0 included, are found on the floats' bits: only a search of integers is vectorised.
        signed, unsigned = np.int32(0), np.uint32(1 << 31)
        for column in range(width):
            value = np.float32(states[row, column] * shrink[column])
            signed, unsigned = max(signed, value.view(np.int32)), max(unsigned, value.view(np.uint32))
        low, high = np.uint32(unsigned).view(np.float32), np.int32(signed).view(np.float32)
        middle, step = np.float32((low + high) / 2), np.float32(max(float(high - low), _TINY) / (2 * _TOP))
        middles[row], steps[row], per_step = middle, step, np.float32(1) / step
        for column in range(width):
            codes[row, column] = np.int32(np.rint((states[row, column] * shrink[column] - middle) * per_step))
    return codes, steps, middles


@kernel
def _rescale(
    sums: np.ndarray,
    steps: np.ndarray,
    middles: np.ndarray,
    scales: np.ndarray,
    totals: np.ndarray,
    bias: np.ndarray,
) -> None:
    """Overwrite each int32 sum with the bits of its float32 result, which saves a second array."""
    for row in range(len(sums)):
        step, middle = steps[row], middles[row]
        for column in range(len(scales)):
            value = np.float32(sums[row, column]) * step * scales[column] + middle * totals[column]
            sums[row, column] = np.float32(value + bias[column]).view(np.int32)
