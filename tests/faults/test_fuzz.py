"""A short run of fuzzing.py, and the cases that long runs found."""

import json
import zlib
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load, save

from dreamlabel import DreamlabelError, Model, Project


@pytest.mark.parametrize(
    ("target", "cases"),
    [
        ("files", 150),
        ("binary-files", 40),
        ("strategies", 40),
        ("policies", 60),
        ("paper-policies", 20),
        ("models", 40),
        ("other-models", 300),
        ("requests", 80),
    ],
)
def test_mutated_input_gives_a_result_or_a_refusal(target, cases, python):
    ending = python(f"import fuzzing; fuzzing.fuzz({target!r}, range({cases}))")
    assert (ending.code, ending.err) == (0, "")
    taken, refused = map(int, ending.out.split())
    assert taken and refused and taken + refused == cases


def test_a_workbook_that_lacks_a_byte_is_refused(folder):
    with Project.open(folder) as project:
        project.export(path := Path("out.xlsx"))
        path.write_bytes(path.read_bytes()[:100] + path.read_bytes()[101:])
        with pytest.raises(DreamlabelError, match=r"out\.xlsx: the file is damaged"):
            project.add(path)


def test_a_docbin_that_lacks_a_labels_string_is_refused():
    with Project.create("p", "spans", encoder="offline") as project:
        project.add([{"text": "Ana left", "spans": [{"start": 0, "end": 3, "label": "person"}]}])
        project.export(path := Path("out.spacy"))
        path.write_bytes(zlib.compress(zlib.decompress(path.read_bytes()).replace(b"person", b"parson")))
        with pytest.raises(DreamlabelError, match="not a whole spaCy DocBin"):
            project.add(path)


def test_a_share_too_large_for_a_float_is_refused(folder):
    with Project.open(folder) as project, pytest.raises(DreamlabelError, match="from 0 to 1"):
        project.configure(audit=10**400)


def test_a_model_that_is_wrong_behind_right_checksums_is_refused(folder):
    with Project.open(folder) as project:
        project.model().save("model")
    good, content = (
        json.loads(Path("model/model.json").read_text()),
        Path("model/weights.safetensors").read_bytes(),
    )
    del good["settings_sha256"]

    def rewrite(change, weights):
        settings = good | change | {"weights_sha256": sha256(weights).hexdigest()}
        settings["settings_sha256"] = sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
        Path("model/model.json").write_text(json.dumps(settings))
        Path("model/weights.safetensors").write_bytes(weights)

    tensors = load(content)
    wrong = [
        ({name: value}, content) for name, value in [("encoder", []), ("revision", 1), ("length", 1e308)]
    ]
    wrong += [({"length": 10**400}, content)]
    wrong += [({"dimension": 2**40}, content), ({"labels": ["a", "b"]}, content), ({}, content[:-1])]
    for name, tensor in tensors.items():
        wrong += [
            ({}, save(tensors | {name: new}))
            for new in (tensor[:-1], tensor * np.nan, tensor.astype(float) + 1e60)
        ]
    for change, weights in wrong:
        rewrite(change, weights)
        with pytest.raises(DreamlabelError, match=r"model: .* again"):
            Model.load("model")
    rewrite({}, content)
    assert Model.load("model").labels == good["labels"]
