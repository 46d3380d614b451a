"""CoNLL columns: a token a line, and a blank line after each sentence."""

from dreamlabel.formats.conll.reader import is_table, read, recognises
from dreamlabel.formats.conll.writer import write

__all__ = ["is_table", "read", "recognises", "write"]
