"""Scalers. Gaps are skipped in learning and stay gaps, and `copy` has no effect: the input is never changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from tamis import _core
from tamis._conventions import RandomState
from tamis._estimator import checked_weights, count, number
from tamis._fitting import PlanStep
from tamis._matrix_step import MatrixStep
from tamis._settings import Settings
from tamis._sparse import to_cells
from tamis._step import InvertibleStep, values_of
from tamis._tables import Table
from tamis._validation import Array, check_fitted

__all__ = [
    "DecimalScaler",
    "LogScaler",
    "MinMaxScaler",
    "PowerTransformer",
    "QuantileTransformer",
    "RobustScaler",
    "StandardScaler",
]


class Lines(NamedTuple):
    """For each column: (value − centre) / spread · factor + shift."""

    centre: Array
    spread: Array
    factor: Array
    shift: Array
    is_constant: Array


class Moments(NamedTuple):
    """For each column, of the values that are not gaps."""

    weight: Array
    mean: Array
    deviation: Array
    least: Array
    greatest: Array


class _LineScaler(MatrixStep):
    _moments: Array

    def _describe(self, lines: Lines, moments: Moments) -> None:
        """Sets the public attributes."""
        raise NotImplementedError

    def _learn(self, options: str, cells: Any, weights: Any) -> None:
        earlier = self._moments if "_is_fitted" in vars(self) else None
        found = _core.learn_lines(options, to_cells(cells), checked_weights(weights, cells.shape[0]), earlier)
        self._lines, self._moments = self._refuse_infinity(cells) if found is None else found
        self._rows: int = cells.shape[0] + (0 if earlier is None else self._rows)
        self._describe(Lines(*self._lines.T), Moments(*self._moments.T))

    def _apply(self, cells: Any, *, inverts: bool) -> Any:
        scaled = _core.apply_lines(self._lines, to_cells(cells), inverts)
        if scaled is None:
            self._refuse_infinity(cells)
        return (
            scaled
            if scaled.ndim == 2
            else type(cells)((scaled, cells.indices.copy(), cells.indptr.copy()), cells.shape)
        )

    def _refuse_infinity(self, cells: Any) -> NoReturn:
        row, column = (places[0] for places in (abs(cells) == np.inf).nonzero())
        raise ValueError(f'column "{self._names[column]}" is infinite on row {row + 1}')


class _MomentScaler(_LineScaler):
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learns from more rows. The result is that of fitting them all at once."""
        self._fit_matrix(X, reset="_is_fitted" not in vars(self))
        return self


class StandardScaler(_LineScaler):
    """Z-scores, with the population's standard deviation. A constant column becomes exactly 0.

    Parameters
    ----------
    with_mean, with_std : bool
        Subtract the mean, and divide by the standard deviation.

    Attributes
    ----------
    mean_, scale_, var_ : ndarray, or None for what was not needed
    n_samples_seen_ : number, or one for each column if they have gaps

    Examples
    --------
    >>> tamis.StandardScaler().fit_transform([[1], [2], [6]]).round(2).ravel().tolist()
    [-0.93, -0.46, 1.39]
    """

    def __init__(self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "zscore", "centre": self.with_mean, "spread": self.with_std}]

    def _why_not_sparse(self) -> str:
        return "Give with_mean=False" if self.with_mean else ""

    def _describe(self, lines: Lines, moments: Moments) -> None:
        self.mean_ = moments.mean if self.with_mean or self.with_std else None
        self.scale_ = lines.spread if self.with_std else None
        with np.errstate(over="ignore"):
            self.var_ = moments.deviation**2 if self.with_std else None
        seen = moments.weight.astype(np.int64) if (moments.weight == np.rint(moments.weight)).all() else moments.weight
        self.n_samples_seen_ = seen[0] if seen.min() == seen.max() else seen

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learns from the rows of `X`, each of which counts as much as its weight."""
        self._fit_matrix(X, sample_weight)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learns from more rows. The result is that of fitting them all at once."""
        self._fit_matrix(X, sample_weight, reset="_is_fitted" not in vars(self))
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """Learns from the rows of `X`, and transforms them."""
        return self._transformed(X, *self._fit_matrix(X, sample_weight))

    def transform(self, X: Any, copy: bool | None = None) -> Any:
        """An array for an array, and the same kind of frame or sparse matrix for one of those."""
        check_fitted(self, "_is_fitted")
        return self._transformed(X, *self._cells(X, reset=False))

    def inverse_transform(self, X: Any, copy: bool | None = None) -> Any:
        """From z-scores back to the original units."""
        return super().inverse_transform(X)


class MinMaxScaler(_MomentScaler):
    """Takes each column's least and greatest value to the ends of `feature_range`, and a constant one to its start.

    Parameters
    ----------
    feature_range : (float, float)
        The ends of the result.
    clip : bool
        Keep new values within those ends.

    Attributes
    ----------
    data_min_, data_max_, data_range_, scale_, min_ : ndarray

    Examples
    --------
    >>> tamis.MinMaxScaler().fit_transform([[1], [2], [6]]).round(2).ravel().tolist()
    [0.0, 0.2, 1.0]
    """

    _only_alone = ("clip",)

    def __init__(self, feature_range: tuple[float, float] = (0, 1), *, copy: bool = True, clip: bool = False) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [
            {"name": "scale", "method": "minmax", "range": [number("feature_range", end) for end in self.feature_range]}
        ]

    def _why_not_sparse(self) -> str:
        return "Use StandardScaler(with_mean=False)"

    def _apply(self, cells: Any, *, inverts: bool) -> Any:
        scaled = super()._apply(cells, inverts=inverts)
        return np.clip(scaled, *self.feature_range, out=scaled) if self.clip and not inverts else scaled

    def _describe(self, lines: Lines, moments: Moments) -> None:
        spread = lines.spread
        self.data_min_ = lines.centre
        self.data_range_ = spread * (lines.is_constant == 0)
        with np.errstate(over="ignore", invalid="ignore"):
            self.data_max_ = self.data_min_ + self.data_range_
            self.scale_ = lines.factor / spread
            self.min_ = lines.shift - self.data_min_ * self.scale_
        self.n_samples_seen_ = self._rows


class RobustScaler(_LineScaler):
    """Subtracts the median, and divides by the distance between two percentiles.

    Parameters
    ----------
    with_centering, with_scaling : bool
        Subtract the median, and divide by that distance.
    quantile_range : (float, float)
        The two percentiles.

    Attributes
    ----------
    center_, scale_ : ndarray, or None for what was not asked for

    Examples
    --------
    >>> tamis.RobustScaler().fit_transform([[1], [2], [6]]).round(2).ravel().tolist()
    [-0.4, 0.0, 1.6]
    """

    _unsupported = ("unit_variance",)

    def __init__(
        self,
        *,
        with_centering: bool = True,
        with_scaling: bool = True,
        quantile_range: tuple[float, float] = (25.0, 75.0),
        copy: bool = True,
        unit_variance: bool = False,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        quantiles = [number("quantile_range", end) / 100 for end in self.quantile_range]
        return [
            {
                "name": "scale",
                "method": "robust",
                "quantiles": quantiles,
                "centre": self.with_centering,
                "spread": self.with_scaling,
            }
        ]

    def _why_not_sparse(self) -> str:
        return "Give with_centering=False" if self.with_centering else ""

    def _describe(self, lines: Lines, moments: Moments) -> None:
        self.center_ = lines.centre if self.with_centering else None
        self.scale_ = lines.spread if self.with_scaling else None


class DecimalScaler(_MomentScaler):
    """Divides each column by the least power of ten that brings all its values below 1 in size.

    Attributes
    ----------
    scale_ : ndarray
        Those powers.

    Examples
    --------
    >>> tamis.DecimalScaler().fit_transform([[120], [-45]]).ravel().tolist()
    [0.12, -0.045]
    """

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "decimal"}]

    def _describe(self, lines: Lines, moments: Moments) -> None:
        self.scale_ = lines.spread


class LogScaler(InvertibleStep):
    """ln(x + offset). A value outside its domain is an error that names the column and the row.

    Parameters
    ----------
    offset : float
        What is added first.

    Examples
    --------
    >>> tamis.LogScaler(1).fit_transform([[1], [2], [6]]).round(2).ravel().tolist()
    [0.69, 1.1, 1.95]
    """

    def __init__(self, offset: float = 0) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "log", "offset": number("offset", self.offset)}]


class PowerTransformer(InvertibleStep):
    """Yeo and Johnson's transform, with the power that makes each column most nearly normal.

    Where the likeliest power would overflow, or round all the values to one, it takes the nearest that does not.

    Parameters
    ----------
    standardize : bool
        Then take z-scores.

    Attributes
    ----------
    lambdas_ : ndarray
        The powers.

    Examples
    --------
    >>> tamis.PowerTransformer().fit_transform([[1], [2], [6]]).round(2).ravel().tolist()
    [-1.16, -0.13, 1.28]
    """

    _unsupported = ("method",)

    def __init__(self, method: str = "yeo-johnson", *, standardize: bool = True, copy: bool = True) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "power", "standardise": self.standardize}]

    def _adopt(self, table: Table) -> None:
        self.lambdas_ = values_of(self._saved_entries(), "power")


class QuantileTransformer(InvertibleStep):
    """Each value's level among its column's quantiles, from 0 to 1, or the normal deviate at that level.

    The quantiles come from up to 100,000 rows, which `random_state` chooses whatever `subsample` says, and the ends
    from all of them.

    Parameters
    ----------
    n_quantiles : int
        How many quantiles to keep.
    output_distribution : {"uniform", "normal"}
        The shape of the result.

    Attributes
    ----------
    quantiles_ : ndarray of shape (n_quantiles_, n_features_in_)
        Gaps pad a column that has fewer values than that.
    n_quantiles_ : int
    references_ : ndarray
        Their levels.

    Examples
    --------
    >>> tamis.QuantileTransformer().fit_transform([[1], [2], [6]]).round(2).ravel().tolist()
    [0.0, 0.5, 1.0]
    """

    _unsupported = ("ignore_implicit_zeros",)

    def __init__(
        self,
        *,
        n_quantiles: int = 1000,
        output_distribution: str = "uniform",
        ignore_implicit_zeros: bool = False,
        subsample: int | None = 10_000,
        random_state: RandomState = None,
        copy: bool = True,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        most = count("n_quantiles", self.n_quantiles, least=2)
        return [{"name": "scale", "method": "quantile", "count": most, "distribution": self.output_distribution}]

    def _configure(self, settings: Settings, y: Any) -> None:
        settings["seed"] = self.random_state

    def _adopt(self, table: Table) -> None:
        columns = [entry["quantiles"] for entry in self._saved_entries()]
        self.n_quantiles_ = max(map(len, columns))
        self.references_ = np.linspace(0, 1, self.n_quantiles_)
        self.quantiles_ = np.full((self.n_quantiles_, len(columns)), np.nan)
        for j, quantiles in enumerate(columns):
            self.quantiles_[: len(quantiles), j] = quantiles
