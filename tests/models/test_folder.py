"""What format 2 added to a saved model: the decision, the card, a tuning, and copies of local encoders."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest
from safetensors.numpy import load_file, save

from dreamlabel import DreamlabelError, Learner, Model
from dreamlabel.models import folder as folders
from dreamlabel.models.card import Card
from dreamlabel.models.folder import model_from_bytes, model_to_bytes, write_model
from dreamlabel.models.model import parts_of
from dreamlabel.models.parts import Tuning

SHIFTED = "model.encoder.layer.0.output.dense.bias"


@pytest.fixture(scope="module")
def teach(examples):
    def teach(encoder, task="classify"):
        labels, texts, answers = examples[task]
        learner = Learner(texts[:14], labels, task=task, encoder=str(encoder), strategy="margin")
        for index in range(12):
            learner.tell(index, answers[index])
        return learner.model()

    return teach


@pytest.fixture
def texts(examples):
    return examples["classify"][1][20:26]


@pytest.fixture(scope="module")
def tuned(teach, bert):
    """The parts of a model whose second encoder has one shifted weight."""
    parts = parts_of(teach(f"offline+{bert}"))
    student = parts.student.with_tensors({"weights": 2 * parts.student.tensors()["weights"]})
    lifts = np.arange(len(parts.labels)) / 4
    tuning = Tuning([{}, {SHIFTED: np.linspace(-1, 1, 16, dtype=np.float16)}], student)
    return replace(parts, tuning=tuning, decision=replace(parts.decision, lifts=lifts))


def rewrite(folder, tensors=dict, **changes):
    """With true checksums, as a faulty program would. None removes a tensor."""
    stored = load_file(folder / "weights.safetensors")
    stored |= tensors(stored)
    weights = save({name: tensor for name, tensor in stored.items() if tensor is not None})
    settings = json.loads((folder / "model.json").read_text("utf-8")) | changes
    del settings["settings_sha256"]
    settings["weights_sha256"] = sha256(weights).hexdigest()
    (folder / "weights.safetensors").write_bytes(weights)
    (folder / "model.json").write_text(json.dumps(settings | {"settings_sha256": folders._digest(settings)}))


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("task", ["classify", "multilabel", "spans", "tags"])
def test_confidences_and_the_card_survive_saving(task, taught, examples, tmp_path):
    (model := taught(task, count=20).model()).save(tmp_path)
    opened, texts = Model.load(tmp_path), examples[task][1][15:30]
    assert opened.predict_with_confidence(texts) == model.predict_with_confidence(texts)
    assert opened.card == model.card == (tmp_path / "card.md").read_text("utf-8")
    assert "on 20 answers, with the encoder offline." in model.card and "On 20 answers that" in model.card
    assert all(f"| {label} |" in model.card for label in model.labels)


def test_the_card_counts_uses_and_keeps_markup_out_of_its_table():
    learner = Learner(["a", "b", "c"], ["x|y", "<b>", "unused"], encoder="offline", strategy="random")
    for index, label in enumerate(["x|y", "x|y", "<b>"]):
        learner.tell(index, label)
    card = learner.model().card
    assert card.endswith("| x\\|y | 2 |\n| \\<b\\> | 1 |\n| unused | 0 |\n") and "Not estimated" in card


def test_a_tuning_is_stored_whole_and_changes_the_vectors(tuned, texts, tmp_path):
    write_model(tmp_path / "tuned", model_from_bytes(model_to_bytes(tuned)))
    write_model(tmp_path / "unshifted", replace(tuned, tuning=replace(tuned.tuning, shifts=[{}, {}])))
    model, unshifted = Model.load(tmp_path / "tuned"), Model.load(tmp_path / "unshifted")
    assert model.is_tuned and model_to_bytes(parts_of(model)) == model_to_bytes(tuned)
    assert np.abs(model.predict_proba(texts) - unshifted.predict_proba(texts)).max() > 0.01


def test_a_warm_start_takes_the_quick_model_of_a_tuned_one(tuned, texts, tmp_path):
    write_model(tmp_path / "tuned", tuned)
    write_model(tmp_path / "quick", tuned.quick())
    learner = Learner(texts, tuned.labels, model=tmp_path / "tuned", strategy="margin")
    assert learner.predict_proba(texts) == pytest.approx(
        Model.load(tmp_path / "quick").predict_proba(texts), abs=1e-5
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda old: {"decision.lifts": old["decision.lifts"][1:]},
        lambda old: {"decision.lifts": old["decision.lifts"] + 100},
        lambda old: {"decision.whole": np.ones(3)},
        lambda old: {"decision.entity": np.full(2, np.nan)},
        lambda old: {"decision.whole": None},
        lambda old: {"tuned.weights": old["tuned.weights"][1:]},
        lambda old: {"tuned.weights": None},
        lambda old: {f"shift1.{SHIFTED}": np.full(16, np.inf)},
        lambda old: {f"shift1.{SHIFTED}": np.ones(15)},
        lambda old: {"shift1.model.nothing": np.ones(16)},
        lambda old: {f"shift2.{SHIFTED}": np.ones(16)},
    ],
)
def test_weights_that_do_not_fit_are_refused(change, tuned, texts, tmp_path):
    write_model(tmp_path, tuned)
    rewrite(tmp_path, change)
    with pytest.raises(DreamlabelError, match=r"Train it again|tuned weights do not fit"):
        Model.load(tmp_path).predict(texts)


@pytest.mark.parametrize("card", ["good", [1], {"answers": 3}, vars(Card(3, [1], []))], ids=str)
def test_a_card_that_does_not_fit_is_refused(card, tuned, tmp_path):
    write_model(tmp_path, tuned)
    rewrite(tmp_path, card=card)
    with pytest.raises(DreamlabelError, match="again"):
        Model.load(tmp_path)


def test_the_card_file_is_only_for_people(tuned, tmp_path):
    write_model(tmp_path, tuned)
    card = (tmp_path / "card.md").read_text("utf-8")
    (tmp_path / "card.md").unlink()
    assert Model.load(tmp_path).card == card
    assert "offline joined to bert" in card and str(tmp_path.parent) not in card


def test_the_copy_stands_in_when_the_original_has_changed(teach, own_bert, texts, tmp_path):
    (own_bert / "notes.txt").write_text("private")
    (model := teach(own_bert)).save(saved := tmp_path / "saved")
    assert not list(saved.rglob("notes.txt"))
    (own_bert / "modules.json").write_text("[]")
    assert np.array_equal(Model.load(saved).predict_proba(texts), model.predict_proba(texts))
    with pytest.raises(DreamlabelError, match="have changed"):
        model.save(tmp_path / "again")
    assert not (tmp_path / "again").exists()


def test_a_model_that_reads_its_copy_can_be_saved_over_itself_and_elsewhere(teach, own_bert, texts, tmp_path):
    (model := teach(own_bert)).save(saved := tmp_path / "saved")
    shutil.rmtree(own_bert)
    Model.load(saved).save(saved)
    Model.load(saved).save(tmp_path / "other")
    shutil.rmtree(saved)
    assert np.array_equal(Model.load(tmp_path / "other").predict_proba(texts), model.predict_proba(texts))


def test_a_damaged_copy_is_refused(teach, own_bert, tmp_path):
    teach(own_bert).save(saved := tmp_path / "saved")
    shutil.rmtree(own_bert)
    next(saved.rglob("model.safetensors")).write_bytes(b"cut")
    with pytest.raises(DreamlabelError, match="have changed"):
        Model.load(saved)


def test_a_new_model_drops_the_earlier_ones_copies_and_nothing_else(teach, taught, bert, tmp_path):
    teach(bert).save(tmp_path)
    (tmp_path / "encoders/mine").mkdir()
    taught("classify", count=10).model().save(tmp_path)
    assert [path.name for path in (tmp_path / "encoders").iterdir()] == ["mine"]


def test_ctrl_c_while_copying_leaves_the_earlier_model_whole(teach, taught, bert, tmp_path, monkeypatch):
    def interrupt(source, draft):
        draft.write_bytes(b"half")
        raise KeyboardInterrupt

    taught("classify", count=10).model().save(tmp_path)
    before, model = files_in(tmp_path), teach(bert)
    monkeypatch.setattr(shutil, "copyfile", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(tmp_path)
    assert files_in(tmp_path) == before and not (tmp_path / "encoders").exists()
