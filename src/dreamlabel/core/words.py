"""Words and passages of a text.

A model reads texts as it did in training, so `old` gives the rules of format 1. By those, every line ends a
sentence, an invisible character may be a word, and IBM'S is cut after its apostrophe.
"""

from bisect import bisect_left
from collections.abc import Sequence

import regex
from unicode_segmentation_rs import split_word_bounds, unicode_sentences

from dreamlabel.core.items import Item, Passage, Range
from dreamlabel.core.ranges import is_blank

LONGEST_WHOLE_TEXT = 120  # words; a longer text is asked a passage at a time
LONGEST_PASSAGE = 80
SHORTEST_PASSAGE = 20

# Unicode keeps "Ana's", "l'Europe", "Note:Ana" and "left.Ana" whole, but a name may end inside them.
_ELISION = r"(?<=^\p{L}{1,4}['’])(?=\p{Lu})(?<!^[OD]['’])"
_SIGNS = r"(?<=\p{L})(?=:)|(?<=:)(?=\p{L})|(?<=\p{Ll}{2})(?=\.\p{Lu})|(?<=\p{Ll}{2}\.)(?=\p{Lu})"
_INNER_EDGE = regex.compile(rf"(?=['’][sS]$)|{_ELISION}(?!S$)|{_SIGNS}")
_OLD_INNER_EDGE = regex.compile(rf"(?=['’]s$)|{_ELISION}|{_SIGNS}")
_INITIALS = regex.compile(r"\p{L}(\.\p{L})+|\p{Lu}")
_RUN = regex.compile(r"[^\s\x1c-\x1f]+")
_GAP = regex.compile(r"[\s\x1c-\x1f]+")
_LINE_BREAK = regex.compile(r"\r\n|[\n\r\x85\u2028]")
_TITLE = regex.compile(r"\b\p{Lu}\p{Ll}{0,3}\.\s*$")


def split_words(text: str, *, old: bool = False) -> tuple[Range, ...]:
    """Word ranges by the Unicode rules (UAX 29). Every visible character is in exactly one word."""
    words, inner_edge = list[Range](), _OLD_INNER_EDGE if old else _INNER_EDGE
    for run in _RUN.finditer(text):
        chunk, position = run.group(), run.start()
        if chunk.isascii() and chunk.isalnum():
            words.append(run.span())
            continue
        previous = ""
        for segment in split_word_bounds(chunk):
            for piece in inner_edge.split(segment) if len(segment) > 2 else [segment]:
                if piece == "." and _INITIALS.fullmatch(previous):
                    words[-1] = (words[-1][0], position + 1)
                elif piece:
                    words.append((position, position + len(piece)))
                position += len(piece)
                previous = piece
    if old or text.isascii():
        return tuple(words)
    # A text with nothing to see keeps what it has, so that it can still be asked.
    return tuple([word for word in words if not is_blank(text[word[0] : word[1]])] or words)


def words_of(item: Item, *, old: bool = False) -> tuple[Range, ...]:
    """The item's own tokens, or else the words of its text."""
    return item.tokens if item.tokens is not None else split_words(item.text, old=old)


def join_tokens(tokens: Sequence[str]) -> tuple[str, tuple[Range, ...]]:
    """The text that tokens make with a space between them, and where each one lies in it."""
    ranges, position = [], 0
    for token in tokens:
        ranges.append((position, position + len(token)))
        position += len(token) + 1
    return " ".join(tokens), tuple(ranges)


def split_passages(item: Item, *, old: bool = False) -> list[Passage]:
    """The item in parts that are short enough to judge at once. Together they hold every word."""
    text, words = item.text, words_of(item, old=old)
    if len(words) <= LONGEST_WHOLE_TEXT:
        return [Passage(text, words)] if words else []
    openers = _sentence_openers(text if old else _GAP.sub(_unwrapped, text), words)
    passages, first = [], 0
    while first < len(words):
        stop = _passage_end(text, words, openers, first, old)
        start, end = words[first][0], words[stop - 1][1]
        inside = tuple((left - start, right - start) for left, right in words[first:stop])
        passages.append(Passage(text[start:end], inside, start))
        first = stop
    return passages


def _unwrapped(gap: regex.Match[str]) -> str:
    """A line that was wrapped ends no sentence. An empty line does."""
    is_wrap = len(_LINE_BREAK.findall(gap[0])) == 1 and "\u2029" not in gap[0]
    return " " * len(gap[0]) if is_wrap else gap[0]


def _sentence_openers(text: str, words: Sequence[Range]) -> set[int]:
    """Indices of the words that begin a sentence."""
    openers, position = set(), 0
    for sentence in unicode_sentences(text):
        position = text.index(sentence, position) + len(sentence)
        # The Unicode rules end a sentence at "Dr." and "St.", which would cut a name in two.
        if not _TITLE.search(sentence[-12:]):
            openers.add(bisect_left(words, position, key=lambda word: word[0]))
    return openers


def _passage_end(text: str, words: Sequence[Range], openers: set[int], first: int, old: bool) -> int:
    """Cut at the last sentence end in reach; failing that, where a name is least likely to be split."""
    if len(words) - first <= LONGEST_PASSAGE:
        return len(words)

    def merit(index: int) -> tuple[bool, bool, bool, bool, int]:
        before, after = words[index - 1], words[index]
        capitals, opens = text[before[0]].isupper() + text[after[0]].isupper(), index in openers
        # Lists and logs have lines and no sentences.
        ends_line = (
            not (old or opens) and capitals < 2 and bool(_LINE_BREAK.search(text, before[1], after[0]))
        )
        return opens, before[1] < after[0], ends_line, opens or not capitals, index

    return max(range(first + SHORTEST_PASSAGE, first + LONGEST_PASSAGE + 1), key=merit)
