"""Scalers. Gaps are skipped in learning and stay gaps, and `copy` has no effect: the input is never changed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tamis._estimator import number
from tamis._fitting import PlanStep
from tamis._step import Entry, InvertibleStep, values_of
from tamis._tables import Table

__all__ = ["DecimalScaler", "LogScaler", "MinMaxScaler", "RobustScaler", "StandardScaler"]


class StandardScaler(InvertibleStep):
    """Z-scores, with the population's standard deviation. A constant column becomes exactly 0.

    Attributes
    ----------
    mean_, scale_, var_ : ndarray, or None for what was not asked for
    """

    def __init__(self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "zscore", "centre": self.with_mean, "spread": self.with_std}]

    def _adopt(self, entries: list[Entry], table: Table) -> None:
        self.mean_ = values_of(entries, "centre") if self.with_mean else None
        self.scale_ = values_of(entries, "spread") if self.with_std else None
        varies = values_of(entries, "constant", 0) == 0
        with np.errstate(over="ignore"):
            self.var_ = None if self.scale_ is None else self.scale_**2 * varies
        self.n_samples_seen_ = table.rows


class MinMaxScaler(InvertibleStep):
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

    def _adopt(self, entries: list[Entry], table: Table) -> None:
        spread = values_of(entries, "spread")
        self.data_min_ = values_of(entries, "centre")
        self.data_range_ = spread * (values_of(entries, "constant", 0) == 0)
        with np.errstate(over="ignore", invalid="ignore"):
            self.data_max_ = self.data_min_ + self.data_range_
            self.scale_ = values_of(entries, "factor", 1) / spread
            self.min_ = values_of(entries, "shift", 0) - self.data_min_ * self.scale_
        self.n_samples_seen_ = table.rows


class RobustScaler(InvertibleStep):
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

    def _adopt(self, entries: list[Entry], table: Table) -> None:
        self.center_ = values_of(entries, "centre") if self.with_centering else None
        self.scale_ = values_of(entries, "spread") if self.with_scaling else None


class DecimalScaler(InvertibleStep):
    """Divides each column by the least power of ten that brings all its values below 1 in size.

    Attributes
    ----------
    scale_ : ndarray
        Those powers.
    """

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "decimal"}]

    def _adopt(self, entries: list[Entry], table: Table) -> None:
        self.scale_ = values_of(entries, "spread")


class LogScaler(InvertibleStep):
    """ln(x + offset). A value outside its domain is an error that names the column and the row."""

    def __init__(self, offset: float = 0) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "scale", "method": "log", "offset": number("offset", self.offset)}]
