"""One column of any library, in a form that the core takes. Memory is shared where its layout allows."""

from __future__ import annotations

import sys
from datetime import timedelta
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamis import _core

_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_INTEGER_GAP = np.iinfo(np.int64).min


def _times(values: NDArray[Any], zone: str | None = None) -> object:
    unit, count = np.datetime_data(values.dtype)
    if unit not in _TICKS or count != 1:
        unit = "us"
    return np.ascontiguousarray(values, f"datetime64[{unit}]").view(np.int64), _TICKS[unit], zone


def _from_numpy(values: NDArray[Any]) -> object:
    if isinstance(values, np.ma.MaskedArray):
        return values.tolist()
    kind = values.dtype.kind
    if kind == "f":
        return np.ascontiguousarray(values, np.float64)
    if kind == "b":
        return np.ascontiguousarray(values)
    if kind == "i" or (kind == "u" and values.max(initial=0) < 2**63):
        return np.ascontiguousarray(values, np.int64)
    if kind == "M":
        return _times(values)
    if kind == "m":
        return np.ascontiguousarray(values / np.timedelta64(1, "s"))
    if kind == "c":
        raise ValueError("Complex data not supported")
    return values.tolist()


def _from_pandas(values: Any) -> object:
    """Takes the extension array behind a pandas column."""
    dtype = values.dtype
    if getattr(dtype, "storage", None) == "pyarrow":
        return values.__arrow_array__()
    if hasattr(values, "categories"):
        return np.ascontiguousarray(values.codes, np.int32), values.categories.tolist(), bool(values.ordered)
    if getattr(dtype, "tz", None) is not None:
        return _times(values.tz_convert(None).to_numpy(), str(dtype.tz))
    if dtype.kind == "f":
        return _from_numpy(values.to_numpy(np.float64, na_value=np.nan))
    if dtype.kind == "i" and hasattr(values, "_mask"):
        return _from_numpy(values.to_numpy(np.int64, na_value=_INTEGER_GAP))
    return _from_numpy(np.asarray(values) if dtype.kind in "Mm" else np.asarray(values, dtype=object))


def to_column(values: Any) -> object:
    if isinstance(values, np.ndarray):
        return _from_numpy(values)
    if type(values).__module__.startswith("polars.") and hasattr(values, "__arrow_c_stream__"):
        return values
    if pandas := sys.modules.get("pandas"):
        if isinstance(values, pandas.Series | pandas.Index):
            return to_column(values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array)
        if isinstance(values, pandas.api.extensions.ExtensionArray):
            return _from_pandas(values)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return values
    return list(values)


def is_categorical(column: Any) -> bool:
    """Whether the core returned codes, with -1 for a gap, and their levels."""
    return isinstance(column, tuple) and isinstance(column[1], list)


def from_column(column: Any) -> Any:
    """What the core returned, as an array or a list."""
    if not isinstance(column, tuple):
        return column.tolist() if isinstance(column, _core.TextColumn) else column
    if is_categorical(column):
        codes, levels = column
        return np.array([*levels, None], dtype=object)[codes].tolist()
    ticks, per_second = column
    unit = next(unit for unit, count in _TICKS.items() if count == per_second)
    return ticks.view(f"datetime64[{unit}]")


def plain_value(cell: Any) -> Any:
    """A cell of a dict or of a column of objects, as a column of its own type would hold it."""
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    if isinstance(cell, Decimal):
        return (
            int(cell) if cell.is_finite() and cell == cell.to_integral_value() and cell.adjusted() < 40 else float(cell)
        )
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, np.datetime64):
        return cell.astype("datetime64[s]") if np.datetime_data(cell.dtype)[0] in "hm" else cell
    return cell.item() if isinstance(cell, np.number) else cell
