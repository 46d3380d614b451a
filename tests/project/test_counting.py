"""Each label's share, and the texts that the figures stand for."""

import csv

import pytest
from topics import answer_questions, texts_about

from dreamlabel import DreamlabelError

LABELS = ["billing", "delivery"]
MARCH = texts_about(["billing", *3 * ["delivery"]], 300, seed=1, muddled=0.2)
APRIL = texts_about([*3 * ["billing"], "delivery"], 300, seed=2, muddled=0.2)
TRUTH = APRIL | MARCH


def rows_of(month, texts):
    return [{"text": text, "Month": month} for text in texts]


def write(file, rows):
    with file.open("w", newline="") as stream:
        csv.writer(stream).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return file


def holds(figure, true):
    return figure.low - 1e-6 <= true <= figure.high + 1e-6


def test_shares_hold_the_truth_in_all_and_by_column_and_count_repeats(make):
    spam = next(text for text in APRIL if "invoice" in text)
    rows = rows_of("March", MARCH) + rows_of("April", [*APRIL, *[spam] * 200]) + [{"text": spam}]
    project = make(rows, labels=LABELS)
    answer_questions(project, TRUTH, 60)
    answer_questions(project, TRUTH, 40, audit=True)
    billing = [row.get("Month", "") for row in rows if TRUTH[row["text"]] == "billing"]
    whole = project.status().shares["billing"]
    assert holds(whole.count, len(billing))
    assert holds(whole.share, len(billing) / len(rows))
    assert whole.share.high - whole.share.low < 0.12
    groups = project.count("month")
    assert [(group.value, group.items) for group in groups] == [("", 1), ("April", 500), ("March", 300)]
    for group in groups[1:]:
        assert holds(group.shares["billing"].count, billing.count(group.value))
        assert sum(own.share.estimate for own in group.shares.values()) == pytest.approx(1, abs=0.01)


def test_a_sample_of_a_large_pool_weighs_repeats(make):
    project = make([*MARCH, *["one text"] * 5000], labels=LABELS)
    [drawn] = project._store.subsets.sample(None, [(1, 6000)], 100, 0).values()
    assert (drawn[0].copies, drawn[0].weight, len(drawn)) == (5000, 5000, 100)
    assert sum(each.weight for each in drawn[1:]) == pytest.approx(300, rel=0.25)


def test_labels_that_all_came_in_the_file_are_counted_exactly(make):
    rows = [{"text": text, "label": label, "day": place} for place, (text, label) in enumerate(MARCH.items())]
    project = make(rows, labels=LABELS)
    status = project.status()
    count = status.shares["billing"].count
    assert count.low == count.high == list(MARCH.values()).count("billing")
    assert (status.quality.audited, status.lacking) == (0, None)
    with pytest.raises(DreamlabelError, match="over 100 values"):
        project.count("day")
    with pytest.raises(DreamlabelError, match="Did you mean 'day'"):
        project.count("days")


def test_entities_are_counted(make, news):
    items, truth = news
    project = make(items, task="spans", labels=None)
    for audit in False, False, True:
        for question in project.ask(30, audit=audit):
            project.answer(question.id, truth[question.id])
    for label, own in project.status().shares.items():
        true = sum(span["label"] == label for spans in truth.values() for span in spans)
        assert own.count.estimate == pytest.approx(true, rel=0.3)


def test_a_new_file_is_sampled_before_the_figures_stand_for_it(make, tmp_path):
    strange = texts_about(["garden", "billing"], 200, seed=3)
    truth = MARCH | {text: label.replace("garden", "delivery") for text, label in strange.items()}
    project = make(list(MARCH), labels=LABELS)
    answer_questions(project, truth, 40)
    answer_questions(project, truth, 26, audit=True)
    project.configure(target=0.6)
    assert project.status().advice.should_stop

    project.add(write(tmp_path / "april.csv", rows_of("April", strange)))
    assert not project.status(assess=False).advice.should_stop
    status = project.status()
    [new] = status.new_texts
    assert (new.name, new.owed, new.unlike) == ("april.csv", 20, pytest.approx(project.unlike("april.csv")))
    assert new.unlike > 0.4
    assert "do not stand for april.csv" in status.advice.text
    assert sum(own.count.estimate for own in status.shares.values()) == pytest.approx(300, abs=2)

    asked = answer_questions(project, truth, 19, batch=7)
    assert not project.status().advice.should_stop
    asked += project.ask(3)
    assert [each.chosen_by for each in asked[:21]] == ["audit"] * 20 + ["coverage"]
    assert {each.text for each in asked[:20]} <= set(strange)
    project.answer(asked[19].id, truth[asked[19].text])
    assert project.status(assess=False).advice is None
    status = project.status()
    assert (status.new_texts, status.advice.should_stop) == ([], True)
    assert sum(own.count.estimate for own in status.shares.values()) == pytest.approx(500, abs=8)


def test_files_that_came_before_the_draws_or_are_tiny_or_labelled_owe_nothing(make):
    project = make(list(MARCH), labels=LABELS)
    project.add(list(APRIL)[:200])
    answer_questions(project, TRUTH, 10, audit=True)
    project.add([{"text": text, "label": APRIL[text]} for text in list(APRIL)[200:280]])
    project.add(list(APRIL)[280:283])
    assert project.new_texts() == []
    project.add(list(APRIL)[283:])
    assert [each.owed for each in project.new_texts()] == [5]
    project.undo_import()
    assert project.new_texts() == []


@pytest.mark.parametrize("only", ["april.csv", "2", "month= april"])
def test_questions_can_be_limited(make, seat, tmp_path, only):
    project, few = make(rows_of("March", MARCH), labels=LABELS), list(APRIL)[:25]
    project.add(write(tmp_path / "april.csv", rows_of("April", few)))
    assert project.configure(only=only).only in ("april.csv", "Month=April")
    person = seat(project)
    assert person.card.text in few
    assert sorted(each.text for each in answer_questions(project, TRUTH, 40)) == sorted(few)
    screen = person.screen()
    assert (screen.question, screen.is_waiting) == (None, False)
    assert "limited to" in screen.why_none
    project.configure(only=None)
    assert project.ask()[0].text in MARCH


def test_a_limit_reaches_past_the_working_set(make, monkeypatch):
    from dreamlabel.project.learning import working_set

    monkeypatch.setattr(working_set, "DOCUMENT_SIZES", working_set.Sizes(30, 0, 30))
    project = make(rows_of("March", MARCH) + rows_of("April", list(APRIL)[:8]), labels=LABELS)
    project.configure(only="Month=April")
    assert {each.text for each in project.ask(20)} == set(list(APRIL)[:8])
