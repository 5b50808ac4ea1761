from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from tamis import _core
from tamis._conventions import CoreErrors, FilePath, threads_of
from tamis._fitting import training_table
from tamis._input import is_path, library_of, open_input, title_of, without_reading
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

    Examples
    --------
    >>> result = tamis.prepare("houses.csv", "price")  # doctest: +SKIP
    >>> result.recipe.save("recipe.json")  # doctest: +SKIP
    """

    table: Any
    recipe: Recipe
    report: Report

    def __repr__(self) -> str:
        return repr(self.report)


def _prepare_file(path: FilePath, target: str | None, backend: str = "pandas", **flags: Any) -> Prepared:
    library, recipe = library_of(backend), Recipe(**without_reading(flags))
    plan, threads = recipe._make_plan(target), threads_of(recipe.threads)
    with CoreErrors():
        prepared = _core.prepare_input(open_input(path, flags, threads), plan, threads)
        recipe._adopt_fit(prepared, named=True)
        collected = prepared.table(True, threads, keeps_passed=True)
    blank = (
        library.DataFrame(index=range(prepared.rows))
        if backend == "pandas"
        else library.DataFrame()
        if backend == "polars"
        else library.table({})
    )
    rows = as_table(blank).like((*prepared.recipe.outputs, *prepared.last_names), collected, prepared.training_rows)
    return Prepared(rows, recipe, Report(*prepared.report(title_of(path), threads)))


def prepare(frame: Any, target: str | int | None = None, **flags: Any) -> Prepared:
    """Turns a raw table into a model-ready one, as `tamis prep` does.

    Parameters
    ----------
    frame
        A pandas, Polars or Arrow table, or a two-dimensional array, which is not changed; or the path of a file.
    target : str or int
        The column to predict: its name or, in an array, its position. Rows without a value in it are set aside.
        Without a target, columns are cleaned and encoded but not selected.
    **flags
        Any parameter of `Recipe`, such as ``keep="rooms"`` or ``select="none"``. For a file, also the flags of `read`
        and its `backend`.

    Examples
    --------
    >>> result = tamis.prepare(houses, "price")  # doctest: +SKIP
    >>> result.recipe.transform(new_houses)  # doctest: +SKIP
    """
    if not isinstance(target, str | Integral | None):
        raise TypeError("target must name a column of the table. For a separate y, use tamis.Recipe().fit(X, y)")
    if is_path(frame):
        return _prepare_file(frame, None if target is None else str(target), **flags)
    table = as_table(frame)
    if table.names is None and isinstance(target, Integral) and -table.width <= int(target) < table.width:
        target = f"x{int(target) % table.width}"
    recipe = Recipe(**flags)
    prepared = recipe._fit(table, target=None if target is None else str(target), score=True)
    rows = training_table(prepared, table, with_target=True, threads=threads_of(recipe.threads))
    return Prepared(rows, recipe, Report(*prepared.report("The table", threads_of(recipe.threads))))
