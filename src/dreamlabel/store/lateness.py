"""The one rule for late changes: a change never replaces a decision that its author could not have seen."""

from dataclasses import replace
from heapq import merge
from itertools import chain
from typing import Any

from dreamlabel.core.items import Answer, Range
from dreamlabel.core.ranges import meet, outside, union
from dreamlabel.core.tasks import Task
from dreamlabel.store.action import Action
from dreamlabel.store.history import History, HistoryRow
from dreamlabel.store.origins import IMPORTED

Ranges = tuple[Range, ...] | None


def judge(action: Action, history: History, task: Task) -> list[Action]:
    """The action as it may be stored: as it is, as late, or in a late part and a part that is not."""
    stored, seen = action.stored, action.seen
    now = history.state(stored.original).answer
    if action.value is None or seen is None or now is None or not meet(now.ranges, action.ranges):
        return [action]
    if history.last_change(stored.original)[0] <= seen:
        return [action]

    def is_own(row: HistoryRow) -> bool:
        return row.source in action.lineage and (row.item, row.annotator) == (stored.row, action.annotator)

    if action.chosen_by == IMPORTED:  # each repeat may bring a label of its own, so theirs do not count
        newer = chain(history.peoples_answers(stored.original, seen), history.imported_for(stored))
        unseen = [row for row in newer if row.seq > seen and not row.is_late and not is_own(row)]
        return [replace(action, is_late=any(meet(row.ranges, action.ranges) for row in unseen))]
    since = list(history.answers_on(stored.original, seen))
    unseen = [row for row in since if not row.is_late and not is_own(row)]
    known = merge(history.known_at(stored.original, seen), filter(is_own, since))
    then = history.replay(stored.item, known).answer

    def has_moved(ranges: Ranges) -> bool:
        """An undo moves it too, and leaves no answer of its own."""
        said = [answer and task.facts(_within(task, answer, ranges)) for answer in (then, now)]
        is_same = (said[0] or set()) == said[1]
        return meet(now.ranges, ranges) and (not is_same or any(meet(row.ranges, ranges) for row in unseen))

    if not has_moved(action.ranges):
        return [action]
    if not task.by_word or then is None or not meet(then.ranges, action.ranges):
        return [replace(action, is_late=True)]
    if not (touched := _touched(action, then, task)):
        return [replace(action, is_late=True)] if action.source is None else []
    parts = {
        is_late: tuple(part for part in touched if has_moved((part,)) == is_late) for is_late in (False, True)
    }
    return [
        replace(action, value=task.clip(action.value, ranges), ranges=ranges, is_late=is_late)
        for is_late, ranges in parts.items()
        if ranges
    ]


def agrees(task: Task, one: Answer, other: Answer) -> bool:
    """Whether two answers say the same of the words that both judged."""
    return task.facts(_within(task, one, other.ranges)) == task.facts(_within(task, other, one.ranges))


def _within(task: Task, answer: Answer, ranges: Ranges) -> Any:
    return answer.value if ranges is None else task.clip(answer.value, ranges)


def _touched(action: Action, then: Answer, task: Task) -> tuple[Range, ...]:
    """Where its author changed the marks that they were shown, or judged words that were unknown."""
    text = action.stored.item.text
    changed = set(action.value) ^ set(_within(task, then, action.ranges))
    parts = action.ranges or ((0, len(text)),)
    fresh = [rest for part in parts if then.ranges for rest in outside(then.ranges, *part, text)]
    return union([*fresh, *((start, end) for start, end, _ in changed)])
