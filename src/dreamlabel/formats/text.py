"""Plain text: one text a line, with no ids and no labels."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Item
from dreamlabel.formats.base import Found, Output, Record, Request, Row
from dreamlabel.formats.streams.source import Source


def read(source: Source, request: Request) -> Found:
    options = request.options
    if options.text or (options.id and not options.skips_ids) or options.labels:
        raise DreamlabelError(
            f"{source.name}: read as one text a line, it has no columns. For a table, use --format csv."
        )
    request.notes.add("Text: one a line, with no labels.")
    return request.task or "classify", _records(source, request)


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    count = 0
    for row in rows:
        line, breaks = re.subn(r"\r\n?|\n", " ", row.item.text)
        if breaks:
            output.notes.count("Texts whose line breaks became spaces")
        if row.answer or row.prediction:
            output.notes.add("A text file holds only the texts. For their labels, write .jsonl or .csv.")
        stream.write(line + "\n")
        count += 1
    return count


def _records(source: Source, request: Request) -> Iterator[Record]:
    has_header = bool(request.options.header)
    for number, line in enumerate(source.lines(), 1):
        if line.isspace() and (has_header or not request.lines_up):
            request.notes.count("Empty lines, passed over", source.place(number))
        elif has_header:
            has_header = False
        else:
            yield Record(Item(line.rstrip("\r\n")), None, None, source.place(number))
