"""A pretrained network as an ONNX file, from windows of one length to their outputs.

The numbers stay float32. Rounded to int8 they are twice as quick, but change some labels in every hundred.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders.folders import first_line
from dreamlabel.encoders.network import Network, quiet
from dreamlabel.encoders.onnx_runtime import OPSET
from dreamlabel.models.package.predict import open_graph

MOST_ERROR = 1e-3  # as a share of the outputs' length


def write_encoder(network: Network, file: Path) -> None:
    """With ONNX Runtime's own attention, which is quicker, unless the network needs masks in it."""
    shortest = network.pieces.longest - network.pieces.room + 1
    trials = [_windows(network, 3, shortest), _windows(network, 1, network.pieces.longest)]
    with torch.no_grad():
        expected = [network(windows).numpy() for windows in trials]
    for is_fused in True, False:
        try:
            _export(network, file, _windows(network, 2, min(shortest + 4, network.pieces.longest)), is_fused)
            graph = open_graph(file)
            found = [graph.run(None, {"pieces": windows.numpy()})[0] for windows in trials]
        except OSError:
            raise
        except Exception as error:  # the libraries share no error class
            fault = first_line(error)
            continue
        if all(map(_is_near, found, expected)):
            return
        fault = "it gives other vectors there"
    raise DreamlabelError(
        f"the encoder {network.name} cannot be turned into ONNX ({fault}). `dreamlabel serve` runs any model."
    )


def _is_near(found: np.ndarray, exact: np.ndarray) -> bool:
    is_alike = found.shape == exact.shape
    return is_alike and bool(np.linalg.norm(found - exact) <= MOST_ERROR * np.linalg.norm(exact))


def _windows(network: Network, count: int, length: int) -> Tensor:
    pieces = network.pieces
    inside = length - len(pieces.opening) - len(pieces.closing)
    drawn = np.random.default_rng(0).integers(pieces.tokenizer.get_vocab_size(), size=(count, inside))
    return torch.tensor([pieces.window(row) for row in drawn.tolist()])


def _export(network: Network, file: Path, example: Tensor, is_fused: bool) -> None:
    with _hushed():
        program = torch.onnx.export(
            _Exported(network, is_fused).eval(),
            (example,),
            input_names=["pieces"],
            output_names=["vectors"],
            dynamic_shapes=({0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC},),
            opset_version=OPSET,
            verbose=False,
        )
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()  # stack traces, with this machine's paths
        program.save(file)  # weights of over 2 GB go to a file beside it


class _Exported(nn.Module):
    def __init__(self, network: Network, is_fused: bool) -> None:
        super().__init__()
        self.network, self.is_fused = network, is_fused

    def forward(self, pieces: Tensor) -> Tensor:
        with _FusedAttention() if self.is_fused else nullcontext():
            return self.network(pieces)


class _FusedAttention(TorchFunctionMode):
    def __torch_function__(self, function: Callable, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_attention = function is nn.functional.scaled_dot_product_attention
        return (_attention if is_attention else function)(*args, **kwargs or {})


def _attention(
    query: Tensor, key: Tensor, value: Tensor, *_: Any, scale: float | None = None, **__: Any
) -> Tensor:
    """Every piece sees every other. (windows, heads, pieces, size) in and out."""
    count, heads, length, size = query.shape
    flat = [each.transpose(1, 2).reshape(count, length, heads * size) for each in (query, key, value)]
    mixed = torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        flat,
        {"num_heads": heads, "scale": scale or size**-0.5},
        dtype=query.dtype,
        shape=flat[0].shape,
        version=1,
    )
    return mixed.view(count, length, heads, size).transpose(1, 2)


@contextmanager
def _hushed() -> Iterator[None]:
    """The exporter logs what it skips, and prints whole graphs when it fails."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with quiet(), redirect_stderr(StringIO()):
            yield
    finally:
        logging.disable(before)
