"""Records of articles, in RIS and in PubMed's own format. The text is the title and the abstract."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.layout import Layout
from dreamlabel.formats.base import Found, Request
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.fields import read_entries
from dreamlabel.formats.tables.values import Fields, PlacedFields

# A word processor may have changed the spaces and the dash after a tag.
_RIS_TAG = re.compile(r"([A-Z][A-Z0-9])[ \xa0]{2}[-\u2013](?:\s|$)")
_ANY_TAG = re.compile(r"([A-Z][A-Z0-9]{1,3})[ \xa0]{0,2}[-\u2013](?:\s|$)")
# The others of RIS's tags have the library's names. ID and LB are one program's own, and no id or label.
_RIS_NAMES = {"T1": "title", "TI": "title", "N2": "abstract 2", "ID": "record_id", "LB": "record_label"}
_PUBMED_NAMES = {
    **{"PMID": "id", "TI": "title", "AB": "abstract", "AU": "authors", "DP": "date", "JT": "journal"},
    **{"MH": "mesh_terms", "OT": "keywords", "PT": "publication_types", "LA": "language"},
}


def recognises_ris(head: Excerpt, task: str | None) -> bool:
    """Some databases write a few lines about themselves first."""
    return any(tag == "TY" and after for tag, after in pairwise(_first_tags(head)))


def recognises_pubmed(head: Excerpt, task: str | None) -> bool:
    tags = _first_tags(head)
    return tags[:1] == ["PMID"] and any(tag not in ("", "PMID") for tag in tags)


def read_ris(source: Source, request: Request) -> Found:
    return _read(source, _ris_entries(source), request)


def read_pubmed(source: Source, request: Request) -> Found:
    return _read(source, _pubmed_entries(source), request)


def _read(source: Source, entries: Iterator[PlacedFields], request: Request) -> Found:
    usual = Layout(text=["title", "abstract"])
    earlier = [layout for layout in request.earlier if layout.given.get("text")]
    request = replace(request, earlier=[usual, *earlier], reasons={"text": "of each record"})
    return read_entries(source.name, entries, request)


def _ris_entries(source: Source) -> Iterator[PlacedFields]:
    from rispy import TAG_KEY_MAPPING, RisParser

    mapping = TAG_KEY_MAPPING | _RIS_NAMES
    parser = RisParser(mapping=mapping, list_tags=list(mapping), delimiter_tags_mapping={})
    for place, lines in _records(source, "TY"):
        # Wrapped lines are not indented, so one space before the dash makes a tag only if TY has one.
        tag = _RIS_TAG if _RIS_TAG.match(lines[0]) else _ANY_TAG
        # The library drops a record that has no end, and makes each wrapped line of a list an entry.
        record = parser.parse_lines(iter([*_unwrapped(lines, tag), "ER  - "]))[0]
        record |= record.pop(mapping[parser.UNKNOWN_TAG], {})
        other = record.pop("abstract 2", None)
        record["abstract"] = record["abstract"] if any(record.get("abstract", ())) else other
        record["title"] = list(dict.fromkeys(record.get("title", ())))
        yield place, _flattened(record)


def _pubmed_entries(source: Source) -> Iterator[PlacedFields]:
    from Bio import Medline

    for place, lines in _records(source, "PMID"):
        record = Medline.read(_unwrapped(lines, _ANY_TAG))
        record.setdefault("TI", record.get("BTI"))  # a book's
        yield place, _flattened({name: record[tag] for tag, name in _PUBMED_NAMES.items() if tag in record})


def _records(source: Source, opening: str) -> Iterator[tuple[str, list[str]]]:
    """Each record's place and lines. The libraries tell no places, and one holds a whole file at once."""
    first, lines, size, is_open = 0, list[str](), 0, False
    for number, line in enumerate(source.lines(), 1):
        if (tag := _tag(line := line.rstrip().lstrip("\ufeff"))) == opening:
            if lines:
                yield source.place(first), lines
            first, lines, size, is_open = number, [], 0, True
        elif tag in ("TI", "T1", "AB") and not is_open:
            raise DreamlabelError(f"{source.place(number)}: {shorten(line)} has no {opening} line above it.")
        is_open &= tag != "ER" or len(line) > len("ER  -")
        if is_open and line:
            source.check_row(size := size + len(line) + 10, first, "record")
            lines.append(line)
    if not first:
        raise DreamlabelError(
            f"{source.name}: no record begins with {opening}. --format sets another format."
        )
    yield source.place(first), lines


def _tag(line: str) -> str:
    return found[1] if (found := _ANY_TAG.match(line)) else ""


def _first_tags(head: Excerpt) -> list[str]:
    return list(map(_tag, islice(filter(str.strip, head.lines()), 10)))


def _unwrapped(lines: list[str], tag: re.Pattern[str]) -> list[str]:
    """A line for each field, with its tag as the libraries expect it."""
    fields: list[list[str]] = []
    for line in lines:
        if found := (tag if fields else _ANY_TAG).match(line):
            fields.append([f"{found[1]:4}-", line[found.end() :].strip()])
        else:
            fields[-1].append(line.strip())
    return list(map(" ".join, fields))


def _flattened(record: dict[str, Any]) -> Fields:
    fields = {"title": "", "abstract": ""}
    for name, value in record.items():
        between = " " if name in ("title", "abstract") else "; "
        fields[name] = between.join(filter(None, value)) if isinstance(value, list) else value or ""
    return fields
