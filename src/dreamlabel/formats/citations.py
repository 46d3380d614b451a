"""Records of articles, in RIS and in PubMed's own format. The text is the title and the abstract."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.layout import Layout
from dreamlabel.formats.base import Found, Request
from dreamlabel.formats.streams.source import Excerpt, Source
from dreamlabel.formats.tables.fields import read_entries
from dreamlabel.formats.tables.values import Fields, PlacedFields

_RIS_OPENING = re.compile(r"TY {1,2}-(?= |$)")
_PUBMED_OPENING = re.compile(r"PMID ?- ")
_PUBMED_TAG = re.compile(r"(?=.{4}-(?: |$))[A-Z][A-Z0-9]{1,3} *-")
# The others of RIS's tags have the library's names. ID and LB are one program's own, and no id or label.
_RIS_NAMES = {"T1": "title", "TI": "title", "N2": "abstract 2", "ID": "record_id", "LB": "record_label"}
_PUBMED_NAMES = {
    **{"PMID": "id", "TI": "title", "AB": "abstract", "AU": "authors", "DP": "date", "JT": "journal"},
    **{"MH": "mesh_terms", "OT": "keywords", "PT": "publication_types", "LA": "language"},
}


def recognises_ris(head: Excerpt, task: str | None) -> bool:
    """Some databases write a few lines about themselves first."""
    lines = [line for line in head.lines() if line.strip()]
    start = next((at for at, line in enumerate(lines[:10]) if _RIS_OPENING.match(line)), None)
    return start is not None and any(
        re.match("[A-Z][A-Z0-9] {1,2}-", line) for line in lines[start + 1 :][:1]
    )


def recognises_pubmed(head: Excerpt, task: str | None) -> bool:
    return bool(re.match(r"\s*PMID- +\d+\s*[\r\n][A-Z]{2,4} *- ", head.text))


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
    for place, lines in _records(source, _RIS_OPENING, "TY"):
        if lines[0].startswith("TY -"):
            lines = [re.sub("^([A-Z][A-Z0-9]) -", r"\1  -", line) for line in lines]
        # The library drops a record that has no end, and makes each wrapped line of a list an entry.
        [record] = parser.parse_lines(iter([*_unwrapped(lines, re.compile("[A-Z][A-Z0-9]  -")), "ER  - "]))
        record |= record.pop(mapping[parser.UNKNOWN_TAG], {})
        other = record.pop("abstract 2", None)
        record["abstract"] = record["abstract"] if any(record.get("abstract", ())) else other
        record["title"] = list(dict.fromkeys(record.get("title", ())))
        yield place, _fields(record)


def _pubmed_entries(source: Source) -> Iterator[PlacedFields]:
    from Bio import Medline

    for place, lines in _records(source, _PUBMED_OPENING, "PMID"):
        record = Medline.read(_unwrapped(lines, _PUBMED_TAG))
        record.setdefault("TI", record.get("BTI"))  # a book's
        yield place, _fields({name: record[tag] for tag, name in _PUBMED_NAMES.items() if tag in record})


def _records(source: Source, opening: re.Pattern[str], tag: str) -> Iterator[tuple[str, list[str]]]:
    """Each record's place and lines. The libraries tell no places, and one holds a whole file at once."""
    first, lines, size = 0, list[str](), 0
    for number, line in enumerate(source.lines(), 1):
        if opening.match(line := line.rstrip().lstrip("\ufeff")):
            if lines:
                yield source.place(first), lines
            first, lines, size = number, [], 0
        elif line.startswith(("TI  -", "T1  -", "AB  -")) and (not lines or lines[-1].startswith("ER  -")):
            raise DreamlabelError(f"{source.place(number)}: {shorten(line)} has no {tag} line above it.")
        if first and line and not (lines and lines[-1].startswith("ER  -")):
            source.check_row(size := size + len(line) + 10, first, "record")
            lines.append(line)
    if not first:
        raise DreamlabelError(f"{source.name}: no record begins with {tag}. --format sets another format.")
    yield source.place(first), lines


def _unwrapped(lines: list[str], tag: re.Pattern[str]) -> list[str]:
    fields: list[list[str]] = []
    for line in lines:
        if tag.match(line) or not fields:
            fields.append([line])
        else:
            fields[-1].append(line.strip())
    return list(map(" ".join, fields))


def _fields(record: dict[str, Any]) -> Fields:
    fields = {"title": "", "abstract": ""}
    for name, value in record.items():
        between = " " if name in ("title", "abstract") else "; "
        fields[name] = between.join(filter(None, value)) if isinstance(value, list) else value or ""
    return fields
