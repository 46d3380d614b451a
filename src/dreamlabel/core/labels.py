"""Label names: what is legal, and which known label a spelling means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from copy import deepcopy
from numbers import Integral

from dreamlabel.core.errors import DreamlabelError, shorten, unknown

MOST_LABELS = 1000
LONGEST_LABEL = 200
LONGEST_DESCRIPTION = 1000


class RemovedLabel(DreamlabelError):
    """An answer uses a label that there once was."""


def label_name(value: object) -> str:
    """A label as text. Whole numbers stand for their digits, so that 0 and "0" are one label."""
    if not isinstance(value, str | Integral) or not (name := str(value).strip()):
        raise DreamlabelError(f"a label must be a name, not {shorten(value)}.")
    if len(name) > LONGEST_LABEL:
        raise DreamlabelError(f"the label {shorten(name)} is longer than {LONGEST_LABEL} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise DreamlabelError(f"the label {shorten(name)} holds a line break or another control character.")
    return name


def parse_description(setting: str) -> tuple[str, str]:
    """The name and the text of `name=text`."""
    name, equals, text = setting.partition("=")
    if not equals or not name.strip():
        raise DreamlabelError(f'a description is given as "label=what it means", not {shorten(setting)}.')
    return label_name(name), _description(text)


class LabelSet:
    """Labels in order. An open set takes in the new names that it meets; a closed one refuses them.

    `names` may map each name to its description.
    """

    def __init__(self, names: Iterable[object] = (), *, is_open: bool = False) -> None:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise DreamlabelError(f"labels must be a list of names, not {shorten(names)}.")
        self.names: list[str] = []
        self.descriptions: dict[str, str] = {}  # of the labels that have one
        self.is_open = is_open
        self.respelt: dict[str, str] = {}  # spellings that were taken for a known label
        self._former: dict[str, str | None] = {}  # by spelling: what a name became, or None if it was removed
        self._by_spelling: dict[str, list[str]] = {}
        for name in names:
            self.add(name, names[name] if isinstance(names, Mapping) else None)

    def add(self, value: object, description: str | None = None) -> str:
        name, description = label_name(value), _description(description)
        if name in self._by_spelling.get(_spelling(name), ()):
            raise DreamlabelError(f"the label {name!r} is there already.")
        if len(self.names) == MOST_LABELS:
            raise DreamlabelError(
                f"more than {MOST_LABELS:,} labels, which is the limit. Is this the right label column?"
            )
        self.names.append(name)
        self._by_spelling.setdefault(_spelling(name), []).append(name)
        return self.describe(name, description)

    def refuse_lookalike(self, value: object) -> None:
        """A name that differs from a label's only by letter case is a slip, unless both were declared."""
        name = label_name(value)
        if alike := self._by_spelling.get(_spelling(name)):
            raise DreamlabelError(f"the label {name if name in alike else alike[0]!r} is there already.")

    def describe(self, value: object, text: str | None) -> str:
        """Say what a label means; None or an empty text takes that back. Returns the label."""
        text, name = _description(text), self.resolve(value)
        if text:
            self.descriptions[name] = text
        else:
            self.descriptions.pop(name, None)
        return name

    def remember(self, old: str, new: str | None) -> None:
        """Note a past rename or merge, so that the old name still means its label; or a removal."""
        self._former = {name: new if now == old else now for name, now in self._former.items()}
        self._former[_spelling(old)] = new

    def find(self, name: str) -> str | None:
        """The known label of this name. Letter case counts only between labels that differ by it alone."""
        alike = self._by_spelling.get(_spelling(name), [])
        return name if name in alike else alike[0] if len(alike) == 1 else None

    def resolve(self, value: object) -> str:
        """The label that `value` means."""
        found = self.find(name := label_name(value)) or self._successor(name) or name
        if found not in self._by_spelling.get(
            _spelling(found), ()
        ):  # a successor may have left with an import
            if not self.is_open:
                error = unknown("label", name, self.names)
                raise DreamlabelError(f"{error} If it is meant to be new, add it to the labels first.")
            self.add(found)
        if found != name:
            self.respelt[name] = found
        return found

    def copy(self, *, is_open: bool) -> "LabelSet":
        other = deepcopy(self)
        other.is_open = is_open
        return other

    def _successor(self, name: str) -> str | None:
        if (spelling := _spelling(name)) not in self._former or spelling in self._by_spelling:
            return None
        if self._former[spelling] is None:
            raise RemovedLabel(f"the label {name!r} was removed. To use it, add it to the labels again.")
        return self._former[spelling]


def _description(text: object) -> str:
    """On one line; empty if there is none."""
    if not isinstance(text, str | None):
        raise DreamlabelError(f"a label's description must be a text, not {shorten(text)}.")
    line = " ".join((text or "").split())
    if len(line) > LONGEST_DESCRIPTION:
        raise DreamlabelError(
            f"the description {shorten(line)} is longer than {LONGEST_DESCRIPTION:,} characters."
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in line):
        raise DreamlabelError(f"the description {shorten(line)} holds a control character.")
    return line


def _spelling(name: str) -> str:
    """pandas writes whole numbers as 1.0 when their column has gaps."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", unicodedata.normalize("NFC", name).casefold())
