"""Runs, spread over processes or a cluster."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from threading import Thread, current_thread, main_thread

from joblib.externals.loky import ProcessPoolExecutor, cpu_count, process_executor
from threadpoolctl import threadpool_limits

from dreamlabel.cluster import as_finished, connected
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.progress import Progress
from dreamlabel.lab.kept_runs import KeptRuns
from dreamlabel.lab.run import Experiment, Job, Run, run

STAGE = "Simulating"
# For the libraries that a worker loads in mid-run.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

_held: Experiment  # a worker's copy


@dataclass(eq=False)
class Playing:
    """Where a simulation's runs are played, and how many of them are done, over all its experiments."""

    total: int
    progress: Progress
    executor: Executor | None
    cluster: str | None
    workers: int | None
    done: int = 0
    taken_over: int = 0
    kept: list[KeptRuns] = field(default_factory=list)

    def runs(self, experiment: Experiment, jobs: list[Job]) -> list[Run]:
        """In the order of `jobs`. Each is kept on disk until `finish`."""
        self.kept.append(kept := KeptRuns(experiment, jobs))
        self.taken_over += len(runs := kept.found())
        self._count(len(runs))
        if left := [at for at in range(len(jobs)) if at not in runs]:
            workers = min(self.workers or cpu_count(), len(left))
            with _runner(experiment, self.executor, self.cluster, workers) as (submit, room):
                for at, finished in as_finished(lambda at: submit(jobs[at]), left, room):
                    runs[at] = finished
                    kept.keep(at, finished)
                    self._count(1)
        return [runs[at] for at in range(len(jobs))]

    def finish(self, notes: list[str]) -> None:
        for kept in self.kept:
            kept.forget()
        if self.taken_over:
            notes.append(
                f"Runs taken over from an interrupted simulation: {self.taken_over:,} of {self.total:,}."
            )

    def _count(self, runs: int) -> None:
        self.done += runs
        self.progress(STAGE, self.done, self.total)


@contextmanager
def _runner(
    experiment: Experiment, executor: Executor | None, address: str | None, workers: int
) -> Iterator[tuple[Callable[[Job], Future[Run]], Callable[[], int]]]:
    """How to start a run, and how many may be under way."""
    with ExitStack() as stack:
        if cluster := stack.enter_context(connected(address)):
            yield partial(cluster.submit, run, experiment), cluster.room
        elif executor is not None:
            # The limit is one for the process: without this, the first thread to end would lift it for all.
            stack.enter_context(threadpool_limits(1))

            def submit(job: Job) -> Future[Run]:
                stack.callback((future := executor.submit(run, experiment, job)).cancel)
                return future

            yield submit, lambda: sys.maxsize
        elif workers == 1:
            yield partial(_run_here, experiment), lambda: 1
        else:
            # None waits in line, since loky trips over waiting or cancelled jobs when it kills its workers.
            local = stack.enter_context(_local_workers(experiment, workers))
            yield (lambda job: local.submit(_run_held, job)), lambda: workers


def _run_here(experiment: Experiment, job: Job) -> Future[Run]:
    (future := Future[Run]()).set_result(run(experiment, job))
    return future


@contextmanager
def _local_workers(experiment: Experiment, count: int) -> Iterator[Executor]:
    """Unlike the standard library's, these neither fork nor rerun the main script, and take lambdas."""
    lifeline, own_end = Pipe(duplex=False)
    local = ProcessPoolExecutor(count, initializer=_hold, initargs=(experiment, lifeline), env=_ONE_THREAD)
    try:
        # The first task starts the workers. They inherit the deafness, so Ctrl-C is the parent's alone.
        with _deaf_to_interrupts():
            local.submit(int)
        yield local
    except process_executor.TerminatedWorkerError as error:
        raise DreamlabelError(
            "a worker process was killed, perhaps for lack of memory. Run it again with fewer --jobs."
        ) from error
    finally:
        with lifeline, own_end:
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


def _hold(experiment: Experiment, lifeline: Connection) -> None:
    global _held
    _held = experiment
    # Where psutil is installed, as it is with Dask, loky takes a first run's memory for a leak and restarts.
    # It has no setting for that. A test notices if this stops working.
    process_executor._USE_PSUTIL = False
    Thread(target=_end_with, args=[lifeline], daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """A killed simulation cannot end its workers, but on every system its end of a pipe closes."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _run_held(job: Job) -> Run:
    return run(_held, job)
