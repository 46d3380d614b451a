"""Surveys, dialogues, and records of articles."""

import json

import pytest

CODES, QUESTIONS = "StartDate,Progress,Q1\n", "Start Date,Progress,What did you think of it?\n"
IDS = '"{""ImportId"":""start"",""zone"":""UTC""}","{""ImportId"":""done""}","{""ImportId"":""QID1""}"\n'
ANSWERS = "2024-05-01 10:00:00,100,The parcel came late\n2024-05-02 11:00:00,50,All was fine\n"


@pytest.mark.parametrize("options", [{}, {"text": "Q1"}, {"header": True}])
@pytest.mark.parametrize(
    "header",
    [
        CODES + QUESTIONS + IDS,
        CODES + QUESTIONS,
        CODES + IDS,
        "Survey of May\n" + CODES + QUESTIONS + IDS,
        "Start Date,Collector ID,Q1\n,,Open-Ended Response\n",
    ],
)
def test_a_surveys_header_rows_are_no_items(load, header, options):
    found = load("a.csv", header + ANSWERS, **options)
    assert found.texts == ["The parcel came late", "All was fine"] and "further header rows" in found.notes


TURNS = [{"author": "Ana", "text": "Where is it?"}, {"author": "Bo", "text": "On its way"}]
CHAT = [{"role": turn["author"], "content": turn["text"]} for turn in TURNS]


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize(
    ("name", "key", "content"),
    [
        ("a.jsonl", "dialogue", json.dumps({"dialogue": TURNS})),
        ("a.jsonl", "messages", json.dumps({"messages": CHAT, "label": "x"})),
        ("a.json", "dialogue", json.dumps([{"data": {"dialogue": TURNS}}])),
        ("a.csv", "chat", f'id,chat\n1,"{CHAT}"\n'),
    ],
)
def test_a_dialogue_is_one_text(load, name, key, content, is_given):
    assert load(name, content, text=[key] * is_given).texts == ["Ana: Where is it?\nBo: On its way"]


PUBMED = (
    "PMID- 1\nTI  - Tea\nAB  - We asked\n      adults.\nAU  - Roth M\nAU  - Bo A\n\nPMID- 2\nTI  - Rats\n"
)
RIS = (
    "TY  - JOUR\nID  - 1\nTI  - Tea\nAB  - We asked\nadults.\nAU  - Roth M\nAU  - Bo A\nER  - \n\n"
    "TY  - JOUR\nTI  - Rats\nER  - \n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", PUBMED),
        ("a.nbib", "\r\n" + PUBMED.replace("\n", "\r\n")),
        ("a.txt", PUBMED.replace("\n\n", "\n")),
        ("a.txt", PUBMED.replace("\n\n", "\n \n").replace("      ", " ")),
        ("a.txt", PUBMED.replace("TI  - ", "TI\xa0\xa0\u2013\xa0")),
        ("a.ris", RIS),
        ("a.ris", RIS.replace("TI  - ", "TI\xa0\xa0\u2013\xa0")),
        ("a.txt", "Provider: a library\n\n" + RIS),
        ("a.ris", RIS.replace("TI", "T1").replace("AB", "N2")),
        ("a.ris", RIS.replace("\nadults", "\nAB  - adults")),
        ("a.ris", RIS.replace("  - ", " - ")),
        ("a.ris", RIS.replace("ER  - \n", "")),
    ],
)
def test_an_article_is_its_title_and_abstract(load, name, content):
    found = load(name, content)
    assert (found.texts, found.values) == (["Tea\n\nWe asked adults.", "Rats"], [None, None])
    assert found.items[0].columns["authors"] == "Roth M; Bo A"
    assert found.ids == (["1", "2"] if "PMID" in content else [None, None])
    assert load(name, content, text="title").texts == ["Tea", "Rats"]


def test_a_record_with_no_opening_is_refused(refusal):
    assert "line 10: 'TI  - Rats' has no TY" in refusal("a.ris", RIS.replace("\nTY  - JOUR\n", "\n"))
    assert "no record begins with TY" in refusal("a.ris", "just words\n")


@pytest.mark.parametrize("name", ["Why?", "Suggestion", "Asked"])
def test_a_question_may_be_named_like_a_column_of_our_sheets(load, name):
    texts = [f"It came {days} days after I had ordered it" for days in range(12)]
    rows = (f"{'Very' if days < 6 else 'Not'},{text}\n" for days, text in enumerate(texts))
    assert load("a.csv", f"How satisfied are you?,{name}\n{''.join(rows)}").texts == texts
