"""Greedy search, with scikit-learn's interface."""

from __future__ import annotations

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import MetaEstimatorMixin, is_classifier
from sklearn.model_selection import check_cv, cross_val_score

from tamis import _core
from tamis._conventions import CoreErrors, threads_of
from tamis._estimator import between, count, number
from tamis._features import find_levels, to_features
from tamis._logistic import LogisticRegression
from tamis._selector import Cells, Selector, take_columns
from tamis._tables import as_table
from tamis._tree_model import TreeModel, features_per_split
from tamis._validation import Array

__all__ = ["SequentialFeatureSelector"]


def _native_model(estimator: Any, scoring: Any, rows: int, width: int) -> _core.Searched | None:
    """The estimator as the core can fit it, if it can."""
    library, name = type(estimator).__module__.partition(".")[0], type(estimator).__name__
    has_classes = is_classifier(estimator)
    known = ("accuracy", "roc_auc", "neg_log_loss") if has_classes else ("r2", "neg_mean_squared_error")
    if (scoring is not None and scoring not in known) or getattr(estimator, "class_weight", None) is not None:
        return None
    model = _core.Searched()
    model.metric = _core.Metric[scoring or known[0]]
    if (
        library in ("tamis", "sklearn")
        and name in ("LinearRegression", "Ridge")
        and not estimator.positive
        and np.ndim(getattr(estimator, "alpha", 0)) == 0
    ):
        model.ridge, model.has_intercept = (
            between("alpha", getattr(estimator, "alpha", 0), 0),
            bool(estimator.fit_intercept),
        )
    elif type(estimator) is LogisticRegression:
        logistic = estimator._options()
        logistic.tolerance = 1e-6
        model.logistic = logistic
    elif library == "tamis" and isinstance(estimator, TreeModel) and estimator.categorical_features is None:
        # A share of the rows would differ from fold to fold.
        if not all(
            isinstance(getattr(estimator, limit, None), Integral | None)
            for limit in ("min_samples_leaf", "min_samples_split", "max_samples")
        ):
            return None
        estimator._refuse_unsupported()
        model.forest = estimator._options(rows, width)
        model.features_by_width = [features_per_split(estimator.max_features, own) for own in range(1, width + 1)]
    else:
        return None
    return model


class SequentialFeatureSelector(MetaEstimatorMixin, Selector):  # type: ignore[misc]
    """Adds or removes one column at a time, by cross-validated score. Parameters are scikit-learn's.

    Least squares and ridge, ours or scikit-learn's, take a shortcut whose steps do not depend on the number of rows.
    Tamis's logistic regression, trees and forests run in the core, on all cores. Any other is fitted as it is.

    A backward search stops before a removal that costs more than `tol`, whatever its sign, counted from the start.
    If `X` has categories or gaps, the linear models get z-scores, with categories one-hot and gaps at the mean.

    Parameters
    ----------
    estimator
        The model that scores each set of columns.
    n_features_to_select : "auto", int or float
        How many to keep, or their share. "auto" goes by `tol`, or else keeps half.
    tol : float or None
        The least that an added column must gain.
    direction : {"forward", "backward"}
        Add columns, or remove them.

    Attributes
    ----------
    support_ : ndarray of bool
    n_features_to_select_ : int
    steps_ : list of (column, score)
        Each column that moved, by name or position, and the score after it. These scores chose, so they flatter.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> selector = tamis.SequentialFeatureSelector(tamis.Ridge(), n_features_to_select=1)
    >>> selector.fit(X, X[:, 1]).get_support().tolist()
    [False, True, False]
    """

    def __init__(
        self,
        estimator: Any,
        *,
        n_features_to_select: float | str = "auto",
        tol: float | None = None,
        direction: str = "forward",
        scoring: Any = None,
        cv: Any = 5,
        n_jobs: int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """`groups` has a label for each row, for a `cv` such as `GroupKFold`."""
        cells = self._cells(X, y)
        # The estimator takes one number for each column, as it would by itself.
        levels, categories = find_levels(as_table(X)) if hasattr(X, "columns") else ({}, [])
        matrix = to_features(as_table(X), levels) if hasattr(X, "columns") else cells.columns
        is_complete = _core.is_finite(matrix)
        if not is_complete and np.isinf(matrix).any():
            raise ValueError("X has an infinite value")
        options = self._search_options(self.n_features_in_)
        splits = list(check_cv(self.cv, y, classifier=is_classifier(self.estimator)).split(matrix, y, groups))

        def score(columns: list[int]) -> float:
            chosen = take_columns(X if hasattr(X, "columns") else matrix, columns)
            return float(
                cross_val_score(self.estimator, chosen, y, cv=splits, scoring=self.scoring, n_jobs=self.n_jobs).mean()
            )

        with CoreErrors():
            search = self._search_natively(
                cells, matrix, is_complete, categories, y, splits, options
            ) or _core.search_by(self.n_features_in_, score, options)
        names = self._names()
        self.steps_ = [(names[step.group] if names else step.group, step.score) for step in search.steps]
        self.n_features_to_select_ = len(search.selected)
        self._keep(search.selected)
        return self

    def _search_options(self, width: int) -> _core.SearchOptions:
        options = _core.SearchOptions(self._choice("direction", {"forward": True, "backward": False}))
        if self.n_features_to_select != "auto":
            options.count = count("n_features_to_select", self.n_features_to_select, least=1, whole=width, rounding=int)
            if options.count > width:
                raise ValueError(f"n_features_to_select must be at most {width}, the number of columns")
        elif self.tol is None:
            options.count = max(1, width // 2)
        else:
            options.tolerance = number("tol", self.tol)
        return options

    def _search_natively(
        self,
        cells: Cells,
        matrix: Array,
        is_complete: bool,
        categories: list[int],
        y: Any,
        splits: list[Any],
        options: _core.SearchOptions,
    ) -> _core.Search | None:
        rows, width = matrix.shape
        model = _native_model(self.estimator, self.scoring, rows, width)
        if model is None or np.asarray(y).size != rows:
            return None
        labels, classes = self._labels(y, rows, "classification" if is_classifier(self.estimator) else "regression")
        group_of = list(range(width))
        if model.forest is None and (categories or not is_complete):
            (matrix, group_of), categories = self._problem(cells, labels, classes).linear_form(), []
        return _core.search(
            matrix, group_of, categories, labels, classes, splits, model, options, threads_of(self.n_jobs)
        )
