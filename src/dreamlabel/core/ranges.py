"""Arithmetic on sets of half-open ranges."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

import regex

from dreamlabel.core.items import Range

_VISIBLE = regex.compile(r"[^\s\x1c-\x1f\p{Default_Ignorable_Code_Point}]")


def is_blank(text: str) -> bool:
    """Whether it is all white space, or characters that are never drawn, such as a zero-width space."""
    return not _VISIBLE.search(text)


def union(ranges: Iterable[Range]) -> tuple[Range, ...]:
    """The same positions as sorted ranges that neither overlap nor touch."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)


def touched(ranges: Sequence[Range], start: int, end: int) -> range:
    """Indices of the sorted, disjoint `ranges` that share a position with `start:end`."""
    first = bisect_right(ranges, start, key=lambda part: part[1])
    return range(first, bisect_right(ranges, end - 1, lo=first, key=lambda part: part[0]))


def meet(these: Sequence[Range] | None, those: Sequence[Range] | None) -> bool:
    """Whether two sets of sorted, disjoint ranges share a position. None is the whole text."""
    return these is None or those is None or any(touched(these, *part) for part in those)


def contains(ranges: Sequence[Range], start: int, end: int) -> bool:
    """Whether one of the sorted, disjoint `ranges` holds all of `start:end`."""
    found = touched(ranges, start, end)
    return len(found) == 1 and ranges[found[0]][0] <= start and end <= ranges[found[0]][1]


def covers_text(ranges: Sequence[Range], text: str) -> bool:
    """Whether the sorted, disjoint `ranges` leave out only what is blank."""
    edges = [0, *(edge for part in ranges for edge in part), len(text)]
    return all(is_blank(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))


def outside(ranges: Sequence[Range], start: int, end: int, text: str) -> list[Range]:
    """What the sorted, disjoint `ranges` leave of `start:end`, without white space at the cuts."""
    if not (found := touched(ranges, start, end)):
        return [(start, end)]
    edges, rest = [start, *(edge for index in found for edge in ranges[index]), end], []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        if left < right and not is_blank(visible := text[left:right].strip()):
            rest.append((first := text.index(visible, left), first + len(visible)))
    return rest
