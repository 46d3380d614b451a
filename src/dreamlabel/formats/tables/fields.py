"""Rows of named values to records. Tables, JSON objects and DataFrames all pass through here."""

from collections.abc import Iterator
from itertools import chain, starmap
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Item, Range
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import join_tokens
from dreamlabel.formats.base import NO_TEXT, Found, Record, Request, head_of
from dreamlabel.formats.tables import values
from dreamlabel.formats.tables.answers import is_tag_list, spans_value, tags_value
from dreamlabel.formats.tables.choices import FALSE, TRUE, Choices
from dreamlabel.formats.tables.columns import check_width, choose, sample_of, tags_in
from dreamlabel.formats.tables.names import (
    SPAN_CONFIDENCES,
    SPANS_SURE,
    SURE,
    is_doccanos,
    is_text_name,
    named,
    named_answer,
    simplified,
)
from dreamlabel.formats.tables.recall import recalled
from dreamlabel.formats.tables.values import Fields, PlacedFields, as_text, is_empty, is_list
from dreamlabel.formats.tables.word_rows import find_word_rows
from dreamlabel.formats.tags import respelling
from dreamlabel.formats.tokens import align


def read_entries(
    name: str, entries: Iterator[PlacedFields], request: Request, *, has_header: bool = True
) -> Found:
    """An entry with no fields is an empty row, which may end a sentence."""
    head = head_of(entries, _cells)
    if not any(fields for _, fields in head):
        return request.task or "classify", iter(())
    with located(name):
        request.notes.layout.columns = names = list(sample_of(fields for _, fields in head))
        request = recalled(names, request, has_header=has_header)
        words = find_word_rows([fields for _, fields in head], request)
    if words is not None:
        request, entries = words.request(request), words.sentences(chain(head, entries))
        head = head_of(entries, _cells)
    with located(name):
        reader = _Reader([fields for _, fields in head], request, has_header)
    filled = (entry for entry in chain(head, entries) if entry[1] or request.lines_up)
    return reader.columns.task, filter(None, starmap(reader.record, filled))


def _cells(entry: PlacedFields) -> Iterator[Any]:
    return chain.from_iterable(cell if isinstance(cell, list) else [cell] for cell in entry[1].values())


class _Reader:
    def __init__(self, head: list[Fields], request: Request, has_header: bool) -> None:
        sample = sample_of(head)
        self.request = request
        self.columns = columns = choose(sample, request, has_header=has_header)
        self.by_word = get_task(columns.task).by_word
        self.names = set(sample)
        self.marks = {mark: named(sample, mark) for mark in ("ranges", "predicted", "confidence")}
        cells = sample.get(columns.answer or "", [])
        tags = [tag for cell in cells for tag in tags_in(cell)] if columns.task == "spans" else []
        self.respelt = respelling(tags, request.known_labels)
        self.choices = Choices(
            columns.task, [] if self.by_word else cells, request, is_doccanos=is_doccanos(sample)
        )

    def record(self, place: str, fields: Fields) -> Record | None:
        if not self.names.issuperset(fields):
            self._meet([name for name in fields if name not in self.names])
            with located(place):
                check_width(len(self.names))
        columns = self.columns
        if not all(name is None or name in fields for name in (*columns.text, columns.id, columns.answer)):
            fields = self._respelt(fields)
        rest = dict(fields)
        with located(place):
            text, lying = values.joined({name: values.read_text(fields.get(name)) for name in columns.text})
            answer = rest.pop(columns.answer, None) if columns.answer is not None else None
            if columns.flags:
                answer = {name: rest.pop(name, None) for name in columns.flags}
            ranges = rest.pop(self.marks["ranges"] or "ranges", None) if self.by_word else None
            is_predicted = self._is_predicted(rest)
            text, tokens, answer = self._tokens(rest, text, answer)
            if is_empty(text) and self.request.needs_text:
                self._refuse_other_key(fields)
            if is_empty(text) and self.request.passes_blank_texts:
                self._pass_over(answer, place)
                return None
            item_id = None if columns.id is None else fields.get(columns.id)
            others = {name: value for name, value in rest.items() if name not in (*columns.text, columns.id)}
            item = Item(text, None if is_empty(item_id) else as_text(item_id, "an id"), tokens, others, lying)
            if is_empty(answer) or is_empty(ranges):
                ranges = None
            elif isinstance(ranges, str):
                ranges = values.read_list(ranges)
            if is_empty(answer):
                value = None
            elif columns.task == "spans":
                value, ranges = spans_value(answer, ranges, item, self.respelt)
                self._refuse_unclear_offsets(answer, text)
            else:
                value = tags_value(answer) if self.by_word else self.choices.value(answer, place)
        return Record(item, value, None if value is None else ranges, place, is_predicted)

    def _meet(self, names: list[str]) -> None:
        """Objects may bring a key for the first time long after the rows that the columns were chosen by."""
        columns = self.columns
        self.names.update(names)
        self.marks = {mark: column or named(names, mark) for mark, column in self.marks.items()}
        if not self.request.options.skips_ids:
            columns.id = columns.id or named(names, "id")
        columns.tokens = columns.tokens or named(names, "tokens")
        if columns.answer is None and not columns.flags and self.request.options.label is None:
            columns.answer = named_answer(names, columns.task, has_tokens=bool(columns.tokens))
            if columns.answer:
                self.request.notes.add(f"Labels: {shorten(columns.answer)}, by its name.")

    def _respelt(self, fields: Fields) -> Fields:
        """One object may write a key in another letter case than the rest, or give its spans as tags."""
        columns, fields = self.columns, dict(fields)
        for name in filter(None, (*columns.text, columns.id, columns.answer)):
            other = named(fields, simplified(name))
            if name == columns.answer and columns.task == "spans" and self.request.options.label is None:
                other = other or named_answer(fields, "spans", has_tokens=columns.tokens in fields)
            if other and name not in fields:
                fields[name] = fields.pop(other)
        return fields

    def _refuse_other_key(self, fields: Fields) -> None:
        if not fields.keys() & set(self.columns.text) and (other := next(filter(is_text_name, fields), None)):
            raise DreamlabelError(
                f"the text is under {shorten(other)}, unlike the others. Use one key for all."
            )

    def _pass_over(self, answer: Any, place: str) -> None:
        if self.by_word and not is_empty(answer) and answer != []:
            raise DreamlabelError(f"there is no text for {shorten(answer)}. Add it, or remove the row.")
        what = NO_TEXT if is_empty(answer) or answer == [] else "Rows with a label but no text, passed over"
        self.request.notes.count(what, place)

    def _refuse_unclear_offsets(self, answer: Any, text: str) -> None:
        """doccano keeps its spans under "label", and counts in UTF-16 units."""
        is_label_studios = {"annotation_id", "lead_time"} <= self.names
        if is_label_studios or self.request.options.label or not answer or is_tag_list(answer):
            return
        if simplified(self.columns.answer or "") in ("label", "labels") and max(text, default="") > "\uffff":
            raise DreamlabelError(
                "these offsets may count an emoji as two characters, as doccano does. "
                f"If so, use --format doccano. If they count it as one, use --label {self.columns.answer}."
            )

    def _is_predicted(self, rest: Fields) -> bool:
        column, confidence = self.marks["predicted"], self.marks["confidence"]
        if column is None:
            return False
        mark = values.to_cell(rest.get(column)).strip().lower()
        is_predicted = mark == "true" or (confidence is not None and mark in TRUE)
        # Beside predictions, a person's row has the same two columns, with nothing in them to keep.
        if is_predicted or (confidence and mark in FALSE and is_empty(rest.get(confidence))):
            rest.pop(column, None)
            rest.pop(confidence or column, None)
            rest.pop(SPAN_CONFIDENCES, None)
            rest.pop(SPANS_SURE, None)
            if values.to_cell(rest.get(SURE)).strip().lower() in (
                ("true", "false") if is_predicted else ("",)
            ):
                rest.pop(SURE, None)
        return is_predicted

    def _tokens(self, rest: Fields, text: str, answer: Any) -> tuple[str, tuple[Range, ...] | None, Any]:
        """The text, its given tokens, and the answer with the tags of blank tokens left out."""
        column = self.columns.tokens
        if self.by_word and isinstance(answer, str) and not is_empty(answer):
            is_tags = self.columns.task == "tags" or is_list(answer) or self._has_tag_column()
            answer = values.read_words(answer) if is_tags else answer
        if column is None:
            return text, None, answer
        if is_empty(given := rest.get(column)):
            rest.pop(column, None)
            return text, None, answer
        is_needed = not self.columns.text or (self.by_word and is_tag_list(answer))
        given = values.read_words(given) if isinstance(given, str) else given
        if not isinstance(given, list) or not all(isinstance(token, str) for token in given):
            if is_needed:
                raise DreamlabelError(f"tokens must be a list of strings, not {shorten(given)}.")
            return text, None, answer
        if self.by_word and is_tag_list(answer):
            if len(answer) != len(given):
                raise DreamlabelError(f"{len(answer)} tags for {len(given)} tokens.")
            answer = [tag for tag, token in zip(answer, given, strict=True) if token.strip()]
        words = [token.strip() for token in given if token.strip()]
        if is_empty(text) and (is_needed or isinstance(rest[column], list)):
            text, found = join_tokens(words)
        elif (aligned := align(words, text)) is not None:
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
