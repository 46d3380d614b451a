"""Arguments and options that several commands share."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

OUTPUT_FORMAT_HELP = (
    "The output's format, if its name does not tell: such as label-studio, doccano, prodigy, brat or hf."
)

Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="Do the work on the Dask cluster whose scheduler is there."),
]

Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]

Precision = Annotated[
    float | None,
    Option(metavar="SHARE", help="Mark as sure the predictions that are right this often, such as 0.95."),
]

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


Command = TypeVar("Command", bound=Callable[..., None])
_READING = [
    (
        "text",
        list[str],
        (),
        Option(metavar="COLUMN", help="The text column, by name or number. Repeat it to join several."),
    ),
    ("label", str, None, Option(metavar="COLUMN", help="The label column, or 'none'.")),
    ("id", str, None, Option(metavar="COLUMN", help="The id column, or 'none'.")),
    ("format", str, None, Option(metavar="NAME", help="The input's format, such as csv, text or doccano.")),
    ("encoding", str, None, Option(metavar="NAME", help="The input's encoding, such as utf-8 or cp1252.")),
    ("separator", str, None, Option(metavar="MARK", help="What stands between the input's columns.")),
    ("header", bool, None, Option("--header/--no-header", help="Whether the first row names the columns.")),
    ("sheet", str, None, Option(metavar="NAME", help="A workbook's sheet, by name or number.")),
]


def reads_files(*, but: str | None = None) -> Callable[[Command], Command]:
    """Give a command the options on how to read a file. They arrive in its `**reading`."""

    def extend(command: Command) -> Command:
        *own, _ = signature(command).parameters.values()
        more = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
            for name, kind, default, option in _READING
            if name != but
        ]
        command.__signature__ = Signature([*own, *more])  # type: ignore[attr-defined]
        return command

    return extend
