"""Correlations and greedy search."""

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal
from scipy import stats
from sklearn import feature_selection, linear_model

import tamis
from harness import Race, race, timed, within, workload
from tables import chained, punch


@workload(small=1000, large=100_000)
def pearson(rows: int) -> Race:
    """A matrix of 200 columns with gaps."""
    frame = pd.DataFrame(punch(chained(rows, 200)[0]))
    return race(lambda: tamis.pearson(frame), {"pandas": frame.corr}, within(1e-10))


@workload(small=1000, large=300_000)
def pearson_with_target(rows: int) -> Race:
    """100 columns with one."""
    X, y = chained(rows, 100)
    return race(
        lambda: tamis.pearson(X, y), {"scikit-learn": lambda: feature_selection.r_regression(X, y)}, within(1e-9)
    )


@workload(small=1000, large=200_000)
def spearman(rows: int) -> Race:
    """A matrix of 30 columns."""
    X = chained(rows, 30)[0]
    return race(lambda: tamis.spearman(X), {"SciPy": lambda: stats.spearmanr(X).statistic}, within(1e-10))


@workload(small=500, large=10_000)
def forward(rows: int) -> Race:
    """Searching for 10 of 50 columns."""
    X, y = chained(rows, 50)
    ours = tamis.SequentialFeatureSelector(tamis.LinearRegression(), n_features_to_select=10)
    peer = feature_selection.SequentialFeatureSelector(
        linear_model.LinearRegression(), n_features_to_select=10, n_jobs=2
    )
    return race(lambda: ours.fit(X, y).support_, {"scikit-learn": lambda: peer.fit(X, y).support_}, assert_array_equal)


@workload(large=3000)
def backward(rows: int) -> Race:
    """Searching from 500 columns down to 15."""
    X, y = chained(rows, 500)
    search = tamis.SequentialFeatureSelector(tamis.LinearRegression(), n_features_to_select=15, direction="backward")
    seconds, kept = timed(lambda: search.fit(X, y).support_)
    assert np.sum(kept) == 15
    return Race(seconds, {})
