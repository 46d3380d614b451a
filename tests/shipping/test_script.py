"""predict.py as a program."""

import ast
import json
import os
import subprocess
import sys
from io import BytesIO
from unittest.mock import Mock

import pytest

from dreamlabel import Model
from dreamlabel.models.package import predict

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(scope="module")
def packages(saved, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    for model in saved.iterdir():
        Model.load(model).package(folder / model.name)
    return folder


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def predicted(folder, lines, output=None):
    predict.predict_lines(predict.Predictor(folder), BytesIO(lines), output := output or BytesIO())
    return list(map(json.loads, output.getvalue().splitlines()))


@pytest.mark.parametrize("task", predict.ANSWER_KEYS)
def test_its_rows_are_those_of_dreamlabel_predict(packages, as_predicted, rows, task):
    assert predicted(packages / task, as_lines(rows)) == as_predicted(task, rows)


def test_it_imports_three_libraries_and_turns_telemetry_off_first(packages):
    source, imported = (packages / "spans/predict.py").read_text("utf-8"), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    required = [line.partition(">")[0] for line in (packages / "spans/requirements.txt").read_text().split()]
    assert sorted(imported - sys.stdlib_module_names) == required == ["numpy", "onnxruntime", "tokenizers"]
    assert source.index('os.environ["ORT_DISABLE_TELEMETRY"] = "1"') < source.index("import onnxruntime")


def test_it_answers_each_line_as_it_comes_in_any_locale(packages, tmp_path):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, packages / "tags/predict.py"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | ASCII, **pipes) as program:
        for word in "Málaga", "Казань":
            program.stdin.write(as_lines([{"text": word}]))
            program.stdin.flush()
            assert json.loads(program.stdout.readline())["tokens"] == [word]
        assert program.communicate(b"oops")[1].startswith(b"Error: line 3: it is not JSON")
    assert program.returncode == 1


def test_a_windows_file_with_blank_lines_and_lines_longer_than_a_chunk(packages, monkeypatch):
    texts = ["Ana Ruiz left Oslo. " * 40, "ok", "Bo Li"]
    expected = predicted(packages / "spans", as_lines({"text": text} for text in texts))
    monkeypatch.setattr(predict, "CHUNK", 7)
    lines = "\ufeff" + "\r\n\r\n".join(json.dumps({"text": text}) for text in texts)
    found = predicted(packages / "spans", lines.encode())
    assert [(row["id"], row["text"], len(row["spans"])) for row in found] == [
        (row["id"], row["text"], len(row["spans"])) for row in expected
    ]
    assert predicted(packages / "spans", b"") == []


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        (b"Where is it?", "not JSON"),
        (b"[" * 5000, "nested too deeply"),
        (b'{"text": "\xe9"}', "not UTF-8"),
        (b"[1]", "expected an object"),
        (b'{"body": "a"}', '"text" is missing'),
        (b'{"text": 3}', "not a string"),
        (rb'{"text": "\ud83d"}', "half a character"),
        (b'{"tokens": ["a", ""]}', "none of them empty"),
        (b'{"text": "a b", "tokens": ["b"]}', "'b' is not what comes next"),
        (b'{"text": "a b", "tokens": ["a"]}', "after its last token"),
    ],
    ids=range(10),
)
def test_a_bad_line_is_named_after_those_before_it_are_answered(packages, line, fault):
    with pytest.raises(SystemExit, match=f"^Error: line 3: .*{fault}"):
        predicted(
            packages / "classify", b'{"text": "a"}\n\n' + line + b'\n{"text": "b"}', output := BytesIO()
        )
    assert json.loads(output.getvalue())["text"] == "a"


def test_tokenizers_1_is_compiled_first(monkeypatch, tmp_path):
    """transformers keeps that release out of this environment, but a user may well have it."""
    monkeypatch.setattr(predict, "Tokenizer", library := Mock())
    (file := tmp_path / "tokenizer.json").write_text("{}")
    predict.open_tokenizer(file)(["[SEP]"])
    library.from_str().compile().encode_batch.assert_called_once_with(["[SEP]"], encode_special_tokens=True)


def test_one_text_is_not_taken_for_a_list(packages):
    with pytest.raises(ValueError, match="a list of texts"):
        predict.Predictor(packages / "classify").predict("Where is it?")
