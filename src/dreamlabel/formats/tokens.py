"""Texts as tokens, for formats that tag them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dreamlabel.core.bio import tags_from_spans
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.ranges import is_blank, touched
from dreamlabel.core.words import words_of
from dreamlabel.formats.base import Output

# A token may hold a space, but not begin or end with one, nor hold a tab or a line break.
_TOKEN = re.compile(r"\S(?:[^\t\r\n]*\S)?")


class Spaced(NamedTuple):
    """A token as spaCy has it. One plain space may follow it; other white space is a token too."""

    start: int
    end: int
    has_space: bool


def split_at_edges(item: Item, spans: Sequence[Span], output: Output) -> list[Range]:
    """The item's words, split so that no span begins or ends inside one."""
    edges = sorted({edge for span in spans for edge in span[:2]})
    inner = [(edge - 1, edge) for edge in edges]
    words: list[Range] = []
    for start, end in words_of(item):
        cuts = [edges[index] for index in touched(inner, start, end - 1)]
        if cuts:
            output.notes.count("Words split at the edge of an entity")
        for left, right in pairwise([start, *cuts, end]):
            words.extend(match.span() for match in _TOKEN.finditer(item.text, left, right))
    return words


def by_word(words: Sequence[Range], spans: Sequence[Span], output: Output) -> list[Span]:
    """The spans, counted in words."""
    found = []
    for start, end, label in spans:
        if not (at := touched(words, start, end)):
            continue  # it holds nothing that is drawn
        if (words[at.start][0], words[at.stop - 1][1]) != (start, end):
            output.notes.count("Spans that lost the white space at their edge")
        found.append(Span(at.start, at.stop, label))
    return found


def tags_for(words: Sequence[Range], spans: Sequence[Span], output: Output) -> list[str | None]:
    """IOB2 for the task spans. For tags, None where a word has none."""
    marked = by_word(words, spans, output)
    if output.task == "spans":
        return list(tags_from_spans(marked, len(words)))
    tags: list[str | None] = [None] * len(words)
    for first, stop, label in marked:
        tags[first:stop] = [label] * (stop - first)
    return tags


def with_spaces(text: str, words: Sequence[Range]) -> list[Spaced]:
    """Tokens that spell the text exactly."""
    tokens, position = [], 0
    for start, end in words:
        if position < start:
            tokens.append(Spaced(position, start, False))
        tokens.append(Spaced(start, end, text[end : end + 1] == " "))
        position = end + tokens[-1].has_space
    return [*tokens, Spaced(position, len(text), False)] if position < len(text) else tokens


def align(tokens: Sequence[str], text: str) -> tuple[Range, ...] | None:
    """Where each token lies, if the text is nothing but the tokens and white space."""
    ranges, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or not is_blank(text[position:start]):
            return None
        position = start + len(token)
        ranges.append((start, position))
    return tuple(ranges) if is_blank(text[position:]) else None


class Spelling:
    """Labels in a format where some characters, such as a space, would end them."""

    def __init__(self, format: str, barred: str = r"\s") -> None:
        self._format, self._barred = format, re.compile(barred)

    def of(self, label: str) -> str:
        # A lone underscore stands for no tag.
        return "__" if label == "_" else self._barred.sub("_", label)

    def reader(self, known: Sequence[str]) -> dict[str, str]:
        """The known labels, by how they may be spelt."""
        return {self.of(label): label for label in known} | {label: label for label in known}

    def respell(self, spans: Sequence[Span], used: dict[str, str], output: Output) -> list[Span]:
        """`used` holds the spellings so far, each with its label."""
        for label in dict.fromkeys(label for _, _, label in spans):
            if used.setdefault(spelling := self.of(label), label) != label:
                raise DreamlabelError(
                    f"the labels {used[spelling]!r} and {label!r} would be the same in {self._format}. "
                    "Rename one."
                )
            if spelling != label:
                output.notes.add(f"The label {label!r} is written as {spelling!r}.")
        return [Span(start, end, self.of(label)) for start, end, label in spans]
