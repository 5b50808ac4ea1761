"""Linear models."""

from typing import Any

from numpy.testing import assert_allclose
from sklearn import linear_model

import tamis
from harness import Race, race, within, workload
from tables import chained, classes


def race_fit(name: str, X: Any, y: Any, tolerance: float, **options: Any) -> Race:
    peers = {"scikit-learn": lambda: getattr(linear_model, name)(**options).fit(X, y).coef_}
    return race(lambda: getattr(tamis, name)(**options).fit(X, y).coef_, peers, within(tolerance))


@workload(small=1000, large=200_000)
def least_squares(rows: int) -> Race:
    """80 columns."""
    return race_fit("LinearRegression", *chained(rows, 80), 1e-8)


@workload(small=1000, large=50_000)
def ridge(rows: int) -> Race:
    """300 columns, at one penalty."""
    return race_fit("Ridge", *chained(rows, 300), 1e-8)


@workload(small=200, large=4000)
def ridge_cv(rows: int) -> Race:
    """600 columns, by leave-one-out."""
    return race_fit("RidgeCV", *chained(rows, 600), 1e-6)


@workload(small=1000, large=50_000)
def lasso(rows: int) -> Race:
    """300 columns, at one penalty."""
    return race_fit("Lasso", *chained(rows, 300), 1e-2, alpha=0.1)


def race_lasso_cv(rows: int, columns: int, eps: float) -> Race:
    X, y = chained(rows, columns)
    peers = {"scikit-learn": lambda: linear_model.LassoCV(eps=eps, n_jobs=2).fit(X, y).alpha_}
    return race(lambda: tamis.LassoCV(eps=eps).fit(X, y).alpha_, peers, lambda a, b: assert_allclose(a, b, rtol=0.25))


@workload(small=1000, large=20_000)
def lasso_tall(rows: int) -> Race:
    """500 columns, cross-validated."""
    return race_lasso_cv(rows, 500, 1e-3)


@workload(small=100, large=500)
def lasso_wide(rows: int) -> Race:
    """5,000 columns, cross-validated."""
    return race_lasso_cv(rows, 5000, 1e-2)


@workload(small=1000, large=200_000)
def logistic(rows: int) -> Race:
    """Two classes on 60 columns; the peer stops short of the optimum."""
    return race_fit("LogisticRegression", *classes(rows, 60, 2), 0.2)


@workload(small=1000, large=50_000)
def logistic_classes(rows: int) -> Race:
    """Six classes on 60 columns; the peer stops short of the optimum."""
    X, y = classes(rows, 60, 6)
    return race_fit("LogisticRegression", X - 0.5, y, 0.5)
