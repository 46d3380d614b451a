"""The server's end of the background trainer."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue

from dreamlabel.project.screen import Candidate


@dataclass(frozen=True)
class Ranking:
    ranked_by: str = "random"
    ranked: list[Candidate] = field(default_factory=list)
    drawn: list[Candidate] = field(default_factory=list)  # at random, for the audit
    showing: list[Candidate] = field(default_factory=list)  # the suggestion for what was on screen


class TrainerLink:
    """Holds the trainer's latest word. Nothing here ever waits for it."""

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
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._listen, self._speak)]
        for thread in self._threads:
            thread.start()

    def nudge(self, showing: tuple[int, int] | None) -> None:
        if self.state != "failed":
            self._outbox.put(json.dumps(showing).encode() + b"\n")

    def close(self) -> None:
        self.process.kill()
        self._outbox.put(b"")
        for thread in self._threads:
            thread.join()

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
                    ranked_by = ranking.pop("ranked_by")
                    queues = {name: [Candidate(*found) for found in queue] for name, queue in ranking.items()}
                    self.ranking = Ranking(ranked_by, **queues)
        code = self.process.wait()
        self.state, self.error = "failed", self.error or f"the trainer stopped with exit code {code}."
