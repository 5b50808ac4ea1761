"""Least squares, ridge and logistic regression, with scikit-learn's interface. Every solver runs to the optimum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets

from tamis import _core
from tamis._conventions import CoreErrors, RandomState, threads_of
from tamis._estimator import Estimator, between, count, weights_of
from tamis._tables import as_grid
from tamis._validation import check_fitted, checked_numbers, checked_pair

__all__ = ["LinearRegression", "LogisticRegression", "Ridge", "RidgeCV"]

Array = NDArray[np.float64]


def check_max_iter(max_iter: int | None) -> None:
    """It is taken so that scikit-learn's calls work. No solver stops short of the optimum."""
    if max_iter is not None:
        count("max_iter", max_iter, least=0)


class LinearRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    _unsupported = ("positive", "solver")

    def fit(self, X: Any, y: Any) -> Self:
        """`X` holds numbers without gaps, and `y` one number for each row."""
        self._refuse_unsupported()
        check_max_iter(getattr(self, "max_iter", None))
        X, y = checked_pair(self, X, y, y_numeric=True)
        with CoreErrors():
            self.coef_, self.intercept_ = self._solve(as_grid(X), np.ascontiguousarray(y, np.float64))
        return self

    def _solve(self, X: Array, y: Array) -> tuple[Array, float]:
        raise NotImplementedError

    def _ridge(self, X: Array, y: Array, alpha: float) -> tuple[Array, float]:
        if alpha > 0 and 1 < len(X) < X.shape[1]:
            coefficients, intercepts, *_ = _core.ridge(X, y, bool(self.fit_intercept), [alpha])
        else:
            coefficients, intercepts, *_ = _core.least_squares(X, y, bool(self.fit_intercept), alpha)
        return coefficients[:, 0], intercepts[0]

    def predict(self, X: Any) -> Array:
        check_fitted(self, "coef_")
        return np.asarray(checked_numbers(self, X, reset=False) @ self.coef_ + self.intercept_)


class LinearRegression(LinearRegressor):
    """Least squares, to full precision at any scale of the columns. Of several solutions it gives the shortest."""

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        tol: float = 1e-6,
        n_jobs: int | None = None,
        positive: bool = False,
    ) -> None:
        self._store(locals())

    def _solve(self, X: Array, y: Array) -> tuple[Array, float]:
        return self._ridge(X, y, 0)


class Ridge(LinearRegressor):
    """Minimises ‖y − Xβ − b‖² + alpha · ‖β‖²."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int | None = None,
        tol: float = 1e-4,
        solver: str = "auto",
        positive: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())

    def _solve(self, X: Array, y: Array) -> tuple[Array, float]:
        self.n_iter_ = 1
        return self._ridge(X, y, between("alpha", self.alpha, 0))


class RidgeCV(LinearRegressor):
    """Ridge at the best of `alphas`: by exact leave-one-out error or, with `cv`, by `scoring` on those splits.

    Attributes
    ----------
    alpha_, best_score_ : float
    """

    def __init__(
        self,
        alphas: Sequence[float] = (0.1, 1.0, 10.0),
        *,
        fit_intercept: bool = True,
        scoring: Any = None,
        cv: Any = None,
    ) -> None:
        self._store(locals())

    def _solve(self, X: Array, y: Array) -> tuple[Array, float]:
        alphas = [between("alphas", alpha, 0) for alpha in np.ravel(self.alphas)]
        if self.cv is not None:
            splits = list(check_cv(self.cv).split(X, y))
            models = (Ridge(alpha, fit_intercept=self.fit_intercept) for alpha in alphas)
            scores = np.array(
                [cross_val_score(model, X, y, cv=splits, scoring=self.scoring).mean() for model in models]
            )
            if np.isnan(scores).all():
                raise ValueError("the score is undefined on these splits. R² needs two held-out rows in each")
            self.alpha_, self.best_score_ = alphas[int(np.nanargmax(scores))], float(np.nanmax(scores))
            return self._ridge(X, y, self.alpha_)
        if self.scoring is not None:
            raise ValueError("scoring needs cv. Leave-one-out goes by the squared error")
        if len(X) == 1:
            raise ValueError("1 sample is too few to leave one out")
        coefficients, intercepts, self.alpha_, errors, _ = _core.ridge(X, y, bool(self.fit_intercept), alphas)
        self.best_score_ = -min(errors)
        return coefficients[:, 0], intercepts[0]


class LogisticRegression(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Logistic regression, multinomial beyond two classes, with scikit-learn's objective.

    `l1_ratio` is 0 for the L2 penalty, 1 for L1, or between; `penalty` may name one in its place. One solver serves
    all, whatever `solver` says, and needs no scaling.
    It runs to the optimum, whatever `max_iter` says, and raises if it cannot. `tol` may only ask for more.
    """

    _unsupported = ("warm_start", "dual")

    def __init__(
        self,
        penalty: str | None = "auto",
        *,
        C: float = 1.0,
        l1_ratio: float = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        class_weight: dict[Any, float] | str | None = None,
        random_state: RandomState = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _options(self) -> _core.LogisticOptions:
        self._refuse_unsupported()
        check_max_iter(self.max_iter)
        given = between("l1_ratio", self.l1_ratio, 0, 1)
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
        """`X` holds numbers without gaps."""
        options = self._options()
        X, y = checked_pair(self, X, y)
        if y.dtype.kind != "i":
            check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class")
        weights = weights_of(sample_weight, len(y))
        if weights.min() < 0 or weights.max() == 0:
            raise ValueError("no weight may be negative, and not all may be zero")
        if self.class_weight == "balanced":
            weights = weights * (weights.sum() / len(self.classes_) / np.bincount(labels, weights).clip(1e-300))[labels]
        elif self.class_weight is not None:
            weights = weights * compute_sample_weight(self.class_weight, y)
        with CoreErrors():
            coefficients, intercepts, _, _, iterations = _core.logistic(
                as_grid(X), labels.astype(float), len(self.classes_), weights, options, threads_of(self.n_jobs)
            )
        self.coef_, self.intercept_, self.n_iter_ = coefficients.T, np.array(intercepts), np.array([iterations])
        return self

    def decision_function(self, X: Any) -> Array:
        """The log odds of the second class or, with more, a score for each."""
        check_fitted(self, "coef_")
        scores: Array = checked_numbers(self, X, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_log_proba(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return np.asarray(log_softmax(scores if scores.ndim == 2 else np.c_[np.zeros_like(scores), scores], axis=1))

    def predict_proba(self, X: Any) -> Array:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
