"""A text a line, behind its label: `praise So good`, or fastText's `__label__praise So good`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dreamlabel.formats.base import Found, Request
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.fields import read_entries
from dreamlabel.formats.tables.values import Fields, PlacedFields

_FASTTEXT = "__label__"
_LABEL = rf"(?<![^\s,]){_FASTTEXT}(\S+?)(?:\s*+,(?=\s|$|{_FASTTEXT})|(?=\s|$))"
_TO_COMMA = rf"(?<![^\s,]){_FASTTEXT}([^\s,]+)(?:\s*+,)?"


def recognises(head: Excerpt, task: str | None) -> bool:
    lines = [line.split() for line in head.lines() if line.strip()]
    are_last = 2 * sum(words[-1].startswith(_FASTTEXT) for words in lines) > len(lines)
    return head.text.lstrip().startswith(_FASTTEXT) or are_last


def read(source: Source, request: Request) -> Found:
    return read_entries(source.name, _entries(source, request), replace(request, earlier=()))


def _entries(source: Source, request: Request) -> Iterator[PlacedFields]:
    """With --separator, a label such as `LOC:city` is split into the columns label, label 2 and so on."""
    separator, head = request.options.separator, source.head()
    is_fasttext, firsts = recognises(head, None), re.findall(rf"(?m)^{_FASTTEXT}\S+", head.text)
    # A comma may be part of a label, but not of every one.
    label = re.compile(_TO_COMMA if firsts and all("," in first for first in firsts) else _LABEL)
    has_several = is_fasttext and any(len(_apart(line, label)[0]) > 1 for line in source.lines())
    for number, line in enumerate(source.lines(), 1):
        if not (line := line.rstrip("\r\n").lstrip()) and not request.lines_up:
            request.notes.count("Empty lines, passed over", source.place(number))
        elif is_fasttext:
            labels, text = _apart(line, label)
            answer: Fields = {"label": "".join(labels)}
            answer = {"labels": labels or None} if has_several or request.task == "multilabel" else answer
            yield source.place(number), answer | {"text": text}
        else:
            prefix, *rest = line.split(maxsplit=1) or [""]
            first, *others = prefix.split(separator) if separator else [prefix]
            parts = {f"label {index}": part for index, part in enumerate(others, 2)}
            yield source.place(number), {"label": first, **parts, "text": "".join(rest)}


def _apart(line: str, label: re.Pattern[str]) -> tuple[list[str], str]:
    """fastText takes a label wherever it stands in the line."""
    parts = label.split(line)
    if len(parts) == 1:
        return [], line
    *pieces, last = parts[::2]
    return parts[1::2], " ".join(filter(None, [*map(str.strip, pieces), last.lstrip()]))
