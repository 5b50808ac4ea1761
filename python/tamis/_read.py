"""Reading a file as the command line does."""

from __future__ import annotations

import datetime
import json
from pathlib import Path
from typing import Any

import numpy as np

from tamis import _core
from tamis._columnar import has_periods, read_columnar
from tamis._conventions import CoreErrors, FilePath, threads_of
from tamis._findings import warn_of_findings
from tamis._input import TYPING, is_path, library_of, open_input, without_reading
from tamis._settings import settings_among, texts
from tamis._tables import as_table, positional_names

__all__ = ["read"]


def _for_pandas(pandas: Any, column: _core.FileColumn, rows: Any) -> Any:
    values = column.values()
    if isinstance(values, list):  # Truths, or long whole numbers, with any gaps.
        return pandas.array(values) if None in values else np.array(values)
    cells = rows._cells(values)
    if column.clock == "time_of_day":
        return [None if own is None else own.time() for own in cells.astype("datetime64[us]").tolist()]
    return pandas.array(cells).tz_localize(datetime.UTC) if column.clock == "utc" else cells


def _assembled(library: Any, names: list[str], columns: list[_core.FileColumn]) -> Any:
    if library.__name__ == "pyarrow":
        return library.table([library.array(column) for column in columns], names)
    if library.__name__ == "polars":
        # An Arrow name would end at a zero byte.
        frame = library.Series(_core.FileTable(positional_names(len(names)), columns)).struct.unnest()
        frame.columns = names
        return frame
    rows = as_table(library.DataFrame())
    return library.DataFrame(
        {name: _for_pandas(library, own, rows) for name, own in zip(names, columns, strict=True)}, copy=False
    )


def _as_stored(library: Any, table: Any, dropped: list[str]) -> Any:
    if unknown := [name for name in dropped if name not in table.column_names]:
        raise ValueError(f"there is no column {unknown[0]!r} to drop")
    table = table.drop_columns(dropped)
    if library.__name__ != "pandas":
        return table if library.__name__ == "pyarrow" else library.from_arrow(table)
    frame = table.to_pandas(date_as_object=False)
    # An index with a name is a column to the commands.
    return frame.reset_index() if any(name not in (None, *frame.columns) for name in frame.index.names) else frame


def read(path: FilePath, backend: str = "pandas", *, threads: int | None = None, **flags: Any) -> Any:
    """A file's table as Tamis understands it, typed, as `tamis convert` writes it.

    Whatever it skipped or could not read is a `DataWarning`. Only Parquet and Arrow files need pyarrow. Such a file
    keeps its own types, unless a flag says how its cells are spelt.

    Parameters
    ----------
    path
        CSV, JSON, Parquet, Arrow, Excel, SAS, SPSS, Stata or ARFF; or a folder, pattern or zip of them.
    backend : {"pandas", "polars", "pyarrow"}
        The kind of table to return.
    **flags
        Where the table lies: `encoding`, `separator`, `sheet`, `no_header`, `names`, `header_row`, `first_row`,
        `last_row`, `quotes` and `bad_rows`, as on the command line. How its cells are spelt: `types`, `as_text`,
        `drop`, `missing`, `decimal`, `date_order`, `date_format` and `first_year`, as in `Recipe`.

    Examples
    --------
    >>> houses = tamis.read("houses.xlsx", sheet="2024", backend="polars")  # doctest: +SKIP
    """
    if not is_path(path):
        raise TypeError(f"expected a path, not {type(path).__name__}")
    library, settings = library_of(backend), settings_among(without_reading(flags, TYPING))
    file = Path(path).expanduser()
    given = {name for name, value in flags.items() if value is not None}
    if given <= {"drop"} and (kind := _core.columnar_format(file)) and file.is_file():
        table = read_columnar(file, kind)  # It carries its own types.
        if backend == "pandas" or not has_periods(table):
            return _as_stored(library, table, list(texts(flags.get("drop") or [])))
    with CoreErrors():
        names, columns, findings = open_input(path, flags, threads_of(threads)).read(settings, threads_of(threads))
    for name, column in zip(names, columns, strict=True):
        if column.unread_type:
            raise ValueError(
                f"column {name!r} is of type {column.unread_type}, which Tamis cannot read. Give drop= for it"
            )
    warn_of_findings(json.loads(findings))
    return _assembled(library, names, columns)
