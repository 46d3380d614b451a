import json
import os
import shutil
import sys
import time

import pytest
from topics import texts_about

from dreamlabel import DreamlabelError, Learner, Project, lab
from dreamlabel.cli.main import main
from dreamlabel.loop.catalogue import _plug_in, plug_in_names
from dreamlabel.serving.service import Service
from dreamlabel.store import origins

TRUTH = texts_about(["billing", "delivery"], 30)
TEXTS, LABELS = [f"{text} {at}" for at, text in enumerate(TRUTH)], ["billing", "delivery"]
CODE = '''
from __future__ import annotations

from typing import Annotated

import numpy as np
from pydantic import Field

print("chatter on import")


def near(view: NotImported, *, to: Annotated[int, Field(ge=0)] = 0, away=False):
    """Nearest to a number.

    The details."""
    places = np.array([int(passage.text.split()[-1]) for passage in view.passages])
    return np.abs(places - to) * (1 if away is True else -1)


def bare(view, *, weight: float):
    return weight * view.beliefs.entropy


def fails(view):
    return 1 / 0


def clashes(view, *, threshold=1):
    pass


def picks(view, count):
    pass
'''


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution on the path, of this process and of those that it starts."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    (site / "tiny_rules.py").write_text(CODE)
    (site / "tiny_broken.py").write_text("import what_is_not_there\n")

    def install(package="tiny-rules", **points):
        (about := site / f"{package.replace('-', '_')}-1.0.dist-info").mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        lines = (f"{name} = {target}\n" for name, target in points.items())
        (about / "entry_points.txt").write_text("[dreamlabel.strategies]\n" + "".join(lines))
        return about

    yield install
    _plug_in.cache_clear()
    sys.modules.pop("tiny_rules", None)


def first_question(strategy):
    return Learner(TEXTS, LABELS, strategy=strategy, encoder="offline", audit=0).ask()[0]


def command(capsys, *words):
    with pytest.raises(SystemExit) as ending:
        main(list(map(str, words)))
    return ending.value.code, *capsys.readouterr()


def project_with(strategy, folder, task="classify"):
    project = Project.create(folder, task=task, labels=LABELS, encoder="offline", strategy=strategy, audit=0)
    project.add([{"id": str(at), "text": text} for at, text in enumerate(TEXTS)])
    return project


def test_it_works_by_name_and_is_loaded_only_then(install):
    install(Near_By="tiny_rules:near", broken="tiny_broken:score")
    first_question("margin")
    with pytest.raises(DreamlabelError, match="Did you mean 'near-by'"):
        first_question("near-bye")
    assert "tiny_rules" not in sys.modules
    assert first_question("near-by:to=7") == first_question("NEAR_BY:to=7:cost=items") == 7
    assert first_question("near-by:away=true") == len(TEXTS) - 1


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("tiny_rules:near", ":to=-1", "to of mine is '-1', but should be greater"),
        ("tiny_rules:near", ":too=1", "unknown parameter of mine"),
        ("tiny_rules:near", ":policy=random", "unknown parameter of mine"),
        ("tiny_rules:bare", "", "needs its parameter weight"),
        ("tiny_rules:fails", "", "package tiny-rules, failed: ZeroDivisionError"),
        ("tiny_rules:clashes", "", "parameter called threshold"),
        ("tiny_rules:picks", "", "is not a function of a view"),
        ("tiny_rules", "", "is not a function of a view"),
        ("tiny_rules:gone", "", "cannot be loaded: AttributeError"),
        ("tiny_broken:score", "", "package tiny-rules, cannot be loaded: .*what_is_not_there"),
    ],
)
def test_what_is_wrong_with_it_is_told(target, settings, message, install):
    install(mine=target)
    with pytest.raises(DreamlabelError, match=message):
        first_question(f"mine{settings}")


def test_it_takes_no_name_that_is_in_use(install):
    recorded = [name for key, name in vars(origins).items() if key.isupper() and isinstance(name, str)]
    taken = {"margin", "qbc", "audit", "find", *recorded} - {origins.OWNER, origins.NEW_LABEL}
    install(near="tiny_rules:near", **dict.fromkeys(taken, "tiny_broken:score"))
    assert plug_in_names() == ["near"]
    first_question("margin")
    install("rival", near="tiny_broken:score")
    with pytest.raises(DreamlabelError, match="rival and tiny-rules each provide"):
        first_question("near")


def test_the_list_has_those_that_load_and_tells_of_the_others(install, capsys):
    install(near="tiny_rules:near", bare="tiny_rules:bare", margin="tiny_rules:near", bad="tiny_broken:score")
    assert list(json.loads(command(capsys, "strategies", "--json")[1]))[-2:] == ["bare", "near"]
    code, out, err = command(capsys, "strategies")
    assert code == 0 and "weight=(required)" in out
    assert "from tiny-rules\n    Nearest to a number.\n    Parameters: to=0, away=False" in out
    assert "margin, of the package tiny-rules" in err and "what_is_not_there" in err


def test_the_page_asks_with_it_and_takes_the_answer(install, tmp_path):
    install(near="tiny_rules:near")
    with project_with("near:to=7", tmp_path / "p") as project, Service(project) as service:
        deadline = time.monotonic() + 60
        while not service.trainer.ranking.ranked and time.monotonic() < deadline:
            assert service.trainer.activity.error is None
            time.sleep(0.1)
        with service.session() as session:
            card = session.screen().question
            assert (card.id, card.chosen_by) == ("7", "near") and "nearest to a number" in card.why
            session.answer("7", "billing", ranges=None, seconds=1, request="first", chosen_by="near")
        assert len(project.history("7")) == 1


@pytest.mark.parametrize(("task", "value"), [("classify", "billing"), ("spans", [(0, 3, "billing")])])
def test_a_project_outlives_the_package(task, value, install, tmp_path, capsys):
    installed = install(near="tiny_rules:near")
    with project_with("near:to=7", folder := tmp_path / "p", task) as project:
        assert project.ask(1)[0].id == "7"
        project.answer("7", value)
    shutil.rmtree(installed)
    with Project.open(folder) as project:
        project.answer("8", value)
        assert project.export(tmp_path / "out.jsonl").count == 2
        with pytest.raises(DreamlabelError, match=r"unknown strategy 'near'.*another package, install"):
            project.ask(1)
    code, out, err = command(capsys, "status", folder)
    assert code == 0 and "near:to=7" in out, err


def test_workers_find_it_and_its_runs_are_not_kept(install):
    def simulate(**settings):
        data, small = (TEXTS, list(TRUTH.values())), {"initial": 0, "budget": 3, "repeats": 2}
        return lab.simulate(data, data, "near:to=29", encoder="offline", **small, **settings)

    def interrupt(stage, done, total):
        if (stage, done) == ("Simulating", 3):
            raise KeyboardInterrupt

    install(near="tiny_rules:near")
    with pytest.raises(KeyboardInterrupt):
        simulate(jobs=1, progress=interrupt)
    result = simulate(jobs=2)
    assert result["near:to=29"].picks == [[29, 28, 27]] * 2
    assert result.notes[-1].endswith("1 of 4.")  # random's
