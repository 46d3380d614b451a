"""When to stop labelling: the user's rules, and plain advice."""

from dataclasses import dataclass
from numbers import Real

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.settings import whole_number
from dreamlabel.loop.quality.assessment import STABILITY_WINDOW, Assessment, Quality

STABLE = 0.98  # the agreement beyond chance at which predictions count as settled
FEWEST_FOR_TARGET = 20  # random answers
SMALL_GAIN = 0.01

METRIC_NAMES = {"accuracy": "accuracy", "f1": "F1"}


@dataclass(frozen=True)
class StopRules:
    """Labelling should stop as soon as any rule that is set holds."""

    budget: int | None = None  # answers
    target: float | None = None  # for the low end of the quality's interval
    stable: bool = False

    def __post_init__(self) -> None:
        if self.budget is not None:
            whole_number("budget", self.budget, 1)
        target = self.target
        if target is not None and not (isinstance(target, Real) and 0 < target < 1):
            raise DreamlabelError(
                f"target must be a number above 0 and below 1, such as 0.9, not {shorten(target)}."
            )
        if not isinstance(self.stable, bool):
            raise DreamlabelError(f"stable must be true or false, not {shorten(self.stable)}.")


@dataclass(frozen=True)
class Advice:
    should_stop: bool  # only a rule that the user set says so, or the end of the texts
    text: str


def advise(assessment: Assessment | None, rules: StopRules, answers: int, remaining: int) -> Advice | None:
    """None while there is nothing to say. The assessment may be a few answers old."""
    if reason := _reason_to_stop(assessment, rules, answers):
        return Advice(True, f"You can stop: {reason}.")
    if not remaining:
        return Advice(True, "Nothing is left to ask.") if answers else None
    sentences: list[str | None] = []
    if assessment is not None:
        if rules.target is not None:
            sentences.append(_short_of_target(assessment.quality, rules.target))
        sentences.append(_outlook(assessment, rules, remaining))
    if rules.budget is not None:
        sentences.append(f"The budget of {rules.budget:,} answers has {rules.budget - answers:,} left.")
    text = " ".join(filter(None, sentences))
    return Advice(False, text) if text else None


def percent(score: float) -> str:
    """Whole points, since no figure here is finer, but never rounded up to perfection."""
    return f"{min(round(100 * score), 99 if score < 1 else 100)}%"


def points(gain: float) -> str:
    return f"{100 * gain:.1f} points"


def _reason_to_stop(assessment: Assessment | None, rules: StopRules, answers: int) -> str | None:
    if rules.budget is not None and answers >= rules.budget:
        return f"the budget of {rules.budget:,} is spent"
    if assessment is None:
        return None
    quality = assessment.quality
    if rules.target is not None and quality and _is_on_target(quality, rules.target):
        return f"{_range(quality)}, so it meets the target of {_as_set(rules.target)}"
    if rules.stable and _is_stable(assessment):
        return f"the last {STABILITY_WINDOW} answers hardly changed the model's predictions"
    return None


def _is_on_target(quality: Quality, target: float) -> bool:
    return quality.low >= target and quality.audited >= FEWEST_FOR_TARGET


def _is_stable(assessment: Assessment) -> bool:
    return assessment.stability is not None and assessment.stability >= STABLE


def _short_of_target(quality: Quality | None, target: float) -> str:
    aim = f"The target of {_as_set(target)}"
    if quality is None:
        return f"{aim} cannot be checked until more random questions are answered."
    if quality.estimate < target:
        return f"{aim} is not reached: {_range(quality)}."
    return f"{aim} may be reached: {_range(quality)}. A run of random questions would tell."


def _outlook(assessment: Assessment, rules: StopRules, remaining: int) -> str | None:
    forecast, stability = assessment.forecast, assessment.stability
    if _is_stable(assessment):
        return f"The last {STABILITY_WINDOW} answers hardly changed the model, so more are unlikely to help."
    if rules.stable and stability is not None:
        return (
            f"The model is still changing: it agrees {int(100 * stability)}% with that of "
            f"{STABILITY_WINDOW} answers ago, and counts as stable at {percent(STABLE)}."
        )
    if forecast is not None and remaining >= forecast.answers:
        if forecast.gain < SMALL_GAIN:
            return f"Gains are slowing: {forecast.answers} more answers would add less than a point."
        return f"Keep going: {forecast.answers} more answers should add about {points(forecast.gain)}."
    if stability is not None:
        return "New answers are still changing the model's predictions."
    return None


def _range(quality: Quality) -> str:
    return f"{METRIC_NAMES[quality.metric]} is between {percent(quality.low)} and {percent(quality.high)}"


def _as_set(target: float) -> str:
    return f"{100 * target:.10g}%"
