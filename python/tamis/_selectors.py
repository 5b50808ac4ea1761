"""Filters and embedded methods, as scikit-learn selectors. `task` says whether whole numbers in `y` are classes."""

from __future__ import annotations

import hashlib
import re
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier

from tamis import _core
from tamis._conventions import CoreErrors, RandomState
from tamis._estimator import between, count, number
from tamis._features import find_levels, to_features
from tamis._lasso import LassoCV
from tamis._logistic import LogisticRegression
from tamis._selector import Selector
from tamis._tables import as_table, positional_names

__all__ = [
    "CoefficientSelector",
    "CorrelationFilter",
    "MRMRSelector",
    "RankingSelector",
    "ShadowSelector",
    "StabilitySelector",
]


def _digests(X: Any) -> list[str]:
    """Names break the correlation filter's ties. An array's columns have none but their values."""
    table = as_table(X)
    return [hashlib.sha1(column.tobytes()).hexdigest()[:8] for column in to_features(table, find_levels(table)[0]).T]


class _CoreSelector(Selector):
    def _method(self) -> tuple[str, int | None, float | None]:
        """Its name, and any count and threshold."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Sets `support_`; `order_`, the selected columns' positions from the best; and `scores_` and `reasons_`."""
        options = _core.SelectOptions()
        options.method, wanted, threshold = self._method()
        if wanted is not None:
            options.count = count("the number of columns", wanted, least=1)
        if threshold is not None:
            options.threshold = number("threshold", threshold)
        cells = self._cells(X, y)
        problem = self._problem(cells, *self._labels(y, cells.rows, self.task))
        shown = self._names() or list(positional_names(self.n_features_in_))
        names = _digests(X) if options.method == "correlation" and not self._names() else shown
        with CoreErrors():
            selection = problem.select(names, options)
        self.order_, self.scores_, self.reasons_ = selection.selected, np.array(selection.scores), selection.reasons
        if names is not shown:
            by_digest = {names[j]: shown[j] for j in self.order_}
            self.reasons_ = [re.sub('(?<=")[0-9a-f]+', lambda own: by_digest[own[0]], why) for why in self.reasons_]
        self._keep(self.order_)
        return self


class ShadowSelector(_CoreSelector):
    """Keeps the columns that beat shuffled copies, in repeated forests or on the Lasso path, as `prepare` does.

    With under 50 rows, or where nothing beats its shadow, every column stays.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.ShadowSelector().fit(X, 3 * X[:, 1] + X[:, 2]).get_support().tolist()
    [False, True, True]
    """

    def __init__(self, *, task: str = "auto", random_state: RandomState = None, n_jobs: int | None = None) -> None:
        self._store(locals())

    def _method(self) -> tuple[str, int | None, float | None]:
        return "auto", None, None


class RankingSelector(_CoreSelector):
    """Keeps the top `k` columns, or those from `threshold`, by a `method` of `tamis rank`. By default, the top half.

    Parameters
    ----------
    method : str
        Such as "mi", "pearson" or "iv".
    k : int or None
        How many to keep.
    threshold : float or None
        The least score that stays.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.RankingSelector("pearson", k=2).fit(X, 3 * X[:, 1] + X[:, 2]).get_support().tolist()
    [False, True, True]
    """

    def __init__(
        self,
        method: str = "mi",
        k: int | None = None,
        *,
        threshold: float | None = None,
        task: str = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def _method(self) -> tuple[str, int | None, float | None]:
        return str(self.method), self.k, self.threshold


class MRMRSelector(_CoreSelector):
    """Picks columns one by one, by their mutual information with `y` less their mean with the earlier picks.

    Parameters
    ----------
    n_features_to_select : int or None
        How many to pick.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.MRMRSelector(1).fit(X, 3 * X[:, 1] + X[:, 2]).get_support().tolist()
    [False, True, False]
    """

    def __init__(
        self, n_features_to_select: int | None = None, *, task: str = "auto", n_jobs: int | None = None
    ) -> None:
        self._store(locals())

    def _method(self) -> tuple[str, int | None, float | None]:
        return "mrmr", self.n_features_to_select, None


class CorrelationFilter(_CoreSelector):
    """Drops each column whose |r| with a better one is at least `threshold`. The order of the columns does not matter.

    The better one is the more correlated with `y` or, without it, the less correlated with the rest.

    Parameters
    ----------
    threshold : float
        From 0 to 1.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.CorrelationFilter().fit_transform(X[:, [0, 0, 1]]).shape
    (200, 2)
    """

    _needs_target = False

    def __init__(self, threshold: float = 0.9, *, task: str = "auto", n_jobs: int | None = None) -> None:
        self._store(locals())

    def _method(self) -> tuple[str, int | None, float | None]:
        return "correlation", None, between("threshold", self.threshold, 0, 1)


class StabilitySelector(Selector):
    """Keeps the columns that are among the first to enter the Lasso path on most random halves of the rows.

    Parameters
    ----------
    threshold : float
        The least share of the halves, above 0.5.
    n_picks : int
        How many columns each half picks. By default √(0.8 · columns).
    n_resamples : int
        The number of halves.

    Attributes
    ----------
    scores_ : ndarray
        Each column's share.
    false_picks_bound_ : float
        The most columns of noise that are expected among those kept: n_picks² / ((2 · threshold − 1) · columns).

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.StabilitySelector(n_picks=2).fit(X, 3 * X[:, 1] + X[:, 2]).get_support().tolist()
    [False, True, True]
    """

    def __init__(
        self,
        threshold: float = 0.75,
        *,
        n_picks: int | None = None,
        n_resamples: int = 100,
        task: str = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        threshold, cells = between("threshold", self.threshold, 0.501, 1), self._cells(X, y)
        rows, width = cells.rows, self.n_features_in_
        picks = (
            _core.usual_picks(width) if self.n_picks is None else min(width, count("n_picks", self.n_picks, least=1))
        )
        problem = self._problem(cells, *self._labels(y, rows, self.task))
        with CoreErrors():
            self.scores_ = np.array(problem.selection_shares(picks, count("n_resamples", self.n_resamples, least=2)))
        self.false_picks_bound_ = _core.false_pick_bound(picks, width, threshold)
        self._keep(np.flatnonzero(self.scores_ >= threshold))
        return self


class CoefficientSelector(Selector):
    """Keeps the columns with the largest standardised coefficients in a linear model.

    The model gets z-scores, with categories one-hot and gaps at the mean. A column's score is the standard deviation
    of what it adds to the prediction.

    Parameters
    ----------
    estimator
        Any model with `coef_`. By default `LassoCV()` or, for classes, `LogisticRegression(C=0.1, l1_ratio=1)`.
    threshold : float
        The least score. By default any above zero will do.
    max_features : int

    Attributes
    ----------
    scores_ : ndarray
    estimator_

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.CoefficientSelector(max_features=1).fit(X, 3 * X[:, 1] + X[:, 2]).get_support().tolist()
    [False, True, False]
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        threshold: float = 1e-12,
        max_features: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        cells, model = self._cells(X, y), clone(self.estimator) if self.estimator is not None else None
        if model is None:
            has_classes = self._labels(y, cells.rows, None)[1] > 0
            model = LogisticRegression(C=0.1, l1_ratio=1) if has_classes else LassoCV()
        labels, classes = self._labels(y, cells.rows, "classification" if is_classifier(model) else "regression")
        standard, group_of = self._problem(cells, labels, classes).linear_form()
        self.estimator_ = model.fit(standard, labels)
        starts = np.flatnonzero(np.diff(group_of, prepend=-1))
        variances = [np.add.reduceat(standard * own, starts, axis=1).var(axis=0) for own in np.atleast_2d(model.coef_)]
        self.scores_ = np.sqrt(np.mean(variances, axis=0))
        most = None if self.max_features is None else count("max_features", self.max_features, least=1)
        order = np.argsort(-self.scores_, kind="stable")[:most]
        self._keep(order[self.scores_[order] >= number("threshold", self.threshold)])
        return self
