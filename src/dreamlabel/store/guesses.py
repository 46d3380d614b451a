"""Sources of guesses, and what each says of the texts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Answer, Passage, Span
from dreamlabel.core.tasks import Task
from dreamlabel.store.database import Database
from dreamlabel.store.history import History
from dreamlabel.store.items import Place, to_json
from dreamlabel.store.label_changes import LabelChanges
from dreamlabel.store.settings import Settings
from dreamlabel.store.vocabularies import Meaning, Vocabularies

FILE, PATTERNS, LLM = "file", "patterns", "llm"
WHOLE = -1  # in place of a passage's start
LONGEST_NAME = 200
_PRESENT = "original NOT IN (SELECT original FROM states WHERE is_removed)"
_NOT_UNDONE = "import NOT IN (SELECT number FROM imports WHERE undone IS NOT NULL)"
# An import's guess lies over the earlier ones, which count again if it is taken back.
_STANDS = f"""import = (SELECT max(import) FROM guesses AS other WHERE other.original = guesses.original
    AND +other.source = guesses.source AND other.start = guesses.start AND {_NOT_UNDONE})"""


class Source(NamedTuple):
    name: str
    kind: str


class Guesses:
    def __init__(self, database: Database, history: History, changes: LabelChanges, task: Task) -> None:
        self._database, self._history, self._task = database, history, task
        self._vocabularies = Vocabularies(database, changes)

    def sources(self) -> list[Source]:
        query = f"""SELECT name, kind FROM sources WHERE NOT is_removed
            AND (kind != '{FILE}' OR EXISTS (SELECT 1 FROM guesses WHERE source = name AND {_NOT_UNDONE}))
            ORDER BY name"""
        return list(map(Source._make, self._database.rows(query)))

    def begin(
        self,
        name: object,
        kind: str,
        recipe: bytes | None = None,
        labels: Iterable[str] | None = None,
        former: Iterable[str] = (),
    ) -> str:
        """Make a source, or go on with it. Returns its name.

        What it says next is in these `labels`, by default the project's, and in these `former` names.
        """
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
            raise DreamlabelError(f"a source's name is a short line of text, not {shorten(name)}.")
        query = "SELECT kind, is_removed, CAST(recipe AS BLOB) FROM sources WHERE name = ?"
        earlier, is_removed, was = self._database.row(query, name := name.strip()) or (kind, False, None)
        is_removed |= earlier != kind and Source(name, earlier) not in self.sources()
        if earlier == kind == LLM and was not in (None, recipe) and self.tried(name):
            raise DreamlabelError(
                f"the source {shorten(name)} is another model's. Name this one with --source."
            )
        if earlier != kind and (earlier == LLM or not is_removed):
            raise DreamlabelError(
                f"the source {shorten(name)} is of another kind. Name this one with --source."
            )
        if is_removed and earlier != LLM:
            self._database.run("DELETE FROM guesses WHERE source = ?", name)
        labels = Settings(self._database).labels if labels is None else labels
        query = "INSERT OR REPLACE INTO sources VALUES (?, ?, 0, ?, ?, ?)"
        self._database.run(
            query, name, kind, self._history.last_seq, recipe, self._vocabularies.add(labels, former)
        )
        self.note_change()
        return name

    def free_name(self, name: str) -> str:
        """One under which a file's guesses can be kept."""
        query = f"SELECT 1 FROM sources WHERE name = ? AND kind != '{FILE}'"
        name = "".join(filter(str.isprintable, name))[: LONGEST_NAME - 10].strip() or "guesses"
        names = chain([name], (f"{name}-{number}" for number in count(2)))
        return next(each for each in names if not self._database.row(query, each))

    def remove(self, name: str) -> None:
        """Its guesses stay, since a language model's were paid for."""
        self._database.run("UPDATE sources SET is_removed = 1 WHERE name = ?", name)
        self.note_change()

    def note_change(self) -> None:
        settings = Settings(self._database)
        settings.guessed = (settings.guessed or 0) + 1

    def patterns(self, name: str) -> tuple[bytes, Meaning]:
        query = "SELECT CAST(recipe AS BLOB), vocabulary, seq FROM sources WHERE name = ?"
        [(recipe, vocabulary, seq)] = self._database.rows(query, name)
        return recipe, self._vocabularies.meaning(vocabulary, seq)

    def add(self, source: str, place: Place, guess: Answer | None, seq: int, number: int = 0) -> None:
        """In the whole text's offsets, and in the labels of that point of the history. None abstains.

        With the `number` of an import, it goes when that is taken back.
        """
        key = place[0], source, place[1]
        if not number:
            self._database.run("DELETE FROM guesses WHERE original = ? AND source = ? AND start = ?", *key)
        query = """INSERT OR REPLACE INTO guesses
            SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, vocabulary FROM sources WHERE name = ?2"""
        self._database.run(query, *key, seq, *_stored(guess), number)

    def has_all(self, source: str, guesses: Mapping[int, Answer | None]) -> bool:
        """Whether it says just this of these whole texts."""
        query = f"""SELECT 1 FROM guesses WHERE original = ? AND source = ? AND start = {WHOLE}
            AND ranges IS ? AND value IS ? AND {_STANDS}"""
        return Source(source, FILE) in self.sources() and all(
            self._database.row(query, original, source, *_stored(guess))
            for original, guess in guesses.items()
        )

    def on(self, original: int, passage: Passage) -> dict[str, Answer]:
        """By source, in today's labels and the passage's offsets."""
        query = f"""SELECT source, guesses.vocabulary, guesses.seq, ranges, value
            FROM guesses JOIN sources ON name = source WHERE original = ? AND start IN ({WHOLE}, ?)
            AND value IS NOT NULL AND NOT is_removed AND {_STANDS}"""
        found, parsed = {}, self._database.parsed
        for source, vocabulary, seq, ranges, value in self._database.rows(query, original, passage.start):
            value = [Span(*span) for span in parsed(value)] if self._task.by_word else parsed(value)
            meaning = self._vocabularies.meaning(vocabulary, seq)
            whole = self._today(Answer(value, ranges and tuple(map(tuple, parsed(ranges)))), meaning)
            if guess := whole and self._task.within(whole, passage):
                found[source] = replace(guess, unknown_labels=meaning.unknown)
        return found

    def tried(self, source: str) -> set[Place]:
        """The passages on which a language model has guessed or abstained."""
        query = f"""SELECT original, start FROM guesses JOIN sources ON name = source
            WHERE name = ? AND kind = '{LLM}'"""
        return {(original, start) for original, start in self._database.rows(query, source)}

    def texts(self, source: str, most: int) -> Iterator[int]:
        """Some that it has guessed, at random."""
        query = f"""SELECT row FROM items WHERE row IN (
            SELECT original FROM guesses WHERE source = ? AND value IS NOT NULL AND {_PRESENT} AND {_STANDS})
            ORDER BY shuffle LIMIT ?"""
        return (row for (row,) in self._database.rows(query, source, most))

    def counts(self) -> dict[str, tuple[int, int]]:
        """For each source, its guesses and its abstentions."""
        query = f"""SELECT source, count(value), count(*) - count(value) FROM guesses
            WHERE {_PRESENT} AND {_STANDS} GROUP BY 1"""
        return {source: (guessed, abstained) for source, guessed, abstained in self._database.rows(query)}

    def counts_by_import(self) -> dict[int, int]:
        return dict(map(tuple, self._database.rows("SELECT import, count(value) FROM guesses GROUP BY 1")))

    def _today(self, guess: Answer, meaning: Meaning) -> Answer | None:
        """By way of names that no label can have, since two labels may have swapped theirs."""
        names = [name for name in self._task.labels_in(guess.value) if name in meaning.changed]
        steps = [(name, f"\n{name}") for name in names] + [
            (f"\n{name}", meaning.today(name)) for name in names
        ]
        today: Answer | None = guess
        for old, new in steps:
            today = today and self._task.relabel(today, old, new)
        return today


def _stored(guess: Answer | None) -> tuple[str | None, str | None]:
    return (to_json(guess.ranges), to_json(guess.value)) if guess else (None, None)
