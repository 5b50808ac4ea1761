from __future__ import annotations

from typing import Any

from tamis._conventions import CoreErrors, threads_of
from tamis._input import TYPING, open_input, title_of, without_reading
from tamis._report import Page
from tamis._settings import settings_among

__all__ = ["Profile", "profile"]


class Profile(Page):
    """What `profile` found. Print it for a summary; a notebook shows its page.

    Attributes
    ----------
    columns : list of dict
        For each column its `name`, `kind`, `gaps` and `distinct` values, and its box plot or commonest levels.
    findings : list of dict
        What reading the table had to say.

    Examples
    --------
    >>> tamis.profile("houses.csv").save("profile.html")  # doctest: +SKIP
    """


def profile(table: Any, *, threads: int | None = None, **flags: Any) -> Profile:
    """Each column's kind, gaps, values and box plot, as `tamis profile` shows them.

    Parameters
    ----------
    table
        A path, or a pandas, Polars or Arrow table.
    **flags
        Those of `read`, and `keep_codes`.

    Examples
    --------
    >>> print(tamis.profile("houses.csv"))  # doctest: +SKIP
    """
    settings = settings_among(without_reading(flags, (*TYPING, "keep_codes")))
    with CoreErrors():
        return Profile(
            *open_input(table, flags, threads_of(threads)).profile(settings, title_of(table), threads_of(threads))
        )
