"""What readers and writers take and give."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction, Range
from dreamlabel.core.layout import Layout
from dreamlabel.core.read_options import ReadOptions

LONGEST_TEXT = 10_000_000  # characters
LONGEST_ROW = 50_000_000  # characters in a line, a cell or a CoNLL sentence, which are held whole
HEAD_ROWS = 1000  # layouts are judged by this many rows

MARK = "dreamlabel_mark"  # the column that says which state of a project a row was written from

NO_TEXT = "Rows with no text, passed over"
PREDICTED = "Predicted rows, whose labels are guesses and not answers"

T = TypeVar("T")
DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Record:
    """An item as read. `value` and `ranges` still have to pass `Task.check`; no value means no answer."""

    item: Item
    value: Any | None
    ranges: Any | None
    place: str
    is_predicted: bool = False  # the value is then a model's, and `Reading` moves it to `guess`
    guess: Any | None = None  # also what another tool's model says beside, or before, a person
    mark: str | None = None

    def __post_init__(self) -> None:
        if len(self.item.text) > LONGEST_TEXT:
            raise DreamlabelError(
                f"{self.place}: the text has {len(self.item.text):,} characters, "
                f"and the limit is {LONGEST_TEXT:,}. Split it into several texts."
            )


@dataclass(frozen=True)
class Row:
    """An item to write: with its answer, with a prediction, or, given `asked`, as a question."""

    item: Item
    answer: Answer | None = None
    prediction: Prediction | None = None
    asked: tuple[Range, ...] | None = None
    annotator: str | None = None  # who gave the answer, where a project names its annotators
    why: str | None = None  # why the question is asked
    mark: object = None  # written as its text, in the column MARK

    @property
    def guess(self) -> Prediction | None:
        """The prediction, where it is the row's label. In a question it is only a suggestion."""
        return self.prediction if self.answer is None and self.asked is None else None

    @property
    def value(self) -> Any:
        """The row's label, whether a person's or the model's. None if it has none."""
        return self.answer.value if self.answer else self.guess.value if self.guess else None


@dataclass(frozen=True)
class Written:
    count: int
    notes: list[str]


class Notes:
    """What the user should be told. Something that happens to many rows is told once, with a count."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.layout = Layout()
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, line: str) -> None:
        if line not in self.lines:
            self.lines.append(line)

    def count(self, what: str, place: str = "") -> None:
        self._counts[what] += 1
        self._first.setdefault(what, place)

    def close(self) -> list[str]:
        for what, count in self._counts.items():
            place = self._first[what]
            where = f" ({'first at ' if count > 1 else ''}{place})" if place else ""
            self.add(f"{what}: {count:,}{where}.")
        return self.lines


@dataclass(frozen=True)
class Request:
    """One call to read."""

    task: str | None
    options: ReadOptions
    known_labels: Sequence[str] = ()
    needs_text: bool = True
    notes: Notes = field(default_factory=Notes)
    earlier: Sequence[Layout] = ()  # how the project's own files were read, the latest last
    lines_up: bool = False  # every row gives a record, even one with no text
    is_file: bool = True  # a program names its labels' column, so only in a file is it sought by its cells
    reasons: Mapping[str, str] = field(default_factory=dict)  # for the options that the user did not set

    def earlier_option(self, name: str) -> Any:
        """What the user last gave for it."""
        return next((layout.given[name] for layout in reversed(self.earlier) if name in layout.given), None)

    @property
    def passes_blank_texts(self) -> bool:
        return self.needs_text and not self.lines_up


@dataclass(frozen=True)
class Output:
    """One call to write."""

    task: str
    escape_formulas: bool
    labels: Sequence[str] = ()
    label_columns: bool = False  # a column of 0 and 1 for each label, in place of the answer
    notes: Notes = field(default_factory=Notes)
    beside: dict[str, str] = field(default_factory=dict)  # further files: each name's ending, and the text


Found = tuple[str, Iterator[Record]]  # the task, and the records


class Reading:
    """Records, to be gone through once. After that the notes are complete."""

    def __init__(self, task: str, records: Iterator[Record], notes: Notes) -> None:
        self.task = task
        self.notes = notes.lines
        self.layout = notes.layout
        self._records = records
        self._notes = notes

    def __iter__(self) -> Iterator[Record]:
        for record in self._records:
            if name := next(filter(is_mark, record.item.columns), None):
                columns = dict(record.item.columns)
                mark = str(columns.pop(name) or "").strip()
                record = replace(record, item=replace(record.item, columns=columns), mark=mark or None)
            if record.is_predicted:
                self._notes.count(PREDICTED, record.place)
                record = replace(record, value=None, ranges=None, guess=record.value)
            yield record
        self._notes.close()


def is_mark(column: str) -> bool:
    return column.strip().lower().replace(" ", "_") == MARK


def head_of(rows: Iterator[T], cells: Callable[[T], Iterable[Any]]) -> list[T]:
    """Take the rows by which a layout is judged: fewer than usual where each is a book."""
    head, size = [], 0
    for row in islice(rows, HEAD_ROWS):
        head.append(row)
        if (size := size + sum(len(cell) for cell in cells(row) if isinstance(cell, str))) > LONGEST_ROW:
            break
    return head
