"""A Dask cluster as an executor. The only module that touches Dask."""

import copy
import logging
import operator
import pickle
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker

from dreamlabel.cluster.parcel import Parcel, mismatch, pack, unpack
from dreamlabel.core.build import build
from dreamlabel.core.errors import DreamlabelError

PATIENCE = 5  # seconds for the scheduler to answer, and then for a first worker
RESTART_PATIENCE = 30  # seconds without any worker, in mid-work
_GLANCE = 0.25  # seconds between looks at the workers
_TASKS_PER_WORKER = 2  # one at work and one at hand


@dataclass
class _Shared:
    parts: tuple[Any, ...]  # held, so that their ids are not reused
    original: Any  # a task, not scattered data: the scheduler can make it again when its worker dies
    # Dask sends a task to where its data is and prunes spare replicas, so each worker gets a copy by name.
    copies: dict[str, Any] = field(default_factory=dict)


class Cluster(Executor):
    """`submit` sends the function and all arguments but the last only once, so they must not change."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._workers: list[str] = []
        self._shared: dict[tuple[int, ...], _Shared] = {}
        self._waiting: dict[Future[Any], str] = {}  # with the worker that each was meant for
        self._failure: DreamlabelError | None = None
        self._lock, self._is_closing = Lock(), Event()
        with ExitStack() as stack, warnings.catch_warnings(record=True) as held_back:
            # Dask would tell each failure again, with a traceback.
            for log in map(logging.getLogger, ["distributed", "distributed.client"]):
                stack.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL)
            self._client = stack.enter_context(self._connect())
            self._await_workers(PATIENCE)
            self._closing = stack.pop_all()
        for warning in held_back:  # of libraries that differ, which matters only once the cluster is accepted
            warnings.warn(warning.message, stacklevel=1)
        Thread(target=self._watch, daemon=True).start()

    def room(self) -> int:
        """How many tasks keep every worker busy."""
        return _TASKS_PER_WORKER * len(self._workers)

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        result = Future[Any]()
        with self._lock:
            if self._failure is not None:
                raise self._failure
            loads = Counter(self._waiting.values())
            worker = self._waiting[result] = min(self._workers, key=loads.__getitem__)
        result.set_running_or_notify_cancel()
        place = {"workers": [worker], "allow_other_workers": True, "pure": False}
        try:
            shared = self._share(function, *arguments[:-1])
            if worker not in shared.copies:
                shared.copies[worker] = self._client.submit(copy.copy, shared.original, **place)
            executor = self._client.get_executor(**place)
            task = executor.submit(operator.call, shared.copies[worker], pack(arguments[-1]))
        except Exception as error:
            if self._client.status == "running":
                raise
            raise self._lost() from error
        task.add_done_callback(partial(self._settle, result))
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Never waits: the scheduler forgets a client's tasks and data when it leaves."""
        self._is_closing.set()
        self._closing.close()

    def _connect(self) -> Client:
        try:
            return Client(self._address, timeout=PATIENCE, set_as_default=False)
        except Exception as error:  # a bad address, the network, TLS and a stranger's reply share no class
            cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
            raise DreamlabelError(
                f"no Dask scheduler answers at {self._address} ({cause}). "
                "Give the address that `dask scheduler` printed."
            ) from None

    def _share(self, function: Callable[..., Any], *arguments: Any) -> _Shared:
        parts = function, *arguments
        if (key := tuple(map(id, parts))) not in self._shared:
            parcel = pack(Parcel(uuid4().hex, build(), pack(partial(function, *arguments))))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shared[key] = _Shared(parts, self._client.submit(pickle.loads, parcel, pure=False))
        return self._shared[key]

    def _settle(self, result: Future[Any], task: Future[bytes]) -> None:
        with self._lock:
            del self._waiting[result]
        with suppress(InvalidStateError):  # the watch has failed it already
            try:
                result.set_result(self._outcome(task))
            except BaseException as error:
                result.set_exception(error)

    def _outcome(self, task: Future[bytes]) -> Any:
        if task.cancelled():
            raise self._lost()
        if isinstance(task.exception(), KilledWorker):
            raise DreamlabelError(
                f"one worker of {self._address} after another died at the same task. "
                "They may need more memory: see their logs."
            )
        return unpack(task.result())

    def _watch(self) -> None:
        """Dask itself would wait for ever on a cluster that has lost its workers."""
        try:
            while not self._is_closing.wait(_GLANCE):
                self._await_workers(RESTART_PATIENCE)
        except DreamlabelError as error:
            with self._lock:
                self._failure, waiting = error, list(self._waiting)
            for result in waiting:
                with suppress(InvalidStateError):
                    result.set_exception(error)

    def _await_workers(self, patience: float) -> None:
        deadline = monotonic() + patience
        while not (workers := self._fit_workers()):
            if monotonic() > deadline or self._is_closing.wait(_GLANCE):
                raise DreamlabelError(
                    f"the cluster {self._address} has no workers. Start some: dask worker {self._address}"
                )
        self._workers = workers

    def _fit_workers(self) -> list[str]:
        """Those that are there now. An unfit one is an error, since Dask would give it some."""
        try:
            present = sorted(self._client.nthreads())
            if not (new := [worker for worker in present if worker not in self._workers]):
                return present
            builds = self._client.run(build, workers=new, on_error="return")
        except Exception as error:  # a closed client raises a bare Exception
            raise self._lost() from error
        for worker in new:
            theirs = builds.get(worker)
            if theirs is None or isinstance(theirs, OSError):  # it has just left
                present.remove(worker)
            elif theirs != build():
                found = theirs if isinstance(theirs, str) else "no dreamlabel, or an older one"
                raise mismatch(f"the worker {worker}", found, build())
        return present

    def _lost(self) -> DreamlabelError:
        return DreamlabelError(f"the connection to the cluster {self._address} was lost.")
