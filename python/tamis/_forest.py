"""Random forests with scikit-learn's interface."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import ensemble
from sklearn.metrics import accuracy_score, r2_score

from tamis import _core
from tamis._conventions import RandomState, threads_of
from tamis._estimator import count
from tamis._sparse import to_cells
from tamis._tables import as_grid
from tamis._tree_model import DIFFERENCES, TreeClassifier, TreeModel, TreeRegressor
from tamis._trees import DecisionTreeClassifier, DecisionTreeRegressor
from tamis._validation import Array, check_fitted

__all__ = ["RandomForestClassifier", "RandomForestRegressor"]

_DIFFERENCES = (
    DIFFERENCES
    + """- With `oob_score`, rows that every tree drew are left out of the score, and `oob_importances_` is Gini
      importance on the rows out of bag, which does not favour columns with many values. It is not normalised,
      and needs a dense table.
    """
)
_TREES_ATTRIBUTES = frozenset(
    {
        "n_features_in_",
        "feature_names_in_",
        "n_outputs_",
        "max_features_",
        "classes_",
        "n_classes_",
        "_levels",
        "_categories",
        "_gappy",
    }
)


class _Forest(TreeModel):
    _unsupported = ("monotonic_cst",)

    @cached_property
    def estimators_(self) -> list[Any]:
        """The trees, each as a fitted tree of its own."""
        check_fitted(self, "_forest")
        kind = DecisionTreeClassifier if isinstance(self, TreeClassifier) else DecisionTreeRegressor
        shared = {name: value for name, value in vars(self).items() if name in _TREES_ATTRIBUTES}
        parameters = {name: value for name, value in self.get_params().items() if name in kind().get_params()}
        trees = [kind(**parameters) for _ in range(self._forest.trees)]
        for number, tree in enumerate(trees):
            tree.__dict__.update(shared, _forest=self._forest.some_trees(number, 1))
        return trees

    def __len__(self) -> int:
        return self._forest.trees if hasattr(self, "_forest") else 0

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        return self.estimators_[index]

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The leaf of each row in each tree."""
        return self._leaves(X)

    def decision_path(self, X: Any) -> tuple[Any, NDArray[np.int64]]:
        """A CSR matrix that marks the nodes which each row goes through, and the column where each tree's start."""
        return self._paths(X), np.cumsum([0, *self._forest.node_counts])

    def to_sklearn(self) -> Any:
        """The same forest as scikit-learn's, for tools that take only those. It compares values in single precision."""
        model = self._in_sklearn(getattr(ensemble, type(self).__name__))
        model.estimator_, model.estimators_ = model.estimator, [tree.to_sklearn() for tree in self.estimators_]
        for tree in model.estimators_:
            vars(tree).pop("feature_names_in_", None)  # The forest gives them arrays.
        return model

    def _grow(
        self, cells: Any, labels: Array, classes: int, weights: Array, options: _core.ForestOptions
    ) -> _core.Forest:
        if not self.warm_start or len(self) == 0:
            return super()._grow(cells, labels, classes, weights, options)
        if options.trees < len(self):
            raise ValueError(f"with warm_start, n_estimators must be at least the {len(self)} trees that there are")
        options.first_tree, options.trees = len(self), options.trees - len(self)
        return (
            self._forest.joined(super()._grow(cells, labels, classes, weights, options))
            if options.trees
            else self._forest
        )

    def _options(self, rows: int, width: int) -> _core.ForestOptions:
        options = super()._options(rows, width)
        options.trees = count("n_estimators", self.n_estimators, least=1)
        options.bootstrap = bool(self.bootstrap)
        if not self.bootstrap and (self.max_samples is not None or self.oob_score):
            raise ValueError("max_samples and oob_score need bootstrap=True")
        if self.max_samples is not None:
            options.draws = count("max_samples", self.max_samples, least=1, whole=rows, rounding=int)
        return options

    def _after_training(self, X: Any, labels: Array, y: NDArray[Any]) -> None:
        for name in ("oob_score_", "oob_prediction_", "oob_decision_function_", "oob_importances_"):
            self.__dict__.pop(name, None)
        if not self.oob_score:
            return
        threads = threads_of(self.n_jobs)
        outputs = self._forest.predict(to_cells(X.tocsr() if issparse(X) else X), True, threads)
        if not issparse(X):
            self.oob_importances_ = np.array(self._forest.out_of_bag_importance(as_grid(X), labels, threads))
        if isinstance(self, TreeClassifier):
            self.oob_decision_function_, predicted, metric = (
                outputs,
                self.classes_[outputs.argmax(axis=1)],
                accuracy_score,
            )
        else:
            self.oob_prediction_, predicted, metric = outputs[:, 0], outputs[:, 0], r2_score
        scored = ~np.isnan(outputs[:, 0])
        self.oob_score_ = (self.oob_score if callable(self.oob_score) else metric)(y[scored], predicted[scored])


class RandomForestRegressor(_Forest, TreeRegressor):
    __doc__ = "A random forest for numbers, with exact splits.\n" + _DIFFERENCES
    __doc__ += """
    Parameters
    ----------
    warm_start : bool
        Keep the trees of the last fit, and add more up to `n_estimators`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> tamis.RandomForestRegressor().fit(X, X[:, 1]).feature_importances_.round(1).tolist()
    [0.0, 1.0, 0.0]
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool | Callable[[Any, Any], float] = False,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: None = None,
        splits: str = "binary",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())


class RandomForestClassifier(_Forest, TreeClassifier):
    __doc__ = "A random forest for any number of classes, with exact splits.\n" + _DIFFERENCES
    __doc__ += """
    Parameters
    ----------
    warm_start : bool
        Keep the trees of the last fit, and add more up to `n_estimators`.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> tamis.RandomForestClassifier().fit(X, y).predict([[8.5]]).tolist()
    ['high']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        max_samples: float | None = None,
        oob_score: bool | Callable[[Any, Any], float] = False,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: dict[Any, float] | str | None = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: None = None,
        splits: str = "binary",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())
