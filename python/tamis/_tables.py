"""Tables in and out. An array comes back as an array, and a frame as the same kind of frame."""

from __future__ import annotations

import importlib.util
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from numbers import Real
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from tamis import _core
from tamis._columns import from_column, is_categorical, to_column

Collected = tuple[Any, list[tuple[int, Any]]]  # The reals as a matrix or as SharedReals, and the other columns.

_FEW_LABELS = 16  # Arrow gives so few sooner one by one.
_FEW_ROWS = 4096  # Polars gives so few sooner as a whole frame, and more are taken on all cores.


@lru_cache(maxsize=16)
def positional_names(width: int) -> tuple[str, ...]:
    return tuple(f"x{position}" for position in range(width))


def _in_order(matrix: Any, others: dict[int, Any]) -> list[Any]:
    columns = list(matrix.T)
    for position, column in others.items():
        columns.insert(position, column)
    return columns


class Table:
    """A caller's table. `names` is None if its columns have only positions."""

    names: tuple[str, ...] | None = None
    rows: int
    width: int
    never_changes = False  # So a result may share its memory.

    @property
    def labels(self) -> tuple[str, ...]:
        """The names, or else x0, x1 and so on."""
        return self.names or positional_names(self.width)

    def column(self, position: int) -> Any:
        raise NotImplementedError

    def columns(self, positions: Iterable[int]) -> object:
        """What the core takes, with at least those columns in it."""
        columns: list[object] = [None] * self.width
        for position in positions:
            columns[position] = to_column(self.column(position))
        return columns

    def kind(self, position: int) -> str:
        """By the column's type: "number", "date" or "category"."""
        raise NotImplementedError

    def kinds(self) -> tuple[str, ...]:
        return tuple(map(self.kind, range(self.width)))

    def whole_among(self, positions: list[int]) -> list[int]:
        """Those that are a frame's columns of integers without gaps."""
        return []

    def like(
        self,
        names: tuple[str, ...],
        collected: Collected,
        rows: list[int] | None = None,
        passed: Mapping[str, int] | None = None,
        order: list[int] | None = None,
    ) -> Any:
        """A table of the same kind from the core's columns, which belong to `rows` of this one, or to all.

        The columns in `passed` are this table's own, by their positions. `order` rearranges the result's.
        """
        matrix, others = collected
        if not others and not passed and order is None:
            return self._of_matrix(names, matrix, rows)
        own = {position: self._cells(column) for position, column in others}
        if not passed and order is None:
            return self._of_parts(names, matrix, own, rows)
        columns = _in_order(matrix, own)
        for position, name in enumerate(names):
            if passed and name in passed:
                columns[position] = self._own_column(passed[name], rows)
        return self._of_columns({names[j]: columns[j] for j in order or range(len(names))}, rows)

    def _of_parts(self, names: tuple[str, ...], matrix: Any, others: dict[int, Any], rows: list[int] | None) -> Any:
        """The matrix's columns take the positions that the others leave."""
        return self._of_columns(dict(zip(names, _in_order(matrix, others), strict=True)), rows)

    def _own_column(self, position: int, rows: list[int] | None) -> Any:
        raise NotImplementedError

    def _cells(self, column: Any) -> Any:
        if isinstance(column, _core.TextColumn):
            return self._texts(column)
        return self._categorical(*column) if is_categorical(column) else from_column(column)

    def _texts(self, column: _core.TextColumn) -> Any:
        return column.tolist()

    def _categorical(self, codes: NDArray[np.int32], levels: list[str]) -> Any:
        return from_column((codes, levels))

    def _of_matrix(self, names: tuple[str, ...], matrix: NDArray[np.float64], rows: list[int] | None) -> Any:
        return self._of_columns(dict(zip(names, matrix.T, strict=True)), rows)

    def _of_columns(self, columns: dict[str, Any], rows: list[int] | None) -> Any:
        raise NotImplementedError


def _kind_of(values: Any) -> str:
    if values.dtype != object:
        return {"i": "number", "u": "number", "f": "number", "M": "date"}.get(values.dtype.kind, "category")
    types = set(map(type, values)) - {type(None)}
    return "number" if bool not in types and all(issubclass(each, Real) for each in types) else "category"


@lru_cache(maxsize=16)
def _pandas_index(names: tuple[str, ...]) -> Any:
    """Making one takes longer than preparing a row."""
    return sys.modules["pandas"].Index(names)


@cache
def _pandas_from_blocks() -> Any:
    """From pandas 3, a way to make a frame of ready arrays in a quarter of the time."""
    found = importlib.util.find_spec("pandas.api.internals")
    return found and importlib.import_module(found.name).create_dataframe_from_blocks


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

    def kind(self, position: int) -> str:
        return _kind_of(self.column(position))

    def _own_column(self, position: int, rows: list[int] | None) -> Any:
        return self._array[slice(None) if rows is None else rows, position]

    def _of_matrix(self, names: tuple[str, ...], matrix: NDArray[np.float64], rows: list[int] | None) -> Any:
        return matrix

    def _of_columns(self, columns: dict[str, Any], rows: list[int] | None) -> Any:
        numeric = all(isinstance(column, np.ndarray) and column.dtype.kind in "if" for column in columns.values())
        return np.column_stack([np.asarray(column, float if numeric else object) for column in columns.values()])


class _Pandas(Table):
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        # pandas would first infer a type for labels that Arrow holds.
        labels = frame.columns
        if getattr(dtype := labels.dtype, "storage", None) == "pyarrow" and dtype.name in ("str", "string"):
            labels = labels.array.__arrow_array__()
            labels = labels.to_pylist() if len(labels) < _FEW_LABELS else labels.to_numpy()
        self.names = tuple(map(str, labels if type(labels) is list else labels.tolist()))
        self.rows, self.width = len(frame.index), len(self.names)

    def column(self, position: int) -> Any:
        # pandas has no public way to a column's array that does not build a Series, which takes ten times as long.
        return self._frame._get_column_array(position)

    def columns(self, positions: Iterable[int]) -> object:
        """Doubles that pandas holds together are taken together. One by one, they cost more than preparing a row."""
        doubles: dict[int, object] = {}
        for block in self._frame._mgr.blocks:
            values = block.values
            if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.c_contiguous:
                doubles.update(zip(block.mgr_locs.as_array.tolist(), values, strict=True))
        columns: list[object] = [None] * self.width
        for position in positions:
            columns[position] = doubles[position] if position in doubles else to_column(self.column(position))
        return columns

    def kind(self, position: int) -> str:
        return _kind_of(self.column(position))

    def whole_among(self, positions: list[int]) -> list[int]:
        return [j for j in positions if self.column(j).dtype.kind in "iu" and not self._frame.iloc[:, j].hasnans]

    def _index(self, rows: list[int] | None) -> Any:
        return self._frame.index if rows is None else self._frame.index[rows]

    def _own_column(self, position: int, rows: list[int] | None) -> Any:
        column = self.column(position)
        return column.copy() if rows is None else column[rows]

    def _of_matrix(self, names: tuple[str, ...], matrix: NDArray[np.float64], rows: list[int] | None) -> Any:
        if _pandas_from_blocks() and names:
            return self._of_parts(names, matrix, {}, rows)
        return sys.modules["pandas"].DataFrame(matrix, self._index(rows), _pandas_index(names).view(), copy=False)

    def _texts(self, column: _core.TextColumn) -> Any:
        dtype = _pandas_index(("",)).dtype
        if getattr(dtype, "storage", None) != "pyarrow":
            return column.tolist()
        return sys.modules["pandas"].arrays.ArrowStringArray(sys.modules["pyarrow"].array(column), dtype=dtype)

    def _categorical(self, codes: NDArray[np.int32], levels: list[str]) -> Any:
        return sys.modules["pandas"].Categorical.from_codes(codes, levels)

    def _of_parts(self, names: tuple[str, ...], matrix: Any, others: dict[int, Any], rows: list[int] | None) -> Any:
        if (from_blocks := _pandas_from_blocks()) is None or list in map(type, others.values()):
            return super()._of_parts(names, matrix, others, rows)
        blocks = [(own[None] if type(own) is np.ndarray else own, np.array([j])) for j, own in others.items()]
        if len(others) < len(names):
            blocks.append((matrix.T, np.array([j for j in range(len(names)) if j not in others])))
        return from_blocks(blocks, self._index(rows), _pandas_index(names).view())

    def _of_columns(self, columns: dict[str, Any], rows: list[int] | None) -> Any:
        frame = sys.modules["pandas"].DataFrame(dict(enumerate(columns.values())), self._index(rows), copy=False)
        frame.columns = _pandas_index(tuple(columns)).view()
        return frame


class _Frame(Table):
    """Arrow, and whatever else narwhals knows."""

    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self._frame = frame
        self.names = tuple(frame.columns)
        self.rows, self.width = frame.shape

    def column(self, position: int) -> Any:
        series = self._frame.get_column(self.labels[position])
        return series.to_list() if series.dtype == nw.Object else series.to_native()

    def kind(self, position: int) -> str:
        dtype = self._frame.get_column(self.labels[position]).dtype
        return "number" if dtype.is_numeric() else "date" if dtype in (nw.Date, nw.Datetime) else "category"

    def whole_among(self, positions: list[int]) -> list[int]:
        columns = {j: self._frame.get_column(self.labels[j]) for j in positions}
        return [j for j, series in columns.items() if series.dtype.is_integer() and series.null_count() == 0]

    def _own_column(self, position: int, rows: list[int] | None) -> Any:
        series = self._frame.get_column(self.labels[position])
        return (series if rows is None else series[rows]).to_native()

    def _categorical(self, codes: NDArray[np.int32], levels: list[str]) -> Any:
        if not self._frame.implementation.is_pyarrow():
            return super()._categorical(codes, levels)
        pa = nw.get_native_namespace(self._frame)
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), pa.array(levels, pa.string()))

    def _of_columns(self, columns: dict[str, Any], rows: list[int] | None) -> Any:
        return nw.from_dict(columns, backend=nw.get_native_namespace(self._frame)).to_native()


class _PolarsTypes(NamedTuple):
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    whole: frozenset[int]  # The positions of integers.


@lru_cache(maxsize=16)
def _polars_types(types: tuple[type, ...]) -> _PolarsTypes:
    names = tuple(own.__name__ for own in types)
    numbers, dates = ("Int", "UInt", "Float", "Decimal"), ("Date", "Datetime")
    kinds = tuple("number" if name.startswith(numbers) else "date" if name in dates else "category" for name in names)
    return _PolarsTypes(names, kinds, frozenset(j for j, name in enumerate(names) if "Int" in name))


@lru_cache(maxsize=16)
def _polars_places(
    labels: tuple[str, ...], names: tuple[str, ...], others: tuple[int, ...], passed: tuple[str, ...]
) -> tuple[list[str], list[int]]:
    """The labels of a result's reals, and the positions of the columns that are put in one by one."""
    apart, own = set(others), set(passed)
    reals = [label for j, label in enumerate(labels) if j not in apart]
    return reals, [j for j, name in enumerate(names) if j in apart or name in own]


class _Polars(Table):
    """Through narwhals, a small table would take longer to reach than to prepare."""

    never_changes = True

    def __init__(self, frame: Any) -> None:
        self._library, self._frame = sys.modules["polars"], frame
        self._types = _polars_types(tuple(map(type, frame.dtypes)))
        self.names = tuple(frame.columns)
        self.rows, self.width = frame.shape

    def column(self, position: int) -> Any:
        series = self._frame.to_series(position)
        return series.to_list() if self._types.names[position] == "Object" else series

    def columns(self, positions: Iterable[int]) -> object:
        if "Object" in self._types.names:
            return super().columns(positions)
        wanted = set(positions)
        if len(wanted) == self.width > 0 and 0 < self.rows <= _FEW_ROWS:
            return self._frame
        return [series if j in wanted else None for j, series in enumerate(self._frame.get_columns())]

    def kind(self, position: int) -> str:
        return self._types.kinds[position]

    def kinds(self) -> tuple[str, ...]:
        return self._types.kinds

    def whole_among(self, positions: list[int]) -> list[int]:
        whole = sorted(self._types.whole.intersection(positions))
        return [j for j in whole if self._frame.to_series(j).null_count() == 0]

    def _own_column(self, position: int, rows: list[int] | None) -> Any:
        series = self._frame.to_series(position)
        return series if rows is None else series[rows]

    def _texts(self, column: _core.TextColumn) -> Any:
        return column

    def _categorical(self, codes: NDArray[np.int32], levels: list[str]) -> Any:
        return self._library.Series(from_column((codes, levels)), dtype=self._library.Enum(levels))

    def like(
        self,
        names: tuple[str, ...],
        collected: Collected,
        rows: list[int] | None = None,
        passed: Mapping[str, int] | None = None,
        order: list[int] | None = None,
    ) -> Any:
        reals, others = collected
        if isinstance(reals, np.ndarray) and reals.dtype == np.float32:
            return with_dtype(self.like(names, (reals.astype(np.float64), others), rows, passed, order), np.float32)
        if isinstance(reals, np.ndarray):
            reals = _core.SharedReals(list(np.asfortranarray(reals, np.float64).T))
        # As one array of structs, they arrive in a quarter of the time. Its names end at a zero byte.
        labels = positional_names(len(names)) if "\0" in "".join(names) else names
        own = dict(others)
        reals.names, kept = _polars_places(labels, names, tuple(own), tuple(passed or ()))
        frame = self._library.Series(reals).struct.unnest() if len(own) < len(names) else self._library.DataFrame()
        for position in kept:
            if passed and names[position] in passed:
                column = self._own_column(passed[names[position]], rows)
            else:
                column = self._library.Series(labels[position], self._cells(own[position]))
            column = column if column.name == labels[position] else column.alias(labels[position])
            (frame.insert_column if position in own else frame.replace_column)(position, column)
        if labels is not names:
            frame.columns = list(names)
        return frame if order is None else frame[:, order]


def as_grid(array: NDArray[Any]) -> NDArray[np.float64]:
    """An array of doubles that the core can view: the same one, unless its type or strides forbid."""
    grid = np.asarray(array, np.float64)
    return grid if grid.flags.aligned and min(grid.strides) >= 0 else np.asfortranarray(grid).copy("F")


def with_dtype(table: Any, dtype: Any) -> Any:
    """A table, an array or a sparse matrix of numbers, in one of NumPy's types."""
    if hasattr(table, "astype"):
        return table.astype(dtype)
    wanted = getattr(nw, np.dtype(dtype).name.capitalize().replace("Uint", "UInt").replace("Bool", "Boolean"))
    return nw.from_native(table).select(nw.all().cast(wanted)).to_native()


def as_table(data: Any) -> Table:
    if type(data) is np.ndarray:
        return _Array(data)
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        table: Table = _Pandas(data)
    elif (polars := sys.modules.get("polars")) and isinstance(data, polars.DataFrame):
        table = _Polars(data)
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
