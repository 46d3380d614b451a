"""A folder of text files: each file is one text."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dreamlabel.core.errors import DreamlabelError, located
from dreamlabel.formats.base import Found, Notes, Request
from dreamlabel.formats.streams.source import load_text
from dreamlabel.formats.tables.fields import PlacedFields, read_entries
from dreamlabel.formats.tables.values import plain

MOST_FILES = 1_000_000
_TEXTS = (".txt", ".text", ".md")


def files_in(folder: Path, notes: Notes) -> list[Path]:
    """The files at any depth, with 2.txt before 10.txt. Not hidden ones, nor links that lead away."""
    files, waiting, seen, root = [], [folder], 0, folder.resolve()
    while waiting:
        try:
            with os.scandir(here := waiting.pop()) as found:
                for entry in found:
                    if (seen := seen + 1) > MOST_FILES:
                        raise DreamlabelError(
                            f"{folder}: more than {MOST_FILES:,} files, which is the limit. Use JSONL."
                        )
                    path = here / entry.name
                    if entry.name.startswith((".", "~$")) or entry.name == "__MACOSX":
                        notes.count("Hidden files and folders, passed over", str(path))
                    elif entry.is_dir(follow_symlinks=False):
                        waiting.append(path)
                    elif entry.is_file() and (not entry.is_symlink() or path.resolve().is_relative_to(root)):
                        files.append(path)
                    else:
                        notes.count("Links that lead to no file in the folder, passed over", str(path))
        except OSError as error:
            raise DreamlabelError(f"{here}: cannot be read: {error.strerror or error}.") from None
    return sorted(files, key=lambda path: (re.sub("[0-9]+", lambda run: run[0].zfill(20), str(path)), path))


def holds(folder: Path, extension: str) -> bool:
    return any(path.suffix == extension for path in files_in(folder, Notes()))


def read(folder: Path, request: Request) -> Found:
    """A file's id is its path in the folder. The subfolder that holds it is its column `folder`."""
    files = files_in(folder, request.notes)
    texts = [path for path in files if path.suffix.lower() in _TEXTS]
    # Mail and news archives number their files, and give them no extension.
    bare = [path for path in files if not path.suffix]
    texts = bare if len(bare) > 2 * len(texts) and len(bare) > len(files) / 2 else texts
    if not texts:
        raise DreamlabelError(
            f"{folder}: the folder has no .txt or .md file. Name tables and other files one by one."
        )
    chosen = set(texts)
    for path in files:
        if path not in chosen:
            request.notes.count("Files that are not texts, passed over", str(path))
    has_subfolders = any(path.parent != folder for path in texts)
    request.notes.add("Folder: each file is one text, and its path is its id.")
    return read_entries(
        str(folder), _entries(folder, texts, has_subfolders, request), replace(request, earlier=())
    )


def _entries(
    folder: Path, files: Sequence[Path], has_subfolders: bool, request: Request
) -> Iterator[PlacedFields]:
    for path in files:
        inner = path.relative_to(folder)
        with located(str(path)):
            fields = {"id": plain(inner.as_posix())}
        fields["text"] = load_text(path, request.options.encoding, request.notes)
        yield str(path), fields | ({"folder": inner.parent.name} if has_subfolders else {})
