"""The `dreamlabel` command. Commands import the library when they run, so that --help starts at once."""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

from typer import Exit, Option, Typer

from dreamlabel.cli import (
    guess,
    items,
    labels,
    lists,
    models,
    notes,
    page,
    policy,
    pretrain,
    questions,
    settings,
    shipping,
    simulate,
    status,
    team,
    undoing,
)
from dreamlabel.cli.console import note, say
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import explain

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for function in (
    page.demo,
    items.init,
    items.add,
    guess.guess,
    page.label,
    questions.ask,
    questions.answer,
    status.status,
    settings.settings,
    lists.search,
    lists.review,
    lists.history,
    notes.guidelines,
    notes.note,
    notes.notes,
    undoing.undo,
    undoing.imports,
    undoing.remove,
    policy.policy,
    items.export,
    items.backup,
    undoing.recover,
    models.train,
    models.predict,
    models.evaluate,
    shipping.package,
    shipping.serve,
    items.encode,
    simulate.simulate,
    pretrain.pretrain,
    policy.strategies,
):
    app.command()(function)
app.add_typer(labels.app, name="labels")
app.add_typer(team.app, name="team")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"dreamlabel {version('dreamlabel')}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A good text classifier or entity tagger from the fewest labels.

    \b
    Example:
      dreamlabel init tickets tickets.csv --task classify --labels billing,delivery
      dreamlabel label tickets
      dreamlabel train tickets -o model
      dreamlabel predict model new.csv -o predicted.csv
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may lack a label's letters
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
            app(arguments, prog_name="dreamlabel")
    except DreamlabelError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        note("Error: there is not enough memory. Close other programs, or split a large file into several.")
        sys.exit(1)
    except OSError as error:
        note(f"Error: {f'{error.filename}: ' if error.filename else ''}{explain(error)}")
        sys.exit(1)
