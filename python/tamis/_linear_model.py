"""What the linear regressors share. Every solver runs to the optimum."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._estimator import Estimator, between, checked_weights, count
from tamis._sparse import dense_if_cheap, to_cells
from tamis._tables import as_grid
from tamis._validation import Array, check_fitted, checked_numbers, checked_pair, in_precision_of

Solution = tuple[Array, Any]  # Coefficients with a column for each target, and their intercepts.


def check_max_iter(max_iter: int | None) -> None:
    """It is taken so that scikit-learn's calls work. No solver stops short of the optimum."""
    if max_iter is not None:
        count("max_iter", max_iter, least=0)


def net_options(l1_ratio: float, alphas: Any, *, eps: float = 1e-3, positive: bool = False) -> _core.NetOptions:
    options = _core.NetOptions()
    options.l1_ratio, options.eps = between("l1_ratio", l1_ratio, 0, 1), between("eps", eps, 1e-300, 1)
    options.is_positive = bool(positive)
    if np.ndim(alphas) == 0:
        options.count = count("alphas", 100 if alphas is None else alphas, least=1)
    else:
        options.alphas = sorted((between("alpha", alpha, 0) for alpha in alphas), reverse=True)
    return options


class Problem(NamedTuple):
    X: Any  # An array, or a sparse matrix.
    Y: Array  # A column for each target.
    has_intercept: bool
    weights: Array | None

    def for_core(self) -> tuple[Any, Array, bool, Array | None]:
        return to_cells(self.X), self.Y, self.has_intercept, self.weights

    def each_target(self) -> list[Problem]:
        return [self._replace(Y=self.Y[:, k : k + 1]) for k in range(self.Y.shape[1])]

    def with_weight(self) -> Problem:
        """Without the rows whose weight is 0."""
        if self.weights is None or (kept := self.weights > 0).all():
            return self
        return Problem(self.X[kept], self.Y[kept], self.has_intercept, self.weights[kept])

    def total_weight(self) -> float:
        return len(self.Y) if self.weights is None else float(self.weights.sum())


def side_by_side(solutions: list[Solution]) -> Solution:
    if len(solutions) == 1:
        return solutions[0]
    return np.hstack([own for own, _ in solutions]), [value for _, own in solutions for value in own]


def solve_ridge(problem: Problem, alpha: float, *, positive: bool = False) -> Solution:
    if positive:
        options = net_options(0, [alpha / problem.total_weight()], positive=True)
        return side_by_side([_core.net_path(*own.for_core(), [], options, 0)[1:3] for own in problem.each_target()])
    problem = problem.with_weight()
    if alpha > 0 and isinstance(problem.X, np.ndarray) and 1 < len(problem.X) < problem.X.shape[1]:
        return _core.ridge_path(*problem.for_core(), [alpha])[:2]
    return _core.least_squares(*problem.for_core(), alpha)[:2]


class LinearRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    _takes_several_targets: ClassVar = True
    _keeps_one_target_as_a_row: ClassVar = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`X` holds numbers without gaps, and may be sparse. `y` has one number for each row, or several."""
        return self._fit(X, y, sample_weight)

    def _fit(self, X: Any, y: Any, sample_weight: Any, **more: Any) -> Self:
        self._refuse_unsupported()
        check_max_iter(getattr(self, "max_iter", None))
        cells, y = checked_pair(self, X, y, y_numeric=True, multi_output=self._takes_several_targets)
        if not isinstance(y, np.ndarray):
            raise TypeError("y cannot be sparse. Call .toarray() on it first")
        targets, weights = as_grid(y.reshape(len(y), -1)), checked_weights(sample_weight, len(y))
        with CoreErrors():
            coefficients, intercepts = self._solve(
                Problem(dense_if_cheap(cells), targets, bool(self.fit_intercept), weights), **more
            )
        rows, intercepts = in_precision_of(X, coefficients.T.copy()), in_precision_of(X, np.array(intercepts))
        self.coef_ = rows if len(rows) > 1 or (y.ndim == 2 and self._keeps_one_target_as_a_row) else rows[0]
        self.intercept_ = intercepts if y.ndim == 2 and self.fit_intercept else intercepts[0]
        return self

    def _solve(self, problem: Problem) -> Solution:
        raise NotImplementedError

    def predict(self, X: Any) -> Array:
        """A number for each row, or one for each of its targets."""
        check_fitted(self, "coef_")
        values = np.asarray(checked_numbers(self, X, reset=False, sparse=True) @ self.coef_.T + self.intercept_)
        return np.asarray(in_precision_of(X, values))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = self._takes_several_targets
        return tags
