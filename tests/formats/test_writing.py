import csv
import json
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ranges import touched
from dreamlabel.core.tasks import TASKS
from dreamlabel.core.words import split_passages, words_of
from dreamlabel.formats import FORMATS, Row, write

PIECES = [
    *"\"',;|\t\n\r =+-@#[]\\_\x85\xa0\u2028\u200d\ufeff",
    *[
        "\r\n",
        '"\t"',
        "Ana",
        "text",
        "id",
        "null",
        "007",
        "O",
        "e\u0301",
        "😀",
        "❤\ufe0f",
        "日米",
        "שלום",
        "sep=",
        "_x0041_",
        "<r>&amp;</r>",
        "\x0b\x1f",
        "\\n",
    ],
]
LABELS = ["a", "0", "-1", "NA", "two words", "x;y", "x|y", "x, y", "[]", "=sum", "'=q", "é", "B-x"]
VALUES = {"classify": "a", "multilabel": ["a"], "spans": [Span(0, 3, "a")], "tags": [Span(0, 3, "a")]}

awkward = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
texts = st.tuples(awkward, awkward).map("word".join)


@st.composite
def answered_rows(draw, task, labels=LABELS, is_whole=False):
    label = st.sampled_from(labels)
    text, columns = draw(texts), {"note": draw(awkward)}
    words = words_of(Item(text))
    item = Item(text, "n" + draw(awkward), words if draw(st.booleans()) else None, columns)
    if draw(st.integers(0, 4)) == 0:
        return Row(item)
    count = len(words) if is_whole else draw(st.integers(1, len(words)))
    ranges = [(0, words[count - 1][1])] if TASKS[task].by_word else None
    value = {
        "classify": lambda: draw(label),
        "multilabel": lambda: draw(st.lists(label, max_size=3)),
        "spans": lambda: [(*word, draw(label)) for word in words[:count] if draw(st.booleans())],
        "tags": lambda: [draw(label) for _ in words],
    }[task]()
    return Row(item, TASKS[task].check(value, ranges, item, LabelSet(is_open=True)))


@pytest.mark.parametrize("name", ["r.jsonl", "r.json", "r.csv", "r.tsv.gz", "r.xlsx", "r.parquet"])
@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=15)
@given(data=st.data())
def test_rows_come_back_as_written(folder, load, name, task, data):
    rows = data.draw(st.lists(answered_rows(task), min_size=1, max_size=3))
    assert write(folder / name, rows, task).count == len(rows)
    found = load(name, task=task)
    assert found.answers == [row.answer for row in rows]
    for item, row in zip(found.items, rows, strict=True):
        assert (item.id, item.text, item.columns) == (row.item.id, row.item.text, row.item.columns)
        assert item.tokens == (words_of(row.item) if task == "tags" else row.item.tokens)


def pairs(*formats):
    return [(name, task) for name in formats for task in FORMATS[name].tasks]


OTHER_TOOLS = ["label-studio", "doccano", "prodigy", "spacy", "brat", "huggingface", "conllu"]
ENDINGS = {"spacy": ".spacy", "huggingface": ".parquet", "conllu": ".conllu", "brat": ""}


def target(folder, format):
    return Path(mkdtemp(dir=folder)) / f"out{ENDINGS.get(format, '.json')}"


@pytest.mark.parametrize(("format", "task"), pairs(*OTHER_TOOLS))
@settings(max_examples=15)
@given(data=st.data())
def test_other_tools_files_come_back_as_written_with_no_format_given(folder, load, format, task, data):
    is_whole = format != "spacy" and (task == "spans" or format == "huggingface")
    rows = data.draw(st.lists(answered_rows(task, is_whole=is_whole), min_size=1, max_size=3))
    rows = [replace(row, item=replace(row.item, id=f"{at}{row.item.id}")) for at, row in enumerate(rows)]
    path = target(folder, format)
    assert write(path, rows, task, format, labels=LABELS).count == len(rows)
    found = load(path, task=task, known_labels=LABELS)

    def summary(item, answer):
        if answer is None or task == "classify":
            return item.id, item.text, item.columns, answer
        words = words_of(Item(item.text))
        judged = [word for word in words if answer.ranges is None or touched(answer.ranges, *word)]
        return item.id, item.text, item.columns, sorted(answer.value), judged

    assert sorted(map(summary, found.items, found.answers)) == [summary(row.item, row.answer) for row in rows]


@pytest.mark.parametrize(
    ("format", "task"), pairs(*OTHER_TOOLS, "jsonl", "json", "csv", "xlsx", "parquet", "conll")
)
def test_in_a_mixture_only_the_persons_labels_come_back(folder, load, format, task):
    rows = [
        Row(Item("Ana", "1", columns={"confidence": "high"}), Answer(VALUES[task]), annotator="first"),
        Row(Item("Bob", "2", columns={"confidence": "low"}), prediction=Prediction(VALUES[task], 0.5)),
    ]
    path = target(folder, format).with_suffix(ENDINGS.get(format, (*FORMATS[format].extensions, ".json")[0]))
    assert "Labelled by a person: 1. By the model: 1; these" in " ".join(
        write(path, rows, task, format).notes
    )
    found = load(path, task=task)
    assert (found.texts, found.values) == (["Ana", "Bob"], [VALUES[task], None])
    assert "predicted" not in found.items[0].columns
    if format != "conll":
        assert [{"high", "low"} & set(item.columns.values()) for item in found.items] == [{"high"}, {"low"}]


def test_a_table_says_of_each_row_whose_label_it_holds(folder):
    rows = [
        Row(Item("a", "1"), Answer("x"), annotator="first"),
        Row(Item("b", "2"), None, Prediction("y", 0.5)),
    ]
    write(folder / "m.csv", [*rows, Row(Item("c", "3"))], "classify")
    assert (folder / "m.csv").read_text().splitlines() == [
        "id,text,label,annotator,confidence,predicted",
        "1,a,x,first,,false",
        "2,b,y,,0.5,true",
        "3,c,,,,",
    ]


@pytest.mark.parametrize("format", [name for name in OTHER_TOOLS if name != "spacy"])
def test_a_format_that_cannot_say_unknown_gets_only_whole_passages(folder, load, format):
    text = "Ana left the town early. " * 40
    _, second, *others = split_passages(Item(text))
    rows = [
        Row(Item(text, "long"), Answer([Span(second.start, second.start + 3, "PER")], ((5, second.end),))),
        Row(Item("Ana left", "short"), Answer([Span(0, 3, "PER")], ((0, 3),))),
    ]
    written = write(path := target(folder, format), rows, "spans", format)
    assert f"not wholly judged (JSONL keeps them): {len(others) + 2}." in " ".join(written.notes)
    found = load(path, task="spans")
    assert (found.ids, found.texts) == ([f"long:{second.start}-{second.end}"], [second.text])
    assert found.answers == [Answer([(0, 3, "PER")])]


@pytest.mark.parametrize("format", OTHER_TOOLS)
def test_entities_inside_words_are_all_kept_and_trimmed_ones_counted(folder, load, format):
    marked = {"日米会談": [Span(0, 1, "LOC"), Span(1, 2, "LOC")], "pumpA7inlet": [Span(4, 6, "PART")]}
    rows = [Row(Item(text, text), Answer(spans)) for text, spans in marked.items()]
    rows.append(Row(Item("to Oslo now", "3"), Answer([Span(2, 7, "LOC")])))
    notes = " ".join(write(path := target(folder, format), rows, "spans", format).notes)
    *whole, (last,) = load(path, task="spans").values
    assert whole == list(marked.values())
    assert last == ((3, 7, "LOC") if "lost the white space at their edge: 1" in notes else (2, 7, "LOC"))


@pytest.mark.parametrize(("format", "task"), pairs("label-studio", "doccano", "prodigy", "brat"))
def test_another_tools_suggestions_never_come_back_as_answers(folder, load, format, task):
    row = Row(Item("Ana", "1"), None, Prediction(VALUES[task], 0.5), ((0, 3),), why="It is new.")
    write(path := target(folder, format), [row], task, format, labels=["a"])
    found = load(path, task=task, known_labels=["a"], needs_text=False)
    assert (found.ids, found.values) == (["1"], [None])


@pytest.mark.parametrize("task", ["spans", "tags"])
@given(data=st.data())
def test_conll_keeps_tokens_and_what_is_marked(folder, load, task, data):
    def summary(item, answer):
        marked = answer and [(item.text[start:end], label) for start, end, label in answer.value]
        return [item.text[start:end] for start, end in words_of(item)], marked

    first = Row(Item("The start"))  # at the very start, U+FEFF would be a byte order mark
    rows = [first, *data.draw(st.lists(answered_rows(task, is_whole=True), max_size=3))]
    write(folder / "r.conll", rows, task)
    found = load("r.conll", task=task, known_labels=LABELS)
    assert list(map(summary, found.items, found.answers)) == [summary(row.item, row.answer) for row in rows]


@given(st.lists(texts.filter(lambda text: not {"\r", "\n"} & set(text)), max_size=3))
def test_lines_come_back_as_written(folder, load, lines):
    write(folder / "r.txt.gz", [Row(Item(text)) for text in ["The start", *lines]], "classify")
    assert load("r.txt.gz", format="text").texts == ["The start", *lines]


def test_a_text_file_tells_what_it_cannot_hold(folder):
    notes = " ".join(write(folder / "r.txt", [Row(Item("a\r\nb"), Answer("x"))], "classify").notes)
    assert (folder / "r.txt").read_text() == "a b\n"
    assert "only the texts" in notes
    assert "line breaks became spaces: 1" in notes


@pytest.mark.parametrize(
    ("name", "task"),
    [(name, task) for name in ("p.jsonl", "p.csv", "p.tsv") for task in TASKS]
    + [("p.conll", "spans"), ("p.conll", "tags")],
)
def test_predictions_never_come_back_as_answers(folder, load, name, task):
    write(folder / name, [Row(Item("Ana", "1"), prediction=Prediction(VALUES[task], 0.5))] * 2, task)
    found = load(name, task=task)
    assert (found.texts, found.values, found.items[0].columns) == (["Ana"] * 2, [None] * 2, {})
    assert "guesses and not answers: 2" in found.notes


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv", "q.xlsx", "q.parquet"])
@pytest.mark.parametrize("task", TASKS)
def test_suggestions_never_come_back_as_answers(folder, load, name, task):
    write(folder / name, [Row(Item("Ana", "1"), None, Prediction(VALUES[task], 0.5), ((0, 3),))], task)
    assert b"ranges" not in (folder / name).read_bytes()
    found = load(name, task=task, known_labels=["a"], needs_text=False)
    assert (found.ids, found.values) == (["1"], [None])


def test_a_typed_answer_covers_only_the_asked_part(folder, load):
    row = Row(Item("Ana left. Ana ran", "1"), None, Prediction([Span(10, 13, "PER")], 0.5), ((10, 17),))
    write(folder / "q.csv", [row], "spans")
    content = (folder / "q.csv").read_text()
    assert (
        content
        == 'id,text,suggestion,ranges,asked,spans\n1,Ana left. Ana ran,Ana = PER,"[[10, 17]]",Ana ran,\n'
    )
    found = load("q.csv", content.rstrip() + "Ana = PER\n", "spans", needs_text=False)
    assert found.answers == [Answer([(10, 13, "PER")], ((10, 17),))]


def test_native_rows_go_to_standard_output(capsys):
    item = Item("Hi\r\nOslo", "007", columns={"Spans": 1, "n": [2]})
    write(None, [Row(item, prediction=Prediction([Span(4, 8, "LOC")], 0.25))], "spans")
    assert json.loads(capsys.readouterr().out) == {
        "id": "007",
        "text": "Hi\r\nOslo",
        "spans": [{"start": 4, "end": 8, "label": "LOC"}],
        "confidence": 0.25,
        "predicted": True,
        "original_Spans": 1,
        "n": [2],
    }


@pytest.mark.parametrize("name", ["c.csv", "c.jsonl"])
def test_the_users_columns_are_kept_and_never_become_answers(folder, load, name):
    late = Item("two", "2", columns={"label": "x", "original_label": "y", "category": "z"})
    write(folder / name, [Row(Item("one", "1"), Answer("a")), Row(late)], "classify")
    found = load(name, known_labels=["a", "x", "z"])
    assert found.values == ["a", None]
    assert found.items[1].columns == {"original_original_label": "x", "original_label": "y", "category": "z"}


def test_no_cell_runs_as_a_formula(folder, load):
    risky = ["=1+1", "@sam hi", "-5 degrees", "+x", " =1", "\t=1", "'=1"]
    rows = [Row(Item(text, "1", columns={"=c": text}), Answer("-1")) for text in risky]
    for escapes, mark in (False, ""), (True, "'"):
        write(folder / "f.csv", rows, "classify", escape_formulas=escapes)
        with (folder / "f.csv").open(encoding="utf-8", newline="") as stream:
            assert list(csv.DictReader(stream)) == [
                {"id": "1", "text": mark + text, "label": "-1", f"{mark}=c": mark + text} for text in risky
            ]
    assert load("f.csv").items == [row.item for row in rows]


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("a.docx", None, "does not end in"),
        ("a.xlsx.gz", None, "cannot be gzipped"),
        ("a", "folder", "is only read"),
        ("a.csv", "yaml", "unknown format"),
        ("a.conll", None, "cannot hold classify"),
        ("", "csv", "folder"),
    ],
)
def test_a_wrong_target_is_refused_before_any_row_is_taken(tmp_path, name, format, message):
    rows = iter([Row(Item("a"))])
    with pytest.raises(DreamlabelError, match=message):
        write(tmp_path / name, rows, "classify", format)
    assert len(list(rows)) == 1


@pytest.mark.parametrize("name", ["d.parquet", "d.xlsx", "d.json", "d.conllu"])
def test_a_damaged_byte_gives_a_message_or_a_reading_but_no_crash(folder, load, name):
    write(folder / name, [Row(Item("Ana left", "1"), Answer(VALUES["spans"]))], "spans")
    whole, random, messages = (folder / name).read_bytes(), Random(0), []
    for _ in range(100):
        at = random.randrange(len(whole))
        try:
            load(name, whole[:at] + random.randbytes(1) + whole[at + 1 :], "spans")
        except DreamlabelError as error:
            messages.append(str(error))
    assert messages and all(name in message for message in messages)


def test_a_failure_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a.conll").write_text("earlier")
    with pytest.raises(DreamlabelError, match="no ids"):
        write(tmp_path / "a.conll", [Row(Item("a")), Row(Item("b"), asked=((0, 1),))], "spans")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
