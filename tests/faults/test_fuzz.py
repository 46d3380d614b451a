"""A short run of fuzzing.py, and the cases that long runs found."""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load, save

from dreamlabel import DreamlabelError, Model, Project


@pytest.mark.parametrize(
    ("target", "cases"),
    [("files", 250), ("strategies", 40), ("policies", 60), ("models", 40), ("requests", 120)],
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
    wrong += [({"dimension": 2**40}, content), ({"labels": ["a", "b"]}, content), ({}, content[:-1])]
    for name, tensor in tensors.items():
        wrong += [({}, save(tensors | {name: new})) for new in (tensor[:-1], tensor * np.nan)]
    for change, weights in wrong:
        rewrite(change, weights)
        with pytest.raises(DreamlabelError, match=r"model: .* again"):
            Model.load("model")
    rewrite({}, content)
    assert Model.load("model").labels == good["labels"]
