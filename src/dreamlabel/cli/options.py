"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

READING = "Reading files (each is worked out from the file unless given)"

Text = Annotated[
    list[str] | None,
    Option(
        "--text",
        metavar="COLUMN",
        help="The text column, by name or number. Repeat it to join several.",
        rich_help_panel=READING,
    ),
]
Label = Annotated[
    str | None,
    Option("--label", metavar="COLUMN", help="The label column, or 'none'.", rich_help_panel=READING),
]
Id = Annotated[
    str | None, Option("--id", metavar="COLUMN", help="The id column, or 'none'.", rich_help_panel=READING)
]
Format = Annotated[
    str | None,
    Option("--format", metavar="NAME", help="Such as csv, jsonl, text or conll.", rich_help_panel=READING),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252.", rich_help_panel=READING)
]
Separator = Annotated[
    str | None,
    Option("--separator", metavar="MARK", help="What stands between columns.", rich_help_panel=READING),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row names the columns.", rich_help_panel=READING),
]

Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]

Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="NAME",
        help="A Hugging Face name or folder, or 'offline' for no download. By default it suits the texts.",
    ),
]


def reading(
    text: list[str] | None,
    label: str | None,
    id: str | None,
    format: str | None,
    encoding: str | None,
    separator: str | None,
    header: bool | None,
) -> dict[str, Any]:
    """The reading options as keywords for `ReadOptions` or `Project.add`."""
    return {
        "text": tuple(text or ()),
        "label": label,
        "id": id,
        "format": format,
        "encoding": encoding,
        "separator": separator,
        "header": header,
    }
