"""Commands that write rows, to a file or to standard output."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from dreamlabel.cli.console import note, progress_bar, say
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.progress import Progress
from dreamlabel.project.database import refuse_as_output


def check_output(output: Path | None, *inputs: Path) -> None:
    """Refuse, before any work, a place that cannot be written or that holds something needed."""
    if output is None:
        return
    target = Path(os.path.realpath(output))
    refuse_as_output(output)
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise DreamlabelError(f"{output} is one of the inputs. Name another place to write.")
    folder = next(place for place in (target, *target.parents) if place.is_dir())
    if blocker := next((place for place in target.parents if place.is_file()), None):
        raise DreamlabelError(f"{output}: cannot be written, since {blocker} is not a folder.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise DreamlabelError(f"{output}: cannot be written, since {folder} is read-only.")


@contextmanager
def writing(output: Path | None) -> Iterator[Progress]:
    """A progress bar. Rows that are bound for the terminal wait until it has gone."""
    if output is not None or not sys.stdout.isatty():
        with progress_bar() as progress:
            yield progress
        return
    with redirect_stdout(io.StringIO()) as held, progress_bar() as progress:
        yield progress
    if rows := held.getvalue():
        say(rows.replace("\r\n", "\n").removesuffix("\n"))


def report_written(output: Path | None, what: str) -> None:
    """Where the rows took standard output, the count is only a note."""
    if output is None:
        note(f"Wrote {what}.")
    else:
        say(f"Wrote {what} to {output}.")
