from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.tasks import get_task
from dreamlabel.policies import policy_file
from dreamlabel.policies.policy_file import StoredPolicy, read_policy, write_policy

POLICY = StoredPolicy("kind", False, {"layer": np.arange(6.0).reshape(2, 3).T}, {"names": ["é"]})


def refusal(path, content):
    path.write_bytes(content)
    with pytest.raises(DreamlabelError) as error:
        read_policy(path)
    assert str(error.value).startswith(f"{path}: ")
    return str(error.value)


@pytest.mark.parametrize("policy", [POLICY, StoredPolicy("cold", True, {})])
def test_a_policy_comes_back_as_it_was_written(policy, tmp_path):
    write_policy(tmp_path / "new" / "policy", policy)
    found = read_policy(tmp_path / "new" / "policy")
    np.testing.assert_equal(vars(found), vars(policy))


def test_a_file_cut_anywhere_or_with_more_at_its_end_is_refused(tmp_path):
    content = POLICY.to_bytes()
    for wrong in [content + b"\0", *(content[:end] for end in range(len(content)))]:
        assert "damaged" in refusal(tmp_path / "cut", wrong)


def test_a_change_to_any_byte_is_refused():
    content = POLICY.to_bytes()
    for place in range(len(content)):
        with pytest.raises(DreamlabelError):
            StoredPolicy.from_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"text,label\nhello,a\n", "not a policy file"),
        (save({"weights": np.zeros(2)}), "these weights are not a policy"),
        (replace(POLICY, tensors={"layer": np.array([np.nan])}).to_bytes(), "not finite"),
        (replace(POLICY, by_word="no").to_bytes(), "its header is not a policy's"),
        (replace(POLICY, settings=[]).to_bytes(), "its header is not a policy's"),
    ],
    ids=["table", "model", "nan", "by_word", "settings"],
)
def test_other_files_are_refused(content, message, tmp_path):
    assert message in refusal(tmp_path / "other", content)


def test_a_newer_file_says_to_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(policy_file, "FORMAT_VERSION", policy_file.FORMAT_VERSION + 1)
        content = POLICY.to_bytes()
    assert "Upgrade" in refusal(tmp_path / "newer", content)


def test_a_huge_file_is_not_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(policy_file, "MOST_BYTES", 10)
    assert "it is over" in refusal(tmp_path / "huge", POLICY.to_bytes())


@pytest.mark.parametrize("name", ["missing", ".", "nul\0"])
def test_what_is_no_file_is_refused(name, tmp_path):
    with pytest.raises(DreamlabelError, match="cannot be read"):
        read_policy(tmp_path / name)


def test_the_wrong_task_or_kind_is_refused():
    POLICY.check_fits(get_task("multilabel"))
    with pytest.raises(DreamlabelError, match="serves classify and multilabel, not spans"):
        POLICY.check_fits(get_task("spans"))
    with pytest.raises(DreamlabelError, match="of the kind 'kind', not 'other'"):
        POLICY.check_kind("other")
