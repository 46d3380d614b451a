import json
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread
from unittest.mock import patch

import pytest
import uvicorn
from label_studio_sdk.label_interface import LabelInterface
from visiting import as_owner, until

from dreamlabel.cli.main import main
from dreamlabel.core.errors import StorageError
from dreamlabel.project.team import Team
from dreamlabel.serving.service import Service
from dreamlabel.serving.shelf import Shelf
from dreamlabel.web.app import ShelfApp, create_app
from dreamlabel.web.server import listen

CONFIG = """<View><Text name="body" value="$message"/>
<Labels name="ner" toName="body"><Label value="loc"/></Labels></View>"""
PROJECT = {"id": 4, "label_config": CONFIG, "title": "Places"}


def region(start, end, label="loc"):
    value = {"start": start, "end": end, "labels": [label]}
    return {"from_name": "ner", "to_name": "body", "type": "labels", "value": value}


@pytest.fixture
def project(make_project):
    return make_project("spans", ["LOC", "PER"], ["😀 Oslo is cold", "Ana left"])


@pytest.fixture
def post(project):
    with Service(project) as service:
        client = as_owner(service, "label-studio/")
        assert client.get("health").json() == {"status": "UP"}
        yield lambda route, **body: client.post(route, json=body)


def annotate(post, action, number, text, *regions, **more):
    task, annotation = {"id": 9, "data": {"message": text}}, {"id": number, "result": regions, **more}
    return post("webhook", action=action, project=PROJECT, task=task, annotation=annotation)


def test_too_many_tasks_are_refused(post):
    with pytest.warns(UserWarning, match="call to predict was refused"):
        reply = post("predict", tasks=[{"data": {"message": "Hi"}}] * 10_001, label_config=CONFIG)
    assert reply.is_client_error and "10000" in reply.json()["error"]


def test_suggestions_are_valid_for_the_teams_config_and_follow_their_annotations(project, post):
    def version():
        return post("setup", project="4.17", schema=CONFIG, access_token="secret").json()["model_version"]

    def predict():
        tasks = [{"id": 1, "data": {"message": text}} for text in ("😀 Oslo is cold", " ", "Ana left")]
        return post("predict", tasks=tasks, label_config=CONFIG, params={"context": None}).json()["results"]

    before = version()
    assert [reply["result"] for reply in predict()] == [[], [], []]
    annotate(post, "ANNOTATION_CREATED", 1, "😀 Oslo is cold", region(2, 6)).raise_for_status()
    project.answer("b", [(0, 3, "PER")])
    assert version() != before
    deadline = time.monotonic() + 120
    while not (results := predict())[0]["result"]:
        assert time.monotonic() < deadline
    assert results[0]["result"][0]["value"] == {"start": 2, "end": 6, "text": "Oslo", "labels": ["loc"]}
    assert [reply["result"] for reply in results[1:]] == [[], []]  # the config has no PER
    assert 0 < results[0]["score"] <= results[0]["result"][0]["score"] <= 1
    assert results[0]["model_version"] == version()
    assert LabelInterface(CONFIG).validate_prediction(results[0], return_errors=True) == []


def test_annotations_are_created_updated_cancelled_and_deleted(project, post):
    def stored():
        return [answer.value for answer in project.answers().values()]

    annotate(post, "ANNOTATION_CREATED", 1, "In Rome now", region(3, 7))
    annotate(post, "ANNOTATION_UPDATED", 1, "In Rome now", region(3, 11))
    annotate(post, "ANNOTATION_CREATED", 2, "Ana left", was_cancelled=True)
    assert (stored(), project.status().items) == ([[(3, 11, "LOC")]], 3)
    annotate(post, "ANNOTATION_CREATED", 10, "Ana left")
    post("webhook", action="ANNOTATIONS_DELETED", project=PROJECT, annotations=[{"id": 1}])
    assert stored() == [[]]
    for action in "START_TRAINING", "TASKS_CREATED":
        assert post("webhook", action=action, project=PROJECT).status_code == 200


def test_deleting_one_of_two_like_annotations_leaves_the_other(project, post):
    for number in 1, 2:
        annotate(post, "ANNOTATION_CREATED", number, "Ana left", region(0, 3))
    post("webhook", action="ANNOTATIONS_DELETED", project=PROJECT, annotations=[{"id": 1}])
    assert list(project.answers()) == ["b"]


def test_an_annotation_replaces_no_decision_that_its_author_never_saw(project, post):
    annotate(post, "ANNOTATION_CREATED", 1, "Ana left", region(0, 3))
    project.correct("b", [(0, 3, "PER")])
    annotate(post, "ANNOTATION_UPDATED", 1, "Ana left", region(0, 3))
    assert project.disputes() == []
    for action, number in ("ANNOTATION_UPDATED", 1), ("ANNOTATION_CREATED", 2):
        with pytest.warns(UserWarning, match="came after a newer decision"):
            annotate(post, action, number, "Ana left", region(0, 8))
        assert (project.answers()["b"].value, len(project.disputes())) == ([(0, 3, "PER")], 1)
    post("webhook", action="ANNOTATIONS_DELETED", project=PROJECT, annotations=[{"id": 1}, {"id": 2}])
    assert project.disputes() == []


def test_an_exported_answer_can_be_corrected_there(project, post, tmp_path):
    project.answer("b", [(0, 3, "PER")])
    project.export(file := tmp_path / "tasks.json", "label-studio")
    task = {"id": 9, "data": json.loads(file.read_text())[0]["data"] | {"message": "Ana left"}}
    annotation = {"id": 1, "result": [region(0, 3)]}
    post("webhook", action="ANNOTATION_UPDATED", project=PROJECT, task=task, annotation=annotation)
    assert (project.answers()["b"].value, project.disputes()) == ([(0, 3, "LOC")], [])


def test_predictions_made_annotations_in_bulk_are_no_answers_until_updated(project, post):
    project.answer("b", [(0, 3, "PER")])
    tasks = [{"id": 9, "data": {"message": "Ana left"}}, {"id": 8, "data": {"message": "In Rome"}}]
    made = [{"id": task["id"], "task": task["id"], "result": [region(3, 7)]} for task in tasks]
    with pytest.warns(UserWarning, match="annotations of predictions"):
        post("webhook", action="ANNOTATIONS_CREATED", project=PROJECT, task=tasks, annotation=made)
    assert (list(project.answers()), project.disputes()) == (["b"], [])
    annotate(post, "ANNOTATION_UPDATED", 8, "In Rome", region(3, 7))
    assert [answer.value for answer in project.answers().values()] == [[(0, 3, "PER")], [(3, 7, "LOC")]]


@pytest.mark.parametrize(
    ("key", "data"),
    [
        ("doc.body", {"doc": {"body": "Ana left"}}),
        ("doc.body", {"doc.body": "Ana left"}),
        ("posts[1].text", {"posts": [{"text": "Hi"}, {"text": "Ana left"}]}),
    ],
)
def test_the_text_may_lie_deep_in_the_data(project, post, key, data):
    theirs = PROJECT | {"label_config": CONFIG.replace("message", key)}
    annotation = {"id": 1, "result": [region(0, 3)]}
    post("webhook", action="ANNOTATION_CREATED", project=theirs, task={"data": data}, annotation=annotation)
    assert project.answers()["b"].value == [(0, 3, "LOC")]


def test_of_overlapping_spans_the_longest_is_taken_and_all_are_kept(project, post):
    with pytest.warns(UserWarning, match="annotation 1 is kept in .*overlap"):
        annotate(post, "ANNOTATION_CREATED", 1, "Ana left", region(0, 3), region(0, 8)).raise_for_status()
    assert project.answers()["b"].value == [(0, 8, "LOC")]
    [file] = map(Path, project.status(assess=False).untaken)
    assert json.loads(file.read_text())["annotations"][0]["result"] == [region(0, 3), region(0, 8)]
    assert file.stat().st_mode & 0o077 == 0
    annotate(post, "ANNOTATION_UPDATED", 1, "Ana left", region(0, 3))
    assert (project.answers()["b"].value, project.status(assess=False).untaken) == ([(0, 3, "LOC")], {})


@pytest.mark.parametrize(
    ("text", "part", "reason"),
    [
        ("In Rome", region(3, 7, "city"), "unknown label 'city'"),
        ("In Rome", region(3, 70), "does not fit"),
        (" ", region(0, 1), "no text"),
        (None, region(0, 1), "no text under 'message'"),
        ("a\0", region(0, 1), "NUL"),
    ],
)
def test_what_does_not_fit_changes_nothing_and_is_kept_until_it_is_deleted(project, post, text, part, reason):
    with pytest.warns(UserWarning, match=reason):
        annotate(post, "ANNOTATION_CREATED", 1, text, part).raise_for_status()
    status = project.status(assess=False)
    assert (status.items, project.answers()) == (2, {})
    assert [reason in each for each in status.untaken.values()] == [True]
    post("webhook", action="ANNOTATIONS_DELETED", project=PROJECT, annotations=[{"id": 1}])
    assert project.status(assess=False).untaken == {}


def test_an_annotation_that_meets_a_failing_store_is_reported_and_can_be_added(project, post, capsys):
    failing = patch.object(Service, "connection", side_effect=StorageError("the project is busy."))
    with failing, pytest.warns(UserWarning, match="is busy"):
        annotate(post, "ANNOTATION_CREATED", 1, "In Rome now", region(3, 7))
    [file] = project.status(assess=False).untaken
    with pytest.raises(SystemExit):
        main(["status", str(project.folder)])
    assert f"{file}: the project is busy." in capsys.readouterr().err
    project.add(Path(file))
    assert [answer.value for answer in project.answers().values()] == [[(3, 7, "LOC")]]


def test_a_config_that_shows_another_text_than_its_data_is_refused(project, post):
    by_address = CONFIG.replace("/>", ' valueType="url"/>', 1)
    with pytest.warns(UserWarning, match="only the address"):
        assert post("setup", schema=by_address).status_code == 400
    task, annotation = {"data": {"message": "/data/upload/1/a.txt"}}, {"id": 1, "result": [region(0, 3)]}
    theirs = PROJECT | {"label_config": by_address}
    with pytest.warns(UserWarning, match="only the address"):
        post("webhook", action="ANNOTATION_CREATED", project=theirs, task=task, annotation=annotation)
    assert (project.status(assess=False).items, project.answers()) == (2, {})


def test_a_refusal_is_also_told_to_the_owner(post):
    for route, body, cause in [
        ("setup", {"schema": "<View/>"}, "<Labels>"),
        ("predict", {"tasks": [{"data": {}}], "label_config": CONFIG}, "'message'"),
        ("webhook", {"action": "ANNOTATION_CREATED"}, "project"),
    ]:
        with pytest.warns(UserWarning, match=f"call to {route} was refused: .*{cause}"):
            assert cause in post(route, **body).json()["error"]


@pytest.mark.parametrize("is_shelved", [False, True])
def test_an_annotation_is_taken_though_its_sender_has_hung_up(project, is_shelved):
    """Label Studio waits for one second, and opening a project can take longer."""
    task, annotation = {"data": {"message": "Ana left"}}, {"id": 1, "result": [region(0, 3)]}
    body = {"action": "ANNOTATION_CREATED", "project": PROJECT, "task": task, "annotation": annotation}
    with Service(project) as service:
        path = f"/for/{Team(service.store).secrets()['owner']}/label-studio/webhook"
    with listen(0) as listener, Shelf(project.folder.parent) if is_shelved else Service(project) as served:
        with closing(HTTPConnection(*listener.getsockname())) as sender:
            sender.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        app = ShelfApp(served, "front") if is_shelved else create_app(served)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", lifespan="off"))
        (thread := Thread(target=server.run, args=[[listener]])).start()
        try:
            until(project.answers)
        finally:
            server.should_exit = True
            thread.join()
    assert [answer.value for answer in project.answers().values()] == [[(0, 3, "LOC")]]
