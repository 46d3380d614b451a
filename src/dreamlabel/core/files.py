"""Writing that leaves either the whole result or nothing."""

import errno
import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import current_thread, main_thread

from dreamlabel.core.errors import DreamlabelError

_DRAFTS = ".dreamlabel-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def staged(target: Path, *, is_private: bool = False) -> Iterator[Path]:
    """A path beside `target` to write to. If the block succeeds it replaces `target`, and takes its mode."""
    new_folders: list[Path] = []
    try:
        final = target.resolve()
        new_folders = [folder for folder in final.parents if not folder.exists()]
        final.parent.mkdir(0o700 if is_private else 0o777, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=final.parent, prefix=_DRAFTS) as scratch:
            draft = Path(scratch) / final.name
            yield draft
            if draft.is_file():
                with draft.open("r+b") as file:  # or a power cut could leave the name without the contents
                    os.fsync(file.fileno())
            if is_private:
                draft.chmod(0o600)
            elif final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    except OSError as error:
        raise DreamlabelError(f"{target}: cannot be written: {explain(error)}") from error
    finally:
        for folder in new_folders:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Ctrl-C takes effect after the block, so that files which belong together are all replaced."""
    if current_thread() is not main_thread():  # which alone gets signals
        yield
        return
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def check_place(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse now a place that could not, or should not, be written after the work."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and any(other.exists() and target.samefile(other) for other in inputs):
            raise DreamlabelError(f"{path} is one of the inputs. Name another place to write.")
        nearest = next(place for place in (target, *target.parents) if place.exists())
    except OSError as error:
        raise DreamlabelError(f"{path}: cannot be written: {explain(error)}") from error
    if nearest != target and not nearest.is_dir():
        raise DreamlabelError(f"{path}: cannot be written, since {nearest} is not a folder.")
    if not os.access(folder := nearest if nearest.is_dir() else nearest.parent, os.W_OK | os.X_OK):
        raise DreamlabelError(f"{path}: cannot be written, since {folder} is read-only.")


def check_file_place(path: Path, what: str, inputs: Iterable[Path] = ()) -> None:
    check_place(path, inputs)
    if path.exists() and not path.is_file():
        raise DreamlabelError(f"{path}: this is a folder or a device. Name a file for the {what}.")
    try:  # permissions do not show a full disk
        TemporaryDirectory(dir=next(folder for folder in path.resolve().parents if folder.exists())).cleanup()
    except OSError as error:
        raise DreamlabelError(f"{path}: cannot be written: {explain(error)}") from error


def is_vacant(folder: Path) -> bool:
    """Whether it is new or empty. The drafts that a killed process left do not count."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name.startswith(_DRAFTS) for path in folder.iterdir())


def explain(error: OSError) -> str:
    """The end of a message."""
    if error.errno in _NO_ROOM:
        return f"{os.strerror(error.errno)}. Make room on the disk, and try again."
    return f"{error.strerror or error}."
