"""Writing a package: what can go in one, its settings, and its files."""

import json
import re
from collections.abc import Mapping
from contextlib import ExitStack
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from dreamlabel.core import edges
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import check_place, interrupts_held, is_vacant, staged
from dreamlabel.core.precision import WORST_ROW, Cuts
from dreamlabel.core.progress import Progress, silent
from dreamlabel.encoders import Encoder
from dreamlabel.encoders.folders import UnusableEncoder
from dreamlabel.encoders.joined import part_widths, parts_of
from dreamlabel.encoders.offline import OfflineEncoder
from dreamlabel.encoders.pretrained import PretrainedEncoder
from dreamlabel.guessing.patterns import matcher
from dreamlabel.models.card import CARD_FILE, text_columns
from dreamlabel.models.folder import card_text
from dreamlabel.models.package.patterns import FOR_HASHING, FOR_OLD_WORDS, FOR_WORDS, spelt_out
from dreamlabel.models.package.student_graph import student_graph
from dreamlabel.models.parts import Rules
from dreamlabel.models.predictor import Predictor
from dreamlabel.numerics.calibration import SUREST
from dreamlabel.students.base import Storable
from dreamlabel.students.familiarity import Familiarity

SETTINGS_FILE, SCRIPT_FILE = "settings.json", "predict.py"
FORMAT_KEY, FORMAT_VERSION = "dreamlabel_package", 1
STUDENTS = ("softmax", "sigmoid", "logistic", "crf")
LIBRARIES = ("numpy", "onnxruntime", "tokenizers")
MATCHER_FILE, SOURCES_FILE = "pattern_matcher.py", "pattern_sources.json"
EDGES_FILE, EDGE_WEIGHTS_FILE = "edges.py", "edges.json"
_OPTIONAL_FILES = (MATCHER_FILE, SOURCES_FILE, EDGES_FILE, EDGE_WEIGHTS_FILE)
MATCHER_LIBRARIES = ("ahocorasick-rs", "regex")
STAGE = "Converting encoders"
_ENCODER_FILE = re.compile(r"encoder-\d+\.(onnx|onnx\.data|tokenizer\.json)")
_NEVER = -1e30  # JSON has no infinity


def write_package(folder: Path, predictor: Predictor, progress: Progress = silent) -> None:
    """Over an earlier package, files that are not the package's own stay."""
    _check_model(predictor)
    check_place(folder, [])
    if not is_vacant(folder) and not _is_package(folder):
        raise DreamlabelError(f"{folder} exists and is not a dreamlabel package. Name a new folder.")
    with ExitStack() as uninterrupted, staged(folder / SETTINGS_FILE) as settings:
        _fill(settings.parent, predictor, progress)
        uninterrupted.enter_context(interrupts_held())
        for file in list(folder.iterdir()):
            if _ENCODER_FILE.fullmatch(file.name) or file.name in _OPTIONAL_FILES:
                file.unlink()
        for draft in set(settings.parent.iterdir()) - {settings}:
            draft.replace(folder / draft.name)


def _check_model(predictor: Predictor) -> None:
    kind = predictor.parts.kind
    if not kind.is_storable or (kind.instance is None and kind.name not in STUDENTS):
        raise DreamlabelError(
            f"the student {kind.name} cannot be packaged. These can: {', '.join(STUDENTS)}. "
            "`dreamlabel serve` runs any saved model."
        )
    for part in parts_of(predictor.encoder):
        if not isinstance(part, PretrainedEncoder | OfflineEncoder):
            raise DreamlabelError(
                f"the encoder {part.name} cannot be packaged. These can: a Hugging Face name or folder, "
                "offline and words."
            )


def _is_package(folder: Path) -> bool:
    try:
        return isinstance(json.loads((folder / SETTINGS_FILE).read_bytes())[FORMAT_KEY], int)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def _fill(folder: Path, predictor: Predictor, progress: Progress) -> None:
    parts, encoders = predictor.parts, parts_of(predictor.encoder)
    assert isinstance(parts.predicting_student, Storable)
    tensors, described = parts.predicting_student.tensors(), []
    for done, part in enumerate(encoders):
        progress(STAGE, done, len(encoders))
        described.append(_write_part(folder, f"encoder-{done + 1}", part))
    progress(STAGE, len(encoders), len(encoders))
    rules = _rule_files(parts.rules)
    libraries = LIBRARIES + (MATCHER_LIBRARIES if rules else ())
    # A line for each setting, since the patterns and a CRF's steps would fill thousands.
    settings = (_settings(predictor, tensors, described) | {"has_sources": bool(rules)}).items()
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in settings)
    contents = {
        SETTINGS_FILE: ("{\n" + ",\n".join(lines) + "\n}\n").encode(),
        SCRIPT_FILE: (files(__package__) / SCRIPT_FILE).read_bytes(),
        CARD_FILE: card_text(parts).encode(),
        "requirements.txt": "".join(map(_requirement, libraries)).encode(),
        "student.onnx": student_graph(parts, tensors).SerializeToString(),
    }
    for name, content in (contents | rules | _edge_files(parts.decision.edges)).items():
        (folder / name).write_bytes(content)
    familiarity = (parts.promise and parts.promise.familiarity) or Familiarity(
        np.zeros((1, parts.dimension)), np.zeros((parts.dimension, 0))
    )
    np.savez(folder / "familiarity.npz", **vars(familiarity))


def _rule_files(rules: Rules | None) -> dict[str, bytes]:
    if rules is None or not rules.patterns:
        return {}
    sources = [
        {"name": source, "advice": rules.advice.tables[source].tolist(), "patterns": own.patterns}
        for source, own in rules.patterns.items()
    ]
    return {
        MATCHER_FILE: Path(matcher.__file__).read_bytes(),
        SOURCES_FILE: json.dumps(sources, ensure_ascii=False).encode(),
    }


def _edge_files(learnt: edges.Edges) -> dict[str, bytes]:
    if not learnt:
        return {}
    return {EDGES_FILE: Path(edges.__file__).read_bytes(), EDGE_WEIGHTS_FILE: learnt.to_bytes()}


def _requirement(library: str) -> str:
    """From the release that is installed here, up to the next that may break programs."""
    major, minor, *_ = version(library).split(".")
    limit = "" if library == "regex" else f",<{int(major) + 1}"  # its first number is only the year
    return f"{library}>={major}.{minor}{limit}\n"


def _write_part(folder: Path, stem: str, part: Encoder) -> dict[str, Any]:
    """Write the files of one encoder, if it has any, and give its settings."""
    if not isinstance(part, PretrainedEncoder):
        return {"name": part.name, "width": part_widths(part)[0]}
    try:
        network = part.network()
    except UnusableEncoder as error:
        raise DreamlabelError(error.for_a_model()) from error
    from dreamlabel.models.package.encoder_graph import write_encoder  # it loads torch

    write_encoder(network, folder / f"{stem}.onnx")
    (folder / f"{stem}.tokenizer.json").write_bytes(network.pieces.tokenizer.to_str().encode())
    names = ("lead", "lead_size", "lower_case", "opening", "closing", "unknown", "room")
    return {"file": stem, "width": network.width} | {name: getattr(network.pieces, name) for name in names}


def _settings(
    predictor: Predictor, tensors: Mapping[str, np.ndarray], encoders: list[dict[str, Any]]
) -> dict[str, Any]:
    parts, task, decision = predictor.parts, predictor.task, predictor.parts.decision
    cuts = parts.promise.cuts if parts.promise else Cuts([], [], 0)
    settings = {
        FORMAT_KEY: FORMAT_VERSION,
        "task": task.name,
        "labels": parts.labels,
        "encoders": encoders,
        "text_columns": text_columns(parts.card),
        "calibration": {
            "whole": decision.whole.weights.tolist(),
            "entity": decision.entity.weights.tolist(),
            "surest": SUREST,
        },
        "cuts": {
            kind: [[cut.confidence, cut.low] for cut in getattr(cuts, kind)] for kind in ("rows", "entities")
        },
        "worst_row": WORST_ROW,
    }
    if not task.by_word:
        hashes = any("file" not in each for each in encoders)
        return settings | {
            "lifts": decision.lifts.tolist(),
            "patterns": spelt_out(FOR_HASHING if hashes else {}),
        }
    start, *steps = np.where(
        np.vstack(task.legal_steps(parts.labels)), tensors["weights"][parts.dimension + 1 :], _NEVER
    ).tolist()
    return settings | {
        "is_io": task.full_name == "spans:io",
        "has_edges": bool(decision.edges),
        "chain": [start, steps],
        "patterns": spelt_out(FOR_OLD_WORDS if parts.old_splitting else FOR_WORDS),
    }
