"""Sources of guesses, and what each says of the texts."""

from collections.abc import Iterator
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

FILE, PATTERNS, LLM = "file", "patterns", "llm"
WHOLE = -1  # in place of a passage's start
LONGEST_NAME = 200
_PRESENT = "original NOT IN (SELECT original FROM states WHERE is_removed)"


class Source(NamedTuple):
    name: str
    kind: str
    seq: int


class Guesses:
    def __init__(self, database: Database, history: History, changes: LabelChanges, task: Task) -> None:
        self._database, self._history, self._changes, self._task = database, history, changes, task

    def sources(self) -> list[Source]:
        query = "SELECT name, kind, seq FROM sources WHERE NOT is_removed ORDER BY name"
        return list(map(Source._make, self._database.rows(query)))

    def begin(self, name: object, kind: str, recipe: bytes | None = None) -> str:
        """Make a source, or go on with it. Returns its name."""
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
            raise DreamlabelError(f"a source's name is a short line of text, not {shorten(name)}.")
        query = "SELECT kind, is_removed, CAST(recipe AS BLOB) FROM sources WHERE name = ?"
        earlier, is_removed, was = self._database.row(query, name := name.strip()) or (kind, False, None)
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
        query = "INSERT OR REPLACE INTO sources VALUES (?, ?, 0, ?, ?)"
        self._database.run(query, name, kind, self._history.last_seq, recipe)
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

    def patterns(self, name: str) -> bytes:
        return self._database.value("SELECT CAST(recipe AS BLOB) FROM sources WHERE name = ?", name)

    def add(self, source: str, place: Place, guess: Answer | None, seq: int) -> None:
        """In the whole text's offsets, and in the labels of that point of the history. None abstains."""
        said = (to_json(guess.ranges), to_json(guess.value)) if guess else (None, None)
        query = "INSERT OR REPLACE INTO guesses VALUES (?, ?, ?, ?, ?, ?)"
        self._database.run(query, place[0], source, place[1], seq, *said)

    def on(self, original: int, passage: Passage) -> dict[str, Answer]:
        """By source, in today's labels and the passage's offsets."""
        query = f"""SELECT source, guesses.seq, ranges, value FROM guesses JOIN sources ON name = source
            WHERE original = ? AND start IN ({WHOLE}, ?) AND value IS NOT NULL AND NOT is_removed"""
        found, parsed = {}, self._database.parsed
        for source, seq, ranges, value in self._database.rows(query, original, passage.start):
            value = [Span(*span) for span in parsed(value)] if self._task.by_word else parsed(value)
            if (value := self._changes.since(value, seq)) is not None:
                ranges = ranges and tuple(map(tuple, parsed(ranges)))
                if guess := self._task.within(Answer(value, ranges), passage):
                    found[source] = guess
        return found

    def tried(self, source: str) -> set[Place]:
        """The passages on which a language model has guessed or abstained."""
        query = f"""SELECT original, start FROM guesses JOIN sources ON name = source
            WHERE name = ? AND kind = '{LLM}'"""
        return {(original, start) for original, start in self._database.rows(query, source)}

    def texts(self, source: str, most: int) -> Iterator[int]:
        """Some that it has guessed, at random."""
        query = f"""SELECT row FROM items WHERE row IN (
            SELECT original FROM guesses WHERE source = ? AND value IS NOT NULL AND {_PRESENT})
            ORDER BY shuffle LIMIT ?"""
        return (row for (row,) in self._database.rows(query, source, most))

    def counts(self) -> dict[str, tuple[int, int]]:
        """For each source, its guesses and its abstentions."""
        query = (
            f"SELECT source, count(value), count(*) - count(value) FROM guesses WHERE {_PRESENT} GROUP BY 1"
        )
        return {source: (guessed, abstained) for source, guessed, abstained in self._database.rows(query)}
