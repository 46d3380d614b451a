"""Learning `Edges` from the answers' marks: a conditional logit over the options of each choice."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dreamlabel.core.edges import END, HEAD_START, REST, START, Choice, Edges, options
from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.ranges import contains, touched
from dreamlabel.numerics.optimise import descend

PULL = 0.3  # of each weight towards its start
MOST_LESSONS = 1500  # distinct ones that cut a word, and as many that do not
SLIGHT = 1e-3  # a smaller weight is dropped

Lesson = tuple[Choice, Any]  # with the option that was taken


@dataclass(frozen=True, eq=False)
class EdgeFit:
    """For one state of the answers. Nothing is worked out until it is wanted."""

    answers: Mapping[int, Answer]  # of entities, by their passage's index
    passages: Sequence[Passage]
    labels: Sequence[str]
    earlier: Edges

    @cached_property
    def edges(self) -> Edges:
        return self.without(())

    def without(self, held: Iterable[int]) -> Edges:
        taught = (self._lessons[index] for index in self._lessons.keys() - held)
        return fit_edges(chain.from_iterable(taught), self.labels, self.earlier)

    @cached_property
    def _lessons(self) -> dict[int, list[Lesson]]:
        return {index: list(lessons_in(own, self.passages[index])) for index, own in self.answers.items()}


def lessons_in(answer: Answer, passage: Passage) -> Iterator[Lesson]:
    """The choices that its marks made. A word that was judged only in part teaches nothing."""
    text, words, spans = passage.text, passage.words, answer.value

    def is_judged(word: tuple[int, int]) -> bool:
        return answer.ranges is None or contains(answer.ranges, *word)

    for at, (start, end, label) in enumerate(spans):
        if not (own := touched(words, start, end)):
            continue
        first, last = words[own[0]], words[own[-1]]
        start, end = max(start, first[0]), min(end, last[1])
        if is_judged(first):
            free = max(first[0], spans[at - 1][1] if at else 0)
            yield Choice.at(START, text, words, free, first[1], label), start - free
        if is_judged(last):
            yield Choice.at(END, text, words, max(start, last[0]), last[1], label), last[1] - end
            if end < last[1]:
                others = [other for begins, _, other in spans[at + 1 : at + 2] if begins < last[1]]
                yield Choice.at(REST, text, words, end, last[1], label), others[0] if others else ""


def fit_edges(lessons: Iterable[Lesson], labels: Sequence[str], earlier: Edges) -> Edges:
    """It starts from the `earlier` weights. Until a mark cuts a word there is nothing to learn."""
    counts = Counter(lessons)
    if not earlier and not any(taken for _, taken in counts):
        return earlier
    rows, firsts, taken, weights = list[tuple[int, ...]](), [], [], []
    for (choice, option), weight in _sample(counts):
        if option in (found := options(choice, tuple(labels))) and len(found) > 1:
            firsts.append(len(rows))
            taken.append(len(rows) + list(found).index(option))
            weights.append(weight)
            rows += found.values()
    if not rows:
        return earlier
    keys, columns = np.unique(
        np.fromiter((key for row in rows for key in row), np.int64), return_inverse=True
    )
    features = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])))
    prior = np.array([earlier.weights.get(key, 0.0) for key in keys.tolist()])
    found_weights = _optimum(features, np.array(firsts), np.array(taken), np.array(weights), prior)
    learnt = earlier.weights | dict(zip(keys.tolist(), found_weights.round(4).tolist(), strict=True))
    return Edges({key: weight for key, weight in learnt.items() if abs(weight) > SLIGHT})


def _sample(counts: Counter[Lesson]) -> Iterator[tuple[Lesson, float]]:
    """Each with how many it stands for. It does not depend on the order of the answers."""
    for cuts in False, True:
        own = sorted(lesson for lesson in counts if bool(lesson[1]) == cuts)
        stride = max(1, -(-len(own) // MOST_LESSONS))
        yield from ((lesson, counts[lesson] * stride) for lesson in own[::stride])


def _optimum(
    features: csr_array, firsts: np.ndarray, taken: np.ndarray, weights: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """`features` has a row for each option, and `firsts` says where each choice's rows begin."""
    owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=features.shape[0]))

    def objective(at: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ at
        scores[firsts] += HEAD_START
        logs = scores - np.logaddexp.reduceat(scores, firsts)[owners]
        errors = np.exp(logs) * weights[owners]
        errors[taken] -= weights
        loss = PULL / 2 * np.square(at - prior).sum() - weights @ logs[taken]
        return float(loss), errors @ features + PULL * (at - prior)

    return descend(objective, prior, None, ease=1 / (PULL + weights[owners] @ features / 20))
