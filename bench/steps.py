"""Cleaning, filling, scaling and merging numbers."""

from typing import Any

import numpy as np
import polars as pl
from numpy.testing import assert_allclose, assert_array_less
from sklearn import decomposition, impute, preprocessing

import tamis
from commands import hand_written_steps
from harness import Agree, Race, race, within, workload
from tables import Array, chained, customers, mixed, punch, skewed

CLEANING_PLAN = "".join(f'[[step]]\nname = "{name}"\n' for name in ("outliers", "fill", "scale"))


def race_namesake(module: Any, name: str, arguments: tuple[Any, ...], agree: Agree, **options: Any) -> Race:
    """`fit_transform` of scikit-learn's class and of ours."""
    peers = {"scikit-learn": lambda: getattr(module, name)(**options).fit_transform(*arguments)}
    return race(lambda: getattr(tamis, name)(**options).fit_transform(*arguments), peers, agree)


def clean_by_numpy(X: Array) -> Array:
    result = np.empty_like(X)
    for j in range(X.shape[1]):
        column, known = result[:, j], ~np.isnan(X[:, j])
        first, median, third = np.percentile(X[known, j], [25, 50, 75], overwrite_input=True)
        np.clip(X[:, j], first - 1.5 * (third - first), third + 1.5 * (third - first), out=column)
        np.copyto(column, median, where=~known)
        column -= column.mean()
        column /= np.sqrt(column @ column / len(column))
    return result


def clean_by_polars(frame: pl.DataFrame) -> pl.DataFrame:
    """Each statistic is computed once."""
    each = pl.all()
    quartiles = frame.select(each.quantile([0.25, 0.5, 0.75], "linear")).row(0, named=True)
    filled = frame.select(
        pl.col(name).clip(first - 1.5 * (third - first), third + 1.5 * (third - first)).fill_null(median)
        for name, (first, median, third) in quartiles.items()
    )
    return filled.select((each - each.mean()) / each.std(0))


@workload(small=1000, large=2_000_000)
def clean(rows: int) -> Race:
    """Clipping, filling and scaling 20 columns."""
    X = np.asfortranarray(punch(skewed(rows, 20)))
    frame = pl.DataFrame(X).fill_nan(None)
    plan = [tamis.OutlierClipper(), tamis.SimpleImputer(strategy="median"), tamis.StandardScaler()]
    peers = {"Polars": lambda: clean_by_polars(frame), "NumPy": lambda: clean_by_numpy(X)}
    return race(lambda: tamis.Recipe(plan).fit_transform(X), peers, within(1e-9))


@workload(small=1, large=200_000)
def transform(rows: int) -> Race:
    """A fitted recipe on a frame of 33 columns."""
    frame = mixed(2000 + rows)
    y, new = frame.pop("y")[:2000], frame[2000:]
    recipe, peer = tamis.Recipe(select="none").fit(frame[:2000], y), hand_written_steps().fit(frame[:2000])
    return race(
        lambda: recipe.transform(new),
        {"scikit-learn": lambda: peer.transform(new)},
        lambda ours, theirs: assert_allclose(ours[["x0", "x29"]], theirs[:, [18, -1]]),
    )


@workload(small=1000, large=1_000_000)
def scale(rows: int) -> Race:
    """Z-scores of 30 columns."""
    return race_namesake(preprocessing, "StandardScaler", (skewed(rows, 30),), within(1e-9))


@workload(small=20, large=500)
def scale_wide(rows: int) -> Race:
    """Z-scores of 10,000 columns."""
    return race_namesake(preprocessing, "StandardScaler", (skewed(rows, 10_000),), within(1e-9))


@workload(small=1000, large=1_000_000)
def scale_robustly(rows: int) -> Race:
    """30 columns by their quartiles."""
    return race_namesake(preprocessing, "RobustScaler", (skewed(rows, 30),), within(1e-9))


@workload(small=1000, large=500_000)
def fill(rows: int) -> Race:
    """Means for the gaps of 30 columns."""
    return race_namesake(impute, "SimpleImputer", (punch(skewed(rows, 30)),), within(1e-9))


def numbers_by_customer(rows: int, each: int = 50) -> pl.DataFrame:
    frame = pl.DataFrame(punch(skewed(rows, 10)), nan_to_null=True)
    return frame.with_columns(customer=pl.Series(customers(rows, rows // each, 1)["c0"]))


def same_last_column(ours: pl.DataFrame, theirs: pl.DataFrame) -> None:
    assert_allclose(*(frame.drop("customer", strict=False)[:, -1] for frame in (ours, theirs)), atol=1e-9)


@workload(small=1000, large=1_000_000)
def fill_by_group(rows: int) -> Race:
    """Medians of 10 columns in groups of about 50 rows."""
    frame, each = numbers_by_customer(rows), pl.exclude("customer")
    peers = {"Polars": lambda: frame.with_columns(each.fill_null(each.median().over("customer")))}
    imputer = tamis.SimpleImputer(strategy="median", group="customer")
    return race(lambda: imputer.fit_transform(frame), peers, same_last_column)


@workload(small=1000, large=1_000_000)
def aggregate(rows: int) -> Race:
    """Means of 10 columns in groups of about 50 rows."""
    frame, each = numbers_by_customer(rows), pl.exclude("customer")
    peers = {"Polars": lambda: frame.with_columns(each.mean().over("customer").name.suffix("_mean"))}
    return race(lambda: tamis.GroupAggregator("customer").fit_transform(frame), peers, same_last_column)


@workload(large=1_000_000)
def aggregate_small_groups(rows: int) -> Race:
    """Means of 10 columns in groups of about 3 rows."""
    frame, each = numbers_by_customer(rows, 3), pl.exclude("customer")
    means = pl.when(each.count().over("customer") > 1).then(each.mean().over("customer")).name.suffix("_mean")
    peers = {"Polars": lambda: frame.with_columns(means)}
    return race(lambda: tamis.GroupAggregator("customer").fit_transform(frame), peers, same_last_column)


@workload(small=1000, large=2_000_000)
def interpolate(rows: int) -> Race:
    """The gaps of 10 columns."""
    frame = pl.DataFrame(punch(skewed(rows, 10)), nan_to_null=True)
    return race(lambda: tamis.Interpolator().fit_transform(frame), {"Polars": frame.interpolate}, same_last_column)


def explains_as_much(ours: Array, theirs: Array) -> None:
    assert_array_less(theirs.var(axis=0).sum(), ours.var(axis=0).sum() * (1 + 1e-9))


@workload(small=1000, large=300_000)
def pca_tall(rows: int) -> Race:
    """10 components of 80 columns."""
    return race_namesake(decomposition, "PCA", (chained(rows, 80)[0],), explains_as_much, n_components=10)


@workload(small=200, large=4000)
def pca_wide(rows: int) -> Race:
    """15 components of 1,200 columns; the peer's are approximate."""
    return race_namesake(decomposition, "PCA", (chained(rows, 1200)[0],), explains_as_much, n_components=15)
