import csv
import io
import re
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient
from visiting import as_owner, job, upload

from dreamlabel import Model
from dreamlabel.serving.service import Service
from dreamlabel.web import owner
from dreamlabel.web.app import create_app

TEXTS = ["win a prize now", "see you at lunch", "win cheap pills", "lunch is at noon"]


@pytest.fixture
def project(make_project):
    return make_project("classify", ["spam", "ham"], TEXTS)


@pytest.fixture
def service(project):
    with Service(project) as service:
        service.trainer.process.kill()
        yield service


@pytest.fixture
def client(service):
    return as_owner(service, "api/")


def fetched(client, report):
    return client.get(f"jobs/{report['id']}/file").content


def test_a_colleague_can_make_delete_and_download_nothing(project, service):
    link = f"http://127.0.0.1/for/{project.add_annotator('ana')}/api"
    client, alone = TestClient(create_app(service)), owner.routes(service)
    bare = type(client.app)()
    bare.include_router(alone)
    paths = bare.openapi()["paths"]
    assert {"/train", "/model", "/links", "/uploads/{id}", "/jobs/{id}/file"} < set(paths)
    for path, methods in paths.items():
        for method in methods:
            reply = client.request(method, link + re.sub("{.*}", "1", path), json={"name": "ana"})
            assert (reply.status_code, reply.json()) == (
                403,
                {"error": "only the project's owner may do that."},
            )


def test_texts_go_in_whole_or_not_at_all_and_guesses_come_from_a_file_or_patterns(project, client):
    sent = upload(client, {"may.csv": b"id,text,label\ne,free money,spam\nf,hello there,hamm\n"})
    refusal = job(client, "import", upload=sent, holds="texts")["error"]
    assert refusal.startswith("may.csv, line 3: unknown label 'hamm'") and project.summary().items == 4
    assert job(client, "preview", upload=sent)["error"] == refusal
    assert (
        job(client, "import", upload=sent, holds="texts", reading={"label": ["none"]})["facts"]["items"] == 2
    )
    assert not list(project.folder.rglob("may.csv"))

    for holds, files in [
        ("guesses", {"old.csv": b"id,label\na,spam\nb,ham\n"}),
        ("patterns", {"words.csv": b"pattern,label\nprize,spam\n"}),
    ]:
        assert job(client, "import", upload=upload(client, files), holds=holds)["error"] is None
    inputs = client.get("inputs").json()
    assert [(each["kind"], each["guesses"]) for each in inputs["sources"]] == [
        ("file", 2),
        ("patterns", None),
    ]
    assert inputs["imports"][-1]["name"] == "may.csv"
    client.post("remove-source", json={"name": inputs["sources"][0]["name"]})
    assert len(client.get("inputs").json()["sources"]) == 1


def test_the_labels_the_pool_and_the_model_are_downloaded(project, client, tmp_path):
    assert "Train one first" in client.get("model").json()["error"]
    assert "no model yet" in client.post("predict", json={"text": "win"}).json()["error"]
    project.answer("a", "spam")
    project.answer("b", "ham")
    pool = job(client, "export", format="csv", which="all")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(fetched(client, pool).decode("utf-8-sig")))}
    assert [(rows[id]["label"], rows[id]["predicted"].lower() == "true") for id in "ac"] == [
        ("spam", False),
        ("spam", True),
    ]
    two_files = job(client, "export", format="label-studio")
    assert (two_files["download"], two_files["facts"]) == ("labels.zip", {"items": 2})
    assert "labels/labels.json" in ZipFile(io.BytesIO(fetched(client, two_files))).namelist()

    assert job(client, "train")["state"] == "done"
    assert client.get("outputs").json()["trained"]["answered"] == 2
    ZipFile(io.BytesIO(client.get("model").content)).extractall(tmp_path)
    assert Model.load(tmp_path / "model").predict(TEXTS[:2]) == ["spam", "ham"]
