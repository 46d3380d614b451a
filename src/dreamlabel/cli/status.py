"""The status command."""

from collections.abc import Callable
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Annotated

from typer import Option

import dreamlabel
from dreamlabel.cli import options
from dreamlabel.cli.console import command, counted, note, progress_bar, say, say_json, say_table
from dreamlabel.cli.models import suggest_training
from dreamlabel.cli.policy import policy_facts
from dreamlabel.cli.team import say_team
from dreamlabel.core.precision import UNFAMILIAR
from dreamlabel.core.wording import percent, points
from dreamlabel.loop.audit import FEWEST_AUDITED
from dreamlabel.loop.quality.assessment import (
    METRIC_NAMES,
    STABILITY_WINDOW,
    Interval,
    LabelCounts,
    Quality,
    Share,
)

if TYPE_CHECKING:
    from dreamlabel.loop.quality.recall import Search
    from dreamlabel.project.guesses import SourceStatus
    from dreamlabel.project.status import Status

_UNITS = {"spans": "Entities", "tags": "Words"}
_MOST_UNTAKEN = 5  # that are listed


def status(
    folder: options.Folder,
    as_json: options.Json = False,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also count the labels for each of its values.")
    ] = None,
) -> None:
    """Show where a project stands, how good its model is, and whether to stop.

    \b
    Example:
      dreamlabel status tickets --by channel
    """
    with dreamlabel.Project.open(folder) as project, progress_bar() as project.progress:
        found, groups = project.status(), [] if by is None else project.count(by)
    if as_json:
        say_json(asdict(found) | ({} if by is None else {"groups": list(map(asdict, groups))}))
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
        say("Precision and recall are estimated for all the texts. Brackets hold 90% intervals.")
        say_table(label_rows(found.quality, found.labels), left=2)
    elif found.labels:
        say_table([("Label", "Uses"), *((label, f"{uses:,}") for label, uses in found.labels.items())])
    else:
        say("No labels yet.")
    unit = _UNITS.get(found.task, "Texts")
    without = "".join(f", without {each.name}" for each in found.new_texts)
    if found.shares:
        say("", f"How much of the project each label makes up, corrected for the model's mistakes{without}:")
        say_table([("Label", "Share", unit), *share_rows(found.shares)])
    if by is not None:
        rows = [(group.value or "(empty)", *row) for group in groups for row in share_rows(group.shares)]
        say("", f"By {by}{without}:")
        say_table([(by, "Label", "Share", unit), *rows], left=2)
    if found.sources:
        say("", "Guesses. Each source and the model are scored on the texts that it guessed:")
        say_table(
            [
                ("Source", "Kind", "Guesses", "Abstained", "Its score", "The model's"),
                *map(_source_row, found.sources),
            ],
            left=2,
        )
    if found.descriptions:
        say("", *(f"{label}: {text}" for label, text in found.descriptions.items()))
    if len(found.team.annotators) > 1:
        say("")
        say_team(found.team)
    if found.untaken:
        _report_untaken(found.untaken)
    if found.policy and found.policy.error:
        note(f"Warning: {found.policy.error}")
        return
    if (found.no_model is not None or not found.answered) and found.remaining:
        note(f"Next: {command('label', folder)}")
    suggest_training(folder, found)


def label_rows(quality: Quality, uses: dict[str, int]) -> list[tuple[str, ...]]:
    """A table with its header, for `say_table(rows, left=2)`."""
    header = "Label", "Most often taken for", "Uses", "Precision", "Recall"
    unjudged = LabelCounts(0, 0, 0, [])
    return [header, *(_label_row(label, uses[label], quality.labels.get(label, unjudged)) for label in uses)]


def share_rows(shares: dict[str, Share]) -> list[tuple[str, str, str]]:
    return [
        (label, _with_range(own.share, "{:.1%}".format), _with_range(own.count, "{:,.0f}".format))
        for label, own in shares.items()
    ]


def how_unlike(share: float) -> str:
    usual = f"against {percent(UNFAMILIAR)} of the earlier ones"
    return f"{percent(share)} of its texts are unlike those answered, {usual}."


def quality_facts(found: "Status") -> dict[str, str]:
    quality, forecast, facts = found.quality, found.forecast, {}
    if found.search:
        facts["Search"] = _search(found.search)
    if quality:
        basis = (
            f"with {counted(quality.audited, 'random answer')}" if quality.audited else "by cross-validation"
        )
        without = "".join(f", without {each.name}" for each in found.new_texts)
        facts["Quality"] = f"{quality.in_words()}, {basis}{without}"
        facts["Overall"] = f"{quality.overall.in_words()}. Both are of the quick model, before any tuning"
    elif found.lacking and not found.search:
        facts["Quality"] = f"not known yet. {found.lacking}"
        if found.remaining and not found.no_model:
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
    if unlike := [
        f"{each.name}: {how_unlike(each.unlike)}" for each in found.new_texts if each.unlike is not None
    ]:
        facts["New texts"] = " ".join(unlike)
    if found.promise:
        facts["Sure"] = found.promise
    if found.settings.only:
        facts["Limited to"] = found.settings.only
    return facts | ({"Advice": found.advice.text} if found.advice else {})


def _report_untaken(reasons: dict[str, str]) -> None:
    from dreamlabel.project.untaken import WAY_OUT

    annotations = counted(len(reasons), "annotation")
    note(
        f"Warning: {annotations} from Label Studio could not be taken whole. {WAY_OUT}",
        *(f"  {file}: {reason}" for file, reason in list(reasons.items())[:_MOST_UNTAKEN]),
    )


def _source_row(source: "SourceStatus") -> tuple[str, ...]:
    counts = ("" if count is None else f"{count:,}" for count in (source.guesses, source.abstentions))
    if source.quality is None:
        return source.name, source.kind, *counts, f"needs {FEWEST_AUDITED} answers", ""
    own, model = (
        _with_range(Interval(*astuple(each)[1:]), percent)
        for each in (source.quality.own, source.quality.student)
    )
    return source.name, source.kind, *counts, f"{METRIC_NAMES[source.quality.own.metric]} {own}", model


def _search(search: "Search") -> str:
    left = "" if search.left is None else f", and about {search.left:,} left among {search.unread:,} unread"
    return f"{search.found:,} {search.label} found in {search.read:,} read{left}"


def _with_range(figure: Interval | None, shown: Callable[[float], str]) -> str:
    if figure is None:
        return ""
    estimate, low, high = map(shown, astuple(figure))
    return estimate if low == high else f"{estimate} ({low} to {high})"


def _label_row(label: str, uses: int, counts: LabelCounts) -> tuple[str, ...]:
    names = {None: "no label", label: "other edges"}
    confusions = ", ".join(f"{names.get(other, other)} ({count:,})" for other, count in counts.confusions)
    return (
        label,
        confusions,
        f"{uses:,}",
        *(_with_range(each, percent) for each in (counts.precision, counts.recall)),
    )
