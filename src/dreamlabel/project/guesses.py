"""Guesses into a project, from files and patterns, and how each source stands."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.progress import Progress
from dreamlabel.formats import Reading, Record
from dreamlabel.formats.base import PREDICTED, Notes
from dreamlabel.guessing.patterns import Patterns, read_patterns
from dreamlabel.guessing.rows import as_guess, differ, letters, source_of
from dreamlabel.loop.quality.assessment import SourceQuality
from dreamlabel.store.guesses import FILE, PATTERNS, WHOLE
from dreamlabel.store.items import Stored
from dreamlabel.store.store import Store

_REPORT_EVERY = 500
_PEOPLES = "Rows that a person labelled, which are no guesses"


@dataclass
class Guessed:
    """What a source added."""

    source: str
    guesses: int = 0
    abstentions: int = 0
    patterns: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SourceStatus:
    name: str
    kind: str  # file, patterns or llm
    guesses: int | None  # None for patterns, which run on every text
    abstentions: int | None
    quality: SourceQuality | None  # None while too few of its texts are answered


class FileGuesses:
    """Takes a file's rows as one source's guesses. Nothing is stored before `keep`."""

    def __init__(self, store: Store, labels: LabelSet) -> None:
        self._store, self._labels, self._notes = store, labels, Notes()
        # By text. A row's plain label is a guess only in a file that marks nothing as predicted.
        self._predicted: dict[int, Answer | None] = {}
        self._plain: dict[int, Answer | None] = {}
        self._unfit: list[tuple[Record, Stored]] = []
        self._has_predictions = False

    def take(self, record: Record, stored: Stored | None) -> None:
        self._has_predictions |= record.guess is not None
        if stored is None:
            self._notes.count("Rows that match no item by id or text, passed over", record.place)
        elif record.guess is None and record.value is None:
            self._plain.setdefault(stored.original, None)
        elif record.guess is None and record.mark:
            self._notes.count(_PEOPLES)
        elif record.value is None and self._store.history.state(stored.original).answer:
            self._notes.count("Predictions of answers that their model may have learnt, passed over")
        else:
            try:
                self._note(record, stored, as_guess(record, stored.item, self._store.task, self._labels))
            except DreamlabelError:
                self._unfit.append((record, stored))

    def keep(self, name: str, labels: LabelSet) -> Guessed:
        """Call it in a transaction. `labels` may have grown while the file was read."""
        store, done = self._store, Guessed(name)
        for record, stored in self._unfit:
            self._note(record, stored, self._fitted(record, stored, labels))
        if self._has_predictions and (count := sum(map(bool, self._plain.values()))):
            done.notes.append(f"{_PEOPLES}: {count:,}.")
        found = self._predicted if self._has_predictions else self._plain
        done.guesses = sum(map(bool, found.values()))
        done.abstentions = len(found) - done.guesses
        if done.guesses:
            if earlier := name in (
                each.name for each in store.guesses.sources()
            ) and store.guesses.counts().get(name):
                done.notes.append(f"The source had {earlier[0]:,} guesses, which these join or replace.")
            done.source, seq = store.guesses.begin(name, FILE), store.history.last_seq
            for original, guess in found.items():
                store.guesses.add(done.source, (original, WHOLE), guess, seq)
        done.notes += self._notes.close()
        return done

    def _note(self, record: Record, stored: Stored, guess: Answer | None) -> None:
        (self._plain if record.guess is None else self._predicted)[stored.original] = guess

    def _fitted(self, record: Record, stored: Stored, labels: LabelSet) -> Answer | None:
        """Without the labels that the project lacks, as a stock tagger has many."""
        task = self._store.task
        with suppress(DreamlabelError):
            return as_guess(record, stored.item, task, labels)
        wider = labels.copy(is_open=True)
        try:
            guess: Answer | None = as_guess(record, stored.item, task, wider)
        except DreamlabelError as error:
            self._notes.count(
                "Guesses that do not fit, which abstain", f"{record.place}: {error}".rstrip(".")
            )
            return None
        for label in wider.names[len(labels.names) :]:
            self._notes.count(
                "Guessed labels that the project lacks, left out", f"{record.place}: {shorten(label)}"
            )
            guess = guess and task.relabel(guess, label, None)
        return guess


def add_from(
    store: Store, file: Path | None, reading: Reading, name: str | None, progress: Progress
) -> Guessed:
    """Rows are matched by id, else by text. An id whose text is another's was shared by chance."""
    spaceless: dict[str, int] = {}

    def item_of(record: Record) -> Stored | None:
        row = record.item
        if (found := store.items.find(row.id) if row.id else None) and not differ(row, found.item):
            return found
        if not row.text or (found := store.items.with_text(row)):
            return found
        if not spaceless:
            spaceless.update((letters(text), original) for original, text in store.items.texts())
        rows = store.items.rows_of(spaceless.get(letters(row.text), 0), 1)
        return store.items.at(rows[0]) if rows else None

    with store.transaction():
        taker = FileGuesses(store, labels := labels_to_guess(store))
        for count, record in enumerate(reading, 1):
            with located(record.place):
                taker.take(record, item_of(record))
            if count % _REPORT_EVERY == 0:
                progress("Reading", count, None)
        if not (done := taker.keep(source_of(file) if name is None else name, labels)).guesses:
            done.notes.append("If its labels were not found, name their column with --label.")
            raise DreamlabelError(
                " ".join([f"{file or 'the list'} has no guess about these texts.", *done.notes])
            )
    done.notes[:0] = (line for line in reading.notes if not line.startswith(PREDICTED))
    return done


def add_patterns(store: Store, file: Path, name: str | None) -> Guessed:
    """They take the place of earlier ones of that source."""
    with store.transaction():
        patterns = read_patterns(file, store.task, labels_to_guess(store))
        name = store.guesses.begin(source_of(file) if name is None else name, PATTERNS, patterns.to_bytes())
    return Guessed(name, patterns=len(patterns))


def remove_source(store: Store, name: object) -> None:
    with store.transaction():
        if name not in (names := [each.name for each in store.guesses.sources()]):
            raise unknown("source", name, names) if names else DreamlabelError("the project has no guesses.")
        store.guesses.remove(str(name))


def kept_patterns(store: Store) -> dict[str, Patterns]:
    """In today's labels."""
    found = {}
    for name, _, seq in (each for each in store.guesses.sources() if each.kind == PATTERNS):
        moved, known = store.label_changes.moved_since(seq), store.settings.labels
        today = {name: name for name in known if store.label_changes.name_today(name, seq) == name} | moved
        today = {old: new for old, new in today.items() if new in known}
        found[name] = Patterns.from_bytes(store.guesses.patterns(name), store.task).relabelled(today.get)
    return found


def read_sources(store: Store, quality: dict[str, SourceQuality]) -> list[SourceStatus]:
    counts = store.guesses.counts() if (sources := store.guesses.sources()) else {}
    found = []
    for name, kind, _ in sources:
        guesses, abstentions = (None, None) if kind == PATTERNS else counts.get(name, (0, 0))
        found.append(SourceStatus(name, kind, guesses, abstentions, quality.get(name)))
    return found


def labels_to_guess(store: Store) -> LabelSet:
    """A guess brings no label of its own."""
    if not store.settings.labels:
        raise DreamlabelError("the project has no labels to guess. Add them with `dreamlabel labels`.")
    return store.label_set().copy(is_open=False)
