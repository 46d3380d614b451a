"""Named sets of choices. What a user names goes before them."""

from dataclasses import dataclass

from dreamlabel.core.errors import unknown
from dreamlabel.core.tasks import Task


@dataclass(frozen=True)
class Preset:
    student: str
    encoder: str
    strategy: str
    rival: str  # the fixed rule that `simulate` compares the strategy with


_PAPER_DOCUMENTS = Preset("cnn", "word-vectors", "wake-dream", "entropy")
_PAPER_SEQUENCES = Preset("feature-crf", "word-vectors", "wake-dream", "total-token-entropy")

PRESETS = {
    "paper": {
        "classify": _PAPER_DOCUMENTS,
        "multilabel": _PAPER_DOCUMENTS,
        "spans": _PAPER_SEQUENCES,
        "tags": _PAPER_SEQUENCES,
    }
}


def get_preset(name: str | None, task: Task) -> Preset | None:
    if name is None:
        return None
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return PRESETS[name][task.name]
