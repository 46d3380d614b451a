"""A few calls at a time, with no result lost when the run stops."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread, current_thread, main_thread
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_flight(call: Callable[[Job], Result], jobs: Iterable[Job], at_once: int) -> Iterator[Result]:
    """Results as they come. After an error or Ctrl-C no call starts; it is raised when the others are in."""
    done: SimpleQueue[list[Result]] = SimpleQueue()
    faults: list[BaseException] = []
    waiting, flying = iter(jobs), 0

    def work(job: Job) -> None:
        try:
            done.put([call(job)])
        except BaseException as fault:
            faults.append(fault)
            done.put([])

    with _interrupt_put_off() as interrupts:
        while True:
            try:
                while flying < at_once and not faults and not interrupts:
                    # A pool's threads would keep the process alive after a second Ctrl-C.
                    Thread(target=work, args=(next(waiting),), daemon=True).start()
                    flying += 1
            except StopIteration:
                pass
            except Exception as fault:
                faults.append(fault)
            if not flying:
                break
            yield from done.get()
            flying -= 1
    if faults:
        raise faults[0]


@contextmanager
def _interrupt_put_off() -> Iterator[list[Any]]:
    """Hold the first Ctrl-C until the end. Catching it would miss one that lands in the caller's loop."""
    held: list[Any] = []
    usual = signal.getsignal(signal.SIGINT)
    if current_thread() is not main_thread() or not callable(usual):
        yield held
        return

    def hold(number: int, frame: Any) -> None:
        held.append(frame)
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, hold)
    try:
        yield held
    finally:
        if signal.getsignal(signal.SIGINT) is hold and current_thread() is main_thread():
            signal.signal(signal.SIGINT, usual)
    if held:
        usual(signal.SIGINT, held[0])
        raise KeyboardInterrupt  # the run is cut short, even if that handler lets the program go on
