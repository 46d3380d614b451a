"""`dreamlabel guess DIR`: guesses of other models, of patterns and of a language model."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.guessing import DEFAULT_LIMIT


@options.reads_files()
def guess(
    folder: options.Folder,
    file: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Another model's predictions, in any format.")
    ] = None,
    patterns: Annotated[
        Path | None, Option(metavar="FILE", help="Keywords, a list of names, or spaCy's patterns.")
    ] = None,
    llm: Annotated[
        str | None,
        Option(metavar="NAME", help="Send texts to this language model. The key is OPENAI_API_KEY."),
    ] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="With --llm: an OpenAI-compatible server, hosted or local.")
    ] = None,
    limit: Annotated[
        int | None,
        Option(
            metavar="N", help="With --llm: the texts to ask about in all.", show_default=str(DEFAULT_LIMIT)
        ),
    ] = None,
    source: Annotated[
        str | None,
        Option(metavar="NAME", help="What to call the guesses. By default, the file's or model's name."),
    ] = None,
    remove: Annotated[str | None, Option(metavar="SOURCE", help="Stop using this source.")] = None,
    **reading: Any,
) -> None:
    """Add guesses, which the model trusts as far as your answers bear them out.

    \b
    Example:
      dreamlabel guess tickets --from predicted.csv
    """
    if sum(each is not None for each in (file, patterns, llm, remove)) != 1:
        raise DreamlabelError("name one of --from, --patterns, --llm and --remove.")
    if llm is None and (base_url, limit) != (None, None):
        raise DreamlabelError("--base-url and --limit are for --llm.")
    if file is None and (idle := [name for name, value in reading.items() if value or value is False]):
        raise DreamlabelError(f"--{idle[0].replace('_', '-')} is for --from.")
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        if remove is not None:
            project.remove_source(remove)
            say(f"Removed the source {remove}.")
            return
        if file is not None:
            done = project.add_guesses(file, source=source, **reading)
        elif patterns is not None:
            done = project.add_patterns(patterns, source=source)
        else:
            wanted = DEFAULT_LIMIT if limit is None else limit
            done = project.consult(str(llm), base_url=base_url, limit=wanted, source=source, announce=note)
    added = counted(done.patterns, "pattern") if patterns else f"guesses on {counted(done.guesses, 'text')}"
    say(f"Took {added} as the source {done.source}.", *done.notes)
    if done.prompt_tokens or done.reply_tokens:
        say(f"Tokens: {done.prompt_tokens:,} in prompts, and {done.reply_tokens:,} in replies.")
    note(f"Next: {command('label', folder)}")
