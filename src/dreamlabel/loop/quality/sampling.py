"""How the answers came about, and the open passages that they are to speak for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dreamlabel.core.items import Passage
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task
from dreamlabel.loop.pool import Pool

FEWEST_COMPARED = 50  # among fewer open passages, models are compared on answered ones too


def sample_size(task: Task) -> int:
    return 1000 if task.by_word else 2000


@dataclass(frozen=True, eq=False)
class Sample:
    passages: list[Passage]
    vectors: Ragged  # as the student reads them
    weights: np.ndarray  # how many open passages each stands for; 0 for an answered one
    copies: np.ndarray  # how many of those have its very text

    @classmethod
    def of_pool(cls, pool: Pool, answered: Collection[int], seed: int) -> Self:
        rng, is_open = np.random.default_rng(seed), ~np.isin(np.arange(len(pool)), list(answered))
        items = rng.permutation(np.flatnonzero(is_open))[: sample_size(pool.task)]
        weights = np.full(len(items), is_open.sum() / max(1, len(items)))
        if len(items) < FEWEST_COMPARED:
            items = np.append(items, rng.permutation(sorted(answered))[: sample_size(pool.task)]).astype(int)
            weights = np.pad(weights, (0, len(items) - len(weights)))
        return cls(
            [pool.passages[at] for at in items], pool.vectors.take(items), weights, weights.clip(max=1)
        )


@dataclass(frozen=True)
class Sampling:
    order: Sequence[int]  # the answered items, earliest first
    drawn: Mapping[int, float]  # those drawn at random, each with how many texts it stands for, in proportion
    imported: Collection[int]  # they came with their answers, so they need not be like the other texts
    sample: Sample
