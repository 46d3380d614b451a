"""From a labelled source to a pool in which learning can be replayed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.progress import Progress
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import load_encoder
from dreamlabel.formats import ReadOptions
from dreamlabel.lab.gold import Gold, draw_pool, load_gold
from dreamlabel.loop.inputs import Encoded
from dreamlabel.loop.pool import Pool
from dreamlabel.policies.paper.course import Practice
from dreamlabel.policies.world import World
from dreamlabel.strategies.view import View
from dreamlabel.students.catalogue import StudentKind, get_student

FEWEST_PASSAGES = 20  # an episode needs some to start from, some to ask and some to be scored on


@dataclass(frozen=True)
class Source:
    """A labelled source that has been read and checked, and not yet encoded."""

    name: str
    gold: Gold
    labels: list[str]
    passages: list[Passage]
    answers: list[Answer]
    student: StudentKind
    seed: int
    notes: list[str]

    def practice(self, encoder: str | None, progress: Progress) -> Practice:
        """The source as a learner would see it, with its true answers."""
        task, encoded = self.gold.task, self.gold.given
        if encoded is None:
            assert encoder is not None
            found = load_encoder(encoder, by_word=task.by_word)
            stage = f"Encoding {self.name}"
            encoded = Encoded.of(self.passages, found, lambda _, done, total: progress(stage, done, total))
        pool = Pool(encoded, task, self.student, self.seed)
        syllabus = pool.syllabus(self.labels, {})
        untrained = self.student.untrained(syllabus)
        pairs = zip(self.answers, self.passages, strict=True)
        answers = Ragged.stack([task.target(answer, passage, self.labels) for answer, passage in pairs])
        everything, nothing, rng = np.arange(len(pool)), np.empty(0, int), np.random.default_rng(self.seed)
        start = View(
            task,
            pool.passages,
            pool.vectors,
            everything,
            nothing,
            answers.take(nothing),
            untrained,
            untrained,
            rng,
        )
        return Practice(
            World(start, answers), lambda seed: self.student.untrained(replace(syllabus, seed=seed))
        )


def read_source(
    name: str, data: Any, task: str | None, student: Any, pool: int, seed: int, options: ReadOptions
) -> Source:
    """`data` is what `simulate` takes as `train`. At most `pool` of its items are kept, at random."""
    notes, seen = list[str](), LabelSet(is_open=True)
    gold = load_gold(data, name, task, options, seen, notes)
    kind, pool_notes = get_student(student, gold.task, gold.form), list[str]()
    gold = draw_pool(gold, pool, np.random.default_rng(seed), pool_notes)
    judged = [pair for pairs in gold.judged_passages() for pair in pairs]
    with located(name):
        if len(judged) < FEWEST_PASSAGES:
            raise DreamlabelError(
                f"a source needs at least {FEWEST_PASSAGES} labelled texts, but this has {len(judged)}."
            )
        used = {label for answer in gold.answers for label in gold.task.labels_in(answer.value)}
        if lacking := gold.task.lacking(used):
            raise DreamlabelError(f"nothing can be learnt from it: {lacking}. Check --label and --pool.")
    passages, answers = (list(column) for column in zip(*judged, strict=True))
    notes += [f"{name}: {note}" for note in pool_notes]
    return Source(name, gold, sorted(seen.names), passages, answers, kind, seed, notes)
