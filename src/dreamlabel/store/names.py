"""The names that annotators have marked, so that each is suggested wherever else it occurs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from dreamlabel.core.items import Passage, Range, Span
from dreamlabel.core.ranges import contains, touched
from dreamlabel.store.database import Database

LONGEST_NAME = 12  # words
_UNMARKED = ""  # no label is empty

Fact = tuple[Range, str]


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database

    def follow(self, text: str, gone: Iterable[Fact], new: Iterable[Fact]) -> None:
        for facts, step in (gone, -1), (new, 1):
            for (start, end), label in facts:
                self._count(text[start:end], label, step)

    def note_unmarked(
        self, passages: Sequence[Passage], spans: Sequence[Span], judged: Sequence[Range]
    ) -> None:
        """May is a name once, and then mostly a month. Such a word stops being suggested."""
        marked = [span[:2] for span in spans]
        for passage in passages:
            for start, end, _ in self.found_in(passage):
                if contains(judged, start, end) and not touched(marked, start, end):
                    self._count(passage.text[start - passage.start : end - passage.start], _UNMARKED, 1)

    def found_in(self, passage: Passage) -> list[Span]:
        """In the item's offsets. Where names overlap, the earliest and then the longest is taken."""
        words = passage.words
        places = [
            (start, end)
            for first, (start, _) in enumerate(words)
            for _, end in reversed(words[first : first + LONGEST_NAME])
        ]
        labels, spans, free = self._labels({passage.text[start:end] for start, end in places}), [], 0
        for start, end in places:
            if start >= free and (label := labels.get(passage.text[start:end])):
                spans.append(Span(passage.start + start, passage.start + (free := end), label))
        return spans

    def added_to(
        self, guess: Sequence[Span] | None, passage: Passage
    ) -> tuple[list[Span] | None, list[Span]]:
        """The model's guess with the known names in it, and those names. Its longer entities stay."""
        guessed = [Span(*span) for span in guess or ()]
        names = [
            name
            for name in self.found_in(passage)
            if not any(s.start <= name.start and name.end <= s.end and s[:2] != name[:2] for s in guessed)
        ]
        places = [name[:2] for name in names]
        spans = sorted(names + [span for span in guessed if not touched(places, *span[:2])])
        return (None if guess is None and not names else spans), names

    def _labels(self, texts: set[str]) -> dict[str, str]:
        """Each known name's commonest label, unless it was left unmarked more often than not."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for name, label, count in self._database.rows(
            "SELECT * FROM names WHERE count > 0 AND name IN (SELECT value FROM json_each(?))",
            json.dumps(list(texts)),
        ):
            counts[name][label] = count
        return {
            name: uses.most_common(1)[0][0]
            for name, uses in counts.items()
            if uses.pop(_UNMARKED, 0) <= uses.total()
        }

    def _count(self, name: str, label: str, step: int) -> None:
        self._database.run(
            "INSERT INTO names VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
            *(name, label, step),
        )
