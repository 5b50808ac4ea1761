"""Dates as numbers."""

from __future__ import annotations

from collections.abc import Sequence

from tamis._fitting import PlanStep
from tamis._step import Step

__all__ = ["DateEncoder"]


class DateEncoder(Step):
    """Turns each column of dates into elapsed time and calendar parts, and leaves the other columns.

    Parameters
    ----------
    parts : list of {"days", "year", "month", "day", "weekday", "hour"}
        "days" counts from 1970.

    Examples
    --------
    >>> rows = pd.DataFrame({"sold": pd.to_datetime(["2024-01-15", "2024-03-02"])})
    >>> tamis.DateEncoder(["month"]).fit_transform(rows).to_dict("list")
    {'sold_month': [1.0, 3.0]}
    """

    def __init__(self, parts: Sequence[str] = ("days", "month", "weekday", "hour")) -> None:
        self._store(locals())

    def _kinds(self) -> tuple[str, ...]:
        return ("date",)

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "dates", "parts": self.parts}]
