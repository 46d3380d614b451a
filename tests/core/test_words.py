from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamlabel.core.items import Item
from dreamlabel.core.words import LONGEST_PASSAGE, split_passages, split_words


def words(text):
    return [text[start:end] for start, end in split_words(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rene\u0301e left \u2764\ufe0f", ["Rene\u0301e", "left", "\u2764\ufe0f"]),
        ("Ana's and O'Neil's", ["Ana", "'s", "and", "O'Neil", "'s"]),
        ("l'Europe don't", ["l'", "Europe", "don't"]),
        ("the U.S. left.Oslo stayed.", ["the", "U.S.", "left", ".", "Oslo", "stayed", "."]),
        ("To:Ana 3.5%", ["To", ":", "Ana", "3.5", "%"]),
        ("日米会談", ["日", "米", "会", "談"]),
        ("Hi\r\nfrom\u00a0Oslo", ["Hi", "from", "Oslo"]),
    ],
)
def test_a_name_can_be_marked_without_its_neighbours(text, expected):
    assert words(text) == expected


@given(st.text(st.characters(codec="utf-8")) | st.text("aA.':’s \n\u0301"))
def test_every_visible_character_is_in_exactly_one_word(text):
    assert "".join(words(text)) == "".join(text.split())


@given(
    st.lists(st.sampled_from(["so", "Ana", "left.", "Dr.", "\n\n", "日本", "…"]), min_size=100, max_size=400)
)
def test_passages_hold_every_word_once_at_its_true_offset(parts):
    text = " ".join(parts)
    passages = split_passages(Item(text))
    placed = [(part.start + start, part.start + end) for part in passages for start, end in part.words]
    assert tuple(placed) == split_words(text)
    assert all(text[part.start : part.end] == part.text for part in passages)
    assert all(left.end <= right.start for left, right in pairwise(passages))


def test_passages_end_with_sentences_and_not_with_titles():
    passages = split_passages(Item("Yesterday the whole town met Dr. Ana Ruiz at noon. " * 40))
    assert len(passages) > 1
    assert all(part.text.endswith("noon.") and len(part.words) <= LONGEST_PASSAGE for part in passages)


def test_a_text_with_no_sentences_is_not_cut_inside_a_name():
    assert all(
        part.text.count("Ana") == part.text.count("Ruiz")
        for part in split_passages(Item("so so Ana Ruiz so so so " * 60))
    )
