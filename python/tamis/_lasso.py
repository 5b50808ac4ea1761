"""The Lasso and the elastic net, with scikit-learn's objective. Neither `tol` nor `max_iter` stops them early."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_X_y

from tamis import _core
from tamis._conventions import CoreErrors, RandomState, threads_of
from tamis._linear_model import LinearRegressor, Problem, Solution, net_options, side_by_side, solve_ridge
from tamis._sparse import dense_if_cheap
from tamis._tables import as_grid

__all__ = ["ElasticNet", "ElasticNetCV", "Lasso", "LassoCV", "enet_path", "lasso_path"]

_HOW_TO_COMPUTE = frozenset(
    {
        "precompute",
        "Xy",
        "copy_X",
        "coef_init",
        "verbose",
        "check_input",
        "tol",
        "max_iter",
        "selection",
        "random_state",
    }
)


def enet_path(
    X: Any,
    y: Any,
    *,
    l1_ratio: float = 0.5,
    eps: float = 1e-3,
    alphas: Any = 100,
    return_n_iter: bool = False,
    positive: bool = False,
    **how: Any,
) -> tuple[Any, ...]:
    """The alphas, falling; the coefficients, by feature and alpha; and the dual gaps, which are 0 at the optimum.

    As in scikit-learn, there is no intercept.

    Parameters
    ----------
    return_n_iter : bool
        Also return the solver's rounds at each alpha.
    **how
        scikit-learn's arguments that only say how to compute, such as `precompute` and `tol`. They change nothing.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> alphas, coefficients, _ = tamis.enet_path(X, y, alphas=20)
    >>> coefficients.shape
    (2, 20)
    """
    if unknown := sorted(how.keys() - _HOW_TO_COMPUTE):
        raise TypeError(f"there is no argument {unknown[0]!r}")
    X, y = check_X_y(X, y, accept_sparse=("csc", "csr"), dtype=np.float64, y_numeric=True)
    problem = Problem(dense_if_cheap(X), as_grid(y[:, None]), False, None)
    with CoreErrors():
        used, coefficients, _, _, rounds = _core.net_path(
            *problem.for_core(), [], net_options(l1_ratio, alphas, eps=eps, positive=positive), 0
        )
    return np.array(used), coefficients, np.zeros(len(used)), *[rounds] * bool(return_n_iter)


def lasso_path(
    X: Any,
    y: Any,
    *,
    eps: float = 1e-3,
    alphas: Any = 100,
    return_n_iter: bool = False,
    positive: bool = False,
    **how: Any,
) -> tuple[Any, ...]:
    """`enet_path` with an `l1_ratio` of 1.

    Parameters
    ----------
    return_n_iter, **how
        As in `enet_path`.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> alphas, coefficients, _ = tamis.lasso_path(X, y, alphas=20)
    >>> coefficients.shape
    (2, 20)
    """
    return enet_path(X, y, l1_ratio=1, eps=eps, alphas=alphas, return_n_iter=return_n_iter, positive=positive, **how)


class _Net(LinearRegressor):
    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Self:
        """`X` holds numbers without gaps, and may be sparse. Each column of `y` is fitted by itself."""
        return self._fit(X, y, sample_weight)

    def _solve(self, problem: Problem) -> Solution:
        self._accept("selection", "cyclic", "random")
        options = net_options(getattr(self, "l1_ratio", 1), [self.alpha], positive=self.positive)
        self.n_iter_, self.dual_gap_ = 1, np.zeros(problem.Y.shape[1]).squeeze()[()]
        if options.l1_ratio * self.alpha == 0:
            return solve_ridge(problem, problem.total_weight() * self.alpha, positive=self.positive)
        paths = [_core.net_path(*own.for_core(), [], options, 0) for own in problem.each_target()]
        self.n_iter_ = max(path[4][0] for path in paths)
        return side_by_side([path[1:3] for path in paths])


class Lasso(_Net):
    """Minimises ‖y − Xβ − b‖² / 2n + alpha · ‖β‖₁. The answer does not depend on the order of the columns.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.Lasso(0.1).fit(X, y).coef_.round(2).tolist()
    [1.97, 0.0]
    """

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
        precompute: Any = False,
        warm_start: bool = False,
        selection: str = "cyclic",
    ) -> None:
        self._store(locals())


class ElasticNet(_Net):
    """Minimises ‖y − Xβ − b‖² / 2n + alpha · (l1_ratio · ‖β‖₁ + (1 − l1_ratio) · ‖β‖² / 2).

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.ElasticNet(0.1).fit(X, y).coef_.round(2).tolist()
    [1.95, 0.0]
    """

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
        precompute: Any = False,
        warm_start: bool = False,
        selection: str = "cyclic",
    ) -> None:
        self._store(locals())


class _NetCV(LinearRegressor):
    _takes_several_targets = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`X` holds numbers without gaps, and may be sparse. `groups` are for the splitter."""
        return self._fit(X, y, sample_weight, groups=groups)

    def _solve(self, problem: Problem, groups: Any = None) -> Solution:
        self._accept("selection", "cyclic", "random")
        splits = list(check_cv(self.cv).split(problem.X, problem.Y[:, 0], groups))
        ratios, given = np.ravel(getattr(self, "l1_ratio", 1)), problem.for_core()
        paths = [
            _core.net_path(
                *given,
                splits,
                net_options(ratio, self.alphas, eps=self.eps, positive=self.positive),
                threads_of(self.n_jobs),
            )
            for ratio in ratios
        ]
        errors = np.array([path[3] for path in paths])
        which, best = np.unravel_index(errors.mean(axis=2).argmin(), errors.shape[:2])
        alphas, coefficients, intercepts, _, iterations = paths[which]
        self.alpha_, self.l1_ratio_, self.n_iter_ = alphas[best], float(ratios[which]), iterations[best]
        self.alphas_ = np.array([path[0] for path in paths] if len(paths) > 1 and np.ndim(self.alphas) == 0 else alphas)
        self.mse_path_, self.dual_gap_ = errors if len(paths) > 1 else errors[0], 0.0
        return coefficients[:, [best]], [intercepts[best]]


class LassoCV(_NetCV):
    """The Lasso at the alpha with the least cross-validated error. It has `alpha_`, `alphas_` and `mse_path_`.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.LassoCV(cv=3).fit(X, y).coef_.round(2).tolist()
    [2.0, 0.0]
    """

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
        precompute: Any = "auto",
        verbose: int = 0,
        selection: str = "cyclic",
    ) -> None:
        self._store(locals())


class ElasticNetCV(_NetCV):
    """As `LassoCV`, for the elastic net. `l1_ratio` may be a list, of which `l1_ratio_` is the best.

    Parameters
    ----------
    l1_ratio : float or list of float
        The shares of the penalty that are L1, of which the best is chosen.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.ElasticNetCV(cv=3).fit(X, y).coef_.round(2).tolist()
    [1.99, 0.0]
    """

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
        precompute: Any = "auto",
        verbose: int = 0,
        selection: str = "cyclic",
    ) -> None:
        self._store(locals())
