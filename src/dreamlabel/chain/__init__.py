"""Lattice kernels on arrays. They know nothing of text."""
