"""The finished runs of an unfinished simulation, so that it can resume. Losing them costs only time."""

import json
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy.sparse import issparse

from dreamlabel.core.build import build
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import staged
from dreamlabel.core.tasks import Task
from dreamlabel.encoders.cache import cache_folder
from dreamlabel.encoders.joined import JoinedEncoder
from dreamlabel.lab.portable import PortableEncoder
from dreamlabel.lab.run import Experiment, Job, Run
from dreamlabel.loop.audit import FIND
from dreamlabel.loop.catalogue import STRATEGIES
from dreamlabel.loop.choice import strategy_name
from dreamlabel.models.folder import model_to_bytes
from dreamlabel.models.parts import ModelParts

_LIBRARIES = ("numba", "numpy", "scikit-learn", "scipy", "torch")


class KeptRuns:
    """A file for each run, named by a digest of all that the run is given and of the code that plays it."""

    def __init__(self, experiment: Experiment, jobs: list[Job]) -> None:
        shared = _digest(build(), _library_versions(), replace(experiment, policies={}))
        keys = [
            shared and _is_ours(job) and _digest(shared, job, experiment.strategy_of(job)) for job in jobs
        ]
        self._files = {at: cache_folder() / "runs" / f"{key}.json" for at, key in enumerate(keys) if key}

    def found(self) -> dict[int, Run]:
        """By the job's index. A damaged file is no run."""
        runs = {}
        for at, file in self._files.items():
            with suppress(OSError, ValueError, TypeError, KeyError):
                kept = json.loads(file.read_bytes())
                if kept["sha256"] == _digest(file.stem, kept["run"]):
                    runs[at] = Run(**kept["run"] | {"points": np.array(kept["run"]["points"])})
        return runs

    def keep(self, at: int, run: Run) -> None:
        if file := self._files.get(at):
            plain = run._asdict() | {"points": run.points.tolist()}
            with suppress(OSError, DreamlabelError):
                cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                with staged(file) as draft:
                    content = {"run": plain, "sha256": _digest(file.stem, plain)}
                    draft.write_text(json.dumps(content, default=np.generic.item))

    def forget(self) -> None:
        for file in self._files.values():
            with suppress(OSError):
                file.unlink()


def _is_ours(job: Job) -> bool:
    """A plug-in's code may change under the same name and version, as it does while it is being written."""
    return isinstance(job.strategy, str) and strategy_name(job.strategy) in (*STRATEGIES, FIND)


@cache
def _library_versions() -> list[str]:
    return [version(name) for name in _LIBRARIES]


def _digest(*parts: object) -> str | None:
    """None if a part is the user's own function or classifier: nothing tells when one has changed."""
    try:
        return sha256(json.dumps(parts, default=partial(_plain, {})).encode()).hexdigest()
    except TypeError:
        return None


def _plain(seen: dict[int, tuple[Any, str]], value: Any) -> Any:
    """For JSON. It follows every field, so a setting that is added later cannot be left out of the key."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.dtype == object):
        return value.tolist()
    if isinstance(value, np.ndarray):
        if id(value) not in seen:  # thousands of texts may share one table of word vectors
            seen[id(value)] = value, sha256(np.ascontiguousarray(value).data).hexdigest()
        return value.dtype.str, value.shape, seen[id(value)][1]
    if issparse(value):
        rows = value.tocsr()
        return rows.shape, rows.data, rows.indices, rows.indptr
    if isinstance(value, Task):
        return value.full_name
    if isinstance(value, PortableEncoder | JoinedEncoder):
        return value.name, value.revision
    if isinstance(value, ModelParts):
        return sha256(model_to_bytes(value)).hexdigest()
    if is_dataclass(value) and type(value).__module__.startswith("dreamlabel."):
        return [getattr(value, field.name) for field in fields(value)]
    raise TypeError(f"no digest for a {type(value).__name__}")
