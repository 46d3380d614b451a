"""The student's last weights, kept in the project as the place where its next fit begins.

They are a cache. The fit has one optimum, so weights that are missing, stale or damaged cost only time.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.labels import LabelSet
from dreamlabel.loop.pool import Pool
from dreamlabel.models.folder import model_from_bytes, model_to_bytes
from dreamlabel.models.warm import chain_tensors
from dreamlabel.store.settings import Settings
from dreamlabel.students.base import Student

NAME = "student"


@dataclass(frozen=True)
class KeptStudent:
    settings: Settings
    pool: Pool
    labels: LabelSet

    def keep(self, student: Student) -> None:
        parts = self.pool.parts(self.labels.names, student)
        # The transform's matrix would be nearly all of each write, and every start fits it again.
        bare = replace(parts.transform, weighting=np.ones_like(parts.transform.centre))
        with suppress(DreamlabelError):  # a full disk must not stop the questions
            self.settings.keep_weights(NAME, model_to_bytes(replace(parts, transform=bare)))

    def recall(self, blank: Any) -> Student | None:
        """`blank` with the kept weights, in today's labels. Its prior stays its own."""
        try:
            kept = model_from_bytes(self.settings.weights(NAME) or b"")
        except DreamlabelError:
            return None
        now = self.pool.parts(self.labels.names, blank)
        premises = "task", "kind", "encoder", "revision", "dimension"
        if any(getattr(kept, name) != getattr(now, name) for name in premises):
            return None
        # A renamed label keeps its place, so a new name takes the weights of a lost one that stood there.
        lost = {place: label for place, label in enumerate(kept.labels) if label not in now.labels}
        names = [name if name in kept.labels else lost.get(at, "") for at, name in enumerate(now.labels)]
        return blank.with_tensors(chain_tensors(kept, self.pool.task, names))
