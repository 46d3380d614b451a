"""Background work for the page. Each job has a process, and a folder for its drafts.

Nothing of a job counts until it has succeeded: its file is then renamed into place, or it has committed
its one transaction. So it can be cancelled at any moment, and leaves nothing half-done.
"""

import os
import re
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from secrets import token_hex
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import explain
from dreamlabel.serving.bench import Order, Outcome, Plan, Step
from dreamlabel.serving.children import spawn
from dreamlabel.serving.messages import received, send
from dreamlabel.serving.scratch import Scratch
from dreamlabel.serving.uploads import Uploads

MOST_RUNNING = 6
MOST_KEPT = 12  # finished jobs, with their downloads
RUNNING, DONE, FAILED, CANCELLED = "running", "done", "failed", "cancelled"


@dataclass(frozen=True)
class Report:
    id: str
    kind: str
    state: str = RUNNING
    step: Step = field(default_factory=lambda: Step("Starting"))
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    facts: Any = None
    download: str | None = None  # the file's name


class Job:
    def __init__(self, plan: Plan, folder: Path, on_success: Callable[[], None]) -> None:
        self.plan, self.report, self._folder = plan, Report(token_hex(8), plan.kind), folder
        self._on_success = on_success
        self.file: Path | None = None
        self._is_cancelled, self._turn = False, threading.Lock()
        self._process = spawn("worker", plan.niceness, {**os.environ, "TMPDIR": str(folder)})
        self._tell((plan, folder))
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        return self.report.state == RUNNING

    def give_way(self) -> None:
        if self.plan.changes_project and self.is_running:
            self._tell(Order.GIVE_WAY)

    def cancel(self) -> None:
        """A change is asked to stop, since after a kill nobody would know whether it had been committed."""
        self._is_cancelled = True
        if self.plan.changes_project:
            self._tell(Order.CANCEL)
        else:
            self._process.kill()

    def close(self) -> None:
        self._is_cancelled = True
        self._process.kill()
        self._listener.join()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _tell(self, message: object) -> None:
        with self._turn, suppress(OSError, ValueError):  # it may have ended
            send(self._process.stdin, message)

    def _listen(self) -> None:
        outcome = None
        for message in received(self._process.stdout):
            if isinstance(message, Step):
                self.report = replace(self.report, step=message)
            elif isinstance(message, Outcome):
                outcome = message
        code = self._process.wait()
        with self._turn, suppress(OSError), self._process:  # closes the pipes
            pass
        if outcome is None and self._is_cancelled:
            report = replace(self.report, state=CANCELLED)
        else:
            died = f"the job stopped with exit code {code}. There may not be enough memory."
            report = self._conclude(outcome or Outcome(error=died))
        if self.file is None:
            shutil.rmtree(self._folder, ignore_errors=True)
        if report.state == DONE:
            self._on_success()
        self.report = report

    def _conclude(self, outcome: Outcome) -> Report:
        notes = list(dict.fromkeys(map(self._as_named, outcome.notes)))
        report = replace(self.report, notes=notes, facts=outcome.facts)
        if outcome.error is not None:
            return replace(report, state=FAILED, error=self._as_named(outcome.error))
        if (place := self.plan.keep_as) is None:
            self.file = outcome.file
        elif outcome.file is not None:
            try:
                outcome.file.replace(place)
            except OSError as error:
                return self._conclude(Outcome(error=f"{place.name}: cannot be written: {explain(error)}"))
        return replace(report, state=DONE, download=self.file.name if self.file else None)

    def _as_named(self, message: str) -> str:
        """A file by the name that its owner knows, without the folder in which it waits."""
        return re.sub(rf"{re.escape(str(self._folder.parent))}[/\\]\w+[/\\]", "", message)


class Jobs:
    """Those of one project, or of the start page, and the uploads that they read. Any thread may call it."""

    def __init__(self, beside: Path) -> None:
        self._scratch, self._turn = Scratch(beside.resolve()), threading.Lock()
        self._jobs: dict[str, Job] = {}
        self.uploads = Uploads(self._scratch)

    def start(self, plan: Plan, *, uses_up: str = "") -> Report:
        """`uses_up` is an upload that goes if the job succeeds."""
        with self._turn:
            running = self.running()
            if plan.is_alone and any(job.plan.kind == plan.kind for job in running):
                raise DreamlabelError("that is under way already. Wait for it, or cancel it.")
            if len(running) >= MOST_RUNNING:
                raise DreamlabelError(f"{MOST_RUNNING} jobs are under way. Wait for one, or cancel it.")
            for id in [id for id, job in self._jobs.items() if job not in running][:-MOST_KEPT]:
                self._jobs.pop(id).close()
            job = Job(plan, self._scratch.new_folder(), lambda: self.uploads.discard(uses_up))
            self._jobs[job.report.id] = job
        return job.report

    def __getitem__(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            raise DreamlabelError("the server no longer knows of that job. It may have been restarted.")
        return job

    def running(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.is_running]

    def reports(self) -> list[Report]:
        """Oldest first."""
        return [job.report for job in list(self._jobs.values())]

    def give_way(self) -> None:
        """Call it before a person's change is written."""
        for job in self.running():
            job.give_way()

    def close(self) -> None:
        with self._turn:
            for job in self._jobs.values():
                job.close()
            self._scratch.close()
