"""A file or a table in memory, as the core reads it."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._settings import texts
from tamis._tables import as_table

_READING: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(
        ("encoding", "separator", "sheet", "header_row", "first_row", "last_row", "quotes", "bad_rows"), str
    ),
    "no_header": bool,
    "names": lambda names: list(texts(names.split(",") if isinstance(names, str) else names)),
}
TYPING = ("types", "as_text", "drop", "missing", "decimal", "date_order", "date_format", "first_year")


def is_path(table: Any) -> bool:
    return isinstance(table, str | os.PathLike)


def library_of(backend: str) -> Any:
    if backend not in ("pandas", "polars", "pyarrow"):
        raise ValueError(f'backend must be "pandas", "polars" or "pyarrow", not {backend!r}')
    return importlib.import_module(backend)


def title_of(table: Any) -> str:
    """Without the folders above it, for a page that may be shared."""
    return Path(table).name if is_path(table) else "The table"


def without_reading(flags: Mapping[str, Any], known: Collection[str] | None = None) -> dict[str, Any]:
    """The flags that do not say where a table lies in its file. They must be among those `known`."""
    rest = {name: value for name, value in flags.items() if name not in _READING}
    if unknown := [name for name in rest if known is not None and name not in known]:
        raise TypeError(
            f"there is no flag {unknown[0]!r}. The flags are {', '.join(sorted([*_READING, *(known or ())]))}"
        )
    return rest


def open_input(table: Any, flags: Mapping[str, Any], threads: int) -> _core.Input:
    reading = {name: _READING[name](value) for name, value in flags.items() if name in _READING and value is not None}
    if not is_path(table):
        if reading:
            raise TypeError(f"{next(iter(reading))} is for a file, and this table has been read already")
        own = as_table(table)
        with CoreErrors():
            return _core.Input.of_table(list(own.labels), own.columns(range(own.width)), own.rows)
    path = Path(table).expanduser()
    if not path.exists() and not any(sign in str(path) for sign in "*?["):
        path.open("rb")  # Raises as Python's own functions do.
    with CoreErrors():
        return _core.Input.of_file(path, reading, threads)
