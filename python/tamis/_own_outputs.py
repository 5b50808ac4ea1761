"""What another library's model itself predicts, to which Tamis's copy of its trees is compared."""

from __future__ import annotations

import contextlib
import copy
import sys
import warnings
from dataclasses import dataclass, field
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble._iforest import _average_path_length

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._validation import Array

_SPREAD_ROWS = 16
_MOST_LEVELS = 64


def path_lengths_of(tree: Any) -> Array:
    """For each node of an isolation tree: its depth, and what its rows would still take to be parted."""
    return np.asarray(tree.compute_node_depths() - 1 + _average_path_length(tree.n_node_samples))


def _raw_output(model: Any, rows: Any, divisor: float) -> Any:
    library, is_booster = type(model).__module__.partition(".")[0], type(model).__name__ == "Booster"
    if library == "xgboost" and is_booster:
        matrix = sys.modules["xgboost"].DMatrix(rows, enable_categorical=True)
        return model.predict(matrix, output_margin=True, validate_features=False)
    if library == "xgboost":
        return model.predict(rows, output_margin=True, validate_features=False)
    if library == "lightgbm":
        return model.predict(rows, raw_score=True) / divisor
    if library == "catboost":
        return sys.modules["catboost"].CatBoost.predict(model, np.asarray(rows, np.float32), "RawFormulaVal")
    if hasattr(model, "offset_"):
        return -np.log2(-model.score_samples(rows)) * _average_path_length([model.max_samples_])
    if hasattr(model, "_predictors"):
        return model._raw_predict(rows)
    rows = np.asarray(rows, np.float32, order="C")
    if hasattr(model, "init_"):
        return model._raw_predict(rows)
    # A forest's own method takes longer to share out its trees than explaining a few rows does.
    return np.mean([member.tree_.predict(rows) for member in getattr(model, "estimators_", [model])], axis=0)


def _part(X: Any, rows: NDArray[np.intp], columns: list[int]) -> Any:
    if hasattr(X, "iloc"):
        return X.take(rows) if columns == list(range(X.shape[1])) else X.iloc[rows, columns]
    if not hasattr(X, "columns"):
        return np.asarray(X)[rows]
    if type(X).__name__ == "RecordBatch":
        X = sys.modules["pyarrow"].Table.from_batches([X])
    return nw.from_native(X, eager_only=True)[rows, columns].to_native()


@dataclass
class OwnOutputs:
    model: Any
    epsilon: float = 2.0**-40  # Of the arithmetic in which it sums its trees, or more.
    _checked: dict[Any, int] = field(default_factory=dict)  # The most rows compared, for each layout of table.

    def __post_init__(self) -> None:
        # Fitting an estimator again replaces its attributes, and leaves this copy as it is.
        if type(self.model).__name__ != "Booster":
            self.model = copy.copy(self.model)

    def check(self, forest: _core.Forest, X: Any, order: list[int], features: Array, coded: list[int]) -> None:
        """Raises if a few rows of `X`, among them one of each level, get another output from the model itself.

        A table is skipped if one of its layout with as many rows has passed, so that single rows stay fast.
        """
        layout, count = (type(X).__name__, *order, None, *coded), min(len(features), _SPREAD_ROWS)
        if count <= self._checked.get(layout, 0):
            return
        picks = [np.linspace(0, len(features) - 1, count).astype(np.intp)]
        picks += [np.unique(features[:2000, j], return_index=True)[1][:_MOST_LEVELS] for j in coded]
        rows = np.unique(np.concatenate(picks))
        rows = rows[~np.isinf(features[rows]).any(axis=1)]
        if len(rows) == 0:
            return
        with CoreErrors():
            ours = forest.predict(features[rows], False, 1)
        theirs = self._outputs(_part(X, rows, order), features[rows], forest.divisor)
        if theirs is None:
            return
        theirs = theirs.reshape(ours.shape)
        differences = np.abs(ours - theirs).max(axis=1)
        if not differences.max() <= self.epsilon * (forest.trees + 16) * _core.largest_sum(forest):
            worst = int(differences.argmax())
            raise ValueError(
                f"for row {rows[worst]} the {type(self.model).__name__} gives {theirs[worst].squeeze()}, but its trees "
                f"as Tamis reads them give {ours[worst].squeeze()}. Give the columns the types they had in training"
            )
        self._checked[layout] = count

    def _outputs(self, rows: Any, features: Array, divisor: float) -> Array | None:
        """Tamis takes more kinds of table than the model does. The model then gets their codes, if it takes codes."""
        takes_codes = getattr(self.model, "is_categorical_", None) is None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with contextlib.suppress(Exception):  # Each library has its own.
                return np.asarray(_raw_output(self.model, rows, divisor), np.float64)
            return np.asarray(_raw_output(self.model, features, divisor), np.float64) if takes_codes else None
