"""Making and using a model: train, predict and evaluate."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say, say_json, say_table
from dreamlabel.cli.opening import with_encoder
from dreamlabel.cli.output import check_output, report_written, writing
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.progress import Progress
from dreamlabel.core.settings import aim

if TYPE_CHECKING:
    from dreamlabel import Model, Project
    from dreamlabel.project.status import Summary

Source = Annotated[
    Path, Argument(metavar="MODEL_OR_DIR", help="A folder from `dreamlabel train`, or a project.")
]


def train(
    folder: options.Folder,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="A new folder, or an earlier model to replace.")
    ],
    encoder: options.NewEncoder = None,
    no_tune: Annotated[
        bool, Option("--no-tune", help="Save the quick model, with the encoder as it is.")
    ] = False,
    minutes: Annotated[float, Option(metavar="N", help="The most time to take.")] = 10,
) -> None:
    """Save a model that works without the project.

    The encoder is tuned on the answers, unless held-out answers speak against that.

    \b
    Example:
      dreamlabel train tickets -o model
    """
    from dreamlabel.core.tasks import get_task
    from dreamlabel.loop.tuning.limits import Limits
    from dreamlabel.models.folder import check_destination
    from dreamlabel.models.model import parts_of
    from dreamlabel.students.catalogue import get_student

    limits = Limits.of(minutes)
    check_output(output, folder)
    check_destination(output)
    with with_encoder(folder, encoder) as project, progress_bar() as project.progress:
        summary, task = project.summary(), get_task(project.task)
        get_student(summary.student, task).check_storable(task)
        _refuse_without_model(summary)
        project.status()  # brings the card's quality figure up to date
        model = project.model(tune=not no_tune, minutes=max(limits.seconds_left, 1e-6) / 60)
        model.save(output)
    say(f"Saved a {summary.task} model to {output}, trained on {counted(summary.answered, 'answered item')}.")
    if not no_tune and (card := parts_of(model).card):
        say(card.tuning)
    unused = [label for label, uses in summary.labels.items() if not uses]
    if unused and not summary.started_from:
        note(f"No answer uses these labels yet, so the model has no example of them: {', '.join(unused)}.")
    note(f"Next: {command('predict', output, 'FILE', '-o', 'predicted.csv')}")


def _refuse_without_model(summary: "Summary") -> None:
    if summary.no_model:
        raise DreamlabelError(f"there is no model yet: {summary.no_model}.")


def suggest_training(folder: Path, summary: "Summary") -> None:
    if summary.no_model is None and summary.answered:
        note(f"Next: {command('train', folder, '-o', f'{folder.resolve().name}-model')}")


@options.reads_files(but="label")
def predict(
    source: Source,
    file: Annotated[Path, Argument(metavar="FILE", help="The texts.")],
    output: options.Output = None,
    output_format: Annotated[str | None, Option(metavar="NAME", help=options.OUTPUT_FORMAT_HELP)] = None,
    no_escape: options.NoEscape = False,
    cluster: options.Cluster = None,
    precision: options.Precision = None,
    label_columns: options.LabelColumns = False,
    **reading: Any,
) -> None:
    """Label a file with a model.

    Each row keeps its id and its other columns, is marked as predicted, and gets a confidence: the
    chance that it is right. With --precision, each row and each entity is also marked as sure or not.
    Labels in the file play no part. A row with no text is kept, with no label.

    \b
    Example:
      dreamlabel predict model new.csv -o predicted.csv
    """
    from dreamlabel.cluster import check_cluster
    from dreamlabel.formats import ReadOptions, Row, read, write
    from dreamlabel.formats.registry import by_extension
    from dreamlabel.formats.streams.source import extension
    from dreamlabel.models.folder import SETTINGS_FILE, WEIGHTS_FILE
    from dreamlabel.models.layouts import layouts_of
    from dreamlabel.models.model import stream
    from dreamlabel.project.outputs import refuse_filled_in
    from dreamlabel.project.sources import layouts_in

    check_output(output, file, source / SETTINGS_FILE, source / WEIGHTS_FILE)
    # `write` would advise --format, which here is the input's.
    if output and not output_format and not by_extension(extension(output)):
        raise DreamlabelError(
            f"{output}: the name tells no format. End it in .csv, .xlsx or .jsonl, or use --output-format."
        )
    notes: list[str] = []
    if precision is not None:
        aim("precision", precision)
    check_cluster(cluster)
    with writing(output) as progress, _opened(source, progress) as found:
        if output is not None:
            (found.check_output if isinstance(found, dreamlabel.Project) else refuse_filled_in)(output)
        earlier = layouts_in(source) if isinstance(found, dreamlabel.Project) else layouts_of(found)
        records = read(file, found.task, ReadOptions(label="none", **reading), earlier=earlier, lines_up=True)
        blank = 0

        def rows() -> Iterator[Row]:  # lazy, so that a bad file name is refused before any training
            nonlocal blank
            model = (
                found.model(cuts=precision is not None) if isinstance(found, dreamlabel.Project) else found
            )
            notes.extend([] if precision is None else [model.promise(precision)])
            progress("Predicting", 0, None)
            ahead, behind = tee(record.item for record in records)
            texts = (item for item in ahead if item.text.strip())
            predicted = stream(model, texts, cluster=cluster, precision=precision)
            for number, item in enumerate(behind, 1):
                progress("Predicting", number, None)
                prediction = next(predicted)[1] if item.text.strip() else None
                blank += prediction is None
                yield Row(item if item.id else replace(item, id=f"item-{number}"), prediction=prediction)
            next(predicted, None)  # so that it lets go of a cluster

        written = write(
            output,
            rows(),
            found.task,
            output_format,
            labels=found.labels,
            escape_formulas=not no_escape,
            label_columns=label_columns,
        )
    notes += [f"Rows with no text, written with no label: {blank:,}."] if blank else []
    note(*records.notes, *written.notes, *notes)
    report_written(output, counted(written.count - blank, "prediction"))


@options.reads_files()
def evaluate(
    source: Source,
    file: Annotated[Path, Argument(metavar="FILE", help="Texts with their true labels.")],
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Score a model on a labelled file, overall and per label.

    \b
    Example:
      dreamlabel evaluate model test.csv
    """
    from dreamlabel.formats import ReadOptions
    from dreamlabel.models.evaluation import evaluate_file

    with progress_bar() as progress, _opened(source, progress) as found:
        if isinstance(found, dreamlabel.Project):
            result = found.evaluate(file, **reading)
        else:
            result = evaluate_file(found, file, ReadOptions(**reading), progress)
    note(*result.notes)
    if as_json:
        head = {"metric": result.metric, "score": result.scores[result.metric], "items": result.items}
        labels = {name: asdict(score) for name, score in result.labels.items()}
        say_json(head | result.scores | {"labels": labels})
        return
    overall = ", ".join(f"{name} {score:.3f}" for name, score in result.scores.items())
    say(f"On {counted(result.items, 'item')}: {overall}", "")
    rows = [
        (name, f"{score.precision:.3f}", f"{score.recall:.3f}", f"{score.f1:.3f}", f"{score.support:,}")
        for name, score in result.labels.items()
    ]
    say_table([("Label", "Precision", "Recall", "F1", "Support"), *rows])


@contextmanager
def _opened(folder: Path, progress: Progress) -> Iterator["Model | Project"]:
    from dreamlabel.encoders.folders import UnusableEncoder
    from dreamlabel.models.folder import SETTINGS_FILE
    from dreamlabel.store.folder import is_project

    if is_project(folder):
        with dreamlabel.Project.open(folder) as project:
            project.progress = progress
            _refuse_without_model(project.summary())
            try:
                yield project
            except UnusableEncoder as error:
                raise DreamlabelError(error.for_a_project(command("train", folder, "-o", "MODEL"))) from error
    elif (folder / SETTINGS_FILE).is_file():
        yield dreamlabel.Model.load(folder)
    else:
        raise DreamlabelError(
            f"{folder} is neither a model nor a project. Name a folder that `dreamlabel train` "
            "or `dreamlabel init` made, and then the file."
        )
