"""The working set's side of a focus: which passages may be asked, and the ranking of a search."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from dreamlabel.core.chunks import chunks
from dreamlabel.core.progress import Progress, silent
from dreamlabel.loop.engine import Engine
from dreamlabel.loop.finding import find_scores
from dreamlabel.loop.picker import INDEXED_AT_ONCE, STRATEGY_STREAM
from dreamlabel.loop.quality.cuts import promise_of
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.project.focus import Focus
from dreamlabel.project.learning.assessing import Assessor
from dreamlabel.project.learning.working_set import WorkingSet
from dreamlabel.project.new_labels import is_due_again
from dreamlabel.store.items import Place
from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Subset
from dreamlabel.strategies.word_index import WordIndex
from dreamlabel.students.advice import alone
from dreamlabel.students.familiarity import points_of
from dreamlabel.students.promise import Promise

TO_CHOOSE_FROM = 500  # open passages of a subset
WORTH_ASKING_AGAIN = 0.2  # the chance that an answered passage has a label which was added later


class Focuser:
    """With `may_lag`, what is sure follows the last assessment, and not every answer."""

    def __init__(
        self, store: Store, working: WorkingSet, assessor: Assessor, *, may_lag: bool = False
    ) -> None:
        self._store, self.working, self._assessor, self._may_lag = store, working, assessor, may_lag
        self._indexed: tuple[int, WordIndex, np.ndarray] | None = None  # the last row, and each text's
        self._promised: tuple[Snapshot, Promise] | None = None

    @property
    def _engine(self) -> Engine:
        assert self.working.engine is not None
        return self.working.engine

    def among(self, focus: Focus, wanted: int) -> np.ndarray | None:
        """The engine's open items that may be asked, or None for all. It loads more if they are too few."""
        if focus.only is None and focus.precision is None:
            return None
        more = iter(()) if focus.only is None else self._places_in(focus.only)
        while True:
            chosen = self._engine.picker.open()
            if focus.only is not None:
                chosen = chosen[np.isin(self._rows()[chosen], self._store.subsets.texts(focus.only))]
            is_few = focus.only is not None and len(chosen) < TO_CHOOSE_FROM // 2
            chosen = chosen if focus.precision is None else self._unsure(chosen, focus.precision)
            if not (is_few or len(chosen) < wanted) or not self._load_more(focus, more):
                return chosen

    def by_rank(self, focus: Focus, progress: Progress = silent) -> np.ndarray:
        """Every text's first row, or those of the subset, the likeliest hit first."""
        rows, scores = self._scored(focus, progress)
        return np.asarray(rows[np.argsort(-scores, kind="stable")])

    def likeliest(
        self, focus: Focus, count: int, taken: list[Place], progress: Progress = silent
    ) -> list[Place]:
        rows, scores = self._scored(focus, progress)
        engine, places = self._engine, self.working.places
        unread = {
            places[index][0]
            for index, answer in engine.fitter.answers.items()
            if focus.find in answer.unknown_labels
            and is_due_again(self._store, places[index][0], engine.pool.passages[index])
        }
        is_open = ~np.isin(rows, [*set(self._store.subsets.closed()) - unread, *(row for row, _ in taken)])
        rows, scores = rows[is_open], scores[is_open]
        best = np.argpartition(-scores, count)[:count] if count < len(rows) else np.arange(len(rows))
        return [(row, 0) for row in rows[best[np.argsort(-scores[best], kind="stable")]].tolist()]

    def worth_asking_again(self, focus: Focus, count: int) -> list[int]:
        """The answered items likeliest to have a label that was added after their answers."""
        engine, places = self._engine, self.working.places
        unsure = np.array(
            [index for index, answer in engine.fitter.answers.items() if answer.unknown_labels], int
        )
        if focus.only is not None:
            unsure = unsure[np.isin(self._rows()[unsure], self._store.subsets.texts(focus.only))]
        if not len(unsure) or engine.fitter.no_model:
            return []
        marginals, chances = engine.fitter.student().believe(engine.pool.vectors.take(unsure)).marginals, []
        # With no example, a document's label has its name to go by. An entity's has nothing.
        blind = (
            [engine.labels.names[at] for at in engine.fitter.unseen_labels()] if engine.task.by_word else []
        )
        for place, index in enumerate(unsure.tolist()):
            names = set(engine.fitter.answers[index].unknown_labels) - set(blind)
            chances.append(
                engine.task.by_label(marginals[place])[:, np.isin(engine.labels.names, list(names))].max(
                    initial=0
                )
            )
        likely = (
            int(unsure[at])
            for at in np.argsort(-np.array(chances), kind="stable")
            if chances[at] >= WORTH_ASKING_AGAIN
        )
        due = (
            index
            for index in likely
            if is_due_again(self._store, places[index][0], engine.pool.passages[index])
        )
        return list(islice(due, count))

    def _rows(self) -> np.ndarray:
        return np.array([row for row, _ in self.working.places], int)

    def _load_more(self, focus: Focus, more: Iterator[Place]) -> bool:
        if focus.only is None:
            return self.working.grow(self.working.size + self.working.sizes.first // 4)
        return bool(self.working.indices_of(list(islice(more, TO_CHOOSE_FROM))))

    def _places_in(self, subset: Subset) -> Iterator[Place]:
        """Its open passages that are not loaded."""
        store, loaded = self._store, set(self.working.places)
        for row in store.subsets.open_texts(subset):
            parts = filter(
                store.history.state(row).leaves_open, store.history.passages(store.items.at(row).item)
            )
            yield from (place for part in parts if (place := (row, part.start)) not in loaded)

    def _unsure(self, chosen: np.ndarray, precision: float) -> np.ndarray:
        engine = self._engine
        if engine.fitter.no_model or not engine.fitter.answers or not len(chosen):
            return chosen
        shot, promise = self._promise()
        if promise.familiarity is None:
            return chosen
        bar, parts = promise.at(precision), []
        student = engine.fitter.advised(engine.pool.guesses.travelling, may_lag=True)[0]
        for part in np.array_split(chosen, -(-engine.pool.vectors.lengths[chosen].sum() // 10_000)):
            vectors = engine.pool.vectors.take(part)
            confidences, _ = shot.decision.confidences(shot.task, shot.decided(student, vectors))
            parts.append(confidences * (promise.familiarity.distances(points_of(vectors)) <= bar.distance))
        confidences = np.concatenate(parts)
        is_sure = confidences >= bar.row
        # A long text is sure only as a whole.
        rows = self._rows()[chosen]
        for row in np.unique(rows[is_sure]).tolist() if shot.task.by_word else ():
            if (count := len(self._store.history.passages(self._store.items.at(row).item))) > 1:
                own = rows == row
                is_sure[own] = own.sum() == count and confidences[own].prod() >= bar.least(count)
        return np.asarray(chosen[~is_sure])

    def _promise(self) -> tuple[Snapshot, Promise]:
        engine, known = self._engine, self._promised
        student = engine.fitter.student()
        untrained = engine.fitter.untrained  # a new one follows each change of the vectors
        fitting = [
            each
            for each in (self._assessor.latest, known and known[0])
            if each and alone(each.cross_fit.untrained) is untrained
        ]
        if not self._may_lag:
            fitting = [each for each in fitting if alone(each.student) is student]
        shot = fitting[0] if fitting else engine.snapshot(self._assessor.sampling_for_model(is_tuned=False))
        if known is None or known[0] is not shot:
            self._promised = known = shot, promise_of(shot)
        return known

    def _scored(self, focus: Focus, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        assert focus.find is not None
        engine, (index, rows) = self._engine, self._index(progress)
        places, rng = np.searchsorted(rows, self._rows()), engine.picker.rng(STRATEGY_STREAM)
        scores = find_scores(focus.find, engine.pool, engine.fitter, index, places, rng)
        if focus.only is None:
            return rows, scores
        is_within = np.isin(rows, self._store.subsets.texts(focus.only))
        return rows[is_within], scores[is_within]

    def _index(self, progress: Progress) -> tuple[WordIndex, np.ndarray]:
        items = self._store.items
        if self._indexed is None or self._indexed[0] != items.last_row:
            last_row, index, rows, self._indexed = items.last_row, WordIndex(), list[int](), None
            for part in chunks(items.texts(), INDEXED_AT_ONCE, lambda found: len(found[1])):
                index.add(text for _, text in part)
                rows += [row for row, _ in part]
                progress("Indexing", len(rows), None)
            self._indexed = last_row, index, np.array(rows)
        return self._indexed[1:]
