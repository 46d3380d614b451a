import json
import pickle

import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.guessing.patterns import Patterns
from dreamlabel.guessing.patterns.reading import read_patterns


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.csv", task="spans", labels=("LOC", "ORG")):
        (tmp_path / name).write_text(content, "utf-8")
        return read_patterns(tmp_path / name, get_task(task), LabelSet(labels, is_open=not labels))

    return read


def guess(patterns, text):
    return patterns(patterns.task.passages(Item(text))[0])


def matches(patterns, text):
    return [text[start:end] for start, end, _ in guess(patterns, text).value]


def lines(*patterns):
    return "\n".join(json.dumps({"label": "LOC", "pattern": pattern}) for pattern in patterns)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "phrase,label\nOslo,LOC\nNew York,loc\n"),
        ("a.csv", "My places\n\nType;Notes;City name\nLOC;;Oslo\nLOC;it is a long way from here;New York\n"),
        ("a.csv", ",keyword,label\n0,Oslo,LOC\n1,New York,LOC\n"),
        ("a.txt", "phrase, label\nOslo, LOC\nNew York, LOC\n"),
        ("a.tsv", "LOC\tOslo\nLOC\tNew York\n"),
        ("a.jsonl", '{"term": "Oslo", "label": "LOC"}\n{"term": "New York", "label": "LOC"}\n'),
        ("loc.txt", "\ufeff# from the atlas\r\nOslo\r\n\r\n New  York \r\nOslo\r\n"),
        ("LOC.txt", "Cities\nOslo\nNew York\n"),
        ("LOC.csv", "name\nOslo\nNew York\n"),
        ("LOC.csv", "name,population\nOslo,1\nNew York,8\n"),
        ("LOC.json", '["Oslo", "New York"]'),
    ],
)
def test_lists_as_people_save_them(read, name, content):
    assert [each[:2] for each in read(content, name).patterns] == [("Oslo", "LOC"), ("New York", "LOC")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_workbooks_and_parquet(tmp_path, name):
    table = pytest.importorskip("pandas").DataFrame({"label": ["LOC", "ORG"], "name": ["Oslo", "3M"]})
    (table.to_excel if name == "a.xlsx" else table.to_parquet)(tmp_path / name)
    found = read_patterns(tmp_path / name, get_task("spans"), LabelSet(is_open=True))
    assert [each[:2] for each in found.patterns] == [("Oslo", "LOC"), ("3M", "ORG")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Ort,Art\nOslo,LOC\nBergen,LOC\nRom,LOC\n", "line 1: it is not clear whether"),
        ("LOC.csv", "Ort\nOslo\n", "line 1: it is not clear whether 'Ort' is a header"),
        ("a.txt", "Oslo,LOC\nAcme,ORG\n", "line 1: this looks like a table"),
        ("towns.txt", "Oslo\n", "takes its label from the file's name: unknown label 'towns'"),
        ("a.csv", "phrase,label\nOslo,LOC\nAcme,\n", "line 3: 'Acme' has no label"),
        ("a.csv", "phrase,label\nOslo,PLACE\n", "line 2: unknown label 'PLACE'"),
        ("a.csv", "name,term,label\nOslo,x,LOC\n", "may be meant"),
        ("a.csv", "pattern,label\n\\bOslo,LOC\n", "line 2: .* regular expression"),
        ("LOC.txt", "Unsere Orte:\nOslo\n", "line 1: 'Unsere Orte:' looks like a heading"),
        ("LOC.txt", "Orte\n====\nOslo\n", "line 2: .* looks like a heading"),
        ("LOC.txt", "Oslo\n\n## Sweden\nLund\n", "line 3: .* looks like a heading"),
        ("LOC.txt", "name\n", "holds no phrases"),
        ("a.jsonl", lines("Oslo", " "), "line 2: expected a phrase"),
        ("a.jsonl", lines("Oslo", "\ud800"), "line 2: .*half of a"),
        ("a.jsonl", lines("Oslo", [{"LEMMA": "be"}]), "line 2: the token .*LEMMA"),
        ("a.jsonl", lines([{"LOWER": "a", "IS_TITLE": True}]), "line 1: the token .*IS_TITLE"),
        ("a.jsonl", lines([{"TEXT": {"REGEX": "a"}}]), "line 1: TEXT takes a word"),
        ("a.jsonl", lines([{"TEXT": "a", "OP": "+"}]), "line 1: the operator"),
        ("a.jsonl", lines([{"LOWER": "Oslo"}]), "line 1: LOWER never matches"),
        ("a.jsonl", lines([{"LOWER": "new york"}]), "line 1: .* not one word"),
        ("a.jsonl", lines([{"LOWER": {"IN": list("abcdef")}, "OP": "{9}"}]), "line 1: .* more than"),
    ],
)
def test_what_is_unclear_or_cannot_be_matched_is_refused(read, name, content, cause):
    with pytest.raises(DreamlabelError, match=f"^{name}.*{cause}"):
        read(content, name)


def test_names_keep_to_word_edges_and_capitals_and_the_longest_wins(read):
    names = read("York\nNew York\nNew York City\nUS\nköln\n東京\nタイ\nİzmir\nSt. John's\n", "LOC.txt")
    text = "😀 İzmir, Yorkshire, NEW\nYORK's us US Ko\u0308ln New York City 在東京へ タイム タイ St. John’s"
    expected = ["İzmir", "NEW\nYORK", "US", "Ko\u0308ln", "New York City", "東京", "タイ", "St. John’s"]
    assert matches(names, text) == expected
    assert guess(read("phrase,label\nAjax,LOC\nAjax,ORG\n"), "Ajax won") == Answer([])


def test_spacys_patterns_match_what_spacy_matches(read):
    patterns = [
        "San Francisco",
        [{"lower": "new"}, {"ORTH": "York"}, {"LOWER": "city", "OP": "?"}],
        [{"LOWER": {"IN": ["coca", "pepsi"]}}, {"TEXT": "-", "OP": "?"}, {"LOWER": "cola"}],
        [{"LOWER": "very", "OP": "{2,3}"}, {"LOWER": "far"}],
        [{"LOWER": "do"}, {"LOWER": "n't"}, {"LOWER": "go"}],
        [{"TEXT": "U.S."}],
    ]
    text = (
        "San Francisco, san francisco, NEW York City, new york, New York; Coca-Cola or PEPSI cola, "
        "very far, very very far. Don't go to the U.S. or the u.s. now"
    )
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": each} for each in patterns])
    found = matches(read(lines(*patterns), "a.jsonl"), text)
    assert len(found) == 8 and found == [entity.text for entity in nlp(text).ents]


def test_a_first_keyword_is_not_taken_for_a_header(read):
    assert len(read("payment terms\nrefund\n", "refund.txt", "classify", labels=())) == 2
    assert len(read("Keywords\nrefund\n", "refund.txt", "classify", labels=())) == 1


def test_each_task(read):
    table = "keyword,label\nrefund,LOC\ncan,LOC\nlate parcel,ORG\nparcel,LOC\n"
    classify, multilabel, tags = (read(table, task=task) for task in ("classify", "multilabel", "tags"))
    assert guess(classify, "A LATE parcel") == Answer("ORG")
    assert guess(classify, "I can't refunded") is None
    assert guess(classify, "Refund the late parcel") is None
    assert guess(multilabel, "Refund the late parcel") == Answer(["LOC", "ORG"])
    assert guess(multilabel, "") == Answer([])
    assert guess(tags, "a late parcel") == Answer([(2, 6, "ORG"), (7, 13, "ORG")], ((2, 6), (7, 13)))
    assert guess(tags, "nothing") is None


def test_patterns_are_stored_sent_and_relabelled(read):
    patterns = read("phrase,label\nOslo,LOC\nAcme,ORG\n")
    expected = guess(patterns, "Acme of Oslo")
    for copy in Patterns.from_bytes(patterns.to_bytes(), patterns.task), pickle.loads(pickle.dumps(patterns)):
        assert guess(copy, "Acme of Oslo") == expected
    assert guess(patterns.relabelled({"LOC": "PLACE"}.get), "Acme of Oslo") == Answer([(8, 12, "PLACE")])
    assert guess(patterns.relabelled(lambda _: None), "Acme") == Answer([])
    for content in b"", b"\xff", b"{}", b'[["a", "b"]]', b'[[" ", "b", "~"]]', b'[["a", "b", "x"]]':
        with pytest.raises(DreamlabelError, match="damaged"):
            Patterns.from_bytes(content, patterns.task)
