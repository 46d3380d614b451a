"""An assessment and its advice, as the lines that `status` prints."""

from dreamlabel.cli.console import counted
from dreamlabel.loop.assessment import STABILITY_WINDOW, Assessment, LabelCounts, Quality
from dreamlabel.loop.stopping import METRIC_NAMES, Advice, percent, points


def quality_facts(assessment: Assessment | None, advice: Advice | None) -> dict[str, str]:
    """More rows for the table of facts."""
    facts = {} if assessment is None else _assessment_facts(assessment)
    return facts if advice is None else facts | {"Advice": advice.text}


def label_rows(quality: Quality, uses: dict[str, int]) -> list[tuple[str, ...]]:
    """A table with its header, for `say_table(rows, left=2)`."""
    header = "Label", "Most often taken for", "Uses", "Judged", "Found", "Wrongly given"
    unjudged = LabelCounts(0, 0, 0, [])
    return [header, *(_label_row(label, uses[label], quality.labels.get(label, unjudged)) for label in uses)]


def _assessment_facts(assessment: Assessment) -> dict[str, str]:
    quality, forecast = assessment.quality, assessment.forecast
    facts = {"Quality": f"not known yet. {assessment.lacking}" if quality is None else _figure(quality)}
    if len(assessment.curve) > 1:
        facts["Curve"] = ", ".join(f"{percent(at.estimate)} at {at.answers:,}" for at in assessment.curve)
    if forecast is not None:
        facts["Forecast"] = (
            f"{forecast.answers} more answers would add about {points(forecast.gain)} "
            f"({100 * forecast.low:.1f} to {100 * forecast.high:.1f})"
        )
    if assessment.stability is not None:
        facts["Stability"] = (
            f"{int(100 * assessment.stability)}% agreement with the model of {STABILITY_WINDOW} answers ago"
        )
    return facts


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
