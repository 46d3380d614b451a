"""Policies, source students and runs, each made once and kept."""

import json
import sys
from concurrent.futures import Executor, Future
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.paper.scales import Effort
from dreamlabel import DreamlabelError, Learner, lab
from dreamlabel.core.files import staged
from dreamlabel.core.words import split_words
from dreamlabel.formats import read
from dreamlabel.lab.run import Run

SPLITS = ("train", "dev", "test")
FIRST_DOCUMENTS = 5


class Runs(NamedTuple):
    """One arm's. All but `items` have a row for each repeat."""

    items: np.ndarray
    scores: np.ndarray
    words: np.ndarray
    lengths: np.ndarray  # of each pick
    token_f1: np.ndarray | None  # at the end

    @classmethod
    def of(cls, curves):
        return cls(curves.cost, curves.runs, curves.shown, np.array(curves.lengths), curves.final_token_f1)

    def at_words(self, words):
        return np.array([np.interp(words, *run) for run in zip(self.words, self.scores, strict=True)])

    def as_json(self):
        return {key: None if value is None else value.tolist() for key, value in self._asdict().items()}


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path
    effort: Effort
    encoder: str | None

    def check(self, targets):
        """So that a missing set is not found out hours in."""
        for target in targets:
            for name, split in (target.source, "train"), (target.name, "train"), (target.name, target.test):
                if not self._files(name, split):
                    raise DreamlabelError(f"{self.data / name}: there is no {split}.* file.")

    def runs(self, target, arms):
        effort, is_tagging = self.effort, target.is_tagging
        wanted = [
            method for method in ("alil", "pal") if any(f"{{{method}}}" in arm for arm in arms.values())
        ]
        policies = {method: self._policy(target, method) for method in wanted}
        strategies = {name: arm.format(**policies) for name, arm in arms.items()}
        facts = target._replace(title=""), self._facts("budget", "batch", "pool", "test", "words")
        keeper = Keeper(self.folder / f"{target.name}-{_digest(facts)}", str(self.folder), target.title)
        found = lab.simulate(
            self._read(target, target.name, ["train"]),
            self._read(target, target.name, [target.test], effort.test),
            strategies,
            task=f"spans:{target.scheme}".removesuffix(":bio") if is_tagging else "classify",
            budget=effort.budget + FIRST_DOCUMENTS * (not is_tagging),
            initial=FIRST_DOCUMENTS * (not is_tagging),
            batch=effort.batch,
            pool=effort.pool,
            repeats=effort.repeats,
            student=_student(target),
            encoder=self._encoder(target.width),
            model=self._source_student(target) if target.is_warm else None,
            executor=keeper,
        )
        return {name: Runs.of(found[name]) for name in arms}

    def _policy(self, target, method):
        effort, facts = self.effort, self._facts("words", "source_pool", "source_episodes", "source_budget")
        path = self.folder / f"{target.source}-{method}-{_digest(facts)}.safetensors"
        if not path.exists():
            began = process_time()
            lab.pretrain(
                [self._read(target, target.source, SPLITS)],
                path,
                method=method,
                task="spans:io" if target.is_tagging else "classify",
                student=_student(target),
                encoder=self._encoder(),
                episodes=effort.source_episodes,
                budget=effort.source_budget,
                pool=effort.source_pool,
            )
            _log(f"{method} on {target.source}", began)
        return path

    def _source_student(self, target):
        path = self.folder / f"{target.source}-student-{_digest(self._facts('words', 'source_pool'))}"
        if not path.exists():
            began = process_time()
            texts, labels = self._read(target, target.source, SPLITS, self.effort.source_pool)
            options = {"strategy": "random", "student": _student(target), "encoder": self._encoder()}
            learner = Learner(texts, sorted(set(labels)), **options)
            for index, label in enumerate(labels):
                learner.tell(index, label)
            learner.model().save(path)
            _log(f"a student on {target.source}", began)
        return path

    def _read(self, target, name, splits, most=None):
        """(texts, answers) of at most `most` items, at random."""
        task = "spans" if target.is_tagging else "classify"
        records = [
            record for split in splits for file in self._files(name, split) for record in read(file, task)
        ]
        records = [records[at] for at in np.sort(np.random.default_rng(0).permutation(len(records))[:most])]
        if target.is_tagging:
            texts = [[record.item.text[slice(*word)] for word in record.item.tokens] for record in records]
        else:
            texts = [_cut(record.item.text, self.effort.words) for record in records]
        return texts, [record.value for record in records]

    def _files(self, name, split):
        return sorted((self.data / name).glob(f"{split}.*"))[:1]

    def _encoder(self, width=40):
        return self.encoder or ("word-vectors" if width == 40 else f"word-vectors:{width}")

    def _facts(self, *keys):
        """What a kept result depends on."""
        return self.encoder, [asdict(self.effort)[key] for key in keys]


class Keeper(Executor):
    """Does each run of a simulation at once, unless an earlier one has left it in the folder."""

    def __init__(self, folder, policy_folder, title):
        self._folder, self._policy_folder, self._title = folder, policy_folder, title

    def submit(self, run, experiment, job):
        strategy = job.strategy.replace(self._policy_folder, "")  # so that the output folder can move
        file = self._folder / f"{strategy.partition(':')[0]}-{_digest(strategy)}-{job.start.seed}.json"
        if not file.exists():
            began, found = process_time(), run(experiment, job)
            with staged(file) as draft:
                draft.write_text(json.dumps(found._replace(points=found.points.tolist())))
            _log(f"{self._title}: {strategy}", began)
        points, *rest = json.loads(file.read_text())
        future = Future()
        future.set_result(Run(np.array(points), *rest))
        return future


def _student(target):
    return "feature-crf" if target.is_tagging else "cnn"


def _cut(text, most):
    words = split_words(text)
    return text[: words[most - 1][1]] if len(words) > most else text


def _digest(facts):
    return sha256(json.dumps(facts).encode()).hexdigest()[:10]


def _log(what, began):
    print(f"{process_time() - began:6.1f} s  {what}", file=sys.stderr, flush=True)
