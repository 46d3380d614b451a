"""When to stop labelling: the user's rules, and plain advice."""

from dataclasses import dataclass

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.settings import aim, whole_number
from dreamlabel.core.wording import as_set, percent, points
from dreamlabel.loop.quality.assessment import METRIC_NAMES, STABILITY_WINDOW, Assessment, Quality
from dreamlabel.loop.quality.recall import Search

STABLE = 0.98  # the agreement beyond chance at which predictions count as settled
SMALL_GAIN = 0.01

_MOST_NAMED = 5  # labels


@dataclass(frozen=True)
class StopRules:
    """Labelling should stop as soon as any rule that is set holds."""

    budget: int | None = None  # answers
    target: float | None = None  # for the low end of the quality's interval
    stable: bool = False
    recall: float | None = None  # of the label to find

    def __post_init__(self) -> None:
        if self.budget is not None:
            object.__setattr__(self, "budget", whole_number("budget", self.budget, 1))
        for name, value in ("target", self.target), ("recall", self.recall):
            if value is not None:
                object.__setattr__(self, name, aim(name, value))
        if not isinstance(self.stable, bool):
            raise DreamlabelError(f"stable must be true or false, not {shorten(self.stable)}.")


@dataclass(frozen=True)
class Advice:
    should_stop: bool  # only a rule that the user set says so, or the end of the texts
    text: str


def advise(
    assessment: Assessment | None, rules: StopRules, answers: int, remaining: int, caveat: str | None = None
) -> Advice | None:
    """None while there is nothing to say. The assessment may be a few answers old.

    A `caveat` says why it does not speak for all the texts. Then only the budget can advise stopping.
    """
    caveat = " ".join(filter(None, [caveat, _unlearnt(assessment.unlearnt if assessment else [])]))
    if spent := _spent(rules, answers):
        return Advice(True, f"{spent} {caveat}".strip())
    if assessment and not caveat and (reason := _reason_to_stop(assessment, rules)):
        return Advice(True, f"You can stop: {reason}.")
    if not remaining:
        return Advice(True, f"Nothing is left to ask. {caveat}".strip()) if answers else None
    sentences: list[str | None] = [caveat]
    if assessment is not None and not caveat:
        if rules.target is not None:
            sentences.append(_short_of_target(assessment.quality, rules.target))
        sentences.append(_outlook(assessment, rules, remaining))
    text = " ".join(filter(None, [*sentences, _budget_left(rules, answers)]))
    return Advice(False, text) if text else None


def advise_search(
    search: Search | None, rules: StopRules, answers: int, among: str | None = None
) -> Advice | None:
    """While a label is being found, the model's quality is beside the point."""
    if search is None or not search.read + search.unread:
        return Advice(True, spent) if (spent := _spent(rules, answers)) else None
    standing = (
        f"Found: {search.found:,} in {search.read:,} read. With 95% confidence, at most {search.most_left:,} "
        f"of the {search.unread:,} unread texts are {search.label}."
    )
    if search.set_aside:
        standing += f" That includes {search.set_aside:,} that were skipped or are held for a colleague."
    limit = f" The search is limited to {among}." if among else ""
    standing += limit
    if not search.unread:
        return Advice(True, f"Every text is read, and {search.found:,} are {search.label}.{limit}")
    if rules.recall is not None and search.has_reached(rules.recall):
        return Advice(True, f"You can stop: recall is at least {as_set(rules.recall)}. {standing}")
    if spent := _spent(rules, answers):
        return Advice(True, f"{spent} {standing}")
    aimed = f"Keep going: a recall of {as_set(rules.recall)} is not yet certain." if rules.recall else None
    return Advice(False, " ".join(filter(None, [aimed, standing, _budget_left(rules, answers)])))


def _spent(rules: StopRules, answers: int) -> str | None:
    is_spent = rules.budget is not None and answers >= rules.budget
    return f"You can stop: the budget of {rules.budget:,} is spent." if is_spent else None


def _budget_left(rules: StopRules, answers: int) -> str | None:
    return (
        None
        if rules.budget is None
        else f"The budget of {rules.budget:,} answers has {rules.budget - answers:,} left."
    )


def _unlearnt(labels: list[str]) -> str | None:
    if not labels:
        return None
    more = f" and {len(labels) - _MOST_NAMED:,} more" if len(labels) > _MOST_NAMED else ""
    return (
        f"The model has not learnt {', '.join(map(repr, labels[:_MOST_NAMED]))}{more} yet. "
        "Answer more examples, which a search can find, or remove a label that does not occur."
    )


def _reason_to_stop(assessment: Assessment, rules: StopRules) -> str | None:
    quality = assessment.quality
    if rules.target is not None and quality and _is_on_target(assessment, quality, rules.target):
        return f"{_range(quality)}, so it meets the target of {as_set(rules.target)}"
    if rules.stable and _is_stable(assessment):
        return f"the last {STABILITY_WINDOW} answers hardly changed the model's predictions"
    return None


def _is_on_target(assessment: Assessment, quality: Quality, target: float) -> bool:
    """It takes as many random answers as a promise of precision does."""
    return quality.low >= target and bool(assessment.cuts and assessment.cuts.rows)


def _is_stable(assessment: Assessment) -> bool:
    return assessment.stability is not None and assessment.stability >= STABLE


def _short_of_target(quality: Quality | None, target: float) -> str:
    goal = f"The target of {as_set(target)}"
    if quality is None:
        return f"{goal} cannot be checked until more random questions are answered."
    if quality.estimate < target:
        return f"{goal} is not reached: {_range(quality)}."
    return f"{goal} may be reached: {_range(quality)}. A run of random questions would tell."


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
