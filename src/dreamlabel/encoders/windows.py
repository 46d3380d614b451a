"""How a long run of word pieces is shared among windows."""

from itertools import pairwise

from dreamlabel.core.items import Range


def even_windows(length: int, room: int) -> list[Range]:
    """The fewest windows that hold `length` pieces, equal in size so that none is a scrap."""
    count = max(1, -(-length // room))
    return list(pairwise(length * index // count for index in range(count + 1)))


def overlapping_windows(length: int, room: int) -> list[tuple[Range, Range]]:
    """Pairs of (pieces read, pieces kept). Every piece is kept once, with context on both sides."""
    if length <= room:
        return [((0, length), (0, length))] if length else []
    context = room // 8
    cuts = [context + end for _, end in even_windows(length - 2 * context, room - 2 * context)[:-1]]
    return [
        ((max(left - context, 0), min(right + context, length)), (left, right))
        for left, right in pairwise([0, *cuts, length])
    ]
