"""A step that takes only numbers. Alone, it works on a matrix, which costs far less for each column than a recipe."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import Tags
from sklearn.utils.validation import check_array

from tamis._conventions import CoreErrors
from tamis._fitting import steps_json
from tamis._sparse import in_order
from tamis._step import Step
from tamis._tables import Table, as_grid, as_table, positional_names
from tamis._validation import Array, check_fitted, checked_numbers, in_precision_of


class MatrixStep(Step):
    """Its cells are an array of doubles, or a CSR or CSC matrix of them."""

    def _learn(self, options: str, cells: Any, weights: Any) -> None:
        """`options` are the step's, as JSON."""
        raise NotImplementedError

    def _apply(self, cells: Any, *, inverts: bool) -> Any:
        raise NotImplementedError

    def _made_names(self) -> tuple[str, ...] | None:
        """None if each column keeps its name."""
        return None

    def _why_not_sparse(self) -> str:
        """Empty if its results for a sparse matrix take no more room than they must."""
        return ""

    @property
    def _names(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._frame_names or positional_names(self.n_features_in_)

    def _cells(self, X: Any, *, reset: bool) -> tuple[Table | None, Any]:
        if type(X) is not np.ndarray and issparse(X):
            return None, self._sparse(checked_numbers(self, X, reset=reset, finite=not self._allows_gaps, sparse=True))
        table, cells = self._read(X, reset=reset)
        return table, cells.columns(())

    def _sparse(self, cells: Any) -> Any:
        if why := self._why_not_sparse():
            raise ValueError(f"a sparse X would become dense. {why}, or call .toarray() on it first")
        return in_order(cells)

    def _fit_matrix(self, X: Any, weights: Any = None, *, reset: bool = True) -> tuple[Table | None, Any]:
        self._refuse_unsupported()
        table, cells = self._cells(X, reset=reset)
        if reset:
            self._frame_names = table and table.names
            self.__dict__.pop("_is_fitted", None)
        (options,) = map(dict, self._plan(None))
        with CoreErrors(f'the step "{options.pop("name")}"'):
            self._learn(steps_json([options])[1:-1], cells, weights)
        self._is_fitted = True
        return table, cells

    def _transformed(self, X: Any, table: Table | None, cells: Any) -> Any:
        result = in_precision_of(X, self._apply(cells, inverts=False))
        if table is None or table.names is None:
            return result
        return self._as_asked(table.like(self._made_names() or self._names, (result, [])))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from the rows of `X`."""
        self._fit_matrix(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learns from the rows of `X`, and transforms them."""
        return self._transformed(X, *self._fit_matrix(X))

    def transform(self, X: Any) -> Any:
        """An array for an array, and the same kind of frame for a frame."""
        check_fitted(self, "_is_fitted")
        return self._transformed(X, *self._cells(X, reset=False))

    def inverse_transform(self, X: Any) -> Any:
        """From transformed rows back to the original units."""
        check_fitted(self, "_is_fitted")
        cells: Array = check_array(X, accept_sparse=("csr", "csc"), dtype=np.float64, ensure_all_finite="allow-nan")
        if cells.shape[1] != (width := len(self._made_names() or self._names)):
            raise ValueError(f"X has {cells.shape[1]} features, but transform gives {width}")
        result = in_precision_of(
            X, self._apply(self._sparse(cells) if issparse(cells) else as_grid(cells), inverts=True)
        )
        return as_table(X).like(self._names, (result, [])) if hasattr(X, "columns") else result

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_fitted(self, "_is_fitted")
        given = self._names_given(input_features)
        return np.array(self._made_names() or given, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._why_not_sparse()
        return tags
