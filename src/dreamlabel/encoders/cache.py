"""Vectors kept on disk, shared by all of a user's projects. Losing them costs only time."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from safetensors.numpy import load, save

from dreamlabel.core.chunks import chunks
from dreamlabel.core.errors import DreamlabelError
from dreamlabel.core.files import explain, staged
from dreamlabel.core.items import Passage
from dreamlabel.core.progress import Progress, silent
from dreamlabel.core.ragged import Ragged
from dreamlabel.encoders.base import CHUNK_PASSAGES, Encoder, encode_in_chunks
from dreamlabel.encoders.joined import each_part
from dreamlabel.encoders.pretrained import PretrainedEncoder, is_float32_only

FORMAT = 1  # raise it when the table changes, or the way a pretrained model's vectors are made
LOCK_PATIENCE = 10  # seconds
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, checksum INTEGER, data BLOB)"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# SQLite's complaint about a damaged schema quotes the damage, which Python may fail to decode.
_FAULTS = (OSError, sqlite3.Error, UnicodeDecodeError)


def cached(encoder: Encoder) -> Encoder:
    """The same encoder behind the cache. Hashing or looking up a word is quicker than the disk."""
    return each_part(encoder, lambda part: CachedEncoder(part) if _is_worth_keeping(part) else part)


def _is_worth_keeping(encoder: Encoder) -> bool:
    return isinstance(encoder, PretrainedEncoder) and not encoder.shifts


def cached_arrays(key: object, make: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """What `make` returns, kept in a file of its own behind a checksum."""
    path = cache_folder() / f"table-{_digest(FORMAT, key).hex()}"
    with suppress(OSError), path.open("rb", buffering=0) as file:
        checksum, content = file.read(4), file.read()
        if content and checksum == zlib.crc32(content).to_bytes(4):
            return load(content)
    arrays = make()
    content = save(arrays)
    with suppress(OSError, DreamlabelError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with staged(path) as draft, draft.open("wb") as file:
            file.writelines([zlib.crc32(content).to_bytes(4), content])
    return arrays


class CachedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self.name, self.revision = encoder.name, encoder.revision
        self.by_word, self.flags = encoder.by_word, encoder.flags
        self._encoder, self._float32_only = encoder, is_float32_only(encoder)

    def encode(self, passages: Sequence[Passage], progress: Progress = silent) -> Ragged:
        return encode_in_chunks(self._encode_chunk, passages, self.by_word, progress)

    def missing(self, passages: Sequence[Passage]) -> list[Passage]:
        """Those that would have to be encoded, each once."""
        wanted = {self._key(passage): passage for passage in passages}
        for keys in chunks(list(wanted), CHUNK_PASSAGES, lambda _: 1):
            for key in _read(self._path, keys):
                del wanted[key]
        return list(wanted.values())

    def keep(self, passages: Sequence[Passage], vectors: Ragged) -> None:
        """Take in vectors that the same encoder made. Unlike `encode`, this says if they cannot be kept."""
        try:
            _write(self._path, {self._key(passage): vectors[index] for index, passage in enumerate(passages)})
        except _FAULTS as error:
            cause = explain(error) if isinstance(error, OSError) else f"{error}."
            raise DreamlabelError(
                f"{self._path.parent}: the vector cache cannot be written: {cause} "
                "Check that folder and its disk, or name another in DREAMLABEL_CACHE."
            ) from error

    @property
    def _path(self) -> Path:
        """Vectors of any precision stand in for each other, unless the user insists on float32."""
        forced = ["float32"] if self._float32_only else []
        name = _digest(FORMAT, self.name, self.revision, self.by_word, *forced).hex()
        return cache_folder() / f"vectors-{name}.sqlite"

    def _encode_chunk(self, passages: list[Passage]) -> list[np.ndarray]:
        keys = [self._key(passage) for passage in passages]
        wanted = dict(zip(keys, passages, strict=True))
        found = {
            key: values.reshape(len(wanted[key].words) if self.by_word else 1, -1)
            for key, values in _read(self._path, list(wanted)).items()
        }
        if missing := [key for key in wanted if key not in found]:
            vectors = self._encoder.encode([wanted[key] for key in missing])
            fresh = {key: vectors[index] for index, key in enumerate(missing)}
            with suppress(*_FAULTS):  # labelling goes on without a cache
                _write(self._path, fresh)
            found |= fresh
        return [found[key] for key in keys]

    def _key(self, passage: Passage) -> bytes:
        words = passage.words if self.by_word else ()
        return _digest(self.name, self.revision, self.by_word, passage.text, words)


def cache_folder() -> Path:
    return Path(os.environ.get("DREAMLABEL_CACHE") or user_cache_path("dreamlabel", appauthor=False))


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts, default=int).encode()).digest()[:16]


def _read(path: Path, keys: list[bytes]) -> dict[bytes, np.ndarray]:
    """SQLite does not notice damage inside a value, so each one has a checksum."""
    found = {}
    with suppress(*_FAULTS), _opened(path) as database:
        query = f"SELECT key, checksum, data FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
        for key, checksum, data in database.execute(query, keys):
            if key in keys and isinstance(data, bytes) and checksum == zlib.crc32(key + data):
                found[key] = np.frombuffer(data, np.float16)
    return found


def _write(path: Path, vectors: dict[bytes, np.ndarray]) -> None:
    blobs = {key: values.tobytes() for key, values in vectors.items() if values.size}
    rows = [(key, zlib.crc32(key + data), data) for key, data in blobs.items()]
    with _opened(path) as database, database:
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection for one step, so that threads, forks and a deleted file need no care."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_PATIENCE)) as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(_SCHEMA)
            yield database
    except _FAULTS as error:
        if isinstance(error, UnicodeDecodeError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            path.unlink(missing_ok=True)
        raise
