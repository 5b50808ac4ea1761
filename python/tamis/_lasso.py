"""The Lasso and the elastic net, with scikit-learn's objective. Neither `tol` nor `max_iter` stops them early."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_X_y

from tamis import _core
from tamis._conventions import CoreErrors, RandomState, threads_of
from tamis._estimator import between, count
from tamis._linear import Array, LinearRegressor
from tamis._tables import as_grid

__all__ = ["ElasticNet", "ElasticNetCV", "Lasso", "LassoCV", "enet_path", "lasso_path"]


def _options(l1_ratio: float, alphas: Any, eps: float = 1e-3) -> _core.NetOptions:
    options = _core.NetOptions()
    options.l1_ratio, options.eps = between("l1_ratio", l1_ratio, 0, 1), between("eps", eps, 1e-300, 1)
    if alphas is None or isinstance(alphas, Integral):
        options.count = count("alphas", 100 if alphas is None else alphas, least=1)
    else:
        options.alphas = sorted((between("alpha", alpha, 0) for alpha in alphas), reverse=True)
    return options


def enet_path(
    X: Any, y: Any, *, l1_ratio: float = 0.5, eps: float = 1e-3, alphas: Any = 100
) -> tuple[Array, Array, Array]:
    """The alphas, falling; the coefficients, by feature and alpha; and the dual gaps, which are 0 at the optimum.

    As in scikit-learn, there is no intercept.
    """
    X, y = check_X_y(X, y, dtype=np.float64, y_numeric=True)
    with CoreErrors():
        used, coefficients, *_ = _core.net_path(
            as_grid(X), np.ascontiguousarray(y, float), False, [], _options(l1_ratio, alphas, eps), 0
        )
    return np.array(used), coefficients, np.zeros(len(used))


def lasso_path(X: Any, y: Any, *, eps: float = 1e-3, alphas: Any = 100) -> tuple[Array, Array, Array]:
    """`enet_path` with an `l1_ratio` of 1."""
    return enet_path(X, y, l1_ratio=1, eps=eps, alphas=alphas)


class _Net(LinearRegressor):
    def _solve(self, X: Array, y: Array) -> tuple[Array, float]:
        options = _options(getattr(self, "l1_ratio", 1), [self.alpha])
        if options.l1_ratio * self.alpha == 0:
            self.n_iter_ = 1
            return self._ridge(X, y, len(X) * self.alpha)
        _, coefficients, intercepts, _, (self.n_iter_,) = _core.net_path(X, y, bool(self.fit_intercept), [], options, 0)
        return coefficients[:, 0], intercepts[0]


class Lasso(_Net):
    """Minimises ‖y − Xβ − b‖² / 2n + alpha · ‖β‖₁. The answer does not depend on the order of the columns."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        positive: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())


class ElasticNet(_Net):
    """Minimises ‖y − Xβ − b‖² / 2n + alpha · (l1_ratio · ‖β‖₁ + (1 − l1_ratio) · ‖β‖² / 2)."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        l1_ratio: float = 0.5,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        positive: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())


class _NetCV(LinearRegressor):
    def _solve(self, X: Array, y: Array) -> tuple[Array, float]:
        splits, ratios = list(check_cv(self.cv).split(X, y)), np.ravel(getattr(self, "l1_ratio", 1))
        paths = [
            _core.net_path(
                X, y, bool(self.fit_intercept), splits, _options(ratio, self.alphas, self.eps), threads_of(self.n_jobs)
            )
            for ratio in ratios
        ]
        errors = np.array([path[3] for path in paths])
        which, best = np.unravel_index(errors.mean(axis=2).argmin(), errors.shape[:2])
        alphas, coefficients, intercepts, _, iterations = paths[which]
        self.alpha_, self.l1_ratio_, self.n_iter_ = alphas[best], float(ratios[which]), iterations[best]
        self.alphas_ = np.array([path[0] for path in paths] if len(paths) > 1 else alphas)
        self.mse_path_ = errors if len(paths) > 1 else errors[0]
        return coefficients[:, best].copy(), intercepts[best]


class LassoCV(_NetCV):
    """The Lasso at the alpha with the least cross-validated error. It has `alpha_`, `alphas_` and `mse_path_`."""

    def __init__(
        self,
        *,
        eps: float = 1e-3,
        alphas: int | Sequence[float] = 100,
        cv: Any = None,
        n_jobs: int | None = None,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        positive: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())


class ElasticNetCV(_NetCV):
    """As `LassoCV`, for the elastic net. `l1_ratio` may be a list, of which `l1_ratio_` is the best."""

    def __init__(
        self,
        *,
        l1_ratio: float | Sequence[float] = 0.5,
        eps: float = 1e-3,
        alphas: int | Sequence[float] = 100,
        cv: Any = None,
        n_jobs: int | None = None,
        fit_intercept: bool = True,
        copy_X: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
        positive: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())
