"""The forests, against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

import tamis

X, Y = make_friedman1(3000, 8, noise=1, random_state=0)
X = X.astype(np.float32).astype(float)
CASES = [
    ("RandomForestRegressor", "squared_error", Y),
    ("RandomForestClassifier", "gini", Y > 14),
    ("RandomForestClassifier", "gini", np.digitize(Y, [10, 14, 18])),
    ("RandomForestClassifier", "entropy", np.array(list("abc"))[np.digitize(Y, [12, 16])]),
]


@pytest.mark.parametrize(("name", "criterion", "y"), CASES)
def test_one_whole_tree_equals_scikit_learns(name, criterion, y):
    options = {"criterion": criterion, "bootstrap": False, "max_features": None, "max_depth": 4, "min_samples_leaf": 40}
    weights = np.random.default_rng(0).lognormal(size=len(y))
    ours, theirs = (getattr(module, name)(1, **options).fit(X, y, weights) for module in (tamis, ensemble))
    method = "predict_proba" if hasattr(ours, "predict_proba") else "predict"
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-12)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


@pytest.mark.parametrize(("name", "criterion", "y"), CASES)
def test_is_as_accurate_as_scikit_learns_with_gaps(name, criterion, y):
    gappy = np.where((np.random.default_rng(0).random(X.shape) < 0.05) | (X > 0.9), np.nan, X)
    ours, theirs = (
        getattr(module, name)(60, criterion=criterion, max_features=0.5, random_state=0)
        .fit(gappy[:1500], y[:1500])
        .score(gappy[1500:], y[1500:])
        for module in (tamis, ensemble)
    )
    assert ours > theirs - 0.02


def test_splits_values_that_single_precision_cannot_tell_apart():
    seconds = 1.7e9 + np.arange(4.0).reshape(-1, 1)
    y = 1e9 + np.array([0, 0, 1e-3, 1e-3])
    assert_array_equal(tamis.RandomForestRegressor(1, bootstrap=False).fit(seconds, y).predict(seconds), y)


@pytest.mark.parametrize(
    "options",
    [{"monotonic_cst": [1]}, {"n_estimators": 0}, {"max_features": "all"}, {"criterion": "poisson"}, {"n_jobs": 0}],
)
def test_what_is_not_supported_raises(options):
    with pytest.raises(ValueError, match=r"must be|cannot be"):
        tamis.RandomForestRegressor(**options).fit(X, Y)


def test_infinities_are_refused():
    with pytest.raises(ValueError, match="column 2 is infinite at row 1"):
        tamis.RandomForestRegressor().fit([[0, np.inf], [1, 2]], [0, 1])


@parametrize_with_checks(
    [tamis.RandomForestRegressor(5), tamis.RandomForestClassifier(5)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{form}_data": "a bootstrap of repeated rows is another bootstrap"
        for form in ("dense", "sparse")
    },
)
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)
