"""Guesses as an input: what each source's guess adds to a student's scores, on the texts that have one.

The tables are fitted to the chance of an answer given the text and its guesses. So it does not matter
that the questions were chosen by those.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.students.base import Student
from dreamlabel.students.beliefs import Beliefs

Guesser = Callable[[Passage], Answer | None]

ABSTAINED = -1
# Log odds for the guessed state before any answer. Saying nothing is what a name list mostly does.
TRUST, TRUST_IN_NO_LABEL = 2.6, 0.7
# How far a source, one of its labels, and one of its confusions may lie from that.
SOURCE_SPREAD, LABEL_SPREAD, CONFUSION_SPREAD = 1.0, 0.5, 0.4
TRUSTED = 1.0  # log odds that some guess must be worth, for a tuned model to learn from its source
ODDS_OF_USE, ODDS_IF_DOUBTED = 2.0, 0.03


def extra_of(source: str) -> str:
    """Its name in `Ragged.extras`."""
    return f"guessed by {source}"


def symbols_of(task: Task, labels: Sequence[str], guess: Answer | None, passage: Passage) -> np.ndarray:
    """A row for each vector: the guessed state; in multilabel, 2 * label + state for each label."""
    is_multilabel = task.has_background and not task.by_word
    if guess is None:
        return np.full((len(passage.words) or 1, len(labels) if is_multilabel else 1), ABSTAINED, np.int16)
    allowed = task.target(guess, passage, labels)
    symbols = allowed.argmax(axis=1) + (2 * np.arange(len(labels)) if is_multilabel else 0)
    symbols = np.where(allowed.all(axis=1), ABSTAINED, symbols).astype(np.int16)
    return symbols[None] if is_multilabel else symbols[:, None]


def guess_extras(
    task: Task, labels: Sequence[str], guessers: Mapping[str, Guesser], passages: Sequence[Passage]
) -> dict[str, np.ndarray]:
    """What the vectors of these passages must carry, for a student to hear each source."""
    return {
        extra_of(source): np.concatenate([symbols_of(task, labels, guess(each), each) for each in passages])
        for source, guess in guessers.items()
    }


def guessed_states(task: Task, labels: Sequence[str]) -> np.ndarray:
    """The state that each symbol stands for."""
    states = np.arange(len(task.states(labels)))
    return np.tile(states, len(labels)) if task.has_background and not task.by_word else states


@dataclass(frozen=True, eq=False)
class Advice:
    tables: Mapping[
        str, np.ndarray
    ]  # for each source: (symbols + 1, states). The last row, an abstention's, is 0

    @property
    def trusted(self) -> list[str]:
        return [source for source, table in self.tables.items() if np.ptp(table, axis=1).max() >= TRUSTED]

    def shifts(self, vectors: Ragged) -> np.ndarray | None:
        """(positions, states), to be added to the log scores. None if the vectors carry no guesses."""
        parts = [
            table[vectors.extras[extra_of(source)].ravel()]
            for source, table in self.tables.items()
            if extra_of(source) in vectors.extras
        ]
        return sum(parts[1:], parts[0]) if parts else None

    @classmethod
    def fit(
        cls,
        task: Task,
        labels: Sequence[str],
        sources: Sequence[str],
        held: Sequence["Held"],
        doubted: Collection[str] = (),
    ) -> Self:
        """The `doubted` sources count for little until the answers clearly bear them out."""
        layout = _Layout(guessed_states(task, labels), task.has_background, len(sources))

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            advice = cls(dict(zip(sources, tables := layout.tables(flat), strict=True)))
            loss, pulls = np.vdot(flat, flat) / 2, np.zeros_like(tables)
            for part in held:
                own, errors = part.beliefs.shifted(advice.shifts(part.vectors)).surprise(part.allowed)
                loss += own
                for pull, source in zip(pulls, sources, strict=True):
                    np.add.at(pull, part.vectors.extras[extra_of(source)].ravel(), errors)
            return float(loss), flat + layout.gradient(pulls)

        start = np.zeros(len(sources) * layout.size)
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
        tables = layout.tables(found)
        for place, (source, table) in enumerate(zip(sources, tables, strict=True)):
            # The chance that the source is of any use, by the Savage-Dickey ratio of its trust.
            step = np.zeros_like(found)
            step[at := place * layout.size] = 0.1
            slopes = [loss_and_gradient(each)[1][at] for each in (found, found + step)]
            precision, useless = max(1.0, (slopes[1] - slopes[0]) / 0.1), -layout.trust / SOURCE_SPREAD
            log_ratio = (np.log(precision) - precision * (found[at] - useless) ** 2 + useless**2) / 2
            table *= expit(np.log(ODDS_IF_DOUBTED if source in doubted else ODDS_OF_USE) - log_ratio)
        return cls(dict(zip(sources, tables, strict=True)))


@dataclass(frozen=True, eq=False)
class Held:
    """Some answers, as a student saw them that had not learnt them."""

    beliefs: Beliefs
    vectors: Ragged  # carrying the guesses
    allowed: np.ndarray


@dataclass(frozen=True, eq=False)
class Advised:
    """A student that hears the guesses which its vectors carry. It learns as it would alone."""

    student: Student
    advice: Advice

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        return replace(self, student=self.student.fit(vectors, targets, steps=steps))

    def believe(self, vectors: Ragged) -> Beliefs:
        return self.student.believe(vectors).shifted(self.advice.shifts(vectors))


def alone(student: Student) -> Student:
    return student.student if isinstance(student, Advised) else student


class _Layout:
    """Tables from numbers with a standard normal prior: a source's trust, each symbol's, and each cell's."""

    def __init__(self, states: np.ndarray, has_background: bool, sources: int) -> None:
        self._is_guessed = states[:, None] == np.arange(states.max() + 1)
        self._scale = np.where(has_background & (states == 0), TRUST_IN_NO_LABEL / TRUST, 1)
        self.trust = TRUST / np.sqrt(sources)  # sources tend to say the same
        self.size = 1 + len(states) + self._is_guessed.size

    def tables(self, flat: np.ndarray) -> np.ndarray:
        shared, own, cells = np.split(flat.reshape(-1, self.size), [1, 1 + len(self._scale)], axis=1)
        trusts = (self.trust + SOURCE_SPREAD * shared) * self._scale + LABEL_SPREAD * own
        tables = trusts[..., None] * self._is_guessed + CONFUSION_SPREAD * cells.reshape(
            -1, *self._is_guessed.shape
        )
        return np.pad(tables, [(0, 0), (0, 1), (0, 0)])

    def gradient(self, pulls: np.ndarray) -> np.ndarray:
        own = (pulls[:, :-1] * self._is_guessed).sum(axis=2)
        cells = pulls[:, :-1].reshape(len(pulls), -1)
        parts = SOURCE_SPREAD * own @ self._scale, LABEL_SPREAD * own, CONFUSION_SPREAD * cells
        return np.column_stack(parts).ravel()
