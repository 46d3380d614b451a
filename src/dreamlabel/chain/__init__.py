"""Lattices and generative chain models on arrays. They know nothing of text."""
