"""The only module that touches transformers: word pieces in, hidden states out."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from threading import Barrier
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.folders import SentenceSettings, first_line, unusable
from dreamlabel.encoders.windows import POOLINGS

WORD_LAYERS = 6
WORD_WINDOW = 256
DOCUMENT_WINDOW = 512  # unless the model states its own
BATCH_PIECES = 1024
INT8_BATCH_PIECES = 512  # as quick on one thread, and shared more evenly among several
PAD_STEP = 8
_LOCAL = {"local_files_only": True, "trust_remote_code": False}


def choose_device() -> tuple[str, Any]:
    """Where to compute, and in which type. Emulated bfloat16 or int8 is slower than float32."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if is_native else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    abilities = torch.cpu.get_capabilities()
    # Intel's vector units multiply bfloat16 more slowly than float32; only its matrix units gain.
    is_intel = "intel" in str(abilities.get("cpu_name")).lower()
    if any(map(abilities.get, ["amx_bf16"] if is_intel else ["avx512_bf16", "bf16"])):
        return "cpu", torch.bfloat16
    # Short of oneDNN and VNNI, torch multiplies integers in a plain loop. `_int_mm` is private and may go.
    if (
        abilities.get("avx512_vnni")
        and torch.backends.mkldnn.is_available()
        and torch.backends.mkldnn.enabled
        and hasattr(torch, "_int_mm")
    ):
        return "cpu", torch.int8
    return "cpu", torch.float32


class Transformer:
    """A model and its tokenizer. A window holds up to `room` pieces between the special ones."""

    def __init__(self, folder: Path, name: str, *, by_word: bool, float32_only: bool = False) -> None:
        self._name, self._by_word = name, by_word
        self._device, wanted = choose_device()
        self.precision = torch.float32 if float32_only or wanted == torch.int8 else wanted
        try:
            with _quiet():
                self._load_model(folder, by_word)
                self._load_tokenizer(folder, by_word)
                self.width = next(self.read([np.array([self._unknown])]))[1].shape[1]
                if wanted == torch.int8 and not float32_only:
                    self._try_int8()
        except DreamlabelError:
            raise
        except Exception as error:  # the libraries share no error class for a damaged or unfit model
            raise unusable(name, f"it does not load ({first_line(error)})") from error

    def _load_model(self, folder: Path, by_word: bool) -> None:
        config = AutoConfig.from_pretrained(folder, **_LOCAL)
        if config.is_encoder_decoder:
            raise unusable(self._name, f"it is a {config.model_type} model, not a BERT-like one")
        if by_word:
            layers = config.num_hidden_layers
            config.num_hidden_layers = min(layers, max(WORD_LAYERS, layers // 2))
        model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=self.precision,
            use_safetensors=True,
            output_loading_info=True,
            **_LOCAL,
        )
        # transformers fills missing weights with random ones. Only the pooler's are never used.
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise unusable(self._name, f"its weights lack {missing[0]}")
        self._model = model.to(self._device).eval()

    def _load_tokenizer(self, folder: Path, by_word: bool) -> None:
        # Byte-level tokenizers mark the start of a word by the space before it.
        spacing = {"add_prefix_space": True} if by_word else {}
        tokenizer = AutoTokenizer.from_pretrained(folder, **spacing, **_LOCAL)
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        self._padding = tokenizer.pad_token_id or 0
        self._unknown = tokenizer.unk_token_id or 0
        example = self._tokenizer.encode("a")
        inside = [at for at, sequence in enumerate(example.sequence_ids) if sequence is not None]
        self.opening, self._closing = example.ids[: inside[0]], example.ids[inside[-1] + 1 :]

        settings = SentenceSettings.read(folder)
        if strange := set(settings.pooling) - set(POOLINGS):
            raise unusable(self._name, f"its pooling mode {strange.pop()!r} is unknown")
        self.pooling, self._lower_case = settings.pooling, settings.lower_case
        wanted = min(WORD_WINDOW if by_word else DOCUMENT_WINDOW, tokenizer.model_max_length)
        if settings.longest and not by_word:
            wanted = settings.longest
        self._longest = min(wanted, self._positions() or wanted)
        self.room = self._longest - len(self.opening) - len(self._closing)
        if self.room < 1:
            raise unusable(self._name, f"its window of {self._longest} pieces has no room for text")
        if self._tokenizer.get_vocab_size() > self._model.config.vocab_size:
            raise unusable(self._name, "its tokenizer has more pieces than its weights")

    def _try_int8(self) -> None:
        """On one thread, so that the weights are rounded alike however many there are."""
        from dreamlabel.encoders import int8  # it loads numba, which no other type needs

        with _side_by_side(torch.get_num_threads()) as spread:
            if all(spread(int8.quantise, [self._model], [lambda: self._trial(int8.TRIAL_TEXTS)])):
                self.precision = torch.int8

    def _trial(self, texts: Sequence[str]) -> np.ndarray:
        """Vectors like those that will be asked for: one for each piece, or for each text."""
        windows = [self.text_pieces(text)[: self.room] for text in texts]
        states = [rows for window in windows for rows in self._run([window])]
        if self._by_word:
            return np.vstack(states)
        pooled = np.array([self.pooled(rows) for rows in states])
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)

    def pooled(self, states: np.ndarray) -> np.ndarray:
        """A window's states as one vector."""
        return np.concatenate([POOLINGS[mode](states) for mode in self.pooling])

    def _positions(self) -> int:
        """How many pieces the model can place, or 0 if it has no limit."""
        table = getattr(getattr(self._model, "embeddings", None), "position_embeddings", None)
        reserved = getattr(table, "padding_idx", None)  # RoBERTa counts positions from after this one
        positions = max(getattr(self._model.config, "max_position_embeddings", 0), 0)
        return positions if reserved is None else positions - reserved - 1

    def text_pieces(self, text: str) -> np.ndarray:
        return np.array(self._pieces(text.strip()), np.int64)

    def word_pieces(self, words: Sequence[str]) -> Ragged:
        """Each word's pieces. A word that the tokenizer drops gets the unknown piece."""
        known = {word: self._pieces(word) or [self._unknown] for word in set(words)}
        pieces = np.array([piece for word in words for piece in known[word]], np.int64)
        return Ragged.from_lengths(pieces, [len(known[word]) for word in words])

    def _pieces(self, text: str) -> list[int]:
        text = text.encode("utf-8", "replace").decode()  # the tokenizer refuses lone surrogates
        return self._tokenizer.encode(
            text.lower() if self._lower_case else text, add_special_tokens=False
        ).ids

    def read(self, windows: Sequence[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
        """Each window's index and float32 states, those of the special pieces included."""
        threads = torch.get_num_threads() if self._device == "cpu" else 1
        batches = list(self._batches(windows, threads))
        with _side_by_side(threads) as spread:
            results = spread(self._run, ([windows[index] for index in batch] for batch in batches))
            for batch, states in zip(batches, results, strict=True):
                yield from zip(batch, states, strict=True)

    def _batches(self, windows: Sequence[np.ndarray], threads: int) -> Iterator[list[int]]:
        """Windows of one padded length, in enough batches for every thread. The short ones fill the end."""
        lengths = [self._padded(window) for window in windows]
        limit = INT8_BATCH_PIECES if self.precision == torch.int8 else BATCH_PIECES
        most = min(limit, sum(lengths) // threads)
        order = sorted(range(len(windows)), key=lengths.__getitem__, reverse=True)
        for length, group in groupby(order, key=lengths.__getitem__):
            alike, size = list(group), max(1, most // length)
            for start in range(0, len(alike), size):
                yield alike[start : start + size]

    def _padded(self, window: np.ndarray) -> int:
        """A length that depends on the window alone, so that its neighbours cannot change it."""
        length = len(self.opening) + len(window) + len(self._closing)
        # At least one pad where there is room: a batch with none takes another attention kernel.
        return min(length // PAD_STEP * PAD_STEP + PAD_STEP, self._longest)

    def _run(self, windows: list[np.ndarray]) -> list[np.ndarray]:
        batch = [[*self.opening, *window, *self._closing] for window in windows]
        pieces = np.full((len(batch), self._padded(windows[0])), self._padding, np.int64)
        mask = np.zeros_like(pieces)
        for row, window in enumerate(batch):
            pieces[row, : len(window)], mask[row, : len(window)] = window, 1
        with torch.inference_mode():
            output = self._model(
                input_ids=torch.from_numpy(pieces).to(self._device),
                attention_mask=torch.from_numpy(mask).to(self._device),
            )
            states = output.last_hidden_state.float().cpu().numpy()
        return [rows[: len(window)] for rows, window in zip(states, batch, strict=True)]


@contextmanager
def _side_by_side(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that gives each call one thread.

    torch's own threads share every operation and spin until all have finished it. That is many times
    slower when another program holds a core.
    """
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
        torch.set_num_threads(threads)  # the last setting is that default, also for the host's threads
        yield pool.map
    finally:
        all_started.abort()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)  # Ctrl-C may have come before


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back load reports and bars, and leave the host program's settings as they were."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.CRITICAL)
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
