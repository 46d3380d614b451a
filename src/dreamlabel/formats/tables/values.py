"""Single values: made plain, read as names, and kept in a table's cells."""

import ast
import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Range, Span
from dreamlabel.core.ranges import contains
from dreamlabel.core.words import split_words
from dreamlabel.formats.streams.json_text import DEEPEST, TOO_DEEP

Fields = dict[str, Any]
PlacedFields = tuple[str, Fields]  # a place, and the plain values there

MOST_TYPED_SPANS = 200

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_AUTHORS = ("author", "speaker", "role", "from", "name", "user")
_UTTERANCES = ("text", "content", "value", "utterance", "message")
_DIALOGUE_START = re.compile(r"""\s*\[\s*\{\s*["']""")
_NUMPY_ENTRY = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d[\d.]*+|True|False"""
_NUMPY_LIST = re.compile(rf"\[\s*+(?:(?:{_NUMPY_ENTRY})(?:\s++|(?=\])))++\]")
_LIST_START = re.compile(r"""\s*\[\s*(?:[\[\](){"'\d]|(?:[Tt]rue|[Ff]alse)\s*[,\s\]])""")


def plain(value: Any, depth: int = 0) -> Any:
    """A value in JSON's types, fit to be stored. NaN is None."""
    if isinstance(value, str):
        if found := _NOT_TEXT.search(value):
            kind = "a NUL character" if found.group() == "\0" else "a lone surrogate, half of a character"
            raise DreamlabelError(f"{shorten(value)} holds {found.group()!a}, {kind}. Remove it.")
        return str(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        raise DreamlabelError(f"{shorten(value)} is bytes. Decode it first.")
    if depth > DEEPEST:
        raise DreamlabelError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {plain(str(key)): plain(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        ordered = value if isinstance(value, list | tuple) else sorted(value, key=str)
        return [plain(inner, depth + 1) for inner in ordered]
    if hasattr(value, "tolist"):
        return plain(value.tolist(), depth + 1)
    return None if str(value) in ("<NA>", "NaT") else plain(str(value))


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def as_text(value: Any, what: str) -> str:
    """A text, an id or a label as a string. 1.0 is "1", since a gap turns a column of integers to floats."""
    if isinstance(value, list | dict):
        raise DreamlabelError(f"{what} must be a string or a number, not {shorten(value)}.")
    return to_cell(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_text(value: Any) -> str:
    """A text. A dialogue becomes its turns, each on a line behind its author."""
    if not (turns := turns_of(value)):
        return as_text(None if value == [] else value, "a text")
    return "\n".join(f"{author}: {text}" if author else text for author, text in turns)


def turns_of(value: Any) -> list[tuple[str, str]]:
    """Who says what, if the value is a dialogue or a cell that holds one."""
    if isinstance(value, str) and _DIALOGUE_START.match(value):
        with suppress(DreamlabelError):
            value = read_list(value)
            # A text may be about JSON, and stays as it is unless it names its speakers.
            value = value if all(isinstance(turn, dict) and _part(turn, _AUTHORS) for turn in value) else None
    if not isinstance(value, list) or not all(isinstance(turn, dict) for turn in value):
        return []
    turns = [(_part(turn, _AUTHORS), _part(turn, _UTTERANCES)) for turn in value]
    is_spans = any("label" in turn and "start" in turn for turn in value)
    is_whole = all(turn.keys() & _UTTERANCES for turn in value) and not any(
        isinstance(part, list | dict) for turn in turns for part in turn
    )
    return [(to_cell(author), to_cell(text)) for author, text in turns] if is_whole and not is_spans else []


def _part(turn: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((turn[key] for key in keys if turn.get(key) is not None), None)


def joined(parts: Mapping[str, str]) -> tuple[str, tuple[Span, ...]]:
    """Columns as one text, with a blank line between them, and where each lies in it."""
    if len(parts) < 2:
        return "".join(parts.values()), ()
    text, fields = "", []
    for name, part in parts.items():
        part = part if part.strip() else ""
        text += f"\n\n{part}" if text and part else part
        fields.append(Span(len(text) - len(part), len(text), name))
    return text, tuple(fields)


def to_cell(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_list(value: Any) -> bool:
    """Whether the value is a list, or a cell that opens like one."""
    return isinstance(value, list) or (isinstance(value, str) and bool(_LIST_START.match(value)))


def read_list(cell: str) -> list[Any]:
    """A list in JSON, or as Python or numpy prints it."""
    cell, found = cell.strip(), None
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        try:
            found = json.loads(cell)
        except json.JSONDecodeError:
            if _NUMPY_LIST.fullmatch(cell):
                found = ast.literal_eval(f"[{','.join(re.findall(_NUMPY_ENTRY, cell))}]")
            else:
                # Python would join strings that lack a comma, so only its own spelling is taken.
                literal = ast.literal_eval(cell)
                found = literal if _unspaced(repr(literal)) == _unspaced(cell) else None
    if not isinstance(found, list):
        raise DreamlabelError(f"{shorten(cell)} is not a valid JSON list.")
    return plain(found)


def _unspaced(cell: str) -> str:
    return cell.replace(", ", ",").replace(": ", ":")


def read_words(cell: str) -> list[Any]:
    """Tokens or tags: a list, or else separated by spaces."""
    if is_list(cell) and cell.rstrip().endswith("]"):
        return read_list(cell)
    return cell.split()


def write_words(words: Sequence[str | None]) -> str:
    cell = " ".join(word or "" for word in words)
    return cell if not is_list(cell) and cell.split() == list(words) else to_cell(words)


def write_labels(labels: Sequence[str]) -> str:
    cell = "; ".join(labels)
    is_plain = labels and not is_list(cell) and not re.search("[;|,#{]", "".join(labels))
    return cell if is_plain else to_cell(labels)


def read_spans(cell: str, text: str, ranges: Sequence[Range]) -> list[Any]:
    """A list, or "Ana Ruiz = PER; Oslo = LOC", which marks those words wherever they are in `ranges`."""
    if is_list(cell):
        return read_list(cell)
    entries = [entry.rpartition("=") for entry in cell.split(";") if entry.strip()]
    typed = {(phrase.strip(), label.strip()) for phrase, _, label in entries}
    if not typed or not all(phrase and label for phrase, label in typed):
        raise DreamlabelError(
            f'{shorten(cell)} is not spans. Write Ana = PER; Oslo = LOC, or [[0, 3, "PER"]], or [] for none.'
        )
    if len(typed) > MOST_TYPED_SPANS:
        raise DreamlabelError(f"more than {MOST_TYPED_SPANS} spans must be given as a JSON list.")
    edges = {edge for word in split_words(text) for edge in word}
    taken, spans = bytearray(len(text)), []
    for phrase, label in sorted(typed, key=lambda entry: (-len(entry[0]), entry)):
        places = [
            (start, end)
            for start, end in (match.span() for match in re.finditer(re.escape(phrase), text))
            if start in edges and end in edges and contains(ranges, start, end) and not any(taken[start:end])
        ]
        if not places:
            raise DreamlabelError(
                f"{shorten(phrase)} is not in the asked text as whole words, or it has a label already."
            )
        for start, end in places:
            taken[start:end] = b"\1" * (end - start)
            spans.append(Span(start, end, label))
    return sorted(spans)


def write_typed_spans(spans: Sequence[Span], text: str, ranges: Sequence[Range]) -> str:
    """Spans as a person types them, if that says exactly the same; otherwise a JSON list."""
    cell = "; ".join(dict.fromkeys(f"{text[start:end]} = {label}" for start, end, label in spans))
    with suppress(DreamlabelError):
        if read_spans(cell, text, ranges) == list(spans):
            return cell
    return to_cell(spans)
