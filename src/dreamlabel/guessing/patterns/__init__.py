"""Keywords, name lists and spaCy's pattern files, as a source of guesses that can run on any text."""

from dreamlabel.guessing.patterns.guesser import Patterns

__all__ = ["Patterns"]
