"""Made-up tables for the benchmarks."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import lfilter
from sklearn.datasets import make_friedman1

Array = NDArray[np.float64]
CATEGORIES = ["district", "heating", "agent"]


def friedman(rows: int, columns: int, seed: int = 0) -> tuple[Array, Array]:
    """Friedman's first problem: five columns matter, with curves and an interaction."""
    return make_friedman1(rows, columns, noise=1, random_state=seed)


def punch(X: Array) -> Array:
    """One cell in twenty becomes a gap."""
    X[np.random.default_rng(7).random(X.shape) < 0.05] = np.nan
    return X


def mixed(rows: int, numbers: int = 30) -> pd.DataFrame:
    """Numbers with gaps, three categories and the target `y`."""
    X, y = friedman(rows, numbers)
    frame = pd.DataFrame(punch(X)).add_prefix("x")
    for seed, name in enumerate(CATEGORIES):
        frame[name] = np.random.default_rng(seed).choice([f"{name}{level}" for level in range(6)], rows)
    return frame.assign(y=y + frame["district"].str[-1].astype(int))


def chained(rows: int, columns: int) -> tuple[Array, Array]:
    """Each column has a correlation of 0.6 with the one before, and fifteen of them give the target, with noise."""
    rng = np.random.default_rng(0)
    X = lfilter([0.8], [1, -0.6], rng.normal(size=(rows, columns)), axis=1)
    return X, X[:, rng.permutation(columns)[:15]] @ rng.normal(size=15) + rng.normal(0, 2, rows)
