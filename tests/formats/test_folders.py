"""Folders of text files, and brat's, checked with pybrat."""

import pytest
from pybrat.parser import BratParser

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Answer, Item, Prediction, Span
from dreamlabel.formats import Row, write
from dreamlabel.formats import folder as folders


@pytest.fixture
def made(tmp_path):
    def made(files):
        for name, content in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "in"

    return made


def test_each_file_is_one_text_under_its_path(made, load):
    files = {"10.txt": "ten\r\n\r\nlines\n", "2.TXT": "två".encode("utf-16"), "3.txt": "", "a.png": b"\x89\0"}
    found = load(made(files | {".DS_Store": b"\0", "._2.txt": b"\0", ".git/a.txt": "no"}))
    assert (found.ids, found.texts) == (["2.TXT", "10.txt"], ["två", "ten\r\n\r\nlines\n"])
    for told in (
        "Hidden files and folders, passed over: 3",
        "not texts, passed over: 1",
        "no text, passed over: 1",
    ):
        assert told in found.notes


def test_subfolders_are_labels_only_if_known_or_asked_for(made, load):
    path = made({f"train/{label}/{number}.txt": "words" for label in ("neg", "pos") for number in (1, 2)})
    found = load(path)
    assert (found.ids[0], found.values, found.items[0].columns) == (
        "train/neg/1.txt",
        [None] * 4,
        {"folder": "neg"},
    )
    assert "If 'folder' holds them, name it with --label" in found.notes
    labels = ["neg", "neg", "pos", "pos"]
    assert load(path, label="folder").values == load(path, known_labels=["neg", "pos"]).values == labels


def test_files_may_have_no_extension_but_a_licence_is_no_text(made, load):
    assert load(made({"a.txt": "one", "LICENSE": "terms"})).texts == ["one"]
    assert load(made({f"mail/{number}": "hi" for number in range(5)})).texts.count("hi") == 5


def test_links_lead_neither_out_nor_round(made, load, tmp_path):
    path = made({"a.txt": "one"})
    (tmp_path / "other.txt").write_text("outside")
    (path / "b.txt").symlink_to(tmp_path / "other.txt")
    (path / "loop").symlink_to(path)
    found = load(path)
    assert found.texts == ["one"]
    assert "Links that lead to no file in the folder, passed over: 2" in found.notes


def test_folders_that_cannot_be_read_are_refused(made, refusal, monkeypatch):
    assert "no .txt or .md file" in refusal(made({"a.csv": "text\nhi\n"}))
    assert "b.txt, line 1: holds a NUL" in refusal(made({"b.txt": "some words\0"}), encoding="utf-8")
    monkeypatch.setattr(folders, "MOST_FILES", 2)
    assert "more than 2 files" in refusal(made({"c.txt": "hi"}))


def test_pybrat_reads_what_we_write(tmp_path):
    item = Item("😀 New\r\nYork, Oslo", "../007")
    rows = [
        Row(item, Answer([Span(2, 11, "big city"), Span(13, 17, "LOC")])),
        Row(item, None, Prediction([], 0.5)),
    ]
    write(tmp_path / "out", rows, "spans", "brat")
    assert sorted(path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.rglob("*.ann")) == [
        "000001-007.ann",
        "predicted/000002-007.ann",
    ]
    entities = [
        entity for doc in BratParser(error="raise").parse(tmp_path / "out") for entity in doc.entities
    ]
    assert [(entity.type, entity.mention) for entity in entities] == [
        ("big_city", "New York"),
        ("LOC", "Oslo"),
    ]
    assert [[item.text[span.start : span.end] for span in entity.spans] for entity in entities] == [
        ["New", "York"],
        ["Oslo"],
    ]
    with pytest.raises(DreamlabelError, match="new or empty folder"):
        write(tmp_path / "out", rows, "spans", "brat")


def test_brat_spans_that_are_widened_or_dropped_are_counted(made, load):
    spans = "T1\tLOC 0 5;16 21\tNorth Wales\nT2\tLOC 10 21\tSouth Wales\nR1\tNear Arg1:T1 Arg2:T2\n"
    path = made({"a.txt": "North and South Wales", "a.ann": spans, "b.txt": "Not seen", "b.ann": ""})
    found = load(path, task=None)
    assert (found.ids, found.values) == (["a", "b"], [[(0, 21, "LOC")], None])
    for told in "widened to cover the words between: 1", "dropped: 1", "may not have been seen: 1":
        assert told in found.notes
    assert load(path / "a.ann", task="spans").values == [[(0, 21, "LOC")]]


def test_brat_offsets_that_miss_their_words_are_refused(made, refusal):
    path = made({"a.txt": "Hi\r\nOslo", "a.ann": "T1\tLOC 3 7\tOslo\n"})
    assert "a.ann, line 1: the span quotes 'Oslo'" in refusal(path, task="spans")


def test_a_predicted_brat_file_stays_so_when_moved(tmp_path, load):
    write(
        tmp_path / "out",
        [Row(Item("Oslo", "1"), None, Prediction([Span(0, 4, "LOC")], 0.5))],
        "spans",
        "brat",
    )
    (tmp_path / "out/predicted/items.jsonl").unlink()
    assert load(tmp_path / "out/predicted", task="spans").values == [None]
