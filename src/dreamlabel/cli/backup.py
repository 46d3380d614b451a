"""`dreamlabel backup DIR -o PATH`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import counted, progress_bar, say


def backup(
    folder: options.Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="A new or empty folder.")],
) -> None:
    """Make a checked copy of a project, even while people are labelling.

    The copy is a project like any other. It has the team, but not their links.

    \b
    Example:
      dreamlabel backup tickets -o backups/tickets-monday
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        project.backup(output)
    with dreamlabel.Project.open(output) as copy:
        items, answered = len(copy.store.items), copy.store.history.counts.totals().answered
    say(f"Copied {folder} to {output}, and checked it: {counted(items, 'item')}, {answered:,} answered.")
