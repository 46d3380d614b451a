"""CoNLL columns: a token a line, and a blank line after each sentence."""

from dreamlabel.formats.conll.reader import read, recognises
from dreamlabel.formats.conll.writer import write

__all__ = ["read", "recognises", "write"]
