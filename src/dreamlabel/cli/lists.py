"""Looking through a project: search, review and history."""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, note, progress_bar, say, say_json, say_table
from dreamlabel.core.errors import DreamlabelError

if TYPE_CHECKING:
    from dreamlabel.project.listings import ListedPassage

Count = Annotated[int, Option("--count", "-n", min=1, metavar="N", help="How many to show.")]


def search(
    folder: options.Folder,
    query: Annotated[str, Argument(metavar="QUERY", help="An id, or words that must all occur.")],
    meaning: Annotated[bool, Option("--meaning", help="Find texts that mean the like instead.")] = False,
    count: Count = 20,
    as_json: options.Json = False,
) -> None:
    """Find unanswered and skipped texts, as when a label has too few examples.

    \b
    Example:
      dreamlabel search tickets "wants to close the account" --meaning
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        found = project.search(query, count, by_meaning=meaning)
    if as_json:
        say_json(list(map(asdict, found)))
    elif found:
        say_table(((entry.id, one_line(entry.text)) for entry in found), left=2)
    else:
        note("No unanswered text matches.")


def review(folder: options.Folder, count: Count = 20, as_json: options.Json = False) -> None:
    """List the answers that are most likely mistakes.

    \b
    Example:
      dreamlabel review tickets -n 10
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        if reason := project.summary().no_model:
            raise DreamlabelError(f"there is no model to review the answers with: {reason}.")
        found = project.likely_mistakes(count)
    if as_json:
        say_json(list(map(asdict, found)))
    elif found:
        rows = [(entry.id, *_at_odds(entry), one_line(entry.text)) for entry in found]
        say_table([("Id", "Answer", "The model", "Text"), *rows], left=4)
        note(f"Confirm or correct them in the page: {command('label', folder)}")
    else:
        note("The model doubts no answer.")
    note("It finds only some mistakes: one that it would make itself goes unseen.")


def history(
    folder: options.Folder,
    item: Annotated[str | None, Argument(metavar="[ID]", help="Only what was done to this item.")] = None,
    as_json: options.Json = False,
) -> None:
    """List every answer, skip, note, undo, removal and change of labels, in the labels of its time.

    \b
    Example:
      dreamlabel history tickets item-12
    """
    from dreamlabel.project.events import ANSWER_NAMES

    with dreamlabel.Project.open(folder) as project:
        events = project.history(item)
    if as_json:
        say_json(list(map(asdict, events)))
        return
    for event in events:
        is_relabelling = event.id is None and isinstance(event.value, list)
        describe = _noted if event.kind == "note" else _said
        what = " to ".join(filter(None, event.value)) if is_relabelling else describe(event.value)
        when = f"{datetime.fromtimestamp(event.time):%Y-%m-%d %H:%M:%S}"
        kind = ANSWER_NAMES.get(event.chosen_by, "answer") if event.kind == "answer" else event.kind
        parts = when, event.annotator, kind, event.id, what, "(undone)" if event.is_undone else None
        say("  ".join(filter(None, parts)))


def _noted(change: dict[str, Any]) -> str:
    parts = [repr(change["text"]) if change["text"] else "cleared"] if "text" in change else []
    if "is_flagged" in change:
        parts.append("flagged" if change["is_flagged"] else "unflagged")
    return ", ".join(parts)


def _at_odds(entry: "ListedPassage") -> list[str]:
    """The answer and the model's, without the spans on which they agree."""
    sides = entry.value, entry.suggestion
    if any(isinstance(part, str) for side in sides for part in side):
        return list(map(_said, sides))
    ours, theirs = (set(map(tuple, side)) for side in sides)
    return [_said(sorted(ours - theirs), entry), _said(sorted(theirs - ours), entry)]


def _said(value: Any, entry: "ListedPassage | None" = None) -> str:
    """An answer on one line. Spans are quoted, if their text is at hand."""
    if value is None or isinstance(value, str):
        return value or ""

    def part(said: Any) -> str:
        if isinstance(said, str):
            return said
        start, end, label = said
        quoted = entry and entry.text[start - entry.offset : end - entry.offset]
        return f"{one_line(quoted) if quoted else f'{start}-{end}'} = {label}"

    return "; ".join(map(part, value)) or "(none)"


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
