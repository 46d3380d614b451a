import errno

import pytest
from numba import config
from numba.core import caching

from dreamlabel.chain.kernel import kernel


def double(number):
    return 2 * number


def is_loaded_from_cache():
    compiled = kernel(double)
    assert compiled(4) == 8
    return bool(compiled.stats.cache_hits)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_is_written_again(cache, pattern):
    assert [is_loaded_from_cache(), is_loaded_from_cache()] == [False, True]
    [file] = cache.rglob(pattern)
    file.write_bytes(file.read_bytes()[:50])
    assert [is_loaded_from_cache(), is_loaded_from_cache()] == [False, True]


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [
        (caching._CacheLocator, "ensure_cache_path", errno.EROFS),
        (caching.IndexDataCacheFile, "_open_for_write", errno.ENOSPC),
    ],
)
def test_a_kernel_runs_where_no_cache_can_be_written(owner, method, code, monkeypatch):
    def refuse(*_):
        raise OSError(code, "refused")

    monkeypatch.setattr(owner, method, refuse)
    assert [is_loaded_from_cache(), is_loaded_from_cache()] == [False, False]
