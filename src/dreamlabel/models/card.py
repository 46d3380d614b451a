"""What a saved model says of itself."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from dreamlabel.core.items import Value
from dreamlabel.core.layout import Layout
from dreamlabel.core.metrics import state_score
from dreamlabel.core.tasks import Task
from dreamlabel.students.decision import HeldOut

CARD_FILE = "card.md"
_MARKDOWN = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_[]<>|&"})


@dataclass(frozen=True)
class Card:
    answers: int  # a long text's passages count apart
    uses: list[int]  # of each label
    quality: list[str]  # each figure, with how it was estimated
    tuning: str = "The encoder was not tuned."
    layouts: list[Layout] = field(default_factory=list)  # of the project's files

    @classmethod
    def of(
        cls,
        task: Task,
        labels: Sequence[str],
        values: Iterable[Value],
        held: HeldOut | None,
        lifts: np.ndarray,
    ) -> Self:
        facts = [task.facts(value) for value in values]
        uses = Counter(label for each in facts for _, label in each)
        quality = [] if held is None else [held_out_quality(task, held, lifts)]
        return cls(len(facts), [uses[label] for label in labels], quality)

    def text(self, task: str, labels: Sequence[str], encoder: str) -> str:
        """In Markdown."""
        lines = [
            f"# A {task} model",
            "",
            f"Trained by dreamlabel on {self.answers:,} answers, with the encoder {_plain(encoder)}.",
            self.tuning,
            *dict.fromkeys(_joined(layout.text) for layout in self.layouts if len(layout.text) > 1),
            "",
            "## Quality",
            "",
            *(f"- {figure}" for figure in self.quality or ["Not estimated: there were too few answers."]),
            "",
            "## Labels",
            "",
            "| label | uses in the answers |",
            "|---|---|",
            *(f"| {_plain(label)} | {uses:,} |" for label, uses in zip(labels, self.uses, strict=True)),
        ]
        return "\n".join(lines) + "\n"


def patterns_text(sources: Mapping[str, Sized]) -> str:
    """The card's last section, in Markdown."""
    lines = [
        "",
        "## Patterns",
        "",
        "The model holds these, and weighs what they match in each text.",
        "",
        "| source | phrases |",
        "|---|---|",
        *(f"| {_plain(source)} | {len(patterns):,} |" for source, patterns in sources.items()),
    ]
    return "\n".join(lines) + "\n" if sources else ""


def held_out_score(task: Task, held: HeldOut, lifts: np.ndarray) -> float:
    allowed, states = held.targets.values, held.labellings.lifted(task, lifts).best.values
    is_judged = ~allowed.all(axis=1)
    return state_score(task, allowed[is_judged], states[is_judged])


def score_name(task: Task) -> str:
    return "accuracy" if not task.has_background else "F1 by word" if task.by_word else "F1"


def held_out_quality(task: Task, held: HeldOut, lifts: np.ndarray) -> str:
    return (
        f"On {len(held.targets):,} answers that a model like this one had not learnt, its {score_name(task)} "
        f"was {held_out_score(task, held, lifts):.0%}. Where the questions were chosen for being hard, new "
        "texts tend to score higher."
    )


def _joined(columns: Sequence[str]) -> str:
    return f"Its texts joined the columns {' and '.join(map(_plain, columns))}, with an empty line between."


def _plain(text: str) -> str:
    return " ".join(text.split()).translate(_MARKDOWN)


def text_columns(card: Card | None) -> list[list[str]]:
    """Each set of columns that texts came from, other than "text" alone. The largest is first."""
    found = dict.fromkeys(tuple(layout.text) for layout in (card.layouts if card else ()))
    return sorted(map(list, (each for each in found if each not in ((), ("text",)))), key=len, reverse=True)
