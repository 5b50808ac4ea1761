"""A tree's nodes, in the arrays that scikit-learn has them in."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.tree import _tree

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._sparse import to_cells

_RENAMED = {"left_child": "children_left", "right_child": "children_right"}


class TreeNodes:
    """Each array has an item for each node, depth first. A split of levels has NaN for its threshold."""

    children_left: NDArray[np.int64]
    children_right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: NDArray[np.float64]
    impurity: NDArray[np.float64]
    n_node_samples: NDArray[np.int64]
    weighted_n_node_samples: NDArray[np.float64]
    missing_go_to_left: NDArray[np.uint8]
    value: NDArray[np.float64]

    def __init__(self, forest: _core.Forest) -> None:
        self._forest = forest
        self.__dict__.update(forest.first_tree_arrays())
        self.node_count = self.capacity = len(self.feature)
        self.value = self.value.reshape(self.node_count, 1, -1)
        self.max_depth, self.n_leaves = forest.first_tree_shape()
        self.n_features, self.n_outputs, self.max_n_classes = forest.features, 1, forest.outputs
        self.n_classes = np.array([forest.outputs], np.intp)

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The leaf of each row of numbers."""
        with CoreErrors():
            return self._forest.leaves(to_cells(X.tocsr() if issparse(X) else X), 0)

    def to_sklearn(self) -> Any:
        """As scikit-learn unpickles one, which is its only way to make a tree from nodes."""
        nodes = np.zeros(self.node_count, _tree.NODE_DTYPE)
        for name in _tree.NODE_DTYPE.names:
            nodes[name] = getattr(self, _RENAMED.get(name, name))
        tree = _tree.Tree(self.n_features, self.n_classes, 1)
        tree.__setstate__(
            {"max_depth": self.max_depth, "node_count": self.node_count, "nodes": nodes, "values": self.value}
        )
        return tree
