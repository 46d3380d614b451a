"""A simulation as HTML that needs no network: a file, or a notebook's output."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from dreamlabel.core.files import check_file_place, staged
from dreamlabel.core.tasks import get_task
from dreamlabel.lab import summary
from dreamlabel.lab.budget import UNIT_NAMES

if TYPE_CHECKING:
    from dreamlabel.lab.results import Simulation

_COUNTS = {"items": "items", "words": "shown", "asked": "asked"}  # each unit's array in `Curves`
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>dreamlabel simulation</title>
<style>
body { max-width: 58rem; margin: 2.5rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif;
       color: #1c1c1c; background: #fff; overflow-wrap: break-word }
h1 { margin: 0; font-size: 1.6rem }
h2 { margin: 2.2rem 0 .4rem; font-size: 1.15rem }
p { margin: .4rem 0; color: #555 }
.wide { margin: 1rem 0; overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap }
th { border-color: #555 }
th:first-child, td:first-child { min-width: 7rem; padding-left: 0; text-align: left; white-space: normal;
                                 overflow-wrap: anywhere }
figure { margin: 0; break-inside: avoid }
svg { width: 100%; height: auto }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .1rem 1.5rem }
dt { color: #555 }
dd { margin: 0 }
</style>"""


def write_report(result: Simulation, file: str | PathLike[str]) -> None:
    """The tables, the curves and the settings."""
    check_file_place(Path(file), "report")
    page = "\n".join(_parts(result))
    with staged(Path(file)) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")


def for_notebook(result: Simulation) -> str:
    """The tables and the curves. It brings no styles, which would apply to the whole notebook."""
    # As an image, since a notebook that is not trusted drops inline SVG.
    drawn = b64encode(_drawing(result, result.unit).encode(errors="backslashreplace")).decode()
    title = escape(_title(result, result.unit))
    parts = [
        '<div class="tex2jax_ignore mathjax_ignore">',  # or dollar signs in a name would start a formula
        *_findings(result),
        f'<img alt="{title}" style="max-width: 100%" src="data:image/svg+xml;base64,{drawn}">',
        f'<p style="font-size: smaller">{"<br>".join(map(escape, result.notes))}</p>',
        "</div>",
    ]
    return "\n".join(parts).encode(errors="backslashreplace").decode()


def _findings(result: Simulation) -> Iterator[str]:
    yield _element("p", f"{summary.headline(result)}.")
    yield _table(summary.quality_table(result))
    yield from (_element("p", line) for line in summary.explanations(result))
    if searches := summary.search_table(result):
        yield _table(searches)


def _parts(result: Simulation) -> Iterator[str]:
    train = result.settings["train"]
    yield _HEAD
    yield _element("h1", "Simulated labelling" + (f" of {Path(train).name}" if train else ""))
    yield from _findings(result)
    for unit in dict.fromkeys([result.unit, *(_COUNTS if get_task(result.task).by_word else ())]):
        yield from _chart(result, unit)
    yield _element("h2", "Effort")
    yield _table(summary.effort_table(result))
    yield _element("h2", "Settings")
    yield "<dl>"
    for key, value in ({"task": result.task, "unit": result.unit} | result.settings).items():
        if value is not None:
            shown = ", ".join(value) if isinstance(value, list) else str(value)
            yield _element("dt", key.replace("_", " ")) + _element("dd", shown)
    yield "</dl>"
    if result.notes:
        yield _element("h2", "Notes")
        yield from (_element("p", line) for line in result.notes)
    yield "</html>\n"


def _chart(result: Simulation, unit: str) -> Iterator[str]:
    yield _element("h2", title := _title(result, unit))
    if unit != result.unit:
        yield _element("p", f"The same runs, each point at its mean number of {UNIT_NAMES[unit]}.")
    elif result.settings["repeats"] > 1:
        yield _element("p", "Bands are 95% intervals of each mean. The table has the paired differences.")
    yield f'<figure role="img" aria-label="{escape(title)}">{_drawing(result, unit)}</figure>'


def _title(result: Simulation, unit: str) -> str:
    return f"{summary.score_name(result)} against {UNIT_NAMES[unit]}"


def _drawing(result: Simulation, unit: str) -> str:
    from dreamlabel.lab.plots import Line, as_svg, curves_figure  # matplotlib is slow to import

    lines = {
        name: Line(
            curves.cost if unit == result.unit else getattr(curves, _COUNTS[unit]).mean(axis=0), curves.runs
        )
        for name, curves in summary.ranked(result).items()
    }
    score = f"{summary.metric_name(result)} (%)"
    return as_svg(curves_figure(lines, UNIT_NAMES[unit], score, baseline=next(iter(lines))))


def _table(rows: list[list[str]]) -> str:
    drawn = (
        "<tr>" + "".join(_element("td" if number else "th", cell) for cell in row) + "</tr>"
        for number, row in enumerate(rows)
    )
    return '<div class="wide"><table>' + "\n".join(drawn) + "</table></div>"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"
