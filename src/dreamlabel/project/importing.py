"""Records from files and lists, into the store. Either all go in or none does."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet, RemovedLabel
from dreamlabel.core.progress import Progress
from dreamlabel.core.ranges import meet
from dreamlabel.formats import Reading, Record
from dreamlabel.project.file_answers import FileAnswers, Imported, is_among
from dreamlabel.project.file_marks import QUESTION, Mark, given_value
from dreamlabel.project.file_notes import without_notes
from dreamlabel.project.guesses import FileGuesses
from dreamlabel.project.parts import Part
from dreamlabel.project.query import folded
from dreamlabel.store.action import Action, Outcome
from dreamlabel.store.items import Stored
from dreamlabel.store.lateness import agrees
from dreamlabel.store.origins import IMPORTED
from dreamlabel.store.store import Store

_REPORT_EVERY = 500
_MOST_NAMED = 200  # ids in a note


def import_items(
    store: Store, sources: Iterable[tuple[Path | None, Reading]], progress: Progress
) -> Imported:
    """Add items. Their labels become answers."""
    with _importing(store) as (done, labels):
        for file, reading in sources:
            source, is_again, gone = store.imports.next_number, bool(store.imports.of_file(file)), []
            # Where there are no labels yet, the guesses bring them as answers would.
            guesses = FileGuesses(store, labels.copy(is_open=False) if labels.names else labels)
            has_removed = len(store.items) < store.items.last_row
            with _as_import(
                store, file, labels, done, FileAnswers(store, file, labels, done, is_added=True), guesses
            ) as answers:
                for record in _records(reading, done, progress):
                    with located(record.place):
                        stored = None if record.item.id is None else store.items.find(record.item.id)
                        may_be_gone = (
                            has_removed and stored is None and (is_again or record.item.id is not None)
                        )
                        if may_be_gone and store.items.was_singled_out(record.item):
                            gone.append(record.item.id or record.item.text)
                        elif stored is None:
                            stored = _add(store, without_notes(record), labels, source, done)
                        elif stored.item.text == record.item.text:
                            done.known += 1
                            answers.read(record, Part(stored, stored.item))
                        else:
                            raise _taken_id(stored)
                        if stored:
                            answers.notes.read(record, stored)
                        if stored and _is_guess(record, stored, store):
                            guesses.take(record, stored)
            store.imports.keep_layout(source, reading.layout)
            if gone:
                done.notes.append(
                    f"Passed over, since they were removed: {_listed(gone)}. To have one again, undo its "
                    "removal or give it a new id."
                )
    return done


def import_answers(
    store: Store, file: Path, reading: Reading, annotator: str | None, overrule: bool, progress: Progress
) -> Imported:
    """Add answers to items that are there already, matched by id."""
    with _importing(store) as (done, labels):
        answers = FileAnswers(store, file, labels, done, annotator, overrule=overrule)
        with _as_import(store, file, labels, done, answers):
            read_answers(store, _records(reading, done, progress), answers, done)
    if answers.with_removed_label and done.is_fruitless:
        raise DreamlabelError(answers.with_removed_label[0])
    return done


def read_answers(store: Store, records: Iterable[Record], answers: FileAnswers, done: Imported) -> None:
    gone = []
    for record in records:
        with located(record.place):
            if not (answers.notes.is_in(record) and answers.removed_item(record)):
                answers.notes.match(record, partial(_check_same_text, store))
            if record.value is None and (
                record.guess is None or not record.is_predicted or record.mark is None
            ):
                answers.note_blank()
            elif record.item.id is None:
                raise DreamlabelError("this answer has no id. Name the id column with --id.")
            elif removed := answers.removed_item(record):
                answers.note_removed(record, removed)
                gone.append(removed.id)
            else:
                part = Part.named(store, record.item.id)
                _check_same_text(store, part, record)
                answers.read(record, part)
    if gone:
        done.notes.insert(0, f"Rows about items that have been removed were passed over: {_listed(gone)}.")


@contextmanager
def _importing(store: Store) -> Iterator[tuple[Imported, LabelSet]]:
    with store.transaction():
        done, labels = Imported(), store.label_set()
        known = len(labels.names)
        yield done, labels
        store.settings.keep_labels(labels)
    if known and labels.names[known:]:
        done.notes.append(f"New labels: {', '.join(labels.names[known:])}.")
    if labels.respelt:
        pairs = ", ".join(f"{spelling!r} as {name!r}" for spelling, name in labels.respelt.items())
        done.notes.append(f"Other names of a label: read {pairs}.")
    if done.late:
        done.notes.append(
            f"A newer decision stands on {_listed(done.late)}. The file's answer is kept as a differing "
            "opinion: settle it in the page, under Team, or use `answer --overrule`."
        )
    if done.ambiguous:
        done.notes.append(
            f"Left as they are: {_listed(done.ambiguous)}. The file has an answer that was changed since, "
            "and nothing shows whether its row is old or was changed back. `answer --overrule` takes it."
        )


@contextmanager
def _as_import(
    store: Store,
    file: Path | None,
    labels: LabelSet,
    done: Imported,
    answers: FileAnswers,
    guesses: FileGuesses | None = None,
) -> Iterator[FileAnswers]:
    """After the block, record what the file changes; and the import itself, so that it can be taken back."""
    row, seq, known = store.items.last_row, store.history.last_seq, len(labels.names)
    yield answers
    revised = []
    for action in answers.actions():
        stored, replaced = action.stored, done.replaced
        last = store.history.latest(stored.original, action.ranges) if len(action.lineage) > 1 else None
        _record(store, action, store.history.own_answer(stored), done)
        if last and last.source in action.lineage - {action.source} and done.replaced > replaced:
            revised.append(stored.id)
    if revised:  # nothing tells an edit of that file from another person's copy of it
        done.notes.append(
            f"Changed from what a file in this place said before: {_listed(revised)}. If that was someone "
            "else's copy, take this import back and give the file another name."
        )
    if removed := answers.with_removed_label:
        done.notes.append(f"Rows passed over for a removed label: {len(removed):,}, first {removed[0]}")
    rows, count = range(row + 1, store.items.last_row + 1), store.history.last_seq - seq
    done.has_new_notes |= (is_noted := answers.notes.keep(answers.annotator, done.notes))
    is_guessed = guesses is not None and guesses.keep_with_import(file, labels, done.notes)
    if rows or count or is_noted or is_guessed:
        store.imports.add(file, answers.digest, answers.annotator, rows, count, labels.names[known:])


def _add(store: Store, record: Record, labels: LabelSet, source: int, done: Imported) -> Stored:
    stored = store.recorder.add_item(record.item)
    is_repeat = stored.original != stored.row and store.items.rows_of(stored.original, 1) != [stored.row]
    done.items += 1
    done.repeats += is_repeat
    if (value := given_value(record, stored.item, store.task)) is None:
        return stored
    try:
        answer = store.task.check(value, record.ranges, stored.item, labels)
    except RemovedLabel:
        if not is_among(store.history.all_on(stored.original), record, Part(stored, stored.item), store):
            raise
        answer = None
    if answer is None or (is_repeat and _was_corrected(store, stored, answer)):
        done.unchanged += 1
    else:
        _record(
            store, Action(stored, answer.value, answer.ranges, IMPORTED, seen=0, source=source), None, done
        )
    return stored


def _is_guess(record: Record, stored: Stored, store: Store) -> bool:
    """Neither a question's suggestion, nor a prediction that a person has corrected."""
    if record.guess is None or ((mark := Mark.of(record)) and mark.kind == QUESTION):
        return False
    return not record.is_predicted or given_value(record, stored.item, store.task) is None


def _was_corrected(store: Store, stored: Stored, answer: Answer) -> bool:
    """A file with no ids that is added again brings repeats, with the labels that it had the first time."""
    history = store.history
    return any(history.peoples_answers(stored.original)) and any(
        row.chosen_by == IMPORTED and history.says(row, answer) for row in history.ever_on(stored.original)
    )


def _records(reading: Reading, done: Imported, progress: Progress) -> Iterator[Record]:
    for count, record in enumerate(reading, done.items + done.known + 1):
        yield record
        if count % _REPORT_EVERY == 0:
            progress("Reading", count, None)
    done.notes += reading.notes


def _record(store: Store, action: Action, earlier: Answer | None, done: Imported) -> None:
    match store.recorder.record(action):
        case Outcome.LATE:
            done.late.append(action.stored.id)
        case Outcome.KNOWN:
            done.unchanged += 1
        case Outcome.TAKEN:
            done.answers += 1
            if earlier and meet(earlier.ranges, action.ranges):
                done.replaced += not agrees(store.task, earlier, Answer(action.value, action.ranges))


def _taken_id(stored: Stored) -> DreamlabelError:
    return DreamlabelError(
        f"the id {shorten(stored.id)} belongs to another text, {shorten(stored.item.text)}. "
        "Ids must be unique: fix this one, or pass --id none to number the items afresh."
    )


def _listed(ids: list[str]) -> str:
    named = list(dict.fromkeys(ids))
    more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
    return ", ".join(map(shorten, named[:_MOST_NAMED])) + more


def _check_same_text(store: Store, part: Part, record: Record) -> None:
    """A row whose text is not its id's was shifted or came from another project."""
    theirs, ours = record.item.text, part.item.text
    # Offsets need the very text. For a label it is enough that an editor kept the letters and digits.
    is_same = theirs == ours or (store.task.name != "spans" and _letters(theirs) == _letters(ours))
    if theirs and not is_same:
        raise DreamlabelError(
            f"the text of {shorten(part.item.id)} was {shorten(ours)}, but here it is {shorten(theirs)}. "
            "Restore it, or remove the text column to go by id alone."
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, folded(text)))
