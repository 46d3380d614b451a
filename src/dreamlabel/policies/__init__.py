"""Learned strategies, and the dreams that adapt them."""
