"""Answers from before a label was added or removed."""

import numpy as np
import pytest
from topics import texts_about

from dreamlabel import Learner, Project, Span

TRUTH = texts_about(["billing", "delivery", "account"], 150, muddled=0)
TEXTS, EARLY = list(TRUTH), 90


@pytest.mark.parametrize("student", ["sigmoid", "logistic", "cnn"])
def test_earlier_answers_do_not_teach_that_a_new_label_is_absent(student):
    learner = Learner(TEXTS, ["billing", "delivery"], task="multilabel", student=student, encoder="offline")
    for index, text in enumerate(TEXTS[:120]):
        if index == EARLY:
            learner.add_label("account")
        learner.tell(index, [TRUTH[text]] if TRUTH[text] in learner.labels else [])
    theirs = [text for text in TEXTS if TRUTH[text] == "account"]
    as_absent = Learner(TEXTS, learner.labels, task="multilabel", student=student, encoder="offline")
    for index, text in enumerate(TEXTS[:120]):
        as_absent.tell(index, [] if index < EARLY and text in theirs else [TRUTH[text]])
    ours, plain = (each.predict_proba(theirs)[:, 2].mean() for each in (learner, as_absent))
    assert ours > plain + 0.15


def test_a_new_entity_label_is_learnt_from_few_examples_and_not_given_to_every_word():
    texts = [f"{text} {TRUTH[text]}" for text in TEXTS]
    learner, labels = (
        Learner(texts, ["billing", "delivery"], task="spans", encoder="offline"),
        set(TRUTH.values()),
    )
    for index in range(EARLY):
        learner.tell(index, value_of("spans", TEXTS[index], learner.labels))
    learner.add_label("account")
    assert learner.predict(texts[-20:]) == [
        value_of("spans", text, labels - {"account"}) for text in TEXTS[-20:]
    ]
    for index in range(EARLY, EARLY + 10):
        learner.tell(index, value_of("spans", TEXTS[index], labels))
    assert learner.predict(texts[-20:]) == [value_of("spans", text, labels) for text in TEXTS[-20:]]


def value_of(task, text, labels):
    if TRUTH[text] not in labels:
        return []
    return (
        [TRUTH[text]]
        if task == "multilabel"
        else [Span(len(text) + 1, len(text) + 1 + len(TRUTH[text]), TRUTH[text])]
    )


@pytest.fixture(params=["multilabel", "spans"])
def project(request, make):
    """Its last 20 answers know of a third label. For spans, each text ends in a word that names its topic."""
    items = [{"id": text, "text": f"{text} {TRUTH[text]}"} for text in TEXTS[:110]]
    made = make(items, task=request.param, labels=["billing", "delivery"])
    for index, text in enumerate(TEXTS[:110]):
        if index == EARLY:
            made.add_label("account")
        made.answer(text, value_of(made.task, text, made.labels))
    return made


def test_the_likeliest_are_asked_again_until_they_are_dealt_with(project, tmp_path):
    missed = {text for text in TEXTS[:EARLY] if TRUTH[text] == "account"}
    assert "90 (account)" in project.export(tmp_path / "early.jsonl").notes[-1]
    project.rename_label("account", "login")
    assert [project.answers()[TEXTS[at]].unknown_labels for at in (0, EARLY)] == [("login",), ()]
    project.undo()
    with Project.open(project.folder) as again:
        asked = again.ask(len(missed))
    assert {each.id for each in asked} == missed
    assert {each.chosen_by for each in asked} == {"new label"}
    assert asked[0].suggestion == value_of(project.task, asked[0].id, project.labels)

    project.skip(asked[0].id)
    project.answer(asked[1].id, [])
    for question in asked[2:]:
        project.answer(question.id, value_of(project.task, question.id, project.labels))
    assert not {each.id for each in project.ask(200)} & missed
    assert project._store.history.counts.totals().answers == 110
    assert project.disputes() == []


def test_the_page_asks_them_too(project, seat, until):
    person = seat(project, trainer=True)
    until(lambda: person.card is not None)
    card = person.card
    assert (card.chosen_by, TRUTH[card.id]) == ("new label", "account")
    person.skip(card.id, ranges=card.ranges, request="skip", chosen_by=card.chosen_by)
    assert person.card.id != card.id


def test_answers_that_went_with_a_label_are_not_counted(make, seat):
    project = make([{"id": text, "text": text} for text in TEXTS], labels=sorted(set(TRUTH.values())))
    for text in TEXTS[:60]:
        project.answer(text, TRUTH[text])
    gone = [text for text in TEXTS[:60] if TRUTH[text] == "account"]
    project.correct(gone.pop(), "billing")
    project.correct(next(text for text in TEXTS if TRUTH[text] == "delivery"), "account")
    project.configure(budget=60)
    project.remove_label("account", confirmed=True)
    person, left = seat(project), 60 - len(gone) - 1
    assert person.screen().answers == project.status().answered == left
    assert f"has {60 - left} left" in project.status().advice.text
    project.answer(gone[0], "billing")
    assert person.screen().answers == left + 1
    project.undo()
    project.undo()
    assert person.screen().answers == 60


@pytest.mark.parametrize("task", ["spans", "tags"])
def test_random_questions_about_words_show_no_suggestion(make, task):
    project = make([{"id": text, "text": text} for text in TEXTS], task=task, labels=["a", "b"])
    for text in TEXTS[:10]:
        project.answer(
            text, [(0, text.index(" "), "a")] if task == "spans" else np.resize(["a", "b"], 6).tolist()
        )
    asked = project.ask(20)
    assert [each.suggestion is None for each in asked] == [each.chosen_by == "audit" for each in asked]
    assert sum(each.suggestion is None for each in asked) == 2
