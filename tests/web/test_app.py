import json
import re

import pytest
from visiting import as_owner

from dreamlabel import Project
from dreamlabel.serving.service import Service
from dreamlabel.web.app import STATIC
from dreamlabel.web.bodies import LARGEST_BODY

JSON = {"content-type": "application/json"}
REPLY = {"id": "a", "value": [[0, 3, "PER"]], "ranges": [[0, 8]], "seconds": 1.5, "request": "first"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app") / "notes"
    with Project.create(folder, task="spans", labels=["PER"], encoder="offline") as project:
        project.add([{"id": "a", "text": "Ana left"}])
        yield project


@pytest.fixture(scope="module")
def client(project):
    with Service(project) as service:
        yield as_owner(service)


def test_every_action_returns_the_next_screen(make_project):
    project = make_project("spans", ["PER"], ["Ana left"])
    with Service(project) as service:
        client = as_owner(service)

        def post(route, **body):
            return client.post(f"/api/{route}", json=body).raise_for_status().json()

        assert client.get("/api/screen").json()["question"]["words"] == [[0, 3], [4, 8]]
        assert post("skip", id="a", ranges=[[0, 8]], request="skip")["question"] is None
        assert post("ask-skipped")["question"]["id"] == "a"
        assert post("add-label", name="LOC")["labels"] == ["PER", "LOC"]
        assert [post("answer", **REPLY)["answers"] for _ in range(2)] == [1, 1]
        assert project.answers()["a"].value == [(0, 3, "PER")]
        assert post("undo", request="undo")["question"]["suggestion"] == [[0, 3, "PER"]]
        assert project.answers() == {}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"id": "missing"}, "missing"),
        ({"id": 7}, "'id'"),
        ({"id": "\ud800"}, "Invalid JSON"),
        ({"value": [[0, 3, "\udfff"]]}, "Invalid JSON"),
        ({"value": [[0, 3, "PRE"]]}, "unknown label 'PRE'"),
        ({"value": [[0, float("nan"), "PER"]]}, "whole numbers"),
        ({"value": [[0, 10**30, "PER"]]}, "does not fit"),
        ({"value": None}, "list"),
        ({"value": {"a": 1}}, "list"),
        ({"ranges": []}, "'ranges'"),
        ({"ranges": [[0, 99]]}, "does not fit"),
        ({"ranges": [[False, 8]]}, "'ranges.0.0'"),
        ({"seconds": float("nan")}, "'seconds'"),
        ({"seconds": -1}, "'seconds'"),
        ({"request": ""}, "'request'"),
        ({"lable": "PER"}, "'lable'"),
    ],
    ids=ascii,
)
def test_a_bad_answer_gets_a_message_and_stores_nothing(client, project, change, complaint):
    response = client.post("/api/answer", content=json.dumps(REPLY | change), headers=JSON)
    assert response.status_code == 400
    assert complaint in response.json()["error"]
    assert project.answers() == {}


@pytest.mark.parametrize("route", ["answer", "skip", "undo", "add-label", "ask-skipped"])
def test_only_small_json_objects_are_read(client, route):
    def status(content, headers=JSON):
        response = client.post(f"/api/{route}", content=content, headers=headers)
        assert response.json()["error"]
        return response.status_code

    assert [status(content) for content in (b"", b"[]", b"{", b"\xff", b"[" * 5000)] == [400] * 5
    assert status(b"{}", {"content-type": "text/plain"}) == 415
    assert status(b" " * LARGEST_BODY + b"{}") == 413


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("skip", {"id": "missing", "ranges": [[0, 8]], "request": "x"}),
        ("skip", {"id": "a", "ranges": [[8, 0]], "request": "y"}),
        ("add-label", {"name": " "}),
        ("add-label", {"name": "PER"}),
    ],
)
def test_the_projects_refusals_come_back_as_messages(client, route, body):
    response = client.post(f"/api/{route}", json=body)
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_a_tab_left_open_cannot_answer_into_another_project(client, project):
    response = client.post("/api/answer", json=REPLY | {"project_key": "yesterday"})
    assert response.status_code == 409
    assert project.answers() == {}


def test_the_page_needs_nothing_from_elsewhere(client):
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
    for path in STATIC.iterdir():
        assert not re.search(r"https?://(?!www\.w3\.org/2000/svg)", client.get(f"/{path.name}").text)
    assert [client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")] == [404] * 3
