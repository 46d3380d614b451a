"""Writing that leaves either the whole result or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dreamlabel.core.errors import DreamlabelError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path beside `target` to write to. It replaces `target` if the block succeeds."""
    new_folders: list[Path] = []
    try:
        final = target.resolve()
        new_folders = [folder for folder in final.parents if not folder.exists()]
        final.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=final.parent, prefix=".dreamlabel-") as scratch:
            draft = Path(scratch) / final.name
            yield draft
            draft.replace(final)
    except OSError as error:
        raise DreamlabelError(f"{target}: cannot be written: {error.strerror or error}.") from error
    finally:
        for folder in new_folders:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()
