"""A later file is read as a project's own files were, wherever the user does not say otherwise."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.layout import Layout
from dreamlabel.core.read_options import ReadOptions, is_none
from dreamlabel.formats.base import Request
from dreamlabel.formats.tables.names import is_own, named, simplified

_WHY = "as in the project's own file"
_OF_LABELS = ("label_separator", "label_names")


def recalled(names: Collection[str], request: Request, *, has_header: bool) -> Request:
    """With the options of the earlier file that is most like one with these columns."""
    layouts = [layout for layout in reversed(request.earlier) if layout.text]
    if not layouts or not names or is_own(names):
        return request
    spelt, options = {simplified(name): name for name in names}, request.options

    def found(columns: Sequence[str]) -> tuple[str, ...]:
        here = [name if name in names else spelt.get(simplified(name) or "?", "") for name in columns]
        return tuple(here) if all(here) else ()

    def is_same(layout: Layout) -> bool:
        return set(map(simplified, layout.columns)) == spelt.keys()

    def likeness(layout: Layout) -> tuple[float, ...]:
        """One odd file that was added later does not change how the rest are read."""
        theirs = set(map(simplified, layout.columns))
        if is_same(layout) or not found(layout.text):
            return 2 * is_same(layout), len(theirs & spelt.keys()) / len(theirs | spelt.keys())
        return 1, len(layout.text), layouts.index(layout)

    best = max(layouts, key=likeness)
    given, taken = best.given, dict[str, Any]()
    is_chosen = "text" in given or len(best.text) > 1
    if not options.text:
        if (text := found(best.text)) and (is_chosen or (has_header and "text" not in spelt)):
            taken["text"] = text
        elif is_chosen and request.needs_text and (has_header or len(names) > 1):
            _refuse_unless_plain(names, best, [name for name in best.text if not found([name])])
    if options.id is None and "id" in given and best.id:
        if ids := found(best.id):
            taken["id"] = ids[0]
        elif "id" not in spelt:
            request.notes.add(f"Ids: none, since there is no {shorten(best.id[0])} (--id names another).")
    is_relabelled = named(names, "label", "labels") and not named(best.columns, "label", "labels")
    is_known = given.keys() & {"label", "label_columns"} or (is_same(best) and has_header)
    if is_known and not (options.label or options.labels or is_relabelled):
        if labels := found(best.label):
            taken["label"] = labels
        elif len(best.label) > 1 and (some := [name for name in best.label if found([name])]):
            lacking = [name for name in best.label if name not in some]
            raise DreamlabelError(
                f"the project's labels came from the columns {_listed(best.label)}, but this file lacks "
                f"{_listed(lacking)}. Name its own with --label, or use --label none."
            )
    if found(best.text):
        taken |= {name: given[name] for name in _OF_LABELS if name in given and not getattr(options, name)}
        if not options.sentence and (key := given.get("sentence")) and (is_none(key) or found([key])):
            taken["sentence"] = key
        request.notes.layout.given = given | request.notes.layout.given
    reasons = {**dict.fromkeys(taken, _WHY), **request.reasons}
    return replace(request, options=replace(options, **taken), reasons=reasons)


def hints(request: Request) -> ReadOptions:
    """The options, with the earlier files' columns among those by which a header is known."""
    earlier = (name for layout in request.earlier for name in (*layout.text, *layout.id, *layout.label))
    return replace(request.options, text=(*request.options.text, *earlier))


def _refuse_unless_plain(names: Collection[str], earlier: Layout, lacking: list[str]) -> None:
    """A column called text can stand for one other, but not for several."""
    if len(earlier.text) == 1 and named(names, "text") and not named(earlier.columns, "text"):
        return
    example = shlex.quote(named(names, "text", *map(simplified, earlier.text)) or "COLUMN")
    raise DreamlabelError(
        f"the project's texts came from {_listed(earlier.text)}, but this file lacks {_listed(lacking)}. "
        f"It has {shorten(list(names), 200)}. To read it all the same, name its own, as in --text {example}."
    )


def _listed(names: Sequence[str]) -> str:
    return " and ".join(map(shorten, names))
