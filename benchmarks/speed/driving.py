"""The real commands in processes of their own, and a person at the page. It needs Linux."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

import psutil

DREAMLABEL = [sys.executable, "-m", "dreamlabel"]


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak: int  # resident bytes


def peak_memory(pid):
    """The highest resident memory of a process, plus that of each of its children."""
    total = 0
    for process in [parent := psutil.Process(pid), *parent.children(recursive=True)]:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        total += int(found[1]) * 1024 if found else 0
    return total


def command(*arguments):
    """What getrusage tells of a child's memory includes its parent's, so this looks while it runs."""
    began, used, peak = time.perf_counter(), sum(psutil.Process().cpu_times()[2:4]), 0
    line = [*DREAMLABEL, *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(OSError, psutil.Error):
                peak = max(peak, peak_memory(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(min(0.25, 0.02 + (time.perf_counter() - began) / 50))
        if process.returncode:
            sys.exit(f"{arguments[0]} failed: {process.stderr.read()}")
    return Cost(time.perf_counter() - began, sum(psutil.Process().cpu_times()[2:4]) - used, peak)


@contextmanager
def serving(project):
    """A `dreamlabel label` server on loopback: its process, and its address."""
    line = [*DREAMLABEL, "label", str(project), "--port", "0", "--no-browser"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def visiting(link, pool):
    address = urlsplit(link)
    with closing(HTTPConnection(address.netloc)) as connection:
        yield Annotator(connection, address.path, pool)


class Annotator:
    """Sends what the page sends, with the true answers."""

    def __init__(self, connection, path, pool):
        self._connection, self._path, self._pool = connection, path, pool
        self.given = {}  # the acknowledged answers, by their request
        self.look()

    def look(self):
        return self._send("GET", "screen")

    def answer(self, seconds):
        """Returns the wait for the next question."""
        card = self.screen["question"]
        body = {name: card[name] for name in ("id", "ranges", "chosen_by", "seen")}
        body |= {"value": self._pool.answer(card["id"], card["ranges"]), "seconds": seconds}
        wait = self._send("POST", "answer", json.dumps(body | {"request": (request := uuid4().hex)}))
        self.given[request] = body
        return wait

    def wait_until(self, condition):
        while not condition(self.screen):
            time.sleep(0.25)
            self.look()

    def _send(self, method, route, body=None):
        began = time.perf_counter()
        self._connection.request(
            method, f"{self._path}api/{route}", body, {"content-type": "application/json"}
        )
        reply = self._connection.getresponse()
        self.screen = json.load(reply)
        if reply.status != 200 or self.screen["trainer_error"]:
            raise RuntimeError(self.screen.get("error") or self.screen["trainer_error"])
        return time.perf_counter() - began
