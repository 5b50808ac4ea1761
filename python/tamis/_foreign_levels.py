"""A table's categories as the codes that another library's model gives them, by that library's own rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._features import to_level_column
from tamis._tables import Table

Codes = dict[int, NDArray[np.float64]]


def values_of(column: Any) -> list[Any]:
    """The cells as Python's own objects, which are equal across libraries."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "Mm":
        column = column.astype(f"{column.dtype.kind}8[us]")
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def _dictionary(column: Any) -> tuple[NDArray[Any], list[Any]] | None:
    """A categorical column's own codes, with −1 for a gap, and its levels."""
    if hasattr(column, "categories"):
        return column.codes, values_of(column.categories)
    if hasattr(getattr(column, "type", None), "index_type"):
        array = column.combine_chunks()
        return array.indices.cast("int64").fill_null(-1).to_numpy(), array.dictionary.to_pylist()
    if type(getattr(column, "dtype", None)).__name__ == "Enum":
        return column.to_physical().cast(int).fill_null(-1).to_numpy(), values_of(column.dtype.categories)
    return None


def _places(values: list[Any], levels: Sequence[Any]) -> NDArray[np.float64]:
    """The position of each value among the levels, or a gap."""
    places = {level: float(code) for code, level in enumerate(levels) if str(level) != "nan" or isinstance(level, str)}
    return np.fromiter(map(places.get, values, repeat(np.nan)), np.float64, len(values))


def _distinct(column: Any) -> tuple[NDArray[Any], list[Any]]:
    """Each cell's position among some values, or −1 for a gap, and those values. Few, where that is quick to find."""
    if hasattr(column, "categories"):
        return column.codes, values_of(column.categories)
    if hasattr(column, "factorize"):
        positions, values = column.factorize()
    elif isinstance(column, np.ndarray) and column.dtype.kind in "iufb":
        values, positions = np.unique(column, return_inverse=True)
    else:
        cells = values_of(column)
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        return np.fromiter(map(places.get, cells), np.intp, len(cells)), list(places)
    return positions, values_of(values)


def _codes(column: Any, levels: Sequence[Any], *, as_doubles: bool = False) -> NDArray[np.float64]:
    """A cell matches a level that it equals, and any other is a gap."""
    positions, values = _distinct(column)
    if as_doubles:
        values = [float(value) if isinstance(value, int) else value for value in values]
    return np.asarray(np.append(_places(values, levels), np.nan)[positions])


class Coder:
    """For a model that takes only numbers."""

    def codes(self, table: Table, order: Sequence[int]) -> Codes:
        """Of each feature that has levels. `order` gives the table's column for each feature."""
        return {}


@dataclass
class HistogramCoder(Coder):
    """scikit-learn matches the cells of any table by value, and takes an unseen level for a gap."""

    levels: Mapping[int, NDArray[Any]]

    def codes(self, table: Table, order: Sequence[int]) -> Codes:
        # Integers with gaps become doubles, which may join long ones.
        return {
            j: _codes(table.column(order[j]), values_of(levels), as_doubles=levels.dtype.kind == "f")
            for j, levels in self.levels.items()
        }


@dataclass
class LightgbmCoder(Coder):
    """LightGBM gives its lists of levels to pandas' categorical columns, in order. An unseen level is a gap.

    Any other table of numbers holds the codes themselves. The rest, which LightGBM refuses, are read as files are.
    """

    lists: list[list[Any]]
    categories: _core.ForeignCategories

    def codes(self, table: Table, order: Sequence[int]) -> Codes:
        if not self.lists:
            return {}
        columns = [table.column(position) for position in order]
        categorical = [j for j, column in enumerate(columns) if hasattr(column, "categories")]
        if len(categorical) == len(self.lists):
            return {j: _codes(columns[j], levels) for j, levels in zip(categorical, self.lists, strict=True)}
        is_pandas = (table.names is not None and isinstance(columns[0], np.ndarray)) or hasattr(columns[0], "factorize")
        if not is_pandas and all(_holds_numbers(table, position) for position in order):
            return {}
        features = [j for j in range(len(order)) if self.categories.may_have_levels(j)]
        names, cells = [table.labels[order[j]] for j in features], [to_level_column(columns[j]) for j in features]
        with CoreErrors():
            return self.categories.code_levels(features, names, cells, table.rows)


def _holds_numbers(table: Table, position: int) -> bool:
    """Or true and false."""
    return table.kind(position) == "number" or all(
        isinstance(cell, bool) for cell in values_of(table.column(position)[:1])
    )


def _cut(levels: list[Any]) -> list[bytes]:
    """The names as XGBoost 3.1 to 3.3 save them: as many bytes of their joined text as each has characters."""
    names = [str(level) for level in levels]
    text = "".join(names).encode()
    return [text[start:end] for start, end in pairwise(accumulate(map(len, names), initial=0))]


@dataclass
class XgboostCoder(Coder):
    """From 3.1, XGBoost matches a frame's levels by name, and refuses an unseen one.

    Without names, it takes a categorical column's own codes. An array holds codes.
    """

    categories: _core.ForeignCategories

    def codes(self, table: Table, order: Sequence[int]) -> Codes:
        if table.names is None:
            return {}
        lists, found = dict(zip(self.categories.owners, self.categories.lists, strict=True)), {}
        for j, position in enumerate(order):
            column = table.column(position)
            own, saved = _dictionary(column), lists.get(j)
            if saved is not None and saved.may_be_cut and len(set(saved.names)) < len(saved.names):
                raise ValueError(
                    f"XGBoost 3.1 to 3.3 cut short the names of levels that are not ASCII, and this model confuses "
                    f"some of {table.labels[position]!r}. Train it with XGBoost 3.4 or later"
                )
            if own is not None and (saved is None or (saved.may_be_cut and _cut(own[1]) == saved.names)):
                found[j] = np.where(own[0] < 0, np.nan, own[0])
            elif saved is not None:
                found[j] = self._by_name(column, own, saved, table.labels[position])
        return found

    @staticmethod
    def _by_name(
        column: Any, own: tuple[NDArray[Any], list[Any]] | None, saved: _core.ForeignLevels, name: str
    ) -> NDArray[np.float64]:
        levels = [int(level) if saved.are_numbers else level.decode(errors="surrogateescape") for level in saved.names]
        cells, values = own or _distinct(column)
        places = _places(values, levels)
        unmatched = np.append(np.isnan(places), False)
        for value in (values[cell] for cell in np.unique(cells[unmatched[cells]])):
            if isinstance(value, str) or str(value) not in ("None", "nan", "<NA>"):
                advice = (
                    "XGBoost 3.1 to 3.3 cut short the names of levels that are not ASCII, so give the column the "
                    "categorical type that it had in training"
                    if saved.may_be_cut
                    else "XGBoost has no prediction for it"
                )
                raise ValueError(f"column {name!r} has the level {value!r}, which the model does not know. {advice}")
        return np.asarray(np.append(places, np.nan)[cells])
