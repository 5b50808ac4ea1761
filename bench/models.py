"""Training trees and forests."""

from typing import Any

from sklearn import ensemble, tree

import tamis
from harness import Race, race, workload
from tables import friedman

FOREST = {"n_estimators": 100, "max_features": 1 / 3, "min_samples_leaf": 5, "n_jobs": 2, "random_state": 0}


def is_as_accurate(ours: Any, theirs: Any) -> None:
    X, y = friedman(20_000, 30, seed=1)
    assert ours.score(X, y) > theirs.score(X, y) - 0.005


@workload
def forest() -> Race:
    X, y = friedman(50_000, 30)
    peers = {"scikit-learn": lambda: ensemble.RandomForestRegressor(**FOREST).fit(X, y)}
    return race(lambda: tamis.RandomForestRegressor(**FOREST).fit(X, y), peers, is_as_accurate)


@workload
def one_tree() -> Race:
    X, y = friedman(200_000, 30)
    peers = {"scikit-learn": lambda: tree.DecisionTreeRegressor(min_samples_leaf=5).fit(X, y)}
    return race(lambda: tamis.DecisionTreeRegressor(min_samples_leaf=5).fit(X, y), peers, is_as_accurate)
