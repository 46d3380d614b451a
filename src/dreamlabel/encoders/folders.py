"""The files of a pretrained model."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError

WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
# Everything that can change a vector: what is downloaded, and what a digest covers.
MODEL_FILES = (
    *WEIGHTS,
    *VOCABULARIES,
    "model.safetensors.index.json",
    "config.json",
    "merges.txt",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "modules.json",
    "sentence_bert_config.json",
    "*Pooling/config.json",
)
_POOLING_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


def unusable(name: str, cause: str) -> DreamlabelError:
    return DreamlabelError(
        f"cannot use the encoder {name}: {cause}. Name another model, or use `--encoder offline`, "
        "which needs none."
    )


def first_line(error: Exception) -> str:
    """Another library's error, short enough to quote."""
    line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {line.rstrip('.')}"


def check_folder(folder: Path, name: str) -> None:
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's version raises for an unreadable path
        raise unusable(name, "there is no folder or file of that name")
    for patterns, cause in (
        (["config.json"], "it holds no model (no config.json)"),
        (WEIGHTS, "it has no model.safetensors, and weights in other formats can run code"),
        (VOCABULARIES, "it has no tokenizer (no tokenizer.json or vocabulary)"),
    ):
        if not any(path for pattern in patterns for path in folder.glob(pattern)):
            raise unusable(name, cause)


def digest(folder: Path, *, expected: str | None) -> str:
    """Depends on the model's files alone, not on where they lie or when they were written."""
    whole = hashlib.sha256()
    try:
        for path in sorted({path for pattern in MODEL_FILES for path in folder.glob(pattern)}, key=str):
            with path.open("rb") as file:
                whole.update(path.relative_to(folder).as_posix().encode())
                whole.update(hashlib.file_digest(file, "sha256").digest())
    except OSError as error:
        raise unusable(str(folder), f"{error.filename}: {error.strerror}") from error
    found = whole.hexdigest()[:32]
    if expected not in (None, found):
        raise DreamlabelError(
            f"the files of the encoder {folder} have changed since it was chosen, so its vectors would "
            "not fit. Put the earlier files back, or start again with these."
        )
    return found


@dataclass(frozen=True)
class SentenceSettings:
    """How sentence-transformers would make a document's vector from this folder."""

    pooling: tuple[str, ...]
    longest: int | None
    lower_case: bool

    @classmethod
    def read(cls, folder: Path) -> "SentenceSettings":
        general = _json(folder / "sentence_bert_config.json")
        pooling = _json(min(folder.glob("*Pooling/config.json"), default=folder / "1_Pooling/config.json"))
        switched_on = [mode for switch, mode in _POOLING_SWITCHES.items() if pooling.get(switch)]
        modes = pooling.get("pooling_mode") or switched_on or "mean"
        return cls(
            (modes,) if isinstance(modes, str) else tuple(modes),
            general.get("max_seq_length"),
            bool(general.get("do_lower_case")),
        )


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}
