"""Random samples of the passages that have no whole answer.

They are drawn apart from the working set, from which the questions have taken the hard texts.
"""

from collections.abc import Generator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Passage
from dreamlabel.loop.inputs import Encoded
from dreamlabel.loop.pool import Pool
from dreamlabel.loop.quality.sampling import Sample
from dreamlabel.project.new_labels import added_labels, unknown_labels
from dreamlabel.store.store import Store
from dreamlabel.store.subsets import Drawn, Rows

WORDS_A_PASSAGE = 20  # a sample of so many passages has at most this many words for each
MOST_SPLIT = 3_000_000  # characters
_ENCODED_AT_ONCE = 10_000  # characters


class Weighted(NamedTuple):
    passage: Passage
    weight: float
    copies: int


def draw(store: Store, column: str | None, rows: Sequence[Rows], size: int) -> dict[str, list[Drawn]]:
    return store.subsets.sample(column, rows, size, max(added_labels(store).values(), default=0))


def is_judged(store: Store, original: int, passage: Passage, added: dict[str, int]) -> bool:
    """Whether all of it is known, for every label."""
    answer = store.history.state(original).answer
    part = answer and store.task.within(answer, passage)
    return bool(part and part.ranges is None and not unknown_labels(store, original, passage, added))


def open_passages(store: Store, drawn: Sequence[Drawn], size: int) -> list[Weighted]:
    """Up to `size` of these texts' passages, as they stand now. Long texts give a few each."""
    added, found = added_labels(store), list[Weighted]()
    items = ((each, store.items.at(each.original).item) for each in drawn)
    texts = next(chunks(items, MOST_SPLIT, lambda pair: len(pair[1].text) * store.task.by_word), [])
    for each, item in texts:
        passages = [
            part for part in store.history.passages(item) if not is_judged(store, each.original, part, added)
        ]
        order = np.random.default_rng(each.original).permutation(len(passages))[: size // len(texts)]
        found += [
            Weighted(passages[at], each.weight * len(passages) / len(order), each.copies) for at in order
        ]
    mixed = (found[at] for at in np.random.default_rng(0).permutation(len(found)))
    kept = next(chunks(islice(mixed, size), WORDS_A_PASSAGE * size, lambda one: len(one.passage.words)), [])
    if not kept:
        return []
    of_texts = sum(each.weight for each in drawn) / sum(each.weight for each, _ in texts)
    scale = of_texts * sum(one.weight for one in found) / sum(one.weight for one in kept)
    return [one._replace(weight=scale * one.weight) for one in kept]


def encoded(pool: Pool, chosen: Sequence[Weighted]) -> Generator[None, None, Sample]:
    """It yields while it fills the cache, so that other work can come between."""
    assert pool.encoder is not None
    passages, weights, copies = map(list, zip(*chosen, strict=True))
    for part in chunks(passages, _ENCODED_AT_ONCE, lambda passage: len(passage.text)):
        Encoded.of(part, pool.encoder)
        yield
    vectors = pool.transformed(Encoded.of(passages, pool.encoder))
    return Sample(passages, vectors, np.array(weights, float), np.array(copies, float))
