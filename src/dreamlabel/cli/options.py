"""Arguments and options that several commands share."""

from collections.abc import Callable
from dataclasses import Field, fields
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from dreamlabel.core.read_options import ReadOptions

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
LabelColumns = Annotated[
    bool, Option("--label-columns", help="Write a column of 0 and 1 for each label, in a table or JSON.")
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


def _reading_option(option: Field[Any]) -> Parameter:
    flag, about = option.name.replace("_", "-"), option.metadata
    is_repeated = option.default == () or option.name == "label"
    if option.type == bool | None:
        kind: Any = Annotated[bool, Option(f"--{flag}/--no-{flag}", help=about["help"])]
    else:
        described = Option(f"--{flag}", metavar=about["metavar"], help=about["help"])
        kind = Annotated[list[str], described] if is_repeated else Annotated[str, described]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def reads_files(*, but: str | None = None) -> Callable[[Command], Command]:
    """Give a command the options on how to read a file. They arrive in its `**reading`."""

    def extend(command: Command) -> Command:
        *own, _ = signature(command).parameters.values()
        more = [_reading_option(each) for each in fields(ReadOptions) if each.metadata and each.name != but]
        command.__signature__ = Signature([*own, *more])  # type: ignore[attr-defined]
        return command

    return extend
