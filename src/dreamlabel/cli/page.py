"""The commands that serve the page: label and demo."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dreamlabel.cli import options
from dreamlabel.cli.console import counted, note, say, say_table
from dreamlabel.cli.items import start
from dreamlabel.cli.models import suggest_training
from dreamlabel.cli.opening import with_encoder
from dreamlabel.store.folder import is_project

Port = Annotated[
    int | None,
    Option(min=0, max=65535, metavar="N", help="By default 8765 or, if that is taken, any free one."),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the link.")]


def label(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A project, or a folder of projects. By default, the current one.")
    ] = Path(),
    port: Port = None,
    no_browser: NoBrowser = False,
    encoder: options.NewEncoder = None,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS", help="Where to listen. With 0.0.0.0, colleagues can come in by their links."
        ),
    ] = "127.0.0.1",
    address: Annotated[
        str | None,
        Option(metavar="URL", help="Where colleagues reach the server, such as a proxy."),
    ] = None,
) -> None:
    """Label in the browser.

    It prints your secret link and serves the page until Ctrl-C, by default to this machine alone.
    Every answer is saved as it is given. In a folder that is no project, the page lists the projects
    there and makes new ones from your files; --encoder is then theirs.

    \b
    Example:
      dreamlabel label
      dreamlabel label tickets
    """
    from dreamlabel.encoders import check_encoder_name
    from dreamlabel.serving.shelf import Shelf
    from dreamlabel.web.server import serve

    is_shelf = folder.is_dir() and not is_project(folder)

    def announce(links: dict[str, str]) -> None:
        (_, own), *others = links.items()
        say(own)
        say_table(others, left=2)
        doing = f"The projects in {folder.resolve()} are" if is_shelf else f"Labelling {folder}"
        note(f"{doing} at your own link. Every answer is saved at once; Ctrl-C stops.")

    show = partial(
        serve, port=port, open_browser=not no_browser, announce=announce, host=host, address=address
    )
    if is_shelf:
        with Shelf(folder, encoder and check_encoder_name(encoder)) as shelf:
            show(shelf)
        return
    with with_encoder(folder, encoder) as project:
        show(project)
        summary = project.summary()
    note("", f"{summary.answered:,} of {counted(summary.items, 'item')} answered.")
    suggest_training(folder, summary)


def demo(
    task: Annotated[str, Option("--task", metavar="TASK", help="classify or spans.")] = "classify",
    port: Port = None,
    no_browser: NoBrowser = False,
    encoder: options.Encoder = None,
) -> None:
    """Try the page on a bundled sample.

    It makes the project dreamlabel-demo-TASK in the current folder, or goes on with it.

    \b
    Example:
      dreamlabel demo --task spans
    """
    from dreamlabel.project.samples import sample_for

    sample = sample_for(task)
    if not is_project(folder := Path(sample.project)):
        note(*start(folder, [sample.file], {}, task=task, labels=sample.labels, encoder=encoder))
    label(folder, port, no_browser, encoder)
