"""Runs, spread over processes."""

import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor, cpu_count
from threadpoolctl import threadpool_limits

from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders import Encoder, cached
from dreamlabel.encoders.cache import CachedEncoder
from dreamlabel.lab.run import Experiment, Job, Run, run

STAGE = "Simulating"
# For the libraries that a worker loads in mid-run.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_held: Experiment  # a worker's copy


class PortableEncoder(CachedEncoder):
    """Remembers the few phrases that a learner encodes, and goes to a worker with those but no model."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder)
        self._known: dict[tuple[Passage, ...], Ragged] = {}

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        if (key := tuple(passages)) not in self._known:
            self._known[key] = cached(self._encoder).encode(passages, progress)
        return self._known[key]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_encoder": None}


def run_all(
    experiment: Experiment,
    jobs: list[Job],
    executor: Executor | None,
    workers: int | None,
    progress: Progress,
) -> list[Run]:
    """The runs, in the order of `jobs`."""
    progress(STAGE, 0, len(jobs))
    if executor is not None:
        # The limit is one for the process: without this, the first thread to finish would lift it for all.
        with threadpool_limits(1):
            return _gather(executor, partial(run, experiment), jobs, progress)
    workers = min(workers or cpu_count(), len(jobs))
    if workers == 1:
        runs = []
        for job in jobs:
            runs.append(run(experiment, job))
            progress(STAGE, len(runs), len(jobs))
        return runs
    # Unlike the standard library's, these workers neither fork nor rerun the main script, and take lambdas.
    local = ProcessPoolExecutor(workers, initializer=_hold, initargs=(experiment,), env=_ONE_THREAD)
    try:
        runs = _gather(local, _run_held, jobs, progress)
    except BaseException:
        local.shutdown(kill_workers=True)
        raise
    local.shutdown()
    return runs


def _gather(executor: Executor, work: Callable[[Job], Run], jobs: list[Job], progress: Progress) -> list[Run]:
    futures = [executor.submit(work, job) for job in jobs]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(STAGE, done, len(jobs))
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]


def _hold(experiment: Experiment) -> None:
    global _held
    _held = experiment
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends its workers


def _run_held(job: Job) -> Run:
    return run(_held, job)
