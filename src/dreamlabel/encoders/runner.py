"""A network at its quickest on this machine: the device, the type of its numbers, and its batches."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from threading import Barrier
from typing import Any

import numpy as np
import torch

from dreamlabel.core.items import Passage
from dreamlabel.encoders.network import Network, Window

BATCH_PIECES = 1024
INT8_BATCH_PIECES = 512  # as quick on one thread, and shared more evenly among several
PAD_STEP = 8


def choose_device() -> tuple[str, Any]:
    """Where to compute, and in which floating type. Emulated bfloat16 is slower than float32."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if is_native else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    abilities = torch.cpu.get_capabilities()
    # Intel's vector units multiply bfloat16 more slowly than float32; only its matrix units gain.
    is_intel = "intel" in str(abilities.get("cpu_name")).lower()
    is_native = any(map(abilities.get, ["amx_bf16"] if is_intel else ["avx512_bf16", "bf16"]))
    return "cpu", torch.bfloat16 if is_native else torch.float32


class Runner:
    """It takes the network over."""

    def __init__(self, network: Network, *, float32_only: bool) -> None:
        self.network, (self._device, self.precision) = network, choose_device()
        if float32_only:
            self.precision = torch.float32
        elif self._device == "cpu" and self._try_int8():
            self.precision = torch.int8
        if self.precision == torch.bfloat16:
            network.model.to(self.precision)
        network.to(self._device)

    def vectors(self, passages: Sequence[Passage]) -> np.ndarray:
        with torch.inference_mode():
            return self.network.vectors(passages, self._read).cpu().numpy()

    def _try_int8(self) -> bool:
        """On one thread, so that the weights are rounded alike however many there are."""
        from dreamlabel.encoders import int8  # it loads numba and ONNX Runtime, which no other type needs

        with side_by_side(torch.get_num_threads()) as spread:
            return all(spread(int8.quantise, [self.network.model], [lambda: int8.trial(self.network)]))

    def _read(self, windows: list[Window]) -> Iterator[tuple[int, torch.Tensor]]:
        threads = torch.get_num_threads() if self._device == "cpu" else 1
        batches = list(self._batches(windows, threads))
        with side_by_side(threads) as spread:
            results = list(spread(self._run, ([windows[index] for index in batch] for batch in batches)))
        for batch, outputs in zip(batches, results, strict=True):
            yield from zip(batch, outputs, strict=True)

    def _batches(self, windows: list[Window], threads: int) -> Iterator[list[int]]:
        """Windows of one padded length, in enough batches for every thread. The short ones fill the end."""
        lengths = [self._padded(window) for window in windows]
        limit = INT8_BATCH_PIECES if self.precision == torch.int8 else BATCH_PIECES
        most = min(limit, sum(lengths) // threads)
        order = sorted(range(len(windows)), key=lengths.__getitem__, reverse=True)
        for length, group in groupby(order, key=lengths.__getitem__):
            alike, size = list(group), max(1, most // length)
            for start in range(0, len(alike), size):
                yield alike[start : start + size]

    def _padded(self, window: Window) -> int:
        """A length that depends on the window alone, so that its neighbours cannot change it."""
        # At least one pad where there is room: a batch with none takes another attention kernel.
        return min(len(window) // PAD_STEP * PAD_STEP + PAD_STEP, self.network.pieces.longest)

    def _run(self, windows: list[Window]) -> list[torch.Tensor]:
        with torch.inference_mode():
            return self.network.run(windows, self._padded(windows[0]))


@contextmanager
def side_by_side(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that gives each call one thread.

    torch's own threads share every operation and spin until all have finished it. That is many times
    slower when another program holds a core.
    """
    usual = torch.get_num_threads()
    if threads == 1:
        yield map
        return
    pool, all_started = ThreadPoolExecutor(threads), Barrier(threads)

    def work_alone(_: int) -> None:
        torch.get_num_threads()  # a thread's first use of torch gives it the default
        torch.set_num_threads(1)
        all_started.wait()

    try:
        list(pool.map(work_alone, range(threads)))
        torch.set_num_threads(usual)  # the last setting is that default, also for the host's threads
        yield pool.map
    finally:
        all_started.abort()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(usual)  # Ctrl-C may have come before
