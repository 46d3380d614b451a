"""What the readers of other tools' files have in common: the item, and what becomes of its labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Item, Range, Span
from dreamlabel.core.ranges import outside
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import split_words
from dreamlabel.formats.base import HEAD_ROWS, NO_TEXT, Record, Request
from dreamlabel.formats.exchange.offsets import without_overlaps
from dreamlabel.formats.tables.columns import check_width, given_column, sample_of, text_column
from dreamlabel.formats.tables.fields import Fields
from dreamlabel.formats.tables.values import as_text, is_empty, read_text

OUR_ID = "item_id"  # since tools number their rows under "id"
DISPUTED = "Texts whose annotations disagree, left unlabelled"
MISPLACED = "Texts with a span that quotes other words than those at its offsets, left unlabelled"


class Items:
    """Makes items of objects from which the tool's own keys have been taken."""

    def __init__(self, name: str, objects: Sequence[Fields], request: Request, *text_keys: str) -> None:
        options = request.options
        with located(name):
            check_width(len({key for fields in objects for key in fields}))
            sample = sample_of(objects[:HEAD_ROWS])
            if len(options.text) > 1:
                raise DreamlabelError("this format has one --text, which its offsets refer to.")
            texts = [given_column(sample, column, "--text") for column in options.text]
            texts += [key for key in (*text_keys, "text") if key in sample]
            self.text_key = (texts or text_column(sample, None, replace(request, needs_text=True)))[0]
            self._id_keys: tuple[str, ...] = () if options.skips_ids else (OUR_ID, "id")
            if options.id is not None and not options.skips_ids:
                self._id_keys = (given_column(sample, options.id, "--id"),)
        request.notes.add(f"Text: {shorten(self.text_key)}.")

    def item(self, fields: Fields) -> Item:
        rest = dict(fields)
        text = read_text(rest.pop(self.text_key, None))
        ids = [found for key in self._id_keys if not is_empty(found := rest.pop(key, None))]
        return Item(text, as_text(ids[0], "an id") if ids else None, None, rest)


def task_for(request: Request, *, has_spans: bool, has_several: bool) -> str:
    return request.task or ("spans" if has_spans else "multilabel" if has_several else "classify")


def chosen(labels: Any, task: str) -> Any:
    """A list of labels as the value for classify or multilabel."""
    if not isinstance(labels, list):
        raise DreamlabelError(f"labels must be a list, not {shorten(labels)}.")
    names = list(dict.fromkeys(as_text(label, "a label") for label in labels))
    if task == "multilabel":
        return names
    if len(names) > 1:
        raise DreamlabelError(f"{shorten(labels)} is several labels, which needs the task multilabel.")
    return names[0] if names else None


def agreed(values: Sequence[Any], place: str, request: Request) -> Any:
    """The answer that all the annotations of a text give."""
    given = [value for value in values if value is not None]
    if len({frozenset(value) if isinstance(value, list) else value for value in given}) > 1:
        request.notes.count(DISPUTED, place)
        return None
    return given[0] if given else None


def records(
    item: Item,
    value: Any,
    place: str,
    task: str,
    request: Request,
    ranges: Sequence[Range] | None = None,
    *,
    is_predicted: bool = False,
) -> list[Record]:
    """The item's record, or none if it has no text. For a task on words, `value` is spans."""
    if is_empty(item.text) and request.passes_blank_texts:
        request.notes.count(NO_TEXT, place)
        return []
    if value is None or request.options.skips_labels:
        return [Record(item, None, None, place, is_predicted)]
    if get_task(task).by_word:
        apart = without_overlaps(value)
        for _ in range(len(set(value)) - len(apart)):
            request.notes.count("Spans that overlap an earlier or longer one, dropped", place)
        value = [span for span in apart if not item.text[span.start : span.end].isspace()]
        for _ in range(len(apart) - len(value)):
            request.notes.count("Spans of nothing but white space, dropped", place)
    if task == "tags" and value and item.tokens is None:
        item = replace(item, tokens=_tagged_words(item.text, value))
    return [Record(item, (value or None) if task == "tags" else value, ranges, place, is_predicted)]


def with_guess(found: list[Record], guess: Any, task: str, request: Request) -> list[Record]:
    """The record, with what a tool's model says of it."""
    if guess is None or not found or request.options.skips_labels:
        return found
    [said] = records(found[0].item, guess, found[0].place, task, request)
    return [replace(found[0], item=said.item if found[0].value is None else found[0].item, guess=said.value)]


def note_unsuited(task: str, request: Request) -> None:
    if not request.options.skips_labels:
        kind = "whole texts" if get_task(task).by_word else "words"
        request.notes.add(f"Labels: none imported, since the file labels {kind} and the task is {task}.")


def objects_in(value: Any, what: str) -> list[Fields]:
    if not isinstance(value, list | None) or not all(isinstance(inner, dict) for inner in value or ()):
        raise DreamlabelError(f"{what} must be a list of objects, not {shorten(value)}.")
    return value or []


def _tagged_words(text: str, spans: Iterable[Span]) -> tuple[Range, ...] | None:
    """Each tagged span is one word, wherever our own rules would split. None if they agree."""
    words = split_words(text)
    tagged = []
    for start, end, _ in spans:
        if visible := text[start:end].strip():
            tagged.append((first := text.index(visible, start), first + len(visible)))
    found = tuple(sorted([*tagged, *(rest for word in words for rest in outside(tagged, *word, text))]))
    return None if found == words else found
