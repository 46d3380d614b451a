"""`dreamlabel team DIR ...`: the annotators, their links and their agreement."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Typer

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, say, say_table

if TYPE_CHECKING:
    from dreamlabel.project.status import TeamStatus

app = Typer()

Name = Annotated[str, Argument(metavar="NAME", help="The annotator.")]


@app.callback(invoke_without_command=True)
def _show(context: Context, folder: options.Folder) -> None:
    """Show who labels and how well they agree, or change who does.

    \b
    Example:
      dreamlabel team tickets add ana bo
      dreamlabel label tickets --host 0.0.0.0
    """
    context.obj = folder
    if context.invoked_subcommand is None:
        with dreamlabel.Project.open(folder) as project:
            say_team(project.team())


@app.command()
def add(context: Context, names: Annotated[list[str], Argument(metavar="NAME", help="Their names.")]) -> None:
    """Add annotators. Each gets a secret link.

    \b
    Example:
      dreamlabel team tickets add ana bo
    """
    with dreamlabel.Project.open(context.obj) as project:
        _say_links(context, project.add_annotators(names))


@app.command()
def renew(context: Context, name: Name) -> None:
    """Give an annotator a new link. The old one stops working.

    \b
    Example:
      dreamlabel team tickets renew ana
    """
    with dreamlabel.Project.open(context.obj) as project:
        _say_links(context, {name: project.renew_link(name)})


@app.command()
def remove(context: Context, name: Name) -> None:
    """Remove an annotator. Their link stops working, and their answers stand.

    \b
    Example:
      dreamlabel team tickets remove bo
    """
    with dreamlabel.Project.open(context.obj) as project:
        project.remove_annotator(name)
    say(f"Removed {name}. Their answers stand.")


def say_team(team: "TeamStatus") -> None:
    rows = [
        (each.name, f"{each.answers:,}", "" if each.seconds is None else f"{each.seconds:.1f}")
        for each in team.annotators
    ]
    say_table([("Annotator", "Answers", "Seconds each"), *rows])
    for pair in team.agreement:
        score = f"F1 {pair.score:.0%}" if pair.metric == "f1" else f"{pair.score:.0%}"
        kappa = "" if pair.kappa is None else f", kappa {pair.kappa:.2f}"
        say(f"{' and '.join(pair.annotators)} agree: {score}{kappa}, on {counted(pair.shared, 'question')}.")
    if team.disputes:
        say(f"{counted(team.disputes, 'dispute')} to settle, in the page.")


def _say_links(context: Context, secrets: dict[str, str]) -> None:
    say_table(((name, f"/for/{secret}/") for name, secret in secrets.items()), left=2)
    note(
        "A link is the server's address followed by that. To serve the team and print them whole: "
        + command("label", context.obj, "--host", "0.0.0.0")
    )
