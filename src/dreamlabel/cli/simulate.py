"""The simulate command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dreamlabel.cli import options
from dreamlabel.cli.console import note, progress_bar, say, say_json, say_table


@options.reads_files()
def simulate(
    train: Annotated[Path, Argument(metavar="TRAIN", help="A labelled file, whose items are the pool.")],
    test: Annotated[
        Path | None, Option("--test", metavar="FILE", help="A labelled file to score on.")
    ] = None,
    find: Annotated[
        str | None,
        Option(metavar="LABEL", help="Score by how many of this label's texts are found, with no test."),
    ] = None,
    recall: Annotated[
        float | None, Option(metavar="SHARE", help="With --find, the recall to reach.", show_default="0.95")
    ] = None,
    task: Annotated[
        str | None,
        Option(
            "--task",
            metavar="TASK",
            help="classify, multilabel, spans, spans:io or tags.",
            show_default="the file's",
        ),
    ] = None,
    describe: Annotated[
        list[str] | None, Option(metavar="LABEL=TEXT", help="What a label means. Repeat it for others.")
    ] = None,
    strategy: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The strategies to compare.", show_default="random,margin,dream"),
    ] = None,
    budget: Annotated[
        int | None,
        Option(
            metavar="N", help="What each run may spend, in --unit.", show_default="100, or all with --find"
        ),
    ] = None,
    unit: Annotated[
        str, Option("--unit", metavar="UNIT", help="items, words (words shown) or asked (words asked).")
    ] = "items",
    initial: Annotated[int, Option(metavar="N", help="Random items to start from. They are charged.")] = 5,
    batch: Annotated[int, Option(metavar="N", help="Questions between refits.")] = 1,
    pool: Annotated[int, Option(metavar="N", help="The most items to take from TRAIN.")] = 5000,
    repeats: Annotated[int, Option(metavar="N", help="Runs for each strategy.")] = 10,
    seed: Annotated[int, Option(metavar="N", help="Fixes the pool and every run.")] = 0,
    encoder: Annotated[
        list[str] | None, Option(metavar="NAME", help="As for init. Repeat it to compare encoders.")
    ] = None,
    student: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="By default, the task's. Repeat it to compare students."),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="A saved model for the student to start from.")
    ] = None,
    guesses: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Another model's predictions for TRAIN. Repeat it for other models."),
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="paper: the student and strategies of Vu et al. 2019.")
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="accuracy, f1, macro_f1 or token_f1. By default, the task's.")
    ] = None,
    audit: Annotated[float, Option(metavar="SHARE", help="The share of questions drawn at random.")] = 0.0,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Runs at a time.", show_default="one for each core")
    ] = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write the curves as one HTML file.")] = None,
    **reading: Any,
) -> None:
    """Compare strategies, encoders and students on a file that is already labelled.

    If it is interrupted, the same command goes on with the runs that are left.

    Example: dreamlabel simulate train.csv --test test.csv --strategy random,margin,dream --budget 100
    """
    from dreamlabel import lab
    from dreamlabel.core.files import check_file_place
    from dreamlabel.core.labels import parse_description
    from dreamlabel.lab import summary

    if report is not None:
        from dreamlabel.project.outputs import refuse_filled_in

        check_file_place(report, "report", [train, test or train, *(guesses or ())])
        refuse_filled_in(report)
    with progress_bar() as progress:
        result = lab.simulate(
            train,
            test,
            ",".join(strategy) if strategy else None,
            task=task,
            descriptions=dict(map(parse_description, describe or ())),
            budget=budget,
            unit=unit,
            initial=initial,
            batch=batch,
            pool=pool,
            repeats=repeats,
            seed=seed,
            encoder=encoder,
            student=student,
            model=model,
            preset=preset,
            metric=metric,
            audit=audit,
            jobs=jobs,
            cluster=cluster,
            progress=progress,
            find=find,
            recall=recall,
            guesses=guesses or None,
            **reading,
        )
    note(*result.notes)
    if as_json:
        say_json(result.as_json())
    else:
        say(summary.headline(result), "")
        say_table(summary.quality_table(result))
        say("", *summary.explanations(result), "")
        if searches := summary.search_table(result):
            say_table(searches)
            say("")
        say_table(summary.effort_table(result))
    if report is not None:
        lab.write_report(result, report)
        note(f"Wrote {report}.")
