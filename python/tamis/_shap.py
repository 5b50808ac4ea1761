"""Exact SHAP values, with the shap package's interface."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tamis import _core
from tamis._conventions import CoreErrors, threads_of
from tamis._estimator import count
from tamis._features import to_features
from tamis._foreign_levels import values_of
from tamis._imports import Imported, import_model
from tamis._tables import Table, as_table
from tamis._validation import Array

__all__ = ["LinearExplainer", "TreeExplainer"]


_FEW_ROWS = 256


def _as_rows(X: Any, model: Imported) -> tuple[Any, bool]:
    """A table, and whether it was one row alone."""
    X = X if type(X) is np.ndarray else model.as_rows(X)
    if hasattr(X, "to_frame") and hasattr(X, "iloc"):
        return X.to_frame().T.infer_objects(), True
    is_row = not hasattr(X, "columns") and np.ndim(X) == 1
    return (np.asarray(X)[None] if is_row else X), is_row


def _rows_of(background: Any, model: Imported) -> Any:
    """One of shap's maskers holds its rows as `data`."""
    if not type(background).__module__.startswith("shap."):
        return _as_rows(background, model)[0]
    if type(background).__name__ != "Independent":
        raise ValueError(f"shap's {type(background).__name__} is not supported. Give the background rows themselves")
    return background.data


def _cells(table: Table, order: list[int]) -> NDArray[Any]:
    """The cells of the model's features as they were given: numbers if they all are, and otherwise objects."""
    kinds = [table.kind(position) for position in order]
    if all(kind == "number" for kind in kinds):
        return to_features(table, {}, order=order)
    cells = np.empty((table.rows, len(order)), object)
    for j, position in enumerate(order):
        column = table.column(position)
        cells[:, j] = to_features(table, {}, order=[position])[:, 0] if kinds[j] == "number" else values_of(column)
    return cells


class _Explainer:
    expected_value: Any
    feature_names: Sequence[str] | None
    _model: Imported

    def shap_values(self, X: Any) -> Array:
        raise NotImplementedError

    def _explanation(self, X: Any, values: Array) -> Any:
        X, is_row = _as_rows(X, self._model)
        table, base = as_table(X), np.squeeze(self.expected_value)
        names = self.feature_names or self._model.names or table.names
        data = _cells(table, self._model.order(table))
        explanation = importlib.import_module("shap").Explanation(
            values[None] if is_row else values,
            np.tile(base, (table.rows, *[1] * base.ndim)),
            data,
            feature_names=list(names) if names else None,
        )
        return explanation[0] if is_row else explanation

    def __call__(self, X: Any) -> Any:
        """A `shap.Explanation`, for shap's plots. This alone needs that package."""
        return self._explanation(X, self.shap_values(X))


class TreeExplainer(_Explainer):
    """Exact Shapley values of trees. A row's values and `expected_value` sum to the model's output, at any depth.

    Parameters
    ----------
    model
        A tree or forest of Tamis or scikit-learn, whose output is its number or its probabilities; or scikit-learn's
        gradient boosting, XGBoost, LightGBM or CatBoost, whose output is the raw margin; or an `IsolationForest`, whose
        output is the mean length of a row's paths. Any other is refused by name.
    data
        Background rows, all of which are used.
    model_output : {"raw", "probability"}
        For a boosted model of two classes, "probability" needs `data`. As in shap, the values of the log odds are
        then stretched, against each background row, to sum to the change in probability.
    feature_perturbation : {"auto", "interventional", "tree_path_dependent"}
        "auto" is interventional with `data`. Path-dependent values follow the shares of `data` that take each branch,
        or else those of the training rows.
    n_jobs : int or None
        None uses every core. Results do not depend on it.

    Attributes
    ----------
    expected_value : float or ndarray

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tree = tamis.DecisionTreeRegressor(max_depth=1).fit(X, y)
    >>> tamis.TreeExplainer(tree).shap_values(np.array([[5, 5]])).tolist()
    [[3.0, 0.0]]
    """

    def __init__(
        self,
        model: Any,
        data: Any = None,
        model_output: str = "raw",
        feature_perturbation: str = "auto",
        feature_names: Sequence[str] | None = None,
        *,
        n_jobs: int | None = None,
    ) -> None:
        self._model, self._threads = import_model(model), threads_of(n_jobs)
        self.feature_names = None if feature_names is None else list(feature_names)
        forest = self._model.forest
        self._stretches = model_output == "probability" and self._model.is_log_odds
        if model_output != "raw" and not (
            self._stretches or (model_output in ("probability", "predict_proba") and forest.classes)
        ):
            raise ValueError(f'model_output={model_output!r} cannot be explained exactly for this model. Use "raw"')
        if self._stretches and (data is None or feature_perturbation == "tree_path_dependent"):
            raise ValueError('model_output="probability" needs background data, and interventional values')
        if feature_perturbation not in ("auto", "tree_path_dependent", *["interventional"] * (data is not None)):
            raise ValueError(
                'feature_perturbation must be "auto", "tree_path_dependent" or, with data, "interventional"'
            )
        self._background = None if data is None else self._model.features(_rows_of(data, self._model))
        if self._background is not None and len(self._background) == 0:
            raise ValueError("the background has no rows")
        with CoreErrors():
            if self._background is not None and feature_perturbation == "tree_path_dependent":
                forest = _core.with_covers_of(forest, self._background, self._threads)
                self._model, self._background = replace(self._model, forest=forest), None
        # The shape is shap's, which keeps an array of one for scikit-learn's trees.
        is_sklearn = self._model.own is not None and (hasattr(model, "tree_") or hasattr(model, "estimators_"))
        self._keeps_array = data is None and is_sklearn
        self._use(self._model.forest)

    def _use(self, forest: _core.Forest) -> None:
        self._forest = forest
        self.__dict__.pop("_tables", None)
        with CoreErrors():
            if self._background is None:
                expected = np.array(_core.expected_values(forest))
            else:
                outputs = forest.predict(self._background, False, self._threads)
                expected = (expit(outputs) if self._stretches else outputs).mean(axis=0)
        self.expected_value = expected if len(expected) > 1 or self._keeps_array else float(expected[0])

    def _limit(self, rounds: int | None) -> None:
        whole = self._model.forest
        trees = whole.trees
        if rounds is not None and rounds != -1:
            trees = min(trees, count("tree_limit", rounds, least=1) * self._model.trees_in_round)
        if trees != self._forest.trees:
            self._use(whole if trees == whole.trees else whole.some_trees(0, trees))

    def shap_values(
        self,
        X: Any,
        y: Any = None,
        tree_limit: int | None = None,
        approximate: bool = False,
        check_additivity: bool = True,
    ) -> Array:
        """By row and feature, in the model's order, and then by output if the model has several.

        `X` may also be sparse, or a DMatrix. `tree_limit` takes only the first rounds of boosting, or the first trees
        of a forest; `expected_value` is then theirs. With `check_additivity`, it raises if a few rows would not sum to
        another library's own output.
        """
        if approximate:
            raise ValueError("approximate is not supported: the values are always exact")
        return self._explain(X, tree_limit, pairs=False, check=check_additivity)

    def shap_interaction_values(self, X: Any, y: Any = None, tree_limit: int | None = None) -> Array:
        """By row, feature, feature and any output. Each row of a matrix sums to that feature's value."""
        return self._explain(X, tree_limit, pairs=True, check=True)

    def __call__(self, X: Any, y: Any = None, interactions: bool = False, check_additivity: bool = True) -> Any:
        """A `shap.Explanation`, for shap's plots. This alone needs that package."""
        return self._explanation(X, self._explain(X, None, pairs=interactions, check=check_additivity))

    @cached_property
    def _tables(self) -> _core.PathExplainer:
        """Making them takes longer than explaining a few rows."""
        return _core.PathExplainer(self._forest, self._threads)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_tables"}

    def _explain(self, X: Any, rounds: int | None, *, pairs: bool, check: bool) -> Array:
        if pairs and self._background is not None:
            raise ValueError('interaction values need feature_perturbation="tree_path_dependent"')
        X, is_row = _as_rows(X, self._model)
        self._limit(rounds)
        forest, features = self._forest, self._model.features(X, check=check)
        with CoreErrors():
            if self._stretches and self._background is not None:
                values = _core.probability_shap(forest, features, self._background, self._threads)
            elif pairs or self._background is not None or len(features) > _FEW_ROWS:
                values = _core.shap(forest, features, self._background, pairs, self._threads)
            else:
                values = self._tables.shap(features, forest.outputs, self._threads)
        shape = (
            [len(features)] * (not is_row) + [forest.features] * (1 + pairs) + [forest.outputs] * (forest.outputs > 1)
        )
        return values.reshape(shape)


def _linear_output(model: Any, rows: Any) -> Array | None:
    """The model's own output before any link, if it can give one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if type(model).__module__.startswith("xgboost."):
            return np.asarray(model.predict(rows, output_margin=True, validate_features=False), float)
        for method in ("_linear_predictor", "decision_function", "predict"):
            if hasattr(model, method):
                return np.asarray(getattr(model, method)(rows), float)
    return None


class LinearExplainer(_Explainer):
    """Exact interventional values of a linear model: coefficient · (value − background mean).

    Parameters
    ----------
    model
        Anything with `coef_` and `intercept_`, or a pair of them. For a logistic model the output is the log odds.
        A model whose own outputs are not linear in those coefficients is refused.
    masker
        Background rows, all of which are used; or a pair of their mean and covariance.

    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.LinearExplainer(tamis.Lasso(0.1).fit(X, y), np.array(X)).shap_values(np.array(X))[5, 0].round(1).item()
    4.9
    """

    def __init__(self, model: Any, masker: Any, *, feature_names: Sequence[str] | None = None) -> None:
        if not isinstance(model, tuple) and not hasattr(model, "coef_"):
            raise ValueError(f"a {type(model).__name__} is not a fitted linear model")
        coefficients, intercept = model if isinstance(model, tuple) else (model.coef_, model.intercept_)
        self.coef = np.atleast_2d(np.asarray(coefficients, dtype=float)).T
        self.feature_names = None if feature_names is None else list(feature_names)
        self._model = Imported(
            _core.empty_forest(len(self.coef), 0, [], 1),
            [str(name) for name in getattr(model, "feature_names_in_", [])],
        )
        rows = self._model.features(_rows_of(masker[0] if isinstance(masker, tuple) else masker, self._model))
        self.mean = rows.mean(axis=0)
        if not np.isfinite(self.mean).all():
            raise ValueError("the background must have rows, and no gaps or infinities")
        # The intercept of a model that centres its input is not its output at zero, so the model itself is asked.
        probes = np.vstack([self.mean, rows[:: max(1, len(rows) // 8)], 2 * self.mean + 1])
        expected, outputs = self.mean @ self.coef + intercept, _linear_output(model, probes)
        if outputs is not None:
            outputs = outputs.reshape(len(probes), -1)
            expected, changes = outputs[0], (probes - self.mean) @ self.coef
            tolerance = 1e-5 * (np.abs(probes) @ np.abs(self.coef) + np.abs(self.mean) @ np.abs(self.coef)).max()
            if outputs.shape != changes.shape or not np.allclose(expected + changes, outputs, 1e-5, tolerance):
                raise ValueError(
                    f"the outputs of this {type(model).__name__} are not linear in its coef_. To explain the linear "
                    "part alone, give the pair (coef_, intercept_)"
                )
        self.expected_value = expected if len(expected) > 1 else float(expected[0])

    def shap_values(self, X: Any) -> Array:
        """By row and feature, and then by output if the model has several."""
        X, is_row = _as_rows(X, self._model)
        values: Array = (self._model.features(X) - self.mean)[:, :, None] * self.coef
        return values[0 if is_row else slice(None), :, 0 if self.coef.shape[1] == 1 else slice(None)]
