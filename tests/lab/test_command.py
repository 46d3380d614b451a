import json

import numpy as np
import pytest
from typer import Typer
from typer.testing import CliRunner

from dreamlabel.cli.simulate import simulate


@pytest.fixture
def command(tmp_path):
    for name, numbers in ("train.csv", range(30)), ("test.csv", range(30, 40)):
        rows = (f"{['red', 'blue'][at % 2]} thing {at};{at % 2};note {at}\n" for at in numbers)
        (tmp_path / name).write_text("x;y;text\n" + "".join(rows))
    (app := Typer()).command()(simulate)
    files = [tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--text", "x", "--label", "y"]
    small = ["--encoder", "offline", "--budget", 10, "--jobs", 1]
    return lambda *words: CliRunner().invoke(app, list(map(str, [*files, *small, *words])))


@pytest.mark.parametrize(("names", "repeats"), [(["margin"], 1), (["margin:cost=words", "random"], 2)])
def test_json_holds_the_curves_of_the_listed_strategies_alone(names, repeats, command):
    done = command("--strategy", ",".join(names), "--repeats", repeats, "--json")
    printed = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (printed["metric"], printed["unit"], list(printed["strategies"])) == ("accuracy", "items", names)
    for entry in printed["strategies"].values():
        assert entry["cost"] == [5, 6, 7, 8, 9, 10]
        assert np.shape(entry["runs"]) == (repeats, 6)
        assert entry["mean"] == pytest.approx(np.mean(entry["runs"], axis=0))
        assert entry["mean"][-1] == 1
        assert (entry["area_difference"]["low"] is None) == (repeats == 1)


def test_the_table_compares_with_random_even_if_it_is_not_listed(command, tmp_path):
    strategies = ["--strategy", "margin", "--strategy", "entropy"]
    done = command(*strategies, "--repeats", 1, "--report", tmp_path / "out.html")
    assert {line.split()[0] for line in done.stdout.splitlines()[3:6]} == {"random", "margin", "entropy"}
    assert "<svg" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_an_unwritable_report_is_refused_before_the_work(command, tmp_path):
    done = command("--report", tmp_path / "train.csv" / "out.html")
    assert "cannot be written" in str(done.exception)
    assert done.output == ""


def test_encoders_and_students_get_a_row_a_curve_and_an_entry_each(command, tmp_path):
    (table := tmp_path / "table.txt").write_text("red 1 0\nblue 0 1\n")
    words = ["--strategy", "margin", "--repeats", 1, "--budget", 6, "--encoder", table]
    words += ["--student", "softmax", "--student", "logistic"]
    names = [f"margin ({a}, {b})" for a in ("offline", "table.txt") for b in ("softmax", "logistic")]
    shown = command(*words, "--report", tmp_path / "out.html").stdout
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert all(name in shown and f"<td>{name}</td>" in page for name in names)
    assert "first encoder and student" in shown and f"<dd>offline, {table}</dd>" in page
    printed = json.loads(command(*words, "--json").stdout)
    assert list(printed["strategies"]) == names and printed["settings"]["encoder"] == ["offline", str(table)]
