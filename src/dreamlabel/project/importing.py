"""Records from files and lists, into the store. Either all go in or none does."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet, RemovedLabel
from dreamlabel.core.progress import Progress
from dreamlabel.core.ranges import meet
from dreamlabel.formats import Reading, ReadOptions, Record, read
from dreamlabel.project.team import Team
from dreamlabel.store.history import Action
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import EDITED, IMPORTED, OWNER, REVISITS
from dreamlabel.store.store import Store

_REPORT_EVERY = 500
_QUESTION_COLUMNS = {"suggestion", "why"}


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
                    answer = store.task.check(record.value, record.ranges, stored.item, labels)
                    _record(store, Action(stored, answer.value, answer.ranges, IMPORTED), done)
    return done


def import_answers(store: Store, reading: Reading, annotator: str | None, progress: Progress) -> Imported:
    """Add answers to items that are there already, matched by id."""
    removed: list[str] = []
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
                    try:
                        action = _meaning(store, stored, record, labels, annotator)
                    except RemovedLabel as error:
                        removed.append(f"{record.place}: {error}")
                        continue
                    if action is None:
                        done.unchanged += 1
                    else:
                        _record(store, action, done)
    if removed and not done.answers + done.unchanged:
        raise DreamlabelError(removed[0])
    if removed:
        done.notes.append(f"Rows passed over for a removed label: {len(removed):,}, first {removed[0]}")
    return done


def refuse_untaken_answers(store: Store, file: Path, format: str | None) -> None:
    """A file of questions must not be overwritten while it is the only place that someone's answers are."""
    if not file.is_file() or not file.stat().st_size:
        return
    try:
        for record in read(file, store.task.name, ReadOptions(format=format), needs_text=False):
            if record.value is not None:
                with located(record.place), suppress(RemovedLabel):
                    stored, labels = store.items.named(record.item.id), store.settings.label_set()
                    actions = (_meaning(store, stored, record, labels, name) for name in Team(store).names)
                    if all(action and store.history.is_news(action) for action in actions):
                        raise DreamlabelError("this row holds an answer that the project lacks.")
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
        done.notes.append(f"Other names of a label: read {pairs}.")


def _records(readings: Iterable[Reading], done: Imported, progress: Progress) -> Iterator[Record]:
    count = 0
    for reading in readings:
        for record in reading:
            yield record
            if (count := count + 1) % _REPORT_EVERY == 0:
                progress("Reading", count, None)
        done.notes += reading.notes


def _meaning(
    store: Store, stored: Stored, record: Record, labels: LabelSet, annotator: str | None
) -> Action | None:
    """What a row of an answer file does; None if it was said before.

    A sheet of questions is someone's own opinion, and taking it again must not undo a later correction.
    An export only repeats the project, except where it has been edited.
    """
    history, columns = store.history, {name.strip().lower() for name in record.item.columns}
    answer = store.task.check(record.value, record.ranges, stored.item, labels)
    action = Action(stored, answer.value, answer.ranges, annotator=annotator or OWNER)
    if columns & _QUESTION_COLUMNS:
        return None if _was_last_said(store, action) else action
    if history.latest(stored.original, answer.ranges) is None or (annotator and "annotator" not in columns):
        return action
    is_same = (own := history.answer_for(stored)) and store.task.merge(own, answer, stored.item) == own
    return None if is_same else replace(action, chosen_by=EDITED)


def _was_last_said(store: Store, action: Action) -> bool:
    rows = (
        row
        for row in reversed(list(store.history.answers_on(action.stored.original)))
        if (row.item, row.annotator) == (action.stored.row, action.annotator)
        and row.chosen_by not in REVISITS
    )
    last = next((row for row in rows if meet(row.ranges, action.ranges)), None)
    return last is not None and store.history.says(last, Answer(action.value, action.ranges))


def _record(store: Store, action: Action, done: Imported) -> None:
    earlier = store.history.own_answer(action.stored)
    if store.history.record(action):
        done.answers += 1
        done.replaced += (
            earlier is not None and earlier.ranges in (None, action.ranges) and earlier.value != action.value
        )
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
