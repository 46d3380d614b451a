"""Encoding beside sentence-transformers at its defaults, and what int8 costs in score.

python benchmarks/speed/encoding.py DATA [documents] [accuracy] [--avx2]

All go from strings to vectors with the same weights, the same prompt and every core. No vector cache is used.
The peer drops whatever follows its window, and dreamlabel reads on, so texts that fit are timed apart.
"ONNX graph" is the alternative that dreamlabel does not take: the whole model in ONNX Runtime, quantised by
that library, with one scale for each batch's input.
"""

import logging
import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from timing import race, report, run

from dreamlabel import Learner
from dreamlabel.core.items import Passage
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import int8, load_encoder
from dreamlabel.encoders.defaults import ENGLISH_DOCUMENTS, ENGLISH_WORDS, OTHER_DOCUMENTS, OTHER_WORDS
from dreamlabel.encoders.joined import parts_of
from dreamlabel.encoders.network import quiet
from dreamlabel.encoders.onnx_runtime import onnxruntime
from dreamlabel.formats.base import DEFAULT_OPTIONS
from dreamlabel.lab.gold import draw_pool, load_gold
from dreamlabel.loop.inputs import Encoded

ROUNDS, FOLDS, RESAMPLES = 3, 5, 2000
GRAPH_BATCH = 16


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    model: str = ENGLISH_DOCUMENTS
    words: int | None = None  # each text is cut to so many
    task: str = "classify"

    @property
    def by_word(self):
        return self.task == "spans"

    def __str__(self):
        cut = f", first {self.words} words" if self.words else ""
        models = "+".join(part.rpartition("/")[2] for part in self.model.split("+"))
        return f"{self.size:,} of {self.name}{cut}, {models}"


FITTING = Case("banking77", 256), Case("ag_news", 96), Case("movie_reviews", 16, words=160)
TIMED = *FITTING, Case("umsab_es", 128, OTHER_DOCUMENTS), Case("movie_reviews", 6)
SCORED = (
    Case("banking77", 1000),
    Case("trec", 1000),
    Case("mr_sentences", 500),
    Case("ag_news", 300),
    Case("umsab_es", 600, OTHER_DOCUMENTS),
    Case("conll2003_en", 500, ENGLISH_WORDS, task="spans"),
    Case("conll2002_nl", 600, OTHER_WORDS, task="spans"),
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
    return load_encoder(model, by_word=False)


@cache
def peer(model):
    """It is given the prompt, since it does not know the prefixes of the e5 family."""
    prompts = {"own": ours(model).runner.network.pieces.lead}
    return SentenceTransformer(model, prompts=prompts, default_prompt_name="own")


class States(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pieces, mask):
        return self.model(input_ids=pieces, attention_mask=mask).last_hidden_state


@cache
def graph_session():
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model, example = ours(ENGLISH_DOCUMENTS).network().model, torch.tensor([[1, 1, 1], [1, 1, 0]])
    model.set_attn_implementation("eager")
    axes = {name: {0: "texts", 1: "pieces"} for name in ("pieces", "mask")}
    with TemporaryDirectory() as folder, quiet():
        exact, rounded = f"{folder}/exact.onnx", f"{folder}/rounded.onnx"
        inputs = example, example.clone()
        torch.onnx.export(
            States(model).eval(), inputs, exact, input_names=[*axes], dynamic_axes=axes, dynamo=False
        )
        optimize_model(exact, opt_level=0).save_model_to_file(exact)
        quantize_dynamic(
            exact, rounded, per_channel=True, reduce_range=True, extra_options={"DefaultTensorType": 1}
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or it slows the next rival
        return onnxruntime.InferenceSession(rounded, options)


def graph_vectors(texts):
    """Of the English default, in batches of like length. Like the peer, it reads one window."""
    network = ours(ENGLISH_DOCUMENTS).runner.network
    windows = [network.pieces.of_text(text)[0][0] for text in texts]
    order, found = np.argsort(list(map(len, windows))), np.empty((len(texts), network.width), np.float32)
    for batch in np.split(order, range(GRAPH_BATCH, len(order), GRAPH_BATCH)):
        lengths = np.array([len(windows[at]) for at in batch])
        mask = np.arange(lengths.max()) < lengths[:, None]
        pieces = np.full(mask.shape, network.pieces.padding)
        pieces[mask] = np.concatenate([windows[at] for at in batch])
        [states] = graph_session().run(None, {"pieces": pieces, "mask": mask.astype(np.int64)})
        found[batch] = [
            network.pooling(torch.from_numpy(rows[:own])) for rows, own in zip(states, lengths, strict=True)
        ]
    return unit(found)


def precision(model):
    return ours(model).runner.precision


def type_name(dtype):
    return str(dtype).removeprefix("torch.")


def piece_counts(model, texts):
    prompted = [peer(model).prompts["own"] + text for text in texts]
    return np.array([len(pieces) for pieces in peer(model).tokenizer(prompted, verbose=False)["input_ids"]])


def rivals(case, texts):
    def encode():
        return ours(case.model).encode([Passage(text) for text in texts]).values

    return partial(peer(case.model).encode, texts), encode


def unit(vectors):
    return vectors / np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)


def least_cosine(first, second):
    return f"least cosine with float32 {(unit(first) * unit(second)).sum(axis=1).min():.4f}"


def documents(data):
    for case in TIMED:
        texts = [passage.text for passage in sample(data, case)[0]]
        works = [*rivals(case, texts), *[partial(graph_vectors, texts)] * (case in FITTING)]
        theirs, mine, *graph = race(*works, rounds=ROUNDS)
        counts, window = piece_counts(case.model, texts), peer(case.model).max_seq_length
        quality = [type_name(precision(case.model))]
        if whole := [text for text, count in zip(texts, counts, strict=True) if count <= window][:16]:
            exact, rounded = (encode() for encode in rivals(case, whole))
            quality.append(least_cosine(exact, rounded))
        if counts.max() > window:
            quality.append(f"the peer reads {counts.clip(max=window).sum() / counts.sum():.0%} of the pieces")
        work = f"encode {case}, {counts.mean():.0f} pieces a text"
        report(work, "sentence-transformers", theirs, mine, "; ".join(quality))
        for seconds in graph:
            report(work, "ONNX graph", seconds, mine, f"its {least_cosine(exact, graph_vectors(whole))}")


@cache
def exact_and_rounded(model, by_word):
    """In float32, in int8 whatever the trial says, and the trial's error for each part."""

    def passes(found, exact):
        errors.append(int8.error(found, exact))
        return True

    with patch.dict(os.environ, DREAMLABEL_PRECISION="float32"):
        exact = load_encoder(model, by_word=by_word)
    errors, rounded = [], load_encoder(model, by_word=by_word)
    with patch.object(int8, "is_near", passes):
        assert all(part.runner.precision == torch.int8 for part in parts_of(rounded)), "int8 is for a CPU"
    return exact, rounded, errors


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


def print_differences(title, trial, scores):
    cells = []
    for taught_on, asked_on in [(1, 1), (0, 1), (1, 0), (2, 2)][: len(scores) + 1]:
        found, *others = scores[taught_on, asked_on] - scores[0, 0]
        cells.append("{:+.2f} ({:+.2f} to {:+.2f})".format(found, *np.percentile(others, [2.5, 97.5])))
    print(f"| {title} | {trial} | {scores[0, 0, 0]:.1f} | {' | '.join([*cells, ''][:4])} |", flush=True)


def accuracy(data):
    """Paired differences from float32 in points, with 95% intervals over the scored texts."""
    heads = f"trial's error, under {int8.MOST_ERROR} to pass | float32 | int8"
    print(f"| texts | {heads} | taught on float32 | asked on float32 | ONNX graph |")
    rng, english = np.random.default_rng(0), []
    for case in SCORED:
        passages, truth, labels = sample(data, case)
        *encoders, errors = exact_and_rounded(case.model, case.by_word)
        sides = [Encoded(passages, encoder.encode(passages), encoder) for encoder in encoders]
        if has_graph := case.model == ENGLISH_DOCUMENTS and not case.by_word:
            vectors = graph_vectors([passage.text for passage in passages]).astype(np.float16)
            sides.append(replace(sides[0], vectors=Ragged.from_rows(vectors)))
        scores = resampled(tallies(case, passages, truth, labels, sides), rng)
        english += [scores] * has_graph
        print_differences(case, ", ".join(f"{error:.3f}" for error in errors), scores)
    print_differences("mean for English documents", "", np.mean(english, axis=0))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run(__doc__, {"documents": documents, "accuracy": accuracy})
