"""brat's rules for events and for the names of labels."""

import re

from pybrat.parser import BratParser

from dreamlabel.core.items import Answer, Item, Span
from dreamlabel.formats import Row, write


def test_an_events_trigger_is_no_entity(tmp_path, load):
    event = "T2\tMove 4 8\tleft\nE1\tMove:T2"
    for name, standoff in ("a", f"T1\tPER 0 3\tAna\n{event} Agent:T1\n"), ("b", f"{event}\n"):
        (tmp_path / f"{name}.txt").write_text("Ana left")
        (tmp_path / f"{name}.ann").write_text(standoff)
    found = load(tmp_path, task="spans")
    assert found.values == [[(0, 3, "PER")], []]
    assert "Triggers of events, which are no entities, passed over: 2" in found.notes


def test_labels_stay_apart_in_brats_alphabet_and_come_back(tmp_path, load):
    labels = ["人名", "地名", "Größe", "PRP$", "a|b", "😀", "--", "B-x"]
    spans = [Span(2 * at, 2 * at + 1, label) for at, label in enumerate(labels)]
    write(out := tmp_path / "out", [Row(Item("x " * len(labels), "1"), Answer(spans))], "spans", "brat")
    [document] = BratParser(error="raise").parse(out)
    written = [entity.type for entity in document.entities]
    assert written == (out / "annotation.conf").read_text().splitlines()[1 : 1 + len(labels)]
    assert len(set(written)) == len(labels)
    assert all(re.fullmatch("[a-zA-Z0-9_-]+", name) and name.strip("-") for name in written)
    assert f"{written[0]} | 人名" in (out / "visual.conf").read_text("utf-8").splitlines()
    assert load(out, task="spans").values == [spans]
