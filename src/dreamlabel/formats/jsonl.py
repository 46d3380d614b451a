"""JSON Lines and JSON arrays. The native format, which holds everything."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TextIO

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.formats.base import Found, Output, Request, Row
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables import json_rows
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.names import ANSWER_KEY
from dreamlabel.formats.tables.native import own_objects, spooled
from dreamlabel.formats.tables.recognition import tool_of

_OPENING = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*"\s*(?:,\s*"|\]\s*\Z))')


def recognises(head: Excerpt, task: str | None) -> bool:
    return bool(_OPENING.match(head.text))


def read(source: Source, request: Request) -> Found:
    return read_entries(source.name, _own_entries(source, request), request)


def write(
    stream: TextIO, rows: Iterable[Row], output: Output, *, lay_out: Callable[[TextIO, Iterable[Fields]], int]
) -> int:
    with spooled(rows, output, partial(own_objects, task=output.task), ANSWER_KEY[output.task]) as spool:
        return lay_out(stream, spool)


def _own_entries(source: Source, request: Request) -> Iterator[PlacedFields]:
    """Other tools' keys look like ours but mean something else: a rejected label, offsets in UTF-16 units."""
    for place, fields in json_rows.entries(source):
        if (tool := tool_of(fields)) and request.options.format is None:
            raise DreamlabelError(
                f"{place}: this row is in the {tool} format, unlike the first ones. "
                f"Use --format {tool}, or --format jsonl to take every key as it stands."
            )
        if tool:
            request.notes.count(f"Rows that look like {tool}'s, but were read as plain JSON", place)
        yield place, fields
