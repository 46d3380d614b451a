import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from dreamlabel import Learner

ROOT = Path(__file__).parents[2]
WORDS = ["the", "quick", "brown", "fox", "jumps", "over", "a", "lazy", "dog", "again"]
SMALL = ["--repeats", "2", "--rounds", "2", "--sentences", "20"]


@pytest.fixture
def letters(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda part="__main__": import_module(f"benchmarks.letters.{part}")


@pytest.fixture
def file(tmp_path, rng):
    path = tmp_path / "sentences.txt"
    path.write_text("".join(" ".join(rng.choice(WORDS, 7)) + ".\n" for _ in range(130)))
    return path


@pytest.fixture
def split(letters, file, rng):
    texts = letters("data").read_sentences(file, 120)
    return letters("run").split(texts, 120, letters("data").letter_images(), 0.3, rng)


def test_there_are_156_different_images(letters):
    images = letters("data").letter_images()
    assert images.shape == (6, 26, 16)
    assert len(np.unique(images.reshape(-1, 16), axis=0)) == 156
    assert 0 <= images.min() < images.max() <= 1
    sans_l = images[0, 11].reshape(4, 4)
    assert sans_l[:3, 2:].sum() == 0 < sans_l[3].min()


def test_only_different_sentences_of_20_to_80_letters_are_used(letters, tmp_path):
    texts = ["a" * 19, "b, " * 20, "B" * 20, "c" * 80, "d" * 81]
    path = tmp_path / "texts.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    assert letters("data").read_sentences(path, 2) == ["B" * 20, "C" * 80]


@pytest.mark.parametrize("arm", ["random", "FuSAL", "SeSAL 0.99", "SeSAL 0.9", "SeSAL 0.5"])
def test_an_arm_ends_with_53_sentences_and_pays_for_what_it_is_told(arm, letters, split, monkeypatch):
    pool, test = split
    told, tell = {}, Learner.tell

    def spy(learner, index, tags, ranges=None):
        told[index] = sum(end - start for start, end in ranges or [(0, len(tags))])
        tell(learner, index, tags, ranges=ranges)

    monkeypatch.setattr(Learner, "tell", spy)
    monkeypatch.setattr("dreamlabel.numerics.optimise.MOST_STEPS", 3)
    curve = letters("run").run(letters("run").ARMS[arm], pool, test, rounds=50, seed=0)
    shown = sum(len(pool.texts[index]) for index in told)
    assert curve.sentences[-1] == len(told) == 53
    assert curve.asked[-1] == sum(told.values()) == shown - curve.by_machine[-1]
    assert (curve.asked[-1] < shown) == arm.startswith("SeSAL")
    assert not set(pool.texts) & set(test.texts)


def test_the_machine_errors_are_those_that_the_student_is_taught(letters, split):
    pool, alphabet = split[0], letters("data").ALPHABET
    learner = Learner(pool.pixels, alphabet, task="tags", strategy=letters("run").ARMS["SeSAL 0.5"], audit=0)
    learner.tell(0, list(pool.texts[0]))
    counted, texts = 0, {0: pool.texts[0]}
    for _ in range(4):
        [index] = learner.ask()
        texts[index] = pool.texts[index]
        counted += letters("run").machine_errors(learner, index, texts[index])
        learner.tell(index, list(texts[index]), ranges=learner.ranges(index))
    taught = np.array(alphabet)[learner._picker.view(0).targets.values.argmax(axis=1)]
    assert counted == (taught != list("".join(texts[index] for index in sorted(texts)))).sum() > 0


def test_arms_are_compared_at_the_highest_cost_that_both_reach(letters):
    curve = letters("run").Curve
    thrifty, baseline = (
        curve([3, 4], [100, 110], [], [], [0.5, 0.7]),
        curve([3, 4], [100, 140], [], [], [0.5, 0.9]),
    )
    assert letters("report").lead(thrifty, baseline, "sentences") == pytest.approx(-0.2)
    assert letters("report").lead(thrifty, baseline, "asked") == pytest.approx(0.1)


def test_one_command_prints_the_table_and_draws_both_plots(letters, file, tmp_path, capsys):
    letters().main([str(file), "-o", str(tmp_path / "out"), *SMALL])
    curves = json.loads((tmp_path / "out/letters.json").read_text())
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in capsys.readouterr().out.splitlines()]
    for arm, runs in curves.items():
        [row] = [row for row in rows if row[:1] == [arm]]
        assert row[3].startswith(f"{100 * np.mean([run['accuracy'][-1] for run in runs]):.2f} ± ")
    starts = {tuple((run["asked"][0], run["accuracy"][0]) for run in runs) for runs in curves.values()}
    assert (len(curves), len(starts)) == (5, 1)
    assert [imread(plot).std() > 0 for plot in (tmp_path / "out").glob("*.png")] == [True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "sentences.txt: 1,000 different sentences of 20 to 80 letters .* but it has"),
        (["--repeats", "1"], "--repeats must be"),
        (["--noise", "nan"], "--noise must be"),
        (["--sentences", "20"], "a pool of 14 is too small"),
    ],
)
def test_mistakes_end_with_one_message_and_no_folder(options, message, letters, file, tmp_path):
    with pytest.raises(SystemExit, match=message):
        letters().main([str(file), "-o", str(tmp_path / "out"), *options])
    assert not (tmp_path / "out").exists()
