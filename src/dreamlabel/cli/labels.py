"""`dreamlabel labels DIR ...`: changes to a project's labels."""

from typing import Annotated

from typer import Argument, Context, Typer

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import say
from dreamlabel.core.errors import DreamlabelError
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
    descriptions = [parse_description(setting) for setting in describe or ()]
    with dreamlabel.Project.open(context.obj) as project, project.store.transaction():
        for name in names:
            project.add_label(name)
        describe_each(project, descriptions)
        labels = project.labels
    say(
        f"Added {', '.join(map(repr, labels[-len(names) :]))}.", f"The project's labels: {', '.join(labels)}."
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
        project.describe(name, text)
    say(f"Described {name!r}." if text.strip() else f"{name!r} has no description now.")


def describe_each(project: "dreamlabel.Project", descriptions: list[tuple[str, str]]) -> None:
    seen = set()
    for name, text in descriptions:
        project.describe(name, text)
        if (label := project.store.settings.label_set().resolve(name)) in seen:
            raise DreamlabelError(f"the label {label!r} is described twice.")
        seen.add(label)
