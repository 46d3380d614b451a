"""How good the model is and how it is coming along, as plain records. Scores run from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dreamlabel.core.items import Value

STABILITY_WINDOW = 50  # answers


@dataclass(frozen=True)
class LabelCounts:
    """Over every whole answer, each judged by a model that had not seen it. Most were asked as hard cases."""

    support: int  # how often the label is the answer
    predicted: int
    right: int
    confusions: list[tuple[str | None, int]]  # what the model said instead, commonest first; None is no label


@dataclass(frozen=True)
class Quality:
    """The score to expect on new texts like the project's, with a 90% interval."""

    metric: str  # "accuracy" or "f1"
    estimate: float
    low: float
    high: float
    audited: int  # the random answers that it rests on
    labels: dict[str, LabelCounts]


@dataclass(frozen=True)
class Point:
    """The score of a model that knows only the first answers."""

    answers: int
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Forecast:
    """What so many more answers would add to the score."""

    answers: int
    gain: float
    low: float
    high: float


@dataclass(frozen=True)
class Assessment:
    answers: int
    quality: Quality | None
    lacking: str | None  # why there is no quality figure yet, and what to do about it
    curve: list[Point]
    forecast: Forecast | None
    stability: float | None  # how far the model agrees with that of STABILITY_WINDOW answers ago


@dataclass(frozen=True)
class Suspect:
    """An answer that a model which has not seen it disbelieves."""

    index: int
    score: float  # from 0 to 1; the higher, the likelier a mistake
    value: Value  # that model's own, for the judged words, in the passage's offsets


def restore_assessment(stored: Mapping[str, Any]) -> Assessment:
    """The reverse of `dataclasses.asdict`, also by way of JSON."""
    quality, forecast = stored["quality"], stored["forecast"]
    if quality is not None:
        labels = {
            name: LabelCounts(**{**counts, "confusions": list(map(tuple, counts["confusions"]))})
            for name, counts in quality["labels"].items()
        }
        quality = Quality(**{**quality, "labels": labels})
    curve = [Point(**point) for point in stored["curve"]]
    forecast = None if forecast is None else Forecast(**forecast)
    return Assessment(**{**stored, "quality": quality, "curve": curve, "forecast": forecast})
