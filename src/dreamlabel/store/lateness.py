"""The one rule for late changes: a change never replaces a decision that its author could not have seen."""

from dataclasses import replace
from functools import cache
from heapq import merge
from itertools import chain
from typing import Any

from dreamlabel.core.items import Answer, Range
from dreamlabel.core.ranges import meet, outside, union
from dreamlabel.core.tasks import Task
from dreamlabel.store.action import Action
from dreamlabel.store.history import History, HistoryRow
from dreamlabel.store.origins import EDITED, IMPORTED

Ranges = tuple[Range, ...] | None


def judge(action: Action, history: History, task: Task) -> list[Action]:
    """What its author changed, as it may be stored: in time, late, or in a part of each."""
    parts, now = _parts(action, history, task), history.state(action.stored.original).answer
    if not action.overrules or now is None:
        return parts
    return [_overruling(part, action, now, task) if _differs(part, now, task) else part for part in parts]


def agrees(task: Task, one: Answer, other: Answer) -> bool:
    """Whether two answers say the same of the words that both judged."""
    return task.facts(_within(task, one, other.ranges)) == task.facts(_within(task, other, one.ranges))


def _parts(action: Action, history: History, task: Task) -> list[Action]:
    stored, seen = action.stored, action.seen
    now = history.state(stored.original).answer
    if action.value is None or seen is None or now is None or not meet(now.ranges, action.ranges):
        return [action]
    if not history.has_changed(stored.original, seen):
        return [action]

    def is_own(row: HistoryRow) -> bool:
        return row.source in action.lineage and (row.item, row.annotator) == (stored.row, action.annotator)

    if action.chosen_by == IMPORTED:  # each repeat may bring a label of its own, so theirs do not count
        newer = chain(history.peoples_answers(stored.original, seen), history.imported_for(stored))
        unseen = [row for row in newer if row.seq > seen and not row.is_late and not is_own(row)]
        is_late = any(meet(row.ranges, action.ranges) for row in unseen)
        if not (is_late and task.by_word):
            return [replace(action, is_late=is_late)]
    since = list(history.answers_on(stored.original, seen))
    unseen = [row for row in since if not row.is_late and not is_own(row)]
    known = list(merge(history.known_at(stored.original, seen), filter(is_own, since)))
    then = history.replay(stored.item, known).answer

    def is_same(one: Answer | None, other: Answer | None, ranges: Ranges) -> bool:
        said = [task.facts(_within(task, answer, ranges)) if answer else set() for answer in (one, other)]
        return said[0] == said[1]

    # An undo moves a text too, and leaves no answer of its own.
    has_moved = not is_same(then, now, action.ranges) or any(
        meet(row.ranges, action.ranges) for row in unseen
    )
    if task.name == "multilabel" and (meant := _with_labels_back(action, seen, history)) != action:
        own = [row for row in since if is_own(row)]
        if own and history.says(own[-1], Answer(meant.value)):
            return []
        return [replace(meant, is_late=meant.is_late or has_moved)]
    if not task.by_word:
        return [replace(action, is_late=has_moved)]
    # What its author had before them may include what has been undone since: a merge, or their own answer.
    undone = filter(is_own, history.undone_on(stored.original, seen))
    shown = history.replay(stored.item, merge(known, undone), seen).answer
    if shown is None or not meet(shown.ranges, action.ranges):
        return [replace(action, is_late=has_moved)]
    if not has_moved and is_same(shown, now, action.ranges):
        return [action]
    if not (touched := _touched(Answer(action.value, action.ranges), shown, stored.item.text, task)):
        return [replace(action, is_late=True)] if action.source is None else []
    decided = cache(lambda at: _decided(unseen[at], action, history, task))

    def is_overtaken(part: Ranges) -> bool:
        near = (at for at, row in enumerate(unseen) if meet(row.ranges, part))
        return meet(now.ranges, part) and (
            not is_same(then, now, part) or any(meet(decided(at), part) for at in near)
        )

    late = {part: is_overtaken((part,)) for part in touched}
    return [
        replace(action, value=task.clip(action.value, ranges), ranges=ranges, is_late=is_late)
        for is_late in (False, True)
        if (ranges := tuple(part for part in touched if late[part] == is_late))
    ]


def _decided(row: HistoryRow, action: Action, history: History, task: Task) -> Ranges:
    """The marks that an answer changed. A confirmation or a second opinion is about all its words."""
    item, value = action.stored.item, history.today(row)
    before = history.replay(item, history.known_at(row.original, row.seq - 1), row.seq).answer
    if before is None or value is None or row.checks is not None:
        return row.ranges
    return _touched(Answer(value, row.ranges), before, item.text, task) or row.ranges


def _with_labels_back(action: Action, seen: int, history: History) -> Action:
    """A set of labels, with those that an undo has brought back. Late if its author took one of them off."""
    rows = list(history.known_at(action.stored.original, seen))
    shown, then = (history.replay(action.stored.item, rows, at).answer for at in (seen, 0))
    if shown is None or then is None or set(shown.value) == set(then.value):
        return action
    if not (merged := set(shown.value) - set(then.value)) <= set(action.value):
        return replace(action, is_late=True)
    kept = [label for label in then.value if label in action.value or label not in shown.value]
    return replace(action, value=kept + [label for label in action.value if label not in {*kept, *merged}])


def _differs(part: Action, now: Answer, task: Task) -> bool:
    return part.is_late and not agrees(task, now, Answer(part.value, part.ranges))


def _overruling(part: Action, whole: Action, now: Answer, task: Task) -> Action:
    """It grows to whole marks, so that none is cut in two."""
    ranges = part.ranges
    while ranges and ranges != whole.ranges:
        marks = [(start, end) for start, end, _ in chain(now.value, whole.value)]
        if (wider := union([*ranges, *(mark for mark in marks if meet(ranges, [mark]))])) == ranges:
            break
        ranges = wider
    value = _within(task, Answer(whole.value), ranges)
    return replace(part, value=value, ranges=ranges, is_late=False, chosen_by=EDITED)


def _within(task: Task, answer: Answer, ranges: Ranges) -> Any:
    return answer.value if ranges is None else task.clip(answer.value, ranges)


def _touched(answer: Answer, shown: Answer, text: str, task: Task) -> tuple[Range, ...]:
    """Where its author changed the marks that they were shown, or judged words that were unknown."""
    changed = set(answer.value) ^ set(_within(task, shown, answer.ranges))
    parts = answer.ranges or ((0, len(text)),)
    fresh = [rest for part in parts if shown.ranges for rest in outside(shown.ranges, *part, text)]
    return union([*fresh, *((start, end) for start, end, _ in changed)])
