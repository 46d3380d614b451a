"""Rules that pick the next questions."""
