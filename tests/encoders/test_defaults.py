import pytest

from dreamlabel.encoders import default_encoder
from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS, ENGLISH_WORDS, OTHER_DOCUMENTS, OTHER_WORDS

THINGS = ["parcel", "invoice", "charger", "ticket", "password", "screen", "order", "card", "refund", "cable"]
ENGLISH = [f"My {a} never came and the {b} is wrong too" for a in THINGS for b in THINGS]
SPANISH = [f"Todavía no ha llegado mi {a} y nadie contesta por el {b}" for a in THINGS for b in THINGS]


@pytest.mark.parametrize(
    "texts",
    [
        ["Loved it", "Broke in a day"],
        ["hello", "thanks", "good", "bad", "pizza", "ok"],
        ["lol u coming 2nite?", "@maria_lopez omg sooo good #quebueno http://t.co/xyz", "k c u l8r"],
        [f"item number {number}" for number in range(500)],
        ENGLISH + SPANISH[:3],
        ["12", "😀", "", "\ud83d"],
        [],
    ],
)
def test_english_or_no_language_gets_the_english_model(texts):
    assert default_encoder(texts, by_word=False) == ENGLISH_DOCUMENTS


@pytest.mark.parametrize(
    "texts",
    [
        ["Sehr gut", "Ging nach einem Tag kaputt"],
        ["gracias", "hola", "muy bueno"],
        ["用了3天就坏了"],
        ENGLISH * 3 + SPANISH,
        [text for pair in zip(ENGLISH * 2, SPANISH * 2, strict=True) for text in pair],
    ],
)
def test_other_languages_and_mixed_pools_get_the_multilingual_model(texts):
    assert default_encoder(texts, by_word=False) == OTHER_DOCUMENTS


def test_words_have_their_own_models():
    assert default_encoder(ENGLISH, by_word=True) == ENGLISH_WORDS
    assert default_encoder(SPANISH, by_word=True) == OTHER_WORDS
