"""Independent work, through an executor. Dask is imported only when a cluster is named."""

from dreamlabel.cluster.connection import check_cluster, connected
from dreamlabel.cluster.flow import as_finished, in_order

__all__ = ["as_finished", "check_cluster", "connected", "in_order"]
