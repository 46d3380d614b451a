"""What held-out answers and open passages say of one model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dreamlabel.core.items import Value
from dreamlabel.loop.quality.estimate import (
    Expected,
    Interval,
    Scales,
    carried_over,
    clumping,
    posterior,
    widened,
)
from dreamlabel.loop.quality.outcomes import Marks, marks, values_of
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.students.claims import Claims, Labellings


@dataclass(frozen=True, eq=False)
class Evidence:
    snapshot: Snapshot
    places: np.ndarray  # the answers that are held out
    held_out: Labellings  # for each of those, by a model that has not learnt it
    on_sample: Labellings

    @cached_property
    def values(self) -> list[Value]:
        shot = self.snapshot
        return values_of(shot.task, self.held_out, [shot.passages[at] for at in self.places], shot.labels)

    @cached_property
    def marks(self) -> Marks:
        """Meaningful for whole answers only."""
        return marks(self.snapshot.task, [self.snapshot.answers[at].value for at in self.places], self.values)

    @cached_property
    def claims(self) -> Claims:
        return self.held_out.claims(self.snapshot.task)

    @cached_property
    def scales(self) -> Scales:
        """Without the random answers, which must not count twice."""
        shot = self.snapshot
        outcomes = self.held_out.outcomes(shot.task, shot.targets.take(self.places).values)
        return Scales.fit(self.claims, outcomes, ~shot.is_audit[self.places])

    def score(self) -> Interval:
        """A random draw stands for the passages that were open then. Those asked before it are known."""
        shot, (right, mass) = self.snapshot, self.marks
        is_audit, is_whole = shot.is_audit[self.places], shot.is_whole[self.places]
        is_asked = ~shot.is_imported[self.places] & ~is_audit
        missed_by = (1 - np.cumsum(is_audit) / max(1, is_audit.sum())) * is_asked
        known, rest = self._of_answers(missed_by), self._of_answers(is_asked - missed_by)
        each = (shot.open_count + is_audit.sum()) / len(shot.sample)
        unseen = self.scales.expect(self.on_sample.claims(shot.task), np.full(len(shot.sample), each))
        unseen = carried_over(unseen, self.scales.expect(self.claims, 1.0 * ~is_audit))
        prior = Expected(unseen.right + rest.right, unseen.mass + rest.mass, unseen.variance)
        clump = clumping(Marks(right[is_whole], mass[is_whole]))
        drawn = posterior(prior, right[is_audit].sum() / clump, mass[is_audit].sum() / clump)
        open_mass = prior.mass + 1
        total = known.mass + open_mass
        return widened((known.right + open_mass * drawn) / total, total / clump)

    def _of_answers(self, weights: np.ndarray) -> Expected:
        """Whole answers are counted. For the others, it is what the model expects."""
        is_whole = self.snapshot.is_whole[self.places]
        partial, whole = self.scales.expect(self.claims, weights * ~is_whole), weights * is_whole
        return Expected(partial.right + whole @ self.marks.right, partial.mass + whole @ self.marks.mass, 0)
