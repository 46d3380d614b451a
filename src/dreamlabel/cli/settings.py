"""`dreamlabel settings DIR`: what can be changed while a project is under way."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import say_json, say_table


def settings(
    folder: options.Folder,
    audit: Annotated[
        float | None, Option(metavar="SHARE", help="The share of questions drawn at random.")
    ] = None,
    overlap: Annotated[
        float | None, Option(metavar="SHARE", help="The share of answers on which a colleague is asked too.")
    ] = None,
    doubted_words: Annotated[
        bool | None, Option("--doubted-words/--all-words", help="For spans and tags: which words are asked.")
    ] = None,
    budget: Annotated[
        int | None, Option(metavar="N", help="Advise stopping at so many answers; 0 for never.")
    ] = None,
    target: Annotated[
        float | None,
        Option(metavar="SCORE", help="Advise stopping at this quality, such as 0.9; 0 for never."),
    ] = None,
    stable: Annotated[
        bool | None, Option("--stable/--no-stable", help="Advise stopping once the predictions settle.")
    ] = None,
    find: Annotated[
        str | None, Option(metavar="LABEL", help="Ask the texts likeliest to have this label; '' for none.")
    ] = None,
    recall: Annotated[
        float | None,
        Option(
            metavar="SHARE", help="With --find, advise stopping at this recall, such as 0.95; 0 for never."
        ),
    ] = None,
    precision: Annotated[
        float | None,
        Option(metavar="SHARE", help="Ask only the texts that are not sure at this precision; 0 for all."),
    ] = None,
    only: Annotated[
        str | None, Option(metavar="TEXTS", help="Ask only about an import, or COLUMN=VALUE; '' for all.")
    ] = None,
    show: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Show this column on the card. Repeat it for others; '' for none."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show or change a project's settings and stopping rules.

    \b
    Example:
      dreamlabel settings tickets --target 0.9 --budget 2000 --overlap 0.1
      dreamlabel settings papers --find relevant --recall 0.95
    """
    plain = {"audit": audit, "overlap": overlap, "doubted_words": doubted_words, "stable": stable}
    changes: dict[str, Any] = {name: value for name, value in plain.items() if value is not None}
    aims = {
        "budget": budget,
        "target": target,
        "find": find,
        "recall": recall,
        "precision": precision,
        "only": only,
    }
    changes |= {name: value or None for name, value in aims.items() if value is not None}
    if show is not None:
        changes["show"] = [name for name in show if name]
    with dreamlabel.Project.open(folder) as project:
        found = asdict(project.configure(**changes))
    if as_json:
        say_json(found)
        return
    if found["doubted_words"] is None:
        del found["doubted_words"]
    say_table(((name.replace("_", "-"), _shown(value)) for name, value in found.items()), left=2)


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ", ".join(value) or "off"
    return "on" if value is True else "off" if value is None or value is False else f"{value:,}"
