import inspect
import re
import runpy
import sys
from pathlib import Path

import pytest

import dreamlabel.scenarios

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    "stream",
    "bisection",
    "sequence_synthesis",
    "feature_acquisition",
    "class_selection",
    "clustering",
]


@pytest.fixture(autouse=True)
def two_repeats(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(sys, "argv", ["example", "--repeats", "2"])


@pytest.mark.parametrize("name", EXAMPLES)
def test_both_sides_of_an_example_learn(name, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    scores = re.search(r"active (\S+), random (\S+)\ndifference .*95% interval", capsys.readouterr().out)
    assert all(50 < float(score) <= 100 for score in scores.groups())


@pytest.mark.parametrize(
    ("gaps", "verdict"),
    [((0.1, 0.101), "a win"), ((-0.1, -0.101), "a loss"), ((0.2, 0.1), "no clear difference")],
)
def test_the_verdict_follows_the_interval(gaps, verdict, capsys):
    compare = runpy.run_path(str(ROOT / "examples" / "against_random.py"))["compare"]
    compare("Score", lambda seed, is_active: 0.5 + is_active * gaps[seed], repeats=2)
    assert capsys.readouterr().out.endswith(f": {verdict}\n")


def test_the_manual_has_every_class_with_its_own_parameters():
    manual = (ROOT / "docs/python.md").read_text("utf-8").partition("## Scenarios")[2]
    shown = dict(re.findall(r"`([A-Z]\w+)\((.*?)\)`", manual))
    assert sorted(shown) == sorted(dreamlabel.scenarios.__all__)
    for name, parameters in shown.items():
        real = inspect.signature(getattr(dreamlabel.scenarios, name)).parameters
        assert set(re.findall(r"\w+", parameters)) <= set(real), name
