"""Tree models of Tamis, scikit-learn, XGBoost and LightGBM, in the one form that the core explains."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, check_is_fitted

from tamis import _core
from tamis._catboost import read_catboost
from tamis._conventions import CoreErrors
from tamis._features import Levels, to_features
from tamis._foreign_levels import Coder, HistogramCoder, LightgbmCoder, XgboostCoder
from tamis._own_outputs import OwnOutputs, path_lengths_of
from tamis._sparse import in_order
from tamis._tables import Table, as_grid, as_table
from tamis._tree_model import TreeClassifier, TreeModel
from tamis._validation import Array, plain_numbers


class UnsupportedModel(ValueError):
    """A model whose trees cannot be followed exactly."""


@dataclass
class Imported:
    forest: _core.Forest
    names: list[str] = field(default_factory=list)
    own: OwnOutputs | None = None  # For another library's model.
    coder: Coder = field(default_factory=Coder)
    levels: Levels = field(default_factory=dict)  # For one of Tamis's.
    is_plain: bool = True  # The output is the predicted number, or is greatest for the predicted class.
    gap: float = np.nan  # A number that the model takes for one.
    rounds_integers: bool = False  # It takes an array of them in single precision.
    absent: float = 0  # What a cell is that a sparse matrix does not list.
    is_log_odds: bool = False  # Its one output is that.
    trees_in_round: int = 1

    def as_rows(self, X: Any) -> Any:
        """A sparse matrix or a DMatrix written out, which takes no more room than its SHAP values do."""
        if type(X).__name__ in ("DMatrix", "QuantileDMatrix"):
            names = X.feature_names
            if names and self.names and list(names) != self.names:
                raise ValueError("the DMatrix has other columns than the model, or has them in another order")
            if len(X.get_base_margin()):
                raise ValueError("a base_margin is not explained. Give the rows alone, and add it to their sums")
            return replace(self, absent=np.nan).as_rows(X.get_data())
        if not issparse(X):
            return X
        entries = in_order(X.tocsr()).tocoo()
        cells = np.full(X.shape, self.absent, np.float64)
        cells[entries.row, entries.col] = entries.data
        return cells

    def order(self, table: Table) -> list[int]:
        """The column of each feature. A frame's are matched by name, if the model has names."""
        if table.names is None or not self.names:
            if table.width != self.forest.features:
                raise ValueError(f"X has {table.width} features, but the model takes {self.forest.features}")
            return list(range(table.width))
        # LightGBM writes a space as an underscore.
        places = {name.replace(" ", space): j for space in "_ " for j, name in enumerate(table.names)}
        if absent := [name for name in self.names if name not in places]:
            raise ValueError(f"the model needs the column {absent[0]!r}, which is not here")
        return [places[name] for name in self.names]

    def features(self, X: Any, *, check: bool = True) -> Array:
        """The matrix that the trees take. With `check`, a few rows are compared with the model's own outputs."""
        table = as_table(X)
        order = self.order(table)
        codes = self.coder.codes(table, order)
        if codes or self.levels or table.names is not None:
            matrix = to_features(table, self.levels, unseen=-1, order=order, codes=codes)
        else:
            rounds = self.rounds_integers and isinstance(X, np.ndarray) and X.dtype.kind in "iu"
            dtype = np.float32 if rounds else np.float64
            plain = None if rounds else plain_numbers(X, 2, finite=False)
            matrix = as_grid(
                check_array(X, dtype=dtype, ensure_all_finite=False, ensure_min_samples=0) if plain is None else plain
            )
        if not np.isnan(self.gap):
            is_gap = matrix.astype(np.float32) == np.float32(self.gap)
            is_gap[:, list(codes)] = False
            matrix = np.where(is_gap, np.nan, matrix)
        if check and self.own is not None:
            self.own.check(self.forest, X, order, matrix, list(codes))
        return matrix


def _names(model: Any) -> list[str]:
    return [str(name) for name in getattr(model, "feature_names_in_", [])]


def _arrays(tree: Any, values: Array, first_output: int = 0) -> tuple[Any, ...]:
    arrays = tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.missing_go_to_left
    return *arrays, tree.weighted_n_node_samples, values.ravel(), {}, first_output


def _from_forest(model: Any) -> Imported:
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    classes = len(getattr(model, "classes_", []))
    if classes and model.n_outputs_ > 1:
        raise UnsupportedModel(f"a {type(model).__name__} with several outputs is not supported")
    forest = _core.empty_forest(model.n_features_in_, classes, [0.0] * (classes or model.n_outputs_), len(trees))
    _core.add_trees(forest, [_arrays(tree, tree.value) for tree in trees], True)
    return Imported(forest, _names(model), OwnOutputs(model), is_plain=model.n_outputs_ == 1)


def _from_boosting(model: Any) -> Imported:
    if model.init not in (None, "zero"):
        raise UnsupportedModel(f"a {type(model).__name__} with its own init estimator is not supported")
    base = model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))[0]
    forest = _core.empty_forest(model.n_features_in_, 0, base.tolist(), 1)
    trees = [(member.tree_, output) for (_, output), member in np.ndenumerate(model.estimators_)]
    _core.add_trees(forest, [_arrays(tree, tree.value * model.learning_rate, output) for tree, output in trees], True)
    is_log_odds = len(base) == 1 and model.loss == "log_loss"
    return Imported(forest, _names(model), OwnOutputs(model), is_log_odds=is_log_odds, trees_in_round=len(base))


def _from_isolation_forest(model: Any) -> Imported:
    """Its output is the mean length of a row's paths, as in shap."""
    forest = _core.empty_forest(model.n_features_in_, 0, [0.0], len(model.estimators_))
    trees = []
    for member, features in zip(model.estimators_, model.estimators_features_, strict=True):
        tree = member.tree_
        left, right, feature, *rest = _arrays(tree, path_lengths_of(tree))
        trees.append(
            (left, right, features[np.maximum(feature, 0)] if len(features) < forest.features else feature, *rest)
        )
    _core.add_trees(forest, trees, True)
    return Imported(forest, _names(model), OwnOutputs(model), is_plain=False)


def _from_catboost(model: Any) -> Imported:
    forest, is_log_odds = read_catboost(model)
    names = [] if model.feature_names_ == [str(j) for j in range(forest.features)] else list(model.feature_names_)
    return Imported(forest, names, OwnOutputs(model), is_plain=False, is_log_odds=is_log_odds)


def _from_histogram_boosting(model: Any) -> Imported:
    # The model moves its categories to the front, and numbers their levels.
    is_category = np.zeros(model.n_features_in_, bool) if model.is_categorical_ is None else model.is_categorical_
    feature_at = np.argsort(~is_category, kind="stable")
    known = model._preprocessor.named_transformers_["encoder"].categories_ if is_category.any() else []
    coder = HistogramCoder(dict(zip(feature_at.tolist(), known, strict=False)))
    forest = _core.empty_forest(model.n_features_in_, 0, model._baseline_prediction.ravel().tolist(), 1)
    for predictors in model._predictors:
        for output, tree in enumerate(predictors):
            nodes = tree.nodes
            bits = np.unpackbits(tree.raw_left_cat_bitsets.astype("<u4").view(np.uint8), axis=1, bitorder="little")
            left = {
                int(node): np.flatnonzero(bits[nodes["bitset_idx"][node]]).tolist()
                for node in np.flatnonzero(nodes["is_categorical"])
            }
            children = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)), nodes["right"]
            rest = (nodes[name] for name in ("num_threshold", "missing_go_to_left", "count", "value"))
            arrays = map(np.array, (*children, feature_at[nodes["feature_idx"]], *rest))
            _core.add_trees(forest, [(*arrays, left, output)], False)
    return Imported(
        forest,
        _names(model),
        OwnOutputs(model),
        coder,
        is_plain=model.loss in ("squared_error", "absolute_error", "quantile", "log_loss"),
        is_log_odds=forest.outputs == 1 and model.loss == "log_loss",
        trees_in_round=forest.outputs,
    )


def _is_plain(model: Any, read: _core.ForeignModel) -> bool:
    objective = getattr(model, "objective", None)
    if callable(objective) or objective == "binary:logitraw":
        return False
    return hasattr(model, "predict_proba") or (read.is_plain_regression and read.forest.outputs == 1)


def _from_xgboost(model: Any) -> Imported:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    read = _core.read_xgboost(bytes(booster.save_raw("ubj")), booster is not model)
    gap = getattr(model, "missing", None)
    objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
    best = booster.attr("best_iteration") if booster is not model else None
    rounds = booster.num_boosted_rounds() if best is None else int(best) + 1
    return Imported(
        read.forest,
        read.names,
        OwnOutputs(model, epsilon=2.0**-23),
        XgboostCoder(read.categories),
        is_plain=_is_plain(model, read),
        gap=np.nan if gap is None else gap,
        absent=np.nan,
        is_log_odds=objective in ("binary:logistic", "reg:logistic") and read.forest.outputs == 1,
        trees_in_round=max(1, read.forest.trees // max(1, rounds)),
    )


def _from_lightgbm(model: Any) -> Imported:
    booster = getattr(model, "booster_", model)
    read = _core.read_lightgbm(text := booster.model_to_string())
    coder = LightgbmCoder(booster.pandas_categorical or [], read.categories)
    return Imported(
        read.forest,
        read.names,
        OwnOutputs(booster),
        coder,
        is_plain=_is_plain(model, read),
        rounds_integers=True,
        is_log_odds=bool(re.search(r"^objective=(binary sigmoid:1|cross_entropy)$", text, re.MULTILINE)),
        trees_in_round=read.forest.outputs,
    )


_READERS: dict[str, Callable[[Any], Imported]] = {
    **{
        f"sklearn.{name}{task}": _from_forest
        for name in ("DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees")
        for task in ("Regressor", "Classifier")
    },
    **{f"sklearn.GradientBoosting{task}": _from_boosting for task in ("Regressor", "Classifier")},
    **{f"sklearn.HistGradientBoosting{task}": _from_histogram_boosting for task in ("Regressor", "Classifier")},
    **{
        f"xgboost.{name}": _from_xgboost
        for name in ("Booster", "XGBRegressor", "XGBClassifier", "XGBRanker", "XGBRFRegressor", "XGBRFClassifier")
    },
    "sklearn.IsolationForest": _from_isolation_forest,
    **{f"catboost.CatBoost{task}": _from_catboost for task in ("", "Regressor", "Classifier", "Ranker")},
    **{f"lightgbm.{name}": _from_lightgbm for name in ("Booster", "LGBMRegressor", "LGBMClassifier", "LGBMRanker")},
}


def import_model(model: Any) -> Imported:
    """A subclass may predict in its own way, so only the classes themselves are known."""
    library, name = type(model).__module__.partition(".")[0], type(model).__name__
    if library == "tamis" and isinstance(model, TreeModel):
        check_is_fitted(model, "_forest")
        plain = not isinstance(model, TreeClassifier) or model.n_classes_ > 1
        return Imported(model._forest, _names(model), levels=model._levels, is_plain=plain)
    if name == "Pipeline":
        raise UnsupportedModel(
            "a Pipeline cannot be explained whole. Explain pipeline[-1] on pipeline[:-1].transform(X)"
        )
    if f"{library}.{name}" not in _READERS:
        raise UnsupportedModel(
            f"a {name} cannot be explained exactly. Tamis takes its own trees and forests, "
            "scikit-learn's trees, forests and gradient boosting, XGBoost, LightGBM and CatBoost"
        )
    if name != "Booster" and library != "catboost":
        check_is_fitted(model)
    try:
        with CoreErrors():
            return _READERS[f"{library}.{name}"](model)
    except ValueError as error:
        raise UnsupportedModel(str(error)) from None
