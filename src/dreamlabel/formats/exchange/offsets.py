"""Other tools' spans: their offsets, and their overlaps."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Span
from dreamlabel.formats.values import as_text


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


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Of spans that overlap, the one that starts first is kept; of those that start together, the longest."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
    return kept
