"""Steps that make a column from several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tamis import _core
from tamis._conventions import RandomState
from tamis._estimator import count, number
from tamis._fitting import PlanStep
from tamis._matrix_step import MatrixStep
from tamis._sparse import dense_if_cheap, to_cells
from tamis._step import Step
from tamis._tables import Table
from tamis._validation import Array

__all__ = ["PCA", "ClusterMerger", "GroupAggregator"]


class PCA(MatrixStep):
    """Principal components of the centred columns, which are not scaled first. It is never randomised.

    A component without variance has weights of 0 if it is whitened, or if there are more columns than rows.

    Parameters
    ----------
    n_components : int, float or None
        How many to keep; below 1, the share of the variance to exceed; None for all.
    whiten : bool
        Give each a variance of 1.

    Attributes
    ----------
    components_, explained_variance_, explained_variance_ratio_, singular_values_, mean_ : ndarray
    n_components_, n_samples_ : int
    noise_variance_ : float
        The mean variance of the components that were left out.

    Examples
    --------
    >>> tamis.PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_.round(2).tolist()
    [[0.6, 0.8]]
    """

    _allows_gaps = False

    def __init__(
        self,
        n_components: float | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        self._accept("svd_solver", "auto", "full", "covariance_eigh", "arpack", "randomized")
        wanted = self.n_components
        if wanted == "mle":
            raise ValueError('n_components="mle" is not supported. Give a number, or a share of the variance')
        if wanted is not None and not 0 < number("n_components", wanted) < 1:
            wanted = count("n_components", wanted, least=1)
        return [
            {"name": "merge", "method": "pca", "standardise": False, "components": wanted or 0, "whiten": self.whiten}
        ]

    def _learn(self, options: str, cells: Any, weights: Any) -> None:
        learned = _core.learn_components(options, to_cells(dense_if_cheap(cells)))
        self.mean_, self._weights, deviations, self.explained_variance_ratio_ = learned
        self._units = deviations if self.whiten else np.ones_like(deviations)
        self.components_ = (self._weights * self._units).T
        with np.errstate(over="ignore"):
            self.explained_variance_ = deviations**2
        self.singular_values_ = deviations * np.sqrt(cells.shape[0] - 1)
        self.n_components_, self.n_samples_ = len(deviations), cells.shape[0]
        left, share = min(cells.shape) - len(deviations), float(self.explained_variance_ratio_.sum())
        total = float(self.explained_variance_.sum()) / share if share > 0 else 0
        self.noise_variance_ = total * max(0, 1 - share) / left if left else 0.0

    def _apply(self, cells: Any, *, inverts: bool) -> Array:
        if not inverts:
            return _core.project(to_cells(cells), self.mean_, self._weights)
        weights = np.asfortranarray(self.components_ * self._units[:, None])
        return np.asarray(_core.project(to_cells(cells), np.zeros(len(weights)), weights) + self.mean_)

    def _made_names(self) -> tuple[str, ...]:
        taken, names = set(self._frame_names or ()), []
        for k in range(self.n_components_):
            name, copy = f"pca{k}", 1
            while name in taken:
                name = f"pca{k}_{(copy := copy + 1)}"
            names.append(name)
        return tuple(names)


class ClusterMerger(Step):
    """Replaces each cluster of correlated columns with its mean, which comes after the columns that stay.

    Parameters
    ----------
    threshold : float
        The least |r| between any two columns of a cluster. One that runs against the first is negated.
    standardise : bool
        Take the mean of z-scores, so that units do not matter.

    Attributes
    ----------
    clusters_ : list of list of str

    Examples
    --------
    >>> rows = pd.DataFrame({"m": [1, 2, 4], "cm": [100, 200, 400], "age": [9, 1, 7]})
    >>> tamis.ClusterMerger().fit(rows).clusters_
    [['m', 'cm']]
    """

    def __init__(self, threshold: float = 0.9, *, standardise: bool = True) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [
            {
                "name": "merge",
                "method": "cluster",
                "threshold": number("threshold", self.threshold),
                "standardise": self.standardise,
            }
        ]

    def _adopt(self, table: Table) -> None:
        self.clusters_ = [
            [step["columns"][i]["name"] for i in output["inputs"]]
            for step in self._recipe.saved_steps()
            for output in step["outputs"]
        ]


class GroupAggregator(Step):
    """Adds statistics of each row's group after the columns, such as `price_mean_by_shop`.

    They are those of the training rows. A group with fewer than two known values there gets gaps.

    Parameters
    ----------
    group : str
        The column whose levels are the groups.
    statistics : str or list of str
        Any of "mean", which is the default, "sd", "min", "max" and "count".

    Examples
    --------
    >>> rows = pd.DataFrame({"shop": list("aabb"), "price": [1, 3, 10, 20]})
    >>> tamis.GroupAggregator("shop").fit_transform(rows)["price_mean_by_shop"].tolist()
    [2.0, 2.0, 15.0, 15.0]
    """

    _step_name = "aggregate"

    def __init__(self, group: str, statistics: str | Sequence[str] | None = None) -> None:
        self._store(locals())

    def _kinds(self) -> tuple[str, ...]:
        return ("number",)
