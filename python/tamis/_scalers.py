"""Scalers. Gaps are skipped in learning and stay gaps, and `copy` has no effect: the input is never changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from tamis import _core
from tamis._conventions import RandomState
from tamis._estimator import count, number
from tamis._fitting import PlanStep
from tamis._matrix_step import MatrixStep
from tamis._settings import Settings
from tamis._step import InvertibleStep, values_of
from tamis._tables import Table
from tamis._validation import Array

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


class _LineScaler(MatrixStep):
    def _describe(self, lines: Lines, rows: int) -> None:
        """Sets the public attributes."""
        raise NotImplementedError

    def _learn(self, options: str, cells: Array) -> None:
        lines = _core.learn_lines(options, cells)
        self._lines = self._refuse_infinity(cells) if lines is None else lines
        self._describe(Lines(*self._lines.T.copy()), len(cells))

    def _apply(self, cells: Array, *, inverts: bool) -> Array:
        scaled = _core.apply_lines(self._lines, cells, inverts)
        return self._refuse_infinity(cells) if scaled is None else scaled

    def _refuse_infinity(self, cells: Array) -> NoReturn:
        row, column = np.argwhere(np.isinf(cells))[0]
        raise ValueError(f'column "{self._names[column]}" is infinite on row {row + 1}')


class StandardScaler(_LineScaler):
    """Z-scores, with the population's standard deviation. A constant column becomes exactly 0.

    Attributes
    ----------
    mean_, scale_, var_ : ndarray, or None for what was not asked for
    """

    def __init__(self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "zscore", "centre": self.with_mean, "spread": self.with_std}]

    def _describe(self, lines: Lines, rows: int) -> None:
        self.mean_ = lines.centre if self.with_mean else None
        self.scale_ = lines.spread if self.with_std else None
        varies = lines.is_constant == 0
        with np.errstate(over="ignore"):
            self.var_ = None if self.scale_ is None else self.scale_**2 * varies
        self.n_samples_seen_ = rows


class MinMaxScaler(_LineScaler):
    """Takes each column's least and greatest value to the ends of `feature_range`, and a constant one to its start.

    Attributes
    ----------
    data_min_, data_max_, data_range_, scale_, min_ : ndarray
    """

    _unsupported = ("clip",)

    def __init__(self, feature_range: tuple[float, float] = (0, 1), *, copy: bool = True, clip: bool = False) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [
            {"name": "scale", "method": "minmax", "range": [number("feature_range", end) for end in self.feature_range]}
        ]

    def _describe(self, lines: Lines, rows: int) -> None:
        spread = lines.spread
        self.data_min_ = lines.centre
        self.data_range_ = spread * (lines.is_constant == 0)
        with np.errstate(over="ignore", invalid="ignore"):
            self.data_max_ = self.data_min_ + self.data_range_
            self.scale_ = lines.factor / spread
            self.min_ = lines.shift - self.data_min_ * self.scale_
        self.n_samples_seen_ = rows


class RobustScaler(_LineScaler):
    """Subtracts the median, and divides by the distance between two percentiles.

    Attributes
    ----------
    center_, scale_ : ndarray, or None for what was not asked for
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

    def _describe(self, lines: Lines, rows: int) -> None:
        self.center_ = lines.centre if self.with_centering else None
        self.scale_ = lines.spread if self.with_scaling else None


class DecimalScaler(_LineScaler):
    """Divides each column by the least power of ten that brings all its values below 1 in size.

    Attributes
    ----------
    scale_ : ndarray
        Those powers.
    """

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "decimal"}]

    def _describe(self, lines: Lines, rows: int) -> None:
        self.scale_ = lines.spread


class LogScaler(InvertibleStep):
    """ln(x + offset). A value outside its domain is an error that names the column and the row."""

    def __init__(self, offset: float = 0) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "log", "offset": number("offset", self.offset)}]


class PowerTransformer(InvertibleStep):
    """Yeo and Johnson's transform, with the power that makes each column most nearly normal.

    Where the likeliest power would overflow, or round all the values to one, it takes the nearest that does not.

    Attributes
    ----------
    lambdas_ : ndarray
        The powers.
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

    The quantiles come from up to 100,000 rows, which `random_state` chooses, and the ends from all of them.

    Attributes
    ----------
    quantiles_ : ndarray of shape (n_quantiles_, n_features_in_)
        Gaps pad a column that has fewer values than that.
    n_quantiles_ : int
    references_ : ndarray
        Their levels.
    """

    _unsupported = ("ignore_implicit_zeros", "subsample")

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
