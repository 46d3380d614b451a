"""The package's patterns for `re`, beside the libraries that dreamlabel splits with."""

import random
import sys
import unicodedata

import pytest
import regex

from dreamlabel.core.items import Item
from dreamlabel.core.words import split_passages, split_words
from dreamlabel.models.package.patterns import FOR_OLD_WORDS, FOR_WORDS, spelt_out
from dreamlabel.models.package.predict import Splitter

WORDS = """Ana left Dr. St. U.S. O'Neil l'Europe dell’Arte Bo's IBM'S Note: e.g. etc. 3.5 1,200 a_b x@y.org
Ünal e\u0301 Казань Ελλάς צה״ל צה"ל ג' مرحبا ٣٫٥ हिन्दी। ภาษาไทย 明天。 カタカナ ひらがな 한국어
👩\u200d👩\u200d👧 👍🏽 🇪🇸 🇪 ℹ 1\ufe0f\u20e3""".split()  # noqa: SIM905
MARKS = ".....,,;:!?'’\"“”()[]-_…。！ \t\n\r\x85\xa0\u202f\u2028\x1c\u200b\u200c\u200d\xad\u0301\ufeff\0"


@pytest.fixture(scope="module", params=[False, True], ids=["today", "format 1"])
def old(request):
    return request.param


@pytest.fixture(scope="module")
def splitter(old):
    return Splitter(spelt_out(FOR_OLD_WORDS if old else FOR_WORDS))


@pytest.fixture(scope="module")
def classes():
    """Every character that Python knows, by how Unicode's rules treat it."""
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    known = "".join(each for each in every if unicodedata.category(each) not in ("Cn", "Cs", "Co"))
    names = sorted(set(regex.findall(r"\\p\{[^}]+\}", "".join(FOR_WORDS.values()))))
    return [known, *(regex.findall(name, known) for name in names)]


def texts(classes, count, size, strange):
    rng = random.Random(0)

    def part():
        return rng.choice(
            rng.choice(classes if rng.random() < strange else [WORDS, WORDS, [*MARKS, "\r\n"], " "])
        )

    return ["".join(part() for _ in range(rng.randrange(size))) for _ in range(count)]


@pytest.mark.parametrize("strange", [0, 0.3, 1])
def test_words_are_split_as_in_training(splitter, old, classes, strange):
    drawn = texts(classes, 5000, 12, strange)
    assert [ascii(text) for text in drawn if tuple(splitter.words(text)) != split_words(text, old=old)] == []


@pytest.mark.parametrize("strange", [0, 0.3, 1])
def test_passages_are_cut_as_in_training(splitter, old, classes, strange):
    for text in texts(classes, 150, 1000, strange):
        expected = [
            [(start + passage.start, end + passage.start) for start, end in passage.words]
            for passage in split_passages(Item(text), old=old)
        ]
        assert [passage.ranges for passage in splitter.passages(text, None)] == expected
