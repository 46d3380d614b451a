"""What is checked of every file, once it has been read."""

import json

import pytest

TEXT = "Mila saw Gent"
RIGHT = [[(0, 4, "PER"), (9, 13, "LOC")]]


def row(spans, text=TEXT, **more):
    return json.dumps({"text": text, "entities": spans, **more}) + "\n"


def quoted(*spans):
    return [dict(zip(("start", "end", "label", "text"), span, strict=True)) for span in spans]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", row([[0, 3, "PER"], [9, 12, "LOC"]])),
        ("a.jsonl", row(quoted((0, 3, "PER", "Mila"), (9, 12, "LOC", "Gent")))),
        ("a.jsonl", row([[0, 3, "PER"], [9, 12, "LOC"]], Comments=[])),
        ("a.csv", f"text,spans\n{TEXT},\"[(0, 3, 'PER'), (9, 12, 'LOC')]\"\n"),
    ],
)
def test_inclusive_ends_are_named_with_the_flag_for_each_reading(load, refusal, name, content):
    message = refusal(name, content, "spans")
    assert all(part in message for part in ("'Mil'", "'Mila'", "use --inclusive-ends", "--no-inclusive-ends"))
    assert load(name, content, "spans", inclusive_ends=True).values == RIGHT
    assert load(name, content, "spans", inclusive_ends=False).values == [[(0, 3, "PER"), (9, 12, "LOC")]]


def test_usual_ends_are_not_read_as_inclusive(load, refusal):
    assert load("a.jsonl", row(RIGHT[0]), "spans").values == RIGHT
    assert "without --inclusive-ends" in refusal("a.jsonl", row(RIGHT[0]), "spans", inclusive_ends=True)


def test_a_quotation_shows_inclusive_ends_in_a_script_with_no_spaces(load, refusal):
    content = row(quoted((0, 1, "LOC", "東京")), "東京へ行く")
    assert "--inclusive-ends" in refusal("a.jsonl", content, "spans")
    assert load("a.jsonl", content, "spans", inclusive_ends=True).values == [[(0, 2, "LOC")]]


def test_a_quotation_that_contradicts_its_offsets_is_refused_however_far_down(load, refusal):
    content = row(quoted((0, 4, "PER", "mila"))) * 1001 + row(quoted((0, 4, "LOC", "Gent")))
    assert "line 1002: a span quotes 'Gent', but 'Mila'" in refusal("a.jsonl", content, "spans")
    assert load("a.jsonl", task="spans", inclusive_ends=False).values[-1] == [(0, 4, "LOC")]


def test_a_quotation_shows_that_an_emoji_counts_as_two(load):
    assert load("a.jsonl", row(quoted((3, 7, "PER", "Mila")), "😀 Mila ran"), "spans").values == [
        [(2, 6, "PER")]
    ]


@pytest.mark.parametrize("spans", [[[1, 5, "PER"], [10, 14, "LOC"]], [[0, 1, "PER"], [2, 3, "LOC"]]])
def test_offsets_that_count_from_one_or_count_words_are_refused(refusal, spans):
    assert "cut a word" in refusal("a.jsonl", row(spans, f"{TEXT} today") * 2, "spans")


def test_marks_inside_words_are_kept_where_they_are_usual_or_rare(load):
    assert load("a.jsonl", row([[0, 2, "LOC"]], "서울에 간다") * 5, "spans").values == [[(0, 2, "LOC")]] * 5
    assert load("a.jsonl", row([[0, 3, "CUR"]], "USD5 each") * 5, "spans").values == [[(0, 3, "CUR")]] * 5
    found = load("a.jsonl", row([[0, 4, "PER"]], "Milas Haus") + row(RIGHT[0]), "spans")
    assert found.values[0] == [(0, 4, "PER")] and "inside a word" in found.notes


def test_a_header_among_the_texts_is_told(load):
    assert "'comment' at a.txt, line 1 looks like a header" in load("a.txt", "comment\nso late\n").notes
    assert "line 3 looks like a header" in load("a.csv", "text\nso late\ntext\nso dear\n").notes
    assert load("a.txt", "comment\nso late\n", header=True).texts == ["so late"]
