"""Guesses into a project, from files and patterns, and how each source stands."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten, unknown
from dreamlabel.core.items import Answer
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.progress import Progress
from dreamlabel.formats import Reading, ReadOptions, Record
from dreamlabel.formats.base import Notes
from dreamlabel.guessing.matching import Finder, GuessReader
from dreamlabel.guessing.patterns import Patterns
from dreamlabel.guessing.rows import as_guess, source_of
from dreamlabel.loop.quality.assessment import SourceQuality
from dreamlabel.project.sources import read_source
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
        self._store, self._labels, self._notes = store, _with_former_names(store, labels), Notes()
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

    def keep(self, name: str, labels: LabelSet, number: int = 0) -> Guessed:
        """Call it in a transaction. `labels` may have grown while the file was read.

        An import gives its `number`, and keeps nothing if the source says all this already.
        """
        store, done, wider = self._store, Guessed(name), _with_former_names(self._store, labels)
        for record, stored in self._unfit:
            self._note(record, stored, self._fitted(record, stored, wider))
        if self._has_predictions and (count := sum(map(bool, self._plain.values()))):
            done.notes.append(f"{_PEOPLES}: {count:,}.")
        found = self._predicted if self._has_predictions else self._plain
        if number and store.guesses.has_all(name, found):
            return done
        done.guesses = sum(map(bool, found.values()))
        done.abstentions = len(found) - done.guesses
        if done.guesses:
            if (name, FILE) in store.guesses.sources():
                earlier, _ = store.guesses.counts().get(name, (0, 0))
                done.notes.append(f"The source had {earlier:,} guesses, which these join or replace.")
            used = {label for guess in found.values() if guess for label in store.task.labels_in(guess.value)}
            done.source, seq = _begin(store, name, FILE, None, labels, used), store.history.last_seq
            for original, guess in found.items():
                store.guesses.add(done.source, (original, WHOLE), guess, seq, number)
        done.notes += self._notes.close()
        return done

    def keep_with_import(self, file: Path | None, labels: LabelSet, notes: list[str]) -> bool:
        """As part of the import that is under way. Whether any was kept."""
        name, number = self._store.guesses.free_name(source_of(file)), self._store.imports.next_number
        kept = self.keep(name, labels.copy(is_open=False), number)
        if kept.guesses:
            notes.append(f"Kept as guesses of the source {shorten(kept.source)}: {kept.guesses:,}.")
        if kept.guesses or kept.abstentions:
            notes += kept.notes
        return bool(kept.guesses)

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


def add_guesses(
    store: Store, source: Any, options: dict[str, Any], name: str | None, progress: Progress
) -> Guessed:
    """From a file, or from rows as `add` takes them."""
    file, given = Path(source) if isinstance(source, PathLike) else None, ReadOptions(**options)
    source = list(source) if isinstance(source, Iterator) else source  # it may be read in several ways

    def read(way: ReadOptions, needs_text: bool) -> Reading:
        return read_source(store, source, vars(way), needs_text=needs_text)[1]

    find, labels = _finder(store), _with_former_names(store, labels_to_guess(store))
    rows = GuessReader(read, find, store.task, labels).rows([given], is_label_named=given.label is not None)
    with store.transaction():
        taker = FileGuesses(store, labels := labels_to_guess(store))
        for count, record in enumerate(rows.records, 1):
            with located(record.place):
                original = find(record.item)
                taker.take(record, None if original is None else store.items.first(original))
            if count % _REPORT_EVERY == 0:
                progress("Reading", count, None)
        done = taker.keep(source_of(file) if name is None else name, labels)
        done.notes[:0] = rows.notes
        if not done.guesses:
            advice = "If those are the wrong columns, name them with --text, --id and --label."
            raise DreamlabelError(
                " ".join([f"{file or 'the list'} has no guess about these texts.", *done.notes, advice])
            )
    return done


def add_patterns(store: Store, file: Path, name: str | None) -> Guessed:
    """They take the place of earlier ones of that source."""
    from dreamlabel.guessing.patterns.reading import read_patterns

    with store.transaction():
        labels, notes = labels_to_guess(store), Notes()
        patterns = read_patterns(file, store.task, _with_former_names(store, labels), notes)
        name = source_of(file) if name is None else name
        name = _begin(store, name, PATTERNS, patterns.to_bytes(), labels, patterns.labels)
    return Guessed(name, patterns=len(patterns), notes=notes.close())


def remove_source(store: Store, name: object) -> None:
    with store.transaction():
        if name not in (names := [each.name for each in store.guesses.sources()]):
            raise unknown("source", name, names) if names else DreamlabelError("the project has no guesses.")
        store.guesses.remove(str(name))


def kept_patterns(store: Store) -> dict[str, Patterns]:
    """In today's labels."""
    found = {}
    for name in (each.name for each in store.guesses.sources() if each.kind == PATTERNS):
        content, meaning = store.guesses.patterns(name)
        patterns = Patterns.from_bytes(content, store.task).relabelled(meaning.today)
        found[name] = replace(patterns, unknown_labels=meaning.unknown)
    return found


def read_sources(store: Store, quality: dict[str, SourceQuality]) -> list[SourceStatus]:
    counts = store.guesses.counts() if (sources := store.guesses.sources()) else {}
    found = []
    for name, kind in sources:
        guesses, abstentions = (None, None) if kind == PATTERNS else counts.get(name, (0, 0))
        found.append(SourceStatus(name, kind, guesses, abstentions, quality.get(name)))
    return found


def labels_to_guess(store: Store) -> LabelSet:
    """A guess brings no label of its own."""
    if not store.settings.labels:
        raise DreamlabelError("the project has no labels to guess. Add them with `dreamlabel labels`.")
    return store.label_set().copy(is_open=False)


def _finder(store: Store) -> Finder[int]:
    """Of a text's first row."""
    items = store.items
    return Finder(
        lambda id: (found.original, found.item) if (found := items.find(id)) else None,
        lambda row: found.original if (found := items.with_text(row)) else None,
        lambda: ((original, text) for original, text in items.texts() if items.rows_of(original, 1)),
    )


def _with_former_names(store: Store, labels: LabelSet) -> LabelSet:
    """A guess keeps the name of a label that was merged away, for if the merge is undone."""
    names = [old for old, new in dict(store.label_changes.former_names()).items() if new]
    if not (names and labels.names):
        return labels
    closed, wider = labels.copy(is_open=False), labels.copy(is_open=labels.is_open)
    for name in names:
        with suppress(DreamlabelError):  # its successor has been removed, or there is no room
            if wider.find(name) is None and closed.resolve(name):
                wider.add(name)
    return wider


def _begin(
    store: Store, name: str, kind: str, recipe: bytes | None, labels: LabelSet, used: Iterable[str]
) -> str:
    return store.guesses.begin(name, kind, recipe, labels.names, sorted(set(used) - set(labels.names)))
