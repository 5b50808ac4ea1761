"""Mutual information, permutation importance and SHAP. Tamis's times include importing the model."""

from functools import cache
from typing import Any

import lightgbm
import numpy as np
import shap
import xgboost
from numpy.testing import assert_array_less
from sklearn import ensemble, feature_selection, inspection

import tamis
from harness import Race, race, within, workload
from models import FOREST
from tables import classes, friedman


@cache
def deep_forest() -> Any:
    return ensemble.RandomForestRegressor(**FOREST).fit(*friedman(20_000, 30))


@cache
def boosted_trees() -> Any:
    return xgboost.XGBRegressor(n_estimators=300, max_depth=8, learning_rate=0.05).fit(*friedman(50_000, 30))


@workload(small=1000, large=100_000)
def mutual_information(rows: int) -> Race:
    """20 columns with a number."""
    X, y = friedman(rows, 20)
    peers = {"scikit-learn": lambda: feature_selection.mutual_info_regression(X, y, n_jobs=2)}
    return race(lambda: tamis.mutual_info_regression(X, y), peers, within(1e-3))


@workload(small=300, large=10_000)
def permutation(rows: int) -> Race:
    """30 columns, five times, through a scikit-learn forest."""
    model, (X, y) = deep_forest(), friedman(rows, 30, seed=1)
    peers = {"scikit-learn": lambda: inspection.permutation_importance(model, X, y).importances_mean}
    return race(lambda: tamis.permutation_importance(model, X, y).importances_mean, peers, within(2 / rows**0.5))


@workload(small=5, large=400)
def shap_forest(rows: int) -> Race:
    """Through a scikit-learn forest."""
    model, X = deep_forest(), friedman(rows, 30, seed=1)[0]
    peers = {"shap": lambda: shap.TreeExplainer(model).shap_values(X)}
    return race(lambda: tamis.TreeExplainer(model).shap_values(X), peers, within(1e-6))


@workload(small=100, large=5000)
def shap_boosted(rows: int) -> Race:
    """Through 300 trees of depth 8."""
    model, X = boosted_trees(), friedman(rows, 30, seed=1)[0]
    peers = {"XGBoost": lambda: model.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)[:, :-1]}
    return race(lambda: tamis.TreeExplainer(model).shap_values(X), peers, within(1e-3))


@workload(small=300, large=10_000)
def permutation_by_auc(rows: int) -> Race:
    """15 columns, five times, through LightGBM."""
    model, (X, y) = lightgbm.LGBMClassifier(verbose=-1).fit(*classes(5000, 15, 2)), classes(rows, 15, 2, seed=1)
    peers = {"scikit-learn": lambda: inspection.permutation_importance(model, X, y, scoring="roc_auc").importances_mean}
    return race(
        lambda: tamis.permutation_importance(model, X, y, scoring="roc_auc").importances_mean, peers, within(0.05)
    )


@workload(small=10, large=2000)
def shap_background(rows: int) -> Race:
    """Through 100 boosted trees, against 100 rows."""
    X, y = friedman(5000, 20)
    model, new = (
        ensemble.GradientBoostingRegressor(max_depth=5, max_features=4).fit(X, y),
        friedman(rows, 20, seed=1)[0],
    )
    peers = {"shap": lambda: shap.TreeExplainer(model, X[:100]).shap_values(new, check_additivity=False)}
    # shap rounds thresholds to single precision, which sends about one row in a thousand down a wrong branch.
    return race(
        lambda: tamis.TreeExplainer(model, X[:100]).shap_values(new),
        peers,
        lambda ours, theirs: assert_array_less(0.99, np.mean(np.abs(ours - theirs).max(axis=1) < 1e-4)),
    )
