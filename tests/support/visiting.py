from fastapi.testclient import TestClient

from dreamlabel.project.team import Team
from dreamlabel.web.app import create_app


def as_owner(service, path=""):
    """A client whose addresses lie under the owner's link."""
    secret = Team(service.store).secrets()["owner"]
    return TestClient(create_app(service), base_url=f"http://127.0.0.1:8765/for/{secret}/{path}")
