"""A project's items and questions as rows to write."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Answer, Item, Prediction, Question, Span
from dreamlabel.core.progress import Progress
from dreamlabel.core.tasks import Task
from dreamlabel.formats import Row
from dreamlabel.project.cohorts import rows_of, unsampled
from dreamlabel.project.columns import shown_columns
from dreamlabel.project.file_marks import (
    ANSWER,
    PREDICTION,
    QUESTION,
    Mark,
    fingerprint,
    short_hash,
)
from dreamlabel.project.new_labels import added_labels, unknown_labels
from dreamlabel.project.parts import Part
from dreamlabel.project.questions import Candidate, passage_at
from dreamlabel.store.items import Stored
from dreamlabel.store.origins import IMPORTED
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.models.model import Model

LookUp = Callable[[list[Item]], object]  # tells a model the guesses about these

LONGEST_IN_SHEET = 10_000  # characters
_REPORT_EVERY = 500
_PREDICTING_CHUNK = 200_000  # characters


def answer_rows(store: Store, items: Iterable[Stored], progress: Progress) -> Iterator[Row]:
    is_team, seq = store.settings.annotators is not None, store.history.last_seq
    mark = partial(Mark, ANSWER, seq, store.history.digest(seq))
    for number, stored in enumerate(items, 1):
        if number % _REPORT_EVERY == 0:
            progress("Writing", number, None)
        answer = store.history.answer_for(stored)
        last = store.history.author(stored.original) if answer and is_team else None
        annotator = last.annotator if last and last.chosen_by != IMPORTED else None
        yield Row(
            stored.item, answer, annotator=annotator, mark=mark(fingerprint(stored.item, answer, store.task))
        )


def answers_by_id(store: Store, progress: Progress) -> Iterator[tuple[str, Answer]]:
    added = added_labels(store)
    for number, stored in enumerate(store.items.answered(), 1):
        if number % _REPORT_EVERY == 0:
            progress("Reading", number, None)
        if answer := store.history.answer_for(stored):
            value = copy(store.task.public(answer.value, stored.item))
            yield stored.id, Answer(value, answer.ranges, unknown_labels(store, stored.original, None, added))


def hits(store: Store, label: str) -> Iterator[Stored]:
    for stored in store.items.answered():
        if (answer := store.history.answer_for(stored)) and label in store.task.labels_in(answer.value):
            yield stored


def unread(store: Store, ranked: Iterable[int], label: str) -> Iterator[Stored]:
    """The items of those texts that have no answer about this label, skipped ones too."""
    added = added_labels(store)
    for original in ranked:
        if store.history.state(original).answer is None or label in unknown_labels(
            store, original, None, added
        ):
            yield from map(store.items.at, store.items.rows_of(original))


def unknown_labels_note(store: Store) -> list[str]:
    """No format can say that one label is unknown."""
    if not (added := added_labels(store)):
        return []
    unknown = [unknown_labels(store, original, None, added) for _, original in store.history.changes(0)]
    if not (count := sum(map(bool, unknown))):
        return []
    names = ", ".join(dict.fromkeys(name for each in unknown for name in each))
    return [
        f"Texts that were answered before these labels were added, and may lack them: {count:,} ({names})."
    ]


def question_rows(store: Store, batch: list[Candidate], seen: int, annotator: str | None) -> Iterator[Row]:
    """Of a long text, a row holds only the passage that it asks about."""
    mark = Mark(QUESTION, seen, store.history.digest(seen), short_hash(annotator))
    for found in batch:
        stored, guess, ranges = store.items.first(found.place[0]), _guess(store, found), found.ranges
        item = stored.item
        if store.task.by_word and len(item.text) > LONGEST_IN_SHEET:
            passage = passage_at(store, found.place)
            item, at = Part.cut(store, stored, passage.start, passage.end).item, passage.start
            ranges = [(start - at, end - at) for start, end in ranges]
            guess = guess and replace(
                guess, value=[Span(start - at, end - at, name) for start, end, name in guess.value]
            )
        yield Row(item, None, guess, tuple(ranges), why=found.why, mark=mark)


def as_question(store: Store, found: Candidate) -> Question:
    item, guess = store.items.first(found.place[0]).item, _guess(store, found)
    value = guess and store.task.public(guess.value, item)
    return Question(
        str(item.id),
        item.text,
        value,
        found.ranges,
        found.chosen_by,
        found.confidence,
        found.why,
        {
            source: store.task.public(store.task.clip(own, found.ranges), item)
            for source, own in found.guesses.items()
        },
        shown_columns(store, item),
    )


def with_predictions(
    store: Store, rows: Iterator[Row], train: Callable[[], tuple["Model", LookUp]], precision: float | None
) -> Iterator[Row]:
    """Training waits for the first row, so that a bad file name is refused before it."""
    from dreamlabel.models.model import stream  # a plain export loads no learning code

    (model, look_up), unchecked = train(), rows_of(unsampled(store)) if precision else []

    def said_of(row: Row, prediction: Prediction) -> Prediction:
        """The promise does not cover texts that no random question has checked."""
        if not any(first <= store.items.named(row.item.id).original <= last for first, last in unchecked):
            return prediction
        return replace(prediction, sure=False, spans_sure=(False,) * len(prediction.spans_sure))

    for chunk in chunks(rows, _PREDICTING_CHUNK, lambda row: len(row.item.text)):
        look_up(items := [row.item for row in chunk if row.answer is None])
        said = stream(model, items, precision=precision)
        for row in chunk:
            yield row if row.answer else _predicted(row, said_of(row, next(said)[1]), store.task)


def _predicted(row: Row, prediction: Prediction, task: Task) -> Row:
    assert isinstance(row.mark, Mark)
    content = fingerprint(row.item, Answer(prediction.value), task)
    return replace(row, prediction=prediction, mark=replace(row.mark, kind=PREDICTION, content=content))


def _guess(store: Store, found: Candidate) -> Prediction | None:
    if found.confidence is None or found.suggestion is None:
        return None
    return Prediction(store.task.clip(found.suggestion, found.ranges), found.confidence)
