"""A model on disk: settings as JSON beside weights as safetensors. Opening one runs no code."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.files import staged
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.students.base import Storable, Student, Syllabus
from dreamlabel.students.catalogue import get_student
from dreamlabel.students.transform import Transform

FORMAT_VERSION = 1
SETTINGS_FILE, WEIGHTS_FILE = "model.json", "weights.safetensors"


@dataclass(frozen=True)
class ModelParts:
    task: str
    labels: tuple[str, ...]
    encoder: str
    revision: str
    dimension: int
    transform: Transform
    student_name: str
    student: Student


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would mix a model with other things."""
    if (
        folder.exists()
        and not (folder / WEIGHTS_FILE).exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise DreamlabelError(f"{folder} exists and is not a dreamlabel model. Name a new folder.")


def write_model(folder: Path, parts: ModelParts) -> None:
    check_destination(folder)
    if not isinstance(parts.student, Storable):
        raise DreamlabelError(f"the student {parts.student_name} cannot be saved without pickle.")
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
        "student": parts.student_name,
        "weights_sha256": sha256(weights).hexdigest(),
    }
    with staged(folder / SETTINGS_FILE) as settings_draft, staged(folder / WEIGHTS_FILE) as weights_draft:
        weights_draft.write_bytes(weights)
        settings_draft.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_model(folder: Path) -> ModelParts:
    if not (folder / SETTINGS_FILE).is_file():
        raise DreamlabelError(f"{folder} is not a dreamlabel model: it has no {SETTINGS_FILE}.")
    with located(str(folder)):
        try:
            return _read_parts(folder)
        except DreamlabelError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise DreamlabelError(f"the model is damaged ({error!r}). Train it again.") from error


def _read_parts(folder: Path) -> ModelParts:
    settings = json.loads((folder / SETTINGS_FILE).read_bytes())
    if settings["format"] > FORMAT_VERSION:
        raise DreamlabelError("the model was saved by a newer dreamlabel. Upgrade to open it.")
    weights = (folder / WEIGHTS_FILE).read_bytes()
    if sha256(weights).hexdigest() != settings["weights_sha256"]:
        raise DreamlabelError(f"{WEIGHTS_FILE} is damaged, or belongs to another model. Train it again.")
    tensors = load(weights)
    task, labels = get_task(settings["task"]), tuple(LabelSet(settings["labels"]).names)
    blank = get_student(settings["student"], task).untrained(Syllabus(task, labels, settings["dimension"]))
    assert isinstance(blank, Storable)
    stored = {name: tensors[f"student.{name}"] for name in blank.tensors()}
    if any(stored[name].shape != tensor.shape for name, tensor in blank.tensors().items()):
        raise DreamlabelError(f"the labels or sizes in {SETTINGS_FILE} do not fit the weights.")
    return ModelParts(
        task.name,
        labels,
        settings["encoder"],
        settings["revision"],
        settings["dimension"],
        Transform(tensors["transform.centre"], tensors["transform.weighting"], float(settings["length"])),
        settings["student"],
        blank.with_tensors(stored),
    )
