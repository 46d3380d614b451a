"""How texts are split, as patterns for the standard `re`, which knows no Unicode properties.

They restate core/words.py, with the rules of UAX 29 that it takes from a library, and the tokens of
encoders/offline.py. Tests hold them to those.
"""

import re
import sys
from functools import cache

import regex


def _of(kind: str, *values: str) -> str:
    return "[" + "".join(rf"\p{{{kind}={value}}}" for value in values) + "]"


def _segment() -> str:
    """From one word boundary to the next, in a run with no white space. Each link joins on to the next."""

    def of(*values: str) -> str:
        return _of("Word_Break", *values)

    letters, quotes = ("ALetter", "Hebrew_Letter"), ("MidNumLet", "Single_Quote")
    marks, hebrew, flag = of("Extend", "Format", "ZWJ") + "*", of("Hebrew_Letter"), of("Regional_Indicator")
    after_letter = f"{of(*letters)}{marks}{of('MidLetter', *quotes)}{marks}"
    after_digit = f"{of('Numeric')}{marks}{of('MidNum', *quotes)}{marks}"
    after_hebrew = f'{hebrew}{marks}"{marks}'
    links = (
        f"{of(*letters, 'Numeric', 'ExtendNumLet')}{marks}(?={of(*letters, 'Numeric', 'ExtendNumLet')})",
        f"{of('Katakana', 'ExtendNumLet')}{marks}(?={of('Katakana', 'ExtendNumLet')})",
        f"{after_letter}(?={of(*letters)})",
        f"{after_digit}(?={of('Numeric')})",
        f"{after_hebrew}(?={hebrew})",
        f"{hebrew}{marks}(?=')",
    )
    # The library goes beyond the rules: a joined emoji takes in the mark before it, and ends the word.
    emoji = r"(?<=\u200d)\p{Extended_Pictographic}"
    last = f"(?:{after_letter}|{after_digit}|{after_hebrew})(?={emoji})|{flag}{marks}{flag}|."
    return f"(?:(?:{'|'.join(links)})(?!{emoji}))*(?:{last}){marks}(?:{emoji}{marks})*"


def _sentence() -> str:
    """Whatever ends no sentence, and then the end."""

    def of(*values: str) -> str:
        return _of("Sentence_Break", *values)

    marks, stop, ends = of("Extend", "Format") + "*", of("ATerm"), ("ATerm", "STerm")
    breaks = ("Sep", "CR", "LF")
    tail = f"{marks}(?:{of('Close')}{marks})*(?:{of('Sp')}{marks})*"
    inside = (
        f"{of('Upper', 'Lower')}{marks}{stop}{marks}(?={of('Upper')})",
        f"[^{of(*ends, *breaks)[1:]}",
        f"{stop}{marks}(?={of('Numeric')})",
        f"{stop}(?=[^{of('OLetter', 'Upper', 'Lower', *ends, *breaks)[1:]}*{of('Lower')})",
        f"{of(*ends)}{tail}(?={of('SContinue', *ends)})",
    )
    return rf"(?:{'|'.join(inside)})*(?:{of(*ends)}{tail})?(?:\r\n|{of(*breaks)})?"


_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
FOR_HASHING = {
    "token": rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}\p{{N}}]){{1,40}}|[^\s]",
    "pair": f"(?=({_UNSPACED}{{2}}))",
}
_NEVER = "(?!)"
_ELISION = (
    r"(?=\p{Lu})(?<=['’])(?<!^[OD]['’])"
    r"(?:(?<=^\p{L}.)|(?<=^\p{L}{2}.)|(?<=^\p{L}{3}.)|(?<=^\p{L}{4}.))"  # `re` looks back by fixed widths
)
_SIGNS = r"(?<=\p{L})(?=:)|(?<=:)(?=\p{L})|(?<=\p{Ll}{2})(?=\.\p{Lu})|(?<=\p{Ll}{2}\.)(?=\p{Lu})"
FOR_WORDS = {
    "visible": r"[^\s\x1c-\x1f]+",
    "segment": _segment(),
    "inner_edge": rf"(?=['’][sS]$)|{_ELISION}(?!S$)|{_SIGNS}",
    "drawn": r"[^\s\x1c-\x1f\p{Default_Ignorable_Code_Point}]",
    "gap": r"[\s\x1c-\x1f]+",
    "line_break": r"\r\n|[\n\r\x85\u2028]",
    "initials": r"\p{L}(\.\p{L})+|\p{Lu}",
    "sentence": _sentence(),
    "letter": r"[\p{Alphabetic}\p{N}]",
    "title": r"(?<![\w])\p{Lu}\p{Ll}{0,3}\.[\s]*$",
}
FOR_OLD_WORDS = FOR_WORDS | {  # a model of format 1
    "inner_edge": rf"(?=['’]s$)|{_ELISION}|{_SIGNS}",
    "drawn": ".",
    "line_break": _NEVER,
}


def spelt_out(patterns: dict[str, str]) -> dict[str, str]:
    """Each property, and each set in brackets, becomes a list of its characters."""
    sets = re.compile(r"\[[^\]]+\]|\\p\{[^}]+\}")
    return {name: sets.sub(lambda found: _members(found[0]), pattern) for name, pattern in patterns.items()}


@cache
def _members(characters: str) -> str:
    if characters.startswith("[^"):
        return f"[^{_members(f'[{characters[2:]}')[1:]}"
    runs = regex.findall(f"{characters}+", _every_character())
    return "[" + "".join(re.escape(run[0]) + f"-{re.escape(run[-1])}" * (len(run) > 1) for run in runs) + "]"


@cache
def _every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))
