"""Least squares and ridge, with scikit-learn's interface."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv

from tamis import _core
from tamis._conventions import RandomState
from tamis._estimator import between
from tamis._linear_model import LinearRegressor, Problem, Solution, side_by_side, solve_ridge
from tamis._validation import Array

__all__ = ["LinearRegression", "Ridge", "RidgeCV"]


class LinearRegression(LinearRegressor):
    """Least squares, to full precision at any scale of the columns. Of several solutions it gives the shortest.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.LinearRegression().fit(X, y).predict([[10, 0]]).round(2).tolist()
    [21.0]
    """

    _keeps_one_target_as_a_row = True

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

    def _solve(self, problem: Problem) -> Solution:
        return solve_ridge(problem, 0, positive=self.positive)


class Ridge(LinearRegressor):
    """Minimises ‖y − Xβ − b‖² + alpha · ‖β‖².

    Parameters
    ----------
    alpha : float, or one for each target
        The penalty, from 0.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.Ridge(1).fit(X, y).coef_.round(2).tolist()
    [1.89, 0.01]
    """

    def __init__(
        self,
        alpha: float | Sequence[float] = 1.0,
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

    def _solve(self, problem: Problem) -> Solution:
        self._accept("solver", "auto", "svd", "cholesky", "lsqr", "sparse_cg", "sag", "saga", "lbfgs")
        self.n_iter_ = 1
        alphas = [between("alpha", alpha, 0) for alpha in np.ravel(self.alpha).tolist()]
        if len(alphas) not in (1, problem.Y.shape[1]):
            raise ValueError(f"alpha has {len(alphas)} items, but there are {problem.Y.shape[1]} targets")
        parts = zip(problem.each_target() if len(alphas) > 1 else [problem], alphas, strict=True)
        return side_by_side([solve_ridge(own, alpha, positive=self.positive) for own, alpha in parts])


class _Echo(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Lets a scorer judge predictions that are made already."""

    def predict(self, X: Array) -> Array:
        return X


class RidgeCV(LinearRegressor):
    """Ridge at the best of `alphas`: by leaving out one row at a time, which is exact, or on the splits of `cv`.

    Parameters
    ----------
    alphas : list of float
        The penalties to try.
    scoring : str, callable or None
        By default the squared error or, with `cv`, R².
    cv : int, splitter, list of splits or None
        None leaves out one row at a time. A sparse `X` may then have at most 10,000 rows or as many columns.
    store_cv_results : bool
        Keep each left-out row's squared error or, with `scoring`, its prediction.
    alpha_per_target : bool
        Choose for each target by itself.

    Attributes
    ----------
    alpha_, best_score_ : float, or one for each target
    cv_results_ : ndarray
        By row, any target and alpha.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.RidgeCV([0.1, 10]).fit(X, y).alpha_
    0.1
    """

    def __init__(
        self,
        alphas: Sequence[float] = (0.1, 1.0, 10.0),
        *,
        fit_intercept: bool = True,
        scoring: Any = None,
        cv: Any = None,
        gcv_mode: str | None = None,
        store_cv_results: bool = False,
        alpha_per_target: bool = False,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """As `Ridge.fit`. `groups` are for the splitter."""
        self._fit(X, y, sample_weight, groups=groups)
        if self.store_cv_results and np.ndim(self.intercept_) == 0 and np.asarray(y).ndim == 1:
            self.cv_results_: Array = self.cv_results_[:, 0]
        return self

    def _solve(self, problem: Problem, groups: Any = None) -> Solution:
        self._accept("gcv_mode", None, "auto", "svd", "eigen")
        self.__dict__.pop("cv_results_", None)
        alphas = [between("alphas", alpha, 0) for alpha in np.ravel(self.alphas).tolist()]
        if self.cv is not None:
            return self._solve_on_splits(problem, alphas, groups)
        if groups is not None:
            raise ValueError("groups need a cv that takes them, such as GroupKFold")
        if len((counted := problem.with_weight()).Y) == 1:
            raise ValueError("1 sample is too few to leave one out")
        coefficients, intercepts, errors = _core.ridge_path(*counted.for_core(), alphas)
        rows, targets = problem.Y.shape
        if counted is not problem and problem.weights is not None:
            errors, known = np.zeros((rows, errors.shape[1])), errors
            errors[problem.weights > 0] = known
        scores = self._scores(problem, errors.reshape(rows, targets, len(alphas), order="F"))
        best = scores.argmax(axis=1)
        self.alpha_, self.best_score_ = np.take(alphas, best), scores.max(axis=1)
        if len(scores) == 1:
            self.alpha_, self.best_score_ = float(self.alpha_[0]), float(self.best_score_[0])
        chosen = best * targets + np.arange(targets)
        return coefficients[:, chosen], np.take(intercepts, chosen)

    def _scores(self, problem: Problem, errors: Array) -> Array:
        """For each alpha, of all the targets or of each. `errors` are times the roots of the weights."""
        targets, weights = problem.Y.shape[1], problem.weights
        parts = [[k] for k in range(targets)] if self.alpha_per_target else [slice(None) if targets > 1 else [0]]
        if self.scoring is None:
            results = errors**2
            scores = [-results[:, part].mean(axis=(0, 1)) for part in parts]
        else:
            roots = np.ones(len(errors)) if weights is None else np.sqrt(np.where(weights > 0, weights, 1))
            results = problem.Y[:, :, None] - errors / roots[:, None, None]
            scorer, more = check_scoring(self, self.scoring), {} if weights is None else {"sample_weight": weights}
            scores = [
                [
                    scorer(_Echo(), own[:, part].squeeze(), problem.Y[:, part].squeeze(), **more)
                    for own in results.transpose(2, 0, 1)
                ]
                for part in parts
            ]
        if self.store_cv_results:
            self.cv_results_ = results
        return np.array(scores)

    def _solve_on_splits(self, problem: Problem, alphas: list[float], groups: Any) -> Solution:
        if self.store_cv_results or self.alpha_per_target:
            raise ValueError("store_cv_results and alpha_per_target need cv=None")
        X, y = problem.X, problem.Y if problem.Y.shape[1] > 1 else problem.Y[:, 0]
        splits, model = list(check_cv(self.cv).split(X, y, groups)), Ridge(fit_intercept=self.fit_intercept)
        scorer, weights = check_scoring(model, self.scoring), problem.weights

        def score(alpha: float, train: Any, test: Any) -> float:
            model.set_params(alpha=alpha).fit(X[train], y[train], None if weights is None else weights[train])
            with config_context(enable_metadata_routing=False):
                return float(
                    scorer(model, X[test], y[test], **({} if weights is None else {"sample_weight": weights[test]}))
                )

        scores = np.array([np.mean([score(alpha, *split) for split in splits]) for alpha in alphas])
        if np.isnan(scores).all():
            raise ValueError("the score is undefined on these splits. R² needs two held-out rows in each")
        self.alpha_, self.best_score_ = alphas[int(np.nanargmax(scores))], float(np.nanmax(scores))
        return solve_ridge(problem, self.alpha_)
