"""What a user hands to a project, as records."""

from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, shorten
from dreamlabel.formats import Reading, ReadOptions, read, read_objects
from dreamlabel.formats.base import Notes
from dreamlabel.store.store import Store


def read_source(
    store: Store, source: Any, options: dict[str, Any], *, needs_text: bool = True, notes: Notes | None = None
) -> tuple[Path | None, Reading]:
    task, given = store.task.name, ReadOptions(**options)
    if isinstance(source, PathLike):
        known = store.settings.labels + [old for old, _ in store.label_changes.former_names()]
        return Path(source), read(
            Path(source), task, given, known_labels=known, needs_text=needs_text, notes=notes
        )
    if isinstance(source, str | bytes | dict) or not isinstance(source, Iterable):
        raise DreamlabelError(
            f"add takes a list of texts, or a pathlib.Path for a file, not {shorten(source)}."
        )
    return None, read_objects(source, task, given, needs_text=needs_text)


def read_guesses(store: Store, source: Any, options: dict[str, Any]) -> tuple[Path | None, Reading]:
    """A file of guesses may have only ids and labels."""
    try:
        return read_source(store, source, options)
    except DreamlabelError as error:
        with suppress(DreamlabelError):
            return read_source(store, source, options, needs_text=False)
        raise error
