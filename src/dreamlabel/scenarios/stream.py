"""Stream-based selection: items come singly, and each is asked about or passed over for good."""

from collections.abc import Iterable
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Range
from dreamlabel.encoders.function import EncodingFunction
from dreamlabel.models.model import Model
from dreamlabel.scenarios.scorer import Scorer
from dreamlabel.scenarios.spending import Rate, Threshold
from dreamlabel.strategies.selection import Score


class StreamLearner:
    """`ask` whether an item is worth a question, and if so `tell` its answer. Only answered items are kept.

    `sample` is a few hundred unlabelled items, in any form that `Learner` takes. They stand in for the
    pool that the student learns the scale of the vectors from, and are never asked about.
    """

    def __init__(
        self,
        sample: Any,
        labels: Iterable[Any],
        *,
        task: str = "classify",
        strategy: str | Score = "margin",
        spending: Rate | Threshold | None = None,
        student: Any = None,
        encoder: str | EncodingFunction | None = None,
        seed: int = 0,
    ) -> None:
        if not isinstance(spending, Rate | Threshold | None):
            raise DreamlabelError(f"spending must be a Rate or a Threshold, not {shorten(spending)}.")
        self._spending = Rate(seed=seed) if spending is None else spending
        self._scorer = Scorer(
            sample, labels, task=task, strategy=strategy, student=student, encoder=encoder, seed=seed
        )

    @property
    def labels(self) -> list[str]:
        return self._scorer.labels

    @property
    def no_model(self) -> str | None:
        """Why the answers make no model yet; None once they do."""
        return self._scorer.no_model

    def ask(self, item: Any) -> bool:
        """Whether to put this item to the annotator. Each call counts as one item of the stream."""
        scores = self._scorer.scores([item])
        return self._spending.ask(None if scores is None else scores[0])

    def tell(self, item: Any, value: Any, ranges: Iterable[Range] | None = None) -> None:
        """Give an item's answer, asked or not. Each call adds an example."""
        self._scorer.take_in(item, value, ranges)

    def predict(self, data: Any) -> list[Any]:
        return self._scorer.predict(data)

    def predict_proba(self, data: Any) -> Any:
        return self._scorer.predict_proba(data)

    def model(self) -> Model:
        """The student as it is now, with its encoder."""
        return self._scorer.model()
