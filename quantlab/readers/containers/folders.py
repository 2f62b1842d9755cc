"""Several files as one table: a glob, or a folder of Parquet parts."""

import glob
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers.containers.statistical import optional
from quantlab.readers.tables import Scan

WILDCARD = re.compile(r"[*?\[]")


def parts_of(path: Path) -> tuple[Path, list[Path], int]:
    """The folder that `path` starts from, the files that make the table, and how many others match."""
    base = path if path.is_dir() else Path(*takewhile(lambda part: not WILDCARD.search(part), path.parts))
    pattern = f"{glob.escape(str(path))}/**/*.parquet" if path.is_dir() else str(path)
    found = sorted(Path(name) for name in glob.glob(pattern, recursive=True) if Path(name).is_file())  # noqa: PTH207
    # Spark and its kin keep unfinished parts, checksums and logs under names that start with an underscore.
    kept = [
        file
        for file in found
        if not any(name.startswith("_") and "=" not in name for name in file.relative_to(base).parts[:-1])
        and not file.name.startswith(("_SUCCESS", "_metadata", "_common_metadata", "_started", "_committed"))
    ]
    # A file that a link leads to as well counts once, under its own path.
    links_last = sorted(kept, key=lambda file: file.resolve() != base.resolve() / file.relative_to(base))
    kept = sorted({file.resolve(): file for file in reversed(links_last)}.values())
    for root in {folder for file in kept for folder in file.resolve().parents}:
        if (live := _live_parts(root)) is not None:
            kept = [file for file in kept if file.name in live or root not in file.resolve().parents]
    if not kept:
        raise InputError(
            f"{path} is a folder with no Parquet files." if path.is_dir() else f"No file matches {path}."
        )
    return base, kept, len(found) - len(kept)


def _live_parts(root: Path) -> set[str] | None:
    """The names of the files that hold the rows, if `root` keeps a log of them."""
    advice = "Export it as plain Parquet, or count it in its own engine with `tally`."
    if (root / ".hoodie").is_dir() or any(root.glob("metadata/*.metadata.json")):
        raise InputError(f"{root} is a Hudi or Iceberg table, which keeps dead parts. {advice}")
    if (root / "_spark_metadata").is_dir():
        logs = (log.read_text("utf-8", "replace") for log in root.glob("_spark_metadata/[0-9]*"))
        return {unquote(name) for log in logs for name in re.findall(r'"path" ?: ?"[^"]*/([^"/]*)"', log)}
    if not (root / "_delta_log").is_dir():
        return None
    delta = optional("deltalake", "delta", "a Delta table")
    try:
        table = delta.DeltaTable(root)
        renamed = table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none"
        if renamed or any(map(len, table.deletion_vectors())):
            raise InputError(
                f"{root} is a Delta table that maps its columns or marks rows as deleted. {advice}"
            )
        return {Path(unquote(uri)).name for uri in table.file_uris()}
    except (delta.exceptions.DeltaError, OSError):
        raise InputError(f"{root} is a Delta table whose log cannot be read. {advice}") from None


def _partition(folder: Path) -> dict[str, str | None]:
    """The columns that folders such as `topic=a` stand for. Their values stay text, so that 007 does."""
    from pyarrow import dataset  # Slow to import.

    schema = pa.schema({unquote(name.partition("=")[0]): pa.string() for name in folder.parts if "=" in name})
    return dict(dataset.get_partition_keys(dataset.HivePartitioning(schema).parse(f"{folder.as_posix()}/")))


def read_parts(
    base: Path, files: list[Path], dead: int, read: Callable[[Path, Scan], Iterator[pd.DataFrame]], scan: Scan
) -> Iterator[pd.DataFrame]:
    """One file after another. Partition folders below `base` are columns; those above it are not."""
    scan.said += [f"They come from {words.rows(len(files), 'file')}."] if len(files) > 1 else []
    scan.skipped[
        "file", "that the table does not hold: unfinished, replaced, linked twice or about the table"
    ] = dead
    for at, path in enumerate(files):
        partition = _partition(path.parent.relative_to(base)) if path.suffix == ".parquet" else {}
        own = replace(scan, done=0.0, skipped=type(scan.skipped)())
        for batch in read(path, own):
            for name in (name for name in partition if name not in batch):
                batch[name] = pd.Categorical.from_codes(np.zeros(len(batch), int), [partition[name] or ""])
            if missing := [name for name in scan.names or () if name not in batch]:
                raise InputError(f"{path} has no column {missing[0]!r}, unlike the first file.")
            scan.done = (at + own.done) / len(files)
            yield batch
        scan.skipped.update(own.skipped)
