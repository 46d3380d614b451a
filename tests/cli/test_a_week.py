"""The commands of a long job: labels that change, a team, and knowing when to stop."""

import io

import pytest

ROWS = [
    {"id": f"{label}{number}", "text": f"{words} case {number}"}
    for label, words in {"billing": "invoice refund charged", "delivery": "parcel courier late"}.items()
    for number in range(40)
]


@pytest.fixture(autouse=True)
def job(run, write, empty_working_folder):
    labels = "billing,delivery,other"
    run(
        "init",
        "job",
        write("rows.jsonl", ROWS),
        "--task",
        "classify",
        "--labels",
        labels,
        "--encoder",
        "offline",
    )


def answered(write, *pairs):
    return write("answers.jsonl", [{"id": id, "label": label} for id, label in pairs])


def test_labels_are_renamed_merged_and_removed(run, write, refused):
    run(
        "answer",
        "job",
        answered(write, ("billing0", "other"), ("billing1", "billing"), ("delivery0", "delivery")),
    )
    assert "money, delivery, other" in run("labels", "job", "rename", "Billing", "money").out
    assert "unknown label 'nope'" in refused("labels", "job", "merge", "other", "nope", "money")
    assert run("status", "job", "--json").json["labels"]["other"] == 1
    run("labels", "job", "merge", "other", "money")
    assert "used 2 times" in refused("labels", "job", "remove", "money")
    run("labels", "job", "remove", "money", "--yes")
    assert [row["id"] for row in run("export", "job").rows] == ["delivery0"]
    lines = [line.split("  ")[2:] for line in run("history", "job", "billing0").out.splitlines()]
    assert lines == [["answer", "billing0", "other"], ["merge", "other to money"], ["remove", "money"]]


@pytest.mark.parametrize(("reply", "code", "left"), [("y\n", 0, 2), ("\n", 1, 3)])
def test_at_a_terminal_removal_asks(run, write, monkeypatch, reply, code, left):
    run("answer", "job", answered(write, ("billing0", "other")))
    monkeypatch.setattr("sys.stdin", terminal := io.StringIO(reply))
    terminal.isatty = lambda: True
    assert "Remove it?" in run("labels", "job", "remove", "other", code=code).err
    assert len(run("status", "job", "--json").json["labels"]) == left


def test_a_team_gets_links_and_its_agreement_is_shown(run, write, refused):
    links = run("team", "job", "add", "ana", "bo").out
    assert run("team", "job", "renew", "ana").out.split()[1] not in links
    for name, label in ("ana", "billing"), ("bo", "other"):
        run(
            "answer",
            "job",
            answered(write, ("billing0", label), ("delivery0", "delivery")),
            "--annotator",
            name,
        )
    assert "Did you mean 'ana'" in refused("answer", "job", "answers.jsonl", "--annotator", "anna")
    run("team", "job", "remove", "bo")
    for shown in run("team", "job").out, run("status", "job").out:
        assert "ana and bo agree: 50%" in shown and "1 dispute" in shown


def test_random_questions_give_a_figure_and_a_slip_is_found(run, write):
    assert run("status", "job", "--json").json["quality"] is None
    asked = [row["id"] for row in run("ask", "job", "-n", 40, "--audit").rows]
    pairs = [(id, id.rstrip("0123456789")) for id in asked]
    slip = pairs[0][0], {"billing": "delivery", "delivery": "billing"}[pairs[0][1]]
    run("answer", "job", answered(write, slip, *pairs[1:]))
    run("settings", "job", "--target", 0.5)
    assert "has not learnt 'other'" in run("status", "job", "--json").json["advice"]["text"]
    run("labels", "job", "remove", "other")
    quality = run("status", "job", "--json").json["quality"]
    assert quality["metric"] == "macro_f1" and 0.7 < quality["low"] < quality["estimate"] < quality["high"]
    assert run("review", "job").out.splitlines()[1].split()[:3] == [*slip, pairs[0][1]]
    assert run("settings", "job", "--target", 0.7, "--json").json["target"] == 0.7
    assert "You can stop" in run("status", "job").out
    run("settings", "job", "--target", 0)
    assert "You can stop" not in run("status", "job").out


@pytest.mark.parametrize("how", [(), ("--meaning",)])
def test_search_finds_unanswered_texts(run, how):
    found = run("search", "job", "COURIER late", "-n", 5, "--json", *how).json
    assert [entry["id"][:8] for entry in found] == ["delivery"] * 5
