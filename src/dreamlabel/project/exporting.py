"""A project's items and questions as rows to write."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Prediction, Question
from dreamlabel.core.progress import Progress
from dreamlabel.formats import Row
from dreamlabel.project.questions import Candidate
from dreamlabel.store.origins import IMPORTED
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.models.model import Model

_REPORT_EVERY = 500
_PREDICTING_CHUNK = 200_000  # characters


def answer_rows(store: Store, everything: bool, progress: Progress) -> Iterator[Row]:
    is_team = store.settings.annotators is not None
    for number, stored in enumerate(store.items.every() if everything else store.items.answered(), 1):
        if number % _REPORT_EVERY == 0:
            progress("Writing", number, None)
        answer = store.history.answer_for(stored)
        last = store.history.author(stored.original) if answer and is_team else None
        annotator = last.annotator if last and last.chosen_by != IMPORTED else None
        yield Row(stored.item, answer, annotator=annotator)


def question_row(store: Store, found: Candidate) -> Row:
    guess = None
    if found.confidence is not None:
        guess = Prediction(store.task.clip(found.suggestion, found.ranges), found.confidence)
    return Row(store.items.at(found.place[0]).item, None, guess, tuple(found.ranges), why=found.why)


def as_question(store: Store, found: Candidate) -> Question:
    item, guess = (row := question_row(store, found)).item, row.prediction
    value = guess and store.task.public(guess.value, item)
    return Question(
        str(item.id), item.text, value, found.ranges, found.chosen_by, found.confidence, found.why
    )


def with_predictions(rows: Iterator[Row], train: Callable[[], "Model"]) -> Iterator[Row]:
    """Training waits for the first row, so that a bad file name is refused before it."""
    from dreamlabel.models.model import stream  # a plain export loads no learning code

    model = train()
    for chunk in chunks(rows, _PREDICTING_CHUNK, lambda row: len(row.item.text)):
        guesses = stream(model, (row.item for row in chunk if row.answer is None))
        yield from (row if row.answer else replace(row, prediction=next(guesses)[1]) for row in chunk)
