"""Where in a text the entities that a model quoted lie. Models copy well and count characters badly."""

from collections import defaultdict
from collections.abc import Sequence

import regex

from dreamlabel.core.items import Passage, Range, Span
from dreamlabel.guessing.llm.records import Unfit

# Scripts without letter case are left out: their names take particles, or have no spaces around them.
_INSIDE_A_WORD = regex.compile(r"(?<=[\p{Cased}\d]\p{M}*)(?=[\p{Cased}\d])|(?=\p{M})")
_LOOK_ALIKES = {char: f"[{group}]" for group in ("'‘’", '"“”', "-‐‑–—") for char in group}


def locate(quotes: Sequence[tuple[str, str]], passage: Passage) -> list[Span]:
    """Sorted spans that do not overlap, for (quote, label) pairs that should be in the text's order.

    Each takes its next free place. A quote inside a longer one gives way to it; otherwise the first wins.
    """
    places = _outermost({quote: _places(quote, passage) for quote in dict(quotes)})
    spans: list[Span] = []
    labels: dict[str, set[str]] = defaultdict(set)
    position, in_order = 0, True
    for quote, label in quotes:
        if free := _free(places[quote], spans):
            start, end = next((place for place in free if place[0] >= position), free[0])
            position, in_order = end, in_order and start >= position
            spans.append(Span(start, end, label))
            labels[quote].add(label)
    # Models often list a name only at its first mention. One that passed over that mention chose with care.
    for quote, (label, *others) in labels.items():
        if not others and not (in_order and _free(places[quote][:1], spans)):
            for place in places[quote]:
                spans += [Span(*free, label) for free in _free([place], spans)]
    return sorted(spans)


def _places(quote: str, passage: Passage) -> list[Range]:
    """The best kind of match that there is: exact before loose, and whole words before parts of a token."""
    text, quote = passage.text, quote.strip()
    if 0 < len(quote) <= 2 * len(text):
        starts, ends = {start for start, _ in passage.words}, {end for _, end in passage.words}
        loose = r"\s*".join(_LOOK_ALIKES.get(char) or regex.escape(char) for char in "".join(quote.split()))
        for pattern in regex.escape(quote), f"(?i){loose}":
            found = [match.span() for match in regex.finditer(pattern, text, overlapped=True)]
            whole = [(start, end) for start, end in found if start in starts and end in ends]
            parts = [place for place in found if not any(_INSIDE_A_WORD.match(text, at) for at in place)]
            if whole or parts:
                return whole or parts
    raise Unfit("quote not in the text")


def _outermost(places: dict[str, list[Range]]) -> dict[str, list[Range]]:
    every = {place for found in places.values() for place in found}
    inner = {
        place
        for place in every
        if any(other != place and other[0] <= place[0] and place[1] <= other[1] for other in every)
    }
    return {quote: [place for place in found if place not in inner] for quote, found in places.items()}


def _free(places: Sequence[Range], spans: Sequence[Span]) -> list[Range]:
    return [
        (start, end) for start, end in places if all(end <= span.start or span.end <= start for span in spans)
    ]
