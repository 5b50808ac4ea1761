"""Correlations, the Lasso and greedy search."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import feature_selection, linear_model

import tamis
from harness import Race, race, within, workload
from tables import chained, punch


@workload
def pearson() -> Race:
    frame = pd.DataFrame(punch(chained(100_000, 200)[0]))
    return race(lambda: tamis.pearson(frame), {"pandas": frame.corr}, within(1e-10))


@workload
def pearson_without_gaps() -> Race:
    X = np.asfortranarray(chained(100_000, 200)[0])
    return race(lambda: tamis.pearson(X), {"NumPy": lambda: np.corrcoef(X.T)}, within(1e-10))


def lasso(rows: int, columns: int, eps: float) -> Race:
    X, y = chained(rows, columns)
    peers = {"scikit-learn": lambda: linear_model.LassoCV(eps=eps, n_jobs=2).fit(X, y).alpha_}
    return race(lambda: tamis.LassoCV(eps=eps).fit(X, y).alpha_, peers, lambda a, b: assert_allclose(a, b, rtol=0.25))


@workload
def lasso_tall() -> Race:
    return lasso(20_000, 500, 1e-3)


@workload
def lasso_wide() -> Race:
    return lasso(500, 5000, 1e-2)


@workload
def forward() -> Race:
    X, y = chained(10_000, 50)
    ours = tamis.SequentialFeatureSelector(tamis.LinearRegression(), n_features_to_select=10)
    peer = feature_selection.SequentialFeatureSelector(
        linear_model.LinearRegression(), n_features_to_select=10, n_jobs=2
    )
    return race(lambda: ours.fit(X, y).support_, {"scikit-learn": lambda: peer.fit(X, y).support_}, assert_array_equal)
