"""Marks that begin or end inside a word are learnt, and travel with the model."""

import json
import random
import subprocess
import sys

import pytest

from dreamlabel import Learner, Model, Project
from dreamlabel.core.edges import Edges
from dreamlabel.core.items import Answer, Passage, Span
from dreamlabel.core.words import split_words
from dreamlabel.models.model import parts_of
from dreamlabel.students.edge_fit import fit_edges, lessons_in

LABELS = ["LOC", "CUR", "SUM"]
# The words before, what is attached to the name on each side, and the words after.
FRAMES = {
    "korean": [("그는 어제 ", "", end, " 왔다") for end in ("에서", "까지", "부터", "")],
    "arabic": [("سافر الوزير ", start, "", " أمس") for start in ("ل", "و", "")],
    "turkish": [("Dün akşam ", "", end, " kaldı") for end in ("'da", "'dan", "'ya", "")],
}
# The last two of each are in no answer.
PLACES = {
    "korean": "서울 부산 대구 인천 광주 대전 울산 수원 제주 포항 강릉 춘천",
    "arabic": "باريس دمشق تونس جدة عمان مسقط صنعاء حلب طنجة روما مدريد جنيف",
    "turkish": "İstanbul Ankara Bursa Adana Konya Samsun Trabzon Malatya Van Urfa Antalya Erzurum",
}


def examples(is_new):
    """Texts with their marks."""
    rng, found = random.Random(is_new), []
    for language, frames in FRAMES.items():
        places = PLACES[language].split()
        for place in places[-2:] if is_new else places[:-2]:
            for before, start, end, after in frames if is_new else rng.sample(frames, 2):
                at = len(before + start)
                found.append((before + start + place + end + after, [(at, at + len(place), "LOC")]))
    for currency in ["USD", "NOK"] if is_new else ["USD", "EUR", "GBP", "CHF", "JPY"] * 2:
        amount = str(rng.randrange(10, 3000))
        found.append((f"It cost {currency}{amount} then", [(8, 11, "CUR"), (11, 11 + len(amount), "SUM")]))
    return [text for text, _ in found], [marks for _, marks in found]


(TEXTS, MARKS), (NEW_TEXTS, NEW_MARKS) = examples(False), examples(True)


def learner_of(texts, marks, **options):
    learner = Learner(texts, LABELS, task="spans", strategy="margin", **options)
    for index, own in enumerate(marks):
        learner.tell(index, own)
    return learner


@pytest.fixture(scope="module")
def learner():
    return learner_of(TEXTS + NEW_TEXTS, MARKS, encoder="offline")


def test_new_names_lose_their_particles(learner):
    assert learner.predict(NEW_TEXTS) == NEW_MARKS
    suggested = learner.suggest(range(len(TEXTS), len(learner)))
    assert [each.value for each in suggested] == NEW_MARKS
    for each in suggested:
        assert len(each.span_confidences) == len(each.value)
        assert 0 < each.confidence <= min(each.span_confidences) < 1


def test_a_saved_model_and_one_that_starts_from_it_keep_the_edges(learner, tmp_path):
    learner.model().save(tmp_path)
    assert Model.load(tmp_path).predict(NEW_TEXTS) == NEW_MARKS
    assert learner_of(NEW_TEXTS, [], model=tmp_path).predict(NEW_TEXTS) == NEW_MARKS


def test_a_package_cuts_words_as_its_model_does(learner, tmp_path):
    texts, model = [*NEW_TEXTS, ".\n\n".join(NEW_TEXTS * 3)], learner.model()
    model.package(tmp_path)
    script = (
        "import runpy, sys; sys.modules['dreamlabel'] = None; runpy.run_path('predict.py', None, '__main__')"
    )
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    printed = subprocess.check_output([sys.executable, "-c", script], input=lines, cwd=tmp_path)
    for row, each in zip(
        map(json.loads, printed.splitlines()), model.predict_with_confidence(texts), strict=True
    ):
        assert [(span["start"], span["end"], span["label"]) for span in row["spans"]] == each.value
        assert [span["confidence"] for span in row["spans"]] == pytest.approx(each.span_confidences, abs=2e-3)
        assert row["confidence"] == pytest.approx(each.confidence, abs=2e-3)

    learner_of(["in Oslo"], [[(3, 7, "LOC")]], encoder="offline").model().package(tmp_path)
    assert not list(tmp_path.glob("edges.*"))


def test_a_project_learns_them(tmp_path):
    with Project.create(tmp_path / "p", task="spans", labels=LABELS, encoder="offline") as project:
        project.add([{"id": str(at), "text": text} for at, text in enumerate(TEXTS)])
        for at, marks in enumerate(MARKS):
            project.answer(str(at), marks)
        assert project.model().predict(NEW_TEXTS) == NEW_MARKS


def test_the_quality_figure_credits_edges_that_can_be_learnt_and_no_others():
    rng = random.Random(0)
    arbitrary = [[(marks[0][0], marks[0][0] + rng.randint(1, 2), "LOC")] for marks in MARKS]
    regular, chance = (
        learner_of(TEXTS, marks, encoder="offline").assess().quality.estimate for marks in (MARKS, arbitrary)
    )
    assert regular > 0.85 and chance < 0.7


def test_marks_of_whole_words_leave_nothing_to_learn():
    learner = learner_of(["in New York", "to Oslo"], [[(3, 11, "LOC")], [(3, 7, "LOC")]], encoder="offline")
    assert not parts_of(learner.model()).decision.edges


def test_refined_marks_are_in_order_and_within_the_words_of_their_entities():
    rng = random.Random(0)

    def drawn():
        text = "".join(rng.choices("ab1\u0301'서 ", k=30)).strip()
        return Passage(text, split_words(text))

    def marks_in(passage):
        edges = sorted(rng.sample(range(len(passage.text) + 1), 6))
        return [Span(*edges[at : at + 2], rng.choice(LABELS)) for at in range(0, 5, rng.choice([1, 2]))]

    passages = [drawn() for _ in range(200)]
    lessons = [each for passage in passages[:20] for each in lessons_in(Answer(marks_in(passage)), passage)]
    edges, cut = fit_edges(lessons, LABELS, Edges()), 0
    for text, words in ((passage.text, passage.words) for passage in passages):
        spans = [(*word, rng.choice(LABELS)) for word in words]
        marks = edges.marks(text, words, spans, LABELS)
        bounds = [edge for mark in marks for edge in mark[:2]]
        assert bounds == sorted(bounds) and all(
            mark.start < mark.end and 0 < mark.chance <= 1 for mark in marks
        )
        assert all(spans[mark.source][0] < mark.end <= spans[mark.source][1] for mark in marks)
        cut += [mark[:3] for mark in marks] != spans
    assert cut > 50
