"""A model on disk: settings as JSON beside weights as safetensors. Opening one runs no code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.numpy import load, save

from dreamlabel.core.edges import Edges
from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.files import interrupts_held, is_vacant, staged
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.precision import Cuts
from dreamlabel.core.tasks import Task, get_task_with_scheme
from dreamlabel.encoders.registry import stored_parts
from dreamlabel.guessing.patterns import Patterns
from dreamlabel.models.card import CARD_FILE, Card, patterns_text
from dreamlabel.models.encoder_copies import copy_local_parts, drop_other_copies, with_copies
from dreamlabel.models.parts import ModelParts, Rules, Tuning
from dreamlabel.numerics.calibration import Calibration
from dreamlabel.students.advice import Advice, guessed_states
from dreamlabel.students.base import Storable, Student, Syllabus
from dreamlabel.students.catalogue import Extra, get_student
from dreamlabel.students.decision import MOST_LIFT, Decision
from dreamlabel.students.familiarity import Familiarity
from dreamlabel.students.promise import Promise
from dreamlabel.students.transform import Transform

FORMAT_VERSION = 2
SETTINGS_FILE, WEIGHTS_FILE = "model.json", "weights.safetensors"
_MOST_FLAGS = 100  # columns that the transform passes by; an encoder has far fewer
_LONGEST_ROW = 1e6
_SYMBOLS_A_WORD = 3
_DAMAGE = (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError, SafetensorError)


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would mix a model with other things."""
    if not is_vacant(folder) and not (folder / WEIGHTS_FILE).exists():
        raise DreamlabelError(f"{folder} exists and is not a dreamlabel model. Name a new folder.")


def write_model(folder: Path, parts: ModelParts) -> None:
    check_destination(folder)
    settings, weights = _packed(parts)
    files = {
        SETTINGS_FILE: (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode(),
        CARD_FILE: card_text(parts).encode(),
        WEIGHTS_FILE: weights,
    }
    with ExitStack() as uninterrupted, ExitStack() as drafts:
        for name, content in files.items():
            drafts.enter_context(staged(folder / name)).write_bytes(content)
        copies = copy_local_parts(folder, parts.encoder, parts.revision, drafts)
        uninterrupted.enter_context(interrupts_held())
    drop_other_copies(folder, copies)


def card_text(parts: ModelParts) -> str:
    patterns = patterns_text(parts.rules.patterns if parts.rules else {})
    if parts.card is None:
        return f"# A {parts.task} model\n\nIt was saved without a record of its training.\n{patterns}"
    names = (
        Path(name).name if Path(name).is_absolute() else name
        for name, _ in stored_parts(parts.encoder, parts.revision)
    )
    return parts.card.text(parts.task, parts.labels, " joined to ".join(names)) + patterns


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
        parts = _unpacked((folder / SETTINGS_FILE).read_bytes(), (folder / WEIGHTS_FILE).read_bytes())
        return replace(parts, encoder=with_copies(folder, parts.encoder, parts.revision))


def model_from_bytes(content: bytes) -> ModelParts:
    settings, _, weights = content.partition(b"\n")
    with _noticing_damage():
        return _unpacked(settings, weights)


def _packed(parts: ModelParts) -> tuple[dict[str, Any], bytes]:
    parts.kind.check_storable(get_task_with_scheme(parts.task))
    transform = parts.transform
    groups: dict[str, Mapping[str, np.ndarray]] = {
        "student": _tensors(parts.student),
        "transform": {"centre": transform.centre, "weighting": transform.weighting},
        "decision": _decision_tensors(parts.decision),
    }
    if parts.tuning is not None:
        groups["tuned"] = _tensors(parts.tuning.student)
        groups["quick_decision"] = _decision_tensors(parts.quick().decision)
        groups |= {f"shift{place}": shifts for place, shifts in enumerate(parts.tuning.shifts)}
    if familiarity := parts.promise and parts.promise.familiarity:
        groups["familiarity"] = {name: np.atleast_1d(each) for name, each in vars(familiarity).items()}
    rules = parts.rules or Rules({}, Advice({}))
    for place, (source, patterns) in enumerate(rules.patterns.items()):
        stored = np.frombuffer(patterns.to_bytes(), np.uint8)
        groups[f"source{place}"] = {"patterns": stored, "advice": rules.advice.tables[source]}
    tensors = {f"{group}.{name}": tensor for group, own in groups.items() for name, tensor in own.items()}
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
        "card": parts.card and asdict(parts.card),
        "cuts": parts.promise and asdict(parts.promise.cuts),
        **({"sources": list(rules.patterns)} if rules.patterns else {}),
        "old_splitting": parts.old_splitting,
        "weights_sha256": sha256(weights).hexdigest(),
    }
    return settings | {"settings_sha256": _digest(settings)}, weights


def _decision_tensors(decision: Decision) -> dict[str, np.ndarray]:
    tensors = {"lifts": decision.lifts, "whole": decision.whole.weights, "entity": decision.entity.weights}
    return tensors | ({"edges": np.frombuffer(decision.edges.to_bytes(), np.uint8)} if decision.edges else {})


def _tensors(student: Student) -> dict[str, np.ndarray]:
    assert isinstance(student, Storable)
    return student.tensors()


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
    if not all((np.abs(tensor) <= np.finfo(np.float32).max).all() for tensor in tensors.values()):
        raise _misfit()

    def student(group: str) -> Any:
        stored = {name: tensors[f"{group}.{name}"] for name in blank.tensors()}
        if not _fits(stored, blank.tensors(), kind.extra):
            raise _misfit()
        return blank.with_tensors(stored)

    tuning = None
    if (shifted := sum(name.startswith("shift") for name in tensors)) or _group(tensors, "tuned"):
        places = range(len(stored_parts(settings["encoder"], settings["revision"])))
        tuning = Tuning(
            [_group(tensors, f"shift{place}") for place in places],
            student("tuned"),
            _decision(_group(tensors, "quick_decision"), len(labels), task),
        )
        if sum(map(len, tuning.shifts)) != shifted:
            raise _misfit()
    return ModelParts(
        task.full_name,
        labels,
        settings["encoder"],
        settings["revision"],
        settings["dimension"],
        transform,
        kind,
        student("student"),
        _decision(_group(tensors, "decision"), len(labels), task),
        _card(settings.get("card"), len(labels)),
        tuning,
        _promise(settings.get("cuts"), _group(tensors, "familiarity"), settings["dimension"]),
        _rules(settings.get("sources", []), tensors, task, labels),
        old_splitting=bool(settings.get("old_splitting", True)),
    )


def _group(tensors: dict[str, np.ndarray], group: str) -> dict[str, np.ndarray]:
    prefix = f"{group}."
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _decision(stored: dict[str, np.ndarray], labels: int, task: Task) -> Decision:
    """Format 1 has none, and predicts as it always did."""
    if not stored:
        return Decision(np.zeros(labels))
    lifts, whole, entity = stored["lifts"], stored["whole"], stored["entity"]
    if (lifts.shape, whole.shape, entity.shape) != ((labels,), (2,), (2,)) or (
        np.abs(lifts) > (0 if task.by_word else MOST_LIFT)
    ).any():
        raise _misfit()
    edges = Edges.from_bytes(stored["edges"].tobytes()) if "edges" in stored else Edges()
    if edges and task.name != "spans":
        raise _misfit()
    return Decision(lifts, Calibration(whole), Calibration(entity), edges)


def _promise(cuts: Any, stored: dict[str, np.ndarray], dimension: int) -> Promise | None:
    """Format 1 has none."""
    if cuts is None:
        return None
    familiarity = Familiarity(stored["centres"], stored["axes"], stored["limit"].item()) if stored else None
    if familiarity and (familiarity.centres.shape[1:], familiarity.axes.shape[:-1]) != ((dimension,),) * 2:
        raise _misfit()
    return Promise(TypeAdapter(Cuts).validate_python(cuts), familiarity)


def _rules(sources: Any, tensors: dict[str, np.ndarray], task: Task, labels: tuple[str, ...]) -> Rules | None:
    patterns, tables = {}, {}
    shape = len(guessed_states(task, labels)) + 1, len(task.states(labels))
    for place, source in enumerate(TypeAdapter(list[str]).validate_python(sources)):
        try:
            patterns[source] = Patterns.from_bytes(tensors[f"source{place}.patterns"].tobytes(), task)
        except DreamlabelError:
            raise _misfit() from None
        tables[source] = tensors[f"source{place}.advice"]
        if tables[source].shape != shape or not patterns[source].labels <= set(labels):
            raise _misfit()
    if 2 * len(patterns) != sum(name.startswith("source") for name in tensors):
        raise _misfit()
    return Rules(patterns, Advice(tables)) if patterns else None


def _card(stored: Any, labels: int) -> Card | None:
    """Format 1 has none."""
    card = TypeAdapter[Card | None](Card | None).validate_python(stored)
    if card is not None and len(card.uses) != labels:
        raise DreamlabelError(f"the card in {SETTINGS_FILE} does not fit the labels. Train the model again.")
    return card


def _misfit() -> DreamlabelError:
    return DreamlabelError(f"{WEIGHTS_FILE} does not hold this model's weights. Train it again.")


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
