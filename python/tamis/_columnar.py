"""Parquet and Arrow files, which the user's own pyarrow reads, whatever its version."""

from __future__ import annotations

import importlib
import importlib.util
import json
from typing import Any

from tamis._conventions import FilePath
from tamis._findings import warn_of_data


def read_columnar(path: FilePath, kind: str) -> Any:
    """A pyarrow table. `kind` is "Parquet" or "Arrow"."""
    if importlib.util.find_spec("pyarrow") is None:
        raise ValueError(f"{kind} files need pyarrow. Install it with: pip install pyarrow")
    pa = importlib.import_module("pyarrow")
    try:
        with pa.OSFile(str(path)) as file:
            table = _read_parquet(pa, file) if kind == "Parquet" else _read_arrow(pa, file)
        table.validate(full=True)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"this is not a sound {kind} file: {error}") from None
    return table


def _read_arrow(pa: Any, file: Any) -> Any:
    is_stream = file.read(6) != b"ARROW1"
    file.seek(max(0, file.size() - 4))
    if is_stream and file.read() != bytes(4):
        warn_of_data(["the Arrow stream lacks its end marker, so it may have been cut short"])
    file.seek(0)
    return (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(file).read_all()


def _read_parquet(pa: Any, file: Any) -> Any:
    """Spark's INT96 times carry no zone, and hold UTC."""
    checks = {"page_checksum_verification": True} if int(pa.__version__.partition(".")[0]) >= 15 else {}
    parquet = importlib.import_module("pyarrow.parquet").ParquetFile(file, coerce_int96_timestamp_unit="us", **checks)
    table = parquet.read()
    instants = {column.path for column in parquet.schema if column.physical_type == "INT96"}
    for j, name in enumerate(table.column_names):
        if name in instants:
            table = table.set_column(j, name, table.column(j).cast(pa.timestamp("us", "UTC")))
    return table


def _frequency_of(field: Any) -> str | None:
    """Of a column of pandas' periods."""
    if getattr(field.type, "extension_name", "") == "pandas.period":
        return str(field.type.freq)
    about = field.metadata or {}
    is_period = about.get(b"ARROW:extension:name") == b"pandas.period" and str(field.type) == "int64"
    return str(json.loads(about[b"ARROW:extension:metadata"])["freq"]) if is_period else None


def has_periods(table: Any) -> bool:
    return any(map(_frequency_of, table.schema))


def read_for_core(path: FilePath, kind: str) -> str | tuple[list[str], list[Any], int, dict[int, str]]:
    """The names, the columns, the number of rows and the frequencies of any periods; or else what went wrong."""
    try:
        table = read_columnar(path, kind)
    except ValueError as error:
        return str(error)
    periods = {j: frequency for j, field in enumerate(table.schema) if (frequency := _frequency_of(field)) is not None}
    return table.column_names, table.columns, table.num_rows, periods
