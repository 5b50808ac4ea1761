"""scikit-learn's checks of input, which take longer than a small fit. The usual input is recognised at once, and any
other goes to scikit-learn itself, for its conversions and its errors."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted, validate_data

from tamis import _core

Array = NDArray[np.float64]

_PLAIN = frozenset(map(np.dtype, (np.float64, np.float32, np.int64, np.int32)))


_SPARSE = ("csr", "csc")
_MANY_CELLS = 200_000


def _converted(array: NDArray[Any], dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """Between single and double precision, the core uses all the threads."""
    if array.size < _MANY_CELLS or {array.dtype.type, dtype} != {np.float32, np.float64} or not array.flags.forc:
        return array.astype(dtype, copy=False)
    cells = (_core.to_floats if dtype is np.float32 else _core.to_doubles)(array)
    return np.asarray(cells, dtype).reshape(array.shape, order="C" if array.flags.c_contiguous else "F")


def is_single(X: Any) -> bool:
    """Whether it is an array, a sparse matrix or a pandas or Polars frame that is all float32."""
    if type(X) is np.ndarray:
        return X.dtype.type is np.float32
    if is_frame_of("pandas", X):
        return all(block.dtype == np.float32 for block in X._mgr.blocks)
    if is_frame_of("polars", X):
        return set(map(type, X.dtypes)) == {sys.modules["polars"].Float32}
    return getattr(X, "dtype", None) == np.float32


def in_precision_of(X: Any, result: Any) -> Any:
    """An array or a sparse matrix of doubles, as float32 if `X` is."""
    if not is_single(X):
        return result
    return _converted(result, np.float32) if type(result) is np.ndarray else result.astype(np.float32)


def is_frame_of(library: str, X: Any) -> bool:
    return (module := sys.modules.get(library)) is not None and type(X) is module.DataFrame


def check_fitted(estimator: Any, attribute: str) -> None:
    if attribute not in vars(estimator):
        check_is_fitted(estimator, attribute)


def _accepts_columns(estimator: Any, X: Any, reset: bool) -> bool:
    """Whether the columns are plainly those of fitting. With `reset`, it records them."""
    if type(X) is np.ndarray and X.ndim == 2:
        names, width = None, X.shape[1]
    elif is_frame_of("polars", X):
        width = len(names := X.columns)
    elif is_frame_of("pandas", X):
        names = X.columns.tolist()
        if set(map(type, names)) != {str} or (width := len(set(names))) < len(names):
            return False
    else:
        return False
    known = vars(estimator)
    if not reset:
        fitted = known["feature_names_in_"].tolist() if "feature_names_in_" in known else None
        return bool(fitted == names and known.get("n_features_in_") == width)
    known.pop("feature_names_in_", None)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator.n_features_in_ = width
    return True


def check_columns(estimator: Any, X: Any, *, reset: bool) -> None:
    """Only the names and the number of the columns."""
    if not _accepts_columns(estimator, X, reset):
        validate_data(estimator, X, reset=reset, skip_check_array=True)


def plain_numbers(values: Any, dimensions: int, *, finite: bool = True) -> Array | None:
    """An array or a pandas table of plain numbers, as doubles. None for anything else."""
    if is_frame_of("pandas", values) and _PLAIN.issuperset(values.dtypes.tolist()):
        values = values.to_numpy(np.float64)
    if type(values) is not np.ndarray or values.ndim != dimensions or values.size == 0 or values.dtype not in _PLAIN:
        return None
    array = _converted(values, np.float64)
    return None if finite and not (array.flags.forc and array.flags.aligned and _core.is_finite(array)) else array


def checked_numbers(
    estimator: Any, X: Any, *, reset: bool, finite: bool = True, least_rows: int = 1, sparse: bool = False
) -> Any:
    """An array of doubles or, if it may be `sparse`, a CSR or CSC matrix of them."""
    array = plain_numbers(X, 2, finite=finite)
    if array is None or len(array) < least_rows or not _accepts_columns(estimator, X, reset):
        array = validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse=sparse and _SPARSE,
            dtype=np.float64,
            ensure_all_finite=finite,
            ensure_min_samples=least_rows,
        )
    return array


def checked_pair(estimator: Any, X: Any, y: Any, *, finite: bool = True, **about_y: bool) -> tuple[Any, Any]:
    """For fitting a model, whose `X` may be sparse. `y` keeps its type."""
    array = plain_numbers(X, 2, finite=finite) if plain_numbers(y, 1) is not None else None
    if array is None or len(array) != len(y) or not _accepts_columns(estimator, X, True):
        array, y = validate_data(
            estimator, X, y, accept_sparse=_SPARSE, dtype=np.float64, ensure_all_finite=finite, **about_y
        )
    return array, y
