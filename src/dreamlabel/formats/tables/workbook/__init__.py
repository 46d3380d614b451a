"""Spreadsheets. xlsx, xls and ods are read, and xlsx is written."""

from dreamlabel.formats.tables.workbook.reader import read
from dreamlabel.formats.tables.workbook.writer import write

__all__ = ["read", "write"]
