import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from dreamlabel import DreamlabelError, Project
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cache, load_encoder
from dreamlabel.encoders.cache import CachedEncoder


class Counting:
    """The offline vectors, and how many were made."""

    def __init__(self, name="counting", revision="1", by_word=True, stop_after=None):
        self._inner = load_encoder("offline", by_word=by_word)
        self.name, self.revision, self.by_word, self.flags = name, revision, by_word, self._inner.flags
        self.count, self._stop_after = 0, stop_after

    def encode(self, passages):
        if self.count == self._stop_after:
            raise KeyboardInterrupt
        self.count += len(passages)
        return self._inner.encode(passages)


def cost(given, **settings):
    """How many passages had to be encoded. The vectors must equal fresh ones."""
    encoder = Counting(**settings)
    vectors, fresh = CachedEncoder(encoder).encode(given), Counting(**settings).encode(given)
    assert np.array_equal(vectors.values, fresh.values) and np.array_equal(vectors.offsets, fresh.offsets)
    return encoder.count


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMLABEL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def given(passages):
    return passages(*(f"secret {number}" for number in range(20)))


def test_each_text_is_encoded_once_and_never_stored(given, folder):
    assert cost(given[:5] * 2) == 5
    assert cost(given[::-1]) == 15
    assert cost(given) == 0
    [file] = folder.iterdir()
    assert b"secret" not in file.read_bytes()


@pytest.mark.parametrize("fill", [cost, lambda _: cache.cached_arrays("key", lambda: {"table": np.ones(1)})])
def test_only_its_owner_may_enter_the_folder(fill, given, folder):
    fill(given)
    assert folder.stat().st_mode & 0o777 == 0o700


def test_the_key_holds_all_that_shapes_a_vector():
    passage = Passage("ab c", ((0, 2), (3, 4)))
    assert cost([passage]) == 1
    assert cost([Passage(passage.text, passage.words, start=9)]) == 0
    assert cost([Passage("ab c", ((0, 1), (1, 4))), Passage("Ab c", passage.words)]) == 2
    for change in {"name": "other"}, {"revision": "2"}, {"by_word": False}:
        assert cost([passage], **change) == 1


def test_an_interruption_keeps_finished_chunks(passages):
    given = passages(*map(str, range(600)))
    with pytest.raises(KeyboardInterrupt):
        cost(given, stop_after=512)
    assert cost(given) == 88


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"not a database" * 1000,
        lambda data: data[:4096] + bytes(len(data) - 4096),
        lambda data: data.replace(np.float16(-0.5).tobytes(), np.float16(7).tobytes()),
        lambda data: data.replace(b"checksum", b"nonsense"),
        lambda data: data.replace(b"TABLE", b"\xffABLE"),
    ],
)
def test_a_damaged_cache_is_rebuilt(damage, given, folder):
    cost(given)
    [file] = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert cost(given) > 0
    assert cost(given) == 0


def test_the_cache_can_be_deleted_while_in_use(given, folder):
    inner = Counting()
    encoder = CachedEncoder(inner)
    encoder.encode(given)
    shutil.rmtree(folder)
    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(encoder.encode, given).result()
    encoder.encode(given)
    assert inner.count == 40


def test_an_unwritable_cache_does_not_stop_encoding(given, folder):
    folder.write_text("a file where the folder should be")
    assert cost(given) == cost(given) == 20


@pytest.mark.parametrize(
    ("fault", "cause"), [("file", "File exists"), ("query_only", "readonly"), ("max_page_count", "full")]
)
def test_encoding_ahead_says_when_nothing_can_be_kept(fault, cause, bert, folder, tmp_path, monkeypatch):
    connect = sqlite3.connect

    def hampered(path, *arguments, **options):
        database = connect(path, *arguments, **options)
        if str(folder) in str(path):
            database.execute(f"PRAGMA {fault} = 1")
        return database

    with Project.create(
        tmp_path / "project", labels=["a", "b"], encoder=str(bert), strategy="coverage"
    ) as project:
        project.add(["one", "two"])
        if fault == "file":
            folder.write_text("where the folder should be")
        else:
            monkeypatch.setattr(sqlite3, "connect", hampered)
        with pytest.raises(DreamlabelError, match=f"cache cannot be written: .*{cause}.*DREAMLABEL_CACHE"):
            project.encode()
        assert not project._store.settings.encoded
        assert len(project.ask(2)) == 2


def test_a_locked_cache_is_passed_by_and_left_whole(given, folder, monkeypatch):
    monkeypatch.setattr(cache, "LOCK_PATIENCE", 0.01)
    cost(given)
    with closing(sqlite3.connect(next(folder.iterdir()))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert cost(given) == 20
    assert cost(given) == 0


def test_processes_fill_one_cache_at_once(python):
    code = """
import sys
from dreamlabel.core.items import Passage
from dreamlabel.encoders import cache, load_encoder
encoder = cache.CachedEncoder(load_encoder("offline", by_word=False))
for start in range(int(sys.argv[1]), 600, 15):
    encoder.encode([Passage(str(number)) for number in range(start, start + 10)])
"""
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda first: python(code, first), [0, 5, 10]))
    assert cost([Passage(str(number)) for number in range(600)], name="offline", by_word=False) == 0
