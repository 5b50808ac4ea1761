"""Tables in and out. An array comes back as an array, and a frame as the same kind of frame."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from tamis._columns import from_column, to_column

Collected = tuple[NDArray[np.float64], list[tuple[int, Any]]]


def _in_order(collected: Collected) -> list[Any]:
    matrix, others = collected
    columns = list(matrix.T)
    for position, column in others:
        columns.insert(position, from_column(column))
    return columns


class Table:
    """A caller's table. `names` is None if its columns have only positions."""

    names: tuple[str, ...] | None = None
    rows: int
    width: int

    def column(self, position: int) -> Any:
        raise NotImplementedError

    def columns(self, positions: Iterable[int]) -> object:
        """What the core takes, with at least those columns in it."""
        columns: list[object] = [None] * self.width
        for position in positions:
            columns[position] = to_column(self.column(position))
        return columns

    def like(self, names: Sequence[str], collected: Collected, rows: list[int] | None = None) -> Any:
        """A table of the same kind from the core's columns, which belong to `rows` of this one, or to all."""
        raise NotImplementedError


class _Array(Table):
    def __init__(self, data: Any) -> None:
        if hasattr(data, "toarray"):
            raise TypeError("Sparse data is not supported. Call .toarray() on it first")
        if isinstance(data, str | bytes | dict) or not (hasattr(data, "__len__") or hasattr(data, "__array__")):
            raise TypeError(f"expected a pandas, Polars or Arrow table, or an array, not {type(data).__name__}")
        array = data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
        if array.ndim != 2:
            raise ValueError(f"expected a table of rows and columns, not {array.ndim} dimensions. Reshape your data")
        self._array = array
        self.rows, self.width = array.shape

    def column(self, position: int) -> Any:
        return self._array[:, position]

    def columns(self, positions: Iterable[int]) -> object:
        array = self._array
        if array.dtype.kind != "f" or isinstance(array, np.ma.MaskedArray):
            return super().columns(positions)
        return as_grid(array)

    def like(self, names: Sequence[str], collected: Collected, rows: list[int] | None = None) -> Any:
        if not collected[1]:
            return collected[0]
        columns = _in_order(collected)
        numeric = all(isinstance(column, np.ndarray) and column.dtype.kind in "if" for column in columns)
        return np.column_stack([np.asarray(column, float if numeric else object) for column in columns])


class _Pandas(Table):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names = tuple(map(str, frame.columns.tolist()))
        self.rows, self.width = frame.shape

    def column(self, position: int) -> Any:
        # pandas has no public way to a column's array that does not build a Series, which takes ten times as long.
        return self._frame._get_column_array(position)

    def like(self, names: Sequence[str], collected: Collected, rows: list[int] | None = None) -> Any:
        matrix, others = collected
        elsewhere = {position for position, _ in others}
        frame = sys.modules["pandas"].DataFrame(
            matrix,
            index=self._frame.index if rows is None else self._frame.index[rows],
            columns=[name for position, name in enumerate(names) if position not in elsewhere],
            copy=False,
        )
        for position, column in others:
            frame.insert(position, names[position], from_column(column))
        return frame


class _Frame(Table):
    """Polars, Arrow, and whatever else narwhals knows."""

    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self._frame = frame
        self.names = tuple(frame.columns)
        self.rows, self.width = frame.shape

    def column(self, position: int) -> Any:
        assert self.names is not None
        series = self._frame.get_column(self.names[position])
        return series.to_list() if series.dtype == nw.Object else series.to_native()

    def like(self, names: Sequence[str], collected: Collected, rows: list[int] | None = None) -> Any:
        columns = dict(zip(names, _in_order(collected), strict=True))
        return nw.from_dict(columns, backend=nw.get_native_namespace(self._frame)).to_native()


def as_grid(array: NDArray[Any]) -> NDArray[np.float64]:
    """An array of doubles that the core can view: the same one, unless its type or strides forbid."""
    grid = np.asarray(array, np.float64)
    return grid if grid.flags.aligned and min(grid.strides) >= 0 else np.asfortranarray(grid).copy("F")


def as_table(data: Any) -> Table:
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        table: Table = _Pandas(data)
    else:
        if (arrow := sys.modules.get("pyarrow")) and isinstance(data, arrow.RecordBatch):
            data = arrow.Table.from_batches([data])
        frame = nw.from_native(data, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            raise TypeError("a lazy frame has no rows yet. Call .collect() on it first")
        table = _Frame(frame) if isinstance(frame, nw.DataFrame) else _Array(data)
    if table.names is not None and len(set(table.names)) < table.width:
        raise ValueError(f"two columns are named {Counter(table.names).most_common(1)[0][0]!r}")
    return table
