"""Tables with a word in each row, as rows that each hold a sentence."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from dreamlabel.core.bio import OUTSIDE
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.read_options import is_none
from dreamlabel.formats import base
from dreamlabel.formats.base import Request
from dreamlabel.formats.tables.columns import Sample, given_column, sample_of
from dreamlabel.formats.tables.names import TAG_NAMES, is_own, named, simplified
from dreamlabel.formats.tables.values import Fields, PlacedFields, as_text, is_list, to_cell
from dreamlabel.formats.tags import entity_columns

Parts = Callable[[str, str], bool]  # whether a sentence ends between two cells of a column

WORD_NAMES = ("word", "token", "form")
_GROUP_NAME = re.compile(r"(sent|sentence|doc|document)_?(id|idx|index|no|nr|num|number)?")


@dataclass(frozen=True)
class WordRows:
    word: str
    tag: str | None
    keys: dict[str, Parts]  # with none, an empty row ends a sentence
    whole: frozenset[str]  # the columns that say one thing of a whole sentence
    blank_tag: str | None

    def request(self, request: Request) -> Request:
        """For reading what `sentences` gives."""
        options = request.options
        ends = f"sentences by {' and '.join(map(shorten, self.keys))}" if self.keys else "up to an empty row"
        request.notes.add(f"Words: one to a row, {ends} (--sentence names the column, or none).")
        reasons = {} if options.text else {"text": "which holds the words (--text picks another)"}
        reasons |= {} if options.label else {"label": "which holds tags (--label picks another, or none)"}
        label = options.label if options.skips_labels else self.tag or "none"
        options = replace(options, text=(self.word,), label=label, id=options.id or "none")
        return replace(request, options=options, reasons={**request.reasons, **reasons})

    def sentences(self, entries: Iterable[PlacedFields]) -> Iterator[PlacedFields]:
        rows: list[Fields] = []
        last, opening, size = dict[str, str](), "", 0
        for place, fields in entries:
            cells = {name: cell for name in self.keys if (cell := _cell(fields.get(name)))}
            is_blank = not any(map(_cell, fields.values()))
            ends = any(name in last and self.keys[name](last[name], cell) for name, cell in cells.items())
            if rows and (ends or (is_blank and not self.keys)):
                yield opening, self._joined(rows)
                rows, size = [], 0
            last |= cells
            if not is_blank:
                opening = opening if rows else place
                rows.append(fields)
                if (size := size + sum(len(_cell(cell)) + 10 for cell in fields.values())) > base.LONGEST_ROW:
                    raise DreamlabelError(
                        f"{opening}: this sentence runs past the limit of {base.LONGEST_ROW:,} characters. "
                        "Name the column that numbers the sentences with --sentence."
                    )
        if rows:
            yield opening, self._joined(rows)

    def _joined(self, rows: list[Fields]) -> Fields:
        names = dict.fromkeys(name for row in rows for name in row)
        lists = {name: [_cell(row.get(name)) for row in rows] for name in names}
        joined: Fields = {name: cells[0] if name in self.whole else cells for name, cells in lists.items()}
        if self.tag is not None:
            tags = lists.get(self.tag, [])
            joined[self.tag] = [tag or self.blank_tag for tag in tags] if any(tags) else None
        return joined


def find_word_rows(head: Sequence[Fields], request: Request) -> WordRows | None:
    options, sample = request.options, sample_of(head)
    if is_none(options.sentence) or (options.sentence is None and not _may_be_words(sample, request)):
        return None
    cells = {
        name: list(map(_cell, column))
        for name, column in sample.items()
        if not any(isinstance(cell, list | dict) or (is_list(cell) and cell[-1] == "]") for cell in column)
    }
    single = {name: column for name, column in cells.items() if _are_single_words(column)}
    tagged = entity_columns({name: column for name, column in single.items() if name not in options.text})
    plain = named(single, "tag", "upos", "pos", "label", *TAG_NAMES)
    tag = next(filter(None, [plain, *tagged] if request.task == "tags" else [*tagged, plain]), None)
    tag = given_column(sample, options.labels[0], "--label") if options.labels else tag
    word = named(single, *WORD_NAMES, "words", "tokens", "text")
    if options.text:
        word = given_column(sample, options.text[0], "--text")
    elif word is None and (tagged or options.sentence):
        free = [name for name in single if name not in (tag, *tagged) and not _numbers(single[name])]
        word = max(free, key=lambda name: len(set(single[name])), default=None)
    if word not in single or word == tag or word is None:
        if options.sentence is not None:
            raise DreamlabelError("--sentence is for words one to a row. Name their column with --text.")
        return None
    others = {name: column for name, column in cells.items() if name not in (word, tag)}
    keys = _keys(others)
    if options.sentence is not None:
        key = given_column(sample, options.sentence, "--sentence")
        keys = {key: operator.ne}
    is_plain = simplified(word) in WORD_NAMES or tag in tagged
    is_sure = options.sentence is not None or tag in tagged or any(map(_numbers_sentences, keys))
    if not is_sure and (request.task is None or simplified(word) == "text"):
        return None  # short texts may share a number too
    if not (keys or (is_plain and not all(head)) or (tag and simplified(word) in WORD_NAMES)):
        return None
    whole = {name for name, parts in keys.items() if parts is operator.ne}
    whole |= {given_column(sample, options.id, "--id")} if options.id and not options.skips_ids else set()
    # People who tag in a spreadsheet leave the other words' cells empty.
    is_sparse = request.task != "tags" and tag in tagged and OUTSIDE not in single[str(tag)]
    return WordRows(word, tag, keys, frozenset(whole), OUTSIDE if is_sparse else None)


def numbering(cells: Sequence[str]) -> Parts | None:
    """How a column of numbers tells sentences apart: by one for each, or by counting each one's words."""
    if not _numbers(cells):
        return None
    numbers = [int(re.findall("[0-9]{1,18}", cell)[-1]) for cell in cells]
    runs = [cell for cell, _ in groupby(cells)]
    if 1 < len(runs) == len(set(runs)) < len(cells):
        return operator.ne
    steps = [(left, right) for left, right in pairwise(numbers) if right != left + 1]
    if numbers[0] < 2 and 0 < len(steps) <= len(cells) / 2 and all(right == numbers[0] for _, right in steps):
        return lambda _, cell: cell == cells[0]
    return None


def names_sentences(column: str) -> bool:
    return bool(_GROUP_NAME.fullmatch(simplified(column)))


def _numbers_sentences(key: str) -> bool:
    return simplified(key).startswith("sent")


def _may_be_words(sample: Sample, request: Request) -> bool:
    return request.task in (None, "spans", "tags") and len(request.options.text) < 2 and not is_own(sample)


def _keys(columns: dict[str, list[str]]) -> dict[str, Parts]:
    keys: dict[str, Parts] = {
        name: operator.ne for name in columns if names_sentences(name) and columns[name]
    }
    if any(map(_numbers_sentences, keys)):
        return keys
    return {name: parts for name, cells in columns.items() if (parts := numbering(cells))} | keys


def _numbers(cells: Sequence[str]) -> bool:
    return bool(cells) and all(re.fullmatch(r"\D{0,12}[0-9]{1,18}", cell) for cell in cells)


def _are_single_words(cells: Sequence[str]) -> bool:
    return bool(cells) and sum(len(cell.split()) == 1 and len(cell) < 200 for cell in cells) >= 0.95 * len(
        cells
    )


def _cell(value: object) -> str:
    return (to_cell(value) if isinstance(value, list | dict) else as_text(value, "a cell")).strip()
