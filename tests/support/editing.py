"""Editing a project's tables as a person would."""

import csv

from dreamlabel.formats.base import MARK


def rows_of(file):
    with file.open(newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def save(file, rows):
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader(), writer.writerows(rows)
    return file


def edit(file, changes, to=None, column="label"):
    """Type answers into the rows of these ids, and save the file, or a copy."""
    rows = [row | ({column: changes[row["id"]]} if row["id"] in changes else {}) for row in rows_of(file)]
    return save(to or file, rows)


def without_marks(file):
    """As the first release wrote it."""
    return save(file, [{name: cell for name, cell in row.items() if name != MARK} for row in rows_of(file)])


def values(project):
    return {id: answer.value for id, answer in project.answers().items()}


def opinions(project):
    return {each.id: [(one.annotator, one.value) for one in each.opinions] for each in project.disputes()}
