"""Writing that leaves either the whole result or nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dreamlabel.core.errors import DreamlabelError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path beside `target` to make a file or folder at. It replaces `target` if the block succeeds."""
    try:
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".dreamlabel-") as scratch:
            draft = Path(scratch) / target.name
            yield draft
            draft.replace(target)
    except OSError as error:
        raise DreamlabelError(f"{target}: cannot be written: {error.strerror or error}.") from error
