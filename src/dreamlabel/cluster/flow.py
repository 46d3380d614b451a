"""Feeding an executor a few tasks at a time. `room` is asked anew each time, since workers come and go."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, as_completed
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_order(
    submit: Callable[[Task], Future[Result]], tasks: Iterable[Task], room: Callable[[], int]
) -> Iterator[tuple[Task, Result]]:
    """Each task with its result, as the tasks came."""
    waiting = deque[tuple[Task, Future[Result]]]()
    for task in tasks:
        waiting.append((task, submit(task)))
        while waiting and (len(waiting) >= room() or waiting[0][1].done()):
            first, future = waiting.popleft()
            yield first, future.result()
    for task, future in waiting:
        yield task, future.result()


def as_finished(
    submit: Callable[[Task], Future[Result]], tasks: Iterable[Task], room: Callable[[], int]
) -> Iterator[tuple[Task, Result]]:
    """Each task with its result, the quickest first, so that a long task holds up no other."""
    waiting: dict[Future[Result], Task] = {}
    for task in tasks:
        waiting[submit(task)] = task
        while len(waiting) >= room():
            future = next(as_completed(waiting))
            yield waiting.pop(future), future.result()
    for future in as_completed(waiting):
        yield waiting[future], future.result()
