"""A private folder for work under way. It lies beside the results, so that a rename puts one in place."""

import shutil
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock

from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import explain

_PREFIX, _LOCK = ".dreamlabel-work-", "lock"


class Scratch:
    """It is made when first needed. What a killed server left goes when the next one starts."""

    def __init__(self, beside: Path) -> None:
        self._beside, self._turn = beside, threading.Lock()
        self._held: FileLock | None = None
        for lock in beside.glob(f"{_PREFIX}*/{_LOCK}"):
            with suppress(OSError):  # a Timeout is one: another server is at work there
                FileLock(lock).acquire(blocking=False).lock.release()
                shutil.rmtree(lock.parent)

    def new_folder(self) -> Path:
        try:
            with self._turn:
                if self._held is None:
                    lock = FileLock(
                        Path(mkdtemp(prefix=_PREFIX, dir=self._beside), _LOCK), thread_local=False
                    )
                    lock.acquire()
                    self._held = lock
                return Path(mkdtemp(dir=Path(self._held.lock_file).parent))
        except OSError as error:
            raise DreamlabelError(f"{self._beside}: cannot be written: {explain(error)}") from error

    def close(self) -> None:
        if self._held is not None:
            self._held.release()
            shutil.rmtree(Path(self._held.lock_file).parent, ignore_errors=True)
