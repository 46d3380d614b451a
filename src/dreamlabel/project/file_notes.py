"""Notes and flags in files. They are two columns, so every format that keeps columns has them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.prose import tidied
from dreamlabel.formats import Record, Row
from dreamlabel.formats.tables.names import simplified
from dreamlabel.formats.tables.values import to_cell
from dreamlabel.project.file_marks import QUESTION, Mark
from dreamlabel.project.notes import change_to, check_note, new_lines
from dreamlabel.project.parts import Part, whole_id
from dreamlabel.store.items import Stored
from dreamlabel.store.store import Store

NOTE, FLAG = COLUMNS = "dreamlabel_note", "dreamlabel_flag"
_FLAGS = dict.fromkeys(["yes", "y", "x", "true", "1", "1.0"], True) | dict.fromkeys(
    ["", "no", "n", "false", "0", "0.0"], False
)


def with_notes(store: Store, rows: Iterable[Row]) -> Iterator[Row]:
    """The flag is a word, since a spreadsheet would turn "true" into one of its own language."""
    noted = {
        store.items.at(row).id: {NOTE: note.text, FLAG: "yes" if note.is_flagged else ""}
        for original, note in store.notes.every()
        for row in store.items.rows_of(original)
    }
    for row in rows:
        if cells := noted.get(str(row.item.id)):
            row = replace(row, item=replace(row.item, columns={**row.item.columns, **cells}))
        yield row


def left_out_notes(store: Store) -> list[str]:
    """What to say of an export of the answered items."""
    count = sum(store.history.state(original).answer is None for original, _ in store.notes.every())
    return [f"Texts with a note or a flag but no answer, which only --all writes: {count:,}."] * bool(count)


def without_notes(record: Record) -> Record:
    if not (ours := _columns(record).values()):
        return record
    others = {name: cell for name, cell in record.item.columns.items() if name not in ours}
    return replace(record, item=replace(record.item, columns=others))


class _Said(NamedTuple):
    """What a row changes of the note that it was written with. None is no change."""

    row: int
    seen: int
    text: str | None
    flag: bool | None


class FileNotes:
    """`read` or `match` each row. Nothing is stored before `keep`."""

    def __init__(self, store: Store, digest_at: Callable[[int], str]) -> None:
        self._store, self._digest_at = store, digest_at
        self._said: list[_Said] = []

    def is_in(self, record: Record) -> bool:
        return bool(_columns(record))

    def read(self, record: Record, stored: Stored) -> None:
        if said := self._said_in(record, stored):
            self._said.append(said)

    def match(self, record: Record, check: Callable[[Part, Record], None]) -> None:
        """Find a row's item by its id. Where the row changes a note, `check` refuses a wrong match."""
        if not self.is_in(record):
            return
        row_id = record.item.id
        stored = None if row_id is None else self._store.items.find(whole_id(self._store, row_id))
        if said := self._said_in(record, stored):
            if row_id is None:
                raise DreamlabelError("this note has no id. Name the id column with --id.")
            check(Part.named(self._store, row_id), record)
            self._said.append(said)

    def keep(self, annotator: str, report: list[str]) -> bool:
        """Call it in the import's transaction, before the import is numbered. Whether anything was new."""
        source, changed = self._store.imports.next_number, set()
        for stored, change in self._changes():
            self._store.notes.change(stored, change, annotator, source=source)
            changed.add(stored.original)
        if changed:
            report.append(f"Texts whose note or flag has changed: {len(changed):,}.")
        return bool(changed)

    def first_untaken(self) -> str | None:
        return next((stored.id for stored, _ in self._changes()), None)

    def _said_in(self, record: Record, stored: Stored | None) -> _Said | None:
        cells = {ours: record.item.columns[name] for ours, name in _columns(record).items()}
        if not cells:
            return None
        # A sheet of questions shows no notes, so its empty cells clear none.
        mark = Mark.own(record, self._digest_at)
        seen = mark.seq if mark and mark.kind != QUESTION else 0
        known = self._store.notes.versions(stored.original if stored else 0, seen)[0]
        text = tidied(to_cell(cells.get(NOTE, known.text)))
        flag = _flag(cells.get(FLAG, known.is_flagged))
        is_same = text in (known.text, f"'{known.text}")  # as it is escaped for a spreadsheet
        said = _Said(
            stored.row if stored else 0,
            seen,
            None if is_same else check_note(text, known),
            None if flag == known.is_flagged else flag,
        )
        return None if said.text is said.flag is None else said

    def _changes(self) -> Iterator[tuple[Stored, dict[str, Any]]]:
        """What has been said since the file was written is no news, so taking it twice undoes nothing."""
        for row, seen, text, flag in self._said:
            stored = self._store.items.at(row)
            versions = self._store.notes.versions(stored.original, seen)
            known, *later = versions
            if any(note.text != known.text and not new_lines(text or "", note.text) for note in later):
                text = None
            if any(note.is_flagged == flag for note in later):
                flag = None
            if change := change_to(known, versions[-1], text, flag):
                yield stored, change


def _columns(record: Record) -> dict[str, str]:
    """The row's names for ours."""
    names = (name for name in record.item.columns if "dreamlabel" in name.lower())
    return {simplified(name): name for name in names if simplified(name) in COLUMNS}


def _flag(cell: Any) -> bool:
    if (flag := _FLAGS.get(to_cell(cell).strip().lower())) is None:
        raise DreamlabelError(f"{FLAG} holds yes, no or nothing, not {shorten(cell)}.")
    return flag
