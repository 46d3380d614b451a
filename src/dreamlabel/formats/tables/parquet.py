"""Parquet, read and written in batches. Hugging Face keeps the names of numbered labels in its metadata."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from dreamlabel.core.errors import DreamlabelError, located, shorten
from dreamlabel.formats.base import Found, Notes, Output, Request, Row
from dreamlabel.formats.streams import json_text, source
from dreamlabel.formats.streams.json_text import DEEPEST, TOO_DEEP
from dreamlabel.formats.tables.columns import check_width
from dreamlabel.formats.tables.fields import Fields, PlacedFields, read_entries
from dreamlabel.formats.tables.names import ANSWER_KEY, SURE
from dreamlabel.formats.tables.native import Spool, own_objects, spooled
from dreamlabel.formats.tables.table import distinct_names
from dreamlabel.formats.tables.values import plain

MAGIC = b"PAR1"
_BATCH_ROWS = 4096
_GROUP_CHARACTERS = 32 * 1024**2
_AS_JSON = {b"content": b"json"}  # marks a column whose values have no one type


def read(path: Path, request: Request) -> Found:
    return read_entries(path.name, _entries(path, request.notes), request)


def write(path: Path, rows: Iterable[Row], output: Output) -> int:
    import pyarrow as pa

    key = ANSWER_KEY[output.task]
    with spooled(rows, output, partial(own_objects, task=output.task), key) as spool:
        span = {"start": pa.int64(), "end": pa.int64(), "label": pa.string()}
        span |= {"confidence": pa.float64()} if "confidence" in spool.own else {}
        span |= {SURE: pa.bool_()} if SURE in spool.own else {}
        types = {"classify": pa.string(), "spans": pa.list_(pa.struct(span))}
        answer = types.get(output.task, pa.list_(pa.string()))
        return write_spool(path, spool, spool, {key: answer, "suggestion": answer})


def write_spool(
    path: Path,
    spool: Spool,
    rows: Iterable[Fields],
    answer_types: Mapping[str, Any],
    metadata: Mapping[str, str] | None = None,
) -> int:
    """`rows` are the spool's, with their answers in the given types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {"tokens": pa.list_(pa.string()), "ranges": pa.list_(pa.list_(pa.int64())), **answer_types}
    types |= {"confidence": pa.float64(), SURE: pa.bool_(), "predicted": pa.bool_()}
    types |= dict.fromkeys(spool.flags, pa.int64())
    others = _column_types(spool)
    as_json = [name for name, kind in others.items() if kind is None]
    schema = pa.schema(
        [pa.field(name, types.get(name, pa.string())) for name in spool.own]
        + [
            pa.field(name, kind or pa.string(), metadata=None if kind else _AS_JSON)
            for name, kind in others.items()
        ],
        metadata,
    )
    group: list[Fields] = []
    size = 0
    with pq.ParquetWriter(path, schema) as writer:
        for number, row in enumerate(rows, 1):
            group.append(row | {name: json_text.one_line(row[name]) for name in as_json if name in row})
            size += len(row["text"]) + 500
            if size > _GROUP_CHARACTERS or number == spool.count:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
    return spool.count


def _column_types(spool: Spool) -> dict[str, Any]:
    """The Arrow type of each of the user's columns; None for one that only JSON can hold exactly."""
    import pyarrow as pa

    kinds: dict[str, set[type]] = {name: set() for name in spool.others.values()}
    for row in spool if kinds else ():
        for name in row.keys() & kinds.keys():
            value = row[name]
            is_odd = (type(value) is int and abs(value) >= 2**63) or (
                type(value) is list and not all(type(inner) is str for inner in value)
            )
            if value is not None:
                kinds[name].add(object if is_odd else type(value))
    types = {
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        bool: pa.bool_(),
        list: pa.list_(pa.string()),
    }
    return {name: None if len(seen) > 1 else types.get(next(iter(seen), str)) for name, seen in kinds.items()}


@contextmanager
def _reading(name: str) -> Iterator[None]:
    import pyarrow as pa

    with located(name):
        try:
            yield
        except DreamlabelError:
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise DreamlabelError(f"not a whole Parquet file ({shorten(str(error), 200)}).") from None


def _entries(path: Path, notes: Notes) -> Iterator[PlacedFields]:
    with _reading(path.name):
        file, batch_size = _opened(path)
    numbers = count(1)
    with file:
        with _reading(path.name):
            schema = file.schema_arrow
            names, classes = distinct_names(schema.names, notes), _class_names(schema.metadata or {})
            batches = file.iter_batches(batch_size)
        # pandas stores an index that has no name.
        kept = [(at, name) for at, name in enumerate(names) if not name.startswith("__index_level_")]
        as_json = {name for at, name in kept if schema.field(at).metadata == _AS_JSON}
        while True:
            with _reading(path.name):
                if (batch := next(batches, None)) is None:
                    return
                columns = {name: _values(batch.column(at)) for at, name in kept}
            for index in range(batch.num_rows):
                with located(place := f"{path.name}, row {next(numbers)}"):
                    fields = {name: _without_bytes(column[index], notes) for name, column in columns.items()}
                    fields |= {name: json_text.parse(str(fields[name])) for name in as_json if fields[name]}
                    fields |= {
                        name: _named(fields[name], classes[name]) for name in classes if name in fields
                    }
                    fields = plain(fields)
                yield place, fields


def _opened(path: Path) -> tuple[Any, int]:
    """The file, known to unpack within the limit, and how many of its rows may be taken at once."""
    import pyarrow.parquet as pq

    about = pq.read_metadata(path)
    leaves = [about.schema.column(at) for at in range(about.num_columns)]
    check_width(len(leaves))
    if any(leaf.max_definition_level > 2 * DEEPEST for leaf in leaves):
        raise DreamlabelError(TOO_DEEP)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    sizes = [abs(group.total_byte_size) + 4 * abs(group.num_rows) * len(leaves) for group in groups]
    source.check_size(sum(sizes))
    lists = [at for at, leaf in enumerate(leaves) if leaf.max_repetition_level]
    if lists:
        with pq.ParquetFile(path) as file:
            # This reports damage, whereas asking about a damaged column ends the process.
            file.scan_contents()
        source.check_size(sum(4 * group.column(at).num_values for group in groups for at in lists))
    # A repeated string is stored once, so only unpacking tells the size. No row is larger than its group,
    # except through a list of repeats, and those are kept as references until they have been measured.
    repeated = [leaves[at].path for at in lists if leaves[at].physical_type == "BYTE_ARRAY"]
    batch_size = max(1, min(_BATCH_ROWS, source.LARGEST_FILE // max([1, *sizes])))
    size = 0
    with pq.ParquetFile(path, read_dictionary=repeated) as file:
        for batch in file.iter_batches(batch_size):
            source.check_size(size := size + sum(map(_unpacked_size, batch.columns)))
    return pq.ParquetFile(path), batch_size


def _unpacked_size(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return _unpacked_size(array.storage)
    if pa.types.is_dictionary(kind) and not pa.types.is_primitive(kind.value_type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(kind):
        return sum(map(_unpacked_size, array.flatten()))
    return _unpacked_size(array.values) if pa.types.is_nested(kind) else int(array.nbytes)


def _values(array: Any) -> list[Any]:
    import pyarrow as pa

    # Python's own times have no nanoseconds, and no year past 9999.
    if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type) or pa.types.is_time(array.type):
        import pyarrow.compute as pc

        array = pc.replace_substring_regex(array.cast(pa.string()), r"\.0+(Z|[-+]\d+)?$", r"\1")
    return list(array.to_pylist())


def _without_bytes(value: Any, notes: Notes) -> Any:
    """Some writers store texts as bytes. Pictures and sounds cannot be kept."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            if b"\0" not in value:
                return value.decode()
        notes.count("Cells of binary data, read as empty")
        return None
    if isinstance(value, dict):
        return {key: _without_bytes(inner, notes) for key, inner in value.items()}
    return [_without_bytes(inner, notes) for inner in value] if isinstance(value, list | tuple) else value


def _class_names(metadata: Mapping[bytes, bytes]) -> dict[str, list[Any]]:
    """The names for each column that is a ClassLabel, or a list of them."""
    if b"huggingface" not in metadata:
        return {}
    found = {}
    try:
        for name, feature in json.loads(metadata[b"huggingface"])["info"]["features"].items():
            inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(inner, dict) and inner.get("_type") == "ClassLabel":
                found[name] = list(inner["names"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DreamlabelError("its Hugging Face metadata, which names the labels, is damaged.") from None
    return found


def _named(value: Any, names: list[Any]) -> Any:
    """A negative number stands for no label."""
    if isinstance(value, list):
        found = [_named(inner, names) for inner in value]
        return None if found and all(name is None for name in found) else found
    if type(value) is not int:
        return value
    if value >= len(names):
        raise DreamlabelError(f"the label {value} has no name, since the file names only {len(names)}.")
    return names[value] if value >= 0 else None
