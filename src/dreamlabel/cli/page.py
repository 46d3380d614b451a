"""The commands that serve the page: label and demo."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dreamlabel.cli import options
from dreamlabel.cli.console import counted, note, say, say_table
from dreamlabel.cli.items import start
from dreamlabel.cli.models import suggest_training
from dreamlabel.cli.opening import with_encoder
from dreamlabel.core.errors import unknown

SAMPLES = Path(__file__).parents[1] / "samples"
DEMOS = {
    "classify": ("tickets.csv", ["billing", "delivery", "returns", "account", "technical"]),
    "spans": ("news.txt", ["person", "organisation", "place"]),
}

Port = Annotated[
    int | None,
    Option(min=0, max=65535, metavar="N", help="By default 8765 or, if that is taken, any free one."),
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the link.")]


def label(
    folder: options.Folder,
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
    Every answer is saved as it is given.

    \b
    Example:
      dreamlabel label tickets
    """
    from dreamlabel.web.server import serve

    def announce(links: dict[str, str]) -> None:
        (_, own), *others = links.items()
        say(own)
        say_table(others, left=2)
        note(
            f"Labelling {folder} at that link, which is yours alone. Every answer is saved at once; Ctrl-C stops."
        )

    with with_encoder(folder, encoder) as project:
        serve(project, port=port, open_browser=not no_browser, announce=announce, host=host, address=address)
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
    if task not in DEMOS:
        raise unknown("demo task", task, DEMOS)
    from dreamlabel.store.folder import is_project

    folder, (sample, labels) = Path(f"dreamlabel-demo-{task}"), DEMOS[task]
    if not is_project(folder):
        note(*start(folder, [SAMPLES / sample], {}, task=task, labels=labels, encoder=encoder))
    label(folder, port, no_browser, encoder)
