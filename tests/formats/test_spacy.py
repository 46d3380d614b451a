"""DocBin, CoNLL-U, CoNLL and Prodigy's tokens, checked with spaCy and conllu."""

import json
import sys
import zlib

import conllu
import pytest
from spacy.tokens import Doc, DocBin
from spacy.training.converters import conll_ner_to_docs, conllu_to_docs
from spacy.vocab import Vocab

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Span
from dreamlabel.formats import Row, write
from dreamlabel.formats.streams import source

ROW = Row(Item(" 😀 New\r\nYork,  Oslo!", "007"), Answer([Span(3, 12, "LOC"), Span(15, 19, "LOC")]))


def docs_in(path):
    return list(DocBin().from_disk(path).get_docs(Vocab()))


def saved(*docs):
    return DocBin(docs=docs).to_bytes()


def word(number, form, upos="_", misc="_"):
    return f"{number}\t{form}\t_\t{upos}\tx\t_\t_\t_\t_\t{misc}\n"


def test_spacy_reads_the_text_entities_and_what_is_unknown(folder):
    part = Row(Item("Ana left now"), Answer([Span(0, 3, "PER")], ((0, 8),)))
    write(folder / "a.spacy", [ROW, part, Row(Item("Hi"), Answer([])), Row(Item("Hi"))], "spans")
    first, *others = docs_in(folder / "a.spacy")
    assert (first.text, first.user_data["id"]) == (ROW.item.text, "007")
    assert [(span.start_char, span.end_char, span.label_) for span in first.ents] == ROW.answer.value
    assert [[token.ent_iob_ for token in doc] for doc in others] == [["B", "O", ""], ["O"], [""]]


def test_spacy_gets_every_label_among_the_cats(folder):
    write(
        folder / "a.spacy", [Row(ROW.item, Answer("a")), Row(ROW.item, Answer("b"))], "classify", labels=["c"]
    )
    assert docs_in(folder / "a.spacy")[0].cats == {"a": 1.0, "b": 0.0, "c": 0.0}


def test_docs_made_by_spacy_are_read(load):
    doc = Doc(Vocab(), ["😀", "New", "York"], [True, True, False], pos=["SYM", "PROPN", "PROPN"])
    doc.spans["sc"] = [doc.char_span(2, 10, "LOC"), doc.char_span(6, 10, "LOC")]
    doc.cats = {"travel": 0.8, "food": 0.2}
    found = load("a.spacy", saved(doc), None)
    assert (found.texts, found.values) == (["😀 New York"], [[(2, 10, "LOC")]])
    assert "dropped: 1" in found.notes
    assert [span.label for span in load("a.spacy", task="tags").values[0]] == ["SYM", "PROPN", "PROPN"]
    found = load("a.spacy")
    assert found.values == [None] and "cats are scores" in found.notes


def test_bad_docbins_are_refused(refusal, monkeypatch):
    for content in b"words", zlib.compress(b"\x90"), saved(Doc(Vocab(), ["a"]))[:-9]:
        assert "not a whole spaCy DocBin" in refusal("a.spacy", content)
    monkeypatch.setattr(source, "LARGEST_FILE", 100_000)
    for content in zlib.compress(bytes(200_000)), saved(Doc(Vocab(), ["x" * 2000] * 100)):
        assert "limit of 100,000 bytes" in refusal("a.spacy", content)


def test_without_spacy_the_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(DreamlabelError, match=r"dreamlabel\[spacy\]"):
        write(folder / "a.spacy", [ROW], "spans")


def test_prodigys_tokens_make_a_doc_with_the_same_spans(folder):
    write(folder / "p.jsonl", [ROW], "spans", "prodigy")
    task = json.loads((folder / "p.jsonl").read_text("utf-8"))
    doc = Doc(Vocab(), [token["text"] for token in task["tokens"]], [token["ws"] for token in task["tokens"]])
    spans = [doc[span["token_start"] : span["token_end"] + 1] for span in task["spans"]]
    assert doc.text == ROW.item.text
    assert [(span.start_char, span.end_char) for span in spans] == [(3, 12), (15, 19)]
    assert [(span["start"], span["end"], span["label"]) for span in task["spans"]] == ROW.answer.value


def test_spacy_converts_our_conll_and_conllu(folder):
    write(folder / "a.conll", [ROW], "spans")
    write(folder / "a.conllu", [ROW], "spans")
    plain, universal = ((folder / name).read_text("utf-8") for name in ("a.conll", "a.conllu"))
    for (doc,) in (
        conll_ner_to_docs(plain, n_sents=1, no_print=True),
        conllu_to_docs(universal, no_print=True),
    ):
        assert [(span.text, span.label_) for span in doc.ents] == [("New York", "LOC"), ("Oslo", "LOC")]
    (sentence,) = conllu.parse(universal)
    assert sentence.metadata == {"sent_id": "007", "text": "😀 New York, Oslo!"}
    assert sentence[2]["misc"] == {"NE": "I-LOC", "SpaceAfter": "No"}


@pytest.mark.parametrize(("label", "field"), [("NOUN", "upos"), ("NN", "xpos")])
def test_only_universal_tags_go_in_upos(folder, label, field):
    write(folder / "a.conllu", [Row(Item("tea"), Answer([Span(0, 3, label)]))], "tags", labels=[label])
    assert conllu.parse((folder / "a.conllu").read_text())[0][0][field] == label


@pytest.mark.parametrize("name", ["a.conllu", "a.conll", "a.txt"])
def test_conllu_comments_ranges_and_empty_nodes_are_no_tokens(load, name):
    content = (
        "# newdoc\n# sent_id = s1\n# text = #1 don't!\n"
        + word(1, "#1", "NUM")
        + word("2-3", "don't", misc="SpaceAfter=No")
    )
    content += (
        word(2, "do", "AUX") + word(3, "n't", "PART") + word("3.1", "go", "VERB") + word(4, "!", "PUNCT")
    )
    found = load(name, content, None)
    assert (found.task, found.ids, found.texts) == ("tags", ["s1"], ["#1 don't!"])
    assert found.values == [[(0, 2, "NUM"), (3, 5, "AUX"), (5, 8, "PART"), (8, 9, "PUNCT")]]
    assert {span.label for span in load(name, task="tags", label="XPOS").values[0]} == {"x"}
    assert load(name, task="spans").values == [None]


def test_a_contraction_is_spelt_out_and_counted(load):
    content = (
        "# text = du thé\n"
        + word("1-2", "du")
        + word(1, "de", "ADP")
        + word(2, "le", "DET")
        + word(3, "thé", "NOUN")
    )
    found = load("a.conllu", content, "tags")
    assert (found.texts, found.items[0].columns) == (["de le thé"], {"original_text": "du thé"})
    assert "spelt out as their words" in found.notes


def test_a_short_conllu_line_is_refused(refusal):
    assert "a.conllu, line 2: " in refusal("a.conllu", word(1, "Hi") + "2\tthere\n", "tags")
