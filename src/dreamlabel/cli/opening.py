"""Opening a project for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import dreamlabel

if TYPE_CHECKING:
    from dreamlabel import Project


@contextmanager
def with_encoder(folder: Path, encoder: str | None) -> Iterator["Project"]:
    """`--encoder` is the way out that a failed download names, so every command that downloads takes it."""
    with dreamlabel.Project.open(folder) as project:
        if encoder is not None:
            project.use_encoder(encoder)
        yield project
