"""The default word vectors: a BERT's input embeddings, reduced by PCA. A word is the mean of its pieces."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.cache import cached_arrays
from dreamlabel.encoders.defaults import WORD_VECTORS
from dreamlabel.encoders.folders import first_line, unusable
from dreamlabel.encoders.static import unit_scale

WIDTH, WIDEST = 40, 768
_BLOCK = 8192


class PieceTable:
    def __init__(self, commit: str, width: int, fetch: Callable[[], Path]) -> None:
        self._commit, self._width, self._fetch = commit, width, fetch

    def __call__(self, words: list[str]) -> np.ndarray:
        tokenizer, table = self._loaded
        # The tokenizer refuses lone surrogates.
        whole = (word.encode(errors="replace").decode() for word in words)
        found = (tokenizer.encode(word, add_special_tokens=False) for word in whole)
        unknown = [tokenizer.token_to_id("[UNK]")]
        pieces = Ragged.stack([np.array(each.ids or unknown) for each in found])
        return pieces.like(table[pieces.values].astype(np.float32)).mean()

    @cached_property
    def _loaded(self) -> tuple[Any, np.ndarray]:
        from tokenizers import Tokenizer

        folder = self._fetch()
        try:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            key = WORD_VECTORS, self._commit, self._width
            table = cached_arrays(key, lambda: {"table": self._reduced(folder)})["table"]
        except Exception as error:  # the libraries share no error class for a damaged model
            raise unusable(WORD_VECTORS, f"it does not load ({first_line(error)})") from error
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text
        return tokenizer, table

    def _reduced(self, folder: Path) -> np.ndarray:
        with safe_open(folder / "model.safetensors", "np") as weights:
            names = weights.keys()
            name = next(name for name in names if name.endswith("word_embeddings.weight"))
            table = weights.get_tensor(name)
        return unit_scale(principal_components(table, self._width))


def principal_components(table: np.ndarray, width: int) -> np.ndarray:
    """In float64 and with a fixed sign, so that a saved model finds the same axes on another machine."""
    centre = table.mean(axis=0, dtype=np.float64)
    blocks = np.array_split(table, len(table) // _BLOCK + 1)
    scatter = sum(centred.T @ centred for centred in (block - centre for block in blocks))
    axes = np.linalg.eigh(scatter)[1][:, ::-1][:, :width]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return np.concatenate([(block - centre) @ axes for block in blocks])
