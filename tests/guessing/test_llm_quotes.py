import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamlabel.core.items import Item, Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import join_tokens, split_words
from dreamlabel.guessing.llm.quotes import locate
from dreamlabel.guessing.llm.records import Unfit


def marked(text, quotes, words=None):
    pairs = [quote.split("/") for quote in quotes.split("|")]
    for start, end, label in reversed(locate(pairs, Passage(text, words or split_words(text)))):
        text = f"{text[:start]}[{text[start:end]}/{label}]{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("text", "quotes", "expected"),
    [
        ("Annual news from Ann", "Ann/P", "Annual news from [Ann/P]"),
        ("Paris saw Paris", "Paris/P|Paris/L", "[Paris/P] saw [Paris/L]"),
        ("Ann, Bo and Ann", "Ann/P|Bo/P", "[Ann/P], [Bo/P] and [Ann/P]"),
        ("May Bo meet May", "Bo/P|May/P", "May [Bo/P] meet [May/P]"),
        ("Rome, Bo, Rome, Al", "Al/P|Bo/P|Rome/L", "[Rome/L], [Bo/P], [Rome/L], [Al/P]"),
        ("Just Ann", "Ann/P|Ann/P|Ann/L", "Just [Ann/P]"),
        ("New York or York", "York/A|New York/B", "[New York/B] or [York/A]"),
        ("Bank of Peru", "Peru/L|Bank of Peru/O", "[Bank of Peru/O]"),
        ("a b c", "a b/X|b c/Y", "[a b/X] c"),
        ("tell us, US", "US/L", "tell us, [US/L]"),
        ("in NEW\r\nYORK", " New York /L", "in [NEW\r\nYORK/L]"),
        ("O’Neil ’s Bar", "O'Neil's Bar/O", "[O’Neil ’s Bar/O]"),
        ("😀 C++ (x)", "C++/T", "😀 [C++/T] (x)"),
        ("서울에서 東京に", "서울/L|東京/L", "[서울/L]에서 [東京/L]に"),
    ],
)
def test_quotes_find_their_places(text, quotes, expected):
    assert marked(text, quotes) == expected


def test_a_name_may_be_part_of_a_files_own_token():
    text, words = join_tokens(["a", "Bonn-based", "firm"])
    assert marked(text, "Bonn/L", words) == "a [Bonn/L]-based firm"


@pytest.mark.parametrize("quote", ["Ann", "Bo", "", " ", "Jose", "19", "x" * 10_000])
def test_a_piece_of_a_word_is_not_in_the_text(quote):
    with pytest.raises(Unfit, match="quote not in the text"):
        marked("Annual Jose\u0301 1990", f"{quote}/P")


@given(
    st.text("ab A-'é\n", min_size=1, max_size=20), st.lists(st.tuples(st.integers(0, 9), st.integers(1, 4)))
)
def test_any_quotes_give_a_legal_answer(text, places):
    words = split_words(text)
    runs = [run for first, count in places if (run := words[first : first + count])]
    quotes = [(text[run[0][0] : run[-1][1]], "XY"[len(run) % 2]) for run in runs]
    spans = locate(quotes, Passage(text, words))
    assert get_task("spans").check(spans, None, Item(text), LabelSet(["X", "Y"])).value == spans
    assert bool(spans) == bool(quotes)
