import os
import shutil

import pytest

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.encoders import cached, check_encoder_name, load_encoder


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("Offline", "offline"),
        ("all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"),
        ("bert-base-multilingual-cased", "google-bert/bert-base-multilingual-cased"),
        ("someone/model_v1.5", "someone/model_v1.5"),
    ],
)
def test_names_are_stored_in_full(given, stored):
    assert check_encoder_name(given) == stored


@pytest.mark.parametrize(
    "name",
    ["", "a b", "a/b/c", "a--b", "a/", "x" * 5000, "a\0", "a\n", None, "./gone", "~nobody0/x", "/gone"],
)
def test_malformed_names_and_missing_paths_are_refused(name):
    with pytest.raises(DreamlabelError, match="--encoder offline"):
        check_encoder_name(name)


def test_a_folder_is_stored_by_its_absolute_path(own_bert, monkeypatch):
    monkeypatch.chdir(own_bert.parent)
    assert check_encoder_name("model") == check_encoder_name(own_bert) == str(own_bert.resolve())
    assert load_encoder("model", by_word=False, revision="a" * 40).name == "model"


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_folder_must_hold_a_whole_model(own_bert, file):
    (own_bert / file).rename(own_bert / "pytorch_model.bin")
    with pytest.raises(DreamlabelError, match=f"no {file}"):
        check_encoder_name(str(own_bert))


def test_a_folder_revision_follows_the_model_files_alone(bert, own_bert, passages):
    (own_bert / "README.md").write_text("notes")
    early = load_encoder(
        str(own_bert), by_word=False, revision=load_encoder(str(bert), by_word=False).revision
    )
    weights = own_bert / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"1234")
    with pytest.raises(DreamlabelError, match="have changed"):
        load_encoder(str(own_bert), by_word=False, revision=early.revision)
    with pytest.raises(DreamlabelError, match="have changed"):
        early.encode(passages("a"))
    shutil.rmtree(own_bert)
    with pytest.raises(DreamlabelError, match="no folder"):
        load_encoder(str(own_bert), by_word=False, revision=early.revision)


def test_heavy_libraries_wait_for_a_text_that_is_not_cached(bert, passages, python):
    cached(load_encoder(str(bert), by_word=False)).encode(passages("seen before"))
    code = """
import sys
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cached, load_encoder
for name in "offline", sys.argv[1]:
    cached(load_encoder(name, by_word=False)).encode([Passage("seen before")])
load_encoder("someone/model", by_word=True, revision="a" * 40)
print({"torch", "transformers", "sklearn", "numba", "huggingface_hub"} & set(sys.modules))
"""
    assert python(code, bert, env=os.environ).stdout == "set()\n"
