"""A Parquet file. Nested fields become columns, by the rule for JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from quantlab.errors import InputError
from quantlab.readers import limits
from quantlab.readers.containers.nested import flatten
from quantlab.readers.tables import SAMPLE, Scan, typed
from quantlab.texts import from_arrow

_BATCH = 2**20


def read_parquet(source: Path | bytes, scan: Scan) -> Iterator[pd.DataFrame]:
    """Only the columns that are needed are read. Bytes in memory are held to the limits on uploads."""
    try:
        with pa.BufferReader(source) if isinstance(source, bytes) else pa.OSFile(str(source)) as stream:
            about = pq.read_metadata(stream)
            limits.at_most(about.num_columns, limits.MAX_COLUMNS, "columns")
            if isinstance(source, bytes):
                limits.at_most(
                    about.num_columns * about.num_rows, limits.MAX_CELLS, "cells", limits.STREAM_IT
                )
                size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
                limits.at_most_bytes(size, limits.MAX_UNPACKED_BYTES, "Unpacked, the file")
            paths = [column.path for column in about.schema if not column.max_repetition_level]
            # Text stays in its dictionary, where a long value that is repeated takes no more room.
            file = pq.ParquetFile(stream, read_dictionary=paths, buffer_size=2**20, pre_buffer=False)
            names = scan.names and _fields(file.schema_arrow, scan.names)
            size, held = _BATCH if names else SAMPLE + 1, []
            for batch in file.iter_batches(size, columns=names, use_threads=False):
                held.append(batch)  # A batch ends with its row group, and small ones are slow to condense.
                scan.done += len(batch) / about.num_rows
                if sum(map(len, held)) >= size:
                    yield frame_of(pa.Table.from_batches(held))
                    held = []
            if held or not about.num_rows:
                yield frame_of(pa.Table.from_batches(held) if held else file.schema_arrow.empty_table())
    except (pa.ArrowException, OSError, UnicodeError, OverflowError):
        name = "This Parquet file" if isinstance(source, bytes) else source
        raise InputError(f"{name} is damaged or cut short.") from None


def _fields(schema: Any, names: Sequence[str]) -> list[str]:
    """The fields that may hold the columns `names`. Columns that come from a list need not start with its name."""
    own = [
        field for field in schema.names if any(f"{name}.".startswith(f"{field.strip()}.") for name in names)
    ]
    return own if len(own) == len(names) else [f.name for f in schema if f.name in own or f.type.num_fields]


def frame_of(table: Any) -> pd.DataFrame:
    """An Arrow table, with its nested fields as columns."""
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    lists = [field.name for field in table.schema if field.type.num_fields]
    plain = table.drop_columns(lists)
    plain = pa.table([_exact(column) for column in plain.columns], names=plain.column_names)
    frame = typed(from_arrow(plain, date_as_object=False, split_blocks=True, use_threads=False))
    return typed(pd.concat([frame, flatten(table.select(lists).to_pylist())], axis=1)) if lists else frame


def _exact(column: Any) -> Any:
    """Whole numbers with gaps become floats in pandas, which would merge long ids. Those become text."""
    if column.null_count and column.type in (pa.int64(), pa.uint64()) and column.null_count < len(column):
        ends = pc.min_max(column).as_py().values()
        return column.cast(pa.string()) if max(map(abs, ends)) >= 2**53 else column
    return column.dictionary_encode() if column.null_count and pa.types.is_boolean(column.type) else column
