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


def test_the_code_in_the_manual_runs():
    manual, names = (ROOT / "docs/scenarios.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", manual, re.S):
        exec(block, names)
    assert set(dreamlabel.scenarios.__all__) - set(names) == set()
