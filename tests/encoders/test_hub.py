"""The real hub client, in a process of its own, against a hub on the loopback address."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from dreamlabel.core.items import Passage
from dreamlabel.encoders import load_encoder

COMMIT = "c" * 40
REVISION = f"{COMMIT}:2"
USE = """
import sys
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.items import Passage
from dreamlabel.encoders import hub, load_encoder
hub.PATIENCE = 1
for revision in sys.argv[1:]:
    try:
        encoder = load_encoder("someone/tiny", by_word=False, revision=revision or None)
        print(encoder.revision, encoder.encode([Passage("Ana left")]).values[0].tolist())
    except DreamlabelError as error:
        print(error, "torch" in sys.modules)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files, name = self.server.files, self.path.partition("?")[0].rpartition("/")[2]
        self.server.asked.append(name)
        if self.server.status == "silent":
            self.rfile.read()
            return
        listing = [
            {"type": "file", "path": path, "size": len(data), "oid": path} for path, data in files.items()
        ]
        body = json.dumps(listing).encode() if "/tree/" in self.path else files.get(name, b"")
        self.send_response(403 if name in self.server.refused else self.server.status)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-HF-Warning", "login; You are sending unauthenticated requests")
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(bert):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {file.name: file.read_bytes() for file in bert.iterdir()}
        server.files |= {"pytorch_model.bin": b"pickle", "modeling.py": b"code"}
        server.status, server.asked, server.refused = 200, [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def use(server, python, tmp_path):
    """Encode a text at each of some revisions; "" is the current one."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("HF_") and "proxy" not in k.lower()}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
    env |= {"HF_HUB_DISABLE_TELEMETRY": "1"}
    return lambda *revisions: python(USE, *revisions, env=env)


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "HTTP 401"), (503, "503"), ("silent", "Timeout"), ("closed", "ConnectError")]
)
def test_a_failure_is_told_after_one_request_and_before_torch_loads(status, cause, server, use):
    server.status = status
    if status == "closed":
        server.shutdown()
        server.server_close()
    done = use("", REVISION)
    assert len(done.stdout.splitlines()) == 2
    for line in done.stdout.splitlines():
        assert "someone/tiny" in line and cause in line and "--encoder offline" in line
        assert line.endswith("False")
    assert server.asked.count("config.json") <= 2
    assert done.stderr == ""


def test_a_broken_download_resumes_and_then_needs_no_hub(server, use, bert):
    server.refused = ["model.safetensors"]
    assert "--encoder offline" in use("").stdout
    server.refused = []
    first = use(REVISION)
    revision, vector = first.stdout.split(" ", 1)
    expected = load_encoder(str(bert), by_word=False).encode([Passage("Ana left")]).values[0]
    assert revision == REVISION and np.array_equal(json.loads(vector), expected)
    assert "unauthenticated" not in first.stderr
    assert not {"pytorch_model.bin", "modeling.py"} & set(server.asked)

    server.status, server.asked = 503, []
    again = use(REVISION, "")
    assert (again.stdout, again.stderr) == (first.stdout * 2, "")
    assert server.asked.count("config.json") == 1  # only to learn the current revision


def test_a_model_without_safetensors_is_refused(server, use):
    del server.files["model.safetensors"]
    assert "no model.safetensors" in use("").stdout
