"""Writing CoNLL: two columns, a tab, and IOB2 for entities."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import TextIO

from dreamlabel.core.bio import tags_from_spans
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Range, Span
from dreamlabel.core.ranges import touched
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import split_passages, words_of
from dreamlabel.formats.base import Output, Row
from dreamlabel.formats.conll.reader import NO_TAG, PREDICTED_LINE, without_spaces

# A token may hold a space, but not begin or end with one, nor hold a tab or a line break.
_TOKEN = re.compile(r"\S(?:[^\t\r\n]*\S)?")


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    count = 0
    spellings: dict[str, str] = {}
    for row in rows:
        item, answer, comment = row.item, row.answer, ""
        if answer is None and row.prediction is not None:
            answer = Answer(row.prediction.value)
            comment = f"{PREDICTED_LINE}, confidence = {row.prediction.confidence:.4f}\n"
        spans = [] if answer is None else [Span(*span) for span in answer.value]
        words = _split_at_edges(item, spans, output)
        tags = [NO_TAG] * len(words)
        if answer is None:
            output.notes.count(f"Unlabelled texts, whose tags are written as {NO_TAG}")
        else:
            marked = [
                (touched(words, start, end), _spelt(label, spellings, output)) for start, end, label in spans
            ]
            if output.task == "spans":
                tags = tags_from_spans([Span(at.start, at.stop, label) for at, label in marked], len(words))
            else:
                for at, label in marked:
                    tags[at.start : at.stop] = [label] * len(at)
        sentences = [touched(words, *part) for part in _judged_parts(item, answer, output)]
        for sentence in filter(None, sentences):
            if output.task == "spans":
                _open_cut_entity(tags, sentence, output)
            lines = (f"{item.text[slice(*words[index])]}\t{tags[index]}\n" for index in sentence)
            stream.write(comment + "".join(lines) + "\n")
        count += any(sentences)
    return count


def _split_at_edges(item: Item, spans: Sequence[Span], output: Output) -> list[Range]:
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


def _judged_parts(item: Item, answer: Answer | None, output: Output) -> Iterator[Range]:
    """CoNLL cannot say "unknown", so only runs of wholly judged passages are written."""
    if answer is None or answer.ranges is None:
        yield 0, len(item.text)
        return
    task = get_task(output.task)
    passages = [(passage, task.within(answer, passage)) for passage in split_passages(item)]
    for is_whole, group in groupby(passages, lambda pair: pair[1] is not None and pair[1].ranges is None):
        run = [passage for passage, _ in group]
        if is_whole:
            yield run[0].start, run[-1].end
        else:
            for _ in run:
                output.notes.count("Passages left out, as they are not wholly judged (JSONL keeps them)")


def _open_cut_entity(tags: list[str], sentence: range, output: Output) -> None:
    for edge in sentence.start, sentence.stop:
        if edge < len(tags) and tags[edge].startswith("I-"):
            tags[edge] = "B-" + tags[edge][2:]
            output.notes.count("Entities cut short, as they reach into a passage that was left out")


def _spelt(label: str, spellings: dict[str, str], output: Output) -> str:
    spelling = without_spaces(label)
    if spellings.setdefault(spelling, label) != label:
        raise DreamlabelError(
            f"the labels {spellings[spelling]!r} and {label!r} would be the same in CoNLL. Rename one."
        )
    if spelling != label:
        output.notes.add(f"The label {label!r} is written as {spelling!r}.")
    return spelling
