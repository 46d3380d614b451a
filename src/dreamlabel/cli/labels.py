"""`dreamlabel labels DIR ...`: changes to a project's labels."""

from typing import Annotated

from typer import Argument, Context, Typer

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import say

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
    context: Context, names: Annotated[list[str], Argument(metavar="NAME", help="The new labels.")]
) -> None:
    """Add labels. Earlier answers stand.

    \b
    Example:
      dreamlabel labels tickets add account "wrong size"
    """
    with dreamlabel.Project.open(context.obj) as project, project.store.transaction():
        for name in names:
            project.add_label(name)
        labels = project.labels
    say(
        f"Added {', '.join(map(repr, labels[-len(names) :]))}.", f"The project's labels: {', '.join(labels)}."
    )
