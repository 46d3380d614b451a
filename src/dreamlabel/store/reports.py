"""Queries that sum up or list the history, for people to read."""

from collections.abc import Iterator, Sequence
from typing import Any

from dreamlabel.loop.audit import AUDIT
from dreamlabel.store.database import Database
from dreamlabel.store.items import to_json
from dreamlabel.store.notes import NOTE, OF_UNDONE_IMPORT
from dreamlabel.store.origins import IMPORTED, REVISITS

Rows = Iterator[Sequence[Any]]

# Of a state, for the label ?1 and its JSON ?2. An empty one passes every answer.
_HAS_LABEL = """instr(states.value, ?2)
    AND (?1 = '' OR EXISTS (SELECT 1 FROM json_tree(states.value) WHERE type = 'text' AND atom = ?1))"""


class Reports:
    def __init__(self, database: Database) -> None:
        self._rows, self._value, self._parsed = database.rows, database.value, database.parsed

    def last_time(self) -> float | None:
        return self._value("SELECT time FROM history ORDER BY seq DESC LIMIT 1")

    def last_undo(self) -> int | None:
        return self._value("SELECT max(undone) FROM history WHERE undone IS NOT NULL")

    def has_second_opinions(self) -> bool:
        return self._value("SELECT 1 FROM live WHERE checks IS NOT NULL") is not None

    def has_chosen_by(self, origin: str) -> bool:
        return self._value("SELECT 1 FROM live WHERE chosen_by = ?", origin) is not None

    def audits(self) -> Rows:
        """(original, time, is_answer) for each handout of a random question and each answer."""
        return self._rows(
            f"""SELECT original, time, 1 FROM live WHERE chosen_by = '{AUDIT}' AND kind = 'answer'
            UNION ALL SELECT original, time, 0 FROM handouts LEFT JOIN states USING (original)
            WHERE chosen_by = '{AUDIT}' AND is_removed IS NOT 1 ORDER BY 2"""
        )

    def returns(self) -> dict[str, float]:
        """For what was removed and brought back: its name, and when."""
        query = """SELECT gone.value, back.time FROM history AS gone
            JOIN history AS back ON back.seq = gone.undone
            WHERE gone.item IS NULL AND gone.kind = 'drop' ORDER BY back.seq"""
        return {self._parsed(name): time for name, time in self._rows(query)}

    def has_answered_since(self, time: float, count: int) -> bool:
        query = "SELECT time FROM live WHERE kind = 'answer' ORDER BY seq DESC LIMIT 1 OFFSET ?"
        return (self._value(query, count - 1) or 0) > time

    def first_answers(self) -> Iterator[tuple[int, Any, int, int, str, float]]:
        """For each answered text: its row, its value and the seq of that; and of its first answer the seq,
        how it was chosen and when it was asked. Earliest first."""
        rows = self._rows(
            """SELECT states.original, states.value, states.seq, first.seq, first.chosen_by,
                min(first.time, ifnull((SELECT time FROM handouts WHERE original = first.original), 9e99))
            FROM states JOIN history AS first ON first.seq = (
                SELECT min(seq) FROM live WHERE original = states.original AND kind = 'answer')
            WHERE states.value IS NOT NULL ORDER BY first.seq"""
        )
        for original, value, changed, seq, chosen_by, time in rows:
            yield original, self._parsed(value), changed, seq, chosen_by, time

    def oldest_answer(self) -> int | None:
        """Among those that stand, the seq of the one that was changed longest ago."""
        return self._value("SELECT seq FROM states WHERE value IS NOT NULL ORDER BY seq LIMIT 1")

    def skips_chosen_by(self, origin: str) -> int:
        return self._value("SELECT count(*) FROM live WHERE kind = 'skip' AND chosen_by = ?", origin)

    def answer_times(self) -> Rows:
        """(annotator, seconds) for each answer to a question."""
        is_asked = f"kind = 'answer' AND chosen_by NOT IN {(IMPORTED, *REVISITS)}"
        return self._rows(f"SELECT annotator, seconds FROM live WHERE {is_asked}")

    def latest_timed(self, count: int) -> Rows:
        query = "SELECT annotator, words, seconds FROM live WHERE words IS NOT NULL AND seconds > 0"
        return self._rows(f"{query} ORDER BY seq DESC LIMIT ?", count)

    def answered_texts(self, label: str, annotator: str, only: int | None = None) -> Rows:
        """(original, text), latest first, of those with this label on which this annotator has worked."""
        return self._rows(
            f"""SELECT states.original, text FROM states JOIN items ON row = states.original
            WHERE {"?4 IS NULL" if only is None else "states.original = ?4"} AND {_HAS_LABEL}
            AND (?3 = '' OR EXISTS (
                SELECT 1 FROM history WHERE history.original = states.original AND +annotator = ?3))
            ORDER BY seq DESC""",
            *(label, label and to_json(label), annotator, only),
        )

    def count_answered(self, label: str) -> int:
        return self._value(f"SELECT count(*) FROM states WHERE {_HAS_LABEL}", label, label and to_json(label))

    def unfinished_texts(self) -> Rows:
        """(original, text, whether any of it is answered) where not all is, in the order of the files."""
        return self._rows(
            """SELECT row, text, value IS NOT NULL FROM items LEFT JOIN states ON states.original = row
            WHERE items.original = row AND is_removed IS NOT 1 AND (value IS NULL OR ranges IS NOT NULL)
            ORDER BY row"""
        )

    def events(self, original: int | None) -> Rows:
        """Of one text or of all, undone or not."""
        return self._rows(
            f"""SELECT seq, time, annotator, kind, id, value, chosen_by,
                undone IS NOT NULL OR kind = '{NOTE}' AND {OF_UNDONE_IMPORT}, is_late
            FROM history LEFT JOIN items ON row = item
            WHERE {"? IS NULL" if original is None else "history.original = ? OR item IS NULL"}
            ORDER BY seq""",
            original,
        )

    def value_at(self, seq: int) -> Any:
        return self._parsed(self._value("SELECT value FROM history WHERE seq = ?", seq))

    def annotators(self) -> Iterator[str]:
        yield from (name for (name,) in self._rows("SELECT DISTINCT annotator FROM live"))
