"""Where a table begins, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from dreamlabel.core.read_options import ReadOptions
from dreamlabel.formats.tables.columns import is_categorical, wordiness
from dreamlabel.formats.tables.names import is_known_name, simplified

Rows = Sequence[Sequence[str]]  # the first rows that are not empty

MOST_TITLE_ROWS = 20
_SURVEY_NAMES = {"startdate", "enddate", "responseid", "progress", "recordeddate", "finished"}
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")


def find_start(rows: Rows, options: ReadOptions) -> tuple[int, bool]:
    """The number of title rows, and whether a header follows them."""
    if options.header is not False and (index := named_header(rows, options)) is not None:
        return index, True
    width = usual_width(rows)
    titles = range(min(MOST_TITLE_ROWS, len(rows) - 1))
    first = next((index for index in titles if len(rows[index]) >= width or _filled(rows[index]) > 1), 0)
    if options.header is False:
        return first, False
    # A spreadsheet pads a title to the table's width, so only a header below tells it from a short row.
    full = next((index for index in titles if _filled(rows[index]) > 1), first)
    if _differs_from_body(rows[full], rows[full + 1 :]):
        return full, True
    return first, bool(options.header)


def named_header(rows: Rows, options: ReadOptions) -> int | None:
    """The row that holds a usual column name, or one that the user gave, with only titles above it."""
    given = {
        simplified(name) for name in (*options.text, *options.labels, options.id, options.sentence) if name
    }
    given = {name for name in given if name and name != "none" and not name.isdigit()}
    width = usual_width(rows)
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        above, below = rows[:index], [other for other in rows[index + 1 :] if other != row]
        names = [
            simplified(cell)
            for column, cell in enumerate(row)
            if (is_known_name(cell) or (given and simplified(cell[:200]) in given))
            # "question" may be a label, in which case it comes again.
            and (simplified(cell) in ("text", "id") or cell not in _column(below, column))
        ]
        is_title = _filled(row) == 1 and (len(row) < width or median(map(_filled, rows)) > 1)
        if not names or is_title:
            continue
        # "great review" ends like the name "customer review", but is no header.
        sure = [name for name in names if "_" not in name or name in given or name.endswith("_text")]
        if not sure and not _differs_from_body(row, below):
            continue
        if any(_NUMBER.fullmatch(cell) for cell in row) and "text" not in sure and len(sure) < 2:
            continue
        if len(sure) > 1 or "text" in sure or all(_filled(title) < _filled(row) for title in above):
            return index
    return None


def survey_header(rows: Rows) -> range | None:
    """Survey tools put a row of questions under the columns' codes, and Qualtrics a third of its own ids."""
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if index and 2 * sum(cell.lstrip().startswith('{"ImportId"') for cell in row) > _filled(row):
            return range(index - 1 - (index > 1 and len(rows[index - 2]) == len(row)), index + 1)
    if len(rows) < 3 or len(rows[0]) != len(rows[1]) or any(map(_NUMBER.fullmatch, [*rows[0], *rows[1]])):
        return None
    codes, questions = ([simplified(cell[:200]).replace("_", "") for cell in row] for row in rows[:2])
    pairs = list(zip(codes, questions, strict=True))
    is_repeated = any(
        second in _SURVEY_NAMES and first in (second, f"v{at}") for at, (first, second) in enumerate(pairs, 1)
    )
    return range(2) if (is_repeated and codes != questions) or "openendedresponse" in questions else None


def usual_width(rows: Rows) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width))


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _column(rows: Rows, index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index].strip()]


def _differs_from_body(row: Sequence[str], body: Rows) -> bool:
    """Whether the row has a word above a column of numbers, or only short names above longer texts."""
    pairs = [(cell, cells) for index, cell in enumerate(row) if (cells := _column(body, index))]
    if not pairs or any(_NUMBER.fullmatch(cell) or cell in cells for cell, cells in pairs):
        return False
    if any(cell.strip() and len(cells) > 1 and all(map(_NUMBER.fullmatch, cells)) for cell, cells in pairs):
        return len(pairs) > 1
    if any(cell.rstrip().endswith(("?", "？")) and is_categorical(cells) for cell, cells in pairs):
        return True  # a form's question, above the few answers that it offered
    name, texts = max(pairs, key=lambda pair: wordiness(pair[1]))
    if not all(re.fullmatch(r"[\w #/()-]{0,40}", cell) and len(cell.split()) <= 3 for cell in row):
        return False
    if any(cell.strip() and is_categorical(cells) for cell, cells in pairs):
        return median(map(len, texts)) > 1.5 * len(name)
    has_evidence = len(pairs) > 1 or (len(name.split()) == 1 and len(texts) >= 10)
    return has_evidence and min(map(len, texts)) > 1.5 * len(name)
