"""A model's linear layers as products of 8-bit integers, if a trial shows that the model bears it."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper

from dreamlabel.chain.kernel import kernel
from dreamlabel.encoders.network import Network
from dreamlabel.encoders.onnx_runtime import IR_VERSION, OPSET, session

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
MOST_ERROR = 0.08  # as a share of the spread of the trial's vectors
_TOP = 127
_TINY = 1e-6


class Rounded(NamedTuple):
    """x @ weights ≈ (x * shrink) @ codes * scales."""

    shrink: np.ndarray  # (inputs,)
    codes: np.ndarray  # (inputs, outputs) of int8
    scales: np.ndarray  # (outputs,)

    @classmethod
    def of(cls, weights: np.ndarray, peaks: np.ndarray) -> Self:
        """`peaks` are the input columns' usual extremes.

        A column that runs large is shrunk and its weights are grown to match, so that the two share the
        rounding error (SmoothQuant, Xiao et al. 2023).
        """
        shrink = np.sqrt(np.abs(weights).max(axis=1).clip(_TINY) / peaks.clip(1e-3))
        grown = weights / shrink[:, None]
        # Without VNNI the processor adds each two neighbouring products in 16 bits, which must not overflow.
        pairs = np.abs(grown[:-1:2] + grown[1::2]).max(axis=0, initial=_TINY)
        scales = np.maximum(np.abs(grown).max(axis=0), pairs) / _TOP
        return cls(shrink, np.ascontiguousarray(np.rint(grown / scales), np.int8), scales)


def trial_windows(network: Network) -> list[list[int]]:
    return [network.pieces.of_text(text)[0][0][: network.pieces.longest] for text in TRIAL_TEXTS]


def as_compared(outputs: list[Any]) -> np.ndarray:
    """Like the vectors that will be asked for: one for each piece, or one of length 1 for each text."""
    rows = np.vstack(outputs)
    return rows if np.ndim(outputs[0]) > 1 else rows / np.linalg.norm(rows, axis=1, keepdims=True)


def trial(network: Network) -> np.ndarray:
    return as_compared([network.run([window], len(window))[0].numpy() for window in trial_windows(network)])


def error(found: np.ndarray, exact: np.ndarray) -> float:
    spread = float(np.linalg.norm(exact - exact.mean(axis=0)))
    return float(np.linalg.norm(found - exact)) / spread if spread else np.inf


def is_near(found: np.ndarray, exact: np.ndarray) -> bool:
    return error(found, exact) < MOST_ERROR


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
    if is_near(trial(), exact):
        return True
    for layer in peaks:
        del layer.forward
    return False


def int8_linear(layer: torch.nn.Linear, peaks: torch.Tensor) -> Callable[[torch.Tensor], torch.Tensor]:
    """The layer, with a scale for each row of weights and each row of input: none is shared by two texts."""
    shrink, codes, scales = Rounded.of(layer.weight.numpy().T, peaks.numpy())
    bias = np.zeros_like(scales) if layer.bias is None else layer.bias.numpy()
    product, totals = _product(codes), scales * codes.sum(axis=0, dtype=np.float32)

    def forward(states: torch.Tensor) -> torch.Tensor:
        rows, steps, lows = _round_rows(states.contiguous().numpy().reshape(-1, len(shrink)), shrink)
        [sums] = product.run(["sums"], {"rows": rows})
        _rescale(sums, steps, lows, scales, totals, bias)
        return torch.from_numpy(sums.view(np.float32).reshape(*states.shape[:-1], -1))

    return forward


def _product(codes: np.ndarray) -> Any:
    """rows @ codes, exactly. torch is as quick at this only with AVX-512."""
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", "codes"], ["sums"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, ["count", len(codes)])],
        [helper.make_tensor_value_info("sums", TensorProto.INT32, None)],
        [numpy_helper.from_array(codes, "codes")],
    )
    return session(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
    )


@kernel
def _round_rows(states: np.ndarray, shrink: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """states[r] * shrink ≈ lows[r] + steps[r] * codes[r]. After GELU a row is far from centred on 0."""
    count, width = states.shape
    codes = np.empty((count, width), np.uint8)
    steps, lows = np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(count):
        # The extremes, 0 included, are found on the floats' bits: only a search of integers is vectorised.
        signed, unsigned = np.int32(0), np.uint32(1 << 31)
        for column in range(width):
            value = np.float32(states[row, column] * shrink[column])
            signed, unsigned = max(signed, value.view(np.int32)), max(unsigned, value.view(np.uint32))
        low, high = np.uint32(unsigned).view(np.float32), np.int32(signed).view(np.float32)
        step = np.float32(max(float(high - low), _TINY) / 255)
        lows[row], steps[row], per_step = low, step, np.float32(1) / step
        for column in range(width):
            codes[row, column] = np.int32(np.rint((states[row, column] * shrink[column] - low) * per_step))
    return codes, steps, lows


@kernel
def _rescale(
    sums: np.ndarray,
    steps: np.ndarray,
    lows: np.ndarray,
    scales: np.ndarray,
    totals: np.ndarray,
    bias: np.ndarray,
) -> None:
    """Overwrite each int32 sum with the bits of its float32 result, which saves a second array."""
    for row in range(len(sums)):
        step, low = steps[row], lows[row]
        for column in range(len(scales)):
            value = np.float32(sums[row, column]) * step * scales[column] + low * totals[column]
            sums[row, column] = np.float32(value + bias[column]).view(np.int32)
