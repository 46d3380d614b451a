from pathlib import Path

import pytest

import dreamlabel


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["empty.csv"], "empty"),
        (["header.csv"], "header.csv"),
        (["good.csv", "broken.jsonl"], "broken.jsonl, line 2"),
        (["good.csv", "--text", "body"], "body"),
        (["good.csv", "--labels", "x"], "at least two"),
        (["good.csv", "--labels", "y,z"], "good.csv, line 2"),
        (["good.csv", "--task", "clasify"], "Did you mean 'classify'"),
        (["good.csv", "--strategy", "magic"], "magic"),
        (["good.csv", "--student", "crf"], "crf"),
        (["good.csv", "--audit", "2"], "audit"),
        (["good.csv", "--encoder", "not a name"], "--encoder offline"),
    ],
)
def test_bad_input_leaves_no_project(flags, cause, refused, write):
    write("good.csv", "text,label\nfine,x\n")
    write("empty.csv", "")
    write("header.csv", "id,text\n")
    write("broken.jsonl", '{"text": "fine"}\n{"text": \n')
    before = files()
    assert cause in refused("init", "new/p", "--task", "classify", "--encoder", "offline", *flags)
    assert files() == before


def test_ctrl_c_during_an_import_is_quiet_and_leaves_no_project(run, write, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("dreamlabel.store.items.Items.insert", interrupt)
    result = run("init", "p", write("in.txt", "one\n"), "--task", "classify", code=130)
    assert result.out + result.err.strip() == ""
    assert list(files()) == [Path("in.txt")]


def test_several_files_are_added_all_or_not_at_all(run, refused, init, write):
    init([{"id": "1", "text": "one"}])
    good = write("good.jsonl", [{"text": "two", "label": "x"}])
    assert "clash.jsonl" in refused("add", "p", good, write("clash.jsonl", [{"id": "1", "text": "other"}]))
    status = run("status", "p", "--json").json
    assert (status["items"], status["answered"], status["labels"]) == (1, 0, {})


@pytest.mark.parametrize(("task", "advice"), [("classify", "'label'"), ("spans", "[] for none")])
def test_an_unfilled_batch_is_refused_with_advice(task, advice, run, refused, init):
    init("Ana left\nBo came\n", name="in.txt", task=task)
    run("ask", "p", "-o", "batch.csv")
    assert advice in refused("answer", "p", "batch.csv")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("init p in.jsonl --task classify", "a project already"),
        ("init in.jsonl in.jsonl --task classify", "Name a folder for the project first"),
        ("export p -o p/project.sqlite --format csv", "keeps its answers"),
        ("export p -o link.csv", "keeps its answers"),
        ("ask p -o p/../p/project.sqlite-wal --format csv", "keeps its answers"),
        ("predict model in.jsonl -o ./in.jsonl", "one of the inputs"),
        ("predict model in.jsonl -o model/model.json --output-format jsonl", "one of the inputs"),
        ("export p -o in.jsonl/out.csv", "cannot be written"),
        ("export p -o out.unknown", "--format"),
        ("export p -o out.conll", "cannot hold classify"),
        ("predict model in.jsonl -o out.unknown", "--output-format"),
        ("predict model missing.csv -o out.csv", "missing.csv"),
        ("predict in.jsonl model", "neither a model nor a project"),
        ("status model", "not a dreamlabel project"),
        ("labels nowhere add x", "not a dreamlabel project"),
        ("demo --task tags", "classify, spans"),
    ],
)
def test_a_refused_command_changes_nothing(words, cause, run, refused, init, gold):
    init(gold("classify")[:4])
    run("train", "p", "-o", "model")
    Path("link.csv").symlink_to("p/project.sqlite")
    before = files()
    assert cause in refused(*words.split())
    assert files() == before


@pytest.mark.parametrize("destination", ["p", ".", "in.jsonl", "in.jsonl/model"])
def test_train_refuses_a_bad_destination_before_the_work(destination, refused, init, gold, monkeypatch):
    init(gold("classify"))
    monkeypatch.setattr(dreamlabel.Project, "model", lambda _: pytest.fail("it began to train"))
    assert destination in refused("train", "p", "-o", destination)


def test_train_says_why_there_is_no_model(refused, init):
    init([{"text": "one", "label": "ham"}])
    assert "every answer so far is 'ham'" in refused("train", "p", "-o", "model")
    assert not Path("model").exists()


@pytest.mark.parametrize("words", ["ask p -n 0", "ask p --count many", "status", "status p --jsn", "lable p"])
def test_a_bad_option_is_a_usage_error(words, run):
    result = run(*words.split(), code=2)
    assert result.out == "" and result.err.count("Error: ") == 1
