"""Other tools' spans: their offsets, and their overlaps."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Range, Span
from dreamlabel.formats.tables.values import as_text


class MisplacedSpan(DreamlabelError):
    """A span quotes other words than those at its offsets."""


class Utf16:
    """Offsets as a browser counts them, with two units for an emoji."""

    def __init__(self, text: str) -> None:
        self._points = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
        self._seconds = [point + index + 1 for index, point in enumerate(self._points)]

    def to_unit(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def to_point(self, unit: int) -> int:
        return unit - bisect_left(self._seconds, unit)

    def is_edge(self, unit: int) -> bool:
        """Whether the offset lies between two characters."""
        return self.to_unit(self.to_point(unit)) == unit


def span_of(start: Any, end: Any, label: Any) -> Span:
    if not all(type(edge) is int or (type(edge) is float and edge.is_integer()) for edge in (start, end)):
        raise DreamlabelError(
            f"a span needs whole numbers for its start and end, not {shorten([start, end])}."
        )
    return Span(int(start), int(end), as_text(label, "a label"))


def placed(start: int, end: int, quoted: Any, text: str, units: Utf16) -> Range:
    """Where the quoted words are: at these offsets, or at these UTF-16 units, as early releases counted."""
    if not isinstance(quoted, str):
        return start, end
    places = [(start, end), (units.to_point(start), units.to_point(end))]
    for left, right in sorted(places, key=lambda place: text[place[0] : place[1]] != quoted):
        if right <= len(text) and is_at(quoted, text, left, right):
            return left, right
    raise MisplacedSpan(f"a span quotes {shorten(quoted)}, which is not at its offsets.")


def is_at(quotation: str, text: str, start: int, end: int) -> bool:
    """A tool may have changed a quotation's spaces and letter case, or escaped its line breaks."""
    return end - start < 4 * len(quotation) + 20 and _bare(text[start:end]) == _bare(quotation)


def _bare(text: str) -> str:
    return re.sub(r"\s|\\n|##|▁", "", text).casefold()


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Of spans that overlap, the one that starts first is kept; of those that start together, the longest."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
    return kept
