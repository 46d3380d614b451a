"""Files to items and back. Each format has a module, and a line in `registry`."""

from dreamlabel.core.read_options import ReadOptions
from dreamlabel.formats.base import Reading, Record, Row, Written
from dreamlabel.formats.reading import read, read_objects
from dreamlabel.formats.registry import FORMATS
from dreamlabel.formats.writing import write

__all__ = ["FORMATS", "ReadOptions", "Reading", "Record", "Row", "Written", "read", "read_objects", "write"]
