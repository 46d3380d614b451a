"""The model that was last trained in the page, which a project keeps as a zip."""

import json
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from dreamlabel.core.errors import DreamlabelError

MODEL_FILE = "page-model.zip"  # in the project's folder


@dataclass(frozen=True)
class Trained:
    """The comment of a model's zip."""

    time: float
    answered: int
    seq: int  # the point of the history that it knows
    tuning: str | None


def last_trained(folder: Path) -> Trained | None:
    try:
        with ZipFile(folder / MODEL_FILE) as zipped:
            return Trained(**json.loads(zipped.comment))
    except (OSError, BadZipFile, ValueError, TypeError):
        return None


def trained_model(folder: Path) -> Path:
    if last_trained(folder) is None:
        raise DreamlabelError("no model has been trained here yet. Train one first.")
    return folder / MODEL_FILE
