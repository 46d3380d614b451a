"""`dreamlabel labels DIR ...`: changes to a project's labels."""

from typing import Annotated

from typer import Argument, Context, Option, Typer

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, if_confirmed, note, say
from dreamlabel.core.labels import parse_description

app = Typer()


@app.callback()
def _choose_project(context: Context, folder: options.Folder) -> None:
    """Change a project's labels.

    \b
    Example:
      dreamlabel labels tickets add account
    """
    context.obj = folder


@app.command()
def add(
    context: Context,
    names: Annotated[list[str], Argument(metavar="NAME", help="The new labels.")],
    describe: options.Describe = None,
) -> None:
    """Add labels. Earlier answers stand.

    \b
    Example:
      dreamlabel labels tickets add account "wrong size" --describe "account=passwords and signing in"
    """
    with dreamlabel.Project.open(context.obj) as project:
        project.add_labels(names, map(parse_description, describe or ()))
        added = project.labels[-len(names) :]
        say(f"Added {', '.join(map(repr, added))}.", _listed(project.labels))
        if project.task in ("multilabel", "spans") and project.summary().answered:
            note(
                "The earlier answers say nothing of a new label. Those likeliest to have it are asked again."
            )


@app.command()
def describe(
    context: Context,
    name: Annotated[str, Argument(metavar="NAME", help="The label.")],
    text: Annotated[str, Argument(metavar="TEXT", help='What it means, or "" to take that back.')],
) -> None:
    """Say what a label means. The page shows it, and the student learns from it.

    \b
    Example:
      dreamlabel labels tickets describe billing "invoices, charges and refunds"
    """
    with dreamlabel.Project.open(context.obj) as project:
        project.describe_label(name, text)
    say(f"Described {name!r}." if text.strip() else f"{name!r} has no description now.")


@app.command()
def rename(
    context: Context,
    name: Annotated[str, Argument(metavar="OLD", help="The label.")],
    to: Annotated[str, Argument(metavar="NEW", help="Its new name.")],
) -> None:
    """Rename a label, in every answer. Files that use the old name are still understood.

    \b
    Example:
      dreamlabel labels tickets rename complant complaint
    """
    with dreamlabel.Project.open(context.obj) as project:
        project.rename_label(name, to)
        say(f"Renamed {name!r} to {to!r}.", _listed(project.labels))


@app.command()
def merge(
    context: Context,
    names: Annotated[list[str], Argument(metavar="NAME", help="The labels that go.")],
    into: Annotated[str, Argument(metavar="INTO", help="The label that takes their answers.")],
) -> None:
    """Merge labels into another.

    \b
    Example:
      dreamlabel labels tickets merge refund invoice billing
    """
    with dreamlabel.Project.open(context.obj) as project:
        project.merge_label(names, into)
        say(f"Merged {', '.join(map(repr, names))} into {into!r}.", _listed(project.labels))
    note(f"To take that back: {command('undo', context.obj)}")


@app.command()
def remove(
    context: Context,
    name: Annotated[str, Argument(metavar="NAME", help="The label.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask, even if it is in use.")] = False,
) -> None:
    """Remove a label. If it is in use you are asked first.

    \b
    Example:
      dreamlabel labels tickets remove other
    """
    with dreamlabel.Project.open(context.obj) as project:
        if_confirmed(lambda is_sure: project.remove_label(name, confirmed=is_sure), yes)
        say(f"Removed {name!r}.", _listed(project.labels))
    note(f"To take that back: {command('undo', context.obj)}")


def _listed(labels: list[str]) -> str:
    return f"The project's labels: {', '.join(labels) or 'none'}."
