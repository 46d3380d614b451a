"""spaCy's token patterns, as the phrases that they stand for."""

import re
from collections.abc import Iterator
from itertools import chain, product
from math import prod
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.guessing.patterns.matcher import ANY_CASE, EXACT, pieces

MOST_PHRASES = 100_000  # from one pattern
_MOST_REPEATS = 9
_CASES = {"ORTH": EXACT, "TEXT": EXACT, "LOWER": ANY_CASE}
_COUNTS = re.compile(r"\{(?:(\d)|(\d?),(\d))\}")

Word = tuple[str, str]  # its text, and its case mark


def phrases_of(tokens: list[Any]) -> Iterator[tuple[str, str]]:
    """Each phrase with its case marks."""
    read = [(_words(token), _counts(token)) for token in tokens]
    if prod(sum(len(words) ** count for count in counts) for words, counts in read) > MOST_PHRASES:
        raise DreamlabelError(f"the pattern stands for more than {MOST_PHRASES:,} phrases. Make it narrower.")
    runs = [[run for count in counts for run in product(words, repeat=count)] for words, counts in read]
    for choice in product(*runs):
        if words := _joined(list(chain.from_iterable(choice))):
            yield (
                " ".join(text for text, _ in words),
                "".join(case * len(pieces(text)) for text, case in words),
            )


def _words(token: Any) -> list[Word]:
    if not isinstance(token, dict):
        raise DreamlabelError(f'a token is an object like {{"LOWER": "york"}}, not {shorten(token)}.')
    tests = [(key.upper(), value) for key, value in token.items() if key.upper() != "OP"]
    if len(tests) != 1 or tests[0][0] not in _CASES:
        raise DreamlabelError(
            f"the token {shorten(token)} cannot be matched here. Each token must name its words, "
            "with just one of LOWER, TEXT and ORTH."
        )
    ((key, value),) = tests
    is_list = isinstance(value, dict) and [name.upper() for name in value] == ["IN"]
    texts = next(iter(value.values())) if is_list else [value]
    if not isinstance(texts, list) or not texts or not all(isinstance(text, str) for text in texts):
        raise DreamlabelError(f'{key} takes a word or {{"IN": [words]}} here, not {shorten(value)}.')
    for text in texts:
        if text.split() != [text]:
            raise DreamlabelError(f"{shorten(text)} is not one word. Give each word a token of its own.")
        if key == "LOWER" and text != text.lower():
            raise DreamlabelError(f"LOWER never matches {shorten(text)}. Write it in lower case.")
    return [(text, _CASES[key]) for text in texts]


def _counts(token: dict[str, Any]) -> range:
    operator = next((value for key, value in token.items() if key.upper() == "OP"), "{1}")
    if not (found := _COUNTS.fullmatch("{0,1}" if operator == "?" else str(operator))):
        raise DreamlabelError(
            f"the operator {shorten(operator)} cannot be matched here. "
            f'Use "?", or counts up to {_MOST_REPEATS} such as "{{1,3}}".'
        )
    return range(int(found[1] or found[2] or 0), int(found[1] or found[3]) + 1)


def _joined(words: list[Word]) -> list[Word]:
    """spaCy makes two tokens of "don't", which is one word here."""
    joined: list[Word] = []
    for text, case in words:
        if text.lower() in ("n't", "n’t"):
            if not joined or joined[-1][1] != case:
                raise DreamlabelError(f"{text!r} must follow its verb, and both must be LOWER or both TEXT.")
            text = joined.pop()[0] + text
        joined.append((text, case))
    return joined
