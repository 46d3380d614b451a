import pytest
from fastapi.testclient import TestClient

from dreamlabel import DreamlabelError
from dreamlabel.project.team import Team
from dreamlabel.serving.service import Service
from dreamlabel.web import server
from dreamlabel.web.app import create_app


@pytest.fixture
def project(make_project):
    return make_project("classify", ["spam", "ham"], ["win now", "see you"])


@pytest.fixture
def client(project):
    with Service(project) as service:
        service.trainer.process.kill()
        yield TestClient(create_app(service), base_url="http://127.0.0.1:8765")


def test_every_route_wants_a_valid_link(project, client):
    secret = project.add_annotator("ana")
    paths = [*client.app.openapi()["paths"], "/", "/main.js", "/nowhere"]
    assert {"/api/answer", "/api/status", "/label-studio/predict"} < set(paths)
    for prefix in "", "/for/", f"/for/{secret[:-1]}", f"/for/{secret}x", "/for/é", f"/x/for/{secret}":
        for path in paths:
            assert client.get(prefix + path).status_code == 403
            assert client.post(prefix + path, json={}).status_code == 403


def test_a_person_who_follows_a_dead_link_gets_a_page_and_a_program_json(client):
    page = client.get("/for/dead/", headers={"accept": "text/html,*/*"})
    assert (page.status_code, page.headers["content-type"]) == (403, "text/html; charset=utf-8")
    assert "This link does not work" in page.text and "no longer" in client.get("/for/dead/").json()["error"]


def test_a_link_names_its_annotator_until_it_is_revoked(project, client):
    link = f"/for/{project.add_annotator('ana')}"
    assert client.get(link).url.path == f"{link}/"
    assert client.get(f"{link}/main.js", headers={"host": "labels.invalid"}).status_code == 200
    reply = {"id": "a", "value": "spam", "ranges": [[0, 7]], "seconds": 1, "request": "first"}
    assert client.post(f"{link}/api/answer", json=reply).json()["annotator"] == "ana"
    assert [event.annotator for event in project.history()] == ["ana"]
    project.remove_annotator("ana")
    assert client.get(f"{link}/api/screen").status_code == 403
    assert f"/for/{project.add_annotator('ana')}" != link


@pytest.mark.parametrize(
    ("options", "base"),
    [
        ({}, "http://127.0.0.1:"),
        ({"host": "0.0.0.0"}, "http://workstation:"),
        ({"address": "https://labels.invalid/x"}, "https://labels.invalid/x/"),
    ],
)
def test_wherever_the_server_listens_the_owner_needs_a_link(project, monkeypatch, options, base):
    project.add_annotator("ana")
    links, statuses = {}, []

    def run(uvicorn_server, sockets):
        port = sockets[0].getsockname()[1]
        with TestClient(uvicorn_server.config.app, base_url=f"http://127.0.0.1:{port}") as client:
            statuses.append(client.get("/api/screen").status_code)

    monkeypatch.setattr("uvicorn.Server.run", run)
    monkeypatch.setattr("socket.gethostname", lambda: "workstation")
    server.serve(project, port=0, open_browser=False, announce=links.update, **options)
    assert statuses == [403] and list(links) == ["owner", "ana"]
    for name, secret in Team(project._store).secrets().items():
        assert links[name].startswith(base) and links[name].endswith(f"/for/{secret}/")


def test_an_address_must_be_a_url(project):
    with pytest.raises(DreamlabelError, match="an address is like"):
        server.serve(project, port=0, open_browser=False, announce=print, address="labels")
