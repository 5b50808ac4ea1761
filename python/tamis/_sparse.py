"""SciPy's sparse matrices, as the core takes them."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import issparse

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._tables import as_grid

_FEW_CELLS = 2**16


def in_order(X: Any) -> Any:
    """A CSR or CSC matrix with each entry once and in its place. The caller's is never changed."""
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def dense_if_cheap(X: Any) -> Any:
    """The solvers for dense tables are exact, and faster on a small or well-filled one."""
    return X.toarray(order="F") if issparse(X) and X.shape[0] * X.shape[1] <= max(_FEW_CELLS, 3 * X.nnz) else X


def to_cells(X: Any) -> Any:
    """From an array, or a CSR or CSC matrix."""
    if type(X) is np.ndarray or not issparse(X):
        return as_grid(X)
    X = in_order(X)
    is_by_rows = X.format == "csr"
    with CoreErrors():
        return _core.Sparse(
            np.ascontiguousarray(X.data, np.float64),
            np.ascontiguousarray(X.indices, np.int32).view(np.uint32),
            np.ascontiguousarray(X.indptr, np.int64),
            X.shape[is_by_rows],
            is_by_rows,
        )
