from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from tamis._conventions import threads_of
from tamis._fitting import training_table
from tamis._recipe import Recipe
from tamis._report import Report
from tamis._tables import as_table

__all__ = ["Prepared", "prepare"]


@dataclass(frozen=True, repr=False)
class Prepared:
    """The result of `prepare`.

    Attributes
    ----------
    table
        The training rows, prepared, with the target last. It is the same kind of table as the input.
    recipe : Recipe
        Prepares new rows in the same way.
    report : Report
        Each column's fate, and the held-out score.
    """

    table: Any
    recipe: Recipe
    report: Report

    def __repr__(self) -> str:
        return repr(self.report)


def prepare(frame: Any, target: str | int | None = None, **flags: Any) -> Prepared:
    """Turns a raw table into a model-ready one, as `tamis prep` does.

    Parameters
    ----------
    frame
        A pandas, Polars or Arrow table, or a two-dimensional array. It is not changed.
    target : str or int
        The column to predict: its name or, in an array, its position. Rows without a value in it are set aside.
        Without a target, columns are cleaned and encoded but not selected.
    **flags
        Any parameter of `Recipe`, such as ``keep="rooms"`` or ``select="none"``.

    Examples
    --------
    >>> result = tamis.prepare(houses, "price")  # doctest: +SKIP
    >>> result.recipe.transform(new_houses)  # doctest: +SKIP
    """
    table = as_table(frame)
    if not isinstance(target, str | Integral | None):
        raise TypeError("target must name a column of the table. For a separate y, use tamis.Recipe().fit(X, y)")
    if table.names is None and isinstance(target, Integral) and -table.width <= int(target) < table.width:
        target = f"x{int(target) % table.width}"
    recipe = Recipe(**flags)
    prepared = recipe._fit(table, target=None if target is None else str(target), score=True)
    rows = training_table(prepared, table, with_target=True, threads=threads_of(recipe.threads))
    return Prepared(rows, recipe, Report(*prepared.report("The table", threads_of(recipe.threads))))
