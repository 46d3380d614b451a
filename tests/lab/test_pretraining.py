import pytest
from typer.testing import CliRunner

from dreamlabel import lab
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.lab.sources import Source
from dreamlabel.policies.policy_file import read_policy

TINY = {"episodes": 1, "budget": 2}


@pytest.mark.parametrize("method", ["search", "alil:beta=sigmoid", "reinforce", "pal"])
def test_each_method_writes_a_policy_that_dream_takes(method, blobs, simulate, tmp_path):
    path = tmp_path / "policy"
    lab.pretrain([blobs[0]], path, method=method, episodes=2, budget=20 if method == "pal" else 2)
    found = simulate(*blobs, {"ours": f"dream-frozen:policy={path}"}, budget=8, repeats=1)
    assert len(found["ours"].picks[0]) == 8


def test_the_seed_fixes_the_policy_and_a_start_is_gone_on_from(blobs, tmp_path):
    def trained(**options):
        lab.pretrain(list(blobs), tmp_path / "last", **TINY | {"method": "alil:scorer=linear"} | options)
        return read_policy(tmp_path / "last")

    first = trained()
    assert trained(seed=1).to_bytes() != first.to_bytes() == trained().to_bytes()
    further = trained(start=tmp_path / "last", seed=1, method="reinforce")
    assert 0 < abs(further.tensors["scorer.first"] - first.tensors["scorer.first"]).max() < 0.002


def test_sources_with_unlike_labels_need_the_portable_state(blobs, tmp_path):
    sources = [blobs[0], (blobs[1][0], [label == "a" for label in blobs[1][1]])]
    with pytest.raises(DreamlabelError, match="one has 2 states and width 5, and another 3 and 5"):
        lab.pretrain(sources, tmp_path / "out", method="alil", **TINY)
    lab.pretrain(sources, tmp_path / "out", method="alil:state=portable", episodes=2, budget=2)
    assert read_policy(tmp_path / "out").settings["design"]["state"] == "portable"


def test_a_tagging_policy_moves_to_other_labels_and_vectors(sentences, simulate, rng, tmp_path):
    lab.pretrain(sentences[0], tmp_path / "news", method="alil", task="spans", encoder="offline", **TINY)
    target = rng.normal(size=(20, 4, 7)), rng.integers(2, size=(20, 4)).tolist()
    found = simulate(target, target, {"ours": f"alil:policy={tmp_path / 'news'}"}, task="tags", budget=7)
    assert len(found["ours"].picks[0]) == 7


def test_mistakes_are_refused_before_any_work(blobs, sentences, jsonl, tmp_path, monkeypatch):
    lab.pretrain([blobs[0]], stream := tmp_path / "stream", method="pal", **TINY)
    monkeypatch.delattr(Source, "practice")
    spans, output = jsonl("spans.jsonl", sentences[0]), tmp_path / "policy"
    for options, message in [
        ({"method": "alill"}, "Did you mean 'alil'"),
        ({"method": "alil:beta=2"}, "beta of alil is '2'"),
        ({"method": "pal:beta=1"}, "unknown parameter of pal"),
        ({"method": "search:beta=1"}, "takes no parameters"),
        ({"episodes": 0}, "episodes must be"),
        ({"start": stream}, "stream: this policy is of the kind 'q-network'"),
        ({"start": stream, "method": "alil"}, "stream: this policy is of the kind 'q-network'"),
        ({"start": stream, "method": "pal:state=portable"}, "made with state=paper"),
        ({"start": stream, "method": "pal", "sources": spans}, "not spans"),
        ({"start": spans}, "spans.jsonl: this is not a policy file"),
        ({"sources": []}, "at least one"),
        ({"sources": [blobs[0], spans]}, "either documents or sequences"),
        ({"sources": (blobs[0][0][:19], blobs[0][1][:19])}, "at least 20"),
        ({"sources": (blobs[0][0], ["a"] * 60)}, "nothing can be learnt"),
        ({"sources": spans, "output": spans}, "one of the inputs"),
        ({"output": tmp_path}, "a folder"),
    ]:
        with pytest.raises(DreamlabelError, match=message):
            lab.pretrain(**{"sources": [blobs[0]], "output": output} | options)
    assert not output.exists()


def test_the_command(sentences, jsonl, tmp_path):
    from dreamlabel.cli.main import app

    options = "--method reinforce:state=portable --encoder offline --episodes 1 --budget 2 -o"
    arguments = ["pretrain", str(jsonl("news.jsonl", sentences[0])), *options.split(), str(tmp_path / "a b")]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    assert "--strategy 'dream:policy=" in " ".join(result.output.split())
    assert read_policy(tmp_path / "a b").by_word
