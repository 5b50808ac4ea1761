"""Permutation importance."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.metrics import check_scoring
from sklearn.utils import Bunch, _safe_indexing
from sklearn.utils.validation import check_array

from tamis import _core
from tamis._conventions import CoreErrors, RandomState, seed_of, threads_of
from tamis._estimator import count, weights_of
from tamis._features import positions_of
from tamis._imports import UnsupportedModel, import_model
from tamis._tables import Table, as_table
from tamis._validation import Array

__all__ = ["permutation_importance"]


# Scores that follow from a mean loss and the variance of the labels.
_SCORES: dict[str, tuple[_core.Loss, Callable[[Any, float], Any]]] = {
    "accuracy": (_core.Loss.wrong_class, lambda loss, _: 1 - loss),
    "roc_auc": (_core.Loss.wrong_order, lambda loss, _: 1 - loss),
    "r2": (_core.Loss.squared, lambda loss, variance: 1 - loss / variance if variance > 0 else 1.0 * (loss == 0)),
    "neg_mean_squared_error": (_core.Loss.squared, lambda loss, _: -loss),
    "neg_root_mean_squared_error": (_core.Loss.squared, lambda loss, _: -np.sqrt(loss)),
    "neg_mean_absolute_error": (_core.Loss.absolute, lambda loss, _: -loss),
}


def _groups(table: Table, groups: Any) -> dict[Any, list[int]]:
    if groups is None:
        return {name: [j] for j, name in enumerate(table.labels)}
    if not isinstance(groups, Mapping):
        items = list(groups)
        if all(isinstance(item, str | Integral) for item in items) and len(items) == table.width:
            return {label: [j for j, item in enumerate(items) if item == label] for label in dict.fromkeys(items)}
        groups = dict(enumerate(items))
    found = {name: positions_of(table, columns, "groups") for name, columns in groups.items()}
    members = [j for columns in found.values() for j in columns]
    if not members or len(set(members)) < len(members):
        raise ValueError("groups must have columns, and no two may share one")
    return found


def _by_trees(
    estimator: Any, X: Any, y: Any, weights: Any, scoring: Any, options: _core.PermutationOptions, threads: int
) -> tuple[float, Array] | None:
    """None if the model or the score needs the estimator's own predictions."""
    has_classes = is_classifier(estimator) if hasattr(estimator, "__sklearn_tags__") else False
    scoring = ("accuracy" if has_classes else "r2") if scoring is None else scoring
    if not isinstance(scoring, str) or scoring not in _SCORES or has_classes != (scoring in ("accuracy", "roc_auc")):
        return None
    if scoring == "roc_auc" and (len(estimator.classes_) != 2 or len(np.unique(y)) != 2):
        return None
    try:
        model = import_model(estimator)
    except UnsupportedModel:
        return None
    if not model.is_plain or np.size(y) != len(y):
        return None
    labels = np.ravel(check_array(y, ensure_2d=False, dtype=None if has_classes else np.float64))
    if has_classes:
        places = {name: k for k, name in enumerate(estimator.classes_.tolist())}
        labels = np.array([places.get(name, -1) for name in labels.tolist()], dtype=float)
        if labels.max() < 0:
            raise ValueError(f"y has none of the model's classes, which are {list(places)[:5]}")
    options.loss, score = _SCORES[scoring]
    features = model.features(X)
    # The groups hold the table's columns, which may be more than the model's features, or in another order.
    feature_of = {position: j for j, position in enumerate(model.order(as_table(X)))}
    groups = [[feature_of[j] for j in group if j in feature_of] for group in options.groups]
    options.groups = [group for group in groups if group]
    with CoreErrors():
        unshuffled, shuffled, variance = _core.permutation_losses(
            model.forest, features, labels, weights_of(weights, len(labels)), options, threads
        )
    losses = np.full((len(groups), options.repeats), unshuffled)
    losses[[bool(group) for group in groups]] = shuffled
    return float(score(unshuffled, variance)), score(losses, variance)


def _shuffled(X: Any, columns: list[int], order: NDArray[np.intp]) -> Any:
    if hasattr(X, "iloc"):
        X = X.copy(deep=False)
        for j in columns:
            X.isetitem(j, X.iloc[order, j].array)
        return X
    if hasattr(X, "columns"):
        frame = nw.from_native(X)
        return frame.with_columns(frame[frame.columns[j]][order] for j in columns).to_native()
    X = np.array(X)
    X[:, columns] = X[:, columns][order]
    return X


def _by_predictions(
    estimator: Any, X: Any, y: Any, weights: Any, scoring: Any, options: _core.PermutationOptions
) -> tuple[Any, list[list[Any]]]:
    scorer, extra = check_scoring(estimator, scoring), {} if weights is None else {"sample_weight": weights}
    random = np.random.default_rng(options.seed)
    orders = [random.permutation(len(y)) for _ in range(options.repeats)]
    shuffled = [
        [scorer(estimator, _shuffled(X, columns, order), y, **extra) for order in orders] for columns in options.groups
    ]
    return scorer(estimator, X, y, **extra), shuffled


def _result(baseline: float, shuffled: Any, names: list[Any]) -> Bunch:
    importances = baseline - np.asarray(shuffled, dtype=float)
    mean = importances.mean(axis=1)
    relative = mean / baseline if baseline > 0 else np.full_like(mean, np.nan)
    return Bunch(
        importances=importances,
        importances_mean=mean,
        importances_std=importances.std(axis=1),
        relative=relative,
        baseline=baseline,
        names=names,
    )


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    sample_weight: Any = None,
    max_samples: float = 1.0,
    groups: Any = None,
    out_of_bag: bool = False,
) -> Any:
    """How much a fitted estimator's score falls when a column is shuffled. Give it rows that it was not trained on.

    Arguments are scikit-learn's. The models that `TreeExplainer` takes, scored by R², accuracy, AUC, or the squared
    or absolute error, take a much faster way; any other goes through its own predictions.

    Parameters
    ----------
    groups
        Columns to shuffle together: a dict or a list of lists of names or positions, or a label for each column.
    out_of_bag : bool
        `X` and `y` are the training rows of one of Tamis's forests. Only trees that did not draw a row predict it.
    estimator
        Any fitted model.
    n_repeats : int
        How often each column is shuffled.
    sample_weight
        A weight for each row, in the score.

    Returns
    -------
    Bunch
        `importances` by group and repeat, their `importances_mean` and `importances_std`, and the groups' `names`.
        `relative` is the mean over the `baseline` score, or NaN unless that is positive. Several scorers give a dict.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> model = tamis.Ridge().fit(X[:100], X[:100, 1])
    >>> int(tamis.permutation_importance(model, X[100:], X[100:, 1]).importances_mean.argmax())
    1
    """
    table, options = as_table(X), _core.PermutationOptions()
    named = _groups(table, groups)
    options.groups, options.repeats = list(named.values()), count("n_repeats", n_repeats, least=1)
    options.seed, options.out_of_bag = seed_of(random_state), bool(out_of_bag)
    if (wanted := count("max_samples", max_samples, least=1, whole=table.rows, rounding=int)) < table.rows:
        rows = np.random.default_rng(options.seed).choice(table.rows, wanted, replace=False)
        X, y, sample_weight = (None if each is None else _safe_indexing(each, rows) for each in (X, y, sample_weight))
    if fast := _by_trees(estimator, X, y, sample_weight, scoring, options, threads_of(n_jobs)):
        return _result(*fast, list(named))
    if out_of_bag:
        raise ValueError(f"out_of_bag needs one of Tamis's forests, and one of the scores {', '.join(_SCORES)}")
    baseline, shuffled = _by_predictions(estimator, X, y, sample_weight, scoring, options)
    if not isinstance(baseline, Mapping):
        return _result(baseline, shuffled, list(named))
    return {
        key: _result(baseline[key], [[each[key] for each in row] for row in shuffled], list(named)) for key in baseline
    }
