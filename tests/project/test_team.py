import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from dreamlabel import DreamlabelError
from dreamlabel.serving.screen import detour_card

TEXTS = [{"id": str(number), "text": f"Ana saw message {number}"} for number in range(40)]


@pytest.fixture
def team(make, seat):
    def with_team(texts=TEXTS, *arguments, **settings):
        project = make(texts, *arguments)
        project.add_annotator("ana"), project.add_annotator("bo")
        project.configure(**settings)
        return project, *seat(project, "ana", "bo")

    return with_team


def test_two_people_never_get_the_same_question(team, rng):
    _, ana, bo = team()
    asked = []
    while cards := [(person, person.card) for person in (ana, bo) if person.card]:
        assert len({card.id for _, card in cards}) == len(cards)
        person, card = cards[rng.integers(len(cards))]
        asked.append(card.id), person.say("spam")
    assert sorted(asked, key=int) == [text["id"] for text in TEXTS]


def test_the_last_question_waits_for_its_holder_until_they_go_quiet(team, monkeypatch):
    _, ana, bo = team(TEXTS[:1])
    assert ana.card.id == "0"
    assert (bo.card, bo.screen().is_waiting) == (None, True)
    monkeypatch.setattr("dreamlabel.serving.showing.HOLD_SECONDS", -1)
    assert bo.card.id == "0"


def test_undo_takes_back_only_ones_own_answer(team):
    project, ana, bo = team()
    first, second = ana.card.id, bo.card.id
    ana.say("spam"), bo.say("ham")
    assert ana.undo(request="back").question.id == first
    assert list(project.answers()) == [second]
    assert ana.screen().undoable is None


def test_overlap_asks_a_colleague_about_that_share_and_measures_agreement(team, rng):
    project, ana, bo = team(overlap=0.5)
    said = {}
    for _ in range(30):
        said[ana.card.id] = [str(rng.choice(["spam", "ham"]))]
        ana.say(said[ana.card.id][0])
    while bo.card.chosen_by == "overlap":
        assert bo.card.suggestion is None
        opinions = said[bo.card.id]
        opinions.append(opinions[0] if rng.random() < 0.6 else "ham")
        assert bo.say(opinions[1]).notice is None
    hers, his = np.array([pair for pair in said.values() if pair[1:]]).T
    report = project.status(assess=False).team
    (pair,) = report.agreement
    assert abs(pair.shared - 15) <= 1
    assert (pair.score, pair.kappa) == pytest.approx(((hers == his).mean(), cohen_kappa_score(hers, his)))
    assert report.disputes == (hers != his).sum() > 0
    assert [member.answers for member in report.annotators] == [0, 30, pair.shared]
    assert bo.screen().answers == 30


@pytest.mark.parametrize("verdict", ["spam", "ham"])
def test_settling_ends_a_dispute_and_leaves_the_agreement_alone(team, verdict):
    project, ana, bo = team(TEXTS[:1], overlap=1)
    ana.say("spam"), bo.say("ham")
    (dispute,) = project.disputes()
    assert [(each.annotator, each.value) for each in dispute.opinions] == [("ana", "spam"), ("bo", "ham")]
    ana.say(verdict, detour_card(project._store, "0", 0, "settle"))
    assert (project.disputes(), project.answers()["0"].value) == ([], verdict)
    assert project.status(assess=False).team.agreement[0].score == 0
    ana.undo(request="back")
    assert len(project.disputes()) == 1


def test_an_export_names_its_disputed_texts_until_a_file_overrules(team, tmp_path):
    project, ana, bo = team(TEXTS[:1], overlap=1)
    ana.say("spam"), bo.say("ham")
    assert "where one answer stands for now: 0." in project.export(tmp_path / "a.csv").notes[-1]
    (file := tmp_path / "last word.csv").write_text("id,label\n0,spam\n")
    project.add_answers(file, overrule=True)
    assert not any("differ" in note for note in project.export(tmp_path / "b.csv").notes)


def test_a_dispute_outlasts_a_third_opinion_but_not_a_change_of_mind(team):
    project, ana, bo = team(TEXTS[:1], overlap=1)
    ana.say("spam"), bo.say("ham")
    project.answer("0", "ham")
    assert len(project.disputes()) == 1
    project.answer("0", "ham", annotator="ana")
    assert project.disputes() == []


def test_a_second_opinion_counts_as_the_answer_once_the_first_is_undone(team):
    _, ana, bo = team(TEXTS[:1], overlap=1)
    ana.say("spam"), bo.say("ham")
    screens = ana.undo(request="hers"), bo.undo(request="his")
    assert [screen.answers for screen in screens] == [1, 0]


def test_a_merge_ends_the_disputes_between_its_labels(team):
    project, ana, bo = team(TEXTS[:1], overlap=1)
    ana.say("spam"), bo.say("ham")
    project.merge_label("spam", "ham")
    assert project.disputes() == []


def test_declining_a_second_opinion_skips_nothing_for_anyone_else(team, seat):
    project, ana, bo = team(TEXTS[:1], overlap=1)
    ana.say("spam")
    screen = bo.skip("0", ranges=bo.card.ranges, request="no", chosen_by="overlap")
    assert (screen.question, screen.skipped) == (None, 0)
    assert seat(project).card.chosen_by == "overlap"


def test_spans_are_compared_on_the_words_that_both_judged(team):
    project, _, bo = team(TEXTS[:1], "spans", ["PER", "NUM"], overlap=1)
    project.answer("0", [(0, 3, "PER")], [(0, 7)], annotator="Ana")
    assert bo.card.ranges == [(0, 7)]
    bo.answer("0", [(0, 3, "PER"), (16, 17, "NUM")], ranges=[(0, 17)], seconds=1, request="all")
    assert (project.status(assess=False).team.agreement[0].score, project.disputes(), bo.card) == (
        1,
        [],
        None,
    )


def test_an_export_says_who_answered_and_what_the_model_did(team, tmp_path):
    project, *_ = team(TEXTS[:3])
    project.answer("0", "spam", annotator="ana"), project.answer("1", "ham")
    project.export(tmp_path / "out.jsonl", predict=True)
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines()))
    assert [(row.get("annotator"), bool(row.get("predicted"))) for row in rows] == [
        ("ana", False),
        ("owner", False),
        (None, True),
    ]


@pytest.mark.parametrize("name", ["", "ANA", "Owner", "a\nb", "x" * 61, 7])
def test_a_bad_or_taken_name_is_refused(make, name):
    project = make(TEXTS)
    project.add_annotator("ana")
    with pytest.raises(DreamlabelError, match="annotator"):
        project.add_annotator(name)


def test_secrets_are_private_and_stay_out_of_the_answers_file(make):
    project = make(TEXTS)
    secret = project.add_annotator("ana")
    assert (project.folder / "links.json").stat().st_mode & 0o077 == 0
    assert not any(secret.encode() in file.read_bytes() for file in project.folder.glob("project.sqlite*"))
