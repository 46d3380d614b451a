"""Rows for Hugging Face's `datasets`: tokens with `ner_tags`, and in Parquet labels as a ClassLabel.

They are read as any other Parquet or JSONL.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dreamlabel.core.tasks import get_task
from dreamlabel.formats.base import Output, Row
from dreamlabel.formats.streams import json_text
from dreamlabel.formats.tables.fields import Fields
from dreamlabel.formats.tables.names import ANSWER_KEY
from dreamlabel.formats.tables.native import Spool, marks, spooled
from dreamlabel.formats.tables.parquet import write_spool
from dreamlabel.formats.tokens import split_at_edges, tags_for
from dreamlabel.formats.whole_rows import whole_rows


def write(path: Path, rows: Iterable[Row], output: Output) -> int:
    """JSONL has no place for the names of numbers, so there labels are strings."""
    kind, labels = get_task(output.task), dict.fromkeys(output.labels)
    key = "ner_tags" if output.task == "spans" else ANSWER_KEY[output.task]

    def shape(row: Row) -> Fields:
        fields: Fields = {"id": row.item.id, "text": row.item.text, key: row.value}
        if row.value is not None:
            labels.update(dict.fromkeys(sorted(kind.labels_in(row.value))))
        if kind.by_word:
            words = split_at_edges(row.item, row.value or [], output)
            fields["tokens"] = [row.item.text[start:end] for start, end in words]
            fields[key] = None if row.value is None else tags_for(words, row.value, output)
        return fields | marks(row)

    with spooled(whole_rows(rows, output), output, shape, key) as spool:
        if path.suffix.lower() not in (".jsonl", ".json"):
            names = kind.states(list(labels)) if output.task == "spans" else list(labels)
            return _write_numbered(path, spool, key, names)
        with path.open("w", encoding="utf-8", newline="") as stream:
            # datasets takes its columns from the first lines, so each line has them all.
            return json_text.write_lines(stream, (dict.fromkeys(spool.names) | row for row in spool))


def _write_numbered(path: Path, spool: Spool, key: str, names: list[str]) -> int:
    import pyarrow as pa

    numbers = {name: number for number, name in enumerate(names)}

    def numbered(value: Any) -> Any:
        return list(map(numbered, value)) if isinstance(value, list) else numbers.get(value)

    feature: Fields = {"_type": "ClassLabel", "names": names}
    kind = pa.int64()
    if key != "label":
        feature, kind = {"_type": "Sequence", "feature": feature}, pa.list_(kind)
    metadata = {"huggingface": json.dumps({"info": {"features": {key: feature}}})}
    rows = (row | {key: numbered(row[key])} for row in spool)
    return write_spool(path, spool, rows, {key: kind}, metadata)
