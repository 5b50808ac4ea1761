"""A step that takes only numbers. Alone, it works on a matrix, which costs far less for each column than a recipe."""

from __future__ import annotations

from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_array

from tamis._conventions import CoreErrors
from tamis._fitting import steps_json
from tamis._step import Step
from tamis._tables import Table, as_grid, as_table, positional_names
from tamis._validation import Array, check_fitted


class MatrixStep(Step):
    def _learn(self, options: str, cells: Array) -> None:
        """`options` are the step's, as JSON."""
        raise NotImplementedError

    def _apply(self, cells: Array, *, inverts: bool) -> Array:
        raise NotImplementedError

    def _made_names(self) -> tuple[str, ...] | None:
        """None if each column keeps its name."""
        return None

    @property
    def _names(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._frame_names or positional_names(self.n_features_in_)

    def _cells(self, X: Any, *, reset: bool) -> tuple[Table, Array]:
        table, cells = self._read(X, reset=reset)
        return table, cast(Array, cells.columns(()))

    def _fit_matrix(self, X: Any) -> tuple[Table, Array]:
        self._refuse_unsupported()
        table, cells = self._cells(X, reset=True)
        self._frame_names = table.names
        (options,) = map(dict, self._plan(None))
        with CoreErrors(f'the step "{options.pop("name")}"'):
            self._learn(steps_json([options])[1:-1], cells)
        self._is_fitted = True
        return table, cells

    def _transformed(self, table: Table, cells: Array) -> Any:
        result = self._apply(cells, inverts=False)
        return result if table.names is None else table.like(self._made_names() or self._names, (result, []))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from the rows of `X`."""
        self._fit_matrix(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learns from the rows of `X`, and transforms them."""
        return self._transformed(*self._fit_matrix(X))

    def transform(self, X: Any) -> Any:
        """An array for an array, and the same kind of frame for a frame."""
        check_fitted(self, "_is_fitted")
        return self._transformed(*self._cells(X, reset=False))

    def inverse_transform(self, X: Any) -> Any:
        """From transformed rows back to the original units."""
        check_fitted(self, "_is_fitted")
        cells = as_grid(check_array(X, dtype=np.float64, ensure_all_finite="allow-nan"))
        if cells.shape[1] != (width := len(self._made_names() or self._names)):
            raise ValueError(f"X has {cells.shape[1]} features, but transform gives {width}")
        result = self._apply(cells, inverts=True)
        return as_table(X).like(self._names, (result, [])) if hasattr(X, "columns") else result

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_fitted(self, "_is_fitted")
        given = self._names_given(input_features)
        return np.array(self._made_names() or given, dtype=object)
