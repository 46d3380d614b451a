"""Encoding beside sentence-transformers at its defaults.

python benchmarks/speed/encoding.py DATA [documents] [accuracy] [rate]

Both sides go from strings to vectors with the same loaded weights and every core. No vector cache is used.
The peer drops whatever follows its window, and dreamlabel reads on, so texts that fit are timed apart.
"""

import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from timing import race, report, run

from dreamlabel import Learner
from dreamlabel.core.items import Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import load_encoder
from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS, OTHER_DOCUMENTS, WORDS
from dreamlabel.formats.base import DEFAULT_OPTIONS
from dreamlabel.lab.gold import draw_pool, load_gold
from dreamlabel.loop.inputs import Encoded

ROUNDS, FOLDS, RESAMPLES = 3, 5, 2000


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    model: str = ENGLISH_DOCUMENTS
    words: int | None = None  # each text is cut to so many

    @property
    def by_word(self):
        return self.model == WORDS

    @property
    def task(self):
        return "spans" if self.by_word else "classify"

    def __str__(self):
        cut = f", first {self.words} words" if self.words else ""
        return f"{self.size:,} of {self.name}{cut}, {self.model.rpartition('/')[2]}"


FITTING = Case("banking77", 768), Case("ag_news", 256), Case("movie_reviews", 64, words=160)
TIMED = *FITTING, Case("umsab_es", 256, OTHER_DOCUMENTS), Case("amazon_books", 64), Case("movie_reviews", 32)
SCORED = (
    Case("banking77", 3000),
    Case("trec", 2000),
    Case("mr_sentences", 2000),
    Case("tweeteval_emotion", 1500),
    Case("ag_news", 1000),
    Case("amazon_electronics", 500, words=150),
    Case("umsab_es", 1000, OTHER_DOCUMENTS),
    Case("trec", 1000, "intfloat/e5-small-v2"),
    Case("trec", 600, "sentence-transformers/all-mpnet-base-v2"),
    Case("conll2003_en", 800, WORDS),
    Case("conll2002_nl", 800, WORDS),
)


def sample(data, case):
    """Distinct passages, their true values, and the labels."""
    labels, file = LabelSet(is_open=True), next(Path(data, case.name).glob("train.*"))
    gold = load_gold(file, "train", case.task, DEFAULT_OPTIONS, labels, [])
    gold = draw_pool(gold, case.size, np.random.default_rng(0), [])
    passages, answers = zip(*(pair for own in gold.judged_passages() for pair in own), strict=True)
    if case.words:
        passages = [Passage(" ".join(passage.text.split()[: case.words])) for passage in passages]
    return list(passages), [answer.value for answer in answers], sorted(labels.names)


@cache
def ours(model):
    return load_encoder(model, by_word=model == WORDS)


@cache
def peer(model):
    return SentenceTransformer(model)


def precision(model):
    return ours(model)._transformer.precision


def type_name(dtype):
    return str(dtype).removeprefix("torch.")


def piece_counts(model, texts):
    return np.array([len(pieces) for pieces in peer(model).tokenizer(texts, verbose=False)["input_ids"]])


def rivals(case, texts):
    def encode():
        return ours(case.model).encode([Passage(text) for text in texts]).values

    return partial(peer(case.model).encode, texts), encode


def unit(vectors):
    return vectors / np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)


def documents(data):
    for case in TIMED:
        texts = [passage.text for passage in sample(data, case)[0]]
        seconds = race(*rivals(case, texts), rounds=ROUNDS)
        counts, window = piece_counts(case.model, texts), peer(case.model).max_seq_length
        quality = [type_name(precision(case.model))]
        if whole := [text for text, count in zip(texts, counts, strict=True) if count <= window][:64]:
            theirs, mine = (unit(encode()) for encode in rivals(case, whole))
            quality.append(f"least cosine with the peer's vector {(theirs * mine).sum(axis=1).min():.4f}")
        if counts.max() > window:
            quality.append(f"the peer reads {counts.clip(max=window).sum() / counts.sum():.0%} of the pieces")
        work = f"encode {case}, {counts.mean():.0f} pieces a text"
        report(work, "sentence-transformers", *seconds, "; ".join(quality))


def float32_vectors(case, passages):
    """The peer's for documents. It has none for words, so there dreamlabel's own are forced to float32."""
    if case.by_word:
        with patch.dict(os.environ, DREAMLABEL_PRECISION="float32"):
            return load_encoder(case.model, by_word=True).encode(passages)
    vectors = unit(peer(case.model).encode([passage.text for passage in passages]))
    return Ragged.from_lengths(vectors.astype(np.float16), [1] * len(passages))


def tallies(case, passages, truth, labels, sides):
    """(taught on, asked on, passage, [twice the right ones, those said and those true]).

    Each fold in turn teaches the default student, which is scored on the other folds.
    """

    def parts(value):
        return {(span.start, span.end, span.label) for span in value} if case.by_word else {value}

    counts = np.zeros((len(sides), len(sides), len(passages), 2))
    folds = np.random.default_rng(0).permutation(len(passages)) % FOLDS
    for taught_on, pool in enumerate(sides):
        for fold in range(FOLDS):
            learner = Learner(pool, labels, task=case.task, strategy="random", audit=0)
            for index in np.flatnonzero(folds == fold).tolist():
                learner.tell(index, truth[index])
            rest = np.flatnonzero(folds != fold)
            for asked_on, test in enumerate(sides):
                for index, value in zip(rest, learner.predict(test.take(rest)), strict=True):
                    said, true = parts(value), parts(truth[index])
                    counts[taught_on, asked_on, index] += 2 * len(said & true), len(said) + len(true)
    return counts


def resampled(counts, rng):
    """(taught on, asked on, 1 + resamples): accuracy or entity F1 in points, then its bootstrap."""
    size = counts.shape[2]
    weights = np.vstack([np.ones(size), rng.multinomial(size, np.full(size, 1 / size), RESAMPLES)])
    right, total = np.moveaxis(weights @ counts, -1, 0)
    return 100 * right / total


def print_differences(title, kind, scores):
    cells = []
    for taught_on, asked_on in (1, 1), (0, 1), (1, 0):
        found, *others = scores[taught_on, asked_on] - scores[0, 0]
        cells.append("{:+.2f} ({:+.2f} to {:+.2f})".format(found, *np.percentile(others, [2.5, 97.5])))
    print(f"| {title} | {kind} | {scores[0, 0, 0]:.1f} | {' | '.join(cells)} |", flush=True)


def accuracy(data):
    """Paired differences from float32 in points, with 95% intervals over the scored texts."""
    print("| texts | type | float32 | dreamlabel | taught on float32 | asked on float32 |")
    rng, by_kind = np.random.default_rng(0), {"documents": [], "words": []}
    for case in SCORED:
        passages, truth, labels = sample(data, case)
        mine = Encoded(passages, ours(case.model).encode(passages), ours(case.model))
        sides = replace(mine, vectors=float32_vectors(case, passages)), mine
        scores = resampled(tallies(case, passages, truth, labels, sides), rng)
        by_kind["words" if case.by_word else "documents"].append(scores)
        print_differences(case, type_name(precision(case.model)), scores)
    for kind, each in by_kind.items():
        print_differences(f"mean for {kind}", "", np.mean(each, axis=0))


def product_rate(dtype):
    """Operations a second in torch's best large matrix product of this type, on every core."""
    rates = []
    for rows, inner, columns in (2048, 2048, 2048), (4096, 384, 1536), (4096, 1536, 384):
        left, right = (torch.randint(-99, 99, shape).to(dtype) for shape in [(rows, inner), (inner, columns)])
        multiply = partial(torch._int_mm if dtype == torch.int8 else torch.mm, left, right)
        [seconds] = race(partial(multiply, out=multiply()))
        rates.append(2 * rows * inner * columns / seconds)
    return max(rates)


def rate(data):
    """Only the products that the texts need are counted: none for padding."""
    types = torch.float32, precision(ENGLISH_DOCUMENTS)
    best = [product_rate(dtype) for dtype in types]
    config = peer(ENGLISH_DOCUMENTS)[0].auto_model.config
    width, layers = config.hidden_size, config.num_hidden_layers
    print("| texts | encoder | type | Gop/s | a large product, Gop/s | share |")
    for case in FITTING:
        texts = [passage.text for passage in sample(data, case)[0]]
        counts = piece_counts(case.model, texts).clip(max=peer(case.model).max_seq_length)
        linear, attention = 4 * width**2 + 2 * width * config.intermediate_size, 2 * width * counts
        operations = 2 * layers * (counts * (linear + attention)).sum()
        seconds = race(*rivals(case, texts), rounds=ROUNDS)
        for who, dtype, taken, most in zip(
            ["sentence-transformers", "dreamlabel"], types, seconds, best, strict=True
        ):
            reached = operations / taken
            cells = (
                case,
                who,
                type_name(dtype),
                f"{reached / 1e9:.0f}",
                f"{most / 1e9:.0f}",
                f"{reached / most:.0%}",
            )
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    run(__doc__, {"documents": documents, "accuracy": accuracy, "rate": rate})
