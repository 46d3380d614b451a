"""Taking things back: undo, imports, remove and recover."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say, say_json, say_table
from dreamlabel.core.errors import DreamlabelError


def undo(
    folder: options.Folder,
    annotator: Annotated[str | None, Option(metavar="NAME", help="Whose. By default, the owner's.")] = None,
) -> None:
    """Take back your last answer, skip, change of labels or removal.

    \b
    Example:
      dreamlabel undo tickets
    """
    with dreamlabel.Project.open(folder) as project:
        what = project.last_change(annotator=annotator)
        if project.undo(annotator=annotator) is None:
            raise DreamlabelError(
                f"there is nothing to undo. To take back an import, see {command('imports', folder)}"
            )
    say(f"Took back {what}.")


def imports(folder: options.Folder, as_json: options.Json = False) -> None:
    """List the files that brought items, answers or guesses.

    \b
    Example:
      dreamlabel imports tickets
    """
    with dreamlabel.Project.open(folder) as project:
        found = project.imports()
    if as_json:
        say_json(list(map(asdict, found)))
        return
    rows = [
        (
            str(each.number),
            f"{datetime.fromtimestamp(each.time):%Y-%m-%d %H:%M}",
            (each.file or "a list") + (" (taken back)" if each.is_undone else ""),
            each.annotator,
            f"{each.items:,}",
            f"{each.answers:,}",
            f"{each.guesses:,}",
        )
        for each in found
    ]
    say_table([("Import", "When", "From", "By", "Items", "Answers", "Guesses"), *rows], left=4)
    note(f"To take one back: {command('remove', folder, '--import', 'N')}")


def remove(
    folder: options.Folder,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="The items to take out.")] = None,
    source: Annotated[
        str | None, Option("--import", metavar="N", help="Take back this import, by its number or its file.")
    ] = None,
) -> None:
    """Take items out, or take back an import.

    Their answers go with them, and `dreamlabel undo` brings it all back.

    \b
    Example:
      dreamlabel remove tickets --import april.csv
    """
    if bool(ids) == (source is not None):
        raise DreamlabelError("name either the ids of items, or an import with --import.")
    with dreamlabel.Project.open(folder) as project:
        removed = project.remove(*ids) if ids else project.undo_import(source)
        left = project.summary().items
    gone = f"{counted(removed.items, 'item')} and {counted(removed.answers, 'answer')}"
    gone += f", with guesses on {counted(removed.guesses, 'text')}" if removed.guesses else ""
    say(f"Removed {gone}; {folder} now has {counted(left, 'item')}.")
    note(f"To bring them back: {command('undo', folder)}")


def recover(
    folder: options.Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="A new or empty folder.")],
) -> None:
    """Make a new project of all that is readable in a damaged one and its backups.

    The damaged folder is left as it is.

    \b
    Example:
      dreamlabel recover tickets -o tickets-recovered
    """
    with progress_bar() as progress:
        found = dreamlabel.Project.recover(folder, output, progress)
    say(f"Made {output}, with {counted(found.items, 'item')}, {found.answered:,} answered.")
    if found.from_backups:
        say(f"{counted(found.from_backups, 'row')} came from its backups.")
    if found.lost_items:
        say(f"At least {counted(found.lost_items, 'item')} could not be read: add your files again.")
    if found.has_old_settings:
        say("Its settings are a backup's: check the labels, their descriptions and the team.")
    if found.gaps:
        say("Some of the file was unreadable, so changes since the last backup may be missing.")
