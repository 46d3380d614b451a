"""A learner's answers, as what a search for one label learns from."""

import numpy as np

from dreamlabel.core.errors import DreamlabelError, unknown
from dreamlabel.core.labels import LabelSet, label_name
from dreamlabel.core.tasks import Task
from dreamlabel.loop.fitter import Fitter
from dreamlabel.loop.pool import Pool, phrase_of
from dreamlabel.strategies.finding import Example, Finder
from dreamlabel.strategies.word_index import WordIndex


def check_sought(name: object, task: Task, labels: LabelSet) -> str:
    if task.by_word:
        raise DreamlabelError(
            f"find looks for whole texts, so it serves classify and multilabel, not {task.name}."
        )
    if (found := labels.find(label_name(name))) is None:
        raise unknown("label to find", name, labels.names)
    return found


def reason_for(label: str) -> str:
    return f"It is the unread text that is likeliest to be {label}."


def find_scores(
    label: str, pool: Pool, fitter: Fitter, index: WordIndex, rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each text of the index, in which the pool's items have these `rows`."""
    known = {at: label in pool.task.labels_in(own.value) for at, own in fitter.answers.items()}
    known = {at: is_hit for at, is_hit in known.items() if label not in fitter.answers[at].unknown_labels}
    # In the index's order, which a restart repeats.
    answered, start = np.array(sorted(known, key=rows.__getitem__), int), None
    labels = fitter.labels
    if not any(known.values()) and (names := pool.name_vectors([label], labels.descriptions)) is not None:
        start = Example(phrase_of(label, labels.descriptions.get(label)), names[0]) if names.any() else None
    is_hit = np.array([known[at] for at in answered.tolist()], bool)
    return Finder(index, pool.vectors.values, rows).scores(answered, is_hit, start, rng)
