"""Runs, spread over processes."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import contextmanager
from threading import current_thread, main_thread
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
            futures = [executor.submit(run, experiment, job) for job in jobs]
            try:
                return _gather(futures, progress)
            finally:
                for future in futures:
                    future.cancel()
    workers = min(workers or cpu_count(), len(jobs))
    if workers == 1:
        runs = []
        for job in jobs:
            runs.append(run(experiment, job))
            progress(STAGE, len(runs), len(jobs))
        return runs
    with _local_workers(experiment, workers) as local:
        # Fed a job at a time, since loky trips over waiting or cancelled ones when it kills its workers.
        futures, running = [], set[Future[Run]]()
        for job in jobs:
            if len(running) == workers:
                running.remove(finished := next(as_completed(running)))
                finished.result()  # a failure ends the work
                progress(STAGE, len(futures) - len(running), len(jobs))
            futures.append(local.submit(_run_held, job))
            running.add(futures[-1])
        return _gather(futures, progress, reported=len(jobs) - workers)


@contextmanager
def _local_workers(experiment: Experiment, count: int) -> Iterator[Executor]:
    """Unlike the standard library's, these neither fork nor rerun the main script, and take lambdas."""
    local = ProcessPoolExecutor(count, initializer=_hold, initargs=(experiment,), env=_ONE_THREAD)
    try:
        # The first task starts the workers. They inherit the deafness, so Ctrl-C is the parent's alone.
        with _deaf_to_interrupts():
            local.submit(int)
        yield local
    finally:
        local.shutdown(kill_workers=True)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    if current_thread() is not main_thread():  # which alone may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _gather(futures: list[Future[Run]], progress: Progress, reported: int = 0) -> list[Run]:
    for done, future in enumerate(as_completed(futures), 1):
        future.result()
        if done > reported:
            progress(STAGE, done, len(futures))
    return [future.result() for future in futures]


def _hold(experiment: Experiment) -> None:
    global _held
    _held = experiment


def _run_held(job: Job) -> Run:
    return run(_held, job)
