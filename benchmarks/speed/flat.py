"""Whether the store's cost stays flat: along a long text, and over repeats of one text.

python benchmarks/speed/flat.py DATA [passages] [repeats]
"""

import json
import time
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from pools import SETS
from timing import duration, race, run

from dreamlabel import Project
from dreamlabel.core.items import Answer, Item, Span
from dreamlabel.core.labels import LabelSet
from dreamlabel.core.tasks import get_task
from dreamlabel.formats import read

PASSAGES, ROWS, ROUNDS = 200, 10_000, 15


def long_text(data):
    """Sentences with their entities, joined until they make enough passages."""
    task, labels, text, spans = get_task("spans"), LabelSet(is_open=True), "", []
    for number, record in enumerate(read(next(Path(data, SETS["spans"]).glob("train.*")), "spans"), 1):
        answer = task.check(record.value, None, record.item, labels)
        spans += [Span(start + len(text), end + len(text), label) for start, end, label in answer.value]
        text += record.item.text + "\n"
        if number % 50 == 0 and len(parts := task.passages(Item(text))) >= PASSAGES:
            break
    return text[: parts[PASSAGES - 1].end], parts[:PASSAGES], Answer(spans), labels.names


def passages(data):
    text, parts, answer, labels = long_text(data)
    seconds = [[] for _ in parts]
    for _ in range(ROUNDS):
        with (
            TemporaryDirectory() as folder,
            Project.create(folder, "spans", labels, encoder="offline") as project,
        ):
            project.add([{"id": "long", "text": text}])
            for part, taken in zip(parts, seconds, strict=True):
                ranges = [(part.start, part.end)]
                value, start = get_task("spans").clip(answer.value, ranges), time.perf_counter()
                project.answer("long", value, ranges)
                taken.append(time.perf_counter() - start)
    tenth, last = median(seconds[9]), median(seconds[-1])
    print(f"Passage 10: {duration(tenth)}. Passage {len(parts)}: {duration(last)}. Ratio {last / tenth:.2f}")


def repeats(_):
    with TemporaryDirectory() as folder:
        numbers = count()

        def importing(text):
            rows = ({"text": text(row), "label": "ab"[row % 2]} for row in range(ROWS))
            (file := Path(folder, f"{next(numbers)}.jsonl")).write_text("\n".join(map(json.dumps, rows)))

            def work():
                with Project.create(Path(folder, str(next(numbers))), encoder="offline") as project:
                    project.add(file)

            return work

        distinct, same = race(
            importing("Thanks for order {}".format), importing(lambda _: "Thanks for order 1"), rounds=3
        )
    print(f"{ROWS:,} distinct: {duration(distinct)}. Repeats: {duration(same)}. Ratio {same / distinct:.2f}")


if __name__ == "__main__":
    run(__doc__, {"passages": passages, "repeats": repeats})
