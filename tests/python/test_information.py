"""Entropy and mutual information, against SciPy, scikit-learn and their definitions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn import feature_selection, metrics

import tamis

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("levels", [3, 400])
def test_entropies(levels):
    x = pd.Series(2**60 + RNG.integers(0, levels, 900))
    y = (x % 5 + RNG.integers(0, levels, 900)).astype(str)
    assert tamis.entropy(x) == pytest.approx(stats.entropy(x.value_counts(), base=2))
    assert tamis.gini(y) == pytest.approx(1 - (y.value_counts(normalize=True) ** 2).sum())
    assert tamis.joint_entropy(x, y) == pytest.approx(stats.entropy(pd.concat([x, y], axis=1).value_counts(), base=2))
    assert tamis.conditional_entropy(y, x) == pytest.approx(tamis.joint_entropy(x, y) - tamis.entropy(x))
    assert tamis.mutual_information(x, y, base=np.e) == pytest.approx(metrics.mutual_info_score(x, y))


def test_gaps_are_left_out():
    assert tamis.entropy([0.0, -0.0, np.nan, 1, 1]) == 1
    assert tamis.mutual_information(["a", "b", None, "a"], [1, 2, 3, np.nan]) == 1


def kraskov(x, y, k):
    dx, dy = (np.abs(np.subtract.outer(*[(values - values.mean()) / values.std()] * 2)) for values in (x, y))
    radius = np.sort(np.maximum(dx, dy))[:, [k]]
    return (
        special.digamma([len(x), k]).sum()
        - special.digamma([(dx < radius).sum(axis=1), (dy < radius).sum(axis=1)]).sum(axis=0).mean()
    )


@pytest.mark.parametrize("k", [1, 3, 6])
@pytest.mark.parametrize("rows", [8, 300, 2500])
def test_the_estimate_for_numbers_equals_its_definition(rows, k):
    y = RNG.normal(size=rows)
    X = np.c_[y + RNG.normal(size=rows), np.exp(3 * y) + RNG.random(rows), RNG.standard_cauchy(rows), np.sin(9 * y)]
    assert_allclose(
        tamis.mutual_info_regression(X, y, n_neighbors=k), [max(0, kraskov(x, y, k)) for x in X.T], atol=1e-10
    )


def test_the_estimate_for_classes_agrees_with_scikit_learn():
    """The two jitter their values differently, which can move a point across a radius."""
    y = np.append(RNG.integers(0, 4, 2000), [4, 5, 5])
    X = np.c_[y + RNG.normal(size=len(y)), RNG.normal(size=len(y)), (y + RNG.integers(0, 2, len(y))) // 2]
    assert_allclose(
        *(m.mutual_info_classif(X, y, discrete_features=[2], random_state=0) for m in (tamis, feature_selection)),
        atol=1e-4,
    )
    frame = pd.DataFrame({"c": y.astype(str)})
    assert_allclose(tamis.mutual_info_regression(frame, X[:, 0]), tamis.mutual_info_classif(X[:, :1], y))


def test_ties_gaps_and_units_do_no_harm():
    x, noise = RNG.integers(0, 4, (2, 20_000))
    y = np.where(RNG.random(20_000) < 0.5, x, noise)
    X = np.c_[
        x,
        x * 1e-200,
        x + 1e12,
        np.where(RNG.random(20_000) < 0.3, np.nan, x),
        RNG.integers(0, 2, 20_000),
        np.ones(20_000),
        np.full(20_000, np.nan),
    ]
    expected = [metrics.mutual_info_score(x, y)] * 4 + [0] * 3
    for measure in (tamis.mutual_info_regression, tamis.mutual_info_classif):
        assert_allclose(measure(X, y), expected, atol=0.02)
        assert measure(X, y).tolist() == measure(X, y, n_jobs=1).tolist()
