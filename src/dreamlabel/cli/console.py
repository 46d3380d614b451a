"""What commands print. Results go to standard output; progress, notes and errors to standard error."""

import json
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len
from typer import confirm

from dreamlabel.core.errors import DreamlabelError, Unconfirmed
from dreamlabel.core.progress import Progress

_SECONDS_BETWEEN_LINES = 10

# A terminal acts on these: controls other than tab and line feed, and overrides of the writing direction.
# A lone surrogate, as in a file name that is not Unicode, cannot be printed at all.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text, with what a terminal would act on spelt out as escapes."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print a result."""
    for line in lines:
        print(printable(line), flush=True)


def note(*lines: str) -> None:
    """Print something that is not the result."""
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def say_json(result: object) -> None:
    print(json.dumps(result, indent=2, allow_nan=False), flush=True)


def say_table(rows: Iterable[Sequence[str]], *, left: int = 1) -> None:
    """Print aligned columns, the first `left` of them flush left. Nothing is cut or wrapped."""
    table = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]

    def padded(index: int, cell: str) -> str:
        gap = " " * (widths[index] - cell_len(cell))
        return cell + gap if index < left else gap + cell

    say(*("  ".join(padded(*place) for place in enumerate(row)).rstrip() for row in table))


def counted(count: int, noun: str) -> str:
    """Such as "1 item" or "1,200 items"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def command(*words: object) -> str:
    """A dreamlabel command that can be pasted into a shell."""
    return shlex.join(["dreamlabel", *map(str, words)])


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for long work, which goes when the block ends. A log gets a plain line now and then."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # rich would send results to the bar's stream
    )

    def draw(stage: str, done: int, total: int | None) -> None:
        stage, _, detail = map(printable, stage.partition("\t"))
        count = f"{_count(done, total)} {detail}".rstrip()
        # Each stage gets a bar of its own, since its speed says nothing of the next one's.
        if not bar.tasks or bar.tasks[0].description != stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=total, count=count)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, total=total, count=count)

    try:
        yield draw
    finally:
        if bar.tasks:
            bar.stop()


def _progress_lines() -> Progress:
    last = time.monotonic()

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            stage, _, detail = stage.partition("\t")
            note(f"{stage}: {_count(done, total)} {detail}".rstrip())

    return report


def _count(done: int, total: int | None) -> str:
    return f"{done:,}" if total is None else f"{done:,} of {total:,}"


def if_confirmed(remove: Callable[[bool], object], yes: bool) -> None:
    """Run a removal. If that would undo people's work, ask first."""
    try:
        remove(yes)
    except Unconfirmed as error:
        if not sys.stdin.isatty():
            raise DreamlabelError(f"{error.warning} To remove it all the same, add --yes.") from None
        confirm(printable(f"{error.warning[0].upper()}{error.warning[1:]} Remove it?"), abort=True, err=True)
        remove(True)
