"""Lists of passages to look through: past answers, likely mistakes and disputes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

from dreamlabel.core.items import Passage, Range
from dreamlabel.project import opinions
from dreamlabel.project.opinions import Opinion
from dreamlabel.store.items import Stored
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.origins import REVIEWED, SETTLED
from dreamlabel.store.store import Store

EXCERPT = 600  # characters


@dataclass(frozen=True)
class ListedPassage:
    """A passage in a list. Offsets are into the whole item."""

    id: str
    start: int  # of the passage
    text: str  # an excerpt
    offset: int  # where it begins
    is_cut: bool
    value: Any = None  # the answer that stands, who gave it, and when
    annotator: str | None = None
    time: float | None = None
    ranges: tuple[Range, ...] | None = None  # what the answer is about; None is all
    suggestion: Any = None  # for a likely mistake, what the model would say
    opinions: list[Opinion] = field(default_factory=list)


def excerpt(stored: Stored, passage: Passage, around: int = 0) -> ListedPassage:
    first = max(0, min(around - EXCERPT // 3, len(passage.text) - EXCERPT))
    text = passage.text[first : first + EXCERPT]
    return ListedPassage(
        stored.id, passage.start, text, passage.start + first, len(text) < len(stored.item.text)
    )


def folded(text: str) -> str:
    return normalize("NFC", text.casefold())


def has_words(text: str, query: str) -> bool:
    """Whether each word of the query occurs, in any letter case, on its own or inside another."""
    return all(map(folded(text).__contains__, folded(query).split()))


def past_answers(
    store: Store, label: str = "", annotator: str = "", text: str = "", after: tuple[int, int] | None = None
) -> Iterator[tuple[tuple[int, int], ListedPassage]]:
    """The answered passages that pass the filters, newest first, each with its place to go on `after`."""
    history, after = store.history, after or (store.history.last_seq + 1, 0)
    for seq, original, whole in store.reports.answered_texts(after[0], label, annotator):
        if not has_words(whole, text):
            continue
        stored, state = store.items.first(original), history.state(original)
        for passage in filter(state.has_answered, history.passages(stored.item)):
            is_due = (seq < after[0] or passage.start > after[1]) and has_words(passage.text, text)
            if is_due and (entry := _answered(store, stored, passage)):
                has_label = not label or label in store.task.labels_in(entry.value)
                if has_label and annotator in ("", entry.annotator):
                    yield (seq, passage.start), entry


def likely_mistakes(store: Store) -> Iterator[ListedPassage]:
    """The likeliest first. Those that someone has confirmed, or changed since the ranking, are left out."""
    kept = KeptAssessment(store)
    ranked_at = kept.seq
    for original, start, suggestion in kept.suspects():
        stored = store.items.first(original)
        passage = store.history.passage_at(stored.item, start)
        last = store.history.latest(original, [(passage.start, passage.end)])
        is_untouched = last and last.seq <= ranked_at and last.chosen_by not in (REVIEWED, SETTLED)
        if is_untouched and (entry := _answered(store, stored, passage)):
            yield replace(entry, suggestion=suggestion)


def disputes(store: Store) -> Iterator[ListedPassage]:
    for original, passage, sides in opinions.disputes(store):
        if entry := _answered(store, store.items.first(original), passage):
            yield replace(entry, opinions=sides)


def _answered(store: Store, stored: Stored, passage: Passage) -> ListedPassage | None:
    part, state = [(passage.start, passage.end)], store.history.state(stored.original)
    last = store.history.latest(stored.original, part)
    if last is None or state.answer is None or not state.has_answered(passage):
        return None
    entry, value = excerpt(stored, passage), store.task.clip(state.answer.value, part)
    return replace(entry, value=value, annotator=last.annotator, time=last.time, ranges=state.answer.ranges)
