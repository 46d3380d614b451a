"""Files that come from the page. They go to disk as they arrive, within the limits of what can be read."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.core.files import explain
from dreamlabel.formats import folder as folders
from dreamlabel.formats.streams.source import check_size
from dreamlabel.serving.scratch import Scratch

MOST_UPLOADS = 8  # a tab that crashes never says that its upload can go


class Arrival:
    """One file, while it comes in."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self._name, self._file = name, file

    def write(self, chunk: bytes) -> None:
        with located(self._name):
            check_size(self._file.tell() + len(chunk))
        self._file.write(chunk)


class Upload:
    """What was dropped on the page at one time: files, or folders of them."""

    def __init__(self, folder: Path, count: int) -> None:
        self.folder, self._count = folder.resolve(), count
        self._begun = self._whole = 0

    @contextmanager
    def receive(self, name: str) -> Iterator[Arrival]:
        """`name` has a slash after each folder."""
        if self._begun == self._count:
            raise DreamlabelError(f"this upload was to have {self._count:,} files, and has them.")
        self._begun += 1
        try:
            if "\0" in name or self.folder not in (path := (self.folder / name).resolve()).parents:
                raise DreamlabelError(f"{shorten(name)} is no name for a file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                yield Arrival(name, file)
        except OSError as error:
            raise DreamlabelError(f"{shorten(name)} cannot be stored: {explain(error)}") from error
        self._whole += 1

    def sources(self) -> list[Path]:
        """As they would be named to a command."""
        if self._whole < self._count:
            raise DreamlabelError("the upload is not complete. Choose the file again.")
        return sorted(self.folder.iterdir())


class Uploads:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._uploads: dict[str, Upload] = {}

    def begin(self, count: int, name: str, size: int) -> str:
        """By its largest file, what is past a limit is refused before any is sent. Returns its id."""
        if count > folders.MOST_FILES:
            raise DreamlabelError(f"more than {folders.MOST_FILES:,} files, which is the limit. Use JSONL.")
        with located(name):
            check_size(size)
        for oldest in list(self._uploads)[: 1 - MOST_UPLOADS]:
            self.discard(oldest)
        self._uploads[id := token_hex(8)] = Upload(self._scratch.new_folder(), count)
        return id

    def __getitem__(self, id: str) -> Upload:
        if (upload := self._uploads.get(id)) is None:
            raise DreamlabelError("the server no longer has that upload. Choose the file again.")
        return upload

    def discard(self, id: str) -> None:
        if (upload := self._uploads.pop(id, None)) is not None:
            shutil.rmtree(upload.folder, ignore_errors=True)
