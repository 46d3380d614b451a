"""Commands that write rows, to a file or to standard output."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from dreamlabel.cli.console import note, progress_bar, say
from dreamlabel.core.files import check_place
from dreamlabel.core.progress import Progress
from dreamlabel.store.folder import refuse_as_output


def check_output(output: Path | None, *inputs: Path) -> None:
    """Refuse, before any work, a place that cannot be written or that holds something needed."""
    if output is not None:
        refuse_as_output(output)
        check_place(output, inputs)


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
