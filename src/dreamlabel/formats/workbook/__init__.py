"""Spreadsheets. xlsx, xls and ods are read, and xlsx is written."""

from dreamlabel.formats.workbook.reader import read
from dreamlabel.formats.workbook.writer import write

__all__ = ["read", "write"]
