"""A trained model: it turns texts into predictions, and needs no project."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import chain
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from dreamlabel.cluster import connected, in_order
from dreamlabel.core.chunks import chunks
from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.items import Item, Prediction
from dreamlabel.core.precision import Cuts, in_words
from dreamlabel.core.settings import aim
from dreamlabel.core.tasks import get_task_with_scheme
from dreamlabel.core.words import join_tokens
from dreamlabel.encoders import load_encoder
from dreamlabel.encoders.function import FUNCTION, EncodingFunction
from dreamlabel.models.folder import card_text, read_model, write_model
from dreamlabel.models.parts import ModelParts
from dreamlabel.models.predictor import Predictor
from dreamlabel.students.promise import Bar, Promise

NO_CUTS = "This model was saved with no cuts for a precision, so nothing is sure. Train it again."
_CHUNK_CHARACTERS = 50_000  # enough to fill the encoder's batches; little enough to stream


@dataclass(frozen=True)
class _Verdict:
    prediction: Prediction
    probabilities: np.ndarray  # (rows, labels)
    distances: list[float]  # of each passage
    of_spans: list[float]  # that of each entity's passage

    def marked(self, bar: Bar | None) -> Prediction:
        return bar.marked(self.prediction, self.distances, self.of_spans) if bar else self.prediction


class Model:
    """Get one from `Project.model()`, `Learner.model()` or `Model.load(folder)`.

    `cluster` is the address of a Dask scheduler, whose workers then do the predicting.
    """

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, self._task = predictor, predictor.task

    @property
    def task(self) -> str:
        return self._task.name

    @property
    def labels(self) -> list[str]:
        return list(self._predictor.parts.labels)

    @property
    def is_tuned(self) -> bool:
        return self._predictor.parts.tuning is not None

    @property
    def card(self) -> str:
        """Its labels, counts, encoder and quality, in Markdown."""
        return card_text(self._predictor.parts)

    @classmethod
    def load(cls, folder: str | PathLike[str], *, encoder: EncodingFunction | None = None) -> Self:
        """A model that was made with a function as its `encoder` needs that function again."""
        parts = read_model(Path(folder))
        if encoder is not None and not (parts.encoder == FUNCTION and callable(encoder)):
            raise DreamlabelError(f"the model in {folder} reads only {parts.encoder} as its encoder.")
        by_word = get_task_with_scheme(parts.task).by_word
        found = load_encoder(encoder or parts.encoder, by_word=by_word, revision=parts.revision)
        return cls(Predictor(parts, found))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model to a new folder, or over an earlier model."""
        write_model(Path(folder), self._savable().parts)

    def package(self, folder: str | PathLike[str]) -> None:
        """Write a folder whose predict.py needs no dreamlabel: a new one, or over an earlier package."""
        from dreamlabel.models.package.folder import write_package  # it loads ONNX

        write_package(Path(folder), self._savable())

    def predict(self, texts: Iterable[Any], *, cluster: str | None = None) -> list[Any]:
        """For each text: a label, a list of labels, a list of spans, or a tag for each word."""
        verdicts = self._judge(as_items(texts), cluster)
        return [self._predictor.public(verdict.prediction.value, item) for item, verdict in verdicts]

    def predict_with_confidence(
        self, texts: Iterable[Any], *, cluster: str | None = None, precision: float | None = None
    ) -> list[Prediction]:
        """Each `value` as `predict` gives it, with the chance that it is right, and that each span is.

        With a `precision`, those marked `sure` are right at least that often.
        """
        return [
            replace(said, value=self._predictor.public(said.value, item))
            for item, said in stream(self, as_items(texts), cluster=cluster, precision=precision)
        ]

    def promise(self, precision: float) -> str:
        """In words: how much is sure at this precision, or what it would take."""
        promise, precision = self._predictor.parts.promise, aim("precision", precision)
        return in_words(promise.cuts, precision) if promise else NO_CUTS

    def predict_proba(self, texts: Iterable[Any], *, cluster: str | None = None) -> Any:
        """(texts, labels), in the order of `labels`. For spans and tags, a (words, labels) array a text."""
        each = [verdict.probabilities for _, verdict in self._judge(as_items(texts), cluster)]
        return each if self._task.by_word else np.concatenate([np.empty((0, len(self.labels))), *each])

    def _savable(self) -> Predictor:
        if self._predictor.heard:
            raise DreamlabelError("this model uses guesses that only its project has, so it cannot be saved.")
        return self._predictor

    def _judge(self, items: Iterable[Item], address: str | None) -> Iterator[tuple[Item, _Verdict]]:
        shards = chunks(items, _CHUNK_CHARACTERS, lambda item: len(item.text) + 20)
        with connected(address) as cluster:
            if cluster is None:
                judged: Iterator = ((shard, self._judge_shard(shard)) for shard in shards)
            else:
                judge = Model(self._predictor.for_workers())._judge_shard

                def submit(shard: list[Item]) -> Future[list[_Verdict]]:
                    # The ids and the other columns stay here.
                    return cluster.submit(judge, [Item(item.text, tokens=item.tokens) for item in shard])

                judged = in_order(submit, shards, cluster.room)
            for shard, verdicts in judged:
                yield from zip(shard, verdicts, strict=True)

    def _judge_shard(self, items: list[Item]) -> list[_Verdict]:
        task, labels, verdicts = self._task, self.labels, []
        split = [self._predictor.passages(item) for item in items]
        batches = chunks(chain.from_iterable(split), _CHUNK_CHARACTERS, lambda passage: len(passage.text))
        judged = chain.from_iterable(map(self._predictor.judge, batches))
        for passages in split:
            parts = [next(judged) for _ in passages]
            whole = Prediction(
                task.gather([each.prediction.value for each in parts], passages),
                prod((each.prediction.confidence for each in parts), start=1.0),
                tuple(own for each in parts for own in each.prediction.span_confidences),
            )
            rows = np.concatenate([np.empty((0, len(labels))), *(each.probabilities for each in parts)])
            of_spans = [each.distance for each in parts for _ in each.prediction.span_confidences]
            verdicts.append(_Verdict(whole, rows, [each.distance for each in parts], of_spans))
        return verdicts


def predictor_of(model: Model) -> Predictor:
    """No member, since every member of a Model is public."""
    return model._predictor


def parts_of(model: Model) -> ModelParts:
    return model._predictor.parts


def with_quality(model: Model, figures: list[str]) -> Model:
    """The same model, with these first on its card."""
    parts = parts_of(model)
    assert parts.card is not None
    card = replace(parts.card, quality=figures + parts.card.quality)
    return Model(replace(model._predictor, parts=replace(parts, card=card)))


def stream(
    model: Model, items: Iterable[Item], *, cluster: str | None = None, precision: float | None = None
) -> Iterator[tuple[Item, Prediction]]:
    """Each item with its prediction and confidence, in order and in bounded memory."""
    promise = parts_of(model).promise or Promise(Cuts([], [], 0))
    bar = None if precision is None else promise.at(aim("precision", precision))
    return ((item, verdict.marked(bar)) for item, verdict in model._judge(items, cluster))


def as_items(texts: Iterable[Any]) -> Iterator[Item]:
    """Strings, or lists of tokens, as items."""
    # A string, a dict and a DataFrame can all be looped over, but not to give texts.
    if isinstance(texts, str | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise DreamlabelError(f"expected a list of texts, not {shorten(texts)}.")
    for number, text in enumerate(texts, 1):
        if isinstance(text, str):
            item = Item(text)
        elif isinstance(text, list | tuple) and all(isinstance(token, str) and token for token in text):
            joined, tokens = join_tokens(text)
            item = Item(joined, tokens=tokens)
        else:
            raise DreamlabelError(f"text {number} is {shorten(text)}, not a string or a list of tokens.")
        try:
            item.text.encode()
        except UnicodeEncodeError as error:
            raise DreamlabelError(
                f"text {number} holds half a character at position {error.start}."
            ) from None
        yield item
