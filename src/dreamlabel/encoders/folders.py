"""The files of a pretrained model."""

import hashlib
import os
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError

WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_FIRST_FILES = (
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
_LAYER_FILES = (
    f"*{layer}/{file}" for layer in ("Dense", "LayerNorm") for file in ("config.json", WEIGHTS[0])
)
# For each recipe, everything that can change a vector: what is downloaded, and what a digest covers.
MODEL_FILES = {1: _FIRST_FILES, 2: (*_FIRST_FILES, "config_sentence_transformers.json", *_LAYER_FILES)}


_ADVICE = "Name another model, or use `--encoder offline`, which needs none."


class UnusableEncoder(DreamlabelError):
    def for_a_model(self) -> str:
        """The message where the encoder is settled, and no other can be named."""
        return str(self).removesuffix(_ADVICE) + (
            "The model reads no other. Make it available here, or run `dreamlabel package` where it is: "
            "a package needs no network."
        )

    def for_a_project(self, changing: str) -> str:
        """The message of a command that takes no encoder. The command `changing` does."""
        return (
            f"{str(self).removesuffix(_ADVICE)}Make it available, or name another: {changing} --encoder NAME."
        )


def unusable(name: str, cause: str) -> DreamlabelError:
    return UnusableEncoder(f"cannot use the encoder {name}: {cause}. {_ADVICE}")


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


def model_files(folder: Path, recipe: int) -> list[Path]:
    return sorted({path for pattern in MODEL_FILES[recipe] for path in folder.glob(pattern)}, key=str)


def digest(folder: Path, recipe: int, *, expected: str | None) -> str:
    """Depends on the model's files alone, not on where they lie or when they were written."""
    whole = hashlib.sha256()
    try:
        for path in model_files(folder, recipe):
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
