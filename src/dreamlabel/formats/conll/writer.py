"""Writing CoNLL: two columns, a tab, and IOB2 for entities."""

from collections.abc import Iterable
from typing import TextIO

from dreamlabel.formats.base import Output, Row
from dreamlabel.formats.conll.reader import NO_TAG, SPELLING, predicted_line
from dreamlabel.formats.tokens import split_at_edges, tags_for
from dreamlabel.formats.whole_rows import whole_rows


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    count = 0
    spellings: dict[str, str] = {}
    for row in whole_rows(rows, output):
        spans = SPELLING.respell(row.value or [], spellings, output)
        words = split_at_edges(row.item, spans, output)
        if row.value is None:
            output.notes.count(f"Unlabelled texts, whose tags are written as {NO_TAG}")
        tags = [None] * len(words) if row.value is None else tags_for(words, spans, output)
        if row.guess is not None:
            stream.write(predicted_line(row.guess))
        for (start, end), tag in zip(words, tags, strict=True):
            stream.write(f"{row.item.text[start:end]}\t{tag or NO_TAG}\n")
        stream.write("\n")
        count += 1
    return count
