"""Label Studio's JSON-MIN and CSV exports: tables with a row for each annotation of a task."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from dreamlabel.core.errors import located
from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import MARK, Record, Request
from dreamlabel.formats.exchange import records
from dreamlabel.formats.exchange.label_studio.origins import is_uploaded, refuse_addresses
from dreamlabel.formats.exchange.label_studio.results import spans_of
from dreamlabel.formats.exchange.offsets import MisplacedSpan
from dreamlabel.formats.tables.values import as_text, is_empty

_OF_ANNOTATION = ("annotation_id", "lead_time", "created_at", "updated_at")
_UNTIMED = "Annotations with no lead_time, taken though they may be a model's (the export as JSON tells)"
_CONVERTED = "Annotations of our tasks with no lead_time, taken as guesses (the export as JSON tells whose)"


def is_flat(columns: Mapping[str, Any]) -> bool:
    """A project may have such columns too. Its exports have a mark, and its ids are not under `item_id`."""
    is_ours = MARK in columns and records.OUR_ID not in columns
    return "annotation_id" in columns and "lead_time" in columns and not is_ours


def one_for_each_task(found: Iterator[Record], task: str, request: Request) -> Iterator[Record]:
    """A table's records. Those of any other table pass as they are."""
    head = list(islice(found, 1))
    if not head or not is_flat(head[0].item.columns):
        yield from chain(head, found)
        return
    rows = [*head, *found]
    if request.options.skips_labels or request.lines_up or not all(_is_annotation(row, task) for row in rows):
        yield from rows
        return
    with located(rows[0].place):
        refuse_addresses([row.item.text for row in rows], request)
    # A submitted annotation with no result has nothing under its control's name.
    is_none_an_answer = get_task(task).has_background and any(row.value is not None for row in rows)
    tasks: dict[tuple[str | None, str], list[Record]] = {}
    for row in rows:
        if not is_empty(row.item.columns.get("annotation_id")):
            row = replace(row, value=[]) if row.value is None and is_none_an_answer else row
            if is_empty(row.item.columns.get("lead_time")):
                request.notes.count(_CONVERTED if _is_converted(row) else _UNTIMED, row.place)
        tasks.setdefault((row.item.id, row.item.text), []).append(row)
    for annotations in tasks.values():
        with located(annotations[0].place):
            joined = _joined(annotations, task, request)
        yield from joined


def _is_annotation(row: Record, task: str) -> bool:
    regions = row.value if get_task(task).by_word and row.value is not None else []
    is_labels = isinstance(regions, list) and all(
        isinstance(one, dict) and "labels" in one for one in regions
    )
    return is_labels and not row.is_predicted and row.ranges is None


def _is_converted(row: Record) -> bool:
    """Whether it was made of a prediction. On a task that we sent, every other annotation has a time."""
    columns = row.item.columns
    return is_empty(columns.get("lead_time")) and not is_empty(columns.get(MARK))


def _joined(rows: list[Record], task: str, request: Request) -> list[Record]:
    item, place, options = rows[0].item, rows[0].place, request.options
    columns = {name: cell for name, cell in item.columns.items() if name not in _OF_ANNOTATION}
    if options.id in (None, "id") and not is_empty(own := columns.pop(records.OUR_ID, None)):
        request.notes.add(
            f"Ids: {records.OUR_ID!r} where a row has one, since 'id' is Label Studio's number."
        )
        item = replace(item, id=as_text(own, "an id"))
    made = [row for row in rows if not _is_converted(row)]
    made = [row for row in made if not is_uploaded(row.item.columns)] or made
    value = records.agreed(_values(made, task, request), place, request)
    guess = next(iter(_values(list(filter(_is_converted, rows)), task, request)), None)
    found = records.records(replace(item, columns=columns), value, place, task, request)
    return records.with_guess(found, guess, task, request)


def _values(rows: list[Record], task: str, request: Request) -> list[Any]:
    given = [(row.value, row.item.text) for row in rows if row.value is not None]
    try:
        return [spans_of(value, text) if get_task(task).by_word else value for value, text in given]
    except MisplacedSpan:
        request.notes.count(records.MISPLACED, rows[0].place)
        return []
