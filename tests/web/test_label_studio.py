import json
import time

import pytest
from label_studio_sdk.label_interface import LabelInterface
from visiting import as_owner

from dreamlabel.serving.service import Service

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
    tasks, annotations = [{"id": 9, "data": {"message": "Ana left"}}], [{"id": 10, "task": 9, "result": []}]
    post("webhook", action="ANNOTATIONS_CREATED", project=PROJECT, task=tasks, annotation=annotations)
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


def test_what_does_not_fit_is_refused_and_changes_nothing(project, post):
    refused = annotate(post, "ANNOTATION_CREATED", 1, "In Rome", region(3, 7, "city"))
    assert "annotation 1: unknown label 'city'" in refused.json()["error"]
    assert [annotate(post, "ANNOTATION_CREATED", 1, text).status_code for text in (" ", "a\0")] == [400, 400]
    assert "<Labels>" in post("setup", schema="<View/>").json()["error"]
    assert "'message'" in post("predict", tasks=[{"data": {}}], label_config=CONFIG).json()["error"]
    assert post("webhook", action="ANNOTATION_CREATED").status_code == 400
    assert (project.status().items, project.answers()) == (2, {})
