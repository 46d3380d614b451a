"""The status command."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say, say_json, say_table
from dreamlabel.cli.models import suggest_training
from dreamlabel.cli.policy import policy_facts
from dreamlabel.cli.team import say_team
from dreamlabel.loop.quality.assessment import STABILITY_WINDOW, LabelCounts, Quality
from dreamlabel.loop.quality.stopping import METRIC_NAMES, percent, points

if TYPE_CHECKING:
    from dreamlabel.project.status import Status


def status(folder: options.Folder, as_json: options.Json = False) -> None:
    """Show where a project stands, how good its model is, and whether to stop.

    \b
    Example:
      dreamlabel status tickets --json
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        found = project.status()
    if as_json:
        say_json(asdict(found))
        return
    repeats = f" ({counted(found.repeats, 'repeated text')})" if found.repeats else ""
    facts = {
        "Task": found.task,
        "Items": f"{found.items:,}{repeats}",
        "Answered": f"{found.answered:,}",
        "Skipped": f"{found.skipped:,}",
        "Left to ask": f"{found.remaining:,}",
        "Model": "ready to train" if found.no_model is None else f"none yet: {found.no_model}",
        **quality_facts(found),
        "Encoder": found.encoder or "not chosen yet",
        "Student": found.student + (f", started from {found.started_from}" if found.started_from else ""),
        "Strategy": found.strategy,
        **(policy_facts(found.policy) if found.policy else {}),
    }
    say_table(facts.items(), left=2)
    say("")
    if found.quality:
        say("Each answer, judged by a model that had not seen it. Most were asked as hard cases.")
        say_table(label_rows(found.quality, found.labels), left=2)
    elif found.labels:
        say_table([("Label", "Uses"), *((label, f"{uses:,}") for label, uses in found.labels.items())])
    else:
        say("No labels yet.")
    if found.descriptions:
        say("", *(f"{label}: {text}" for label, text in found.descriptions.items()))
    if len(found.team.annotators) > 1:
        say("")
        say_team(found.team)
    if found.policy and found.policy.error:
        note(f"Warning: {found.policy.error}")
        return
    if (found.no_model is not None or not found.answered) and found.remaining:
        note(f"Next: {command('label', folder)}")
    suggest_training(folder, found)


def label_rows(quality: Quality, uses: dict[str, int]) -> list[tuple[str, ...]]:
    """A table with its header, for `say_table(rows, left=2)`."""
    header = "Label", "Most often taken for", "Uses", "Judged", "Found", "Wrongly given"
    unjudged = LabelCounts(0, 0, 0, [])
    return [header, *(_label_row(label, uses[label], quality.labels.get(label, unjudged)) for label in uses)]


def quality_facts(found: "Status") -> dict[str, str]:
    quality, forecast, facts = found.quality, found.forecast, {}
    if quality or found.lacking:
        facts["Quality"] = _figure(quality) if quality else f"not known yet. {found.lacking}"
        if not quality and not found.no_model:
            facts["Quality"] += " `ask --audit` gives them, and so does Progress in the page."
    if len(found.curve) > 1:
        facts["Curve"] = ", ".join(f"{percent(at.estimate)} at {at.answers:,}" for at in found.curve)
    if forecast is not None:
        facts["Forecast"] = (
            f"{forecast.answers} more answers would add about {points(forecast.gain)} "
            f"({100 * forecast.low:.1f} to {100 * forecast.high:.1f})"
        )
    if found.stability is not None:
        facts["Stability"] = (
            f"{int(100 * found.stability)}% agreement with the model of {STABILITY_WINDOW} answers ago"
        )
    return facts | ({"Advice": found.advice.text} if found.advice else {})


def _figure(quality: Quality) -> str:
    return (
        f"{METRIC_NAMES[quality.metric]} {percent(quality.estimate)} (90% interval {percent(quality.low)} "
        f"to {percent(quality.high)}, with {counted(quality.audited, 'random answer')})"
    )


def _label_row(label: str, uses: int, counts: LabelCounts) -> tuple[str, ...]:
    names = {None: "no label", label: "other edges"}
    confusions = ", ".join(f"{names.get(other, other)} ({count:,})" for other, count in counts.confusions)
    numbers = uses, counts.support, counts.right, counts.predicted - counts.right
    return label, confusions, *(f"{number:,}" for number in numbers)
