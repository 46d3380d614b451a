"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

OUTPUT_FORMAT_HELP = (
    "The output's format, if its name does not tell: such as label-studio, doccano, prodigy, brat or hf."
)

Text = Annotated[
    list[str] | None,
    Option("--text", metavar="COLUMN", help="The text column, by name or number. Repeat it to join several."),
]
Label = Annotated[
    str | None,
    Option("--label", metavar="COLUMN", help="The label column, or 'none'."),
]
Id = Annotated[str | None, Option("--id", metavar="COLUMN", help="The id column, or 'none'.")]
Format = Annotated[
    str | None,
    Option("--format", metavar="NAME", help="The input's format, such as csv, text, conll or doccano."),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The input's encoding, such as utf-8 or cp1252.")
]
Separator = Annotated[
    str | None,
    Option("--separator", metavar="MARK", help="What stands between the input's columns."),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row names the columns."),
]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number.")
]

Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Do the work on the Dask cluster whose scheduler is there."),
]

Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]

Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="The file to write: .csv, .xlsx, .jsonl, .parquet and others. "
        "By default, or given -, JSONL on standard output.",
        callback=lambda path: None if str(path) == "-" else path,
    ),
]
OutputFormat = Annotated[str | None, Option("--format", metavar="NAME", help=OUTPUT_FORMAT_HELP)]
NoEscape = Annotated[
    bool, Option("--no-escape", help="In CSV and TSV, leave cells that a spreadsheet would run as formulas.")
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="NAME",
        help="A Hugging Face name or folder, 'word-vectors' or a file of them, or 'offline' for no download. "
        "By default it suits the texts.",
    ),
]
Describe = Annotated[
    list[str] | None,
    Option("--describe", metavar="LABEL=TEXT", help="What a label means. Repeat it for others."),
]
NewEncoder = Annotated[
    str | None,
    Option("--encoder", metavar="NAME", help="Change the project's encoder first. The answers stand."),
]


def reading(
    text: list[str] | None,
    label: str | None,
    id: str | None,
    format: str | None,
    encoding: str | None,
    separator: str | None,
    header: bool | None,
    sheet: str | None = None,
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
        "sheet": sheet,
    }
