"""Our vectors beside those of sentence-transformers, and the recipe that came before."""

import json
import shutil

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from dreamlabel import DreamlabelError, Model, Project
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cached, folders, load_encoder
from dreamlabel.encoders.defaults import E5, ENGLISH_DOCUMENTS, OTHER_DOCUMENTS
from dreamlabel.encoders.revision import Revision
from dreamlabel.models.model import parts_of

pytestmark = pytest.mark.usefixtures("float32")

TEXTS = ["Ana left", "ok", "Is it late, Bo?", "é 12"]
POOLINGS = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
PROMPTED = {"prompts": {"topic": "Topic: ", "other": "no "}, "default_prompt_name": "topic"}
LAYERS = {
    "dense": lambda: [modules.Dense(16, 5)],
    "linear": lambda: [modules.Dense(16, 5, bias=False, activation_function=torch.nn.Identity())],
    "norm first": lambda: [modules.Normalize(), modules.Dense(16, 24, activation_function=torch.nn.GELU())],
    "several": lambda: [modules.Dense(16, 8), modules.Dropout(), modules.LayerNorm(8), modules.Dense(8, 4)],
    "residual": lambda: [modules.Dense(16, 16, use_residual=True), modules.Dense(16, 7, use_residual=True)],
}


@pytest.fixture
def save(bert, tmp_path):
    """A folder as that library writes it."""

    def save(pooling="mean", layers=list, *, include_prompt=True, base=bert, name="model", **prompts):
        with torch.random.fork_rng():
            torch.manual_seed(0)
            later = layers()
            for weights in (each for layer in later for each in layer.parameters()):
                torch.nn.init.normal_(weights, std=0.3)
        first = [modules.Transformer(str(base)), modules.Pooling(16, pooling, include_prompt=include_prompt)]
        whole = SentenceTransformer(modules=[*first, *later], device="cpu", **prompts)
        whole.save(str(tmp_path / name), create_model_card=False)
        return tmp_path / name

    return save


def ours(name, texts=TEXTS, revision=None):
    encoder = cached(load_encoder(str(name), by_word=False, revision=revision))
    return encoder.encode(list(map(Passage, texts))).values.astype(float)


def theirs(name, texts=TEXTS, **options):
    found = (
        SentenceTransformer(str(name), device="cpu")
        .float()
        .encode(texts, normalize_embeddings=True, **options)
    )
    return pytest.approx(found, abs=1e-3)


def edit(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))


def first_recipe(folder):
    return folders.digest(folder, 1, expected=None)


@pytest.mark.parametrize("pooling", [*POOLINGS, ("mean", "cls")], ids=str)
@pytest.mark.parametrize("include_prompt", [True, False])
def test_every_pooling_with_a_prompt(pooling, include_prompt, save):
    folder = save(pooling, include_prompt=include_prompt, **PROMPTED)
    assert ours(folder) == theirs(folder) and ours(folder) != theirs(folder, prompt="")


@pytest.mark.parametrize("family", ["roberta", "modernbert"])
@pytest.mark.parametrize("include_prompt", [True, False])
def test_a_prompt_in_byte_level_pieces(family, include_prompt, save, request):
    base = request.getfixturevalue(family)
    folder = save(base=base, include_prompt=include_prompt, prompts={"a": "Topic:"}, default_prompt_name="a")
    assert ours(folder) == theirs(folder)


def test_without_a_prompt_nothing_is_left_out_of_the_pooling(save):
    folder = save(include_prompt=False, prompts={"query": "Find: "})
    assert ours(folder) == theirs(folder)


def test_the_prompt_for_classification_stands_in_for_a_default(save):
    folder = save(prompts={"query": "Find: ", "Classification": "Sort: "})
    assert ours(folder) == theirs(folder, prompt="Sort: ")


def test_each_window_of_a_long_text_has_the_prompt(save):
    folder, halves = save(layers=lambda: [modules.Normalize()], **PROMPTED), ["abc " * 6, "de " * 9]
    [whole], mean = ours(folder, ["".join(halves)]), ours(folder, halves).mean(axis=0)
    assert whole == pytest.approx(mean / np.linalg.norm(mean), abs=1e-3)


@pytest.mark.parametrize("layers", LAYERS)
def test_the_layers_after_the_pooling(layers, save):
    folder = save(layers=LAYERS[layers])
    assert ours(folder) == theirs(folder)


def test_words_get_neither_prompt_nor_layers(save, bert, passages):
    plain, dressed = (
        load_encoder(str(folder), by_word=True).encode(passages(*TEXTS)).values
        for folder in (bert, save(layers=LAYERS["dense"], **PROMPTED))
    )
    assert np.array_equal(plain, dressed)


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("intfloat/e5-small-v2", "e5"),
        ("intfloat/multilingual-e5-base", "e5"),
        ("intfloat/multilingual-e5-large-instruct", "e5-instruct"),
        ("/models/My_E5_Small", "e5"),
        ("someone/base5-small", ""),
        ("/models/3e5/bert-base", ""),
    ],
)
def test_the_e5_family_is_known_by_its_name(name, family):
    revision = Revision.new("abc", name)
    assert revision.family == family and Revision.parse(str(revision)) == revision


def test_an_e5_folder_keeps_its_prefix_under_any_later_name_unless_it_has_a_prompt(save, tmp_path):
    folder = save(name="e5-small-mine")
    revision, expected = load_encoder(str(folder), by_word=False).revision, theirs(folder, prompt="query: ")
    assert ours(folder) == expected
    assert ours(folder.rename(tmp_path / "renamed"), revision=revision) == expected
    prompted = save(name="e5-base-mine", **PROMPTED)
    assert ours(prompted) == theirs(prompted)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: (folder / "2_Dense/model.safetensors").unlink(), "2_Dense has no model.safetensors"),
        (lambda folder: (folder / "2_Dense/model.safetensors").write_bytes(b"cut"), "does not load"),
        (lambda folder: shutil.rmtree(folder / "2_Dense"), "2_Dense has no model.safetensors"),
        (
            lambda folder: edit(
                folder / "2_Dense/config.json", lambda old: old | {"activation_function": "a.B"}
            ),
            "activation a.B is not one of torch's",
        ),
        (
            lambda folder: edit(
                folder / "modules.json", lambda old: [*old, {"type": "own.Mix", "path": "3"}]
            ),
            "module own.Mix is not one that dreamlabel can apply",
        ),
        (
            lambda folder: edit(
                folder / "1_Pooling/config.json", lambda old: old | {"pooling_mode": "median"}
            ),
            "pooling mode 'median' is unknown",
        ),
    ],
)
def test_a_layer_that_cannot_be_applied_is_refused_not_skipped(harm, message, save):
    harm(folder := save(layers=LAYERS["dense"]))
    with pytest.raises(DreamlabelError, match=message):
        ours(folder)


@pytest.mark.parametrize("file", ["config_sentence_transformers.json", "2_Dense/config.json"])
def test_only_the_second_recipe_minds_a_changed_prompt_or_layer(file, save):
    folder = save(layers=LAYERS["dense"], **PROMPTED)
    first, second = first_recipe(folder), load_encoder(str(folder), by_word=False).revision
    edit(folder / file, lambda old: old | {"changed": True})
    assert load_encoder(str(folder), by_word=False, revision=first).revision == first
    with pytest.raises(DreamlabelError, match="have changed"):
        ours(folder, revision=second)


def test_the_first_recipe_has_no_prompt_and_no_layers(save, bert):
    folder = save(layers=LAYERS["dense"], include_prompt=False, name="e5-small", **PROMPTED)
    assert ours(folder) == theirs(folder)  # so the cache holds the second recipe's
    assert ours(folder, revision=first_recipe(folder)) == theirs(bert)


def test_the_first_recipe_splits_each_word_alone(modernbert):
    """It is wrong for this tokenizer, but stored weights were fitted to it."""
    pieces = load_encoder(str(modernbert), by_word=True, revision=first_recipe(modernbert)).network().pieces
    assert pieces.tokenizer.decode(pieces.of_words(["The", "court"]).values.tolist()) == "Thecourt"


def test_a_project_of_the_first_recipe_keeps_it_and_so_do_its_models(save, tmp_path):
    folder = save(layers=LAYERS["dense"], **PROMPTED)
    with Project.create(tmp_path / "p", labels=["a", "b"], encoder=str(folder)) as project:
        project._store.settings.revision = first_recipe(folder)
    with Project.open(tmp_path / "p") as project:
        project.add([{"text": text, "label": label} for text, label in zip(TEXTS, "abab", strict=True)])
        (model := project.model()).save(tmp_path / "saved")
    assert (parts_of(model).revision, parts_of(model).dimension) == (first_recipe(folder), 16)
    shutil.rmtree(folder)
    assert Model.load(tmp_path / "saved").predict_proba(TEXTS) == pytest.approx(model.predict_proba(TEXTS))


@pytest.mark.parametrize("stored", ["abc:3", "abc:2:e6"])
def test_a_later_recipe_is_refused(stored):
    with pytest.raises(DreamlabelError, match="newer dreamlabel"):
        load_encoder("someone/model", by_word=False, revision=stored)


@pytest.mark.hub
@pytest.mark.parametrize("name", sorted({E5, ENGLISH_DOCUMENTS, OTHER_DOCUMENTS}))
def test_the_default_models_for_documents(name, monkeypatch):
    texts = ["Ana Ruiz flew from Zürich to Oslo on 3 May, and the airline lost her bag.", "¿Dónde está?"]
    expected = theirs(name, texts, prompt="query: " if "e5-" in name else None)
    assert ours(name, texts) == expected
    monkeypatch.delenv("DREAMLABEL_PRECISION")
    assert (ours(name, texts) * expected.expected).sum(axis=1).min() > 0.998
