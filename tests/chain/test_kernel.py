from numba.core import caching

from dreamlabel.chain.kernel import kernel


def double(number):
    return 2 * number


def test_a_kernel_compiles_where_no_cache_can_be_written(monkeypatch):
    def refuse(self):
        raise PermissionError

    assert kernel(double).stats.cache_path is not None
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    uncached = kernel(double)
    assert (uncached(4), uncached.stats.cache_path) == (8, None)
