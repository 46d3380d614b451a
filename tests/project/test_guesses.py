"""Guesses of files, patterns and a language model in a project."""

import json

import numpy as np
import pytest
from chat_server import ChatServer, failure
from topics import WORDS, answer_questions, texts_about

from dreamlabel import DreamlabelError, Learner, Model, Project

LABELS = ["billing", "delivery", "account"]
TRUTH = texts_about(LABELS, 300, muddled=0.4)  # the texts alone give about 73%
TEXTS = list(TRUTH)
SWAPPED = dict(zip(LABELS, [*LABELS[1:], LABELS[0]], strict=True))


def rows_of(guesses):
    return [{"text": text, "label": label} for text, label in guesses.items()]


def predicted(project, tmp_path, **options):
    project.export(file := tmp_path / "all.jsonl", predict=True, **options)
    rows = map(json.loads, file.read_text().splitlines())
    return {row["text"]: row["label"] for row in rows if row.get("predicted")}


def accuracy(said):
    return np.mean([TRUTH[text] == label for text, label in said.items()])


@pytest.fixture
def project(make):
    return make(TEXTS, labels=LABELS)


def test_a_good_source_carries_its_accuracy_into_the_pool_and_is_never_an_answer(project, tmp_path):
    assert project.add_guesses(rows_of(TRUTH), source="earlier").guesses == 300
    assert (project.answers(), project.history()) == ({}, [])
    asked = answer_questions(project, TRUTH, 40, 10)
    assert all(
        each.guesses == ({} if each.chosen_by == "audit" else {"earlier": TRUTH[each.text]}) for each in asked
    )
    assert sum("differs from earlier" in each.why for each in asked[10:]) > 15
    assert accuracy(predicted(project, tmp_path)) > 0.97
    [source] = project.status().sources
    assert (source.guesses, source.quality.judged) == (300, 40)
    assert source.quality.own.low > 0.85 > source.quality.student.estimate > 0.6
    project.remove_source("earlier")
    assert not project.status().sources
    assert accuracy(predicted(project, tmp_path)) < 0.85


def test_review_uses_the_guesses(project):
    wrong = next(text for text in TEXTS if not set(text.split()) & set(WORDS[TRUTH[text]].split()))
    project.add([{"text": text, "label": TRUTH[text]} for text in TEXTS[200:]])
    project.add([{"text": wrong, "label": SWAPPED[TRUTH[wrong]]}])
    project.add_guesses(rows_of(TRUTH))
    first = project.likely_mistakes()[0]
    assert (first.text, first.suggestion) == (wrong, TRUTH[wrong])


@pytest.mark.parametrize("source", ["random", "swapped"])
def test_a_bad_source_does_little_harm(source):
    drawn, scores = np.random.default_rng(0).choice(LABELS, len(TEXTS)).tolist(), []
    for guesses in [], drawn if source == "random" else [SWAPPED[label] for label in TRUTH.values()]:
        learner = Learner(TEXTS, LABELS, encoder="offline")
        learner.guess(source, dict(enumerate(guesses)))
        for index in range(40):
            learner.tell(index, TRUTH[TEXTS[index]])
        said = learner.suggest(range(40, 300))
        scores.append(accuracy({text: each.value for text, each in zip(TEXTS[40:], said, strict=True)}))
    assert scores[1] > scores[0] - 0.04


def test_rows_are_matched_by_id_or_text_and_misfits_abstain(make, tmp_path):
    project = make([{"id": f"t{at}", "text": text} for at, text in enumerate(TEXTS[:5])], labels=LABELS)
    (bare := tmp_path / "bare.csv").write_text("id,label\nt0,Billing\nt1,weather\nt9,account\n")
    done = project.add_guesses(bare)
    assert (done.source, done.guesses, done.abstentions) == ("bare", 1, 1)
    assert "line 4" in " ".join(done.notes)
    project.add_guesses([{"id": "t0", "text": f" {TEXTS[2]}", "label": "account"}], source="shifted")
    asked = {each.id: each.guesses for each in _all_asked(project)}
    assert (asked["t0"], asked["t1"], asked["t2"]) == ({"bare": "billing"}, {}, {"shifted": "account"})
    with pytest.raises(DreamlabelError, match="no guess about these texts"):
        project.add_guesses([{"text": "another", "label": "billing"}], source="none")
    assert [each.name for each in project.status(assess=False).sources] == ["bare", "shifted"]
    assert project.labels == LABELS


@pytest.mark.parametrize("format", ["csv", "label-studio", "prodigy"])
def test_peoples_answers_do_not_come_back_as_guesses(project, tmp_path, format):
    answer_questions(project, TRUTH, 20)
    project.export(file := tmp_path / "earlier.out", format, predict=True)
    answer_questions(project, TRUTH, 5)
    assert project.add_guesses(file, format=format).guesses == 275


def test_unknown_entity_labels_are_left_out_and_a_blank_row_takes_a_guess_back(make):
    project = make(["Ada left in May", "Bo stayed"], task="spans", labels=["PER"])
    first = {"text": "Ada left in May", "spans": [[0, 3, "PER"], [12, 15, "DATE"]]}
    project.add_guesses([first, {"text": "Bo stayed", "spans": [[0, 2, "PER"]]}])
    assert "'DATE'" in " ".join(project.add_guesses([first, {"text": "Bo stayed"}]).notes)
    assert {each.text: each.guesses for each in _all_asked(project)} == {
        "Ada left in May": {"guesses": [(0, 3, "PER")]},
        "Bo stayed": {},
    }


def test_one_language_model_is_asked_at_a_time_and_keeps_its_source(project):
    def meanwhile(_):
        with Project.open(project.folder) as other, pytest.raises(DreamlabelError, match="another command"):
            other.consult("small", base_url=server.url)

    project.add_guesses(rows_of(TRUTH), source="small")
    project.remove_source("small")
    with ChatServer(lambda asked: {"label": "billing"}) as server:
        assert project.consult("small", base_url=server.url, limit=3, announce=meanwhile).guesses == 3
        with pytest.raises(DreamlabelError, match="another model's"):
            project.consult("large", base_url=server.url, limit=5, source="small")
    assert len(server.asked) == 3


def _all_asked(project):
    project.configure(audit=0)
    return project.ask(50)


@pytest.mark.parametrize("format", ["jsonl", "label-studio", "prodigy", "conll", "csv"])
def test_predicted_rows_are_kept_as_guesses_in_each_format(make, tmp_path, format):
    first = make(["Ada met Bo", "Bo left Oslo", "Ada left"], task="spans", labels=["PER"])
    first.answer("item-1", [(0, 3, "PER"), (8, 10, "PER")])
    first.export(file := tmp_path / "earlier.out", format, predict=True)
    with Project.create(tmp_path / "second", "spans", ["PER"], encoder="offline") as second:
        second.add(file, format=format)
        assert len(second.answers()) == 1
        said = {each.text: each.guesses["earlier"] for each in _all_asked(second)}
    assert list(said.values()) == first.model().predict(list(said))
    assert len(said) == 2


def test_guesses_and_patterns_follow_the_labels_and_patterns_travel(project, tmp_path):
    (file := tmp_path / "words.csv").write_text(
        "pattern,label\n"
        + "".join(f"{word},{label}\n" for label in LABELS for word in WORDS[label].split())
        + "tulip,billing\n"
    )
    assert project.add_patterns(file).patterns == 31
    project.add_guesses(rows_of(TRUTH))
    answer_questions(project, TRUTH, 20, 10)
    project.rename_label("billing", "money")
    guessed = [label for each in project.ask(40) for label in each.guesses.values()]
    assert set(guessed) == {"money", "delivery", "account"}
    project.model().save(tmp_path / "model")
    with_patterns = Model.load(tmp_path / "model").predict_proba(["tulip", "hedge"])
    project.remove_source("words")
    without = project.model().predict_proba(["tulip", "hedge"])
    gains = with_patterns[:, 0] - without[:, 0]
    assert gains[0] > gains[1] + 0.1


@pytest.mark.parametrize("task", ["multilabel", "tags"])
def test_the_other_tasks_hear_guesses(make, tmp_path, task):
    def value(text):
        return [TRUTH[text]] if task == "multilabel" else [TRUTH[text]] * 6

    key = "labels" if task == "multilabel" else "tags"
    project = make(TEXTS[:120], task=task, labels=LABELS)
    project.add_guesses([{"text": text, key: value(text)} for text in TEXTS[:120]])
    answer_questions(project, {text: value(text) for text in TEXTS}, 30, 15)
    project.export(file := tmp_path / "all.jsonl", predict=True)
    rows = [row for row in map(json.loads, file.read_text().splitlines()) if row.get("predicted")]
    assert np.mean([row[key] == value(row["text"]) for row in rows]) > 0.9
    quality = project.status().sources[0].quality
    assert quality.own.estimate > max(0.85, quality.student.estimate)


def test_a_language_model_is_never_paid_twice_nor_shown_the_answer_that_it_is_scored_on(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    answer_questions(project, TRUTH, 12)
    told = []

    def reply(asked):
        if len(server.asked) > 10 and not told[1:]:
            return failure(401)
        return {"label": "weather" if "invoice" in asked.text else TRUTH[asked.text]}

    with ChatServer(reply) as server:
        options = {"base_url": server.url, "limit": 40, "announce": told.append}
        with pytest.raises(DreamlabelError):
            project.consult("small", **options)
        [first] = project.status(assess=False).sources
        paid = first.guesses + first.abstentions
        del server.asked[:]
        done = project.consult("small", **options)
        assert paid > 0 and len(server.asked) == 40 - paid == done.guesses + done.abstentions
        assert told[1].startswith(f"Sending {40 - paid} texts") and "127.0.0.1" in told[1]
        assert all(asked.examples and asked.text not in str(asked.examples) for asked in server.asked)
        project.remove_source("small")
        assert project.consult("small", **options).guesses == 0
        project.status()
        assert len(server.asked) == 40 - paid
    [source] = project.status().sources
    assert source.guesses + source.abstentions == 40 and source.abstentions
    assert not any(b"very-secret" in file.read_bytes() for file in project.folder.glob("*.*"))


@pytest.mark.parametrize("task", ["classify", "multilabel", "spans"])
def test_a_label_that_was_added_later_does_not_count_against_a_source(make, tmp_path, task):
    """It is right wherever it could be, and a third of the texts have the new label."""
    truth = texts_about(LABELS, 120, muddled=0)
    key = {"classify": "label", "multilabel": "labels", "spans": "spans"}[task]

    def value(text, label):
        word = next(word for word in text.split() if word in WORDS[truth[text]].split())
        span = (text.index(word), text.index(word) + len(word), label)
        return {"classify": label, "multilabel": [label], "spans": [span]}[task]

    project = make(list(truth), task=task, labels=LABELS[:2])
    said = {text: "billing" if label == "account" else label for text, label in truth.items()}
    project.add_guesses([{"text": text, key: value(text, label)} for text, label in said.items()])
    (file := tmp_path / "words.csv").write_text("phrase,label\nzebra,billing\n")
    project.add_patterns(file)
    project.ask(1)
    project.add_label("account")
    answers = {text: value(text, label) for text, label in truth.items()}
    for at, text in enumerate(list(truth)[:60], 1):
        project.answer(f"item-{at}", answers[text])
    fair = sum(label != "account" for label in list(truth.values())[:60])
    with Project.open(project.folder) as reopened:
        for each in project, reopened:
            guesses, words = each.status().sources
            assert guesses.quality.judged == fair and guesses.quality.own.estimate > 0.85
            assert task == "classify" or words.quality.judged == fair
            each.describe_label("billing", "Money")  # so that the other one assesses afresh
