"""The confidence above which predictions are right often enough, as plain records."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log

from dreamlabel.core.wording import as_set, percent

FEWEST_RANDOM = 20  # answers
UNFAMILIAR = 0.12  # the share of a project's own texts that count as unlike the answered ones
WORST_ROW = 4  # no sure prediction is more than so many times as likely to be wrong as the precision allows
Z = 1.1  # standard deviations from the estimate down to the precision that is promised
_WORTHWHILE, _MOST_NEEDED = 0.1, 5000  # the share that is sure; the random questions to get it


@dataclass(frozen=True)
class Cut:
    """Of the predictions about familiar texts that have at least this confidence."""

    confidence: float
    share: float  # of all predictions
    estimate: float  # of their precision
    low: float  # the precision that can be promised


@dataclass(frozen=True)
class Cuts:
    """From the smallest share to the largest. There are none while the random answers are too few."""

    rows: list[Cut]
    entities: list[Cut]
    audited: int


def cut_for(cuts: Sequence[Cut], precision: float) -> Cut | None:
    """The one that takes most."""
    return next((cut for cut in reversed(_allowed(cuts, precision)) if cut.low >= precision), None)


def in_words(cuts: Cuts, precision: float) -> str:
    """What is sure at this precision, or what it would take."""
    if not cuts.rows:
        return (
            f"The answers cannot support a precision of {as_set(precision)} yet, so nothing is sure. "
            f"That takes at least {max(FEWEST_RANDOM - cuts.audited, 1)} more random questions."
        )
    kinds = [("texts", cuts.rows), *([("entities", cuts.entities)] if cuts.entities else [])]
    return " ".join(_sentence(kind, own, precision) for kind, own in kinds)


def questions_needed(cuts: Sequence[Cut], precision: float) -> int | None:
    """The random ones that would support a cut, if they bear its estimate out. None if no number would."""
    needs = []
    for cut in _allowed(cuts, precision):
        if cut.share >= _WORTHWHILE and cut.low < precision < cut.estimate < 1:
            has, wants = ((Z / (_logit(cut.estimate) - _logit(low))) ** 2 for low in (cut.low, precision))
            needs.append((wants - has) / (cut.share * cut.estimate * (1 - cut.estimate)))
    return 10 * ceil(min(needs) / 10) if needs and min(needs) <= _MOST_NEEDED else None


def _sentence(kind: str, cuts: Sequence[Cut], precision: float) -> str:
    if cut := cut_for(cuts, precision):
        return f"At a precision of {as_set(precision)}, about {percent(cut.share)} of {kind} are sure."
    needed = questions_needed(cuts, precision)
    way = (
        f"About {needed:,} more random questions would, if the model does as well on them as expected."
        if needed
        else "No number of random questions would: the model needs more answers first."
    )
    return f"The answers cannot support a precision of {as_set(precision)}, so no {kind} are sure. {way}"


def _allowed(cuts: Sequence[Cut], precision: float) -> list[Cut]:
    return [cut for cut in cuts if cut.confidence >= max(0.5, 1 - WORST_ROW * (1 - precision))]


def _logit(chance: float) -> float:
    return log(max(chance, 1e-9) / (1 - chance))
