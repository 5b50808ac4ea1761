"""Logistic regression, with scikit-learn's interface."""

from __future__ import annotations

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from tamis import _core
from tamis._conventions import CoreErrors, RandomState, threads_of
from tamis._estimator import Estimator, between, checked_weights, weights_of
from tamis._linear_model import check_max_iter
from tamis._sparse import dense_if_cheap, to_cells
from tamis._validation import Array, check_fitted, checked_numbers, checked_pair, in_precision_of

__all__ = ["LogisticRegression"]


class LogisticRegression(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Logistic regression, multinomial beyond two classes, with scikit-learn's objective.

    One solver serves all penalties, and needs no scaling. It runs to the optimum, and raises if it cannot. The
    intercept is never penalised, which differs from scikit-learn's "liblinear".

    Parameters
    ----------
    penalty : {"auto", "l1", "l2", "elasticnet", None}
        "auto" goes by `l1_ratio`.
    C : float
        The inverse of the penalty's strength.
    tol : float
        It may only ask for more than the 1e-10 at which the solver stops.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> tamis.LogisticRegression().fit(X, y).predict_proba([[6]]).round(2).tolist()
    [[0.73, 0.27]]
    """

    def __init__(
        self,
        penalty: str | None = "auto",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: dict[Any, float] | str | None = None,
        random_state: RandomState = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _options(self) -> _core.LogisticOptions:
        self._accept("solver", "lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga")
        check_max_iter(self.max_iter)
        given = between("l1_ratio", self.l1_ratio or 0, 0, 1)
        ratio = self._choice("penalty", {"auto": given, "elasticnet": given, "l1": 1, "l2": 0, None: 0})
        strength = 0 if self.penalty is None or math.inf == self.C else 1 / between("C", self.C, 1e-300)
        options = _core.LogisticOptions()
        options.penalty, options.l1_penalty = strength * (1 - ratio), strength * ratio
        options.has_intercept, options.tolerance = (
            bool(self.fit_intercept),
            min(1e-10, max(1e-12, between("tol", self.tol, 0))),
        )
        return options

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`X` holds numbers without gaps, and may be sparse."""
        options = self._options()
        cells, y = checked_pair(self, X, y)
        if y.dtype.kind != "i":
            check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class")
        weights = weights_of(checked_weights(sample_weight, len(y)), len(y))
        if self.class_weight == "balanced":
            weights = weights * (weights.sum() / len(self.classes_) / np.bincount(labels, weights).clip(1e-300))[labels]
        elif self.class_weight is not None:
            weights = weights * compute_sample_weight(self.class_weight, y)
        with CoreErrors():
            coefficients, intercepts, iterations = _core.logistic(
                to_cells(dense_if_cheap(cells)),
                labels.astype(float),
                len(self.classes_),
                weights,
                options,
                threads_of(self.n_jobs),
            )
        self.coef_, self.intercept_ = in_precision_of(X, coefficients.T), in_precision_of(X, np.array(intercepts))
        self.n_iter_ = np.array([iterations])
        return self

    def decision_function(self, X: Any) -> Array:
        """The log odds of the second class or, with more, a score for each."""
        check_fitted(self, "coef_")
        cells = checked_numbers(self, X, reset=False, sparse=True)
        scores: Array = in_precision_of(X, cells @ self.coef_.T + self.intercept_)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_log_proba(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return np.asarray(log_softmax(scores if scores.ndim == 2 else np.c_[np.zeros_like(scores), scores], axis=1))

    def predict_proba(self, X: Any) -> Array:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
