"""A model on disk: settings as JSON beside weights as safetensors. Opening one runs no code."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.files import is_vacant, staged
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task_with_scheme
from dreamlabel.students.base import Storable, Student, Syllabus
from dreamlabel.students.catalogue import Extra, StudentKind, get_student
from dreamlabel.students.transform import Transform

FORMAT_VERSION = 1
SETTINGS_FILE, WEIGHTS_FILE = "model.json", "weights.safetensors"
_MOST_FLAGS = 100  # columns that the transform passes by; an encoder has far fewer
_LONGEST_ROW = 1e6
_SYMBOLS_A_WORD = 3
_DAMAGE = (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError, SafetensorError)


@dataclass(frozen=True)
class ModelParts:
    task: str  # its full name
    labels: tuple[str, ...]
    encoder: str
    revision: str
    dimension: int
    transform: Transform
    kind: StudentKind
    student: Student


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would mix a model with other things."""
    if not is_vacant(folder) and not (folder / WEIGHTS_FILE).exists():
        raise DreamlabelError(f"{folder} exists and is not a dreamlabel model. Name a new folder.")


def write_model(folder: Path, parts: ModelParts) -> None:
    check_destination(folder)
    settings, weights = _packed(parts)
    with staged(folder / SETTINGS_FILE) as settings_draft, staged(folder / WEIGHTS_FILE) as weights_draft:
        weights_draft.write_bytes(weights)
        settings_draft.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", "utf-8")


def model_to_bytes(parts: ModelParts) -> bytes:
    """The two files in one piece: the settings on one line, then the weights."""
    settings, weights = _packed(parts)
    return json.dumps(settings).encode() + b"\n" + weights


def read_model(folder: Path) -> ModelParts:
    if not (folder / SETTINGS_FILE).is_file():
        raise DreamlabelError(f"{folder} is not a dreamlabel model: it has no {SETTINGS_FILE}.")
    with located(str(folder)), _noticing_damage():
        if not (folder / WEIGHTS_FILE).is_file():
            raise DreamlabelError(f"{WEIGHTS_FILE} is missing. Copy the whole folder, or train it again.")
        return _unpacked((folder / SETTINGS_FILE).read_bytes(), (folder / WEIGHTS_FILE).read_bytes())


def model_from_bytes(content: bytes) -> ModelParts:
    settings, _, weights = content.partition(b"\n")
    with _noticing_damage():
        return _unpacked(settings, weights)


def _packed(parts: ModelParts) -> tuple[dict[str, Any], bytes]:
    parts.kind.check_storable(get_task_with_scheme(parts.task))
    assert isinstance(parts.student, Storable)
    tensors = {f"student.{name}": tensor for name, tensor in parts.student.tensors().items()}
    tensors |= {"transform.centre": parts.transform.centre, "transform.weighting": parts.transform.weighting}
    # safetensors writes an array's memory as it lies, whatever its strides.
    weights = save({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()})
    settings = {
        "format": FORMAT_VERSION,
        "task": parts.task,
        "labels": parts.labels,
        "encoder": parts.encoder,
        "revision": parts.revision,
        "dimension": parts.dimension,
        "length": parts.transform.length,
        # A user's own classifier is saved only if it is linear, and then its weights are all that matters.
        "student": parts.kind.name if parts.kind.instance is None else "logistic",
        "weights_sha256": sha256(weights).hexdigest(),
    }
    return settings | {"settings_sha256": _digest(settings)}, weights


@contextmanager
def _noticing_damage() -> Iterator[None]:
    try:
        yield
    except DreamlabelError:
        raise
    except _DAMAGE as error:
        raise DreamlabelError(f"the model is damaged ({error!r}). Train it again.") from error


def _unpacked(settings_json: bytes, weights: bytes) -> ModelParts:
    settings = json.loads(settings_json)
    if settings["format"] > FORMAT_VERSION:
        raise DreamlabelError("the model was saved by a newer dreamlabel. Upgrade to open it.")
    if settings.pop("settings_sha256") != _digest(settings):
        raise DreamlabelError(f"{SETTINGS_FILE} was edited, and may not fit the weights. Train it again.")
    if sha256(weights).hexdigest() != settings["weights_sha256"]:
        raise DreamlabelError(f"{WEIGHTS_FILE} is damaged, or belongs to another model. Train it again.")
    tensors = load(weights)
    task, labels = get_task_with_scheme(settings["task"]), tuple(LabelSet(settings["labels"]).names)
    kind = get_student(settings["student"], task)
    transform = Transform(
        tensors["transform.centre"], tensors["transform.weighting"], float(settings["length"])
    )
    _check_settings(settings, transform)
    blank = kind.untrained(Syllabus(task, labels, settings["dimension"]))
    assert isinstance(blank, Storable)
    stored = {name: tensors[f"student.{name}"] for name in blank.tensors()}
    is_bounded = all((np.abs(tensor) <= np.finfo(np.float32).max).all() for tensor in tensors.values())
    if not (is_bounded and _fits(stored, blank.tensors(), kind.extra)):
        raise DreamlabelError(f"{WEIGHTS_FILE} does not hold this model's weights. Train it again.")
    return ModelParts(
        task.full_name,
        labels,
        settings["encoder"],
        settings["revision"],
        settings["dimension"],
        transform,
        kind,
        blank.with_tensors(stored),
    )


def _check_settings(settings: dict[str, Any], transform: Transform) -> None:
    """Checksums vouch for the bytes, but not for the program that wrote them."""
    (width,) = transform.centre.shape
    if not (
        all(isinstance(settings[name], str) for name in ("encoder", "revision"))
        and transform.weighting.shape in ((width,), (width, width))
        and 0 <= settings["dimension"] - width <= _MOST_FLAGS
        and 0 <= transform.length < _LONGEST_ROW
    ):
        raise DreamlabelError(f"{SETTINGS_FILE} does not fit the weights. Train the model again.")


def _fits(stored: dict[str, np.ndarray], blank: dict[str, np.ndarray], extra: Extra | None) -> bool:
    """The shapes are the untrained student's, but for rows that follow from the words that it met."""
    rows = {name: len(tensor) for name, tensor in blank.items()}
    if extra is Extra.WORD_VECTORS:
        rows["filters"] = max(2, len(stored["filters"]))
    elif extra is Extra.WORD_FEATURES:
        rows |= {"columns": len(stored["columns"]), "weights": len(stored["columns"]) + rows["weights"]}
    elif extra is Extra.WORD_SYMBOLS:
        symbols = len(stored["symbols"])
        rows |= {"symbols": symbols, "ends": _SYMBOLS_A_WORD, "counts": symbols + _SYMBOLS_A_WORD}
        if (np.diff(stored["ends"], prepend=0) <= 0).any() or stored["ends"][-1:].tolist() != [symbols]:
            return False
    return all(
        tensor.shape == (rows[name], *blank[name].shape[1:])
        and tensor.dtype.kind == blank[name].dtype.kind
        and not (name.endswith(("counts", "variances")) and (tensor < 0).any())
        for name, tensor in stored.items()
    )


def _digest(settings: dict[str, Any]) -> str:
    """Two labels swapped by hand would fit the weights' shapes, and make every prediction wrong."""
    return sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
