"""Making a project, whole or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.settings import share, whole_number
from dreamlabel.core.tasks import get_task
from dreamlabel.encoders import check_encoder_name
from dreamlabel.loop.choice import choose_strategy
from dreamlabel.project.database import FILE_NAME
from dreamlabel.project.store import Store
from dreamlabel.students.catalogue import get_student


@contextmanager
def drafted(
    folder: Path,
    task: str,
    labels: Iterable[Any] | None,
    encoder: str | None,
    student: str | None,
    strategy: str,
    audit: float,
    seed: int,
) -> Iterator[Store]:
    """A new store to fill. It becomes the project in `folder` only if the block succeeds."""
    if (folder / FILE_NAME).exists():
        raise DreamlabelError(f"{folder} is a project already. Use `dreamlabel add`, or name a new folder.")
    if not isinstance(strategy, str) or not isinstance(student, str | None):
        raise DreamlabelError("a project takes its strategy and student by name. Use a Learner for your own.")
    names = LabelSet(() if labels is None else labels).names
    kind = get_student(student, get_task(task))
    choose_strategy(strategy, get_task(task), kind)
    settings = {
        "task": task,
        "labels": names,
        "labels_declared": bool(names),
        "encoder": None if encoder is None else check_encoder_name(str(encoder)),
        "student": kind.name,
        "strategy": strategy,
        "audit": share("audit", audit),
        "seed": whole_number("seed", seed),
    }
    with staged(folder / FILE_NAME) as draft, closing(Store.create(draft, settings)) as store:
        yield store
        # Only the main file is moved, so nothing may be left in the log beside it.
        store.database.run("PRAGMA wal_checkpoint(TRUNCATE)")
