"""How the lattice kernels are compiled."""

from numba import njit

# Fused multiply-add only: the other fast-math flags assume that no score is infinite.
# Numba's cache notices changes to one file at a time, so a kernel calls only kernels of its own file.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
