"""What trees and forests share."""

from __future__ import annotations

import math
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from tamis import _core
from tamis._conventions import CoreErrors, seed_of, threads_of
from tamis._estimator import Estimator, between, count, weights_of
from tamis._features import find_levels, positions_of, to_features
from tamis._sparse import dense_if_cheap, to_cells
from tamis._tables import as_table
from tamis._validation import Array, check_columns, check_fitted, checked_numbers, checked_pair

DIFFERENCES = """
    Parameters and attributes are scikit-learn's, with these differences:

    - `n_jobs=None` uses every core, and `random_state=None` is the seed 0. Results do not depend on `n_jobs`.
    - Thresholds are in double precision, so large offsets and tiny units are safe.
    - A column with gaps (NaN) is judged on its known rows, and its gaps go to the side that suits them best.
    - A frame's text and categorical columns split by their levels, as do the `categorical_features` (by name, position
      or mask). `splits="multiway"` gives each level a branch; "binary" parts them into two sets.
    - There is one output, and no `monotonic_cst`.
    """


def features_per_split(max_features: object, width: int) -> int:
    if max_features is None:
        return width
    if not isinstance(max_features, str):
        return count("max_features", max_features, least=1, whole=width, rounding=int)
    if max_features not in ("sqrt", "log2"):
        raise ValueError(f'max_features must be "sqrt", "log2", a number or None, not {max_features!r}')
    return max(1, int(math.sqrt(width) if max_features == "sqrt" else math.log2(width)))


class TreeModel(Estimator):
    _criteria: ClassVar[dict[str, _core.Criterion]]
    _forest: _core.Forest

    @property
    def feature_importances_(self) -> Array:
        """Gini importance (mean decrease in impurity). It favours columns with many values."""
        check_fitted(self, "_forest")
        return np.array(self._forest.gini_importance())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`X` may have gaps and categories, or be sparse."""
        self._refuse_unsupported()
        if not getattr(self, "warm_start", False) or not hasattr(self, "_forest"):
            return self._fit(X, y, sample_weight, None)
        before = dict(self.__dict__)
        try:
            return self._fit(X, y, sample_weight, self._coding())
        except BaseException:
            self.__dict__ = before  # The earlier trees stay of use.
            raise

    def _fit(self, X: Any, y: Any, sample_weight: Any, earlier: tuple[Any, ...] | None) -> Self:
        self._levels: dict[int, list[str]] = {}
        categories: list[int] = []
        if hasattr(X, "columns") or self.categorical_features is not None:
            table = as_table(X)
            given = (
                []
                if self.categorical_features is None
                else positions_of(table, self.categorical_features, "categorical_features")
            )
            self._levels, categories = find_levels(table, given)
        if self._is_plain(X):
            X, y = checked_pair(self, X, y, finite=False)
        else:
            X, y = self._features(X, reset=True), validate_data(Estimator(), y=y)
        labels, classes, weights = self._labels(y, weights_of(sample_weight, len(y)))
        if earlier not in (None, self._coding()):
            raise ValueError(
                "with warm_start, the columns, their levels and the classes must be those of the earlier trees"
            )
        options = self._options(*X.shape)
        options.categories = self._categories = categories
        X, labels = dense_if_cheap(X), np.ascontiguousarray(labels, np.float64)
        with CoreErrors():
            self._forest = self._grow(to_cells(X), labels, classes, weights, options)
            self._after_training(X, labels, y)
        self._gappy = set(np.flatnonzero(np.isnan(X.min(axis=0))).tolist() if isinstance(X, np.ndarray) else ())
        self.n_outputs_, self.max_features_ = 1, options.tree.max_features
        for name in ("tree_", "estimators_"):
            self.__dict__.pop(name, None)
        return self

    def _coding(self) -> tuple[Any, ...]:
        lists = (list(getattr(self, name, [])) for name in ("classes_", "feature_names_in_"))
        return self._levels, self.n_features_in_, *lists

    def _grow(
        self, cells: Any, labels: Array, classes: int, weights: Array, options: _core.ForestOptions
    ) -> _core.Forest:
        return _core.train_forest(cells, labels, classes, weights, options, threads_of(self.n_jobs))

    def _labels(self, y: NDArray[Any], weights: Array) -> tuple[NDArray[Any], int, Array]:
        return y, 0, weights

    def _after_training(self, X: Any, labels: Array, y: NDArray[Any]) -> None:
        """Sets any further attributes."""

    def _options(self, rows: int, width: int) -> _core.ForestOptions:
        options = _core.ForestOptions()
        options.seed = seed_of(self.random_state)
        tree = options.tree
        tree.criterion = self._choice("criterion", self._criteria)
        tree.multiway = self._choice("splits", {"binary": False, "multiway": True})
        for name, least in (("max_depth", 1), ("max_leaf_nodes", 2)):
            if getattr(self, name) is not None:
                setattr(tree, name, count(name, getattr(self, name), least=least))
        for name, most in (
            ("min_weight_fraction_leaf", 0.5),
            ("min_impurity_decrease", math.inf),
            ("ccp_alpha", math.inf),
        ):
            setattr(tree, name, between(name, getattr(self, name), 0, most))
        tree.min_samples_split = count("min_samples_split", self.min_samples_split, least=2, whole=rows)
        tree.min_samples_leaf = count("min_samples_leaf", self.min_samples_leaf, least=1, whole=rows)
        tree.max_features = min(width, features_per_split(self.max_features, width))
        return options

    def _is_plain(self, X: Any) -> bool:
        if self._levels or not hasattr(X, "columns"):
            return not self._levels
        table = as_table(X)
        return all(table.kind(j) == "number" for j in range(table.width))

    def _features(self, X: Any, *, reset: bool = False) -> Any:
        if self._is_plain(X):
            cells = checked_numbers(self, X, reset=reset, finite=False, sparse=True)
            return to_cells(cells if type(cells) is np.ndarray else cells.tocsr())
        check_columns(self, X, reset=reset)
        # No level has a negative code, so an unseen one follows most of the training rows.
        return to_features(as_table(X), self._levels, unseen=-1)

    def _predict(self, X: Any) -> Array:
        check_fitted(self, "_forest")
        features = self._features(X)
        with CoreErrors():
            return self._forest.predict(features, False, threads_of(self.n_jobs))

    def _leaves(self, X: Any) -> NDArray[np.int64]:
        check_fitted(self, "_forest")
        features = self._features(X)
        with CoreErrors():
            return self._forest.leaves(features, threads_of(self.n_jobs)).reshape(-1, self._forest.trees)

    def _paths(self, X: Any) -> Any:
        check_fitted(self, "_forest")
        features = self._features(X)
        with CoreErrors():
            nodes, starts = self._forest.paths(features, threads_of(self.n_jobs))
        shape = len(starts) - 1, sum(self._forest.node_counts)
        return csr_matrix((np.ones(len(nodes), np.intp), nodes.view(np.int32), starts), shape)

    def _in_sklearn(self, kind: Any) -> Any:
        """One of scikit-learn's, with the parameters and attributes that both have, but no trees."""
        check_fitted(self, "_forest")
        if self._categories:
            raise ValueError("scikit-learn's trees cannot split categories. Encode them before fitting")
        own = self.get_params()
        model = kind(**{name: own[name] for name in kind().get_params().keys() & own.keys()})
        for name in ("n_features_in_", "feature_names_in_", "n_outputs_", "classes_", "n_classes_"):
            if hasattr(self, name):
                setattr(model, name, getattr(self, name))
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class TreeRegressor(RegressorMixin, TreeModel):  # type: ignore[misc]
    _criteria: ClassVar = {"squared_error": _core.Criterion.gini, "friedman_mse": _core.Criterion.gini}

    def predict(self, X: Any) -> Array:
        """The mean of the training rows in each row's leaves."""
        return self._predict(X)[:, 0]


class TreeClassifier(ClassifierMixin, TreeModel):  # type: ignore[misc]
    _criteria: ClassVar = {
        "gini": _core.Criterion.gini,
        "entropy": _core.Criterion.entropy,
        "log_loss": _core.Criterion.entropy,
        "gain_ratio": _core.Criterion.gain_ratio,
    }

    def _labels(self, y: NDArray[Any], weights: Array) -> tuple[NDArray[Any], int, Array]:
        check_classification_targets(y)
        if self.class_weight == "balanced_subsample":
            raise ValueError('class_weight="balanced_subsample" is not supported. "balanced" weighs every tree alike')
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.n_classes_ = len(self.classes_)
        return (
            labels,
            self.n_classes_,
            weights * (1 if self.class_weight is None else compute_sample_weight(self.class_weight, y)),
        )

    def predict_proba(self, X: Any) -> Array:
        """The shares of the classes in each row's leaves, with a column for each of `classes_`."""
        return self._predict(X)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self._predict(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self._predict(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
