import json
import signal
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

PATIENCE = 60  # seconds; only a hang takes so long


def call(url, route, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"{url}api/{route}", data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as reply:
        return json.load(reply)


def reply(url, question, label):
    asked = {"id": question["id"], "ranges": question["ranges"], "request": question["id"]}
    return call(url, "answer", asked | {"value": label, "seconds": 1})


def address(server):
    url = server.stdout.readline().strip()
    assert url.startswith("http://127.0.0.1:"), server.communicate(timeout=PATIENCE)
    return url


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--help", {"torch", "numpy", "scipy", "numba", "fastapi"}),
        ("status p", {"torch", "numba", "sklearn", "fastapi"}),
        ("policy p -o saved", {"torch", "numba", "sklearn", "fastapi"}),
        ("export p", {"torch", "scipy", "numba", "fastapi"}),
    ],
)
def test_quick_commands_import_nothing_heavy(words, unwanted, init, spawn, gold):
    init([*gold("spans"), *({"text": f"open text {number}"} for number in range(5))], task="spans")
    process = spawn(*words.split(), python=["-X", "importtime"])
    _, err = process.communicate(timeout=PATIENCE)
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert process.returncode == 0 and "typer" in imported
    assert not imported & unwanted


def test_a_closed_pipe_ends_quietly(init, spawn):
    init([{"text": f"{number} " + "word " * 200} for number in range(400)])
    process = spawn("export", "p", "--all")
    process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == ""


def test_a_killed_server_loses_no_acknowledged_answer_and_leaves_no_trainer(run, init, spawn, gold):
    truth = {row["id"]: row["label"] for row in gold("classify")}
    init(gold("classify"), "--label", "none", "--labels", "billing,delivery")
    server = spawn("label", "p", "--port", 0, "--no-browser")
    url, acknowledged = address(server), {}
    screen = call(url, "screen")
    while screen["trainer"] in ("starting", "encoding"):
        screen = call(url, "screen")
    for number in range(20):
        asked = screen["question"]["id"]
        screen = reply(url, screen["question"], truth[asked])
        acknowledged[asked] = truth[asked]
        if number == 9:
            assert {row["id"]: row["label"] for row in run("export", "p").rows} == acknowledged
    assert screen["trainer"] != "failed"

    server.kill()
    # The trainer inherits the server's standard error, so that pipe closes only when both have ended.
    server.communicate(timeout=PATIENCE)
    assert len(acknowledged) == 20
    assert {row["id"]: row["label"] for row in run("export", "p").rows} == acknowledged


@pytest.mark.parametrize(("task", "items", "value"), [("classify", 320, "billing"), ("spans", 280, [])])
def test_the_demo_is_made_once_and_stops_quietly(task, items, value, spawn, refused):
    for answered in 0, 1:
        server = spawn("demo", "--task", task, "--encoder", "offline", "--port", 0, "--no-browser")
        url = address(server)
        screen = call(url, "screen")
        assert (screen["texts"], screen["answers"]) == (items, answered)
        reply(url, screen["question"], value)
        server.send_signal(signal.SIGINT)
        out, err = server.communicate(timeout=PATIENCE)
        assert (server.returncode, out) == (0, "") and "Traceback" not in err
    assert [path.name for path in Path().iterdir()] == [f"dreamlabel-demo-{task}"]
