"""Rows for formats that cannot say "unknown"."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from dreamlabel.core.items import Answer, Item, Passage, Span
from dreamlabel.core.ranges import covers_text, touched
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import split_passages
from dreamlabel.formats.base import Output, Row


def whole_rows(rows: Iterable[Row], output: Output, *, has_gaps_in_tags: bool = False) -> Iterator[Row]:
    """A partly judged text becomes its runs of wholly judged passages. A question asks its whole text.

    Where a word may go without a tag, the task tags needs no cutting.
    """
    asked = set()
    for row in rows:
        if row.asked is not None:
            if get_task(output.task).by_word and not covers_text(row.asked, row.item.text):
                output.notes.count("Questions about a part of a text, which this format asks whole")
            if row.item.id is None or row.item.id not in asked:
                asked.add(row.item.id)
                yield row
        elif row.answer is None or row.answer.ranges is None or (has_gaps_in_tags and output.task == "tags"):
            yield row
        else:
            yield from _judged_parts(row, row.answer, output)


def _judged_parts(row: Row, answer: Answer, output: Output) -> Iterator[Row]:
    task, item = get_task(output.task), row.item

    def is_judged(passage: Passage) -> bool:
        part = task.within(answer, passage)
        return part is not None and part.ranges is None

    for is_whole, group in groupby(split_passages(item), is_judged):
        run = list(group)
        if not is_whole:
            for _ in run:
                output.notes.count("Passages left out, as they are not wholly judged (JSONL keeps them)")
            continue
        start, end = run[0].start, run[-1].end
        spans = []
        for index in touched(answer.value, start, end):
            left, right, label = answer.value[index]
            spans.append(Span(max(left, start) - start, min(right, end) - start, label))
            if left < start or right > end:
                output.notes.count("Entities cut short, as they reach into a passage that was left out")
        words = tuple(
            (left + passage.start - start, right + passage.start - start)
            for passage in run
            for left, right in passage.words
        )
        part_id = None if item.id is None else f"{item.id}:{start}-{end}"
        yield replace(
            row, item=Item(item.text[start:end], part_id, words, item.columns), answer=Answer(spans)
        )
