"""Where an entity begins and ends inside its words, as in 서울|에서, ل|باريس, USD|50 and İstanbul|'da.

A tagger marks whole words. Each of its entities then meets a few choices: how much comes off its first word,
how much off its last, and whether what came off that is an entity too. An option's score is the sum of its
features' weights, which are learnt from the answers. No feature names a language or a script.

A package gets a copy of this file, so it imports nothing of dreamlabel.
"""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from math import exp
from typing import Any, NamedTuple
from unicodedata import category
from zlib import crc32

START, END, REST = "start", "end", "rest"
LONGEST_WORD = 60  # characters; a longer one stays whole
HEAD_START = 2.0  # of the first option, which changes nothing
_NEIGHBOURS = 3  # characters

Range = tuple[int, int]


class Choice(NamedTuple):
    kind: str
    word: str  # or what other marks have left of it
    label: str
    beyond: str = ""  # what stands next to the word, on the side of the edge

    @classmethod
    def at(cls, kind: str, text: str, words: Sequence[Range], start: int, end: int, label: str) -> "Choice":
        """It reads nothing outside the `words`, so the text may be their passage or the whole item."""
        left, right = (start - _NEIGHBOURS, start) if kind == START else (end, end + _NEIGHBOURS)
        return cls(kind, text[start:end], label, text[max(left, words[0][0]) : min(right, words[-1][1])])


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    source: int  # the place of the tagger's entity that it came from
    chance: float  # of the choices that made it


class Edges:
    """With no weights, every entity keeps its whole words."""

    def __init__(self, weights: Mapping[int, float] | None = None) -> None:
        self.weights = dict(weights or {})  # by the hash of each feature, so that they hold no text

    def __bool__(self) -> bool:
        return bool(self.weights)

    def to_bytes(self) -> bytes:
        return json.dumps(sorted(self.weights.items())).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Edges":
        weights = {int(key): float(weight) for key, weight in json.loads(stored)}
        if not all(abs(weight) < 1e6 for weight in weights.values()):
            raise ValueError("a weight of the edges is out of range")
        return cls(weights)

    def marks(
        self, text: str, words: Sequence[Range], spans: Sequence[Any], labels: Sequence[str]
    ) -> list[Mark]:
        """`spans` are of whole words and in order, as (start, end, label)."""
        marks: list[Mark] = []
        left_open = None  # the word that would go on with a mark which began inside the one before
        for source, (start, end, label) in enumerate(spans):
            first, last = bisect_left(words, (start,)), bisect_left(words, (end,)) - 1
            own = self._marks_of(text, words, words[first], words[last], label, tuple(labels), source)
            if first == left_open and marks[-1].label == label and own[0].start == start:
                own[0] = own[0]._replace(start=marks.pop().start)
            left_open = last + 1 if own[1:] and own[-1].end == end else None
            marks += own
        return marks

    def _marks_of(
        self,
        text: str,
        words: Sequence[Range],
        first: Range,
        last: Range,
        label: str,
        labels: tuple[str, ...],
        source: int,
    ) -> list[Mark]:
        marks, entering = [], 1.0
        while label:
            before, of_start = self._choose(Choice.at(START, text, words, *first, label), labels)
            start = first[0] + before
            ending = Choice.at(END, text, words, max(start, last[0]), last[1], label)
            after, of_end = self._choose(ending, labels)
            marks.append(Mark(start, last[1] - after, label, source, entering * of_start * of_end))
            if not after:
                break
            first = last = (last[1] - len(text[last[1] - after : last[1]].lstrip()), last[1])
            label, entering = self._choose(Choice.at(REST, text, words, *last, label), labels)
        return marks

    def _choose(self, choice: Choice, labels: tuple[str, ...]) -> tuple[Any, float]:
        """The best option, and its probability."""
        found = options(choice, labels)
        scores = [sum(self.weights.get(key, 0.0) for key in keys) for keys in found.values()]
        scores[0] += HEAD_START
        best = max(scores)
        return list(found)[scores.index(best)], 1 / sum(exp(score - best) for score in scores)


@lru_cache(maxsize=1 << 13)
def options(choice: Choice, labels: tuple[str, ...]) -> dict[Any, tuple[int, ...]]:
    """Each with its features. For an edge it is how many characters come off, and for a rest its label."""
    kind, word, label, beyond = choice
    found: dict[Any, list[str]]
    if kind == REST:
        views = "", f"is {word}", f"first {word[:1]}", f"last {word[-2:]}", f"outline {_outline(word)}"
        found = {"": []} | {other: [f"{label} {other} {view}" for view in views] for other in labels}
    else:
        inner = range(1, len(word) if len(word) <= LONGEST_WORD else 0)
        cuts = [at for at in inner if not category(word[at]).startswith("M")]  # an accent stays on its letter
        if kind == START:  # read backwards, a start is an end
            word, cuts = word[::-1], [len(word) - at for at in cuts]
        found = {
            len(word) - at: _features(word[:at], word[at:], label, beyond)
            for at in [len(word), *sorted(cuts, reverse=True)]
            if at == len(word) or not word[at - 1].isspace()
        }
    return {
        option: tuple(crc32(f"{kind} {each}".encode(errors="replace")) for each in found[option])
        for option in found
    }


def _features(kept: str, off: str, label: str, beyond: str) -> list[str]:
    inside = category(kept[-1])
    of_kept = [f"kept {kept}", *(f"last{size} {kept[-size:]}" for size in (1, 2, 3))]
    of_kept.append(f"size {label} {inside} {min(len(kept), 8)}")
    if not off:
        return of_kept
    kinds = f"{inside} {category(off[0])}"
    return [
        *of_kept,
        *("cut", f"cut {label}", f"kinds {kinds}", f"kinds {kinds} {min(len(off), 5)}"),
        *(f"off {off}", f"off {label} {off}", f"off1 {off[:1]}", f"off2 {off[:2]}"),
        *(f"across {kept[-1]}{off[0]}", f"outline {inside} {_outline(off)}", f"beyond {beyond}"),
    ]


def _outline(word: str) -> str:
    return " ".join(kind for kind, _ in groupby(map(category, word)))
