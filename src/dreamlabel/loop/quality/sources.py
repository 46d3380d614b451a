"""How often each source of guesses is right, beside the student on the same texts.

The questions went where the two differ, so a plain count would wrong both. Each is judged as a model is:
its labels are claims, whose chances come from all that is known, corrected by held-out answers.
"""

from dataclasses import replace

import numpy as np

from dreamlabel.core.ragged import Ragged
from dreamlabel.loop.audit import FEWEST_AUDITED
from dreamlabel.loop.quality.assessment import SourceQuality
from dreamlabel.loop.quality.evidence import Evidence
from dreamlabel.loop.quality.sampling import Sample, sample_size
from dreamlabel.loop.quality.scores import scores
from dreamlabel.loop.quality.snapshot import Snapshot
from dreamlabel.students.advice import ABSTAINED, extra_of, guessed_states
from dreamlabel.students.claims import Labellings


def source_quality(shot: Snapshot, source: str) -> SourceQuality | None:
    """On the texts that it guessed in full. None while too few of those are answered.

    A text is left out if it has, or seems to have, a label that was added after the guess.
    """
    task, heard, vectors = shot.task, shot.hearing, shot.hearing.cross_fit.vectors
    symbols, unknown = vectors.like(vectors.extras[extra_of(source)]), shot.unknown_to[source]
    is_guessed = ~vectors.like((symbols.values == ABSTAINED).all(axis=1)).max()
    is_fair = [
        task.labels_in(answer.value).isdisjoint(unknown.get(item, ()))
        for item, answer in zip(shot.order.tolist(), shot.answers, strict=True)
    ]
    if len(places := np.flatnonzero(is_guessed[shot.order] & np.array(is_fair, bool))) < FEWEST_AUDITED:
        return None
    others = np.setdiff1d(np.flatnonzero(is_guessed), shot.order)
    # With nothing open, answered texts fill the sample, at no weight.
    items = np.random.default_rng(shot.seed).permutation(others if len(others) else shot.order[places])
    items = items[: sample_size(task)]
    weights = np.full(len(items), len(others) / len(items))
    held, unseen = heard.held_out.take(places), Labellings.of(heard.student.believe(vectors.take(items)))
    if unknown:
        claims = unseen.claims(task).hits
        for place, label in zip(claims.items.tolist(), claims.labels.tolist(), strict=True):
            weights[place] *= shot.labels[label] not in unknown.get(items[place], ())
    sample = Sample([], vectors.take(items), weights, weights.clip(max=1))

    def evidence_for(on_held: Ragged, on_sample: Ragged) -> Evidence:
        return Evidence(
            replace(shot, sample=sample), places, replace(held, best=on_held), replace(unseen, best=on_sample)
        )

    states = np.append(guessed_states(task, shot.labels), 0)  # it claims no label that it did not know
    own = evidence_for(
        *(
            part.best.like(states[symbols.take(chosen).values.ravel()])
            for part, chosen in ((held, shot.order[places]), (unseen, items))
        )
    )
    student = evidence_for(
        shot.held_out.take(places).lifted(task, shot.decision.lifts).best,
        shot.decided(shot.student, sample.vectors).best,
    )
    return SourceQuality(
        len(places), *(scores(task, each.of_project(), shot.seed)[1] for each in (own, student))
    )
