"""A row under the native names, as every format but CoNLL and text writes it."""

from dreamlabel.core.errors import shorten
from dreamlabel.core.items import Item
from dreamlabel.core.ranges import covers_text
from dreamlabel.core.tasks import get_task
from dreamlabel.core.words import words_of
from dreamlabel.formats import values
from dreamlabel.formats.base import Output, Row
from dreamlabel.formats.columns import ANSWER_KEY, simplified
from dreamlabel.formats.fields import Fields


def own_fields(row: Row, task: str) -> Fields:
    """A row under the native names, in their order. Spans are still tuples."""
    item, key, kind = row.item, ANSWER_KEY[task], get_task(task)
    fields: Fields = {"id": item.id, "text": item.text}
    if item.tokens is not None or task == "tags":
        fields["tokens"] = [item.text[start:end] for start, end in words_of(item)]
    guess = None if row.prediction is None else kind.public(row.prediction.value, item)
    if row.asked is not None:
        fields["suggestion"] = guess
        if kind.by_word and not covers_text(row.asked, item.text):
            fields["ranges"] = row.asked
            fields["asked"] = " … ".join(item.text[start:end] for start, end in row.asked)
        fields[key] = None
    elif row.answer is not None:
        fields[key] = kind.public(row.answer.value, item)
        # Tags say by themselves, with null, which words were not judged.
        if row.answer.ranges is not None and task == "spans":
            fields["ranges"] = row.answer.ranges
    else:
        fields[key] = guess
        if row.prediction is not None:
            fields |= {"confidence": values.plain(float(row.prediction.confidence)), "predicted": True}
    return fields


def other_fields(item: Item, own: Fields, output: Output) -> Fields:
    """The user's columns. One that would be taken for ours gets "original_" before its name."""
    reserved = {*own, "predicted", *(["ranges"] if get_task(output.task).by_word else [])}
    fields: Fields = {}
    for name, value in item.columns.items():
        new_name = name
        while simplified(new_name) in reserved or (new_name != name and new_name in item.columns):
            new_name = f"original_{new_name}"
        if new_name != name:
            output.notes.add(f"The column {shorten(name)} is written as {shorten(new_name)}.")
        fields[new_name] = value
    return fields
