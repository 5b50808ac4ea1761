"""Sparse matrices, such as tf-idf: 20,000 columns, of which a row has about 60, and few are common."""

from typing import Any

import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import decomposition, ensemble, linear_model, preprocessing

import tamis
from harness import Race, race, workload


def terms(rows: int, seed: int = 0) -> tuple[Any, Any]:
    random, width, each = np.random.default_rng(seed), 20_000, 60
    places = (width ** random.random(rows * each)).astype(np.int32) - 1
    X = sparse.csr_matrix((random.random(rows * each), places, np.arange(rows + 1) * each), (rows, width))
    X.sum_duplicates()
    X = preprocessing.normalize(X)
    y = X @ (np.random.default_rng(9).normal(size=width) * (np.arange(width) < 500)) + random.normal(0, 0.2, rows)
    return X, y - np.median(y)


def predict_alike(X: Any) -> Any:
    return lambda ours, theirs: assert_allclose(X @ ours.coef_.T, X @ theirs.coef_.T, atol=0.02)


@workload(small=1000, large=200_000)
def sparse_scale(rows: int) -> Race:
    """Scaling a sparse matrix."""
    X, _ = terms(rows)
    return race(
        lambda: tamis.StandardScaler(with_mean=False).fit_transform(X),
        {"scikit-learn": lambda: preprocessing.StandardScaler(with_mean=False).fit_transform(X)},
        lambda ours, theirs: assert_allclose(ours.data, theirs.data),
    )


@workload(small=1000, large=100_000)
def sparse_ridge(rows: int) -> Race:
    """Ridge on a sparse matrix."""
    X, y = terms(rows)
    peers = {"scikit-learn": lambda: linear_model.Ridge(tol=1e-6).fit(X, y)}
    return race(lambda: tamis.Ridge().fit(X, y), peers, predict_alike(X))


@workload(small=1000, large=100_000)
def sparse_lasso(rows: int) -> Race:
    """The Lasso on a sparse matrix."""
    X, y = terms(rows)
    X, alpha = X.tocsc(), 0.01 / rows**0.5
    peers = {"scikit-learn": lambda: linear_model.Lasso(alpha, tol=1e-6).fit(X, y)}
    return race(lambda: tamis.Lasso(alpha).fit(X, y), peers, predict_alike(X))


@workload(small=1000, large=100_000)
def sparse_logistic(rows: int) -> Race:
    """Logistic regression on a sparse matrix."""
    X, y = terms(rows)
    peers = {
        solver: lambda solver=solver: linear_model.LogisticRegression(solver=solver, tol=1e-8, max_iter=9999).fit(
            X, y > 0
        )
        for solver in ("lbfgs", "newton-cg")
    }
    return race(lambda: tamis.LogisticRegression().fit(X, y > 0), peers, predict_alike(X))


@workload(small=1000, large=20_000)
def sparse_forest(rows: int) -> Race:
    """40 trees for two classes on a sparse matrix."""
    (X, y), (new, truth) = terms(rows), terms(5000, seed=1)
    return race(
        lambda: tamis.RandomForestClassifier(40).fit(X, y > 0),
        {"scikit-learn": lambda: ensemble.RandomForestClassifier(40, n_jobs=2).fit(X, y > 0)},
        lambda ours, theirs: assert_allclose(ours.score(new, truth > 0), theirs.score(new, truth > 0), atol=0.03),
    )


@workload(small=1000, large=100_000)
def sparse_pca(rows: int) -> Race:
    """20 principal components of a sparse matrix."""
    X, _ = terms(rows)
    return race(
        lambda: tamis.PCA(20).fit(X),
        {"scikit-learn": lambda: decomposition.PCA(20).fit(X)},
        lambda ours, theirs: assert_allclose(ours.explained_variance_, theirs.explained_variance_),
    )
