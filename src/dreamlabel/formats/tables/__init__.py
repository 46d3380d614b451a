"""Rows of named values, in whatever file, to records and back."""
