"""Categories, bins and dates as numbers."""

from typing import Any

import numpy as np
import polars as pl
from numpy.testing import assert_array_equal, assert_array_less
from sklearn import preprocessing

import tamis
from harness import Race, race, within, workload
from steps import race_namesake
from tables import customers, sales, skewed


def same_matrix(ours: Any, theirs: Any) -> None:
    assert (ours != theirs).nnz == 0


def correlate(ours: Any, theirs: Any) -> None:
    """For results that depend on a sample or on folds."""
    assert_array_less(0.9, np.corrcoef(np.asarray(ours)[:, 0], theirs[:, 0])[0, 1])


@workload(small=1000, large=500_000)
def one_hot(rows: int) -> Race:
    """4 columns of 10 levels."""
    return race_namesake(preprocessing, "OneHotEncoder", (customers(rows, 10),), within(0), sparse_output=False)


@workload(small=1000, large=300_000)
def one_hot_sparse(rows: int) -> Race:
    """4 columns with a level for each 50 rows."""
    return race_namesake(
        preprocessing, "OneHotEncoder", (customers(rows, rows // 50),), same_matrix, sparse_output=True
    )


@workload(small=1000, large=100_000)
def one_hot_codes(rows: int) -> Race:
    """2 columns of whole numbers with a level for each 2 rows, sparsely."""
    X = np.random.default_rng(0).integers(0, rows // 2, (rows, 2))
    return race_namesake(preprocessing, "OneHotEncoder", (X,), same_matrix, sparse_output=True)


@workload(small=1000, large=500_000)
def ordinal(rows: int) -> Race:
    """4 columns with a level for each 10 rows."""
    return race_namesake(preprocessing, "OrdinalEncoder", (customers(rows, rows // 10),), within(0))


@workload(small=1000, large=500_000)
def target_means(rows: int) -> Race:
    """4 columns with a level for each 50 rows, cross-fitted."""
    frame = customers(rows, rows // 50)
    y = frame["c0"].str[-1].astype(float) + np.random.default_rng(0).normal(size=rows)
    return race_namesake(preprocessing, "TargetEncoder", (frame, y), correlate)


@workload(small=1000, large=1_000_000)
def bins(rows: int) -> Race:
    """10 columns into 10 quantiles; the peer samples."""
    return race_namesake(preprocessing, "KBinsDiscretizer", (skewed(rows, 10),), correlate, n_bins=10, encode="ordinal")


@workload(small=1000, large=2_000_000)
def date_parts(rows: int) -> Race:
    """Year, month, day and hour of a column."""
    frame, parts = pl.from_pandas(sales(rows)[["sold"]]), ["year", "month", "day", "hour"]
    return race(
        lambda: tamis.DateEncoder(parts).fit_transform(frame),
        {"Polars": lambda: frame.select(**{part: getattr(pl.col("sold").dt, part)() for part in parts})},
        lambda ours, theirs: assert_array_equal(ours["sold_day"], theirs["day"]),
    )
