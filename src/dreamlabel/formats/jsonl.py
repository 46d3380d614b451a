"""JSON Lines: one object a line. The native format, which holds everything."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.items import Span
from dreamlabel.formats.base import Found, Output, Request, Row
from dreamlabel.formats.fields import Entry, Fields, read_entries
from dreamlabel.formats.native import other_fields, own_fields
from dreamlabel.formats.objects import as_fields
from dreamlabel.formats.source import Source
from dreamlabel.formats.values import TOO_DEEP

_OPENING = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*"\s*(?:,\s*"|\]\s*\Z))')
# Legal inside a JSON string, but a line end to Python's splitlines and to some editors.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def recognises(head: Source, task: str | None) -> bool:
    return bool(_OPENING.match(head.text))


def read(source: Source, request: Request) -> Found:
    if re.match(r"\s*(\[|\{[ \t]*[\r\n])", source.text):
        raise DreamlabelError(
            f"{source.name}: a JSON array or document cannot be read. Save it as JSONL, one object a line."
        )
    return read_entries(source.name, _entries(source), request)


def write(stream: TextIO, rows: Iterable[Row], output: Output) -> int:
    count = 0
    for row in rows:
        own = own_fields(row, output.task)
        if output.task == "spans":
            for key in own.keys() & {"spans", "suggestion"}:
                own[key] = own[key] and [Span(*span)._asdict() for span in own[key]]
        line = json.dumps(own | other_fields(row.item, own, output), ensure_ascii=False)
        stream.write(_LINE_BREAKS.sub(lambda found: f"\\u{ord(found.group()):04x}", line) + "\n")
        count += 1
    return count


def _entries(source: Source) -> Iterator[Entry]:
    for number, line in enumerate(source.lines(), 1):
        # Files joined end to end keep their byte order marks.
        if (line := line.removeprefix("\ufeff").rstrip()) == "":
            continue
        with located(place := source.place(number)):
            fields = as_fields(_parse(line))
            _refuse_other_tools(fields)
        yield place, fields


def _once_each(pairs: list[tuple[str, Any]]) -> Fields:
    fields: Fields = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value and value is not fields[key]:
            raise DreamlabelError(f"the key {shorten(key)} is there twice, with different values.")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_once_each, strict=False)


def _parse(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        raise DreamlabelError(f"not valid JSON ({cause}). Each line must be one whole object.") from None
    except RecursionError:
        raise DreamlabelError(TOO_DEEP) from None
    except DreamlabelError:
        raise
    except ValueError:
        raise DreamlabelError("a number has too many digits. Put it in quotes.") from None


def _refuse_other_tools(fields: Fields) -> None:
    """Their keys look like ours but mean something else: a rejected label, offsets in UTF-16 units."""
    tool = None
    if "_task_hash" in fields or ("answer" in fields and fields["answer"] in ("reject", "ignore")):
        tool = "Prodigy"
    elif "Comments" in fields and isinstance(fields["Comments"], list):
        tool = "doccano"
    elif isinstance(fields.get("data"), dict) and fields.keys() & {"annotations", "predictions"}:
        tool = "Label Studio"
    if tool:
        raise DreamlabelError(f"{tool} exports cannot be read. Keep only id, text and the accepted labels.")
