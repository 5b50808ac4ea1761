"""Pearson's and Spearman's correlations."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from tamis import _core
from tamis._conventions import CoreErrors, threads_of
from tamis._features import to_features
from tamis._tables import as_grid, as_table

__all__ = ["pearson", "spearman"]


def _numbers(X: Any) -> NDArray[np.float64]:
    table = as_table(X)
    is_plain = isinstance(X, np.ndarray | list) and not isinstance(X, np.ma.MaskedArray)
    if is_plain or (hasattr(X, "iloc") and all(dtype == np.float64 for dtype in X.dtypes)):
        return as_grid(np.asarray(X, dtype=np.float64))
    return to_features(table, {})


def _correlate(X: Any, y: Any, by_ranks: bool, p_values: bool, n_jobs: int | None) -> Any:
    if not hasattr(X, "columns") and np.ndim(X) == 1 and y is not None:
        found = _correlate(np.reshape(np.asarray(X, float), (-1, 1)), y, by_ranks, p_values, n_jobs)
        return (float(found[0][0]), float(found[1][0])) if p_values else float(found[0])
    table, x = as_table(X), _numbers(X)
    if y is not None and np.shape(y) not in ((table.rows,), (table.rows, 1)):
        raise ValueError(f"y must have one value for each of the {table.rows} rows")
    other = x if y is None else _numbers(y.to_frame() if hasattr(y, "to_frame") else np.reshape(y, (-1, 1)))
    with CoreErrors():
        r, rows = _core.correlate(x, other, by_ranks, threads_of(n_jobs))

    def shaped(values: NDArray[np.float64]) -> Any:
        if hasattr(X, "iloc"):
            pandas = sys.modules["pandas"]
            return (
                pandas.DataFrame(values, X.columns, X.columns) if y is None else pandas.Series(values[:, 0], X.columns)
            )
        return table.like(table.labels, (values, [])) if y is None else values[:, 0]

    if not p_values:
        return shaped(r)
    return shaped(r), shaped(betainc(np.where(rows > 2, rows / 2 - 1, np.nan), 0.5, (1 - r) * (1 + r)))


def pearson(X: Any, y: Any = None, *, p_values: bool = False, n_jobs: int | None = None) -> Any:
    """Pearson's r of each column with `y` or, without it, of every pair of columns.

    Each pair is taken over the rows where both are known, and is NaN if either is constant there. With `p_values`, the
    result is a pair: those, and the two-sided p-values of Student's test.

    Parameters
    ----------
    y
        A column to correlate each with. Without it, every pair of columns is taken.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.pearson(X, y).round(2).tolist()
    [1.0, 0.16]
    """
    return _correlate(X, y, False, p_values, n_jobs)


def spearman(X: Any, y: Any = None, *, p_values: bool = False, n_jobs: int | None = None) -> Any:
    """As `pearson`, on ranks. Equal values share their mean rank, and each pair is ranked on its own rows.

    Parameters
    ----------
    y
        A column to correlate each with. Without it, every pair of columns is taken.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.spearman(X, y).round(2).tolist()
    [1.0, 0.09]
    """
    return _correlate(X, y, True, p_values, n_jobs)
