import signal
import socket
import subprocess
import sys

import httpx2
import pytest

from dreamlabel import Project
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.web import server

SERVE = """
import sys
from dreamlabel import Project
from dreamlabel.web.server import serve

with Project.open(sys.argv[1]) as project:
    serve(project, port=0, open_browser=False, announce=lambda links: print(links["owner"], flush=True))
print("closed")
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_stopping_keeps_every_acknowledged_answer(tmp_path, stop):
    with Project.create(tmp_path / "notes", task="classify", labels=["good"], encoder="offline") as project:
        project.add([{"id": "a", "text": "Loved it"}])
    command = [sys.executable, "-c", SERVE, tmp_path / "notes"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            reply = {"id": "a", "value": "good", "ranges": [[0, 8]], "seconds": 1, "request": "first"}
            httpx2.post(f"{url}api/answer", json=reply, trust_env=False, timeout=60).raise_for_status()
        finally:
            process.send_signal(stop)
        output = process.communicate(timeout=60)
    if stop != signal.SIGKILL:
        assert (process.returncode, *output) == (0, "closed\n", "")
    with Project.open(tmp_path / "notes") as project:
        assert project.answers()["a"].value == "good"


def test_a_taken_port_is_an_error_only_if_it_was_named(monkeypatch):
    with server.listen(0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(DreamlabelError, match=f"port {port} cannot be used"):
            server.listen(port)
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with server.listen(None) as other:
            assert other.getsockname()[1] != port


@pytest.mark.parametrize("port", [-1, 65536])
def test_a_port_out_of_range_is_refused(port):
    with pytest.raises(DreamlabelError, match="0 to 65535"):
        server.listen(port)


def test_connections_are_local_and_send_without_delay():
    with server.listen(0) as listener, socket.create_connection(listener.getsockname()):
        assert listener.getsockname()[0] == "127.0.0.1"
        with listener.accept()[0] as connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
