"""Notes and flags: setting them, and listing the texts that have one."""

from dataclasses import dataclass
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.prose import check_prose
from dreamlabel.project.query import Query
from dreamlabel.store.notes import Note
from dreamlabel.store.store import Store

LONGEST = 2000  # characters


@dataclass(frozen=True)
class NotedText:
    id: str
    text: str
    note: str
    is_flagged: bool
    annotator: str  # who last changed the note or the flag, and when
    time: float


def check_note(text: object, known: Note) -> str:
    """Two people's notes that were joined may be longer, and can still be edited."""
    return check_prose("a note", text, max(LONGEST, len(known.text)))


def write(
    store: Store,
    annotator: str,
    id: str,
    text: str | None = None,
    flag: bool | None = None,
    *,
    start: int | None = None,
    seen: int | None = None,
    request: str | None = None,
) -> None:
    """None leaves the text or the flag as it is. `seen` is the point in the history that its author knew."""
    if not isinstance(flag, bool | None):
        raise DreamlabelError(f"a flag is True or False, not {shorten(flag)}.")
    with store.transaction():
        if store.history.has_request(request):
            return
        stored = store.items.named(id)
        versions = store.notes.versions(stored.original, store.history.last_seq if seen is None else seen)
        text = None if text is None else check_note(text, versions[0])
        if change := change_to(versions[0], versions[-1], text, flag):
            place = {} if start is None else {"start": start}
            store.notes.change(stored, change | place, annotator, request=request)


def change_to(known: Note, now: Note, text: str | None, flag: bool | None) -> dict[str, Any]:
    """What to store. A note never replaces words that its author has not seen: it goes below them."""
    if text is not None and known.text != now.text:
        text = "\n".join([*now.text.splitlines(), *new_lines(text, now.text)])
    wanted = {"text": text, "is_flagged": flag}
    return {name: value for name, value in wanted.items() if value not in (None, getattr(now, name))}


def new_lines(text: str, beside: str) -> list[str]:
    known = set(beside.splitlines())
    return [line for line in text.splitlines() if line not in known]


def noted_texts(store: Store, flagged: bool = False, query: str = "") -> list[NotedText]:
    """The latest first."""
    return [
        NotedText(stored.id, stored.item.text, note.text, note.is_flagged, note.annotator, note.time)
        for stored, note in Query(store, query).noted(flagged)
    ]
