"""Finds labelled phrases in a text. A package holds a copy of this file, so it imports nothing of ours.

Texts and phrases are cut into the same pieces, put in lower case and joined by spaces. One Aho-Corasick
automaton then finds every phrase at once, and letter case is checked on what it finds.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import regex
from ahocorasick_rs import AhoCorasick, Implementation

ANY_CASE, CAPITALS, EXACT = "~", "^", "="  # with CAPITALS, a piece that has a capital needs one in the text

Pattern = tuple[str, str, str]  # a phrase, its label, and a case mark for all of its pieces or one for each

# Scripts with no spaces are cut at every character, but a run of Katakana is one word.
_LETTER = r"[[\p{L}\p{N}_]--[\p{Han}\p{Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_PIECE = regex.compile(
    rf"{_LETTER}(?:{_LETTER}|\p{{M}}|(?<=\d)[.,](?=\d)|(?<=[nN])['’][tT]\b)*"
    r"|\p{Katakana}[\p{Katakana}ーｰﾞﾟ\p{M}]*|[^\s\x1c-\x1f][\p{M}--\p{Variation_Selector}]*",
    regex.VERSION1,
)


def pieces(phrase: str) -> list[str]:
    return [_plain(piece) for piece in _PIECE.findall(phrase)]


class Matcher:
    def __init__(self, patterns: Iterable[Sequence[str]]) -> None:
        by_key: dict[str, list[Sequence[str]]] = {}
        for pattern in patterns:
            by_key.setdefault(_key(pieces(pattern[0])), []).append(pattern)
        self._patterns = list(by_key.values())
        self._automaton = AhoCorasick(by_key, implementation=Implementation.ContiguousNFA)

    def guess(self, task: str, text: str, words: Sequence[tuple[int, int]]) -> Any:
        """A label or None (classify), a list of labels (multilabel), or a list of (start, end, label)."""
        found = self._find(text, words)
        if task in ("spans", "tags"):
            return [(start, end, *labels) for start, end, labels in found if len(labels) == 1]
        votes = Counter(label for _, _, labels in found for label in labels)
        if task == "multilabel":
            return sorted(votes)
        most = max(votes.values(), default=0)
        best = [label for label, count in votes.items() if count == most]
        return best[0] if len(best) == 1 else None

    def _find(self, text: str, words: Sequence[tuple[int, int]]) -> list[tuple[int, int, set[str]]]:
        """In order, and cutting none of the `words`. Of two that overlap, the longer wins, or the first."""
        places = list(_PIECE.finditer(text))
        seen = [_plain(place[0]) for place in places]
        spaces = accumulate((len(piece.lower()) + 1 for piece in seen), initial=0)
        piece_after = {space: at for at, space in enumerate(spaces)}
        starts, ends = {start for start, _ in words}, {end for _, end in words}
        hits = [
            (piece_after[left], piece_after[right - 1], index)
            for index, left, right in self._automaton.find_matches_as_indexes(_key(seen), overlapping=True)
        ]
        found: list[tuple[int, int, set[str]]] = []
        taken: set[int] = set()
        for first, stop, index in sorted(hits, key=lambda hit: (hit[0] - hit[1], hit[0])):
            start, end = places[first].start(), places[stop - 1].end()
            if (words and not (start in starts and end in ends)) or not taken.isdisjoint(range(first, stop)):
                continue
            own = seen[first:stop]
            if labels := {label for phrase, label, case in self._patterns[index] if _fits(own, phrase, case)}:
                found.append((start, end, labels))
                taken.update(range(first, stop))
        return sorted(found)


def _plain(piece: str) -> str:
    return piece if piece.isascii() else unicodedata.normalize("NFC", piece).replace("’", "'")


def _key(own: list[str]) -> str:
    return f" {' '.join(own).lower()} "


def _fits(seen: list[str], phrase: str, case: str) -> bool:
    return case == ANY_CASE or all(
        met == own if mark == EXACT else mark == ANY_CASE or own == own.lower() or met != met.lower()
        for met, own, mark in zip(seen, pieces(phrase), case * len(seen), strict=False)
    )
