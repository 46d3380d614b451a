"""A package beside the model that it was made from."""

import json
from dataclasses import replace

import numpy as np
import pytest
import tiny_models
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from dreamlabel import Learner, Model
from dreamlabel.core.tasks import get_task_with_scheme
from dreamlabel.encoders.joined import parts_of
from dreamlabel.models.model import predictor_of
from dreamlabel.models.package.predict import ANSWER_KEYS, Predictor
from dreamlabel.models.parts import Tuning
from dreamlabel.numerics.calibration import Calibration
from dreamlabel.students.base import Syllabus
from dreamlabel.students.decision import Decision

ODD = [
    "a",
    "[SEP] <s> \u200b",
    "Ｆｕｌｌ Straße 明天的会议 ภาษาไทย 👩\u200d👧",
    "x" * 300,
    ["New York", "!"],
]


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setenv("DREAMLABEL_PRECISION", "float32")


@pytest.fixture
def teach(examples):
    def teach(task, encoder, student=None, unused=()):
        labels, texts, answers = examples[task]
        options = {"task": task, "student": student, "encoder": str(encoder), "strategy": "margin"}
        learner = Learner(texts, [*labels, *unused], **options)
        for index in range(30):
            learner.tell(index, answers[index])
        return learner.model()

    return teach


def changed(model, **changes):
    predictor = predictor_of(model)
    return Model(replace(predictor, parts=replace(predictor.parts, **changes)))


def tuned(model, rng):
    """Random changes to the first encoder's weights and to the student stand for tuning."""
    first, *others = parts_of(predictor_of(model).encoder)
    shifts = {
        name: rng.normal(0, 0.05, each.shape).astype("f") for name, each in first.network().named_parameters()
    }
    student = predictor_of(model).parts.student
    other = student.with_tensors({"weights": 2 * student.tensors()["weights"]})
    return changed(model, tuning=Tuning([shifts, *({} for _ in others)], other))


@pytest.fixture
def check(examples, tmp_path):
    def check(model):
        """With lifts and calibrations that change something, on new, odd and long texts."""
        is_document = model.task in ("classify", "multilabel")
        lifts = np.linspace(0, 1.5 * is_document, len(model.labels))
        calibrations = Calibration(np.array([0.4, 0.7])), Calibration(np.array([-0.3, 1.2]))
        model = changed(model, decision=Decision(lifts, *calibrations))
        sentences = examples["classify" if is_document else "spans"][1]
        texts = [*sentences[25:], *ODD, " ".join(sentences)]
        model.package(tmp_path / "package")
        given = [text if isinstance(text, str) else {"tokens": text} for text in texts]
        rows = Predictor(tmp_path / "package", threads=2).predict(given)
        expected = model.predict_with_confidence(texts)
        assert len({str(each.value) for each in expected}) > 2
        for row, each in zip(rows, expected, strict=True):
            value = row[ANSWER_KEYS[model.task]]
            if model.task == "spans":
                assert [span["confidence"] for span in value] == pytest.approx(
                    each.span_confidences, abs=5e-3
                )
                value = [(span["start"], span["end"], span["label"]) for span in value]
            assert value == each.value
            assert row["confidence"] == pytest.approx(each.confidence, abs=5e-3)
        return tmp_path / "package"

    return check


@pytest.mark.parametrize(
    ("task", "encoder", "student"),
    [
        ("classify", "offline", None),
        ("classify", "words", "logistic"),
        ("classify", "offline", LinearDiscriminantAnalysis()),
        ("multilabel", "words+offline", None),
        ("multilabel", "offline", "logistic"),
        ("spans", "offline", None),
        ("tags", "words", None),
    ],
    ids=str,
)
def test_every_task_and_student(teach, check, task, encoder, student):
    check(teach(task, encoder, student, unused=["unused"]))


def test_entities_with_io_tags(teach, check):
    model = teach("spans", "offline")
    parts, task = predictor_of(model).parts, get_task_with_scheme("spans:io")
    blank = parts.kind.untrained(Syllabus(task, parts.labels, parts.dimension))
    bio = parts.student.weights
    weights = np.zeros_like(blank.weights)
    weights[: parts.dimension + 1, 0] = bio[: parts.dimension + 1, 0]
    weights[: parts.dimension + 1, 1:] = bio[: parts.dimension + 1, 1::2] + bio[: parts.dimension + 1, 2::2]
    check(changed(model, task="spans:io", student=blank.with_tensors({"weights": weights})))


def test_a_tuned_encoder_with_a_prompt_pooling_and_a_dense_layer(teach, check, bert, tmp_path, rng):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    with torch.random.fork_rng():
        torch.manual_seed(0)
        pooling = modules.Pooling(16, ("weightedmean", "max", "mean_sqrt_len_tokens"), include_prompt=False)
        layers = [modules.Transformer(str(bert)), pooling, modules.Dense(48, 24)]
    prompts = {"prompts": {"topic": "Topic: "}, "default_prompt_name": "topic"}
    whole = SentenceTransformer(modules=layers, device="cpu", **prompts)
    whole.save(str(tmp_path / "encoder"), create_model_card=False)
    folder = check(tuned(teach("classify", f"{tmp_path / 'encoder'}+words"), rng))
    assert b"MultiHeadAttention" in (folder / "encoder-1.onnx").read_bytes()
    for file in folder.iterdir():
        assert b"site-packages" not in file.read_bytes() and bytes(tmp_path) not in file.read_bytes(), file

    teach("classify", "offline").package(folder)
    assert not list(folder.glob("encoder-*"))


def test_words_in_overlapping_windows(teach, check, tmp_path, rng):
    check(tuned(teach("spans", f"{tiny_models.roberta(tmp_path / 'encoder')}+offline"), rng))


def test_an_encoder_whose_attention_has_a_mask(teach, check, tmp_path):
    config = tiny_models.modernbert(tmp_path / "encoder") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"local_attention": 8}))
    check(teach("classify", config.parent))
