"""The work that the page can ask for. Each `run` has a process of its own, and calls what a command would."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.formats import FORMATS
from dreamlabel.formats.registry import by_name
from dreamlabel.loop.tuning.limits import DEFAULT_MINUTES, Limits
from dreamlabel.project import preview
from dreamlabel.project.file_answers import Imported
from dreamlabel.project.project import Project
from dreamlabel.serving.bench import Bench, Outcome, Plan
from dreamlabel.serving.page_model import MODEL_FILE, Trained
from dreamlabel.store.store import Store

LOWEST_PRIORITY = 19
_EXPORT_NAMES = {"answered": "labels", "all": "all-texts", "found": "hits", "unread": "unread"}

Which = Literal["answered", "all", "found", "unread"]  # "all" has the model's labels for the rest
Reading = dict[str, Any]  # the options of `Project.add`


@dataclass(frozen=True)
class Preview(Plan):
    """How a file would be read into a new project."""

    kind, is_alone = "preview", False

    source: Path
    reading: Reading
    task: str | None
    labels: Sequence[str]

    def run(self, bench: Bench) -> Outcome:
        bench.progress("Reading")
        return _previewed(preview.preview_new(self.source, self.task, self.labels, self.reading))


@dataclass(frozen=True)
class PreviewAddition(Plan):
    kind, is_alone = "preview", False

    folder: Path
    source: Path
    reading: Reading

    def run(self, bench: Bench) -> Outcome:
        bench.progress("Reading")
        with Store.open(self.folder) as store:
            return _previewed(preview.preview_addition(store, self.source, self.reading))


@dataclass(frozen=True)
class Create(Plan):
    kind = "create"

    folder: Path
    sources: list[Path]
    task: str
    labels: Sequence[str]
    encoder: str | None
    reading: Reading = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # those of `Project.configure`

    @property
    def keep_as(self) -> Path:
        return self.folder

    def run(self, bench: Bench) -> Outcome:
        from dreamlabel.project.creation import make_project

        bench.progress("Reading")
        draft = bench.folder / self.folder.name
        choices: dict[str, Any] = {"task": self.task, "labels": self.labels, "encoder": self.encoder}
        done = make_project(draft, self.sources, self.reading, (), bench.progress, **choices)
        with _opened(draft, bench) as project:
            project.configure(**self.settings)
        return Outcome({"name": draft.name, **_counts(done)}, done.notes, draft)


@dataclass(frozen=True)
class AddTexts(Plan):
    kind, changes_project = "import", True

    folder: Path
    sources: list[Path]
    reading: Reading

    def run(self, bench: Bench) -> Outcome:
        with _opened(self.folder, bench) as project:
            bench.progress("Reading")
            done = bench.between_answers(lambda: project.add(*self.sources, **self.reading))
        return Outcome(_counts(done), done.notes)


@dataclass(frozen=True)
class AddGuesses(Plan):
    kind, changes_project = "import", True

    folder: Path
    sources: list[Path]
    reading: Reading
    are_patterns: bool = False

    def run(self, bench: Bench) -> Outcome:
        file, *others = self.sources
        if others:
            raise DreamlabelError("a source of guesses is one file. Add them one at a time.")
        with _opened(self.folder, bench) as project:
            bench.progress("Reading")
            if self.are_patterns:
                done = bench.between_answers(lambda: project.add_patterns(file))
            else:
                done = bench.between_answers(lambda: project.add_guesses(file, **self.reading))
        return Outcome(
            {"source": done.source, "guesses": done.guesses, "patterns": done.patterns}, done.notes
        )


@dataclass(frozen=True)
class Export(Plan):
    kind = "export"

    folder: Path
    format: str
    which: Which = "answered"

    def run(self, bench: Bench) -> Outcome:
        format, name = by_name(self.format), _EXPORT_NAMES[self.which]
        ending = next(iter(FORMATS[format].extensions), FORMATS[format].ending)
        (place := bench.folder / name).mkdir()
        with _opened(self.folder, bench) as project:
            bench.progress("Writing")
            written = project.export(
                place / f"{name}{ending}",
                format,
                predict=self.which == "all",
                precision=project.configure().precision if self.which == "all" else None,
                found=self.which == "found",
                unread=self.which == "unread",
            )
        first, *more = place.iterdir()
        file = _zipped(place if more else first, bench, ZIP_DEFLATED) if more or first.is_dir() else first
        return Outcome({"items": written.count}, written.notes, file)


@dataclass(frozen=True)
class Train(Plan):
    kind, niceness = "train", LOWEST_PRIORITY  # below the trainer, which ranks the questions

    folder: Path
    tune: bool = True
    minutes: float = DEFAULT_MINUTES

    @property
    def keep_as(self) -> Path:
        return self.folder / MODEL_FILE

    def run(self, bench: Bench) -> Outcome:
        from dreamlabel.models.model import parts_of

        limits, place = Limits.of(self.minutes), bench.folder / "model"
        with Store.open(self.folder) as store:
            project, seq = Project(store), store.history.last_seq
            project.progress, summary = bench.progress, project.summary()
            if summary.no_model:
                raise DreamlabelError(f"there is no model yet: {summary.no_model}.")
            bench.progress("Training")
            project.status()  # brings the card's quality figure up to date
            model = project.model(tune=self.tune, minutes=max(limits.seconds_left, 1e-6) / 60)
        bench.progress("Saving")
        model.save(place)
        card = parts_of(model).card
        about = Trained(time.time(), summary.answered, seq, card.tuning if card and self.tune else None)
        return Outcome(file=_zipped(place, bench, ZIP_STORED, json.dumps(asdict(about))))


@dataclass(frozen=True)
class Package(Plan):
    kind = "package"

    model: Path  # its zip

    def run(self, bench: Bench) -> Outcome:
        from dreamlabel.models.model import Model

        bench.progress("Loading the model")
        with ZipFile(self.model) as zipped:
            zipped.extractall(bench.folder)
        model, place = Model.load(bench.folder / "model"), bench.folder / "package"
        bench.progress("Converting the model")
        model.package(place)
        return Outcome(file=_zipped(place, bench, ZIP_STORED))


@contextmanager
def _opened(folder: Path, bench: Bench) -> Iterator[Project]:
    """Closing a Project may begin a backup, which is the server's business."""
    with Store.open(folder) as store:
        project = Project(store)
        project.progress = bench.progress
        yield project


def _previewed(found: preview.Preview) -> Outcome:
    facts = asdict(found)
    return Outcome(facts, facts.pop("notes"), error=facts.pop("error"))


def _counts(done: Imported) -> dict[str, int]:
    return {"items": done.items, "repeats": done.repeats, "known": done.known, "answers": done.answers}


def _zipped(folder: Path, bench: Bench, compression: int, comment: str = "") -> Path:
    files, archive = sorted(filter(Path.is_file, folder.rglob("*"))), folder.with_suffix(".zip")
    with staged(archive, is_private=True) as draft, ZipFile(draft, "w", compression) as zipped:
        zipped.comment = comment.encode()
        for done, file in enumerate(files):
            bench.progress("Packing", done, len(files))
            zipped.write(file, file.relative_to(folder.parent))
    return archive
