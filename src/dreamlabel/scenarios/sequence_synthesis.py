"""Membership query synthesis for sequences: draw some from an HMM, and ask about the most uncertain."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.settings import whole_number
from dreamlabel.core.tasks import get_task
from dreamlabel.loop.inputs import encode, recognise
from dreamlabel.scenarios.checks import one_each
from dreamlabel.scenarios.scorer import Scorer
from dreamlabel.strategies.selection import top
from dreamlabel.students.catalogue import Form


class SequenceSynthesis:
    """`ask` makes up a sequence of vectors; `tell` its tags, or `skip` it.

    It starts from some `sequences`, a matrix each, and their `answers`, a list of tags each. A Gaussian HMM
    fitted to those gives `draws` sequences, as long as they are, and the strategy picks one. Later answers
    teach the student but not the HMM, which would drift towards the odd sequences that get asked.
    """

    def __init__(
        self,
        sequences: Any,
        answers: Iterable[Any],
        labels: Iterable[Any],
        *,
        strategy: str = "normalised-confidence",
        student: Any = None,
        draws: int = 100,
        seed: int = 0,
    ) -> None:
        # Imported here, so that the other scenarios never load the lattice compiler.
        from dreamlabel.chain.gaussian import Gaussian
        from dreamlabel.chain.hmm import HiddenMarkovModel
        from dreamlabel.chain.markov import MarkovChain

        self._draws = whole_number("draws", draws, least=1)
        task = get_task("tags")
        sequences, form = recognise(sequences, task)
        if form is not Form.VECTORS:
            raise DreamlabelError(f"only sequences of {Form.VECTORS} can be made up, but these are {form}.")
        given = encode(sequences, task, None)
        self._scorer = scorer = Scorer(
            given, labels, task="tags", strategy=strategy, student=student, encoder=None, seed=seed
        )
        for index, tags in enumerate(one_each(answers, len(scorer))):
            with located(f"the answer at index {index}"):
                scorer.tell(index, tags)
        if scorer.no_model:
            raise DreamlabelError(f"{scorer.no_model}.")

        rows, states = given.vectors, len(scorer.labels)
        blank = HiddenMarkovModel(MarkovChain.blank(states), Gaussian.blank(states, rows.values.shape[1]))
        self._source = blank.fit(rows.values, rows.offsets, scorer.targets().values)
        self._lengths = rows.lengths
        self._rng = np.random.default_rng(seed)
        self._question: np.ndarray | None = None

    @property
    def labels(self) -> list[str]:
        return self._scorer.labels

    def ask(self) -> np.ndarray:
        """(positions, columns). It stays open until told or skipped."""
        if self._question is None:
            lengths = self._rng.choice(self._lengths, self._draws)
            drawn = [self._source.sample(length, self._rng)[0] for length in lengths]
            scores = self._scorer.scores(drawn)
            assert scores is not None
            self._question = drawn[top(scores, 1, self._rng)[0]]
        return self._question.copy()

    def tell(self, sequence: Any, tags: Any) -> None:
        """Answer the open question, with None for a position that means nothing."""
        self._scorer.take_in(self._open(sequence), tags)
        self._question = None

    def skip(self, sequence: Any) -> None:
        """The open question is meaningless."""
        self._open(sequence)
        self._question = None

    def predict(self, sequences: Any) -> list[Any]:
        return self._scorer.predict(sequences)

    def predict_proba(self, sequences: Any) -> Any:
        return self._scorer.predict_proba(sequences)

    def _open(self, sequence: Any) -> np.ndarray:
        if self._question is None or not np.array_equal(sequence, self._question):
            raise DreamlabelError("this sequence is not the open question. Answer the one that `ask` gives.")
        return self._question
