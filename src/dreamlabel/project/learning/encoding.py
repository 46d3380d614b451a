"""Encoding all of a project's texts ahead of need."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from dreamlabel.cluster import as_finished
from dreamlabel.core.chunks import chunks
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress
from dreamlabel.encoders import Encoder, cached
from dreamlabel.encoders.cache import CachedEncoder
from dreamlabel.encoders.joined import parts_of
from dreamlabel.encoders.travelling import TravellingEncoder
from dreamlabel.project.learning.working_set import WorkingSet
from dreamlabel.store.store import Store

if TYPE_CHECKING:
    from dreamlabel.cluster.executor import Cluster

SHARD_CHARACTERS = 50_000


def encode_all(store: Store, working_set: WorkingSet, cluster: "Cluster | None", progress: Progress) -> int:
    """Fill the vector cache with every text, and let later questions draw on the largest working set."""
    count = 0

    def shards() -> Iterator[list[Passage]]:
        nonlocal count
        total, done = store.items.distinct(), 0
        texts = (stored.item for stored in store.items.every() if stored.original == stored.row)
        for chunk in chunks(texts, SHARD_CHARACTERS, lambda item: len(item.text)):
            passages = [passage for item in chunk for passage in store.task.passages(item)]
            count += len(passages)
            yield from chunks(passages, SHARD_CHARACTERS, lambda passage: len(passage.text))
            progress("Encoding", done := done + len(chunk), total)

    if len(store.items):  # without texts, the encoder cannot be chosen yet
        _fill_cache(working_set.encoder, shards(), cluster)
    store.settings.encoded = True
    return count


def _fill_cache(encoder: Encoder, shards: Iterator[list[Passage]], cluster: "Cluster | None") -> None:
    """Each shard is kept as it is finished, and only what the cache lacks is encoded, so this resumes."""
    caches = {part: cache for part in parts_of(encoder) if isinstance(cache := cached(part), CachedEncoder)}
    if (first := next(shards, None)) is None:
        return
    for part in set(parts_of(encoder)) - set(caches):
        part.encode(first)  # its vectors are never kept, but its table may have yet to be downloaded
    jobs = (
        (part, missing)
        for shard in chain([first], shards)
        for part, cache in caches.items()
        if (missing := cache.missing(shard))
    )
    if cluster is None:
        for part, shard in jobs:
            caches[part].keep(shard, part.encode(shard))
        return
    senders = {part: partial(cluster.submit, TravellingEncoder(part).encode) for part in caches}
    for (part, shard), vectors in as_finished(lambda job: senders[job[0]](job[1]), jobs, cluster.room):
        caches[part].keep(shard, vectors)
