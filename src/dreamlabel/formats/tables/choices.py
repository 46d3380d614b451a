"""The labels of a whole text, as files give them: by name, or as a flag for each label."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import mode
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.read_options import is_none
from dreamlabel.formats.base import Request
from dreamlabel.formats.tables.values import as_text, is_empty, is_list, read_list, to_cell

# What a spreadsheet or a script may make of "true".
TRUE = {"true", "1", "1.0", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
FALSE = {"", "false", "0", "0.0", "no", "n", "falsch", "faux", "falso", "onwaar"}
_FLAGS = {
    **dict.fromkeys([*TRUE, "x", "✓", "ja", "oui"], True),
    **dict.fromkeys([*FALSE, "nein", "non"], False),
    **dict.fromkeys(["", "-1", "-1.0", "nan", "na"], None),
}
HASH = re.compile(r"(?<=\S)#(?=[^#\s,;|])")  # as doccano joins labels. C# and "issue #4" stay whole
_VECTOR = re.compile(r"[01](\.0*)?([ ,;|]+[01](\.0*)?)+")
_NUMBER = re.compile(r"([0-9]{1,9})(\.0*)?")
_HIGHER = re.compile("[2-9]|1[0-9]")
_OBJECT = re.compile(r"""\s*\{\s*["'}]""")


def are_flags(cells: Sequence[Any], strays: int = 0) -> bool:
    return sum(to_cell(cell).strip().lower() not in _FLAGS for cell in cells) <= strays


def is_object(cell: Any) -> bool:
    return isinstance(cell, dict) or (isinstance(cell, str) and bool(_OBJECT.match(cell)))


class Choices:
    """Reads a column in the way that suits its first `cells`."""

    def __init__(self, task: str, cells: Sequence[Any], request: Request, *, is_doccanos: bool) -> None:
        self._task, self._request = task, request
        self._places = self._names_of_places(cells)
        typed = [
            cell for cell in cells if isinstance(cell, str) and not is_list(cell) and not is_object(cell)
        ]
        self._separator = None if self._places else self._find_separator(typed, is_doccanos)

    def value(self, answer: Any, place: str) -> Any:
        """None if it says nothing."""
        labels = self._labels(answer, place)
        if labels and self._request.options.label_names and not self._places:
            labels = list(map(self._named, labels))
        if labels is None or self._task == "multilabel":
            return labels
        if len(labels) > 1:
            raise DreamlabelError(f"{shorten(labels)} is several labels, which needs the task multilabel.")
        return labels[0] if labels else None

    def _named(self, label: str) -> str:
        """A number is a place among the names, from 0."""
        names = self._request.options.label_names
        if label in names or not (number := _NUMBER.fullmatch(label.strip())):
            return label
        if int(number[1]) >= len(names):
            raise DreamlabelError(
                f"the label {label} has no name: --label-names gives those of 0 to {len(names) - 1}."
            )
        return names[int(number[1])]

    def _labels(self, answer: Any, place: str) -> list[str] | None:
        if isinstance(answer, str) and is_object(answer):
            with suppress(DreamlabelError):
                answer = read_list(f"[{answer.strip()}]")[0]
        if isinstance(answer, dict) and answer.keys() == {"choices"}:  # Label Studio's CSV and JSON-MIN
            answer = answer["choices"]
        if self._places and answer != []:
            if len(vector := _vector(answer) or []) != len(self._places):
                raise DreamlabelError(
                    f"{shorten(answer)} is not a 0 or 1 for each of {len(self._places)} labels, unlike the "
                    "other rows."
                )
            answer = dict(zip(self._places, vector, strict=True))
        if isinstance(answer, dict):
            return self._flagged(answer, place)
        if self._task == "multilabel" and is_list(answer) and isinstance(answer, str):
            answer = read_list(answer)
        if isinstance(answer, list):
            return [as_text(label, "a label") for label in answer if label is not None]
        cell = as_text(answer, "a label")
        if self._separator is None or cell.strip() in self._request.known_labels:
            return [cell]
        if not (labels := [label.strip() for label in self._separator.split(cell) if label.strip()]):
            raise DreamlabelError(f"{shorten(cell)} holds no label. Write [] for none.")
        return labels

    def _flagged(self, flags: Mapping[str, Any], place: str) -> list[str] | None:
        said = {label: self._flag(label, cell, place) for label, cell in flags.items()}
        if all(flag is None for flag in said.values()):
            self._request.notes.count("Rows with no 0 or 1 for any label, left unlabelled", place)
            return None
        if None in said.values() and False in said.values():
            self._request.notes.count(
                "Rows that have 0 for some labels and nothing for others, read as 0", place
            )
        return [label for label, flag in said.items() if flag]

    def _flag(self, label: str, cell: Any, place: str) -> bool | None:
        if (word := to_cell(cell).strip().lower()) in _FLAGS:
            return _FLAGS[word]
        with suppress(ValueError):
            if 0 <= (score := float(word.replace(",", "."))) <= 1:
                if 0 < score < 1:
                    self._request.notes.count("Scores between 0 and 1, read as 1 from 0.5 up", place)
                return score >= 0.5
        raise DreamlabelError(
            f"{shorten(cell)} does not say whether the label {shorten(label)} applies. Write 1 or 0, or true "
            "or false. For a column of labels' names, give --label once."
        )

    def _names_of_places(self, cells: Sequence[Any]) -> Sequence[str]:
        """Empty unless the cells are vectors of one length, such as [0, 1, 0]."""
        request, cells = self._request, [cell for cell in cells if cell not in ([], "[]")]
        cells = [cell for cell in cells if self._task == "multilabel" or is_list(cell)]
        vectors = [vector for cell in cells if (vector := _vector(cell)) and len(vector) > 1]
        # A list of labels' numbers has none twice, but may be shorter or hold a 2. A slip is neither.
        are_numbers = any(len(_vector(cell) or ()) == 1 or _HIGHER.search(to_cell(cell)) for cell in cells)
        has_repeats = any(len(set(vector)) < len(vector) for vector in vectors)
        if not vectors or 2 * len(vectors) < len(cells) or (are_numbers and not has_repeats):
            return ()
        width = mode(map(len, vectors))
        given, known = request.options.label_names, request.known_labels
        numbers = [str(place) for place in range(width)]
        are_names = all(isinstance(cell, str) and cell in ("0", "1") for cell in vectors[0])
        if not given and are_names and width == 2 and {"0", "1"} <= set(known):
            return ()
        names = given or (numbers if set(known) <= set(numbers) else known)
        if len(names) != width:
            raise DreamlabelError(
                f"the labels are given by position, as in {shorten(cells[0])}, so they need {width} names, "
                f"not the {len(names)} of {shorten(list(names))}. Give them in order with --label-names A,B."
            )
        advice = "--labels or --label-names names them" if names == numbers else "--label-names sets others"
        request.notes.add(f"Labels: a 0 or 1 for each of {shorten(list(names), 200)}, in order ({advice}).")
        request.notes.layout.given["label_names"] = list(names)  # the project's labels may change
        return names

    def _find_separator(self, cells: Sequence[str], is_doccanos: bool) -> re.Pattern[str] | None:
        if (given := self._request.options.label_separator) is not None:
            if not given:
                raise DreamlabelError("--label-separator takes a mark such as ; or #, or none.")
            return None if is_none(given) else HASH if given == "#" else re.compile(re.escape(given))
        if is_doccanos:
            return HASH
        if self._task != "multilabel":
            return None
        known = set(self._request.known_labels)
        cells = [cell.strip() for cell in cells if cell.strip() not in known]
        if any(re.search("[;|]", cell) for cell in cells):
            return re.compile("[;|]")  # a comma is then part of a label
        joined = [
            cell for cell in cells if HASH.search(cell) and not known & {*map(str.strip, cell.split(","))}
        ]
        if not joined:
            return re.compile("[;|,]")
        if {part.strip() for cell in joined for part in HASH.split(cell)}.isdisjoint([*known, *cells]):
            raise DreamlabelError(
                f"{shorten(joined[0])} may be several labels, as doccano joins them: then use "
                "--label-separator '#'. If # is part of a label, use --label-separator , or none."
            )
        self._request.notes.add("Labels: joined by # (--label-separator sets another mark, or none).")
        return HASH


def _vector(cell: Any) -> list[Any] | None:
    if isinstance(cell, str) and _VECTOR.fullmatch(cell.strip()):
        return [flag.rstrip(".") for flag in re.split("[ ,;|]+", cell.strip())]
    if isinstance(cell, str) and is_list(cell):
        with suppress(DreamlabelError):
            cell = read_list(cell)
    is_flag = [flag in (0, 1, "0", "1") for flag in cell] if isinstance(cell, list) else [False]
    return cell if all(is_flag) and not any(map(is_empty, cell)) else None
