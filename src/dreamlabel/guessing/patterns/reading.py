"""From a file to patterns."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.labels import LabelSet, label_name
from dreamlabel.core.tasks import Task
from dreamlabel.formats.base import Notes
from dreamlabel.guessing.patterns.guesser import Patterns
from dreamlabel.guessing.patterns.matcher import ANY_CASE, CAPITALS, EXACT, Pattern
from dreamlabel.guessing.patterns.rows import Row, read_rows
from dreamlabel.guessing.patterns.tokens import phrases_of

MOST_PATTERNS = 2_000_000
LONGEST_PHRASE = 1000  # characters
_NOT_A_PHRASE = re.compile(r"\\[bdswBDSW]|\.[*+]|^\[\s*\{")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def read_patterns(file: Path, task: Task, labels: LabelSet, notes: Notes | None = None) -> Patterns:
    """Keywords match in any letter case. A name needs its capitals, and spaCy's patterns keep their case."""

    @cache
    def labels_of(cell: str) -> list[str]:
        is_list = task.name == "multilabel" and labels.find(cell) is None
        return [labels.resolve(part) for part in (re.split("[;|,]", cell) if is_list else [cell])]

    found: dict[Pattern, None] = {}
    for row in read_rows(file, task, labels, notes or Notes()):
        with located(row.place):
            if row.label is None or row.label in ("", []):
                raise DreamlabelError(f"{shorten(row.phrase)} has no label.")
            cells = row.label if isinstance(row.label, list) and task.name == "multilabel" else [row.label]
            own = [label for cell in cells for label in labels_of(label_name(cell))]
            for phrase, case in _phrases(row, task):
                if len(phrase) > LONGEST_PHRASE or _HALF_A_CHARACTER.search(phrase):
                    raise DreamlabelError(
                        f"{shorten(phrase)} holds half a character, or over {LONGEST_PHRASE:,} characters."
                    )
                found.update(((phrase, label, case), None) for label in own)
            if len(found) > MOST_PATTERNS:
                raise DreamlabelError(f"more than {MOST_PATTERNS:,} phrases, which is the limit.")
    if not found:
        raise DreamlabelError(f"{file.name}: it holds no phrases.")
    return Patterns(task, tuple(found))


def _phrases(row: Row, task: Task) -> Iterable[tuple[str, str]]:
    if row.is_spacy and isinstance(row.phrase, list) and row.phrase:
        return phrases_of(row.phrase)
    if not isinstance(row.phrase, str) or not (phrase := " ".join(row.phrase.split())):
        raise DreamlabelError(f"expected a phrase or a list of tokens, not {shorten(row.phrase)}.")
    if row.is_spacy:
        return [(phrase, EXACT)]
    if _NOT_A_PHRASE.search(phrase):
        raise DreamlabelError(
            f"{shorten(phrase)} looks like a regular expression or a token pattern. Lists hold plain phrases."
        )
    return [(phrase, CAPITALS if task.by_word else ANY_CASE)]
