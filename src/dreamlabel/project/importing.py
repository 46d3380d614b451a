"""Records from files and lists, into the store. Either all go in or none does."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.progress import Progress
from dreamlabel.formats import Reading, ReadOptions, Record, read
from dreamlabel.project.history import Action
from dreamlabel.project.items import Stored
from dreamlabel.project.marks import IMPORTED, OWNER
from dreamlabel.project.store import Store

_REPORT_EVERY = 500


@dataclass
class Imported:
    """What an import did."""

    items: int = 0  # new items
    repeats: int = 0  # of those, the ones whose text was there already
    known: int = 0  # rows whose id and text were both there already
    answers: int = 0
    replaced: int = 0  # of those, the ones that changed an earlier answer
    unchanged: int = 0  # answers that had been given before
    blank: int = 0  # rows of an answer file that were left unanswered
    notes: list[str] = field(default_factory=list)


def import_items(store: Store, readings: Iterable[Reading], progress: Progress) -> Imported:
    """Add items. Their labels become answers."""
    with _importing(store) as (done, labels):
        for record in _records(readings, done, progress):
            with located(record.place):
                stored = None if record.item.id is None else store.items.find(record.item.id)
                if stored is None:
                    stored = store.items.insert(record.item)
                    done.items += 1
                    done.repeats += stored.original != stored.row
                elif stored.item.text == record.item.text:
                    done.known += 1
                else:
                    raise DreamlabelError(
                        f"the id {shorten(stored.id)} belongs to another text, {shorten(stored.item.text)}. "
                        "Ids must be unique: fix this one, or pass --id none to number the items afresh."
                    )
                if record.value is not None:
                    _answer(store, stored, record, labels, done, IMPORTED, OWNER)
    return done


def import_answers(store: Store, reading: Reading, annotator: str, progress: Progress) -> Imported:
    """Add answers to items that are there already, matched by id."""
    with _importing(store) as (done, labels):
        for record in _records([reading], done, progress):
            with located(record.place):
                if record.value is None:
                    done.blank += 1
                elif record.item.id is None:
                    raise DreamlabelError("this answer has no id. Name the id column with --id.")
                else:
                    stored = store.items.named(record.item.id)
                    _check_same_text(store, stored, record)
                    _answer(store, stored, record, labels, done, None, annotator)
    return done


def refuse_untaken_answers(store: Store, file: Path, format: str | None) -> None:
    """A file of questions must not be overwritten while it is the only place that someone's answers are."""
    if not file.is_file() or not file.stat().st_size:
        return
    try:
        for record in read(file, store.task.name, ReadOptions(format=format), needs_text=False):
            if record.value is not None:
                with located(record.place):
                    stored = store.items.named(record.item.id)
                    answer = store.task.check(
                        record.value, record.ranges, stored.item, store.settings.label_set()
                    )
                if store.history.is_news(Action(stored, answer.value, answer.ranges)):
                    raise DreamlabelError(f"{record.place} holds an answer that the project lacks.")
    except DreamlabelError as error:
        raise DreamlabelError(
            f"{file} is left as it is, in case it holds answers. {error} "
            "Take them in with `dreamlabel answer` first, or name another file."
        ) from None


@contextmanager
def _importing(store: Store) -> Iterator[tuple[Imported, LabelSet]]:
    with store.transaction():
        done, labels = Imported(), store.settings.label_set()
        known = len(labels.names)
        yield done, labels
        store.settings.keep_labels(labels)
    if known and labels.names[known:]:
        done.notes.append(f"New labels: {', '.join(labels.names[known:])}.")
    if labels.respelt:
        pairs = ", ".join(f"{spelling!r} as {name!r}" for spelling, name in labels.respelt.items())
        done.notes.append(f"Spellings of one label: read {pairs}.")


def _records(readings: Iterable[Reading], done: Imported, progress: Progress) -> Iterator[Record]:
    count = 0
    for reading in readings:
        for record in reading:
            yield record
            if (count := count + 1) % _REPORT_EVERY == 0:
                progress("Reading", count, None)
        done.notes += reading.notes


def _answer(
    store: Store,
    stored: Stored,
    record: Record,
    labels: LabelSet,
    done: Imported,
    chosen_by: str | None,
    annotator: str,
) -> None:
    answer = store.task.check(record.value, record.ranges, stored.item, labels)
    earlier = store.history.own_answer(stored)
    if store.history.record(Action(stored, answer.value, answer.ranges, chosen_by, annotator)):
        done.answers += 1
        done.replaced += earlier is not None and earlier.ranges in (None, answer.ranges)
    else:
        done.unchanged += 1


def _check_same_text(store: Store, stored: Stored, record: Record) -> None:
    """A row whose text is not its id's was shifted or came from another project."""
    theirs, ours = record.item.text, stored.item.text
    # Offsets need the very text. For a label it is enough that an editor kept the letters and digits.
    is_same = theirs == ours if store.task.name == "spans" else _letters(theirs) == _letters(ours)
    if theirs and not is_same:
        raise DreamlabelError(
            f"the text of {shorten(stored.id)} was {shorten(ours)}, but here it is {shorten(theirs)}. "
            "Restore it, or remove the text column to go by id alone."
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
