"""The server's end of the background trainer."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.project.questions import Ranking
from dreamlabel.serving.children import spawn
from dreamlabel.serving.messages import Activity, Call, Job, OnScreen, Reply, Searched, received, send
from dreamlabel.store.items import Place

CALL_SECONDS = 90


class TrainerClient:
    """Holds the trainer's latest word. Only `call` waits for it."""

    def __init__(self, folder: Path) -> None:
        self.activity, self.ranking, self.searched = Activity("starting"), Ranking(), Searched()
        # Otherwise glibc keeps freed memory for each thread.
        self.process = spawn("trainer", folder, {"MALLOC_ARENA_MAX": "1", **os.environ})
        self._calls: dict[int, Future[Any]] = {}
        self._numbers, self._sender = count(), ThreadPoolExecutor(1)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def nudge(self, showing: list[Place]) -> None:
        self._sender.submit(send, self.process.stdin, OnScreen(showing))

    def call(self, job: Job) -> Any:
        """Have the trainer do something that needs the model."""
        number, reply = next(self._numbers), Future[Any]()
        self._calls[number] = reply
        try:
            if self.activity.state == "failed":
                raise self._stopped()
            self._sender.submit(send, self.process.stdin, Call(number, job))
            if isinstance(result := reply.result(CALL_SECONDS), DreamlabelError):
                raise result
            return result
        except TimeoutError:
            raise DreamlabelError("the model is still loading. Try again in a while.") from None
        finally:
            del self._calls[number]

    def close(self) -> None:
        self.process.kill()
        self._sender.shutdown()
        self._listener.join()
        with suppress(OSError), self.process:  # closes the pipes
            pass

    def _stopped(self) -> DreamlabelError:
        return DreamlabelError(f"that needs the trainer, which has stopped: {self.activity.error}")

    def _listen(self) -> None:
        for message in received(self.process.stdout):
            match message:
                case Activity():
                    self.activity = message
                case Ranking():
                    self.ranking = message
                case Searched():
                    self.searched = message
                case Reply(number, result) if reply := self._calls.get(number):
                    reply.set_result(result)
        exited = f"the trainer stopped with exit code {self.process.wait()}."
        self.activity = Activity("failed", self.activity.error or exited)
        for reply in list(self._calls.values()):
            if not reply.done():
                reply.set_result(self._stopped())
