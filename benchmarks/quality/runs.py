"""Labelling jobs for the quality benchmark: each is played once, and its order of answers is kept."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from dreamlabel.core.labels import LabelSet
from dreamlabel.core.metrics import Tally
from dreamlabel.encoders import default_encoder, load_encoder
from dreamlabel.formats.base import DEFAULT_OPTIONS
from dreamlabel.lab.gold import draw_pool, load_gold
from dreamlabel.loop.inputs import Encoded
from dreamlabel.loop.learner import Learner, engine_of

SCORED_EVERY = 50  # answers


@dataclass(frozen=True)
class Case:
    """A data set, and how it is labelled."""

    name: str
    task: str = "classify"
    pool: int = 2000
    test: int = 1000
    answers: int = 400
    batch: int = 10
    audit: float = 0.1
    flipped: float = 0.0  # the share of answers that get another label at random
    strategy: str = "dream-frozen"
    student: str | None = None
    encoder: str | None = None

    @property
    def key(self):
        return "-".join(str(value) for value in vars(self).values())


# The constants were chosen on up to 10 runs of these sets.
TUNED = {
    **{Case(name): 20 for name in ("ag_news", "trec", "sms_spam", "subj", "umsab_es")},
    Case("banking77", batch=25): 10,
    Case("go_emotions", "multilabel", batch=25): 10,
    Case("conll2003_en", "spans", batch=25): 6,
}
FRESH = {
    **{Case(name): 20 for name in ("tweeteval_emotion", "mr_sentences", "umsab_en", "amazon_electronics")},
    Case("mit_restaurant", "spans", batch=25): 6,
    Case("ud_ewt_pos", "tags", pool=1200, test=400, batch=25): 3,
}
SETS = TUNED | FRESH


def title(case):
    return f"{case.name}{' *' * (case in TUNED)}"


@lru_cache(maxsize=2)
def jobs_of(case, data, output):
    return Jobs(case, data, output)


@dataclass
class Jobs:
    case: Case
    data: Path
    output: Path

    def kept(self, kind, seed, work):
        """What `work(seed)` gives, from a file if it was done before."""
        file = self.output / self.case.key / f"{kind}-{seed}.json"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(work(seed), default=float))
        return json.loads(file.read_text())

    def played(self, seed):
        """`order`, `audited`, and the test `scores` by the number of answers."""
        return self.kept("played", seed, self._play)

    def replayed(self, seed, answers, said=None):
        """A learner that has heard the first answers of a job."""
        job, learner, said = self.played(seed), self.learner(seed), said or self.said(seed)
        for index in job["order"][:answers]:
            learner.tell(index, said[index])
            learner._chosen_by[index] = "audit" if index in job["audited"] else self.case.strategy
        return learner

    def said(self, seed):
        """The annotator's answer for each item of the pool."""
        labels, (_, truth), _ = self.sets
        rng = np.random.default_rng([seed, 1])
        return [
            str(rng.choice([label for label in labels if label != value]))
            if rng.random() < self.case.flipped
            else value
            for value in truth
        ]

    def as_annotated(self, score):
        """The accuracy to expect on a test set whose answers are flipped as often as the job's."""
        flipped = self.case.flipped
        return score * (1 - flipped) + (1 - score) * flipped / (len(self.sets[0]) - 1) if flipped else score

    @property
    def passages(self):
        return self.sets[1][0].passages

    @property
    def truth(self):
        return self.sets[1][1]

    @property
    def test(self):
        """Its passages, and their true values."""
        return self.sets[2]

    def score(self, learner):
        labels, _, (test, truth) = self.sets
        task, tally = engine_of(learner).pool.task, Tally(engine_of(learner).pool.task)
        best = engine_of(learner).best(engine_of(learner).pool.transformed(test))
        for at, (passage, value) in enumerate(zip(test.passages, truth, strict=True)):
            tally.add(value, task.value(best[at], passage, labels))
        return tally.scores()

    def _play(self, seed):
        learner, said, order, scores = self.learner(seed), self.said(seed), [], {}
        while len(order) < self.case.answers:
            for index in learner.ask(min(self.case.batch, SCORED_EVERY - len(order) % SCORED_EVERY)):
                learner.tell(index, said[index])
                order.append(index)
            if len(order) % SCORED_EVERY == 0:
                scores[len(order)] = self.score(learner)
        audited = [index for index in order if learner.chosen_by(index) == "audit"]
        return {"order": order, "audited": audited, "scores": scores}

    def learner(self, seed):
        labels, (pool, _), _ = self.sets
        settings = {name: getattr(self.case, name) for name in ("task", "strategy", "student", "audit")}
        return Learner(pool, labels, seed=seed, **settings)

    @cached_property
    def sets(self):
        """The labels, then the pool and the test, each as passages and their true values."""
        case, labels, parts, encoder = self.case, LabelSet(is_open=True), [], None
        for part, size in ("train", case.pool), ("test", case.test):
            file = next((self.data / case.name).glob(f"{part}.*"))
            gold = load_gold(file, part, case.task, DEFAULT_OPTIONS, labels, [])
            gold = draw_pool(gold, size, np.random.default_rng([0, 0]), [])  # as `simulate` draws it
            passages, answers = zip(*(pair for own in gold.judged_passages() for pair in own), strict=True)
            if encoder is None:
                by_word = gold.task.by_word
                name = case.encoder or default_encoder([each.text for each in passages], by_word=by_word)
                encoder = load_encoder(name, by_word=by_word)
            parts.append((Encoded.of(list(passages), encoder), [answer.value for answer in answers]))
        return sorted(labels.names), *parts
