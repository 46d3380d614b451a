"""Which item each of another model's rows is about, and which column has its guess."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, product
from typing import Any, Generic, NamedTuple, TypeVar

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import Task
from dreamlabel.formats import Reading, ReadOptions, Record
from dreamlabel.formats.base import HEAD_ROWS, PREDICTED
from dreamlabel.formats.tables.columns import sample_of, tags_in
from dreamlabel.formats.tables.names import is_text_name, simplified
from dreamlabel.formats.tables.values import to_cell
from dreamlabel.guessing.rows import differ, letters

Key = TypeVar("Key")

_PREDICTION = re.compile(
    r"(?:.+_)?(?:preds?|predict(?:ed|ions?)|guess(?:e[sd])?|y_?pred|y_?hat)"
    r"(?:_?(?:labels?|class(?:es)?|categor(?:y|ies)|intent|sentiment|topics?|spans|entities|tags))?"
)


@dataclass
class Finder(Generic[Key]):
    """By id, else by text. An id whose text is another's was shared by chance."""

    with_id: Callable[[str], tuple[Key, Item] | None]
    with_text: Callable[[Item], Key | None]
    texts: Callable[[], Iterable[tuple[Key, str]]]  # read only if some row is spaced otherwise

    def __call__(self, row: Item) -> Key | None:
        if (found := self.with_id(row.id) if row.id else None) and not differ(row, found[1]):
            return found[0]
        if not row.text:
            return None
        key = self.with_text(row)
        return self._by_letters.get(letters(row.text)) if key is None else key

    @cached_property
    def _by_letters(self) -> dict[str, Key]:
        return {letters(text): key for key, text in self.texts()}


class Rows(NamedTuple):
    records: Iterator[Record]
    reading: Reading
    remarks: list[str]

    @property
    def notes(self) -> list[str]:
        """They are complete once the records have been read."""
        return [*(line for line in self.reading.notes if not line.startswith(PREDICTED)), *self.remarks]


@dataclass(frozen=True)
class GuessReader:
    read: Callable[[ReadOptions, bool], Reading]  # given whether rows need a text
    find: Finder[Any]
    task: Task
    labels: LabelSet

    def rows(self, ways: Sequence[ReadOptions], *, is_label_named: bool) -> Rows:
        """Read in the first way that gives a guess about some item; if none does, in the first of all."""
        failures: list[Rows | DreamlabelError] = []
        for options, needs_text in product(dict.fromkeys(ways), [True, False]):
            try:
                rows, is_of_use = self._try(options, needs_text, is_label_named)
            except _Unclear:
                raise
            except DreamlabelError as error:
                failures.append(error)
            else:
                if is_of_use:
                    return rows
                failures.append(rows)
        if isinstance(failures[0], DreamlabelError):
            raise failures[0]
        return failures[0]

    def _try(self, options: ReadOptions, needs_text: bool, is_label_named: bool) -> tuple[Rows, bool]:
        records, remarks = iter(reading := self.read(options, needs_text)), list[str]()
        head = list(islice(records, HEAD_ROWS))
        if not is_label_named and (column := self._guessed_column(head)):
            rows, is_of_use = self._try(replace(options, label=column), needs_text, True)
            rows.remarks.append(f"The guesses are those of the column {shorten(column)}.")
            return rows, is_of_use
        if not any(record.item.text for record in head):
            # Ids alone cannot show that the texts of such a column are other texts.
            if any(is_text_name(name) for record in head for name in record.item.columns):
                return Rows(iter(()), reading, remarks), False
            remarks.append("Rows are matched by id alone, since no column holds these texts.")
        if any(map(self._is_of_use, head)):
            return Rows(chain(head, records), reading, remarks), True
        if any(map(self._is_of_use, records)):  # what was read may be too much to hold
            return Rows(iter(reading := self.read(options, needs_text)), reading, remarks), True
        return Rows(iter(head), reading, remarks), False

    def _is_of_use(self, record: Record) -> bool:
        return (record.value, record.guess) != (None, None) and self.find(record.item) is not None

    def _guessed_column(self, head: list[Record]) -> str | None:
        """The one to read in place of the label column, which often has the true labels."""
        sample = {name: cells for name, cells in sample_of(row.item.columns for row in head).items() if cells}
        if any(record.guess is not None or record.mark for record in head):
            # The rows say which are predicted, unless that column's 1 and true are labels.
            sample = {name: cells for name, cells in sample.items() if simplified(name) == "predicted"}
        holders = [name for name, cells in sample.items() if self._holds_labels(cells)]
        named = [
            name
            for name, cells in sample.items()
            if _PREDICTION.fullmatch(simplified(name)) and (name in holders or not _are_flags(cells))
        ]
        found = [name for name in named if name in holders] or named or holders
        has_rival = not named and any(record.value is not None for record in head)
        if len(found) + has_rival > 1:
            columns = " and ".join(["the label column"] * has_rival + list(map(shorten, found[:5])))
            raise _Unclear(
                f"{head[0].place}: {columns} each hold labels, and it is not clear which are the guesses. "
                "Name that column with --label, or call it alone `prediction`."
            )
        return found[0] if found else None

    def _holds_labels(self, cells: list[Any]) -> bool:
        if self.task.by_word:
            # A tag with or without its prefix, or the quoted label of a span.
            tags = {tag for cell in cells for tag in tags_in(cell)}
            names = (name for tag in tags for name in [tag, tag[2:], *re.findall("'([^']*)'", tag)])
            return any(map(self.labels.find, names))
        texts = [to_cell(cell).strip() for cell in cells]
        return 2 * sum(map(self._is_labels, texts)) > len(texts)

    def _is_labels(self, cell: str) -> bool:
        parts = (part.strip(" []\"'") for part in re.split("[;|,]", cell))
        return bool(self.labels.find(cell)) or all(map(self.labels.find, parts))


class _Unclear(DreamlabelError):
    """No other way of reading may settle it."""


def _are_flags(cells: list[Any]) -> bool:
    return all(to_cell(cell).strip().lower() in ("true", "false") for cell in cells)
