"""Outliers, gaps, and the dropping of columns and rows."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamis._estimator import number
from tamis._features import levels_of, spelt
from tamis._fitting import PlanStep
from tamis._settings import Settings
from tamis._step import Step, values_of
from tamis._tables import Table

__all__ = ["Dropper", "Interpolator", "OutlierClipper", "SimpleImputer"]


def _refuse_alone(step: Step, drops_rows: bool) -> None:
    if drops_rows:
        raise ValueError(f"a transformer cannot drop rows. Use tamis.prepare(frame, target, plan=[{step!r}, ...])")


def _is_empty(column: Any) -> bool:
    return not levels_of(column[:16]) and not levels_of(column)


class OutlierClipper(Step):
    """Treats the values beyond a box plot's fences. A column whose IQR is 0 is left as it is.

    Parameters
    ----------
    factor : float
        How many IQR the fences lie beyond the quartiles.
    quartiles : {"linear", "halves"}
        NumPy's rule, or the medians of the lower and upper half.
    method : {"clip", "blank", "flag", "drop"}
        "flag" adds a 0/1 column. "drop" drops training rows, and works only in a plan.

    Attributes
    ----------
    lower_, upper_ : ndarray
        The fences, which are infinite for a column that is left alone.

    Examples
    --------
    >>> tamis.OutlierClipper().fit_transform([[1], [2], [3], [4], [90]]).ravel().tolist()
    [1.0, 2.0, 3.0, 4.0, 7.0]
    """

    def __init__(self, factor: float = 1.5, quartiles: str = "linear", *, method: str = "clip") -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [
            {
                "name": "outliers",
                "method": self.method,
                "fence": number("factor", self.factor),
                "quartiles": self.quartiles,
            }
        ]

    def _configure(self, settings: Settings, y: Any) -> None:
        _refuse_alone(self, self.method == "drop")

    def _adopt(self, table: Table) -> None:
        entries = self._saved_entries()
        self.lower_, self.upper_ = values_of(entries, "low", -np.inf), values_of(entries, "high", np.inf)


class SimpleImputer(Step):
    """Fills gaps with one value for each column, or for each group of its rows.

    Parameters are scikit-learn's, but a column that is empty in training is kept. Unless the strategy is
    "constant", it is filled with 0.

    Parameters
    ----------
    strategy : {"mean", "median", "most_frequent", "constant"}
        The last two also fill text.
    group : str
        A column whose groups are each filled from their own rows. An unseen group gets the overall value.
    missing_values
        What stands for a gap, besides NaN and None.
    fill_value
        For "constant". By default 0, or "missing_value" in text.
    add_indicator : bool
        Add a 0/1 column for each column that had gaps in training.

    Attributes
    ----------
    statistics_ : ndarray
        The overall value of each column.

    Examples
    --------
    >>> tamis.SimpleImputer(strategy="median").fit_transform([[1], [np.nan], [2], [9]]).ravel().tolist()
    [1.0, 2.0, 2.0, 9.0]
    """

    _unsupported = ("keep_empty_features",)

    def __init__(
        self,
        *,
        missing_values: Any = np.nan,
        strategy: str = "mean",
        fill_value: Any = None,
        copy: bool = True,
        add_indicator: bool = False,
        keep_empty_features: bool = True,
        group: str | None = None,
    ) -> None:
        self._store(locals())

    def _kinds(self) -> tuple[str, ...] | None:
        if self.strategy in ("most_frequent", "constant"):
            return "number", "category"
        return None if self.group is None else ("number",)

    def _kinds_in(self, table: Table) -> tuple[str, ...]:
        kinds = table.kinds()
        if self.strategy != "constant":
            return kinds
        return tuple(self._kind_to_fill(table, j) if kind == "number" else kind for j, kind in enumerate(kinds))

    def _kind_to_fill(self, table: Table, position: int) -> str:
        """A column without values takes the kind of what fills it."""
        column, is_text = table.column(position), isinstance(self.fill_value, str)
        holds_objects = isinstance(column, np.ndarray) and column.dtype == object
        if (is_text or (self.fill_value is None and holds_objects)) and _is_empty(column):
            return "category"
        if is_text:
            raise ValueError(f"fill_value={self.fill_value!r} cannot fill the numbers in {table.labels[position]!r}")
        return "number"

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        method = self._choice(
            "strategy", {"mean": "mean", "median": "median", "most_frequent": "mode", "constant": "constant"}
        )
        if names is None and self._own_gap():
            raise ValueError("in a plan, give missing= to the recipe in place of missing_values")
        step = {"name": "fill", "method": method, "indicator": self.add_indicator, **self._key_columns()}
        if method != "constant":
            return [step]
        if self.fill_value is None:
            return [{**step, "value": 0}, {**step, "value": "missing_value", "columns": []}]
        return [{**step, "value": self._constant(), "columns": names}]

    def _constant(self) -> float | str:
        if not isinstance(self.fill_value, str | bool | np.bool_):
            return number("fill_value", self.fill_value)
        if not spelt(self.fill_value).strip():
            raise ValueError("fill_value cannot be blank, since blank text is a gap")
        return spelt(self.fill_value)

    def _plan_for(self, table: Table) -> list[PlanStep]:
        steps = super()._plan_for(table)
        if self.strategy != "most_frequent":
            return steps
        texts = set(self._changed) - set(self._numbers)
        empty = [self._names[j] for j in sorted(texts) if _is_empty(table.column(j))]
        if not empty:
            return steps
        return [*steps, {"name": "fill", "method": "constant", "indicator": self.add_indicator, "columns": empty}]

    def _left(self, table: Table) -> list[int]:
        whole = table.whole_among(self._changed)
        return whole if whole and self._kinds() is not None and not self._own_gap() else []

    def _own_gap(self) -> list[str]:
        is_usual = self.missing_values is np.nan or str(self.missing_values) in ("nan", "None", "<NA>")
        return [] if is_usual else [str(self.missing_values)]

    def _configure(self, settings: Settings, y: Any) -> None:
        if own := self._own_gap():
            settings["missing"] = own

    def _adopt(self, table: Table) -> None:
        self.__dict__.pop("statistics_", None)

    @cached_property
    def statistics_(self) -> NDArray[Any]:
        values = [entry.get("value", np.nan) for entry in self._saved_entries()]
        return np.array(values, dtype=object if any(isinstance(value, str) for value in values) else float)

    def _arrange(self, outputs: tuple[str, ...]) -> list[int] | None:
        own = set(self._names)
        return sorted(range(len(outputs)), key=lambda j: outputs[j] not in own) if self.add_indicator else None


class Interpolator(Step):
    """Fills gaps from the neighbouring rows of the same table. Rows need not be sorted, and keep their order.

    Parameters
    ----------
    time : str
        A column of dates or numbers. Without it, rows are one apart.
    method : {"linear", "previous", "next", "nearest"}
        "linear" takes numbers, and leaves gaps at the ends. The others also fill text.
    max_gap : int, timedelta or str
        A longer run of gaps is left whole: a number of rows, or a duration such as "3h".
    group : str
        A column whose groups are filled apart.
    time_of_day : str
        A column of times of day, for a `time` that has only dates.

    Examples
    --------
    >>> rows = pd.DataFrame({"day": [1, 2, 5], "level": [10, None, 50]})
    >>> tamis.Interpolator("day").fit_transform(rows)["level"].tolist()
    [10.0, 20.0, 50.0]
    """

    def __init__(
        self,
        time: str | None = None,
        method: str = "linear",
        max_gap: int | datetime.timedelta | str | None = None,
        *,
        group: str | None = None,
        time_of_day: str | None = None,
    ) -> None:
        self._store(locals())

    def _kinds(self) -> tuple[str, ...]:
        return ("number",) if self.method == "linear" else ("number", "category")

    def _left(self, table: Table) -> list[int]:
        return table.whole_among(self._changed)

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        method = self._choice("method", {name: name for name in ("linear", "previous", "next", "nearest")})
        longest = self.max_gap
        if isinstance(longest, datetime.timedelta | np.timedelta64):
            second = np.timedelta64(1, "s") if isinstance(longest, np.timedelta64) else datetime.timedelta(seconds=1)
            longest = f"{float(longest / second)}s"
        return [{"name": "fill", "method": method, "max_gap": longest, **self._key_columns()}]


class Dropper(Step):
    """Drops columns or, in a plan, training rows.

    Parameters
    ----------
    method : {"useless", "gappy_columns", "gappy_rows", "duplicate_rows"}
        Useless columns are empty, constant, duplicate, identifiers or free text.
    max_gaps : float
        The greatest share of gaps that stays.

    Examples
    --------
    >>> rows = pd.DataFrame({"age": [31, 45, 28], "country": ["CN"] * 3})
    >>> list(tamis.Dropper().fit_transform(rows))
    ['age']
    """

    _compares_rows = True

    def __init__(self, method: str = "useless", *, max_gaps: float | None = None) -> None:
        self._store(locals())

    def _kinds(self) -> tuple[str, ...]:
        return "number", "category", "date"

    def _left(self, table: Table) -> list[int]:
        return self._changed

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "drop", "method": self.method, "max_gaps": self.max_gaps}]

    def _configure(self, settings: Settings, y: Any) -> None:
        _refuse_alone(self, str(self.method).endswith("rows"))
