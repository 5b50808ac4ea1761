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


def skewed(rows: int, columns: int) -> Array:
    return np.random.default_rng(0).lognormal(size=(rows, columns))


def customers(rows: int, levels: int, columns: int = 4) -> pd.DataFrame:
    """Categories whose levels are far from equally common."""
    rng = np.random.default_rng(0)
    names = np.char.add("客户", np.arange(levels).astype(str))
    return pd.DataFrame({f"c{j}": names[(levels * rng.random(rows) ** 2).astype(int)] for j in range(columns)})


def sales(rows: int) -> pd.DataFrame:
    """As `mixed`, rounded, with times and with text that needs quotes."""
    rng = np.random.default_rng(0)
    sold = np.datetime64("2024-01-01", "ms") + rng.integers(0, 3 * 10**7, rows).astype("timedelta64[s]")
    addresses = np.array([f"{number} High Street, floor {number % 9}" for number in range(3000)])
    return mixed(rows, 8).round(4).assign(sold=sold, address=rng.choice(addresses, rows))


def classes(rows: int, columns: int, count: int, seed: int = 0) -> tuple[Array, NDArray[np.int64]]:
    """Friedman's problem, cut into classes of about one size."""
    X, y = friedman(rows, columns, seed)
    return X, np.digitize(y, np.quantile(y, np.arange(1, count) / count))
