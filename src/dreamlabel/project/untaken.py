"""Annotations that another tool sent only once, and that the project could not take whole.

Each is a file that `add` reads. It is not in the store, since a busy or damaged store may be the cause.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from dreamlabel.core.files import staged
from dreamlabel.store.folder import UNTAKEN

WAY_OUT = (
    "Put the cause right. Then update the annotation in Label Studio, or give its file to `dreamlabel add` "
    "and delete it."
)


class Untaken:
    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / UNTAKEN

    def keep(self, key: str, task: dict[str, Any], reason: str) -> Path:
        """`task` is in Label Studio's format. It replaces the annotation's earlier version."""
        with staged(file := self._file(key), is_private=True) as draft:
            draft.write_text(json.dumps({"meta": {"reason": reason}} | task, ensure_ascii=False), "utf-8")
        return file

    def forget(self, key: str) -> None:
        self._file(key).unlink(missing_ok=True)

    def reasons(self) -> dict[str, str]:
        """By file."""
        return {str(file): _reason(file) for file in sorted(self._folder.glob("*.json"))}

    def _file(self, key: str) -> Path:
        return self._folder / f"{key.replace('/', '-')}.json"


def _reason(file: Path) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):  # the owner may have edited it
        return str(json.loads(file.read_bytes())["meta"]["reason"])
    return "its file no longer says why."
