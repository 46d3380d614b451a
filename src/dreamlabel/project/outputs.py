"""Which files an output must not replace: a project's source, and one with anything that it lacks."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import ReadOptions, Record, read
from dreamlabel.formats.base import MARK
from dreamlabel.formats.registry import FORMATS, by_extension, by_name
from dreamlabel.formats.streams.source import extension
from dreamlabel.project.by_text import ByText
from dreamlabel.project.file_answers import FileAnswers, Imported, is_question
from dreamlabel.project.file_marks import Mark
from dreamlabel.project.importing import read_answers
from dreamlabel.store.folder import refuse_as_output
from dreamlabel.store.store import Store

_HEAD = 100_000  # bytes


def refuse_to_overwrite(
    store: Store, file: Path, format: str | None = None, *, is_sheet: bool = False, keeps: str = "none"
) -> None:
    """A file with any row about this project is replaced only if the project knows all its rows.

    The output `keeps` all items, the answered ones or none. A sheet replaces no unreadable file.
    """
    refuse_as_output(file)
    if not file.is_file() or not file.stat().st_size:
        return
    around = (each for each in store.imports.every() if each.path and _is_in(file, Path(each.path)))
    if any(store.imports.was_added(each) for each in around if not each.undone):
        raise DreamlabelError(f"{file} is where this project's texts came from. Name another file to write.")
    name = by_name(format) if format else by_extension(extension(file))
    errors = []
    for read_as in (tried := dict.fromkeys([None, format])):  # the file need not be in the new format
        rows = _Rows(store, file, read_as, keeps, has_ids=name is None or FORMATS[name].has_ids)
        try:
            _check_answers(store, file, rows)
        except DreamlabelError as error:
            if rows.is_ours:
                raise _in_case(file, error) from None
            errors.append(error)
        if rows.lost and not store.imports.of_file(file):  # else `answer` has read it, and it is no source
            raise DreamlabelError(
                f"{file} is left as it is, since it may be where this project's texts came from: {rows.lost} "
                "has one that the output would lose. Name another file to write, or delete this one first."
            )
        if rows.is_ours and rows.unknown:
            raise DreamlabelError(
                f"{file} is left as it is, since the project lacks the text or the answer at {rows.unknown}. "
                "Name another file to write, or delete this one first."
            )
        if rows.is_ours:
            return
    if len(errors) == len(tried) and (is_sheet or _has_mark(file)):
        raise _in_case(file, errors[0])


def refuse_filled_in(file: Path) -> None:
    """With no project at hand, nothing shows whether a person's answers in a file have been taken."""
    try:
        reading = read(file, None, needs_text=False) if file.is_file() else None
        filled = reading and next((each for each in reading if _is_filled_in(each, reading.task)), None)
    except DreamlabelError as error:
        if _has_mark(file):
            raise _in_case(file, error) from None
        return
    if filled:
        raise DreamlabelError(
            f"{file} is left as it is, since {filled.place} holds a person's answer. Name another file to "
            "write, or delete this one once `dreamlabel answer` has taken it."
        )


class _Rows:
    """Gives the rows that `answer` would match by id, and looks up the others by their text."""

    def __init__(self, store: Store, file: Path, format: str | None, keeps: str, *, has_ids: bool) -> None:
        self._store, self._file, self._format, self._by_text = store, file, format, ByText(store)
        self._keeps, self._has_ids = keeps, has_ids
        self.is_ours = False  # some row is about this project
        self.unknown: str | None = None  # the place of a text or an answer that the project lacks
        self.lost: str | None = None  # the place of a text that shows the file to be a source

    def __iter__(self) -> Iterator[Record]:
        for record in self._records():
            named = None if record.item.id is None else self._store.items.find(record.item.id)
            is_written = is_question(record) or record.mark
            if is_written or (named and record.item.text in ("", named.item.text)):
                self.is_ours = True
                yield record
            elif not record.is_predicted:
                self._look_up(record)
            if is_written or record.is_predicted or self.lost:
                continue
            stored = named or self._store.items.with_text(record.item)
            if stored and stored.item.text == record.item.text:
                is_kept = self._keeps == "all" or (
                    self._keeps == "answered" and self._store.history.state(stored.original).answer
                )
                self.lost = None if is_kept and (named or not self._has_ids) else record.place

    def _look_up(self, record: Record) -> None:
        if self.is_ours and self.unknown:
            return
        self.is_ours |= (has_text := self._by_text.has_text(record))
        if not (self.unknown or (has_text and (record.value is None or self._by_text.has_answer(record)))):
            self.unknown = record.place

    def _records(self) -> Iterator[Record]:
        """A sheet may have lost its texts, and a source may have no ids."""
        options, task = ReadOptions(format=self._format), self._store.task.name
        known, earlier = self._store.settings.labels, self._store.imports.layouts()
        try:
            records = iter(
                read(self._file, task, options, known_labels=known, needs_text=False, earlier=earlier)
            )
        except DreamlabelError:
            records = iter(read(self._file, task, options, known_labels=known))
        yield from records


def _check_answers(store: Store, file: Path, rows: _Rows) -> None:
    """A trial of `answer`, which must find nothing to take, and nothing to pass over."""
    answers = FileAnswers(store, file, store.label_set(), done := Imported())
    read_answers(store, rows, answers, done)
    if lacking := answers.notes.first_untaken():
        raise DreamlabelError(f"the project lacks its note about {shorten(lacking)}.")
    for action in answers.actions():
        answer, since = Answer(action.value, action.ranges), action.seen or 0
        said = store.history.peoples_answers(action.stored.original, since)
        if not any(store.history.says(row, answer) for row in said) and store.recorder.plan(action):
            raise DreamlabelError(f"the project lacks its answer about {shorten(action.stored.id)}.")
    unclear = [f"its row about {shorten(each)} may have been changed back." for each in done.ambiguous[:1]]
    if passed_over := answers.with_removed_label + answers.about_removed_item + unclear:
        raise DreamlabelError(passed_over[0])


def _is_in(file: Path, source: Path) -> bool:
    return source.exists() and (file.samefile(source) or source in file.resolve().parents)


def _is_filled_in(record: Record, task: str) -> bool:
    if mark := Mark.of(record):
        return not mark.is_untouched(record, record.item, get_task(task))
    return record.value is not None and is_question(record)


def _has_mark(file: Path) -> bool:
    with suppress(DreamlabelError):  # the bytes of a workbook do not show it
        if next(iter(read(file, None, ReadOptions(label="none"), needs_text=False))).mark:
            return True
    with file.open("rb") as opened:
        return MARK.encode() in opened.read(_HEAD).lower()


def _in_case(file: Path, error: DreamlabelError) -> DreamlabelError:
    return DreamlabelError(
        f"{file} is left as it is, in case it holds answers: {error} "
        "Take them in with `dreamlabel answer` first, name another file, or delete this one."
    )
