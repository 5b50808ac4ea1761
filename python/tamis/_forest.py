"""Random forests with scikit-learn's interface."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, r2_score

from tamis import _core
from tamis._conventions import RandomState, threads_of
from tamis._estimator import count
from tamis._tree_model import DIFFERENCES, Array, TreeClassifier, TreeModel, TreeRegressor

__all__ = ["RandomForestClassifier", "RandomForestRegressor"]

_DIFFERENCES = (
    DIFFERENCES
    + """- There is no `verbose`, `warm_start` or `estimators_`.
    - With `oob_score`, rows that every tree drew are left out of the score, and `oob_importances_` is Gini
      importance on the rows out of bag, which does not favour columns with many values. It is not normalised.
    """
)


class _Forest(TreeModel):
    _unsupported = ("verbose", "warm_start", "monotonic_cst")

    def _options(self, rows: int, width: int) -> _core.ForestOptions:
        options = super()._options(rows, width)
        options.trees = count("n_estimators", self.n_estimators, least=1)
        options.bootstrap = bool(self.bootstrap)
        if not self.bootstrap and (self.max_samples is not None or self.oob_score):
            raise ValueError("max_samples and oob_score need bootstrap=True")
        if self.max_samples is not None:
            options.draws = count("max_samples", self.max_samples, least=1, whole=rows, rounding=int)
        return options

    def _after_training(self, X: Array, labels: Array, y: NDArray[Any]) -> None:
        for name in ("oob_score_", "oob_prediction_", "oob_decision_function_", "oob_importances_"):
            self.__dict__.pop(name, None)
        if not self.oob_score:
            return
        threads = threads_of(self.n_jobs)
        outputs = self._forest.predict(X, True, threads)
        self.oob_importances_ = np.array(self._forest.out_of_bag_importance(X, labels, threads))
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
