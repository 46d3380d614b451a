import time

from fastapi.testclient import TestClient

from dreamlabel.project.team import Team
from dreamlabel.web.app import create_app


def as_owner(service, path=""):
    """A client whose addresses lie under the owner's link."""
    secret = Team(service.store).secrets()["owner"]
    return TestClient(create_app(service), base_url=f"http://127.0.0.1:8765/for/{secret}/{path}")


def upload(client, files):
    """Send files, given as their contents by name. Returns the upload's id."""
    name = max(files, key=lambda name: len(files[name]))
    begun = client.post("uploads", json={"count": len(files), "name": name, "size": len(files[name])})
    for name, content in files.items():
        sent = client.put(f"uploads/{begun.json()['id']}", params={"name": name}, content=content)
        assert sent.status_code == 200, sent.text
    return begun.json()["id"]


def until(look, is_wanted=bool):
    """Only a hang reaches the deadline."""
    deadline = time.monotonic() + 120
    while not is_wanted(found := look()):
        assert time.monotonic() < deadline, found
        time.sleep(0.05)
    return found


def job(client, route, **body):
    """Start a job, and return its last report."""
    begun = client.post(route, json=body)
    assert begun.status_code == 200, begun.text
    return until(lambda: client.get(f"jobs/{begun.json()['id']}").json(), lambda it: it["state"] != "running")
