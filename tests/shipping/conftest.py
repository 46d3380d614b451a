import json
import re

import pytest

from dreamlabel.cli.main import main


@pytest.fixture(scope="session")
def saved(taught, tmp_path_factory):
    """For each task, the folder of a model with no weights to load."""
    folder = tmp_path_factory.mktemp("saved")
    for task in "classify", "multilabel", "spans", "tags":
        taught(task).model().save(folder / task)
    return folder


@pytest.fixture
def run(capsys):
    """Run a command in this process. It must end with `code`."""

    def run(*words, code=0):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, words)))
        printed = capsys.readouterr()
        assert ending.value.code == code, printed
        return printed

    return run


@pytest.fixture
def rows():
    return [
        {"text": "Ana Ruiz was charged twice in Málaga?", "id": "a", "topic": {"mine": [1, None]}},
        {"tokens": ["Dr.", "Bo", "Li", "left", "New York"], "confidence": "high", "original_confidence": 2},
        {"text": " Chidi's  parcel\r\n😀", "tokens": ["Chidi's", "parcel", "😀"]},
    ]


@pytest.fixture
def as_predicted(run, saved, tmp_path):
    """The rows that `dreamlabel predict` writes for each row alone, to within rounding."""

    def roughly(digits):
        return pytest.approx(float(digits), abs=2e-3)

    def predicted(task, rows):
        found = []
        for number, row in enumerate(rows, 1):
            (file := tmp_path / "row.jsonl").write_text(json.dumps(row))
            written = re.sub('"item-1"', f'"item-{number}"', run("predict", saved / task, file).out)
            found.append(json.loads(written, parse_float=roughly))
        return found

    return predicted
