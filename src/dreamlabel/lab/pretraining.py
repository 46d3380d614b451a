"""From labelled sources to a policy. All is checked before anything is encoded."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dreamlabel.cluster import check_cluster, connected
from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.core.files import check_file_place
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.settings import whole_number
from dreamlabel.encoders import check_encoder_name, default_encoder
from dreamlabel.formats import ReadOptions
from dreamlabel.lab.methods import SEARCH, choose_method
from dreamlabel.lab.sources import FEWEST_PASSAGES, Source, read_source
from dreamlabel.policies import search
from dreamlabel.policies.policy import Policy
from dreamlabel.policies.policy_file import read_policy, write_policy


def pretrain(
    sources: Any,
    output: str | PathLike[str],
    *,
    method: str | None = None,
    task: str | None = None,
    student: Any = None,
    encoder: str | None = None,
    episodes: int | None = None,
    budget: int | None = None,
    pool: int = 2000,
    start: str | PathLike[str] | None = None,
    seed: int = 0,
    cluster: str | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> list[str]:
    """Learn a policy on a list of labelled sources, and write it to `output`. Returns notes for the user.

    Each source is a path, a pair (texts or vectors, answers), a list of dicts or a DataFrame.
    `method` is a name with parameters, as a strategy is. `start` is a policy file to go on from.
    `cluster` is the address of a Dask scheduler; only the method search has work for it, and for two workers.
    `reading` is the options for files, as in `Project.add`.
    """
    published = choose_method(method or SEARCH)
    episodes = None if episodes is None else whole_number("episodes", episodes, 1)
    budget = None if budget is None else whole_number("budget", budget, 1)
    pool, seed = whole_number("pool", pool, FEWEST_PASSAGES), whole_number("seed", seed)
    encoder = None if encoder is None else check_encoder_name(encoder)
    named, options = _named(sources), ReadOptions(**reading)
    check_file_place(Path(output), "policy", [Path(data) for _, data in named if _is_path(data)])
    earlier = None if start is None else read_policy(Path(start))

    read = [read_source(name, data, task, student, pool, seed, options) for name, data in named]
    encoder = _shared_encoder(read, encoder)
    if earlier is not None:
        with located(str(start)):
            earlier.check_fits(read[0].gold.task)
            if published:
                published.starting(read[0].gold.task, earlier)
            else:
                Policy.restored(earlier)

    check_cluster(cluster)
    notes = [note for source in read for note in source.notes]
    if cluster is not None and published:
        notes.append(f"The cluster was not used: each step of {published.name} needs the one before.")
        cluster = None

    practices = [source.practice(encoder, progress) for source in read]
    rng = np.random.default_rng(seed)
    with threadpool_limits(1), connected(cluster) as executor:
        if published:
            policy = published.train(practices, rng, episodes, budget, earlier, progress)
        else:
            climb = partial(search.pretrain, episodes=episodes, budget=budget, start=earlier)
            policy = climb([each.world for each in practices], rng, executor=executor, progress=progress)
    write_policy(Path(output), policy)
    return notes


def _is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _named(sources: Any) -> list[tuple[str, Any]]:
    """A single source may come without its list."""
    if isinstance(sources, tuple) and all(map(_is_path, sources)):
        sources = list(sources)
    if not isinstance(sources, list) or any(isinstance(each, Mapping) for each in sources[:1]):
        sources = [sources]
    if not sources:
        raise DreamlabelError("name at least one labelled source.")
    return [(str(data) if _is_path(data) else f"source {at}", data) for at, data in enumerate(sources, 1)]


def _shared_encoder(sources: Sequence[Source], name: str | None) -> str | None:
    """One that suits the texts of all the sources; None if they came as vectors."""
    first = sources[0]
    for source in sources:
        if source.gold.task.by_word != first.gold.task.by_word:
            raise DreamlabelError(
                f"{first.name} is {first.gold.task.name} and {source.name} is {source.gold.task.name}, "
                "but a policy picks either documents or sequences. Pretrain one for each."
            )
        if name is not None and source.gold.given is not None:
            raise DreamlabelError(f"{source.name}: with an encoder the items must be texts.")
    by_word = first.gold.task.by_word
    texts = [passage.text for source in sources if source.gold.given is None for passage in source.passages]
    return name or first.student.encoder or (default_encoder(texts, by_word=by_word) if texts else None)
