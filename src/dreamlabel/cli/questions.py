"""Labelling away from the page: ask and answer."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say
from dreamlabel.cli.models import suggest_training
from dreamlabel.cli.opening import with_encoder
from dreamlabel.cli.output import check_output, report_written, writing
from dreamlabel.core.errors import DreamlabelError

_HOW_TO_ANSWER = {
    "classify": "Fill in 'label' with one label.",
    "multilabel": """Fill in 'labels' with a; b or ["a", "b"], and with [] for none.""",
    "spans": """Fill in 'spans' with Ana = PER; Oslo = LOC or [[0, 3, "PER"]], and with [] for none.""",
    "tags": "Fill in 'tags' with a tag for each of the 'tokens', as a list or with spaces between.",
}


def ask(
    folder: options.Folder,
    count: Annotated[int, Option("--count", "-n", min=1, metavar="N", help="How many questions.")] = 20,
    output: options.Output = None,
    audit: Annotated[
        bool, Option("--audit", help="Draw them all at random, to tighten the quality figure.")
    ] = False,
    annotator: Annotated[
        str | None, Option(metavar="NAME", help="Set them aside for this person, so no colleague gets them.")
    ] = None,
    format: options.OutputFormat = None,
    no_escape: options.NoEscape = False,
    encoder: options.NewEncoder = None,
) -> None:
    """Write the next questions, to answer elsewhere.

    Each has the model's suggestion and an empty answer. `dreamlabel answer` reads them back.

    \b
    Example:
      dreamlabel ask tickets -n 20 -o batch.xlsx
    """
    check_output(output)
    with with_encoder(folder, encoder) as project, writing(output) as project.progress:
        written = project.write_questions(
            output, count, format, audit=audit, annotator=annotator, escape_formulas=not no_escape
        )
        summary = project.summary()
    if not written.count:
        (note if output is None else say)(*written.notes)
        suggest_training(folder, summary)
        return
    report_written(output, counted(written.count, "question"))
    note(*written.notes)
    if written.count < count:
        note("That is all that is left to ask.")
    note(
        _HOW_TO_ANSWER[summary.task]
        + (f" The labels: {', '.join(summary.labels)}." if summary.labels else "")
    )
    note(f"Next: {command('answer', folder, output or 'FILE')}")


@options.reads_files()
def answer(
    folder: options.Folder,
    file: Annotated[Path, Argument(metavar="FILE", help="Questions from `dreamlabel ask`, filled in.")],
    annotator: Annotated[
        str | None, Option(metavar="NAME", help="Who gave these answers. By default, whoever was asked.")
    ] = None,
    overrule: Annotated[
        bool, Option("--overrule", help="Let the file's changes replace decisions that were made after it.")
    ] = False,
    **reading: Any,
) -> None:
    """Take the answers in a file, matched by id.

    Blank and untouched rows change nothing, and a newer decision stands.
    If any row is refused, no answer is taken.

    \b
    Example:
      dreamlabel answer tickets batch.xlsx
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        done = project.add_answers(file, annotator=annotator, overrule=overrule, **reading)
        summary = project.summary()
    if done.is_fruitless:
        raise DreamlabelError(
            f"{file}: no row has an answer. {_HOW_TO_ANSWER[summary.task]} A suggestion counts only when "
            "it is copied there, and a predicted row only when it is changed. If another column holds the "
            "answers, name it with --label."
        )
    replaced = f", {done.replaced:,} in place of an earlier one" if done.replaced else ""
    say(f"Took {counted(done.answers, 'answer')}{replaced}.")
    if done.unchanged:
        say(f"{counted(done.unchanged, 'answer')} had been given before.")
    if done.late or done.ambiguous:
        say(f"{counted(len(done.late + done.ambiguous), 'row')} not applied: the project has moved on.")
    if done.blank:
        say(f"{counted(done.blank, 'blank row')} passed over.")
    say(f"{summary.answered:,} of {counted(summary.items, 'item')} answered.")
    note(*done.notes)
    if summary.remaining:
        note(f"Next: {command('ask', folder, '-o', 'batch.xlsx')}")
    else:
        suggest_training(folder, summary)
