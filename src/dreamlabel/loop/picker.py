"""One round of choosing: which items can be asked, which of their words, and at what cost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dreamlabel.core.chunks import chunks
from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.audit import FIND
from dreamlabel.loop.catalogue import kind_of
from dreamlabel.loop.choice import Choice
from dreamlabel.loop.costs import Pace, Prices
from dreamlabel.loop.finding import find_scores, reason_for
from dreamlabel.loop.fitter import Fitter
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.word_questions import EVERYTHING, spot_checks
from dreamlabel.strategies.hunting import hunt, hunts_among
from dreamlabel.strategies.selection import top
from dreamlabel.strategies.view import View
from dreamlabel.strategies.word_index import WordIndex

# Each part draws from its own stream, so that an extra dream does not shift another part's draws.
STRATEGY_STREAM, AUDIT_STREAM, DREAM_STREAM = range(3)
INDEXED_AT_ONCE = 1_000_000  # characters


class Picker:
    def __init__(self, pool: Pool, fitter: Fitter, choice: Choice, prices: Prices | None, seed: int) -> None:
        self._pool, self._fitter, self._choice, self._prices, self._seed = (
            pool,
            fitter,
            choice,
            prices,
            seed,
        )
        self.sought: str | None = None  # the label to find, in place of the strategy
        self.skipped: set[int] = set()
        self.memory: dict[Any, Any] = {}  # the strategy's, until the pool changes
        self.asked_words: dict[int, np.ndarray] = {}  # for the picks of which only some words are asked
        self.costs: dict[int, float] = {}  # of the picks, as they were asked
        self.reasons: dict[int, str] = {}  # for the picks that the strategy explained

    @property
    def ranked_by(self) -> str:
        if self.sought is not None:
            return FIND
        has_no_labels = not self._fitter.labels.names
        is_waiting = self._fitter.no_model and (self._choice.waits_for_model or has_no_labels)
        return "random" if is_waiting else self._choice.name

    @property
    def usual_reason(self) -> str:
        """Why a pick is asked, where its strategy did not explain it."""
        if self.sought is not None:
            return reason_for(self.sought)
        if (name := self.ranked_by) == "random":
            return f"It was drawn at random{', and there is no model yet' if self._fitter.no_model else ''}."
        if (kind := kind_of(name)).wrap is None:
            return "The learned policy ranked it highest."
        return f"Picked by {name}: {kind.summary[0].lower()}{kind.summary[1:]}"

    def use_pace(self, pace: Pace) -> None:
        if self._choice.weighs_words:
            self._prices = Prices(pace)

    def rank(
        self, count: int, pending: Sequence[int] = (), budget: float = np.inf, among: np.ndarray | None = None
    ) -> list[int]:
        """The strategy's picks among the items, or `among` these, that cost no more than `budget`."""
        choices = self.open(pending) if among is None else np.intersect1d(self.open(pending), among)
        if not (count := min(count, len(choices))):
            return []
        if self.sought is not None:
            return self._first(count, choices, budget, self._find_scores(self.sought)[choices])
        if (threshold := self._fitter.threshold()) == EVERYTHING and self.ranked_by == "random":
            return self._first(count, choices, budget, None, STRATEGY_STREAM)
        view, asked = self.view(STRATEGY_STREAM, pending), None
        view.open = choices
        if sources := self._pool.guesses.sources:
            view.beliefs = self._fitter.advised(sources, may_lag=True)[0].believe(view.vectors)
            view.is_advised = True
        if threshold != EVERYTHING:
            asked = self._words_to_ask(view, threshold, count)
            view.asked = asked.like(asked.values.astype(int)).sum()
        costs = self._price(view.asked)
        view.costs = None if self._prices is None else costs
        view.open = view.open[costs[view.open] <= budget]
        count = min(count, len(view.open))
        picks = self._select(view, count)
        self._note(picks, costs, asked)
        self.reasons |= view.reasons | self._disputes(picks)
        return picks

    def draw(self, count: int, budget: float = np.inf) -> list[int]:
        """Open items at random, to be asked in full."""
        return self._first(count, self.open(), budget, None, AUDIT_STREAM) if count else []

    def view(self, stream: int, pending: Sequence[int] = ()) -> View:
        pool, fitter = self._pool, self._fitter
        student = fitter.student()
        labelled, targets = fitter.lessons()
        return View(
            pool.task,
            pool.passages,
            pool.vectors,
            self.open(pending),
            labelled,
            targets,
            student,
            fitter.untrained,
            self.rng(stream),
            np.array(pending, int),
            self.memory,
            costs=self._price(None) if stream == DREAM_STREAM and self._prices else None,
        )

    def dream_view(self) -> View:
        """With the student as the model would use it: hearing every guess, and lifting rare labels."""
        view, sources = self.view(DREAM_STREAM), self._pool.guesses.sources
        student, decider = self._fitter.advised(sources, may_lag=True)
        return replace(
            view, student=student, untrained=decider.untrained, is_advised=bool(sources), lifts=decider.lifts
        )

    def _first(
        self,
        count: int,
        choices: np.ndarray,
        budget: float,
        scores: np.ndarray | None,
        stream: int = STRATEGY_STREAM,
    ) -> list[int]:
        """By their scores, or at random. A larger batch from the same state begins with the same draws."""
        costs, rng = self._price(None), self.rng(stream)
        choices = choices[fits := costs[choices] <= budget]
        picks = (
            rng.permutation(choices)[:count] if scores is None else choices[top(scores[fits], count, rng)]
        ).tolist()
        self._note(picks, costs, None)
        return picks

    def _find_scores(self, label: str) -> np.ndarray:
        if FIND not in self.memory:
            self.memory[FIND] = index = WordIndex()
            for texts in chunks((passage.text for passage in self._pool.passages), INDEXED_AT_ONCE, len):
                index.add(texts)
        rows, rng = np.arange(len(self._pool)), self.rng(STRATEGY_STREAM)
        return find_scores(label, self._pool, self._fitter, self.memory[FIND], rows, rng)

    def _select(self, view: View, count: int) -> list[int]:
        fitter, hunts, found = self._fitter, [False] * count, []
        if self._choice.hunts and (unseen := self._unseen()):
            hunts = hunts_among(
                len(fitter.answers) + len(view.pending),
                count,
                len(fitter.labels.names),
                has_model=not fitter.no_model,
            )
            found = hunt(view, unseen, fitter.labels.names, sum(hunts))
        chosen = self._choice.strategy.select(view, count - len(found)).tolist() if count > len(found) else []
        for place, pick in zip(np.flatnonzero(hunts).tolist(), found, strict=True):
            chosen.insert(place, pick)
        return chosen

    def _disputes(self, picks: list[int]) -> dict[int, str]:
        """As reasons, for the picks on which a source and the student differ."""
        pool, fitter, found = self._pool, self._fitter, dict[int, str]()
        if not (picks and pool.guesses.sources) or fitter.no_model:
            return found
        best = fitter.student().believe(pool.vectors.take(np.array(picks))).best
        for place, index in enumerate(picks):
            for source, guess in pool.guesses.about(index).items():
                allowed = pool.task.target(guess, pool.passages[index], fitter.labels.names)
                if not allowed[np.arange(len(allowed)), best[place]].all():
                    found.setdefault(index, f"Going by the answers alone, the model differs from {source}.")
        return found

    def _unseen(self) -> dict[int, np.ndarray]:
        """The labels that have no example, and a name to look for one by."""
        labels = self._fitter.labels
        if not (unseen := self._fitter.unseen_labels()):
            return {}
        if "names" not in self.memory:
            self.memory["names"] = self._pool.name_vectors(labels.names, labels.descriptions)
        names = self.memory["names"]
        return {place: names[place] for place in unseen if names is not None and names[place].any()}

    def _words_to_ask(self, view: View, threshold: float, count: int) -> Ragged:
        """Also narrows the round to the items with a doubted word."""
        doubts = view.vectors.like(view.beliefs.doubts)
        doubted = doubts.like(1 - doubts.values < threshold)
        if threshold > 0 and doubted.max()[view.open].sum() < count:
            # A model that doubts too little may still be wrong, so the next items give their weakest word.
            for item in view.open[top(doubts.max()[view.open], count, view.rng)]:
                doubted[item][doubts[item].argmax()] = True
        view.open = view.open[doubted.max()[view.open]]
        if self._choice.word_rule.threshold != "auto":
            return doubted
        if "spot checks" not in self.memory:
            self.memory["spot checks"] = np.concatenate(
                [spot_checks(self._pool, index, self._seed) for index in range(len(self._pool))]
            )
        return doubted.like(doubted.values | self.memory["spot checks"])

    def _note(self, picks: list[int], costs: np.ndarray, asked: Ragged | None) -> None:
        for index in picks:
            self.costs[index] = float(costs[index])
            self.asked_words.pop(index, None)
            self.reasons.pop(index, None)
            if asked is not None:
                self.asked_words[index] = asked[index].copy()

    def _price(self, asked: np.ndarray | None) -> np.ndarray:
        passages = self._pool.passages
        return np.ones(len(passages)) if self._prices is None else self._prices.of_pool(passages, asked)

    def open(self, pending: Sequence[int] = ()) -> np.ndarray:
        is_open = np.ones(len(self._pool), bool)
        is_open[[*self._fitter.answers, *self.skipped, *pending]] = False
        return np.flatnonzero(is_open)

    def rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, stream, len(self._fitter.answers), len(self.skipped)])
