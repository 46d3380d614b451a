"""A text a line, behind its label: `praise So good`, or fastText's `__label__praise So good`."""

import re
from collections.abc import Iterator

from dreamlabel.formats.base import Found, Request
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.fields import PlacedFields, read_entries

_FASTTEXT = "__label__"
_LABELS = re.compile(rf"(?:{_FASTTEXT}\S+\s*)*")
_SEVERAL = re.compile(rf"{_FASTTEXT}\S+[ \t]+{_FASTTEXT}")


def recognises(head: Excerpt, task: str | None) -> bool:
    return head.text.lstrip().startswith(_FASTTEXT)


def read(source: Source, request: Request) -> Found:
    return read_entries(source.name, _entries(source, request), request)


def _entries(source: Source, request: Request) -> Iterator[PlacedFields]:
    """With --separator, a label such as `LOC:city` is split into the columns label, label 2 and so on."""
    separator, is_fasttext = request.options.separator, recognises(source.head(), None)
    has_several = is_fasttext and any(map(_SEVERAL.search, source.lines()))
    for number, line in enumerate(source.lines(), 1):
        if not (line := line.rstrip("\r\n").lstrip()):
            request.notes.count("Empty lines, passed over", source.place(number))
        elif is_fasttext:
            prefix = _LABELS.match(line).group()  # type: ignore[union-attr]
            labels = [label.removeprefix(_FASTTEXT) for label in prefix.split()]
            answer = {"labels": labels or None} if has_several else {"label": "".join(labels)}
            yield source.place(number), answer | {"text": line[len(prefix) :]}
        else:
            label, *text = line.split(maxsplit=1)
            first, *others = label.split(separator) if separator else [label]
            parts = {f"label {index}": part for index, part in enumerate(others, 2)}
            yield source.place(number), {"label": first, **parts, "text": "".join(text)}
