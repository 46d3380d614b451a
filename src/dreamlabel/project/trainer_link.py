"""The server's end of the background trainer."""

import json
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.screen import Candidate

CALL_SECONDS = 90


@dataclass(frozen=True)
class Ranking:
    ranked_by: str = "random"
    label_changes: int = 0  # how many there had been when it was made
    ranked: list[Candidate] = field(default_factory=list)
    drawn: list[Candidate] = field(default_factory=list)  # at random, for the audit
    showing: list[Candidate] = field(default_factory=list)  # the suggestion for what was on screen


class TrainerLink:
    """Holds the trainer's latest word. Only `call` waits for it."""

    def __init__(self, folder: Path) -> None:
        self.state = "starting"
        self.error: str | None = None
        self.ranking = Ranking()
        # Its own session keeps Ctrl-C from it; -P keeps files in the user's folder from shadowing modules.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dreamlabel.project.trainer", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._calls: dict[int, Future[Any]] = {}
        self._numbers = count()
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._listen, self._speak)]
        for thread in self._threads:
            thread.start()

    def nudge(self, showing: list[tuple[int, int]]) -> None:
        self._send({"showing": showing})

    def call(self, name: str, **arguments: Any) -> Any:
        """Have the trainer do something that needs the model."""
        number, reply = next(self._numbers), Future[Any]()
        self._calls[number] = reply
        try:
            if self.state == "failed":
                raise self._stopped()
            self._send({"call": number, "name": name, **arguments})
            return reply.result(CALL_SECONDS)
        except TimeoutError:
            raise DreamlabelError("the model is still loading. Try again in a while.") from None
        finally:
            del self._calls[number]

    def close(self) -> None:
        self.process.kill()
        self._outbox.put(b"")
        for thread in self._threads:
            thread.join()

    def _send(self, message: dict[str, Any]) -> None:
        if self.state != "failed":
            self._outbox.put(json.dumps(message).encode() + b"\n")

    def _stopped(self) -> DreamlabelError:
        return DreamlabelError(f"that needs the trainer, which has stopped: {self.error}")

    def _speak(self) -> None:
        pipe = self.process.stdin
        assert pipe is not None
        with suppress(OSError), pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _listen(self) -> None:
        pipe = self.process.stdout
        assert pipe is not None
        with pipe, suppress(json.JSONDecodeError):  # a killed trainer may leave half a line
            for report in map(json.loads, pipe):
                self.state, self.error = report.get("state", self.state), report.get("error")
                if ranking := report.get("ranking"):
                    ranked_by, changes = ranking.pop("ranked_by"), ranking.pop("label_changes")
                    queues = {name: [Candidate(*found) for found in queue] for name, queue in ranking.items()}
                    self.ranking = Ranking(ranked_by, changes, **queues)
                elif (reply := self._calls.get(report.get("reply"))) and "refusal" in report:
                    reply.set_exception(DreamlabelError(report["refusal"]))
                elif reply:
                    reply.set_result(report["result"])
        code = self.process.wait()
        self.state, self.error = "failed", self.error or f"the trainer stopped with exit code {code}."
        for reply in list(self._calls.values()):
            if not reply.done():
                reply.set_exception(self._stopped())
