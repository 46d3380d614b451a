"""From an address to a cluster that is fit for work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dreamlabel.core.errors import DreamlabelError, shorten

if TYPE_CHECKING:
    from dreamlabel.cluster.executor import Cluster


@contextmanager
def connected(address: str | None) -> Iterator["Cluster | None"]:
    """None for no address. Leaving the block drops the work that waits, and all that the workers hold."""
    if address is None:
        yield None
        return
    if not isinstance(address, str) or not address.strip():
        raise DreamlabelError(
            f"a cluster is a Dask scheduler's address, such as tcp://HOST:8786, not {shorten(address)}."
        )
    try:
        from dreamlabel.cluster.executor import Cluster
    except ImportError as error:
        raise DreamlabelError(
            f"a cluster needs Dask ({error}). Install it with: pip install 'dreamlabel[dask]'"
        ) from None
    with Cluster(address) as cluster:
        yield cluster


def check_cluster(address: str | None) -> None:
    """Refuse an unfit cluster now, when other work comes before its own."""
    with connected(address):
        pass
