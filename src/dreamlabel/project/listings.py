"""Lists of passages to look through: past answers, notes, likely mistakes and disputes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from dreamlabel.core.items import Passage, Range
from dreamlabel.project import opinions
from dreamlabel.project.opinions import Opinion
from dreamlabel.project.query import Query
from dreamlabel.store.items import Stored
from dreamlabel.store.kept_assessment import KeptAssessment
from dreamlabel.store.notes import Note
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
    is_skipped: bool = False
    note: Note = field(default_factory=Note)  # the whole text's


def listed(store: Store, stored: Stored, passage: Passage, query: Query) -> ListedPassage:
    """With its answer, if it has one. The excerpt lies around the query's first word."""
    part, state = [(passage.start, passage.end)], store.history.state(stored.original)
    first = max(0, min(query.place_in(passage.text) - EXCERPT // 3, len(passage.text) - EXCERPT))
    text, note = passage.text[first : first + EXCERPT], store.notes.on(stored.original)
    is_cut = len(text) < len(stored.item.text)
    entry = ListedPassage(stored.id, passage.start, text, passage.start + first, is_cut, note=note)
    last = state.has_answered(passage) and store.history.latest(stored.original, part)
    if not last or state.answer is None:
        return replace(entry, is_skipped=state.has_skipped(passage))
    value = store.task.clip(state.answer.value, part)
    return replace(entry, value=value, annotator=last.annotator, time=last.time, ranges=state.answer.ranges)


def count_texts(entries: Iterator[ListedPassage]) -> int:
    return len({entry.id for entry in entries})


class PastAnswers:
    """The answered passages that pass the filters, newest first. A text that `text` is the id of leads."""

    def __init__(self, store: Store, label: str = "", annotator: str = "", text: str = "") -> None:
        self._store, self._label, self._annotator, self._query = store, label, annotator, Query(store, text)

    def __iter__(self) -> Iterator[ListedPassage]:
        for original in self._texts():
            yield from self._passages(original)

    def noted(self, flagged: bool) -> Iterator[ListedPassage]:
        """Instead the texts with a note or a flag, answered or not, each where that was set."""
        store = self._store
        for stored, note in self._query.noted(flagged):
            entry = listed(store, stored, store.history.passage_at(stored.item, note.start), self._query)
            if self._passes(entry):
                yield entry

    def count_texts(self) -> int:
        """Passages are looked at only where a whole text cannot tell."""
        if not (self._annotator or self._query.words):
            return self._store.reports.count_answered(self._label)
        is_plain = not (self._annotator or self._store.task.by_word)
        return sum(is_plain or any(self._passages(original)) for original in self._texts())

    def _texts(self) -> Iterator[int]:
        find, query = self._store.reports.answered_texts, self._query
        if query.named:
            yield from (each for each, _ in find(self._label, self._annotator, query.named.original))
        for original, text in find(self._label, self._annotator):
            if not query.names(original) and query.fits(original, text):
                yield original

    def _passages(self, original: int) -> Iterator[ListedPassage]:
        store, query = self._store, self._query
        stored, state = query.item(original), store.history.state(original)
        for passage in filter(state.has_answered, store.history.passages(stored.item)):
            if (entry := _answered(store, stored, passage, query)) and self._passes(entry):
                yield entry

    def _passes(self, entry: ListedPassage) -> bool:
        labels = () if entry.value is None else self._store.task.labels_in(entry.value)
        return self._label in ("", *labels) and self._annotator in ("", entry.annotator)


def likely_mistakes(store: Store, text: str = "") -> Iterator[ListedPassage]:
    """The likeliest first. Those that someone has confirmed, or changed since the ranking, are left out."""
    kept, query = KeptAssessment(store), Query(store, text)
    ranked_at = kept.seq
    for original, start, suggestion in sorted(kept.suspects(), key=lambda each: not query.names(each[0])):
        stored = query.item(original)
        passage = store.history.passage_at(stored.item, start)
        last = store.history.latest(original, [(passage.start, passage.end)])
        is_untouched = last and last.seq <= ranked_at and last.chosen_by not in (REVIEWED, SETTLED)
        if is_untouched and (entry := _answered(store, stored, passage, query)):
            yield replace(entry, suggestion=suggestion)


def disputes(store: Store, text: str = "") -> Iterator[ListedPassage]:
    query = Query(store, text)
    for original in sorted(store.history.with_second_opinions(), key=lambda each: not query.names(each)):
        for _, passage, sides in opinions.disputes_on(store, original):
            if entry := _answered(store, query.item(original), passage, query):
                yield replace(entry, opinions=sides)


def _answered(store: Store, stored: Stored, passage: Passage, query: Query) -> ListedPassage | None:
    entry = query.fits(stored.original, passage.text) and listed(store, stored, passage, query)
    return entry if entry and entry.value is not None else None
