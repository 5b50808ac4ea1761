"""Training trees and forests."""

from typing import Any

from numpy.testing import assert_allclose
from sklearn import ensemble, tree

import tamis
from harness import Race, race, workload
from tables import classes, friedman

FOREST = {"n_estimators": 100, "max_features": 1 / 3, "min_samples_leaf": 5, "n_jobs": 2, "random_state": 0}


def is_as_accurate(ours: Any, theirs: Any) -> None:
    X, y = friedman(20_000, 30, seed=1)
    assert ours.score(X, y) > theirs.score(X, y) - 0.01


@workload(small=1000, large=50_000)
def forest(rows: int) -> Race:
    """100 trees with exact splits, on 30 columns."""
    X, y = friedman(rows, 30)
    peers = {"scikit-learn": lambda: ensemble.RandomForestRegressor(**FOREST).fit(X, y)}
    return race(lambda: tamis.RandomForestRegressor(**FOREST).fit(X, y), peers, is_as_accurate)


@workload(small=1000, large=200_000)
def one_tree(rows: int) -> Race:
    """One deep tree on 30 columns."""
    X, y = friedman(rows, 30)
    peers = {"scikit-learn": lambda: tree.DecisionTreeRegressor(min_samples_leaf=5).fit(X, y)}
    return race(lambda: tamis.DecisionTreeRegressor(min_samples_leaf=5).fit(X, y), peers, is_as_accurate)


@workload(small=1000, large=20_000)
def forest_classes(rows: int) -> Race:
    """100 trees for six classes, on 30 columns."""
    (X, y), new = classes(rows, 30, 6), classes(5000, 30, 6, seed=1)
    return race(
        lambda: tamis.RandomForestClassifier(n_jobs=2).fit(X, y),
        {"scikit-learn": lambda: ensemble.RandomForestClassifier(n_jobs=2).fit(X, y)},
        lambda ours, theirs: assert_allclose(ours.score(*new), theirs.score(*new), atol=0.03),
    )


@workload(small=1, large=300_000)
def predict(rows: int) -> Race:
    """Through a forest of 100 trees."""
    ours, peer = (module.RandomForestRegressor(**FOREST).fit(*friedman(5000, 30)) for module in (tamis, ensemble))
    X = friedman(rows, 30, seed=1)[0]
    return race(
        lambda: ours.predict(X),
        {"scikit-learn": lambda: peer.predict(X)},
        lambda ours, theirs: assert_allclose(ours.mean(), theirs.mean(), atol=1),
    )
