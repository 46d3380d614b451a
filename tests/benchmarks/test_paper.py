import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from dreamlabel import lab
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.choice import choose_strategy
from dreamlabel.students.catalogue import get_student

ROOT = Path(__file__).parents[2]
WORDS = ["the", "old", "road", "Oslo", "Lima", "good"]


@pytest.fixture
def paper(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda part="__main__": import_module(f"benchmarks.paper.{part}")


@pytest.fixture
def data(tmp_path, rng):
    def sentence():
        words = rng.choice(WORDS, rng.integers(4, 9))
        return "".join(f"{word}\t{'B-LOC' if word.istitle() else 'O'}\n" for word in words) + "\n"

    def review():
        text = " ".join(rng.choice(WORDS, 6))
        return json.dumps({"text": text, "label": "positive" if "good" in text else "negative"}) + "\n"

    for names, ending, row in (
        (("conll2003_en", "jnlpba"), "conll", sentence),
        (("amazon_electronics", "amazon_instruments"), "jsonl", review),
    ):
        for name in names:
            (folder := tmp_path / "data" / name).mkdir(parents=True)
            for split in "train", "test":
                (folder / f"{split}.{ending}").write_text("".join(row() for _ in range(30)))
    return tmp_path / "data"


def test_a_verdict_follows_from_where_the_interval_lies(paper):
    claims = paper("claims")

    def check(mean, expected, spread=0.1):
        return claims.Check("", mean + spread * np.array([-1, 0, 1]), expected)

    assert [check(mean, claims.ABOVE).verdict for mean in (0.3, 0.2, -0.3)] == [
        "held",
        "inconclusive",
        "failed",
    ]
    assert [check(mean, claims.LEVEL).verdict for mean in (0.7, 1, -1.3)] == [
        "held",
        "inconclusive",
        "failed",
    ]
    assert check(0, claims.LEVEL, spread=5).verdict == check(np.nan, claims.ABOVE).verdict == "inconclusive"
    level, unsure, apart = (check(0, claims.LEVEL), check(0, claims.LEVEL, 5), check(-2, claims.LEVEL))
    groups = [level, level], [level, unsure], [unsure, apart]
    assert [claims.every(group) for group in groups] == ["held", "inconclusive", "failed"]
    assert [claims.some_differ(group) for group in groups] == ["failed", "inconclusive", "held"]


def made_up(paper, rng, lead, length=10):
    items = np.arange(21)
    scores = items / 40 + lead + rng.normal(0, 1e-4, (3, 21))
    return paper("runs").Runs(items, scores, np.tile(length * items, (3, 1)), np.full((3, 20), length), None)


def test_a_lead_bought_with_longer_texts_is_none_for_the_same_words(paper, rng):
    claims, arms = paper("claims"), {"a": made_up(paper, rng, 0.05, 20), "b": made_up(paper, rng, 0)}
    (by_items,), (by_words,) = (
        claims.beats("a", ["b"], by)(arms) for by in (claims.area, claims.area_by_words)
    )
    assert (by_items.interval.mean, by_words.interval.mean) == pytest.approx((5, -7.5), abs=0.05)


def test_every_experiment_has_real_arms_and_its_claims_in_the_manual(paper, rng):
    manual, report = (ROOT / "docs/measurements.md").read_text("utf-8"), paper("report")
    for build in paper("figures").EXPERIMENTS.values():
        experiment = build(*paper("scales").SCALES["paper"])
        task = get_task("spans" if experiment.panels[0].target.is_tagging else "classify")
        for arm in experiment.panels[0].arms.values():
            choose_strategy(arm.format(alil="random", pal="random"), task, get_student(None, task))
        results = {
            target.title: {name: made_up(paper, rng, 0.1 * (name == "dreaming")) for name in arms}
            for target, arms in experiment.panels
        }
        judged = report.verdicts(experiment, results)
        assert all(claim["claim"].removeprefix("Control: ").lower() in manual.lower() for claim in judged)
        assert all(claim["verdict"] == "held" for claim in judged if "dreaming beats" in claim["claim"])
        assert experiment.title in report.markdown(experiment, results, judged, "")


def test_a_restart_redoes_only_what_was_lost(paper, data, tmp_path, capsys, monkeypatch):
    def run(output):
        paper().main([str(data), "-o", str(output), "lengths", "--scale", "smoke", "--encoder", "offline"])
        return capsys.readouterr(), (output / "smoke/lengths.json").read_text()

    printed, first = run(tmp_path / "out")
    assert "paired runs 2 (paper: 20)" in printed.out
    assert (tmp_path / "out/smoke/lengths.png").stat().st_size
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    next(moved.glob("kept/jnlpba-*/wake-dream-*")).unlink()
    monkeypatch.delattr(lab, "pretrain")
    printed, second = run(moved)
    assert (second, printed.err.count("news to biomedical")) == (first, 1)


def test_a_warm_student_has_runs_of_its_own(paper, data, tmp_path):
    bench = paper("runs").Bench(data, tmp_path, paper("scales").SCALES["smoke"][0], "offline")
    target = paper("figures").DOCUMENTS[0]
    cold, warm = (bench.runs(target._replace(is_warm=each), {"random": "random"}) for each in (False, True))
    assert warm["random"].scores.mean() > cold["random"].scores.mean()


def test_a_missing_set_is_named_before_any_work(paper, data, tmp_path, capsys):
    with pytest.raises(SystemExit):
        paper().main([str(data), "-o", str(tmp_path / "out"), "figure2"])
    assert "amazon_books: there is no train.* file" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
