"""What held-out answers say of a model's claims, and so of the texts that have no answer.

The asked answers calibrate the model's probabilities. They are hard cases, so that is only a prior, which the
random answers correct. With many of those, the corrected mistakes on them add up to zero for each label,
as in prediction-powered inference (Angelopoulos et al. 2023).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import logit

from dreamlabel.core.ranges import touched
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.numerics.odds import DRAWS, Doubt, Events, Odds, Stage, binned, chances
from dreamlabel.students.claims import Chances, Claims, Labellings

OF_MODEL = Doubt(slope=0.35, shared=1.0, own=0.8)  # before any answer
OF_OPEN_TEXTS = Doubt(slope=0.1, shared=0.2, own=0.4)  # given the asked ones
OF_GROUP = Doubt(slope=0.05, shared=0.2, own=0.3)  # given all the texts
LEANING_TRUST, LEANING_DOUBT = 0.8, 0.6  # a group may only be written in other words
# A `gap` is how much harder the asked passages are than the open ones, in log odds.
GAP_DOUBT = 0.12
# Nothing like an asked passage is asked again, so holding it out leaves an unfair hole.
GAP_LIFT, GAP_SLOPE = 0.15, 0.08


class Tallies(NamedTuple):
    """Of each label's facts: (draws, labels)."""

    right: np.ndarray
    wrong: np.ndarray
    missed: np.ndarray

    def plus(self, other: "Tallies") -> "Tallies":
        return Tallies._make(ours + theirs for ours, theirs in zip(self, other, strict=True))


class Group(NamedTuple):
    """Some of the texts."""

    within: np.ndarray  # whether each answer lies in it
    leaning: np.ndarray  # how much likelier each label seems there, in log odds


@dataclass(frozen=True, eq=False)
class Evidence:
    shot: Snapshot
    places: np.ndarray  # the answers that are held out
    held_out: Labellings  # for each of those, by a model that has not learnt it
    on_sample: Labellings

    @classmethod
    def of(cls, shot: Snapshot) -> Self:
        """For the model of every answer."""
        held_out = shot.held_out.lifted(shot.task, shot.decision.lifts)
        return cls(shot, np.arange(len(shot)), held_out, shot.on_sample)

    @cached_property
    def claims(self) -> Claims:
        return self.held_out.claims(self.shot.task)

    @cached_property
    def outcomes(self) -> Claims:
        found = self.held_out.outcomes(self.shot.task, self.shot.targets.take(self.places).values)
        if self.shot.task.name == "spans":
            self._hold_to_edges(*found)
        return found

    @cached_property
    def sample_claims(self) -> Claims:
        return self.on_sample.claims(self.shot.task)

    def of_project(self) -> Tallies:
        """Among all its texts. What the answers judged is counted, and the rest is expected."""
        weights, count, odds = self.shot.weights[self.places], len(self.shot.labels), self.odds()
        hits, misses = (each.where(each.is_judged) for each in self.outcomes)
        right, wrong, missed = (
            np.bincount(each.labels, weights[each.items] * happened, count)
            for each, happened in (
                (hits, hits.probabilities),
                (hits, 1 - hits.probabilities),
                (misses, misses.probabilities),
            )
        )
        pairs = zip(self.claims, self.outcomes, strict=True)
        unjudged = Claims._make(said.where(~found.is_judged) for said, found in pairs)
        expected = self.expect(self.sample_claims, self.shot.sample.weights, odds)
        return expected.plus(self.expect(unjudged, weights, odds)).plus(Tallies(right, wrong, missed))

    def odds(self, group: Group | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Draws for the hits and for the misses."""
        return (
            self.draws(self.claims.hits, self.outcomes.hits, 1, group),
            self.draws(self.claims.misses, self.outcomes.misses, -1, group),
        )

    def draws(self, said: Chances, found: Chances, sign: int, group: Group | None = None) -> np.ndarray:
        """How these events go among open texts. `sign` is 1 if they are to the model's credit."""
        shot, count = self.shot, len(self.shot.labels)
        is_audit, drawn = shot.is_audit[self.places], (shot.drawn * shot.is_audit)[self.places]
        drawn = drawn * drawn.sum() / max(drawn @ drawn, 1e-12)  # uneven weights count for less (Kish)

        def events(weights: np.ndarray) -> Events:
            each = weights[said.items] * found.is_judged / self._clumping
            trials = binned(said.labels, said.probabilities, each, count)
            return Events(trials, binned(said.labels, said.probabilities, each * found.probabilities, count))

        asked, _ = Odds.as_claimed(count).doubted(OF_MODEL).after(events(1.0 * ~is_audit))
        gap = max(self._gap, 0)
        asked = asked.moved(GAP_SLOPE * gap, sign * GAP_LIFT * gap).doubted(
            Doubt(0, GAP_DOUBT * self._gap, 0)
        )
        stages = [Stage(events(drawn), OF_OPEN_TEXTS)]
        if group is not None:
            # Where a label is commoner, a doubtful text is likelier to have it (Saerens et al. 2002).
            doubt = OF_GROUP._replace(own=np.hypot(OF_GROUP.own, LEANING_DOUBT * group.leaning))
            stages.append(Stage(events(drawn * group.within), doubt, LEANING_TRUST * group.leaning))
        return asked.draws(stages, np.random.default_rng([shot.seed, sign + 1]))

    def expect(self, claims: Claims, weights: np.ndarray, odds: tuple[np.ndarray, np.ndarray]) -> Tallies:
        """Among these items, each counted `weights` times."""
        (hits, misses), count = claims, len(self.shot.labels)
        trials = [binned(each.labels, each.probabilities, weights[each.items], count) for each in claims]
        right, missed = (
            np.einsum("dlb,lb->dl", chances(draws), own) if own.any() else np.zeros((DRAWS, count))
            for draws, own in zip(odds, trials, strict=True)
        )
        wrong = (trials[0].sum(axis=1) - right).clip(0)
        if self.shot.task.has_background or count < 2:
            return Tallies(right, wrong, missed)
        # Each wrong label hides another. Which one follows the model's runners-up, and each label's misses.
        cells = np.repeat(hits.labels, count - 1) * count + misses.labels
        own = weights[misses.items] * (misses.probabilities + 1e-6)
        confusions = np.bincount(cells, own, count * count).reshape(count, count)
        factors = missed / confusions.sum(axis=0).clip(1e-12)
        return Tallies(right, wrong, (wrong / (factors @ confusions.T).clip(1e-12)) @ confusions * factors)

    def _hold_to_edges(self, hits: Chances, misses: Chances) -> None:
        """States cannot show a mark that ends inside a word, nor with IO tags two that touch."""
        shot, best = self.shot, self.held_out.best
        firsts, missed = (
            np.searchsorted(hits.items, np.arange(len(best))),
            misses.probabilities.reshape(len(best.values), -1),
        )
        for item, place in enumerate(self.places.tolist()):
            passage, answer = shot.passages[place], shot.answers[place]
            if answer.ranges is None:
                claimed: Any = shot.task.value(best[item], passage, shot.labels)
                said: Any = shot.value_at(place, best[item])
                hits.probabilities[firsts[item] :][: len(claimed)] = [
                    all(said[at] in answer.value for at in touched(said, start, end))
                    for start, end, _ in claimed
                ]
                missed[best.offsets[item] : best.offsets[item + 1]] = 0
                for start, end, label in set(answer.value) - set(said):
                    for word in touched(passage.words, start, end)[:1]:
                        missed[best.offsets[item] + word, shot.labels.index(label)] = 1

    @cached_property
    def _gap(self) -> float:
        asked, unseen = self.claims.hits, self.sample_claims.hits
        sides = (
            asked.probabilities[~self.shot.is_audit[self.places][asked.items]],
            unseen.probabilities[self.shot.sample.weights[unseen.items] > 0],
        )
        if not all(map(len, sides)):
            return 0.0
        return float(np.diff([logit((side.sum() + 0.5) / (len(side) + 1)) for side in sides])[0])

    @cached_property
    def _clumping(self) -> float:
        """How many of an item's facts say as much as one independent fact: its errors come together."""
        hits, count = self.outcomes.hits.where(self.outcomes.hits.is_judged), len(self.places)
        right, given = (
            np.bincount(hits.items, hits.probabilities, count),
            np.bincount(hits.items, None, count),
        )
        share = (right.sum() + 0.5) / (given.sum() + 1)
        return float(
            max(1, (np.square(right - share * given).sum() + 1) / (share * (1 - share) * given.sum() + 1))
        )
