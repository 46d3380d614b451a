"""Texts into a project and out of it: init, add, encode, export and backup."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say
from dreamlabel.cli.opening import with_encoder
from dreamlabel.cli.output import check_output, report_written, writing
from dreamlabel.cli.status import how_unlike
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.labels import parse_description
from dreamlabel.loop.audit import DEFAULT_AUDIT

if TYPE_CHECKING:
    from dreamlabel.project.file_answers import Imported

Files = Annotated[
    list[Path],
    Argument(metavar="FILE", help="A table, JSON, CoNLL, plain text, a folder or another tool's export."),
]


@options.reads_files()
def init(
    folder: options.Folder,
    files: Files,
    task: Annotated[str, Option("--task", metavar="TASK", help="classify, multilabel, spans or tags.")],
    labels: Annotated[
        list[str] | None,
        Option("--labels", metavar="A,B", help="The labels. By default, those of the files and --model."),
    ] = None,
    describe: options.Describe = None,
    show: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Show this column on the card. Repeat it for others.")
    ] = None,
    encoder: options.Encoder = None,
    student: Annotated[
        str | None, Option(metavar="NAME", help="The model to teach. By default it suits the task.")
    ] = None,
    strategy: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="How questions are picked: see `dreamlabel strategies`.",
            show_default="dream",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        Option(
            metavar="MODEL_OR_DIR", help="Start from this model, or that project's. The project keeps a copy."
        ),
    ] = None,
    policy: Annotated[
        str | None, Option(metavar="FILE", help="Start from this policy. The project keeps a copy.")
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="'paper': the student, encoder and strategy of Vu et al.")
    ] = None,
    audit: Annotated[
        float, Option(metavar="SHARE", help="The share of questions drawn at random.")
    ] = DEFAULT_AUDIT,
    seed: Annotated[int, Option(metavar="N", help="Fixes every random choice.")] = 0,
    **reading: Any,
) -> None:
    """Make a project from files of texts.

    Columns are found by name or content, and the choice is printed. Labels in the files become answers.

    \b
    Example:
      dreamlabel init tickets tickets.csv --task classify --labels billing,delivery
    """
    if folder.is_file():
        raise DreamlabelError(f"{folder} is a file. Name a folder for the project first, and then the files.")
    names = [name.strip() for given in labels or () for name in given.split(",") if name.strip()]
    parts = {"encoder": encoder, "student": student, "strategy": strategy, "preset": preset}
    choices = parts | {"model": model, "policy": policy, "audit": audit, "seed": seed, "show": show or ()}
    say(*start(folder, files, reading, describe or (), task=task, labels=names, **choices))
    note(f"Next: {command('label', folder)}")


def start(
    folder: Path, files: list[Path], reading: dict[str, Any], describe: Sequence[str] = (), **choices: Any
) -> list[str]:
    """Make a project, and return what to tell the user."""
    from dreamlabel.project.creation import make_project
    from dreamlabel.project.project import earlier_model

    descriptions, model = list(map(parse_description, describe)), earlier_model(choices.pop("model", None))
    with progress_bar() as progress:
        imported = make_project(folder, files, reading, descriptions, progress, model=model, **choices)
    with dreamlabel.Project.open(folder) as project:
        labels = project.labels
    return [
        f"Made the {choices['task']} project {folder} with {counted(imported.items, 'item')}.",
        *_details(imported),
        f"The project's labels: {', '.join(labels)}."
        if labels
        else f"No labels yet: add them in the page, or with {command('labels', folder, 'add', 'NAME')}",
    ]


@options.reads_files()
def add(folder: options.Folder, files: Files, **reading: Any) -> None:
    """Add more texts to a project.

    The files are read as the project's own were, unless options say otherwise. Labels in them become
    answers. If any file is refused, nothing is added.

    \b
    Example:
      dreamlabel add tickets march.csv april.csv --text subject --text body
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        earlier = len(project.imports())
        imported = project.add(*files, **reading)
        total, added = project.summary().items, project.imports()[earlier:]
    say(f"Added {counted(imported.items, 'item')}; {folder} now has {total:,}.", *_details(imported))
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        try:
            unlike = {each.name: project.unlike(each.number) for each in added if each.items}
        except DreamlabelError as error:
            unlike = {}
            note(f"Warning: the new texts could not be compared with the answered ones: {error}")
        owed = project.new_texts()
    for name, share in unlike.items():
        if share is not None:
            say(f"{name}: {how_unlike(share)}")
    for each in owed:
        say(f"The figures will stand for {each.name} after {counted(each.owed, 'random question')} on it.")


def encode(
    folder: options.Folder, encoder: options.NewEncoder = None, cluster: options.Cluster = None
) -> None:
    """Encode every text now, so that nothing waits later.

    If it is interrupted, it goes on where it was.

    \b
    Example:
      dreamlabel encode tickets
    """
    from dreamlabel.cluster import check_cluster

    if encoder is not None:  # before the project's is changed
        check_cluster(cluster)
    with with_encoder(folder, encoder) as project, progress_bar() as project.progress:
        passages = project.encode(cluster=cluster)
    say(f"Encoded {counted(passages, 'passage')}.")


def export(
    folder: options.Folder,
    encoder: options.NewEncoder = None,
    output: options.Output = None,
    format: options.OutputFormat = None,
    everything: Annotated[bool, Option("--all", help="Write the unanswered items too, unlabelled.")] = False,
    predict: Annotated[
        bool, Option("--predict", help="Write the unanswered items too, with the model's labels, marked so.")
    ] = False,
    no_escape: options.NoEscape = False,
    precision: options.Precision = None,
    found: Annotated[bool, Option("--found", help="Only the items that have the label to find.")] = False,
    unread: Annotated[
        bool, Option("--unread", help="Only the unanswered items, the likeliest hit first.")
    ] = False,
    label_columns: options.LabelColumns = False,
) -> None:
    """Write the answered items, with their ids and columns.

    \b
    Example:
      dreamlabel export tickets -o labelled.csv
    """
    check_output(output)
    with with_encoder(folder, encoder) as project, writing(output) as project.progress:
        written = project.export(
            output,
            format,
            all=everything,
            predict=predict,
            escape_formulas=not no_escape,
            precision=precision,
            found=found,
            unread=unread,
            label_columns=label_columns,
        )
    report_written(output, counted(written.count, "item"))
    note(*written.notes)
    if not written.count and not written.notes and not (everything or found or unread):
        note("No item has an answer yet. --all writes the unanswered ones.")


def backup(
    folder: options.Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="A new or empty folder.")],
) -> None:
    """Make a checked copy of a project, even while people are labelling.

    The copy is a project like any other. It has the team, but not their links.

    \b
    Example:
      dreamlabel backup tickets -o backups/tickets-monday
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        project.backup(output)
    with dreamlabel.Project.open(output) as project:
        copy = project.summary()
    held = f"{counted(copy.items, 'item')}, {copy.answered:,} answered"
    say(f"Copied {folder} to {output}, and checked it: {held}.")


def _details(imported: "Imported") -> list[str]:
    lines = list(dict.fromkeys(imported.notes))  # files of one layout say the same
    if imported.repeats:
        lines.append(
            f"{counted(imported.repeats, 'repeated text')}: each is asked once and shares the answer."
        )
    if imported.known:
        lines.append(f"{counted(imported.known, 'row')} with an id and a text that were there already.")
    if imported.answers:
        replaced = f", {imported.replaced:,} in place of an earlier one" if imported.replaced else ""
        lines.append(f"{counted(imported.answers, 'answer')} imported{replaced}.")
    return lines
