"""What the page shows."""

from dataclasses import dataclass

from dreamlabel.loop.quality.assessment import Quality
from dreamlabel.loop.quality.recall import Search
from dreamlabel.loop.quality.stopping import Advice
from dreamlabel.serving.cards import Card
from dreamlabel.serving.cards import detour_card as detour_card
from dreamlabel.store.kept_policy import PolicyStatus


@dataclass(frozen=True)
class Screen:
    project: str  # its folder's name
    project_key: str  # unlike the name, it is this project's alone
    stamp: str  # differs after any change to the project
    task: str
    annotator: str
    is_team: bool  # or one person's answers differ, which is settled in the same view
    labels: list[str]
    labels_seen: int  # the state whose names these are
    label_steps: list[tuple[int, str, str | None]]  # each name that has gone: when, and what it became
    descriptions: dict[str, str]  # of the labels that have one
    question: Card | None  # None when nothing is left
    is_waiting: bool  # something is left, but colleagues have it on their screens
    why_none: str | None  # where the settings leave texts unasked
    precision: float | None  # texts that are sure at this precision are not asked
    search: Search | None  # without its curve
    audit_run: int  # random questions to come
    texts: int  # repeats count as one
    answers: int  # questions
    skipped: int
    finished: int  # texts with nothing left to ask and nothing skipped
    uses: dict[str, int]  # of each label
    undoable: int | None  # the seq that undo would take back
    no_model: str | None
    quality: Quality | None  # without its labels
    advice: Advice | None
    policy: PolicyStatus | None  # None for a fixed rule
    trainer: str  # starting, encoding, training, assessing, dreaming, idle, waiting or failed
    trainer_error: str | None
    notice: str | None
