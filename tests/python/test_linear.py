"""Correlations and linear models, against pandas, SciPy, scikit-learn and the conditions for an optimum."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import linear_model, model_selection
from sklearn.utils.estimator_checks import parametrize_with_checks

import tamis


def table(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1)) + 5
    return X, X[:, :3] @ [3, -2, 1] + rng.normal(size=rows)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_correlations_with_every_sort_of_gap(method):
    X, y = table(5000, 7)
    frame = pd.DataFrame(
        np.where(np.random.default_rng(1).random(X.shape) < [0, 0.05, 0.5, 0.9, 0.1, 0.1, 1], np.nan, X.round(1))
    )
    frame[4] = frame[4].where(frame[1].notna(), 1e9)
    frame[5] = frame[5].where(frame[2].isna(), 0.1)
    expected = frame.corr(method).to_numpy(copy=True)
    expected[2, 5] = expected[5, 2] = np.nan
    assert_allclose(getattr(tamis, method)(frame), expected, atol=1e-12)
    assert_allclose(getattr(tamis, method)(frame, frame[2]), expected[2], atol=1e-12)
    r, p = getattr(tamis, method)(X[:30], y[:30], p_values=True)
    assert_allclose(np.c_[r, p], [getattr(stats, method + "r")(column, y[:30]) for column in X[:30].T])


@pytest.mark.parametrize("shape", [(80, 6), (20, 50)])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("LinearRegression", {}),
        ("Ridge", {"alpha": 3}),
        ("RidgeCV", {"alphas": [0.01, 1, 100]}),
        ("RidgeCV", {"cv": 3}),
        ("Lasso", {"alpha": 0.1}),
        ("ElasticNet", {"alpha": 0.1}),
    ],
)
def test_agrees_with_scikit_learn(name, options, intercept, shape):
    X, y = table(*shape)
    exact = {"tol": 1e-13, "max_iter": 10**6} if name in ("Lasso", "ElasticNet") else {}
    ours = getattr(tamis, name)(fit_intercept=intercept, **options).fit(X, y)
    theirs = getattr(linear_model, name)(fit_intercept=intercept, **options, **exact).fit(X, y)
    assert_allclose([*ours.coef_, ours.intercept_], [*theirs.coef_, theirs.intercept_], atol=1e-7)


def test_least_squares_is_not_misled_by_units():
    X, y = table(50, 3)
    units = np.array([1e-14, 1, 1e14])
    assert_allclose(tamis.LinearRegression().fit(X * units, y).coef_ * units, tamis.LinearRegression().fit(X, y).coef_)


@pytest.mark.parametrize("seed", range(12))
def test_the_whole_path_is_optimal_on_awkward_columns(seed):
    rng = np.random.default_rng(seed)
    X, y = table(rng.integers(8, 60), rng.integers(4, 90), seed)
    dummies = np.eye(4)[rng.integers(0, 4, len(y))]
    X = np.c_[X, X[:, 0], -2 * X[:, 1], X[:, 2] + 1e-7 * rng.normal(size=len(y)), X[:, 0] + X[:, 1], dummies, 0 * y]
    X, y = X - X.mean(axis=0), y - y.mean()
    ratio = [1, 1, 0.6][seed % 3]
    alphas, coefficients, _ = tamis.enet_path(X, y, l1_ratio=ratio, eps=1e-5, alphas=rng.choice([2, 40]))
    slopes = X.T @ (y[:, None] - X @ coefficients) / len(y) - alphas * (1 - ratio) * coefficients
    excess = np.where(
        coefficients == 0, np.abs(slopes) - alphas * ratio, np.abs(slopes - alphas * ratio * np.sign(coefficients))
    )
    assert excess.max() < 1e-7


@pytest.mark.parametrize("shape", [(90, 8), (30, 40)])
@pytest.mark.parametrize("cv", [4, model_selection.TimeSeriesSplit(3)])
def test_cross_validated_errors_agree_with_scikit_learn(shape, cv):
    options = {"cv": cv, "alphas": 12, "eps": 0.02, "l1_ratio": [0.5, 1]}
    ours = tamis.ElasticNetCV(**options).fit(*table(*shape))
    theirs = linear_model.ElasticNetCV(**options, tol=1e-13, max_iter=10**6).fit(*table(*shape))
    for name in ("alphas_", "mse_path_", "alpha_", "l1_ratio_", "coef_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_logistic_regression_is_optimal_without_scaling(classes, ratio):
    X, y = table(300, 8)
    X, y = X * [1e4, 1, 1e-2, 1, 1, 1, 1, 1], pd.qcut(y, classes, labels=False)
    weights = np.random.default_rng(0).random(300)
    model = tamis.LogisticRegression(C=0.3, l1_ratio=ratio).fit(X, y, weights)
    errors = ((np.eye(classes)[y] - model.predict_proba(X)) * weights[:, None])[:, -len(model.coef_) :]
    slopes = 0.3 * errors.T @ (X - X.mean(axis=0)) - (1 - ratio) * model.coef_
    excess = np.where(model.coef_ == 0, np.abs(slopes) - ratio, np.abs(slopes - ratio * np.sign(model.coef_)))
    assert (excess / np.maximum(1, X.std(axis=0))).max() < 1e-5
    assert_allclose(errors.sum(axis=0), 0, atol=1e-5)
    assert (model.coef_ == 0).any() == (ratio > 0)


NAMES = "LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV LogisticRegression"


@parametrize_with_checks([getattr(tamis, name)() for name in NAMES.split()])
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)
