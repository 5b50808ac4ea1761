"""A caller's table as the matrix that trees take: numbers with their gaps, and categories as codes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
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


def levels_of(values: Any) -> list[str]:
    with CoreErrors():
        return _core.sorted_levels([to_column(values)], len(values))


def codes_of(values: Any, levels: list[str], unseen: float = np.nan) -> NDArray[np.float64]:
    with CoreErrors():
        return _core.level_codes([to_column(values)], len(values), levels, unseen)


def find_levels(table: Table, also: Collection[int] = ()) -> tuple[dict[int, list[str]], list[int]]:
    """The levels of each column that is not numbers or dates, and which of those are more than true and false."""
    levels = {j: levels_of(table.column(j)) for j in range(table.width) if j in also or table.kind(j) == "category"}
    truths = {j for j, own in levels.items() if set(own) <= set(_TRUTHS)}
    return {j: _TRUTHS if j in truths else own for j, own in levels.items()}, [j for j in levels if j not in truths]


def to_features(
    table: Table, levels: Levels, *, unseen: float = np.nan, order: Sequence[int] | None = None
) -> NDArray[np.float64]:
    """Dates become seconds from 1970. `order` gives the table's column for each feature."""
    matrix = np.empty((table.rows, table.width if order is None else len(order)), order="F")
    for j, position in enumerate(range(table.width) if order is None else order):
        if j in levels and (levels[j] != _TRUTHS or table.kind(position) != "number"):
            matrix[:, j] = codes_of(table.column(position), levels[j], unseen)
        else:
            with CoreErrors(f"column {table.labels[position]!r}"):
                matrix[:, j] = _core.as_numbers([to_column(table.column(position))], table.rows)
    return matrix
