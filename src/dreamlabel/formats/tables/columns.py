"""Which column holds the text, the id and the answer, in a table or among the keys of objects."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten, unknown
from dreamlabel.formats.base import MARK, Request, is_mark
from dreamlabel.formats.tables.choices import HASH, are_flags, is_object
from dreamlabel.formats.tables.names import (
    ANSWER_KEY,
    ANSWER_NAMES,
    OF_PREDICTION,
    OWN_NAMES,
    TAG_NAMES,
    is_doccanos,
    is_text_name,
    named,
    named_answer,
    simplified,
)
from dreamlabel.formats.tables.values import is_empty, is_list, read_list, read_words, to_cell, turns_of
from dreamlabel.formats.tags import are_entity_tags

Sample = dict[str, list[Any]]  # each column's filled cells in the first rows

MOST_COLUMNS = 2000
_NOT_A_PERSON = re.compile("pred|suggest|guess|model|^original_")
_COMMON_VALUE = re.compile(r"[\d.+-]+|yes|no|true|false|y|n")


@dataclass
class Columns:
    task: str
    text: tuple[str, ...]
    id: str | None
    answer: str | None
    tokens: str | None
    flags: tuple[str, ...]  # in place of `answer`: a column for each label


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise DreamlabelError(f"{columns:,} columns, and the limit is {MOST_COLUMNS:,}.")


def sample_of(rows: Iterable[Mapping[str, Any]]) -> Sample:
    sample: Sample = {}
    for row in rows:
        for name, value in row.items():
            cells = sample.setdefault(name, [])
            if not is_empty(value):
                cells.append(value)
        check_width(len(sample))
    return sample


def choose(sample: Sample, request: Request, *, has_header: bool) -> Columns:
    """The columns that the user gave, and for the rest those that their names or contents point to."""
    options, notes = request.options, request.notes
    sample = {name: cells for name, cells in sample.items() if not is_mark(name)}
    notes.layout.columns = list(sample)
    text = tuple(given_column(sample, column, "--text") for column in options.text)
    given = () if options.skips_labels else options.labels
    labels = tuple(dict.fromkeys(given_column(sample, column, "--label") for column in given))
    if both := set(labels) & set(text):
        raise DreamlabelError(f"{shorten(both.pop())} cannot be both --text and --label.")
    answer = labels[0] if len(labels) == 1 else None
    free = {name: cells for name, cells in sample.items() if name not in (*text, *labels)}
    id_column = None
    if not options.skips_ids:
        id_column = named(free, "id") if options.id is None else given_column(sample, options.id, "--id")
    tokens = named(sample, "tokens")
    if lists := [name for name in text if sample[name] and all(map(_holds_tokens, sample[name]))]:
        if len(text) > 1:
            raise DreamlabelError(
                f"{shorten(lists[0])} holds tokens, so it cannot be joined to other --text."
            )
        text, tokens = (), lists[0]
    elif not text:
        text = text_column(
            {name: cells for name, cells in free.items() if name != id_column}, tokens, request
        )
    for name in text or filter(None, [tokens]):
        why = request.reasons.get("text", "as given") if options.text else _why_text(name)
        notes.add(f"Text: {shorten(name)}, {why}.")
    if id_column is not None:
        notes.add(f"Ids: {shorten(id_column)}.")
    free = {name: cells for name, cells in free.items() if name not in (*text, id_column, tokens)}
    task = request.task or ("multilabel" if len(labels) > 1 else _infer_task(sample, free, answer, tokens))
    flags = _flag_columns(sample if labels else free, labels, task, request)
    if labels:
        notes.add(f"Labels: {', '.join(map(shorten, labels))}, {request.reasons.get('label', 'as given')}.")
    elif flags:
        notes.add(f"Labels: the 0 and 1 in {', '.join(map(shorten, flags))} (--label picks others, or none).")
    elif options.label is None:
        is_pair = not has_header and len(sample) == 2
        answer = _answer_column(free, task, request, has_tokens=bool(tokens), is_pair=is_pair)
    notes.layout.text = list(text or filter(None, [tokens]))
    notes.layout.label = list(flags or filter(None, [answer]))
    notes.layout.id = [id_column] if id_column else []
    if not request.needs_text and id_column is None:
        raise DreamlabelError("there is no id column, by which answers are matched. Name it with --id.")
    return Columns(task, text, id_column, None if flags else answer, tokens, flags)


def _flag_columns(sample: Sample, given: tuple[str, ...], task: str, request: Request) -> tuple[str, ...]:
    """The columns that each say whether the label of their name applies."""
    known = {label.casefold() for label in request.known_labels}
    if task in ("spans", "tags"):
        if len(given) > 1:
            raise DreamlabelError(
                f"several --label columns hold a 0 or 1 for each label, and {task} has none."
            )
        return ()
    if len(given) > 1:
        return given
    if given:
        cells, is_general = sample[given[0]], simplified(given[0]) in ANSWER_NAMES[task]
        is_flag = cells and are_flags(cells) and not is_general and not _share_known(cells, known)
        return given if is_flag and task == "multilabel" else ()
    if request.options.skips_labels or named(sample, "label", "labels") or not request.is_file:
        return ()
    # A stray cell, such as a total, is then refused by its place, and does not hide the whole column.
    named_so = (name for name in sample if name.strip().casefold() in known)
    found = tuple(name for name in named_so if are_flags(sample[name], strays=len(sample[name]) // 2))
    return found if len(found) >= min(2, len(known)) else ()


def wordiness(cells: Iterable[Any]) -> float:
    """How much running text the cells hold. Codes and addresses, which have no spaces, count for little."""
    said = (" ".join(text for _, text in turns_of(cell)) if is_list(cell) else cell for cell in cells)
    texts = [cell[:500].strip() for cell in said if isinstance(cell, str) and not is_object(cell)]
    return sum(
        sum(map(str.isalpha, text)) * (1 if " " in text or not text.isascii() else 0.1) for text in set(texts)
    )


def is_categorical(cells: Sequence[Any]) -> bool:
    """Whether the cells are a few short values, repeated."""
    values = {to_cell(cell).strip() for cell in cells}
    return 0 < len(values) <= 0.7 * len(cells) and all(len(value) <= 80 for value in values)


def given_column(sample: Sample, column: str, flag: str) -> str:
    names = list(sample)
    if column in sample:
        return column
    if simplified(column) and (found := named(names, simplified(column))):
        return found
    if re.fullmatch("[0-9]{1,6}", column) and 1 <= int(column) <= len(names):
        return names[int(column) - 1]
    raise unknown(f"{flag} column", column, names)


def _why_text(name: str) -> str:
    if is_text_name(name) or simplified(name) == "tokens":
        return "by its name"
    return "which has the most words (--text picks another)"


def text_column(free: Sample, tokens: str | None, request: Request) -> tuple[str, ...]:
    if found := named(free, "text"):
        return (found,)
    if not request.needs_text:  # a "comment" beside an answer is the annotator's, not the item's text
        return ()
    usable = [name for name in free if simplified(name) not in (*OWN_NAMES, MARK, *ANSWER_KEY.values())]
    scores = {name: wordiness(free[name]) for name in usable}
    most = max(scores.values(), default=0)
    # A column called "review" may hold the stars, and another the words.
    by_name = [name for name in usable if is_text_name(name) and scores[name] >= most / 10]
    if by_name:
        return (max(by_name, key=scores.__getitem__),)
    if tokens and free.get(tokens) and not to_cell(free[tokens][0]).isdigit():
        return ()
    if not most and len(usable) != 1:
        choices = f": {shorten(list(free), 200)}" if free else ""
        raise DreamlabelError(f"no column holds text. Name one with --text{choices}.")
    return (max(usable, key=scores.__getitem__),)


def _answer_column(
    free: Sample, task: str, request: Request, *, has_tokens: bool, is_pair: bool
) -> str | None:
    known = {label.casefold() for label in request.known_labels if request.is_file}
    by_name = named_answer(free, task, has_tokens=has_tokens)
    if task in ("classify", "multilabel") and not named(free, "label", "labels") and (cats := _cats(free)):
        request.notes.add(f"Labels: {shorten(cats)}, by its name (--label picks another, or none).")
        return cats
    others = {name: cells for name, cells in free.items() if not _NOT_A_PERSON.search(simplified(name))}
    found, why = by_name, "by its name"
    if task in ("spans", "tags"):
        others = {
            name: cells
            for name, cells in others.items()
            if any(map(_holds_spans, cells)) or (has_tokens and are_entity_tags(_tags_of(cells)))
        }
        if found is None and task == "spans":
            found, why = named(others, "label", "labels"), "which holds spans"
    elif by_name is None or simplified(by_name) not in ("label", "labels"):
        shares = {name: _share_known(cells, known) for name, cells in others.items()}
        holders = [name for name, share in shares.items() if share >= 0.9]
        if by_name and known and free[by_name] and not shares[by_name]:
            found = None
        # Any column of flags holds 0 and 1, or yes and no.
        if found is None and len(holders) == 1 and not all(map(_COMMON_VALUE.fullmatch, known)):
            found, why = holders[0], "which holds the known labels"
        elif is_pair and len(others) == 1 and _could_be_labels(*others.values()):
            found, why = next(iter(others)), "the other of two columns"
        others = {
            name: cells
            for name, cells in others.items()
            if name == by_name or shares[name] or is_categorical(cells) or any(map(is_object, cells))
        }
        flags = [
            name for name, cells in free.items() if cells and are_flags(cells) and name not in OF_PREDICTION
        ]
        if found is None and task == "multilabel" and len(flags) > 1:
            named_each = " ".join(f"--label {shlex.quote(name)}" for name in flags[:10])
            request.notes.add(f"Labels: none imported. If columns of 0 and 1 hold them, use {named_each}.")
            return None
    if found is not None:
        request.notes.add(f"Labels: {shorten(found)}, {why} (--label picks another, or none).")
    elif others:
        listed = " or ".join(map(shorten, list(others)[:5]))
        request.notes.add(f"Labels: none imported. If {listed} holds them, name it with --label.")
    elif (other := named(free, *ANSWER_KEY.values())) and free[other]:
        request.notes.add(f"Labels: none imported, since {shorten(other)} does not suit the task {task}.")
    return found


def _cats(free: Sample) -> str | None:
    """spaCy's name for an object with a score for each label."""
    found = named(free, "cats")
    return found if found and any(map(is_object, free[found])) else None


def _share_known(cells: Sequence[Any], known: set[str]) -> float:
    def holds(cell: Any) -> bool:
        text = to_cell(cell).casefold().strip()
        return text in known or all(part.strip(" []\"'") in known for part in re.split("[;|,]", text))

    return sum(map(holds, cells)) / len(cells) if known and cells else 0.0


def _could_be_labels(cells: Sequence[Any]) -> bool:
    """In a few rows labels need not repeat; there, digits tell an id."""
    is_name = [cell in ("0", "1") or bool(re.fullmatch(r"\D{1,30}", to_cell(cell))) for cell in cells]
    return is_categorical(cells) or (0 < len(cells) < 20 and all(is_name))


def _listed(cell: Any) -> list[Any]:
    try:
        return cell if isinstance(cell, list) else read_list(cell) if is_list(cell) else []
    except DreamlabelError:  # reported, with its line, if the column is read
        return []


def _holds_tokens(cell: Any) -> bool:
    return bool(_listed(cell)) and not turns_of(cell)


def _tags_of(cells: Iterable[Any]) -> list[str]:
    return [tag for cell in cells for tag in tags_in(cell)]


def tags_in(cell: Any) -> list[str]:
    tags = _listed(cell) if is_list(cell) else read_words(str(cell))
    return [str(tag).strip() for tag in tags if tag is not None]


def _holds_spans(cell: Any) -> bool:
    return any(
        (isinstance(part, list) and len(part) == 3) or (isinstance(part, dict) and "start" in part)
        for part in _listed(cell)
    )


def _infer_task(sample: Sample, free: Sample, given: str | None, tokens: str | None) -> str:
    free = free if given is None else {given: sample[given]}
    labels = given or named(free, "label", "labels")
    if named(free, *ANSWER_NAMES["spans"]) or (labels and any(map(_holds_spans, free[labels]))):
        return "spans"
    if tokens and (column := given or (None if named(free, "label") else named(free, *TAG_NAMES))):
        cells = free[column]
        tags = _tags_of(cells)
        if simplified(column).startswith("ner") or are_entity_tags(tags):
            return "spans"
        if simplified(column) != "labels" and (simplified(column) in TAG_NAMES or len(tags) > len(cells)):
            return "tags"
    if column := given or named(free, "label", *ANSWER_NAMES["multilabel"]) or _cats(free):
        is_plural = simplified(column) in ("labels", "tags", "topics", "categories")
        cells = free[column]
        is_joined = is_doccanos(sample) and any(HASH.search(to_cell(cell)) for cell in cells)
        if any(is_list(cell) or is_object(cell) for cell in cells) or is_joined:
            return "multilabel"
        if is_plural and not all(to_cell(cell).isdigit() for cell in cells):
            return "multilabel"
    return "classify"
