"""Guesses into a project, from files and patterns, and how each source stands."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located, unknown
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
    """Takes a file's rows as one source's guesses. Call it in a transaction."""

    def __init__(self, store: Store, name: str, labels: LabelSet) -> None:
        self._store, self._labels, self._notes = store, labels, Notes()
        self._seq, self.done = store.history.last_seq, Guessed(name)
        self._texts: set[int] = set()

    def take(self, record: Record, stored: Stored | None) -> None:
        store = self._store
        if record.guess is None and record.value is None:
            self._notes.count("Rows with no label, which abstain")
        elif stored is None:
            self._notes.count("Rows that match no item by id or text, passed over", record.place)
        elif record.is_predicted and store.history.state(stored.original).answer:
            self._notes.count("Predictions of answers that their model may have learnt, passed over")
        else:
            try:
                guess = as_guess(record, stored.item, store.task, self._labels)
            except DreamlabelError as error:
                self._notes.count(
                    "Guesses that do not fit, which abstain", f"{record.place}: {error}".rstrip(".")
                )
                self.done.abstentions += 1
            else:
                store.guesses.add(self._source, (stored.original, WHOLE), guess, self._seq)
                self._texts.add(stored.original)

    def close(self) -> Guessed:
        self.done.guesses = len(self._texts)
        self.done.notes += self._notes.close()
        return self.done

    @cached_property
    def _source(self) -> str:
        """Made with its first guess."""
        self.done.source = self._store.guesses.begin(self.done.source, FILE)
        return self.done.source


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
        taker = FileGuesses(store, source_of(file) if name is None else name, _known_labels(store))
        for count, record in enumerate(reading, 1):
            with located(record.place):
                taker.take(record, item_of(record))
            if count % _REPORT_EVERY == 0:
                progress("Reading", count, None)
        if not (done := taker.close()).guesses:
            raise DreamlabelError(
                " ".join([f"{file or 'the list'} has no guess about these texts.", *done.notes])
            )
    done.notes[:0] = (line for line in reading.notes if not line.startswith(PREDICTED))
    return done


def add_patterns(store: Store, file: Path, name: str | None) -> Guessed:
    """They take the place of earlier ones of that source."""
    with store.transaction():
        patterns = read_patterns(file, store.task, _known_labels(store))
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


def _known_labels(store: Store) -> LabelSet:
    """A guess brings no label of its own."""
    if not store.settings.labels:
        raise DreamlabelError("the project has no labels to guess. Add them with `dreamlabel labels`.")
    return store.label_set(is_closed=True)
