"""Words one to a row, and tags in several columns and spellings."""

import json

import pytest

TEXTS = ["Mila Roth left", "Bonn"]
ENTITIES = [[(0, 9, "per")], [(0, 4, "geo")]]
WORDS = [("Mila", "NNP", "B-per"), ("Roth", "NNP", "I-per"), ("left", "VBD", "O"), ("Bonn", "NNP", "B-geo")]


def rows(header, keys, separator=","):
    lines = [header.split(","), *([key, *word] for key, word in zip(keys, WORDS, strict=True))]
    return "".join(separator.join(cells) + "\n" for cells in lines[not header :])


@pytest.mark.parametrize("task", ["spans", None])
@pytest.mark.parametrize(
    ("name", "separator"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t"), ("a.conll", "\t")]
)
@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("Sentence #,Word,POS,Tag", ["Sentence: 1", "", "", "Sentence: 2"]),
        ("sentence_id,words,pos,labels", ["0", "0", "0", "1"]),
        ("sent,token,pos,ner", ["a", "a", "a", "b"]),
        ("id,word,pos,tag", ["7", "7", "7", "8"]),
        ("n,word,pos,tag", ["1", "2", "3", "1"]),
        ("", ["1", "1", "1", "2"]),
    ],
)
def test_words_one_to_a_row_become_sentences(load, task, name, separator, header, keys):
    found = load(name, rows(header, keys, separator), task)
    assert (found.task, found.texts, found.values) == ("spans", TEXTS, ENTITIES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "word,tag\nMila,B-per\nRoth,I-per\nleft,O\n,\nBonn,B-geo\n"),
        ("a.csv", "word,tag\nMila,B-per\nRoth,I-per\nleft,\n\n\nBonn,B-geo\n"),
        ("a.tsv", "word\ttag\nMila\tB-per\nRoth\tI-per\nleft\tO\n\nBonn\tB-geo\n"),
        ("a.txt", "token label\nMila B-per\nRoth I-per\nleft O\n\nBonn B-geo\n"),
        (
            "a.jsonl",
            "\n".join(
                json.dumps({"sentence": at // 3, "word": word, "tag": tag})
                for at, (word, _, tag) in enumerate(WORDS)
            ),
        ),
    ],
)
def test_other_ways_to_end_a_sentence(load, name, content):
    found = load(name, content, "spans")
    assert (found.texts, found.values) == (TEXTS, ENTITIES)


def test_the_columns_of_words_can_be_chosen(load):
    content = rows("Satz,Wort,Art,Name", ["x", "x", "x", "y"])
    found = load("a.csv", content, "tags", text="Wort", label="Art", sentence="Satz")
    assert (found.texts, found.values[1], found.items[1].columns["Satz"]) == (TEXTS, [(0, 4, "NNP")], "y")
    content = rows("Sentence #,Word,POS,Tag", ["1", "", "", "2"])
    assert load("a.csv", content, "spans", label="none").values == [None, None]
    assert load("a.csv", content, "spans", id="1").ids == ["1", "2"]
    alone = load("a.csv", content, "spans", text="Word", label="none", sentence="none")
    assert alone.texts == [word for word, _, _ in WORDS]


def test_short_texts_are_not_joined(load):
    assert load("a.csv", "id,text\n1,Oslo\n2,Lima\n\n3,Bonn\n", "spans").texts == ["Oslo", "Lima", "Bonn"]
    assert load("a.csv", "text,week\nOslo,1\nLima,1\nBonn,2\n", "spans").texts == ["Oslo", "Lima", "Bonn"]
    assert load("a.csv", "word,label\ngood,pos\nbad,neg\n", None).values == ["pos", "neg"]


def test_numbers_that_a_spreadsheet_rewrote_are_not_the_words(load):
    assert load("a.tsv", "1.0\tMila\tB-PER\n2.0\tmag\tO\n\n1.0\tJa\tO\n", "spans").texts == ["Mila mag", "Ja"]


NESTED = "#\tsource\t[2010]\n1\tMila\tB-PER\tO\n2\tmag\tO\tO\n3\tUni\tB-ORG\tO\n4\tGent\tI-ORG\tB-LOC\n\n"


@pytest.mark.parametrize("name", ["a.conll", "a.tsv", "a.txt"])
@pytest.mark.parametrize("content", [NESTED, NESTED + '#\tother\t[2011]\t\n1\t"\tO\tO\n2\tJa\tO\tO\n\n'])
def test_of_two_columns_of_entities_the_outer_is_read_and_the_other_named(load, name, content):
    found = load(name, content, "spans")
    assert (found.texts[0], found.values[0]) == ("Mila mag Uni Gent", [(0, 4, "PER"), (9, 17, "ORG")])
    assert "--label 4" in found.notes
    assert load(name, content, "spans", label="4").values[0] == [(13, 17, "LOC")]


def test_a_tables_second_column_of_tags_is_named_but_not_its_chunks(load):
    row = {"tokens": ["Uni", "Gent"], "ner_tags": ["B-ORG", "I-ORG"], "chunks": ["B-NP", "I-NP"]}
    assert "also holds" not in load("a.jsonl", json.dumps(row), "spans").notes
    assert "--label nested" in load("a.jsonl", json.dumps(row | {"nested": ["O", "B-LOC"]}), "spans").notes
    found = load("a.conll", "He PRP B-NP O\nran VBD B-VP O\n", "spans")
    assert found.values == [[]] and "also holds" not in found.notes


@pytest.mark.parametrize(
    ("tags", "label"),
    [
        (["B_PER", "I_PER", "O", "B_PER"], "PER"),
        (["PER-B", "PER-I", "O", "PER-B"], "PER"),
        (["PER_B", "PER_I", "O", "PER_B"], "PER"),
        (["B:PER", "E:PER", "O", "S:PER"], "PER"),
        (["B-PER", "I-PER", "0", "B-PER"], "PER"),
        (["B", "I", "O", "B"], "ENTITY"),
        (["B", "E", "O", "S"], "ENTITY"),
    ],
)
def test_spellings_of_tags(load, tags, label):
    words = ["Mila", "Roth", "met", "Bo"]
    as_numpy = [f"[{' '.join(map(repr, cells))}]" for cells in (words, tags)]
    files = {
        "a.conll": "".join(f"{word} {tag}\n" for word, tag in zip(words, tags, strict=True)),
        "a.tsv": "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)),
        "a.jsonl": json.dumps({"tokens": words, "tags": tags}),
        "a.csv": 'tokens,tags\n"{}","{}"\n'.format(*(cell.replace(" ", "\n ", 1) for cell in as_numpy)),
        "b.csv": "word,tag\n" + "".join(f"{word},{tag}\n" for word, tag in zip(words, tags, strict=True)),
    }
    for name, content in files.items():
        for task in "spans", None:
            assert load(name, content, task).values == [[(0, 9, label), (14, 16, label)]], (name, task)


def test_bare_tags_take_the_only_known_label_and_stay_plain_for_the_task_tags(load):
    assert load("a.conll", "flu B\nhurts O\n", "spans", ["Disease"]).values == [[(0, 3, "Disease")]]
    assert load("a.conll", "flu B\nhurts O\n", "tags").values == [[(0, 3, "B"), (4, 9, "O")]]
