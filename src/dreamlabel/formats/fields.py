"""Rows of named values to records, and back. Tables, JSON objects and DataFrames all pass through here."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from dreamlabel.core.bio import spans_from_tags
from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.ranges import covers_text, union
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import join_tokens, words_of
from dreamlabel.formats import values
from dreamlabel.formats.base import HEAD_ROWS, NO_TEXT, PREDICTED, Found, Output, Record, Request, Row
from dreamlabel.formats.columns import ANSWER_KEY, choose, named, named_answer, sample_of, simplified
from dreamlabel.formats.values import as_text, is_empty, is_list

Fields = dict[str, Any]
Entry = tuple[str, Fields]  # a place, and the plain values there

# What a spreadsheet or a script may make of "true".
_TRUE = {"true", "1", "1.0", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}


def read_entries(name: str, entries: Iterator[Entry], request: Request, *, has_header: bool = True) -> Found:
    head = list(islice(entries, HEAD_ROWS))
    if not head:
        return request.task or "classify", iter(())
    with located(name):
        reader = _Reader([fields for _, fields in head], request, has_header)
    return reader.columns.task, filter(None, (reader.record(*entry) for entry in chain(head, entries)))


def entities(tags: Sequence[Any], words: Sequence[Range]) -> list[Span]:
    """The spans of characters that entity tags mark."""
    if any(isinstance(tag, int) for tag in tags):
        raise DreamlabelError(
            "the tags are numbers, whose names the file lacks. Write them as O, B-PER, I-PER."
        )
    if len(tags) != len(words):
        raise DreamlabelError(f"{len(tags)} tags for {len(words)} words.")
    spans = spans_from_tags(str(tag).strip() for tag in tags)
    return [Span(words[first][0], words[stop - 1][1], label) for first, stop, label in spans]


class _Reader:
    def __init__(self, head: list[Fields], request: Request, has_header: bool) -> None:
        sample = sample_of(head)
        self.request = request
        self.columns = choose(sample, request, has_header=has_header)
        self.by_word = get_task(self.columns.task).by_word
        self.names = set(sample)
        self.marks = {mark: named(sample, mark) for mark in ("ranges", "predicted", "confidence")}
        cells = [cell for cell in sample.get(self.columns.answer or "", ()) if not is_list(cell)]
        # Where another separator is in use, a comma is part of a label.
        self.separators = ";|" if any(re.search("[;|]", str(cell)) for cell in cells) else ";|,"

    def record(self, place: str, fields: Fields) -> Record | None:
        if not self.names.issuperset(fields):
            self._meet([name for name in fields if name not in self.names])
        columns, rest = self.columns, dict(fields)
        with located(place):
            parts = [as_text(fields.get(name), "a text") for name in columns.text]
            text = parts[0] if len(parts) == 1 else "\n\n".join(part for part in parts if part.strip())
            answer = rest.pop(columns.answer, None) if columns.answer is not None else None
            ranges = rest.pop(self.marks["ranges"] or "ranges", None) if self.by_word else None
            if self._is_predicted(rest):
                self.request.notes.count(PREDICTED, place)
                answer = None
            text, tokens, answer = self._tokens(rest, text, answer)
            if is_empty(text) and self.request.needs_text:
                what = NO_TEXT if is_empty(answer) else "Rows with a label but no text, passed over"
                self.request.notes.count(what, place)
                return None
            item_id = None if columns.id is None else fields.get(columns.id)
            others = {name: value for name, value in rest.items() if name not in (*columns.text, columns.id)}
            item = Item(text, None if is_empty(item_id) else as_text(item_id, "an id"), tokens, others)
            if is_empty(answer) or is_empty(ranges):
                ranges = None
            elif isinstance(ranges, str):
                ranges = values.read_list(ranges)
            value = None if is_empty(answer) else self._value(answer, ranges, item)
        return Record(item, value, None if value is None else ranges, place)

    def _meet(self, names: list[str]) -> None:
        """Objects may bring a key for the first time long after the rows that the columns were chosen by."""
        columns = self.columns
        self.names.update(names)
        self.marks = {mark: column or named(names, mark) for mark, column in self.marks.items()}
        columns.id = columns.id or named(names, "id")
        columns.tokens = columns.tokens or named(names, "tokens")
        if columns.answer is None and self.request.options.label is None:
            columns.answer = named_answer(names, columns.task, has_tokens=bool(columns.tokens))
            if columns.answer:
                self.request.notes.add(f"Labels: {shorten(columns.answer)}, by its name.")

    def _is_predicted(self, rest: Fields) -> bool:
        column, confidence = self.marks["predicted"], self.marks["confidence"]
        if column is None:
            return False
        mark = values.to_cell(rest.get(column)).strip().lower()
        if mark != "true" and not (confidence and mark in _TRUE):
            return False
        del rest[column]
        rest.pop(confidence or column, None)
        return True

    def _tokens(self, rest: Fields, text: str, answer: Any) -> tuple[str, tuple[Range, ...] | None, Any]:
        """The text, its given tokens, and the answer with the tags of blank tokens left out."""
        column = self.columns.tokens
        if self.by_word and isinstance(answer, str) and not is_empty(answer):
            is_tags = self.columns.task == "tags" or is_list(answer) or self._has_tag_column()
            answer = values.read_words(answer) if is_tags else answer
        if column is None or is_empty(given := rest.get(column)):
            if column is not None and self.by_word:
                rest.pop(column, None)
            return text, None, answer
        is_needed = not self.columns.text or (self.by_word and _is_tag_list(answer))
        given = values.read_words(given) if isinstance(given, str) else given
        if not isinstance(given, list) or not all(isinstance(token, str) for token in given):
            if is_needed:
                raise DreamlabelError(f"tokens must be a list of strings, not {shorten(given)}.")
            return text, None, answer
        if self.by_word and _is_tag_list(answer):
            if len(answer) != len(given):
                raise DreamlabelError(f"{len(answer)} tags for {len(given)} tokens.")
            answer = [tag for tag, token in zip(answer, given, strict=True) if token.strip()]
        words = [token.strip() for token in given if token.strip()]
        if is_empty(text) and (is_needed or isinstance(rest[column], list)):
            text, found = join_tokens(words)
        elif (aligned := _align(words, text)) is not None:
            found = aligned
        elif is_needed:
            raise DreamlabelError(
                f"the tokens do not spell the text {shorten(text)}. To go by the tokens, use --text {column}."
            )
        else:
            return text, None, answer
        del rest[column]
        return text, found, answer

    def _has_tag_column(self) -> bool:
        return bool(self.columns.tokens) and simplified(self.columns.answer or "") not in (
            "spans",
            "entities",
        )

    def _value(self, answer: Any, ranges: Any, item: Item) -> Any:
        task = self.columns.task
        if task == "classify":
            if isinstance(answer, list) and len(answer) > 1:
                raise DreamlabelError(
                    f"{shorten(answer)} is several labels, which needs the task multilabel."
                )
            if isinstance(answer, list):
                return as_text(answer[0], "a label") if answer else None
            return as_text(answer, "a label")
        if task == "multilabel":
            if not isinstance(answer, list):
                cell = as_text(answer, "labels")
                answer = values.read_labels(cell, self.separators, self.request.known_labels)
            return [as_text(label, "a label") for label in answer]
        if task == "tags":
            if not _is_tag_list(answer):
                return answer or None
            tags = [None if is_empty(tag) else as_text(tag, "a tag") for tag in answer]
            return tags if any(tags) else None
        if isinstance(answer, str):
            return values.read_spans(answer, item.text, _asked(ranges, item))
        if _is_tag_list(answer) and (item.tokens is not None or isinstance(answer[0], str)):
            return entities(answer, words_of(item))
        return answer


def _is_tag_list(answer: Any) -> bool:
    return (
        isinstance(answer, list) and bool(answer) and not any(isinstance(tag, list | dict) for tag in answer)
    )


def _asked(ranges: Any, item: Item) -> tuple[Range, ...]:
    try:
        return union((int(start), int(end)) for start, end in ranges or [(0, len(item.text))])
    except (TypeError, ValueError):
        raise DreamlabelError(f"ranges must be a list of [start, end], not {shorten(ranges)}.") from None


def _align(tokens: Sequence[str], text: str) -> tuple[Range, ...] | None:
    """Where each token lies, if the text is nothing but the tokens and white space."""
    ranges, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        position = start + len(token)
        ranges.append((start, position))
    return None if text[position:].strip() else tuple(ranges)


def own_fields(row: Row, task: str) -> Fields:
    """A row under the native names, in their order. Spans are still tuples."""
    item, key, kind = row.item, ANSWER_KEY[task], get_task(task)
    fields: Fields = {"id": item.id, "text": item.text}
    if item.tokens is not None or task == "tags":
        fields["tokens"] = [item.text[start:end] for start, end in words_of(item)]
    guess = None if row.prediction is None else kind.public(row.prediction.value, item)
    if row.asked is not None:
        fields["suggestion"] = guess
        if kind.by_word and not covers_text(row.asked, item.text):
            fields["ranges"] = row.asked
        fields[key] = None
    elif row.answer is not None:
        fields[key] = kind.public(row.answer.value, item)
        # Tags say by themselves, with null, which words were not judged.
        if row.answer.ranges is not None and task == "spans":
            fields["ranges"] = row.answer.ranges
    else:
        fields[key] = guess
        if row.prediction is not None:
            fields |= {"confidence": values.plain(float(row.prediction.confidence)), "predicted": True}
    return fields


def other_fields(item: Item, own: Fields, output: Output) -> Fields:
    """The user's columns. One that would be taken for ours gets "original_" before its name."""
    reserved = {*own, "predicted", *(["ranges"] if get_task(output.task).by_word else [])}
    fields: Fields = {}
    for name, value in item.columns.items():
        new_name = name
        while simplified(new_name) in reserved or (new_name != name and new_name in item.columns):
            new_name = f"original_{new_name}"
        if new_name != name:
            output.notes.add(f"The column {shorten(name)} is written as {shorten(new_name)}.")
        fields[new_name] = value
    return fields
