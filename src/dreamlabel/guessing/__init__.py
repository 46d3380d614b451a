"""Sources of guesses: annotators that are not people."""

DEFAULT_LIMIT = 200  # texts that a language model is asked about
