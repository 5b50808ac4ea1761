"""Mutual information, permutation importance and SHAP. Tamis's times include importing the model."""

from functools import cache
from typing import Any

import shap
import xgboost
from sklearn import ensemble, feature_selection, inspection

import tamis
from harness import Race, race, within, workload
from models import FOREST
from tables import friedman


@cache
def deep_forest() -> Any:
    return ensemble.RandomForestRegressor(**FOREST).fit(*friedman(20_000, 30))


@cache
def boosted_trees() -> Any:
    return xgboost.XGBRegressor(n_estimators=300, max_depth=8, learning_rate=0.05).fit(*friedman(50_000, 30))


@workload
def mutual_information() -> Race:
    X, y = friedman(100_000, 20)
    peers = {"scikit-learn": lambda: feature_selection.mutual_info_regression(X, y, n_jobs=2)}
    return race(lambda: tamis.mutual_info_regression(X, y), peers, within(1e-3))


@workload
def permutation() -> Race:
    model, (X, y) = deep_forest(), friedman(10_000, 30, seed=1)
    peers = {"scikit-learn": lambda: inspection.permutation_importance(model, X, y).importances_mean}
    return race(lambda: tamis.permutation_importance(model, X, y).importances_mean, peers, within(0.02))


@workload
def shap_forest() -> Race:
    model, X = deep_forest(), friedman(400, 30, seed=1)[0]
    peers = {"shap": lambda: shap.TreeExplainer(model).shap_values(X)}
    return race(lambda: tamis.TreeExplainer(model).shap_values(X), peers, within(1e-6))


@workload
def shap_boosted() -> Race:
    model, X = boosted_trees(), friedman(5000, 30, seed=1)[0]
    peers = {"XGBoost": lambda: model.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)[:, :-1]}
    return race(lambda: tamis.TreeExplainer(model).shap_values(X), peers, within(1e-3))
