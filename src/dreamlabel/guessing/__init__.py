"""Sources of guesses: annotators that are not people."""
