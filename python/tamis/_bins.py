"""Numbers in bins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tamis._conventions import RandomState
from tamis._estimator import count
from tamis._fitting import PlanStep
from tamis._settings import Settings
from tamis._step import InvertibleStep, per_column
from tamis._tables import Table

__all__ = ["KBinsDiscretizer"]


class KBinsDiscretizer(InvertibleStep):
    """Cuts numbers into bins. A value on an edge goes up, and a gap stays one, or gets zeros.

    Parameters
    ----------
    n_bins : int or list of int
    encode : {"onehot", "onehot-dense", "ordinal"}
        The first two are both dense.
    strategy : {"quantile", "uniform", "tree"}
        Quantiles are exact, and a tied edge moves to the next distinct value. "tree" cuts where that tells
        most about `y`.
    quantile_method : {"linear", "averaged_inverted_cdf"}
        As NumPy has them.
    dtype : NumPy type or None
        Of the result. By default float32 for float32, and otherwise float64.

    Attributes
    ----------
    bin_edges_ : ndarray of ndarray
    n_bins_ : ndarray

    Examples
    --------
    >>> tamis.KBinsDiscretizer(2, encode="ordinal").fit_transform([[1], [2], [3], [40]]).ravel().tolist()
    [0.0, 0.0, 1.0, 1.0]
    """

    _only_alone = ("dtype",)

    def __init__(
        self,
        n_bins: int | Sequence[int] = 5,
        *,
        encode: str = "onehot",
        strategy: str = "quantile",
        quantile_method: str = "linear",
        dtype: Any = None,
        subsample: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())

    def _needs_target(self) -> bool:
        return bool(self.strategy == "tree")

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        onehot = self._choice("encode", {"onehot": True, "onehot-dense": True, "ordinal": False})
        step = {
            "name": "bin",
            "method": self._choice("strategy", {name: name for name in ("quantile", "uniform", "tree")}),
            "onehot": onehot,
        }
        if (
            self._choice("quantile_method", {"linear": False, "averaged_inverted_cdf": True})
            and self.strategy == "quantile"
        ):
            step["averaged"] = True
        if np.ndim(self.n_bins) == 0:
            return [{**step, "bins": count("n_bins", self.n_bins, least=2)}]
        return [{**step, "columns": column, "bins": bins} for column, bins in per_column("n_bins", self.n_bins, names)]

    def _configure(self, settings: Settings, y: Any) -> None:
        settings["seed"] = self.random_state

    def _adopt(self, table: Table) -> None:
        entries = self._saved_entries()
        self.bin_edges_ = np.fromiter((np.array(entry["edges"], dtype=float) for entry in entries), dtype=object)
        self.n_bins_ = np.array([len(edges) - 1 for edges in self.bin_edges_])

    def _dtype_for(self, X: Any) -> Any:
        return super()._dtype_for(X) if self.dtype is None else self.dtype
