"""What a user hands to a project, as records."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.core.layout import Layout
from dreamlabel.formats import Reading, ReadOptions, read, read_objects
from dreamlabel.formats.base import Notes
from dreamlabel.store.store import Store


def read_source(
    store: Store, source: Any, options: dict[str, Any], *, needs_text: bool = True, notes: Notes | None = None
) -> tuple[Path | None, Reading]:
    task, given = store.task.name, ReadOptions(**options)
    known = store.settings.labels + [old for old, _ in store.label_changes.former_names()]
    context: dict[str, Any] = {"known_labels": known, "needs_text": needs_text}
    if isinstance(source, PathLike):
        file = Path(source)
        return file, read(file, task, given, notes=notes, earlier=store.imports.layouts(), **context)
    if isinstance(source, str | bytes | dict) or not isinstance(source, Iterable):
        raise DreamlabelError(
            f"add takes a list of texts, or a pathlib.Path for a file, not {shorten(source)}."
        )
    return None, read_objects(source, task, given, earlier=store.imports.layouts(), **context)


def layouts_in(folder: Path) -> list[Layout]:
    with Store.open(folder) as store:
        return store.imports.layouts()
