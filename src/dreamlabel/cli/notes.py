"""What people write for each other: guidelines, notes and flags."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import console, options
from dreamlabel.cli.console import command, say, say_json, say_table
from dreamlabel.cli.lists import one_line
from dreamlabel.core.errors import DreamlabelError, located


def guidelines(
    folder: options.Folder,
    file: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Replace them with this text file.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Remove them.")] = False,
) -> None:
    """Show or set how to label. The page shows it, and a language model is given it.

    \b
    Example:
      dreamlabel guidelines tickets --from guidelines.txt
    """
    if file and clear:
        raise DreamlabelError("name one of --from and --clear.")
    with dreamlabel.Project.open(folder) as project:
        if file or clear:
            text = _text_of(file) if file else None
            with located(str(file)):
                project.set_guidelines(text)
            say("Saved the guidelines." if project.guidelines else "The project has no guidelines now.")
        elif project.guidelines:
            say(project.guidelines)
        else:
            console.note(f"There are no guidelines yet: {command('guidelines', folder, '--from', 'FILE')}")


def note(
    folder: options.Folder,
    item: Annotated[str, Argument(metavar="ID", help="The item.")],
    text: Annotated[str | None, Argument(metavar="[TEXT]", help='The note, or "" to clear it.')] = None,
    flag: Annotated[bool | None, Option("--flag/--no-flag", help="Set or clear its flag.")] = None,
    annotator: Annotated[str | None, Option(metavar="NAME", help="Whose note it is.")] = None,
) -> None:
    """Put a note or a flag on a text.

    \b
    Example:
      dreamlabel note tickets item-12 "billing or delivery?" --flag
    """
    if text is None and flag is None:
        raise DreamlabelError("give a note, --flag or --no-flag. `dreamlabel notes` lists them.")
    with dreamlabel.Project.open(folder) as project:
        project.note(item, text, flag=flag, annotator=annotator)
    say(f"Saved the {'flag' if text is None else 'note'} of {item!r}.")


def notes(
    folder: options.Folder,
    query: Annotated[str, Argument(metavar="[QUERY]", help="An id, or words of the text or its note.")] = "",
    flagged: Annotated[bool, Option("--flagged", help="Only the flagged texts.")] = False,
    as_json: options.Json = False,
) -> None:
    """List the texts that have a note or a flag, the latest first.

    \b
    Example:
      dreamlabel notes tickets --flagged
    """
    with dreamlabel.Project.open(folder) as project:
        found = project.notes(flagged=flagged, query=query)
    if as_json:
        say_json(list(map(asdict, found)))
    elif found:
        rows = [
            (
                one.id,
                "yes" * one.is_flagged,
                one.annotator,
                one_line(one.text, 50),
                " ".join(one.note.split()),
            )
            for one in found
        ]
        say_table([("Id", "Flag", "By", "Text", "Note"), *rows], left=5)
    else:
        console.note("No note or flag matches." if query or flagged else "No text has a note or a flag.")


def _text_of(file: Path) -> str:
    from dreamlabel.formats.base import Notes
    from dreamlabel.formats.streams.source import load_text
    from dreamlabel.project.guidelines import LONGEST

    if file.stat().st_size > 8 * LONGEST:  # more than any encoding and line ends need
        raise DreamlabelError(f"{file} is too long: the guidelines can have {LONGEST:,} characters.")
    text = load_text(file, None, remarks := Notes())
    console.note(*remarks.close())
    return text
