"""Going through one long text, a part at a time, whether or not each has an answer."""

from dataclasses import replace

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Passage
from dreamlabel.project.questions import Candidate, passage_at, said_of
from dreamlabel.store.items import Place
from dreamlabel.store.origins import EDITED, READ
from dreamlabel.store.store import Store

_READING = "You are going through it, part by part."
_ANSWERED = "You are going through it, and this part has an answer."


def numbered_part(store: Store, item_id: str, number: int) -> Candidate:
    stored = store.items.named(item_id)
    if not 0 < number <= len(passages := store.history.passages(stored.item)):
        raise DreamlabelError(f"{shorten(item_id)} has {len(passages):,} parts, so none is number {number}.")
    return _as_question(stored.original, passages[number - 1])


def part_after(store: Store, place: Place) -> Candidate | None:
    passages = store.history.passages(store.items.at(place[0]).item)
    return next((_as_question(place[0], part) for part in passages if part.start > place[1]), None)


def part_at(store: Store, place: Place) -> Candidate:
    return _as_question(place[0], passage_at(store, place))


def as_answered(store: Store, part: Candidate) -> Candidate | None:
    """With the answer that stands, to keep or to change. None if it is yet to be asked."""
    state, passage = store.history.state(part.place[0]), passage_at(store, part.place)
    if state.answer is None or not state.has_answered(passage) or state.rest_of(passage):
        return None
    said = said_of(store, state.answer.value, part.ranges)
    return replace(part, chosen_by=EDITED, why=_ANSWERED, suggestion=said)


def _as_question(original: int, passage: Passage) -> Candidate:
    return Candidate((original, passage.start), [(passage.start, passage.end)], READ, _READING)
