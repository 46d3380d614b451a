"""What the page shows. Offsets are code points into the whole item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Range
from dreamlabel.loop.quality.assessment import Quality
from dreamlabel.loop.quality.recall import Search
from dreamlabel.loop.quality.stopping import Advice
from dreamlabel.project.opinions import Opinion, disputes_on
from dreamlabel.project.questions import Candidate, as_shown, passage_at
from dreamlabel.store.items import Stored
from dreamlabel.store.kept_policy import PolicyStatus
from dreamlabel.store.origins import EDITED, REVIEWED, SEARCHED, SETTLED
from dreamlabel.store.store import Store

CONTEXT = 160  # characters shown on each side of a passage
DETOURS = {
    EDITED: "You are changing an earlier answer.",
    REVIEWED: "A model that has not learnt this answer would say otherwise.",
    SETTLED: "There are differing answers.",
    SEARCHED: "You searched for it.",
}


@dataclass(frozen=True)
class Card:
    id: str
    text: str  # the asked passage with some context, or the whole text
    offset: int  # where `text` begins
    length: int  # of the item's whole text
    passage: Range
    ranges: list[Range]  # what is asked of it
    words: list[Range]  # the passage's; none for a task that reads whole documents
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


@dataclass(frozen=True)
class Screen:
    project: str  # its folder's name
    project_key: str  # unlike the name, it is this project's alone
    task: str
    annotator: str
    is_team: bool  # or one person's answers differ, which is settled in the same view
    labels: list[str]
    labels_seen: int  # the state whose names these are
    descriptions: dict[str, str]  # of the labels that have one
    question: Card | None  # None when nothing is left
    is_waiting: bool  # something is left, but colleagues have it on their screens
    why_none: str | None  # where the settings leave texts unasked
    precision: float | None  # texts that are sure at this precision are not asked
    search: Search | None  # without its curve
    audit_run: int  # random questions to come
    texts: int  # repeats count as one
    answers: int  # questions
    skipped: int
    finished: int  # texts with nothing left to ask and nothing skipped
    uses: dict[str, int]  # of each label
    undoable: int | None  # the seq that undo would take back
    no_model: str | None
    quality: Quality | None  # without its labels
    advice: Advice | None
    policy: PolicyStatus | None  # None for a fixed rule
    trainer: str  # starting, encoding, training, assessing, dreaming, idle, waiting or failed
    trainer_error: str | None
    notice: str | None


def make_card(
    store: Store,
    stored: Stored,
    seen: int,
    candidate: Candidate,
    known: Sequence[Range] = (),
    is_taken_back: bool = False,
) -> Card:
    passage, suggestion = passage_at(store, candidate.place), candidate.suggestion
    text = stored.item.text
    start, end = max(0, passage.start - CONTEXT), min(len(text), passage.end + CONTEXT)
    # Where the context is cut, cut it at a space.
    if start > 0:
        start = text.find(" ", start, passage.start) + 1 or start
    if end < len(text) and (space := text.rfind(" ", passage.end, end)) >= 0:
        end = space
    return Card(
        id=stored.id,
        text=text[start:end],
        offset=start,
        length=len(text),
        passage=(passage.start, passage.end),
        ranges=candidate.ranges,
        words=[(passage.start + left, passage.start + right) for left, right in passage.words],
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


def detour_card(store: Store, item_id: str, start: int, purpose: str) -> Card:
    """A passage that someone has picked from a list, with the answer that stands."""
    if purpose not in DETOURS:
        raise DreamlabelError(f"the purpose is one of {', '.join(DETOURS)}, not {shorten(purpose)}.")
    seen, stored = store.history.last_seq, store.items.named(item_id)
    passage = store.history.passage_at(stored.item, start)
    if stored == store.items.first(
        stored.original
    ):  # lists show a text's last answer, whichever repeat it came by
        answer = store.history.state(stored.original).answer
    else:
        answer = store.history.answer_for(stored)
    part = answer and store.task.within(answer, passage)
    own = (part and part.ranges) or [(0, len(passage.text))]
    ranges = [(passage.start + left, passage.start + right) for left, right in own]
    value = store.task.clip(answer.value, ranges) if answer and part else None
    candidate = Candidate((stored.original, passage.start), ranges, purpose, DETOURS[purpose], value)
    if purpose == SEARCHED and not part:
        return make_card(store, stored, seen, *as_shown(store, candidate))
    sides = [each.opinions for each in disputes_on(store, stored.original) if each.passage == passage]
    if sides and purpose != SETTLED:
        candidate = replace(
            candidate, why=f"{candidate.why} It stays disputed until it is settled, under Team."
        )
    return replace(make_card(store, stored, seen, candidate), opinions=sides[0] if sides else ())
