"""The pretrain command."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Any

from typer import Argument, Option

from dreamlabel.cli import options
from dreamlabel.cli.console import note, progress_bar


@options.reads_files()
def pretrain(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Labelled files to practise on.")],
    output: Annotated[Path, Option("--output", "-o", metavar="POLICY", help="The file to write.")],
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="search, alil, reinforce or pal, with parameters as in alil:state=portable.",
            show_default="search",
        ),
    ] = None,
    task: Annotated[
        str | None,
        Option(
            "--task", metavar="TASK", help="classify, multilabel, spans or tags. By default, each file's."
        ),
    ] = None,
    student: Annotated[str | None, Option(metavar="NAME", help="By default, the task's.")] = None,
    encoder: options.Encoder = None,
    episodes: Annotated[
        int | None, Option(metavar="N", help="Simulated labelling runs. By default, the method's.")
    ] = None,
    budget: Annotated[
        int | None, Option(metavar="N", help="Answers in each of them. By default, the method's.")
    ] = None,
    pool: Annotated[int, Option(metavar="N", help="The most items to take from each source.")] = 2000,
    start: Annotated[Path | None, Option("--from", metavar="POLICY", help="A policy to go on from.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Fixes the result.")] = 0,
    cluster: options.Cluster = None,
    **reading: Any,
) -> None:
    """Learn a policy for asking, on tasks that are already labelled.

    Example: dreamlabel pretrain reviews.csv tickets.jsonl -o mine.policy
    """
    from dreamlabel import lab

    with progress_bar() as progress:
        notes = lab.pretrain(
            sources,
            output,
            method=method,
            task=task,
            student=student,
            encoder=encoder,
            episodes=episodes,
            budget=budget,
            pool=pool,
            start=start,
            seed=seed,
            cluster=cluster,
            progress=progress,
            **reading,
        )
    note(*notes, f"Wrote {output}. Use it with --strategy {quote(f'dream:policy={output}')}")
