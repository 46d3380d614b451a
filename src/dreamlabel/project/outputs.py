"""Which files an output must not replace: answers that nobody has read in, and a project's source."""

from collections.abc import Iterator
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import ReadOptions, Record, read
from dreamlabel.formats.base import MARK
from dreamlabel.formats.registry import FORMATS, by_extension, by_name
from dreamlabel.formats.streams.source import extension
from dreamlabel.project.file_answers import FileAnswers, Imported, is_question
from dreamlabel.project.file_marks import Mark
from dreamlabel.project.importing import read_answers
from dreamlabel.store.folder import refuse_as_output
from dreamlabel.store.store import Store

_HEAD = 100_000  # bytes


def refuse_to_overwrite(
    store: Store, file: Path, format: str | None = None, *, is_sheet: bool = False, keeps: str = "none"
) -> None:
    """The output `keeps` all items, the answered ones or none. A sheet replaces no unreadable file."""
    refuse_as_output(file)
    if not file.is_file() or not file.stat().st_size:
        return
    sources = (
        Path(each.path) for each in store.imports.every() if each.path and each.items and not each.undone
    )
    if any(_is_in(file, source) for source in sources):
        raise DreamlabelError(f"{file} is where this project's texts came from. Name another file to write.")
    done, rows = Imported(), _OwnRows(store, file, format, keeps)
    answers = FileAnswers(store, file, store.label_set(), done)
    try:
        read_answers(store, rows, answers, done)
        for action in answers.actions():
            answer, since = Answer(action.value, action.ranges), action.seen or 0
            said = store.history.peoples_answers(action.stored.original, since)
            if not any(store.history.says(row, answer) for row in said) and store.recorder.plan(action):
                raise DreamlabelError(f"the project lacks its answer about {action.stored.id!r}.")
    except DreamlabelError as error:
        if is_sheet or rows.found or _has_mark(file):
            raise _in_case(file, error) from None
    if rows.lost and not store.imports.of_file(file):  # else `answer` has read it, and it is no source
        raise DreamlabelError(
            f"{file} is left as it is, since it may be where this project's texts came from: {rows.lost} has "
            "one that the output would lose. Name another file to write, or delete this one first."
        )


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


class _OwnRows:
    """The rows of a file that are, or may be, about this project."""

    def __init__(self, store: Store, file: Path, format: str | None, keeps: str) -> None:
        self._store, self._file, self._format, self._keeps = store, file, format, keeps
        self.found = False
        self.lost: str | None = None  # the place of a text that shows the file to be a source

    def __iter__(self) -> Iterator[Record]:
        store, known = self._store, self._store.settings.labels
        for record in self._records(known):
            if is_question(record) or record.mark:
                self.found = True
                yield record
                continue
            named = None if record.item.id is None else store.items.find(record.item.id)
            if named and record.item.text in ("", named.item.text):
                self.found = True
                yield record
            if (
                record.is_predicted
                or self.lost
                or not (stored := named or store.items.with_text(record.item))
            ):
                continue
            is_kept = self._keeps == "all" or (
                self._keeps == "answered" and store.history.state(stored.original).answer
            )
            if stored.item.text == record.item.text and not (is_kept and (named or not self._has_ids)):
                self.lost = record.place

    def _records(self, known: list[str]) -> Iterator[Record]:
        """A sheet may have lost its texts, and a source may have no ids."""
        options, task = ReadOptions(format=self._format), self._store.task.name
        try:
            records = iter(read(self._file, task, options, known_labels=known, needs_text=False))
        except DreamlabelError:
            records = iter(read(self._file, task, options, known_labels=known))
        yield from records

    @property
    def _has_ids(self) -> bool:
        """Whether an export of this name would have had them."""
        name = by_name(self._format) if self._format else by_extension(extension(self._file))
        return name is None or FORMATS[name].has_ids


def _is_in(file: Path, source: Path) -> bool:
    return source.exists() and (file.samefile(source) or source in file.resolve().parents)


def _is_filled_in(record: Record, task: str) -> bool:
    if mark := Mark.of(record):
        return not mark.is_untouched(record, record.item, get_task(task))
    return record.value is not None and is_question(record)


def _has_mark(file: Path) -> bool:
    with file.open("rb") as opened:
        return MARK.encode() in opened.read(_HEAD).lower()


def _in_case(file: Path, error: DreamlabelError) -> DreamlabelError:
    return DreamlabelError(
        f"{file} is left as it is, in case it holds answers: {error} "
        "Take them in with `dreamlabel answer` first, or name another file."
    )
