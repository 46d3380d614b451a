"""Jobs that go on until a test lets them end."""

import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from dreamlabel import Project
from dreamlabel.serving.bench import Outcome, Plan


@dataclass(frozen=True)
class EndlessDraft(Plan):
    kind = "draft"

    place: Path

    @property
    def keep_as(self):
        return self.place

    def run(self, bench):
        (bench.folder / "draft").write_text("half")
        bench.progress("Drafting")
        time.sleep(600)


@dataclass(frozen=True)
class HeldImport(Plan):
    """It holds the project's write lock until the file `signal` is there."""

    kind, changes_project = "import", True

    folder: Path
    signal: Path

    def run(self, bench):
        def held(stage, done, total):
            for turn in count():
                bench.progress("Holding", turn)
                if self.signal.exists():
                    return
                time.sleep(0.01)

        with Project.open(self.folder) as project:
            project.progress = held
            done = bench.between_answers(lambda: project.add([f"text {number}" for number in range(600)]))
        return Outcome({"items": done.items})
