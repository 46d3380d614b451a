import json
import os
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from fastapi.openapi.models import OpenAPI
from fastapi.testclient import TestClient

from dreamlabel import Model
from dreamlabel.web.model_server import model_app

TOKEN = "a-secret-of-some-length"
JSON = {"Content-Type": "application/json"}
ONE = {"texts": ["Where is my parcel?"]}


@pytest.fixture
def client(saved):
    def client(task="classify", token=None):
        return TestClient(model_app(Model.load(saved / task), token), base_url="http://127.0.0.1:8000")

    return client


@pytest.mark.parametrize("task", ["classify", "multilabel", "spans", "tags"])
def test_its_rows_are_those_of_dreamlabel_predict_and_of_its_openapi(client, as_predicted, rows, task):
    found = client(task).post("/predict", json={"texts": [*rows, "Ana left"]}).json()["predictions"]
    assert found == as_predicted(task, [*rows, {"text": "Ana left"}])
    OpenAPI.model_validate(described := client(task).get("/openapi.json").json())
    reply = described["paths"]["/predict"]["post"]["responses"]["200"]["content"]["application/json"]
    row = reply["schema"]["properties"]["predictions"]["items"]
    assert set(row["required"]) <= set(found[-1]) <= set(row["properties"])


def test_empty_batches_and_texts_are_answered(client):
    assert client().post("/predict", json={"texts": []}).json() == {"predictions": []}
    texts = [{"text": " ", "id": 0}, {"text": None}, "Where is it?"]
    *blank, last = client().post("/predict", json={"texts": texts}).json()["predictions"]
    assert blank == [{"id": 0, "text": " ", "label": None}, {"id": "item-2", "text": "", "label": None}]
    assert (last["text"], last["predicted"]) == ("Where is it?", True)


@pytest.mark.parametrize(
    ("body", "status", "fault"),
    [
        ("{", 400, "Invalid JSON"),
        ('{"texts": "a"}', 400, "'texts'"),
        ('{"texts": ["a", 3]}', 400, "'texts.1'"),
        (r'{"texts": ["\ud83d"]}', 400, "Invalid JSON"),
        ('{"texts": ["a", {"id": 1}]}', 400, "text 2: it has neither"),
        ('{"texts": [{"text": "a", "tokens": ["b"]}]}', 400, "text 1: its tokens"),
        ('{"texts": [{"text": "a", "mine": NaN}]}', 400, "NaN"),
        (json.dumps({"texts": ["a"] * 1001}), 413, "at most 1,000 texts"),
        (json.dumps({"texts": ["a" * 10**6]}), 413, "1,000,000 bytes"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_explained(client, body, status, fault):
    reply = client().post("/predict", content=body, headers=JSON)
    assert reply.status_code == status
    assert fault in reply.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "site.example:8000"}, 403),
        ({"Host": "127.0.0.1.site.example"}, 403),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_with_no_token_other_sites_are_kept_out(client, headers, status):
    assert client().post("/predict", json=ONE, headers=headers).status_code == status


def test_a_token_guards_all_but_health(client):
    guarded = client(token=TOKEN)
    assert guarded.get("/health").json() == {"status": "ok"}
    assert guarded.get("/openapi.json").status_code == 401
    for given in b"", b"Bearer ", b"Bearer \xe9", f"Bearer {TOKEN}x", f"Basic {TOKEN}":
        assert guarded.post("/predict", json=ONE, headers={"Authorization": given}).status_code == 401
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "models.example"}
    assert guarded.post("/predict", json=ONE, headers=right).status_code == 200


@pytest.mark.parametrize(("token", "fault"), [("", "needs a token"), ("hunter2", "at least 16")])
def test_beyond_loopback_a_token_is_demanded_before_anything_else(run, monkeypatch, tmp_path, token, fault):
    monkeypatch.setenv("DREAMLABEL_TOKEN", token)
    error = run("serve", tmp_path / "no model", "--host", "0.0.0.0", code=1).err
    assert fault in error and "hunter2" not in error


def test_the_command_serves_refuses_an_endless_body_and_stops(saved):
    command = [sys.executable, "-m", "dreamlabel", "serve", saved / "classify", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    headers = JSON | {"Authorization": f"Bearer {TOKEN}"}
    with subprocess.Popen(command, env=os.environ | {"DREAMLABEL_TOKEN": TOKEN}, **pipes) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            assert address.hostname == "127.0.0.1"
            for more, body, status in [
                ({}, json.dumps(ONE).encode(), 200),
                ({"Content-Length": 10**10}, b"", 413),
                ({"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n" % (10**6 + 1, b" " * (10**6 + 1)), 413),
            ]:
                connection = HTTPConnection(address.netloc, timeout=30)
                connection.request("POST", "/predict", body, headers | more)
                assert connection.getresponse().status == status
                connection.close()
        finally:
            server.send_signal(signal.SIGTERM)
        printed = "".join(server.communicate(timeout=30))
    assert server.returncode == 0
    assert TOKEN not in printed and "Traceback" not in printed
