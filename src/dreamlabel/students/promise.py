"""Which of a model's predictions are sure, at a precision that the user names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dreamlabel.core.items import Prediction
from dreamlabel.core.precision import Cut, Cuts, cut_for
from dreamlabel.students.familiarity import Familiarity


@dataclass(frozen=True, eq=False)
class Promise:
    cuts: Cuts
    familiarity: Familiarity | None = None  # there is one wherever there are cuts

    def at(self, precision: float) -> "Bar":
        limit = self.familiarity.limit if self.familiarity else 0.0
        return Bar(precision, _least(self.cuts.rows, precision), _least(self.cuts.entities, precision), limit)


@dataclass(frozen=True)
class Bar:
    """What a prediction must reach to be sure."""

    precision: float
    row: float
    entity: float
    distance: float

    def least(self, passages: int) -> float:
        """The cut was set on single passages. Among long texts, few may lie far enough above it."""
        return max(self.row, self.precision) if passages > 1 else self.row

    def marked(
        self, prediction: Prediction, distances: Sequence[float], of_spans: Sequence[float]
    ) -> Prediction:
        """`distances` are those of a text's passages, and `of_spans` that of each entity's passage."""
        least = self.least(len(distances))
        pairs = zip(prediction.span_confidences, of_spans, strict=True)
        return replace(
            prediction,
            sure=bool(prediction.confidence >= least and max(distances, default=0) <= self.distance),
            spans_sure=tuple(bool(own >= self.entity and far <= self.distance) for own, far in pairs),
        )


def _least(cuts: Sequence[Cut], precision: float) -> float:
    return cut.confidence if (cut := cut_for(cuts, precision)) else float("inf")
