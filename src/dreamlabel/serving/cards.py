"""A question as the page shows it. Offsets are code points into the whole item."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Passage, Range, Span
from dreamlabel.core.ranges import meet
from dreamlabel.project.columns import shown_columns
from dreamlabel.project.opinions import Opinion, disputes_on
from dreamlabel.project.questions import Candidate, as_shown, said_of
from dreamlabel.store.items import Stored
from dreamlabel.store.notes import Note
from dreamlabel.store.origins import EDITED, OVERLAP, REVIEWED, SEARCHED, SETTLED
from dreamlabel.store.store import Store

CONTEXT = 160  # characters shown on each side of a passage, until more are asked for
DETOURS = {
    EDITED: "You are changing an earlier answer.",
    REVIEWED: "A model that has not learnt this answer would say otherwise.",
    SETTLED: "There are differing answers.",
    SEARCHED: "You searched for it.",
}


@dataclass(frozen=True)
class Excerpt:
    text: str  # a passage with some context, or the whole text
    offset: int  # where `text` begins
    marks: list[Span]  # the saved entities in it


@dataclass(frozen=True)
class Card(Excerpt):
    """Its `marks` leave out those that it asks about."""

    id: str
    length: int  # of the item's whole text
    fields: Sequence[Span]  # the columns that the text joins
    shown: dict[str, str]  # the columns that were chosen for the card
    note: Note | None
    passage: Range
    part: int  # the passage's number, from 1
    parts: int
    ranges: list[Range]  # what is asked of it
    words: list[Range]  # the passage's; none for a task that reads whole documents
    near_words: list[Range]  # the context's, into which a mark may reach
    suggestion: Any  # for the whole passage
    confidence: float | None
    likely: list[str]  # the suggested label and the runners-up, where there are many labels
    chosen_by: str
    why: str
    known: list[Range]  # the suggested spans that someone has marked before
    is_taken_back: bool
    seen: int  # the state that it shows, which its answer sends back
    guesses: list[Opinion]  # what each source says of the passage
    opinions: Sequence[Opinion] = ()  # where it is disputed
    is_reading: bool = False  # its answer leads to the next part


def make_card(
    store: Store,
    stored: Stored,
    seen: int,
    candidate: Candidate,
    known: Sequence[Range] = (),
    is_taken_back: bool = False,
) -> Card:
    passages, suggestion = store.history.passages(stored.item), candidate.suggestion
    at = min(bisect_right(passages, candidate.place[1], key=lambda part: part.end), len(passages) - 1)
    passage, is_blind = passages[at], candidate.chosen_by == OVERLAP
    own = [span[:2] for span in suggestion or ()] if store.task.by_word else []
    shown = _excerpt(store, stored, [(passage.start, passage.end), *own], CONTEXT)
    near = chain.from_iterable(map(_words, passages[max(at - 2, 0) : at] + passages[at + 1 : at + 3]))
    others = (
        mark for mark in shown.marks if not (meet(candidate.ranges, [mark[:2]]) or meet(own, [mark[:2]]))
    )
    return Card(
        text=shown.text,
        offset=shown.offset,
        marks=[] if is_blind else list(others),
        id=stored.id,
        length=len(stored.item.text),
        fields=stored.item.fields,
        shown=shown_columns(store, stored.item),
        note=None if is_blind else store.notes.on(stored.original),
        passage=(passage.start, passage.end),
        part=at + 1,
        parts=len(passages),
        ranges=candidate.ranges,
        words=_words(passage),
        near_words=[
            word for word in near if shown.offset <= word[0] and word[1] <= shown.offset + len(shown.text)
        ],
        suggestion=suggestion,
        confidence=None if suggestion is None else candidate.confidence,
        likely=[name for name in candidate.likely if suggestion and name in store.settings.labels],
        chosen_by=candidate.chosen_by,
        why=candidate.why,
        known=list(known),
        is_taken_back=is_taken_back,
        seen=seen,
        guesses=[Opinion(source, value) for source, value in candidate.guesses.items()],
    )


def context_of(store: Store, item_id: str, start: int, reach: int) -> Excerpt:
    """The passage at `start`, with about `reach` characters on each side."""
    stored = store.items.named(item_id)
    passage = store.history.passage_at(stored.item, start)
    return _excerpt(store, stored, [(passage.start, passage.end)], reach)


def detour_card(store: Store, item_id: str, start: int, purpose: str) -> Card:
    """A passage that someone has picked from a list, with the answer that stands."""
    if purpose not in DETOURS:
        raise DreamlabelError(f"the purpose is one of {', '.join(DETOURS)}, not {shorten(purpose)}.")
    seen, stored = store.history.last_seq, store.items.named(item_id)
    passage, answer = store.history.passage_at(stored.item, start), _standing(store, stored)
    is_open = purpose == SEARCHED and store.history.state(stored.original).rest_of(passage)
    part = None if is_open else answer and store.task.within(answer, passage)
    own = (part and part.ranges) or [(0, len(passage.text))]
    ranges = [(passage.start + left, passage.start + right) for left, right in own]
    value = said_of(store, answer.value, ranges) if answer and part else None
    candidate = Candidate((stored.original, passage.start), ranges, purpose, DETOURS[purpose], value)
    if purpose == SEARCHED and not part:
        return make_card(store, stored, seen, *as_shown(store, candidate))
    sides = [each.opinions for each in disputes_on(store, stored.original) if each.passage == passage]
    if sides and purpose != SETTLED:
        candidate = replace(
            candidate, why=f"{candidate.why} It stays disputed until it is settled, under Team."
        )
    return replace(make_card(store, stored, seen, candidate), opinions=sides[0] if sides else ())


def _standing(store: Store, stored: Stored) -> Answer | None:
    """Lists show a text's last answer, whichever repeat it came by."""
    if stored == store.items.first(stored.original):
        return store.history.state(stored.original).answer
    return store.history.answer_for(stored)


def _excerpt(store: Store, stored: Stored, inside: Sequence[Range], reach: int) -> Excerpt:
    """It is cut at spaces, and never inside a mark."""
    text, first, last = stored.item.text, min(inside)[0], max(end for _, end in inside)
    start, end = max(0, first - reach), min(len(text), last + reach)
    if start > 0:
        start = text.find(" ", start, first) + 1 or start
    if end < len(text) and (space := text.rfind(" ", last, end)) >= 0:
        end = space
    answer = _standing(store, stored) if store.task.name == "spans" else None
    marks = said_of(store, answer.value, [(start, end)]) if answer else []
    if marks:
        start, end = min(start, marks[0].start), max(end, marks[-1].end)
    return Excerpt(text[start:end], start, marks)


def _words(passage: Passage) -> list[Range]:
    return [(passage.start + left, passage.start + right) for left, right in passage.words]
