"""Random forests with scikit-learn's interface."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from tamis import _core
from tamis._conventions import CoreErrors, RandomState, seed_of, threads_of
from tamis._estimator import Estimator, count
from tamis._tables import as_grid

_PARAMETERS = """
    Parameters and attributes are those of scikit-learn's forest, with these differences:

    - `n_jobs=None` uses every core, and `random_state=None` is the seed 0. Results do not depend on `n_jobs`.
    - Thresholds are in double precision, so large offsets and tiny units are safe.
    - A column with gaps (NaN) is judged on its known rows, and its gaps go to the side that suits them best.
    - `min_weight_fraction_leaf`, `max_leaf_nodes`, `min_impurity_decrease`, `oob_score`, `verbose`, `warm_start`,
      `ccp_alpha` and `monotonic_cst` must keep their defaults. There is one output, and no `estimators_`.
    """


def _features_per_split(max_features: object, width: int) -> int:
    if max_features is None:
        return width
    if not isinstance(max_features, str):
        return count("max_features", max_features, least=1, whole=width, rounding=int)
    if max_features not in ("sqrt", "log2"):
        raise ValueError(f'max_features must be "sqrt", "log2", a number or None, not {max_features!r}')
    return max(1, int(math.sqrt(width) if max_features == "sqrt" else math.log2(width)))


class _Forest(Estimator):
    _criteria: ClassVar[dict[str, _core.Criterion]]

    _unsupported = (
        "min_weight_fraction_leaf",
        "max_leaf_nodes",
        "min_impurity_decrease",
        "oob_score",
        "verbose",
        "warm_start",
        "ccp_alpha",
        "monotonic_cst",
    )

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Gini importance (mean decrease in impurity). It favours columns with many values."""
        check_is_fitted(self)
        return np.array(self._forest.gini_importance())

    def _options(self, rows: int, width: int) -> _core.ForestOptions:
        self._refuse_unsupported()
        options = _core.ForestOptions()
        options.trees = count("n_estimators", self.n_estimators, least=1)
        options.bootstrap = bool(self.bootstrap)
        options.seed = seed_of(self.random_state)
        if self.max_samples is not None:
            if not self.bootstrap:
                raise ValueError("max_samples needs bootstrap=True")
            options.draws = count("max_samples", self.max_samples, least=1, whole=rows, rounding=int)
        tree = options.tree
        tree.criterion = self._choice("criterion", self._criteria)
        if self.max_depth is not None:
            tree.max_depth = count("max_depth", self.max_depth, least=1)
        tree.min_samples_split = count("min_samples_split", self.min_samples_split, least=2, whole=rows)
        tree.min_samples_leaf = count("min_samples_leaf", self.min_samples_leaf, least=1, whole=rows)
        tree.max_features = min(width, _features_per_split(self.max_features, width))
        return options

    def _validate(self, X: Any, y: Any, sample_weight: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
        if sample_weight is None:
            return X, y, np.ones(len(y))
        if isinstance(sample_weight, Real):
            return X, y, np.full(len(y), float(sample_weight))
        weights = check_array(sample_weight, dtype=np.float64, ensure_2d=False, order="C", input_name="sample_weight")
        if weights.shape != y.shape:
            raise ValueError(f"sample_weight has the shape {weights.shape}, but y has {y.shape}")
        return X, y, weights

    def _train(self, X: NDArray[Any], labels: NDArray[Any], classes: int, weights: NDArray[np.float64]) -> None:
        options = self._options(*X.shape)
        labels = np.ascontiguousarray(labels, np.float64)
        with CoreErrors():
            self._forest = _core.train_forest(as_grid(X), labels, classes, weights, options, threads_of(self.n_jobs))
        self.n_outputs_ = 1

    def _predict(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self, "_forest")
        X = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)
        with CoreErrors():
            return self._forest.predict(as_grid(X), threads_of(self.n_jobs))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class RandomForestRegressor(RegressorMixin, _Forest):  # type: ignore[misc]
    __doc__ = "A random forest for numbers, with exact splits.\n" + _PARAMETERS

    _criteria: ClassVar = {"squared_error": _core.Criterion.gini}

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
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the trees. `X` may have gaps."""
        X, y, weights = self._validate(X, y, sample_weight)
        self._train(X, y, 0, weights)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The mean of the trees' predictions."""
        return self._predict(X)[:, 0]


class RandomForestClassifier(ClassifierMixin, _Forest):  # type: ignore[misc]
    __doc__ = "A random forest for any number of classes, with exact splits.\n" + _PARAMETERS

    _criteria: ClassVar = {
        "gini": _core.Criterion.gini,
        "entropy": _core.Criterion.entropy,
        "log_loss": _core.Criterion.entropy,
    }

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
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: dict[Any, float] | str | None = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows the trees. `X` may have gaps."""
        X, y, weights = self._validate(X, y, sample_weight)
        check_classification_targets(y)
        if self.class_weight is not None:
            weights = weights * compute_sample_weight(self.class_weight, y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.n_classes_ = len(self.classes_)
        self._train(X, labels, self.n_classes_, weights)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The mean of the trees' class shares, with a column for each of `classes_`."""
        return self._predict(X)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self._predict(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self._predict(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])
