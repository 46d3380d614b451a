"""The CRF beside python-crfsuite.

python benchmarks/speed/sequences.py DATA [marginals] [fit]

Both sides get their input ready made: a matrix for dreamlabel, ItemSequence objects for CRFsuite.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite
from scipy.sparse import csr_array
from timing import race, report, run

from dreamlabel.core.items import Answer, Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.core.tasks import Task, get_task
from dreamlabel.formats import read
from dreamlabel.students.base import FEATURES, Syllabus
from dreamlabel.students.crf import PENALTY
from dreamlabel.students.sparse_crf import SparseCRF
from dreamlabel.students.word_features import word_features

ENTITIES, PARTS_OF_SPEECH = "conll2003_en", "ud_ewt_pos"
FITS = (ENTITIES, 200), (PARTS_OF_SPEECH, 200), (ENTITIES, 5000)
TAUGHT, MOST_SENTENCES, REFITS = 1000, 6000, 5
SCRATCH = TemporaryDirectory()
MODEL = str(Path(SCRATCH.name, "model"))  # CRFsuite hands a model from trainer to tagger only as a file


@dataclass(frozen=True)
class Corpus:
    task: Task
    labels: list[str]
    vectors: Ragged  # no values, and the hand-made features of `feature-crf`
    targets: Ragged

    @property
    def states(self):
        return self.task.states(self.labels)

    def untrained(self):
        return SparseCRF.untrained(Syllabus(self.task, self.labels, 0))

    def lessons(self, items):
        return self.vectors.take(items), self.targets.take(items)

    def tags(self, items):
        states = self.states
        return [[states[state] for state in self.targets[item].argmax(axis=1)] for item in items]


@cache
def load(data, name):
    """Sentences in a seeded order. As `tags`, any tag may follow any other, as in CRFsuite."""
    task = get_task("tags")
    records = list(read(next(Path(data, name).glob("train.*")), "tags"))
    records = [records[at] for at in np.random.default_rng(0).permutation(len(records))[:MOST_SENTENCES]]
    names = sorted({part if isinstance(part, str) else part.label for each in records for part in each.value})
    labels = LabelSet(names)
    passages = [Passage(each.item.text, each.item.tokens) for each in records]
    answers = [Answer(task.check(each.value, None, each.item, labels).value) for each in records]
    targets = Ragged.stack([task.target(*pair, names) for pair in zip(answers, passages, strict=True)])
    vectors = targets.like(np.empty((len(targets.values), 0), np.float32))
    return Corpus(task, names, vectors.carrying({FEATURES: word_features(passages)}), targets)


def item_sequences(vectors):
    """The same features for CRFsuite, which has no bias or start weights of its own."""
    matrix = csr_array(vectors.extras[FEATURES])
    names, values = matrix.indices.astype(str).tolist(), matrix.data.tolist()
    rows = [
        dict(zip(names[low:high], values[low:high], strict=True), bias=1.0)
        for low, high in pairwise(matrix.indptr)
    ]
    for first in vectors.offsets[:-1]:
        rows[first]["start"] = 1.0
    return [pycrfsuite.ItemSequence(rows[low:high]) for low, high in pairwise(vectors.offsets)]


def trainer_for(sequences, tags, **settings):
    """Its penalty is c2 |w|^2. Unless told otherwise it has weights only for the pairs that it has seen."""
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c2": PENALTY / 2, "feature.possible_transitions": True, **settings})
    for sequence, own in zip(sequences, tags, strict=True):
        trainer.append(sequence, own)
    return trainer


def tagger_from(trainer):
    trainer.train(MODEL)
    tagger = pycrfsuite.Tagger()
    tagger.open(MODEL)
    return tagger


def with_weights_of(tagger, corpus):
    """Our student with CRFsuite's weights, which it gives to six decimals."""
    info, state = tagger.info(), {name: at for at, name in enumerate(corpus.states)}
    columns = sorted(int(name) for name in info.attributes if name.isdigit())
    row = {name: at for at, name in enumerate([*map(str, columns), "bias", "start"])}
    weights = np.zeros((len(row) + len(state), len(state)))
    for (name, tag), weight in info.state_features.items():
        weights[row[name], state[tag]] = weight
    for (before, tag), weight in info.transitions.items():
        weights[len(row) + state[before], state[tag]] = weight
    return corpus.untrained().with_tensors({"columns": np.array(columns), "weights": weights})


def marginals(data):
    for name in ENTITIES, PARTS_OF_SPEECH:
        race_marginals(name, load(data, name))


def race_marginals(name, corpus):
    taught, states = np.arange(TAUGHT), corpus.states
    pool = corpus.vectors.take(np.arange(TAUGHT, len(corpus.vectors)))
    lessons = item_sequences(corpus.vectors.take(taught)), corpus.tags(taught)
    tagger = tagger_from(trainer_for(*lessons, max_iterations=100))
    student, sequences = with_weights_of(tagger, corpus), item_sequences(pool)

    def theirs():
        found, marginal = [], tagger.marginal
        for sequence in sequences:
            tagger.set(sequence)
            found += [marginal(state, at) for at in range(len(sequence)) for state in states]
        return found

    def ours():
        return student.believe(pool).marginals.values

    gap = np.abs(ours().ravel() - theirs()).max()
    work = f"CRF marginals, {len(pool.values):,} words of {name}, {len(states)} tags"
    quality = f"same features and weights; the marginals differ by at most {gap:.0e}"
    report(work, "python-crfsuite", *race(theirs, ours), quality)


def fit(data):
    for name, count in FITS:
        race_fits(name, load(data, name), count)


def race_fits(name, corpus, count):
    """CRFsuite stops as soon as its loss is as low as either of ours. It cannot start warm.

    A refit takes longer after a more surprising answer, so ours is the mean over the last few.
    """
    items, untrained = np.arange(count), corpus.untrained()
    *before, (vectors, targets) = [
        corpus.lessons(items[:size]) for size in range(count - REFITS - 2, count + 1)
    ]
    earlier = refitted(untrained, before[:3])  # as in a project, it has been refitted before
    last = [*before[3:], (vectors, targets)]
    ours = lambda: untrained.fit(vectors, targets), lambda: refitted(earlier, last)
    losses = [loss_of(work(), vectors, targets) for work in ours]

    trainer = trainer_for(item_sequences(vectors), corpus.tags(items), **{"feature.possible_states": True})
    trainer.train(MODEL)
    curve = [iteration["loss"] for iteration in trainer.logparser.iterations]
    iterations = next((at for at, loss in enumerate(curve, 1) if loss <= max(losses)), len(curve))
    trainer.set_params({"max_iterations": iterations})
    usual = trainer_for(item_sequences(vectors), corpus.tags(items), max_iterations=iterations)
    peers = lambda: trainer.train(MODEL), lambda: usual.train(MODEL)
    theirs, smaller, cold, warm = race(*peers, *ours, rounds=7 if count < 1000 else 2)

    works = f"CRF fit, {count:,} sentences of {name}", f"a refit after one answer, mean of {REFITS}"
    for work, seconds, loss in zip(works, (cold, warm / REFITS), losses, strict=True):
        quality = (
            f"same objective, {trainer.logparser.featgen_num_features:,} weights; loss {loss:.2f}, "
            f"CRFsuite's {curve[iterations - 1]:.2f} after {iterations} iterations"
        )
        report(work, "python-crfsuite", theirs, seconds, quality)
    quality = (
        f"its {usual.logparser.featgen_num_features:,} weights reach a loss of "
        f"{usual.logparser.last_iteration['loss']:.2f} in as many iterations"
    )
    report("the fit, beside a smaller model", "python-crfsuite, seen pairs only", smaller, cold, quality)


def refitted(student, rounds):
    for vectors, targets in rounds:
        student = student.fit(vectors, targets)
    return student


def loss_of(student, vectors, targets):
    """The penalised negative log likelihood, from the student's own beliefs."""
    lattice, weights = student.believe(vectors).lattice, student.tensors()["weights"]
    right = lattice.path_scores(targets.values.argmax(axis=1)[None])
    return lattice.log_partition().sum() - right.sum() + PENALTY / 2 * np.square(weights).sum()


if __name__ == "__main__":
    run(__doc__, {"marginals": marginals, "fit": fit})
