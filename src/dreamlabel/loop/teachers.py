"""Guesses as a start: for each source a student that has learnt its guesses alone, and no answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.cross_fit import FOLDS, Choosing
from dreamlabel.loop.pool import Pool
from dreamlabel.students.base import Student, taken_for

FEWEST, MOST_DOCUMENTS, MOST_PASSAGES = 20, 4000, 800  # guesses
STEPS_ON_WORDS = 60
FEWEST_TO_DOUBT, MOST_HELD_OUT = 100, 300  # held-out guesses
LEAD = 2.5  # standard errors


@dataclass(frozen=True, eq=False)
class Teacher:
    student: Student
    items: np.ndarray  # whose guesses it may have learnt
    learn: Callable[[np.ndarray], Student]  # a new student of the guesses at these places among the items
    _others: dict[bytes, Student] = field(default_factory=dict, init=False)

    def without(self, is_left_out: Choosing) -> Student:
        """One that has learnt no guess about those items."""
        places = np.flatnonzero(~is_left_out(self.items))
        if (key := places.tobytes()) not in self._others:
            self._others[key] = self.learn(places) if len(places) < len(self.items) else self.student
        return self._others[key]


@dataclass
class Teachers:
    pool: Pool
    seed: int
    _fitted: dict[str, tuple[int, Teacher | None]] = field(default_factory=dict)  # with how many there were

    doubted: set[str] = field(default_factory=set)  # sources whose guesses cannot be learnt from the texts

    @property
    def are_behind(self) -> bool:
        """Whether some source has twice the guesses that its teacher learnt, or the full number at last."""
        return any(
            count < self._most
            and len(self.pool.guesses.by_source[source]) >= min(max(2 * count, FEWEST), self._most)
            for source, (count, _) in self._fitted.items()
        )

    def forget(self) -> None:
        self._fitted.clear()
        self.doubted.clear()

    def of(self, blank: Student, labels: Sequence[str]) -> list[Teacher]:
        for source in self.pool.guesses.sources:
            if source not in self._fitted:
                self._fitted[source] = (
                    len(self.pool.guesses.by_source[source]),
                    self._fit(source, blank, labels),
                )
        return [teacher for _, teacher in self._fitted.values() if teacher is not None]

    @property
    def _most(self) -> int:
        return MOST_PASSAGES if self.pool.task.by_word else MOST_DOCUMENTS

    def _fit(self, source: str, blank: Student, labels: Sequence[str]) -> Teacher | None:
        pool, task, guesses = self.pool, self.pool.task, self.pool.guesses.by_source[source]
        ordered = sorted(guesses, key=lambda index: pool.passages[index].text)  # as a restart would have them
        items = np.random.default_rng(self.seed).permutation(ordered)[: self._most]
        if len(items) < FEWEST or task.lacking(
            {name for at in items for name in task.labels_in(guesses[at].value)}
        ):
            return None
        # Were a later label left open on every unmarked word, the teacher would spread it over them all.
        said = {at: replace(guesses[at], unknown_labels=()) if task.by_word else guesses[at] for at in items}
        targets = Ragged.stack([task.target(said[at], pool.passages[at], labels) for at in items])

        def learn(places: np.ndarray) -> Student:
            if not len(places):
                return blank
            vectors = taken_for(blank, pool.vectors, items[places])
            return blank.fit(vectors, targets.take(places), steps=STEPS_ON_WORDS if task.by_word else None)

        if task.by_word:
            return Teacher(learn(np.arange(len(items))), items, learn)
        held, taught = np.split(np.arange(len(items)), [min(len(items) // FOLDS, MOST_HELD_OUT)])
        student = learn(taught)
        chances = student.believe(pool.vectors.take(items[held])).marginals
        if _beats_chance(chances, targets.take(held)):
            return Teacher(student, items, learn)
        self.doubted.update([source] if len(held) >= FEWEST_TO_DOUBT else [])
        return None


def _beats_chance(chances: Ragged, guessed: Ragged) -> bool:
    """Whether a text's own guess is likelier than another text's. A teacher of noise would only add noise."""
    own, other = (
        chances.like((chances.values * each.values).sum(axis=1)).sum()
        for each in (guessed, guessed.take(np.roll(np.arange(len(guessed)), 1)))
    )
    return bool((own - other).sum() > LEAD * np.linalg.norm(own - other))
