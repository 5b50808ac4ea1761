from __future__ import annotations

from pathlib import Path
from typing import Any

from tamis import _core
from tamis._conventions import CoreErrors, threads_of
from tamis._input import TYPING, is_path, open_input, title_of, without_reading
from tamis._recipe import Recipe
from tamis._report import Page
from tamis._settings import settings_among

__all__ = ["Comparison", "compare"]


class Comparison(Page):
    """What `compare` found. Print it for a summary; a notebook shows its page.

    Attributes
    ----------
    columns : list of dict
        The worst first, each with its `name`, `psi`, whether it has `moved`, its two shares of `gaps`, any `new_levels`
        and `importance`, and the two tables' `counts` in its `edges` or `levels`.
    auc : float or None
        Of a model that tells the two tables' rows apart. None beside a recipe, or with too few rows.
    findings : list of dict
        Columns that only one table has, or whose kind has changed.

    Examples
    --------
    >>> tamis.compare("2024.csv", "2025.csv").save("drift.html")  # doctest: +SKIP
    """

    def __init__(self, data: str, summary: str) -> None:
        super().__init__(data, summary)
        self.auc: float | None = self._parsed["auc"]


def compare(a: Any, b: Any, *, threads: int | None = None, **flags: Any) -> Comparison:
    """How each column has moved from one table to a later one, as `tamis compare` shows it.

    Parameters
    ----------
    a
        The earlier table or its path; or a fitted `Recipe` or its path, which stands for its training rows.
    b
        The later table, or its path.
    **flags
        Those of `read`, for both.

    Examples
    --------
    >>> before = pd.DataFrame({"age": range(500), "rooms": [1, 2] * 250})
    >>> [(own["name"], own["moved"]) for own in tamis.compare(before % 90, before % 45).columns]
    [('age', True), ('rooms', False)]
    """
    rest, cores = without_reading(flags, TYPING), threads_of(threads)
    titles = [title_of(own) if is_path(own) else name for own, name in ((a, "before"), (b, "after"))]
    if is_path(a) and _core.holds_recipe(Path(a).expanduser()):
        a = Recipe.load(Path(a).expanduser())

    def opened(table: Any) -> _core.Input:
        return open_input(table, flags if is_path(table) or not (is_path(a) or is_path(b)) else rest, cores)

    with CoreErrors():
        earlier = a._fitted() if isinstance(a, Recipe) else opened(a)
        return Comparison(*_core.compare(earlier, opened(b), settings_among(rest), titles[0], titles[1], cores))
