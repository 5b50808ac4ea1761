"""Entropy and mutual information."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array

from tamis import _core
from tamis._columns import to_column
from tamis._conventions import CoreErrors, RandomState, seed_of, threads_of
from tamis._estimator import count, number
from tamis._features import codes_of, find_levels, levels_of, positions_of, to_features
from tamis._tables import as_grid, as_table

__all__ = [
    "conditional_entropy",
    "entropy",
    "gini",
    "joint_entropy",
    "mutual_info_classif",
    "mutual_info_regression",
    "mutual_information",
]


def _measures(*columns: Any) -> list[float]:
    for column in columns:
        if isinstance(column, str) or not hasattr(column, "__len__") or len(getattr(column, "shape", (0,))) != 1:
            raise TypeError(f"expected one column of values, not {type(column).__name__}")
    if len(columns[0]) == 0:
        raise ValueError("there are no values")
    with CoreErrors():
        return _core.entropies([to_column(column) for column in columns], len(columns[0]))


def _nats_per_unit(base: float) -> float:
    if number("base", base) <= 1:
        raise ValueError(f"base must be above 1, not {base}")
    return math.log(base)


def entropy(x: Any, *, base: float = 2) -> float:
    """H(X) = −Σ p log p over the distinct values of a column, in bits by default. Gaps are left out.

    Parameters
    ----------
    x
        A column of levels. Gaps are skipped.

    Examples
    --------
    >>> tamis.entropy(list("aabb"))
    1.0
    """
    return _measures(x)[0] / _nats_per_unit(base)


def joint_entropy(x: Any, y: Any, *, base: float = 2) -> float:
    """H(X, Y), over the rows where both are known.

    Parameters
    ----------
    x, y
        Two columns of levels.

    Examples
    --------
    >>> tamis.joint_entropy(list("aabb"), list("xyxy"))
    2.0
    """
    return _measures(x, y)[1] / _nats_per_unit(base)


def conditional_entropy(y: Any, given: Any, *, base: float = 2) -> float:
    """H(Y | X) = H(X, Y) − H(X), over the rows where both are known.

    Parameters
    ----------
    y, given
        Two columns of levels.

    Examples
    --------
    >>> tamis.conditional_entropy(list("aabb"), list("xxyy"))
    0.0
    """
    return _measures(given, y)[2] / _nats_per_unit(base)


def mutual_information(x: Any, y: Any, *, base: float = 2) -> float:
    """I(X; Y) = H(X) + H(Y) − H(X, Y). Each distinct value is a level, so it does not suit measurements.

    Parameters
    ----------
    x, y
        Two columns of levels.

    Examples
    --------
    >>> tamis.mutual_information(list("aabb"), list("xxyy"))
    1.0
    """
    return _measures(x, y)[3] / _nats_per_unit(base)


def gini(x: Any) -> float:
    """Gini's index, 1 − Σ p². Gaps are left out.

    Parameters
    ----------
    x
        A column of levels. Gaps are skipped.

    Examples
    --------
    >>> tamis.gini(list("aabb"))
    0.5
    """
    return _measures(x)[4]


def _mutual_info(
    X: Any,
    y: NDArray[np.float64],
    has_classes: bool,
    discrete_features: Any,
    n_neighbors: int,
    random_state: RandomState,
    n_jobs: int | None,
) -> NDArray[np.float64]:
    table = as_table(X)
    levels = find_levels(table)[0]
    matrix = (
        to_features(table, levels)
        if hasattr(X, "columns") or levels
        else as_grid(check_array(X, ensure_all_finite=False))
    )
    if isinstance(discrete_features, bool) or (isinstance(discrete_features, str) and discrete_features == "auto"):
        discrete_features = [discrete_features is True] * table.width
    discrete = {*levels, *positions_of(table, discrete_features, "discrete_features")}
    neighbours, mask = count("n_neighbors", n_neighbors, least=1), [j in discrete for j in range(table.width)]
    with CoreErrors():
        return np.array(
            _core.mutual_information(
                matrix, mask, y, has_classes, neighbours, seed_of(random_state), threads_of(n_jobs)
            )
        )


def mutual_info_regression(
    X: Any,
    y: Any,
    *,
    discrete_features: Any = "auto",
    n_neighbors: int = 3,
    copy: bool = True,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """Each column's mutual information with a target of numbers, in nats.

    Arguments are scikit-learn's. Gaps are allowed: a column is taken over the rows where it and `y` are known. Text and
    categorical columns are discrete. The result is repeatable, and 0 for a constant column.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> int(tamis.mutual_info_regression(X, X[:, 2] ** 2).argmax())
    2
    """
    target = check_array(y, dtype=np.float64, ensure_2d=False, ensure_all_finite=False, order="C").ravel()
    return _mutual_info(X, target, False, discrete_features, n_neighbors, random_state, n_jobs)


def mutual_info_classif(
    X: Any,
    y: Any,
    *,
    discrete_features: Any = "auto",
    n_neighbors: int = 3,
    copy: bool = True,
    random_state: RandomState = None,
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """As `mutual_info_regression`, for a target of classes. The result is never above their entropy.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> int(tamis.mutual_info_classif(X, X[:, 2] > 0).argmax())
    2
    """
    column = as_table(y).column(0) if len(getattr(y, "shape", ())) == 2 else y
    return _mutual_info(
        X, codes_of(column, levels_of(column)), True, discrete_features, n_neighbors, random_state, n_jobs
    )
