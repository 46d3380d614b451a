"""The bundled samples, for trying the page."""

from dataclasses import dataclass
from pathlib import Path

from dreamlabel.core.errors import unknown


@dataclass(frozen=True)
class Sample:
    task: str
    file_name: str
    labels: tuple[str, ...]
    about: str

    @property
    def file(self) -> Path:
        return Path(__file__).parents[1] / "samples" / self.file_name

    @property
    def project(self) -> str:
        """The name of its project's folder."""
        return f"dreamlabel-demo-{self.task}"


SAMPLES = (
    Sample(
        "classify",
        "tickets.csv",
        ("billing", "delivery", "returns", "account", "technical"),
        "Sort support tickets",
    ),
    Sample("spans", "news.txt", ("person", "organisation", "place"), "Mark names in the news"),
)


def sample_for(task: str) -> Sample:
    by_task = {sample.task: sample for sample in SAMPLES}
    if task not in by_task:
        raise unknown("demo task", task, by_task)
    return by_task[task]
