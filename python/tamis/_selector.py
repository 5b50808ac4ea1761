"""What the selectors share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import column_or_1d, validate_data

from tamis import _core
from tamis._columns import to_column
from tamis._conventions import CoreErrors, seed_of, threads_of
from tamis._estimator import Estimator
from tamis._features import codes_of, levels_of, to_level_column
from tamis._tables import as_grid, as_table
from tamis._validation import Array, check_columns, check_fitted, checked_numbers, plain_numbers


class Cells(NamedTuple):
    """A table as the core takes it, which makes of it the dataset that `tamis rank` would."""

    columns: Any
    rows: int
    categories: list[int]


def take_columns(X: Any, columns: list[int]) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[:, columns]
    return X.select([as_table(X).labels[j] for j in columns]) if hasattr(X, "columns") else np.asarray(X)[:, columns]


class Selector(SelectorMixin, Estimator):  # type: ignore[misc]
    """Takes gaps, and a frame's categories and dates. A column stays or goes whole, and comes back as it was."""

    _needs_target: ClassVar = True

    def transform(self, X: Any) -> Any:
        """The selected columns, in their order."""
        check_fitted(self, "support_")
        if hasattr(X, "columns"):
            check_columns(self, X, reset=False)
        else:
            X = validate_data(self, X, reset=False, dtype=None, ensure_all_finite=False)
        return self._as_asked(take_columns(X, np.flatnonzero(self.support_).tolist()))

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_fitted(self, "support_")
        return self.support_

    def _cells(self, X: Any, y: Any) -> Cells:
        if y is None and self._needs_target:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if not hasattr(X, "columns"):
            grid = as_grid(checked_numbers(self, X, reset=True, finite=False, least_rows=2))
            return Cells(grid, len(grid), [])
        check_columns(self, X, reset=True)
        table = as_table(X)
        is_category = [table.kind(j) == "category" for j in range(table.width)]
        columns = [(to_level_column if own else to_column)(table.column(j)) for j, own in enumerate(is_category)]
        return Cells(columns, table.rows, np.flatnonzero(is_category).tolist())

    def _labels(self, y: Any, rows: int, task: str | None) -> tuple[Array, int]:
        """As in `prepare`, a target that is no number, or has two values, is a class, unless `task` says otherwise."""
        if y is None:
            return np.empty(0), 0
        if task not in (None, "auto", "regression", "classification"):
            raise ValueError(f'task must be "auto", "regression" or "classification", not {task!r}')
        values = y if plain_numbers(y, 1) is not None else column_or_1d(y, warn=True)
        is_number = as_table(values[:, None]).kind(0) == "number"
        if task == "regression" or (is_number and task != "classification" and len(np.unique(values)) > 2):
            labels, classes = np.ascontiguousarray(values, float), 0
        else:
            levels = levels_of(values)
            labels, classes = codes_of(values, levels), len(levels)
        if len(labels) != rows or not np.isfinite(labels).all():
            raise ValueError(f"y must have a value, which is no gap or infinity, for each of the {rows} rows")
        if np.ptp(labels) == 0:
            raise ValueError("y has only one class or value")
        return labels, classes

    def _problem(self, cells: Cells, labels: Array, classes: int) -> _core.Problem:
        seed = seed_of(getattr(self, "random_state", None))
        with CoreErrors():
            return _core.Problem(*cells, labels, classes, seed, threads_of(self.n_jobs))

    def _keep(self, columns: Iterable[int]) -> None:
        self.support_ = np.zeros(self.n_features_in_, bool)
        self.support_[list(columns)] = True

    def _names(self) -> list[str]:
        return [str(name) for name in getattr(self, "feature_names_in_", [])]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = self._needs_target
        return tags
