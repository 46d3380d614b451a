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


def test_compiled_code_is_kept_in_the_folder_that_numba_is_given(cache):
    assert [is_loaded_from_cache(), is_loaded_from_cache()] == [False, True]
    assert list(cache.rglob("*.nbc"))


def test_a_kernel_runs_where_no_folder_can_be_written(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "refused")

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert [is_loaded_from_cache(), is_loaded_from_cache()] == [False, False]
