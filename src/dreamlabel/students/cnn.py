"""The document student of Vu et al. 2019: a convolution over frozen word vectors, a mean, a linear layer.

They make one pass with batch size 1 after each answer, which is too slow for roll-outs. Here it takes a few
steps on large batches. Texts share most of h, so the steps centre it, and the bias is solved for afterwards.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from dreamlabel.core.chunks import chunks
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.static import WORDS
from dreamlabel.numerics.optimise import descend
from dreamlabel.students.base import Syllabus, label_table, silence
from dreamlabel.students.beliefs import Beliefs, ClassBeliefs, LabelBeliefs

FILTERS, WINDOW = 50, 3
MOST_WORDS = 1000
DROPOUT = 0.3
RATE, FIRST_SQUARE, WARM_SQUARE = 0.1, 1e-4, 0.1  # Adagrad's. Trained weights start with short steps.
PENALTY, BIAS_PENALTY = 0.1, 8.0
BATCH_WORDS, MOST_STEPS = 4000, 3000


@dataclass(frozen=True, eq=False)
class CNN:
    """The last row of each layer is its bias."""

    filters: np.ndarray  # (WINDOW * width + 1, FILTERS)
    weights: np.ndarray  # (FILTERS + 1, labels)
    is_multilabel: bool
    seed: int
    prior: "CNN | None" = None  # what it is pulled towards; without one, zero
    squares: tuple[np.ndarray | float, ...] = (FIRST_SQUARE, FIRST_SQUARE)  # for each layer
    answers: int = 0  # how many it was last fitted to

    @classmethod
    def untrained(cls, syllabus: Syllabus) -> Self:
        inputs = WINDOW * syllabus.word_width
        filters = np.zeros((inputs + 1, FILTERS), np.float32)
        filters[:-1] = np.random.default_rng(syllabus.seed).normal(0, WINDOW**-0.5, (inputs, FILTERS))
        weights = np.zeros((FILTERS + 1, len(syllabus.labels)), np.float32)
        return cls(filters, weights, syllabus.task.name == "multilabel", syllabus.seed)

    def represent(self, vectors: Ragged) -> np.ndarray:
        """h(x), (items, FILTERS)."""
        from dreamlabel.students import convolution  # torch is slow to import

        texts = vectors.extras[WORDS]
        with convolution.one_thread():
            parts = [convolution.represent(self.filters, _strung(texts[batch])) for batch in _batches(texts)]
        return np.concatenate([np.empty((0, FILTERS), np.float32), *parts])

    def believe(self, vectors: Ragged) -> Beliefs:
        logits = self._logits(vectors)
        return LabelBeliefs(expit(logits)) if self.is_multilabel else ClassBeliefs(softmax(logits, axis=1))

    def fit(self, vectors: Ragged, targets: Ragged, *, steps: int | None = None) -> Self:
        """One step, and one more for each new answer."""
        if not (count := len(vectors)):
            return self
        truth = label_table(targets)[0] if self.is_multilabel else targets.values
        silenced = silence(targets) if self.is_multilabel else np.zeros(truth.shape)
        wanted = min(1 + abs(count - self.answers), steps or MOST_STEPS)
        return self._stepped(vectors.extras[WORDS], truth, silenced, wanted)._levelled(
            vectors, truth, silenced
        )

    def as_prior(self) -> Self:
        by_label = np.where(self.weights.any(axis=0), WARM_SQUARE, FIRST_SQUARE).astype(np.float32)
        return replace(self, prior=self, squares=(WARM_SQUARE, by_label), answers=0)

    def tensors(self) -> dict[str, np.ndarray]:
        return {"filters": self.filters, "weights": self.weights}

    def with_tensors(self, tensors: Mapping[str, np.ndarray]) -> Self:
        return type(self)(tensors["filters"], tensors["weights"], self.is_multilabel, self.seed)

    def _logits(self, vectors: Ragged) -> np.ndarray:
        return (self.represent(vectors) @ self.weights[:-1] + self.weights[-1]).astype(float)

    def _stepped(self, texts: np.ndarray, truth: np.ndarray, silenced: np.ndarray, steps: int) -> Self:
        from dreamlabel.students import convolution

        count = len(texts)
        # The last item is seen first. Roll-outs that differ in it alone get the same order and dropout.
        order = np.append(count - 1, np.random.default_rng([self.seed, count]).permutation(count - 1))
        batches = [order[batch] for batch in _batches(texts[order])]
        shares = (truth.sum(axis=0) + 1) / ((silenced == 0).sum(axis=0) + 2)
        level = np.log(shares / (1 - shares) if self.is_multilabel else shares)
        layers, squares = [self.filters, self.weights[:-1]], list(self.squares)
        means = (0.0, 0.0) if self.prior is None else (self.prior.filters, self.prior.weights[:-1])
        with convolution.one_thread():
            for step, batch in enumerate(islice(cycle(batches), steps)):
                words = _dropped(_strung(texts[batch]), np.random.default_rng([self.seed, count, step]))
                _, slopes = convolution.loss_and_slopes(
                    layers, level + silenced[batch], words, truth[batch], self.is_multilabel
                )
                for at, slope in enumerate(slopes):
                    slope += PENALTY / count * (layers[at] - means[at])
                    squares[at] = squares[at] + slope**2
                    layers[at] = layers[at] - RATE * slope / np.sqrt(squares[at])
        weights = np.vstack([layers[1], self.weights[-1]])
        return replace(self, filters=layers[0], weights=weights, squares=tuple(squares), answers=count)

    def _levelled(self, vectors: Ragged, truth: np.ndarray, silenced: np.ndarray) -> Self:
        """With the best bias, under a Gaussian that holds the mean logits near the prior's."""
        logits = self._logits(vectors)
        start = (0.0 if self.prior is None else self.prior._logits(vectors).mean(axis=0)) - logits.mean(
            axis=0
        )

        def loss_and_gradient(moved: np.ndarray) -> tuple[float, np.ndarray]:
            own = logits + silenced + start + moved
            totals = np.logaddexp(0, own) if self.is_multilabel else np.logaddexp.reduce(own, axis=1)[:, None]
            loss = totals.sum() - own[truth].sum() + BIAS_PENALTY / 2 * moved @ moved
            return float(loss), (np.exp(own - totals) - truth).sum(axis=0) + BIAS_PENALTY * moved

        weights = self.weights.copy()
        weights[-1] += start + descend(loss_and_gradient, np.zeros_like(start), None)
        return replace(self, weights=weights)


def _batches(texts: np.ndarray) -> Iterator[list[int]]:
    return chunks(range(len(texts)), BATCH_WORDS, lambda at: min(len(texts[at].rows), MOST_WORDS))


def _strung(texts: np.ndarray) -> Ragged:
    """The texts' word vectors, each text followed by one row of padding."""
    padding = np.zeros((1, texts[0].table.shape[1]), np.float32)
    parts = [text.table.take(text.rows[:MOST_WORDS], axis=0) for text in texts]
    values = np.concatenate([rows for part in parts for rows in (part, padding)])
    return Ragged.from_lengths(values, [len(part) + 1 for part in parts])


def _dropped(words: Ragged, rng: np.random.Generator) -> Ragged:
    # Random bytes cost a fraction of random floats. The last rows draw first, to keep their draws.
    draws = np.frombuffer(rng.bytes(words.values.size), np.uint8).reshape(words.values.shape)[::-1]
    return words.like(words.values * (draws >= round(256 * DROPOUT)) * np.float32(1 / (1 - DROPOUT)))
