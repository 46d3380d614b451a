"""What a project's answers say of its model, and of its texts."""

from collections import Counter, defaultdict
from collections.abc import Generator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.precision import FEWEST_RANDOM
from dreamlabel.core.progress import finished
from dreamlabel.core.ranges import meet
from dreamlabel.loop.audit import AUDIT
from dreamlabel.loop.cross_fit import FOLDS
from dreamlabel.loop.engine import Engine
from dreamlabel.loop.quality.assessment import Share, Suspect
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.sampling import FEWEST_COMPARED, Sample, Sampling, sample_size
from dreamlabel.loop.quality.shares import shares
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.loop.quality.steps import assess, lacking_in, unassessed
from dreamlabel.project.cohorts import Cohort, cohorts, rows_of
from dreamlabel.project.learning.open_sample import Weighted, draw, encoded, is_judged, open_passages
from dreamlabel.project.learning.working_set import WorkingSet
from dreamlabel.project.new_labels import added_labels
from dreamlabel.store.kept_assessment import Findings, KeptAssessment
from dreamlabel.store.origins import IMPORTED
from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Drawn, Rows
from dreamlabel.students.familiarity import MOST_ROWS, Familiarity, points_of

FEWEST_IN_GROUP = 50  # sampled texts
NEW_TEXTS = 300  # that are compared with the answered ones


@dataclass(frozen=True)
class Group:
    """The items that have one value in a column."""

    value: str
    items: int
    shares: dict[str, Share]


class Assessor:
    """Its generators yield between pieces of work. The working set must have an engine."""

    def __init__(self, store: Store, working: WorkingSet) -> None:
        self._store, self._working = store, working
        self.latest: Snapshot | None = None  # of the last assessment
        # Drawing reads every item, and a sample stays fair while some of it is answered.
        self._cached_draw = lru_cache(maxsize=3)(self._draw)

    @property
    def _engine(self) -> Engine:
        assert self._working.engine is not None
        return self._working.engine

    def assess(self) -> Generator[None, None, None]:
        """Judge the model and the answers. The store keeps the result."""
        store, working = self._store, self._working
        stamp = KeptAssessment(store).stamp() | {"changes": working.label_changes}
        last_row, groups = store.items.last_row, cohorts(store)
        working.catch_up()
        engine, places, unlike, counted = self._engine, working.places, dict[str, float | None](), None
        if engine.fitter.no_model or not engine.fitter.answers:
            assessment, suspects = (
                unassessed(len(engine.fitter.answers), engine.fitter.no_model),
                list[Suspect](),
            )
        else:
            shot = engine.snapshot((yield from self.sampling(groups)))
            known = self._known(None, _sampled(groups), shot.labels)
            assessment, suspects = yield from assess(shot)
            if assessment.quality:
                items = (
                    store.subsets.sizes(None, _sampled(groups)).get("", 0)
                    if store.task.name == "multilabel"
                    else 0
                )
                sample = shot.sample if shot.sample.weights.any() else None
                counted = shares(Evidence.of(shot), known[""], items, sample)
            self.latest = shot
        for cohort in (each for each in groups if each.owed):
            unlike[cohort.name] = yield from self.unlike(cohort.first_row, cohort.last_row)
        found = [
            (*places[each.index], store.task.gather([each.value], [engine.pool.passages[each.index]]))
            for each in suspects
        ]
        KeptAssessment(store).keep(stamp, assessment, Findings(last_row, unlike, counted), found)

    def sampling(self, groups: list[Cohort]) -> Generator[None, None, Sampling]:
        engine, size = self._engine, sample_size(self._store.task)
        chosen = self._open(_sampled(groups), size)
        if len(chosen) < FEWEST_COMPARED:
            answered = np.random.default_rng(0).permutation(sorted(engine.fitter.answers))[: size // 2]
            chosen += [Weighted(engine.pool.passages[index], 0, 0) for index in answered]
        return self._with_order((yield from encoded(engine.pool, chosen)), groups)

    def sampling_for_model(self, *, is_tuned: bool) -> Sampling:
        """A quick model with too few random answers gets no cuts, and so needs no sample of its own."""
        store, engine, groups = self._store, self._engine, cohorts(self._store)
        quick = self._with_order(Sample.of_pool(engine.pool, engine.fitter.answers, engine.seed), groups)
        is_open = store.items.distinct() - store.history.counts.totals().closed >= FOLDS
        if not engine.fitter.answers or (is_open and not is_tuned and len(quick.drawn) < FEWEST_RANDOM):
            return quick
        return finished(self.sampling(groups))

    def count(self, name: object) -> Generator[None, None, list[Group]]:
        store, engine, groups = self._store, self._engine, cohorts(self._store)
        column, rows = store.subsets.column_named(name), _sampled(groups)
        sizes = store.subsets.sizes(column, rows)
        if reason := engine.fitter.no_model or ("there are no answers yet" * (not engine.fitter.answers)):
            raise DreamlabelError(f"there is no model to count with: {reason}.")
        shot = engine.snapshot((yield from self.sampling(groups)))
        if len(shot) < FOLDS or (reason := lacking_in(shot) or ""):
            raise DreamlabelError(f"the labels cannot be counted yet. {reason or 'Answer more questions.'}")
        size = max(FEWEST_IN_GROUP, sample_size(store.task) // len(sizes))
        evidence, known, drawn = (
            Evidence.of(shot),
            self._known(column, rows, shot.labels),
            draw(store, column, rows, size),
        )
        texts: dict[str, set[int]] = defaultdict(set)
        for value, row in store.subsets.answered(column, rows):
            texts[value].add(store.items.at(row).original)
        found = []
        for value, items in sizes.items():
            chosen = open_passages(store, drawn.get(value, []), size)
            sample = (yield from encoded(engine.pool, chosen)) if chosen else None
            within = np.array([self._working.places[index][0] in texts[value] for index in shot.order])
            found.append(Group(value, items, shares(evidence, known[value], items, sample, within)))
        return found

    def unlike(self, first_row: int, last_row: int) -> Generator[None, None, float | None]:
        """The share of these rows' open texts that are unlike the answers from earlier rows."""
        engine, places, size = self._engine, self._working.places, sample_size(self._store.task)
        answered = [
            index
            for index in sorted(engine.fitter.answers, key=places.__getitem__)
            if places[index][0] < first_row
        ]
        new, older = self._open([(first_row, last_row)], NEW_TEXTS), self._open([(1, first_row - 1)], size)
        if len(answered) < FEWEST_RANDOM or not new:
            return None
        chosen = np.random.default_rng(0).permutation(answered)[:MOST_ROWS]
        values = [engine.fitter.answers[index].value for index in chosen]
        labels = np.array(values) if engine.task.name == "classify" else np.zeros(len(chosen))
        own, sample = (
            points_of(engine.pool.vectors.take(chosen)),
            (yield from encoded(engine.pool, new + older)),
        )
        points, weights = points_of(sample.vectors), sample.weights
        others = np.append(np.full(len(chosen), len(answered) / len(chosen)), weights[len(new) :])
        familiarity, _ = Familiarity.among(own, labels, points[len(new) :], others)
        is_unlike = familiarity.distances(points[: len(new)]) > familiarity.limit
        return float(np.average(is_unlike, weights=weights[: len(new)]))

    def _open(self, rows: list[Rows], size: int) -> list[Weighted]:
        store = self._store
        premises = store.label_changes.version, store.reports.last_undo(), str(store.settings.added_labels)
        return open_passages(
            store, self._cached_draw(tuple(rows), size, store.items.last_row, premises), size
        )

    def _draw(self, rows: tuple[Rows, ...], size: int, *premises: object) -> list[Drawn]:
        return draw(self._store, None, rows, size).get("", [])

    def _known(self, column: str | None, rows: list[Rows], labels: list[str]) -> dict[str, np.ndarray]:
        """For each group, how often its wholly judged passages use each label."""
        store, added, uses = self._store, added_labels(self._store), defaultdict[str, Counter[str]](Counter)
        for value, row in store.subsets.answered(column, rows):
            stored = store.items.at(row)
            if (answer := store.history.answer_for(stored)) is None:
                continue
            said = answer.value
            if answer.ranges is not None or added:
                parts = (
                    part
                    for part in store.history.passages(stored.item)
                    if is_judged(store, stored.original, part, added)
                )
                if not (judged := [(part.start, part.end) for part in parts]):
                    continue
                said = store.task.clip(said, judged)
            uses[value].update(label for _, label in store.task.facts(said))
        counts = {value: np.array([own[label] for label in labels]) for value, own in uses.items()}
        return defaultdict(lambda: np.zeros(len(labels)), counts)

    def _with_order(self, sample: Sample, groups: list[Cohort]) -> Sampling:
        """The answered passages, earliest first, and how each was chosen."""
        engine, places, answered = self._engine, self._working.places, defaultdict(list)
        for index in engine.fitter.answers:
            answered[places[index][0]].append(index)
        order: dict[int, str] = {}
        last_label = max(added_labels(self._store).values(), default=0)
        for row in self._store.history.answers_in_order():
            for index in answered[row.original]:
                passage = engine.pool.passages[index]
                if meet(row.ranges, [(passage.start, passage.end)]):
                    # A random answer from before a label was added says nothing of that label.
                    is_spent = row.chosen_by == AUDIT and row.seq <= last_label
                    order.setdefault(index, "random" if is_spent else row.chosen_by)
        drawn = {
            index: max(cohort.size, 1) / max(cohort.drawn, 1)
            for index, chosen_by in order.items()
            if chosen_by == AUDIT
            for cohort in groups
            if not cohort.owed and cohort.first_row <= places[index][0] <= cohort.last_row
        }
        return Sampling(list(order), drawn, [index for index in order if order[index] == IMPORTED], sample)


def _sampled(groups: list[Cohort]) -> list[Rows]:
    return rows_of([cohort for cohort in groups if not cohort.owed])
