"""A caller's table for an estimator, which has one input for each column: numbers, and categories as codes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamis import _core
from tamis._columns import to_column
from tamis._conventions import CoreErrors
from tamis._tables import Table

Levels = Mapping[int, list[str]]
_TRUTHS = ["false", "true"]


def positions_of(table: Table, chosen: Any, what: str) -> list[int]:
    """From a name, a position, a list of them, or a mask."""
    items = [chosen] if isinstance(chosen, str | Integral) else list(chosen)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != table.width:
            raise ValueError(f"{what} has {len(items)} items, but there are {table.width} columns")
        return [j for j, item in enumerate(items) if item]
    places: dict[Any, int] = {j: j % table.width for j in range(-table.width, table.width)}
    places |= {name: j for j, name in enumerate(table.labels)}
    if unknown := [item for item in items if item not in places]:
        raise ValueError(f"{what} has {unknown[0]!r}, which is no column")
    return [places[item] for item in items]


def spelt(level: Any) -> str:
    """A level as the core spells it."""
    if isinstance(level, bool | np.bool_):
        return str(level).lower()
    if isinstance(level, bytes):
        return level.decode()
    return repr(float(level)).removesuffix(".0") if isinstance(level, float | np.floating) else str(level)


def to_level_column(values: Any) -> object:
    """As `to_column`, but a fraction names the same level whatever type of column holds it."""
    if hasattr(values, "categories") and values.categories.dtype.kind == "f":
        values = values.rename_categories(lambda level: spelt(level + 0.0))
    elif isinstance(values, np.ndarray) and values.dtype == object:
        first = next((cell for cell in values if cell is not None and str(cell) != "nan"), None)
        if isinstance(first, Real) and not isinstance(first, bool):
            return [spelt(cell + 0.0) if isinstance(cell, float) and not np.isnan(cell) else cell for cell in values]
    return to_column(values)


def levels_of(values: Any) -> list[str]:
    with CoreErrors():
        return _core.sorted_levels([to_level_column(values)], len(values))


def codes_of(values: Any, levels: list[str], unseen: float = np.nan) -> NDArray[np.float64]:
    with CoreErrors():
        return _core.level_codes([to_level_column(values)], len(values), levels, unseen)


def find_levels(table: Table, also: Collection[int] = ()) -> tuple[dict[int, list[str]], list[int]]:
    """The levels of each column that is not numbers or dates, and which of those are more than true and false."""
    levels = {j: levels_of(table.column(j)) for j in range(table.width) if j in also or table.kind(j) == "category"}
    truths = {j for j, own in levels.items() if set(own) <= set(_TRUTHS)}
    return {j: _TRUTHS if j in truths else own for j, own in levels.items()}, [j for j in levels if j not in truths]


def to_features(
    table: Table,
    levels: Levels,
    *,
    unseen: float = np.nan,
    order: Sequence[int] | None = None,
    codes: Mapping[int, NDArray[np.float64]] | None = None,
) -> NDArray[np.float64]:
    """Dates become seconds from 1970. `order` gives the table's column for each feature, and `codes` are ready ones."""
    matrix = np.empty((table.rows, table.width if order is None else len(order)), order="F")
    for j, position in enumerate(range(table.width) if order is None else order):
        if codes and j in codes:
            matrix[:, j] = codes[j]
        elif j in levels and (levels[j] != _TRUTHS or table.kind(position) != "number"):
            matrix[:, j] = codes_of(table.column(position), levels[j], unseen)
        else:
            with CoreErrors(f"column {table.labels[position]!r}"):
                matrix[:, j] = _core.as_numbers([to_column(table.column(position))], table.rows)
    return matrix
