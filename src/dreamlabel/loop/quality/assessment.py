"""How good the model is and how it is coming along, as plain records. Scores run from 0 to 1."""

from dataclasses import dataclass, field

from dreamlabel.core.items import Value
from dreamlabel.core.precision import Cuts
from dreamlabel.core.wording import percent

STABILITY_WINDOW = 50  # answers
HEADLINE = "macro_f1"  # a model that ignores a label cannot win it
METRIC_NAMES = {"accuracy": "accuracy", "f1": "F1", "macro_f1": "macro F1"}


@dataclass(frozen=True)
class Interval:
    """An estimate, with its 90% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class LabelCounts:
    """The counts are over every whole answer, each judged by a model that had not seen it.

    Most of those were asked as hard cases. Precision and recall are estimated for all the texts.
    """

    support: int  # how often the label is the answer
    predicted: int
    right: int
    confusions: list[tuple[str | None, int]]  # what the model said instead, commonest first; None is no label
    precision: Interval | None = None  # None if it is never predicted
    recall: Interval | None = None  # None if it has no example


@dataclass(frozen=True)
class Score:
    metric: str
    estimate: float
    low: float
    high: float

    def in_words(self) -> str:
        interval = f"90% interval {percent(self.low)} to {percent(self.high)}"
        return f"{METRIC_NAMES[self.metric]} {percent(self.estimate)} ({interval})"


@dataclass(frozen=True)
class Quality(Score):
    """The macro F1 to expect on new texts like the project's, with a 90% interval."""

    audited: int  # the random answers that it rests on
    labels: dict[str, LabelCounts]
    overall: Score  # accuracy or F1, in which a rare label counts for little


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
class SourceQuality:
    """Of a source of guesses, and of the student on the same texts."""

    judged: int  # answers about texts that it guessed
    own: Score
    student: Score


@dataclass(frozen=True)
class Assessment:
    answers: int
    quality: Quality | None
    lacking: str | None  # why there is no quality figure yet, and what to do about it
    curve: list[Point]
    forecast: Forecast | None
    stability: float | None  # how far the model agrees with that of STABILITY_WINDOW answers ago
    cuts: Cuts | None = None  # precision against the share of predictions that is taken
    unlearnt: list[str] = field(default_factory=list)  # the labels that the model all but never finds
    sources: dict[str, SourceQuality] = field(default_factory=dict)  # those with enough judged guesses


@dataclass(frozen=True)
class Share:
    """How much of some texts a label makes up, corrected for the model's mistakes."""

    count: Interval  # of texts; for spans, of entities; for tags, of words
    share: Interval


@dataclass(frozen=True)
class Suspect:
    """An answer that a model which has not seen it disbelieves."""

    index: int
    score: float  # from 0 to 1; the higher, the likelier a mistake
    value: Value  # that model's own, for the judged words, in the passage's offsets
