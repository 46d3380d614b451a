"""The part of a project that is encoded and in memory, as an engine that follows the store."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from heapq import merge
from itertools import count, groupby, islice

import numpy as np

from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.encoders import Encoder, load_encoder
from dreamlabel.loop.engine import Engine
from dreamlabel.loop.inputs import Encoded
from dreamlabel.loop.pool import WORD_SAMPLE
from dreamlabel.project.guesses import kept_patterns
from dreamlabel.project.learning.encoder_choice import settle_encoder
from dreamlabel.project.learning.hearing import tell_guesses
from dreamlabel.project.learning.kept_student import KeptStudent
from dreamlabel.project.learning.pace import measured_pace
from dreamlabel.project.new_labels import added_labels, unknown_labels
from dreamlabel.project.preferences import DOUBTED_WORDS
from dreamlabel.store.items import SHUFFLE_BITS, Place, Stored
from dreamlabel.store.kept_model import kept_model
from dreamlabel.store.kept_policy import KeptPolicy
from dreamlabel.store.state import TextState
from dreamlabel.store.store import Store
from dreamlabel.students.catalogue import get_student

ANSWERS_PER_TURN = 500  # a full working set moves on to other texts this often
LOAD_SIZE = 50_000  # documents or words at a time, since they are held twice while they load
_GOLDEN = (5**0.5 - 1) / 2  # steps of this share of a circle never land close together


@dataclass(frozen=True)
class Sizes:
    """In documents, or in words."""

    first: int  # encoded before the first `ask`
    more: int  # added for each question that has been asked and answered
    most: int


# With the default encoders, a full set keeps server and trainer under 2 GiB until answers pile up.
DOCUMENT_SIZES, WORD_SIZES = Sizes(2000, 25, 50_000), Sizes(20_000, 250, 30_000)


class WorkingSet:
    """Every answered passage, and open ones in random order up to a size."""

    engine: Engine | None
    size: int  # of what came from the supply
    is_exhausted: bool
    backlog: list[int]  # changed texts that the engine has yet to hear of, the latest news first
    _supply: Iterator[tuple[int, Passage]]
    _seq: int  # the last change that the engine knows of
    _labels: dict[str, str | None]  # with their descriptions, as the engine has them
    _added: dict[str, int]  # those of them that came after some answers
    label_changes: int  # how many there had been when it started
    _policy_version: int
    _may_have_missed: bool
    _has_guessed: bool

    def __init__(self, store: Store) -> None:
        self._store, self._task, self._policy = store, store.task, KeptPolicy(store)
        self.sizes = WORD_SIZES if self._task.by_word else DOCUMENT_SIZES
        self._encoder: Encoder | None = None
        self._encoder_name: str | None = None  # as the store had it
        self._start_over()

    @property
    def encoder(self) -> Encoder:
        if self._encoder is None:
            settings = self._store.settings
            name, revision = settle_encoder(self._store), settings.revision
            encoder = load_encoder(name, by_word=self._task.by_word, revision=revision)
            if revision is None and settings.encoder == name:
                settings.revision = encoder.revision
            self._encoder, self._encoder_name = encoder, name
        return self._encoder

    def prepare(self, progress: Progress, questions: int) -> Engine | None:
        """The engine, up to date and with enough open passages; None for an empty project.

        How much is loaded follows from the store alone, never from timing or the cache, so that a seed
        fixes the questions.
        """
        self.renew_if_outdated()
        history, sizes = self._store.history, self.sizes
        # A search reads the words of every text, and gains little from more vectors.
        grown = 0 if self._store.settings.find else sizes.more * history.handouts.count_done()
        size = sizes.most if self._store.settings.encoded else sizes.first + grown
        fresh = self._draw(min(size, sizes.most))
        if self.engine is None:
            # In the order that a project which stayed open has them, so that both ask the same.
            fresh += _answered(self._read([original for _, original in history.changes(0)]))
            fresh.sort(key=lambda found: self._store.items.shuffle_key(found[0]))
        self._load(fresh, progress)
        self._load_guessed(progress)
        self.catch_up(progress)
        self.grow_until_open(questions, progress)
        return self.engine

    def renew_if_outdated(self) -> None:
        """Start afresh for new items, labels or settings, or to turn a full set over. Vectors are cached."""
        if self._encoder and self._encoder_name != self._store.settings.encoder:
            self._encoder = None
            self._start_over()
        has_turned = self.size >= self.sizes.most and self._turn != self._current_turn()
        has_new_policy = self._policy_version != self._policy.version
        if has_turned or has_new_policy or self._premises != self._current_premises():
            self._start_over()

    def grow(self, size: int, progress: Progress = silent) -> bool:
        """Load open passages until there are `size` of them. False if there were none to load."""
        self._load(fresh := self._draw(size), progress)
        self._load_guessed(progress)
        return bool(fresh)

    def grow_until_open(self, wanted: int, progress: Progress = silent) -> None:
        """Load passages until `wanted` can be asked, if the project has so many."""
        while (missing := wanted - (0 if self.engine is None else self.engine.remaining)) > 0:
            if not self.grow(self.size + missing * (20 if self._task.by_word else 1), progress):
                return

    def catch_up(self, progress: Progress = silent, limit: int | None = None) -> bool:
        """Tell the engine what changed in the store, for at most `limit` texts. False if nothing did."""
        if changes := self._store.history.changes(self._seq):
            self._seq, changed = changes[-1][0], [original for _, original in changes]
            if limit is not None and len(changed) > limit:
                # A file may be sorted by label, and what is learnt so far should be a fair sample of it.
                changed = np.random.default_rng(self._seq).permutation(changed).tolist()
            self.backlog[:0] = changed
        texts, self.backlog = self.backlog[:limit], self.backlog[limit:] if limit else []
        answered = _answered(states := self._read(texts))
        self._load(answered, progress, sum(map(_size, answered)) * len(self.backlog) // max(1, len(texts)))
        has_new_labels = self._follow_labels()
        for state, original, passage in states:
            self._apply(state, original, passage)
            # An undo may reopen a text that the supply passed over while it was closed.
            is_absent = (original, passage.start) not in self._indices
            self._may_have_missed |= is_absent and state.leaves_open(passage)
        if self.is_exhausted and self._may_have_missed:
            self._supply, self.is_exhausted, self._may_have_missed = self._open_passages(0), False, False
        if texts and self.engine is not None:
            self.engine.fitter.has_backlog = bool(self.backlog)
            if pace := measured_pace(self._store):
                self.engine.picker.use_pace(pace)
        return bool(texts) or has_new_labels

    def indices_of(self, places: list[Place]) -> list[int]:
        """The engine's indices for passages, which are loaded if need be."""
        items, history = self._store.items, self._store.history
        # A question that was handed out in format 1 may begin where no passage does now.
        absent = {
            place: (place[0], history.passage_at(items.at(place[0]).item, place[1]))
            for place in places
            if place not in self._indices
        }
        self._load(list(absent.values()), silent)
        return [
            self._indices[row, absent[row, at][1].start if (row, at) in absent else at] for row, at in places
        ]

    def keep_dreams(self) -> None:
        if self.engine and self.engine.dreamer:
            self._policy_version = self._policy.keep(self.engine.dreamer, self._policy_version)

    def _start_over(self) -> None:
        self.engine = None
        self.size = 0
        self.backlog = []
        self.is_exhausted = self._may_have_missed = self._has_guessed = False
        self.places: list[Place] = []  # by the engine's index
        self.unfinished: dict[int, None] = {}  # the indices of passages of which a rest is yet to be asked
        self._indices: dict[Place, int] = {}
        self._seq, self._policy_version = 0, self._policy.version
        self._premises, self._turn = self._current_premises(), self._current_turn()
        self.label_changes = self._premises[0]
        self._supply = self._open_passages(int(self._turn * _GOLDEN % 1 * 2**SHUFFLE_BITS))

    def _draw(self, size: int) -> list[tuple[int, Passage]]:
        """The supply's next passages, until the set would hold `size`."""
        fresh = []
        while self.size < size and not self.is_exhausted:
            if (found := next(self._supply, None)) is None:
                self.is_exhausted = True
            elif (found[0], found[1].start) not in self._indices:
                self.size += _size(found)
                fresh.append(found)
        return fresh

    def _load_guessed(self, progress: Progress) -> None:
        """A source may have guessed so little of a large pool that the first texts hold few guesses."""
        if self._has_guessed or self.size < self.sizes.first:
            return
        self._has_guessed, guesses = True, self._store.guesses
        for source in guesses.sources():
            parts = (
                (row, part)
                for row in guesses.texts(source.name, self.sizes.first)
                for part in self._passages(row)
            )
            guessed = (found for found in parts if source.name in guesses.on(*found))
            self._load(next(chunks(guessed, self.sizes.first // 2, _size), []), progress)

    def _read(self, texts: list[int]) -> list[tuple[TextState, int, Passage]]:
        """Every passage of these texts, with its text's state."""
        states = ((self._store.history.state(row), row) for row in texts)
        return [(state, row, passage) for state, row in states for passage in self._passages(row)]

    def _current_premises(self) -> tuple[int, int, float, bool | None, int | None]:
        store, settings = self._store, self._store.settings
        return (
            store.label_changes.version,
            len(store.items),
            settings.audit,
            settings.doubted_words,
            settings.guessed,
        )

    def _current_turn(self) -> int:
        return self._store.history.counts.totals().answers // ANSWERS_PER_TURN

    def _open_passages(self, start: int) -> Iterator[tuple[int, Passage]]:
        return self._spread(lambda: self._store.items.shuffled(start))

    def _transform_sample(self) -> list[Passage]:
        """The same texts however many are answered or loaded, so that kept weights keep their meaning."""
        items, history = self._store.items, self._store.history

        def rank(row: int) -> tuple[int, int]:
            return items.shuffle_key(row), row

        def texts() -> Iterator[Stored]:
            rows = merge(answered, (stored.row for stored in items.shuffled(0)), key=rank)
            return (items.at(row) for row, _ in groupby(rows))

        answered = sorted((row for _, row in history.changes(0) if history.state(row).answer), key=rank)
        return [passage for _, passage in next(chunks(self._spread(texts), WORD_SAMPLE, _size), [])]

    def _spread(self, texts: Callable[[], Iterable[Stored]]) -> Iterator[tuple[int, Passage]]:
        """A few passages of every text, then more of each, so that long texts do not crowd out the rest."""
        seed = self._store.settings.seed
        for depth in count(1):
            first, stop, has_more = 4 ** (depth - 1) - 1, 4**depth - 1, False
            for stored in texts():
                passages = self._store.history.passages(stored.item)
                has_more |= len(passages) > stop
                order = (
                    np.random.default_rng([seed, stored.row]).permutation(len(passages))
                    if passages[1:]
                    else [0]
                )
                yield from (
                    (stored.row, passages[at]) for at in islice(order, first, min(stop, len(passages)))
                )
            if not has_more:
                return

    def _passages(self, original: int) -> list[Passage]:
        return self._store.history.passages(self._store.items.at(original).item)

    def _load(self, wanted: list[tuple[int, Passage]], progress: Progress, rows_to_come: int = 0) -> None:
        fresh = [found for found in dict.fromkeys(wanted) if (found[0], found[1].start) not in self._indices]
        if not fresh:
            return
        rows_to_come += sum(map(_size, fresh)) + max(0, self.sizes.most - self.size)
        loaded = 0

        def progress_of_all(stage: str, done: int, _: int | None) -> None:
            progress(stage, loaded + done, len(fresh))

        try:
            for part in chunks(fresh, LOAD_SIZE, _size):
                encoded = Encoded.of([passage for _, passage in part], self.encoder, progress_of_all)
                loaded, rows_to_come = loaded + len(part), rows_to_come - sum(map(_size, part))
                if self.engine is None:
                    self.engine = self._new_engine(encoded, progress)
                else:
                    self.engine.pool.rows_to_come = rows_to_come
                    self.engine.add(encoded)
        except BaseException:
            self._start_over()  # the supply has moved past these, and they must not be lost
            raise
        for row, passage in fresh:
            self._indices[row, passage.start] = len(self.places)
            self.places.append((row, passage.start))
        states = {row: self._store.history.state(row) for row in {row for row, _ in fresh}}
        self._follow_labels()
        for row, passage in fresh:
            self._apply(states[row], row, passage)
        if self._store.settings.guessed and self.engine:
            tell_guesses(
                self._store, self.engine, {self._indices[row, part.start]: row for row, part in fresh}
            )

    def _follow_labels(self) -> bool:
        """Call this after reading answers, and the engine has every label that they use."""
        if self.engine is None or (labels := self._store.settings.described_labels()) == self._labels:
            return False
        self._added = added_labels(self._store)
        for name, description in labels.items():
            if name not in self._labels and name in self._added:
                self.engine.add_label(name, description)
            elif name not in self._labels:
                self.engine.labels.add(name, description)
            elif description != self._labels[name]:
                self.engine.labels.describe(name, description)
        self.engine.follow_labels()
        self._labels = labels
        return True

    def _new_engine(self, first: Encoded, progress: Progress) -> Engine:
        settings, (policy, record) = self._store.settings, self._policy.load()
        options = {name: getattr(settings, name) for name in ("task", "strategy", "student", "audit", "seed")}
        options["strategy"] += DOUBTED_WORDS if settings.doubted_words else ""
        kind, model = get_student(settings.student, self._task), kept_model(self._store)
        # A new project's page should not wait for a whole sample to be encoded.
        is_hurried = self.size < WORD_SAMPLE and not (self.is_exhausted or self._store.history.last_seq)
        if kind.is_worth_keeping and not (model or kind.has_fixed_space or is_hurried):
            sample = self._transform_sample() or first.passages
            options["sample"] = Encoded.of(sample, self.encoder, progress)
        self._labels, self._added = settings.described_labels(), added_labels(self._store)
        engine = Engine(first, self._labels, model=model, policy=policy, **options)
        if kind.is_worth_keeping:
            engine.fitter.keeper = KeptStudent(settings, engine.pool, engine.labels)
        for source, patterns in kept_patterns(self._store).items():
            engine.pool.guesses.use(source, patterns)
        if engine.dreamer:
            engine.dreamer.record = record
        return engine

    def _apply(self, state: TextState, original: int, passage: Passage) -> None:
        if self.engine is None or (index := self._indices.get((original, passage.start))) is None:
            return
        answer = state.answer and self._task.within(state.answer, passage)
        if answer and self._added:
            answer = replace(
                answer, unknown_labels=unknown_labels(self._store, original, passage, self._added)
            )
        self.unfinished.pop(index, None)
        if state.rest_of(passage):
            self.unfinished[index] = None
        self.engine.set_state(index, answer, is_skipped=state.has_skipped(passage))


def _answered(states: list[tuple[TextState, int, Passage]]) -> list[tuple[int, Passage]]:
    return [(row, passage) for state, row, passage in states if state.has_answered(passage)]


def _size(found: tuple[int, Passage]) -> int:
    return len(found[1].words) or 1
