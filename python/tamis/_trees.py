"""Single decision trees with scikit-learn's interface."""

from __future__ import annotations

import json
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import tree
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from tamis import _core
from tamis._conventions import RandomState
from tamis._estimator import count
from tamis._tree_drawing import Drawing
from tamis._tree_model import DIFFERENCES, TreeClassifier, TreeModel, TreeRegressor
from tamis._tree_nodes import TreeNodes

__all__ = ["DecisionTreeClassifier", "DecisionTreeRegressor"]

_DIFFERENCES = (
    DIFFERENCES
    + """- A tie between columns goes to the first.
    """
)


class _Tree(TreeModel):
    _unsupported = ("splitter", "monotonic_cst")

    @cached_property
    def tree_(self) -> TreeNodes:
        """The nodes, in scikit-learn's arrays."""
        check_is_fitted(self, "_forest")
        return TreeNodes(self._forest)

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The leaf of each row, by its place in `tree_`."""
        return self._leaves(X)[:, 0]

    def decision_path(self, X: Any) -> Any:
        """A CSR matrix that marks the nodes which each row goes through."""
        return self._paths(X)

    def draw(self, max_depth: int = 3) -> Drawing:
        """A picture of the first levels, which a notebook shows and `save` writes as SVG."""
        return Drawing(json.loads(self.export("json")), min(count("max_depth", max_depth, least=0), self.get_depth()))

    def to_sklearn(self) -> Any:
        """The same tree as scikit-learn's, for tools that take only those. It compares values in single precision."""
        model = self._in_sklearn(getattr(tree, type(self).__name__))
        model.tree_, model.max_features_ = self.tree_.to_sklearn(), self.max_features_
        return model

    def get_depth(self) -> int:
        """The most splits on the way to a leaf."""
        check_is_fitted(self, "_forest")
        return self._forest.first_tree_shape()[0]

    def get_n_leaves(self) -> int:
        check_is_fitted(self, "_forest")
        return self._forest.first_tree_shape()[1]

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The `ccp_alphas` at which branches go, and the leaves' `impurities` after each."""
        alphas, impurities = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)._forest.pruning_path()
        return Bunch(ccp_alphas=np.array(alphas), impurities=np.array(impurities))

    def export(self, form: str = "rules") -> str:
        """The tree as `tamis tree` gives it: "rules", "graphviz" or "json"."""
        check_is_fitted(self, "_forest")
        if form not in ("rules", "graphviz", "json"):
            raise ValueError(f'form must be "rules", "graphviz" or "json", not {form!r}')
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        columns = [(str(name), self._levels.get(j, []), j in self._gappy) for j, name in enumerate(names)]
        return self._forest.export_first_tree(columns, [str(name) for name in getattr(self, "classes_", [])], form)

    def _options(self, rows: int, width: int) -> _core.ForestOptions:
        options = super()._options(rows, width)
        options.trees, options.bootstrap, options.tree.is_alone = 1, False, True
        return options


class DecisionTreeRegressor(_Tree, TreeRegressor):
    __doc__ = "A decision tree for numbers, with exact splits.\n" + _DIFFERENCES
    __doc__ += """
    Examples
    --------
    >>> X, y = [[0, 5], [1, 3], [2, 8], [3, 1], [4, 2], [5, 9]], [1, 3, 5, 7, 9, 11]
    >>> tamis.DecisionTreeRegressor(max_depth=1).fit(X, y).predict([[4, 4]]).tolist()
    [9.0]
    """

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: None = None,
        splits: str = "binary",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())


class DecisionTreeClassifier(_Tree, TreeClassifier):
    __doc__ = 'A decision tree for classes. `criterion` may also be "gain_ratio", as in C4.5.\n' + _DIFFERENCES
    __doc__ += """
    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low"] * 3 + ["high"] * 3
    >>> tamis.DecisionTreeClassifier().fit(X, y).predict([[8.5]]).tolist()
    ['high']
    """

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: None = None,
        splits: str = "binary",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())
