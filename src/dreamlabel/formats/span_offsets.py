"""How a file counts its spans' offsets, judged by their quotations and by the words that they cut."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Span
from dreamlabel.formats.base import Record, Request
from dreamlabel.formats.exchange.offsets import Utf16, is_at

_QUOTATIONS = ("text", "word", "quote", "mention", "surface", "value")
_FEWEST_CUTS = 3  # so many spans inside words, and most of all, are no accident
_units = lru_cache(maxsize=1)(Utf16)
_AS_GIVEN = "--no-inclusive-ends takes the offsets as they stand"


class _Given(NamedTuple):
    start: int
    end: int
    quotation: str | None


def with_spans_placed(
    records: Iterator[Record], head: Sequence[Record], request: Request
) -> Iterator[Record]:
    shift = int(_are_ends_inclusive(head, request))
    for record in records:
        if isinstance(record.value, list) and record.item.text:
            record = replace(record, value=[_placed(span, shift, record, request) for span in record.value])
        yield record


def _are_ends_inclusive(head: Sequence[Record], request: Request) -> bool:
    """Refuses a file whose offsets seem to count otherwise than the user said, or than is usual."""
    given, earlier = request.options.inclusive_ends, request.notes.layout.given.get("inclusive_ends")
    votes, first = Counter[str](), dict[str, tuple[Record, _Given]]()
    for record in head:
        for span in filter(None, map(_given, record.value if isinstance(record.value, list) else ())):
            if vote := _vote(span, record):
                votes[vote] += 1
                first.setdefault(vote, (record, span))
    # Any name may take an s.
    inclusive = votes["inclusive"] + votes["plural"] / 2
    if given is False or (given is None and earlier is False):
        return False
    if given or earlier:
        if votes["usual"] <= inclusive:
            request.notes.add("Spans: an end is the last character (--no-inclusive-ends if it is the next).")
            return True
        if given:
            record, span = first["usual"]
            raise DreamlabelError(f"{_both(record, span)} Most spans fit without --inclusive-ends.")
    if inclusive >= 1 and inclusive > votes["usual"] + votes["cut"]:
        record, span = first.get("inclusive") or first["plural"]
        raise DreamlabelError(
            f"{_both(record, span)} The file's ends seem to be inclusive: use --inclusive-ends to read them "
            f"so. Otherwise, {_AS_GIVEN}."
        )
    if (cuts := votes.total() - votes["usual"]) >= _FEWEST_CUTS and cuts > votes["usual"]:
        record, span = next(found for vote, found in first.items() if vote != "usual")
        raise DreamlabelError(
            f"{record.place}: the span {span[:2]} is {shorten(record.item.text[span.start : span.end])}, and "
            f"{cuts:,} of the first {votes.total():,} cut a word. Offsets must count characters from 0, not "
            f"words or bytes. If they do, {_AS_GIVEN}; --inclusive-ends adds 1 to each end."
        )
    return False


def _both(record: Record, span: _Given) -> str:
    usual, inclusive = (shorten(record.item.text[span.start : span.end + more]) for more in (0, 1))
    return f"{record.place}: the span {span[:2]} is {usual}, or {inclusive} if its end is its last character."


def _given(span: Any) -> _Given | None:
    """None for one that is malformed, which the task refuses with its own message."""
    edges = [span.get("start"), span.get("end")] if isinstance(span, dict) else span
    if not isinstance(edges, list | tuple) or list(map(type, edges[:2])) != [int, int] or edges[0] < 0:
        return None
    quoted = (span.get(key) for key in _QUOTATIONS) if isinstance(span, dict) else ()
    return _Given(edges[0], edges[1], next((each for each in quoted if isinstance(each, str) and each), None))


def _vote(span: _Given, record: Record) -> str | None:
    """What a span says of how its file counts."""
    text, (start, end, quotation) = record.item.text, span
    if not start <= end <= len(text):
        return None
    if quotation is not None:
        is_usual = is_at(quotation, text, start, end)
        return "usual" if is_usual else "inclusive" if is_at(quotation, text, start, end + 1) else None
    if record.item.tokens and isinstance(record.value, list) and isinstance(record.value[0], Span):
        return "usual"  # it was made from tags
    if _cuts(text, start):
        return "cut"
    if start == end:
        return "inclusive"
    if _cuts(text, end):
        return "cut" if _cuts(text, end + 1) else "plural" if text[end] == "s" else "inclusive"
    return "usual" if end == len(text) or _is_spaced(text[end - 1]) else None


def _placed(raw: Any, shift: int, record: Record, request: Request) -> Any:
    if (span := _given(raw)) is None:
        return raw
    text, start, end = record.item.text, span.start, span.end + shift
    if span.quotation is not None and not is_at(span.quotation, text, start, end):
        units = _units(text)
        if is_at(span.quotation, text, units.to_point(start), units.to_point(end)):
            start, end = units.to_point(start), units.to_point(end)
            request.notes.count(
                "Spans whose quotation shows that an emoji counts as two, moved", record.place
            )
        elif request.options.inclusive_ends is None:
            raise DreamlabelError(
                f"{record.place}: a span quotes {shorten(span.quotation)}, but {shorten(text[start:end])} is "
                f"at its offsets {span[:2]}. Correct them. --inclusive-ends adds 1 to each end, and "
                f"{_AS_GIVEN}."
            )
        else:
            request.notes.count("Spans that quote other words than those at their offsets", record.place)
    if span.quotation is None and not record.item.tokens and (_cuts(text, start) or _cuts(text, end)):
        what = "Spans that begin or end inside a word (--inclusive-ends if each is a character short)"
        request.notes.count(what, record.place)
    if (start, end) == span[:2]:
        return raw
    return raw | {"start": start, "end": end} if isinstance(raw, dict) else (start, end, *raw[2:])


def _cuts(text: str, edge: int) -> bool:
    if not 0 < edge < len(text):
        return False
    left, right = text[edge - 1], text[edge]
    return _is_spaced(left) and _is_spaced(right) and left.isdigit() == right.isdigit()


def _is_spaced(character: str) -> bool:
    """Scripts with no letter case attach particles or have no spaces, so a span inside a word is usual."""
    return character.isdigit() or character.lower() != character.upper()
