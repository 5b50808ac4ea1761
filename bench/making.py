"""Formulas, the parts of cells, windows, and transforms that are curves."""

import numpy as np
import pandas as pd
import polars as pl
from numpy.testing import assert_allclose
from sklearn import preprocessing

import tamis
from harness import Race, race, within, workload
from steps import race_namesake
from tables import skewed


@workload(small=1000, large=2_000_000)
def formulas(rows: int) -> Race:
    """Four formulas of three columns, by a fitted recipe."""
    frame, (a, b, c) = pl.DataFrame(np.abs(skewed(rows, 3)), list("abc"), orient="row"), map(pl.col, "abc")
    made = {
        "ratio = a / (b + 1)": a / (b + 1),
        "size = ln(a + 1) * sqrt(c)": (a + 1).log() * c.sqrt(),
        "band = case when a > 2 then 2 when b < c then 1 else 0 end": pl.when(a > 2)
        .then(2)
        .when(b < c)
        .then(1)
        .otherwise(0),
        "top = greatest(a, b) - abs(c - 1)": pl.max_horizontal(a, b) - (c - 1).abs(),
    }
    recipe = tamis.Recipe([{"name": "derive", "formulas": list(made)}]).fit(frame[:100])
    named = {text.split()[0]: value for text, value in made.items()}
    return race(lambda: recipe.transform(frame), {"Polars": lambda: frame.with_columns(**named)}, within(1e-9))


@workload(small=1000, large=500_000)
def extract(rows: int) -> Race:
    """Three numbers in each cell, by a fitted recipe; the peer is given their pattern. Both give only the numbers."""
    numbers = np.random.default_rng(0).integers([1, 0, 3000], [6, 3, 20_000], (rows, 3))
    frame = pd.DataFrame({"x": [f"{rooms}室{halls}厅 | {area / 100}平米" for rooms, halls, area in numbers]})
    recipe = tamis.Recipe([{"name": "extract"}, {"name": "drop", "method": "named", "columns": ["x"]}]).fit(
        frame[:1000]
    )
    return race(
        lambda: recipe.transform(frame),
        {"pandas": lambda: frame["x"].str.extract(r"(\d+)室(\d+)厅 \| ([\d.]+)平米").astype(float)},
        lambda ours, theirs: assert_allclose(ours[["x_室", "x_厅", "x_平米"]], theirs),
    )


@workload(small=1000, large=2_000_000)
def windows(rows: int) -> Race:
    """Two lags and three rolling statistics within groups of 500 days, whose rows are interleaved."""
    shops = rows // 500
    frame = pl.DataFrame({"shop": np.tile(np.arange(shops), 500), "day": np.repeat(np.arange(500), shops)})
    frame = frame.with_columns(
        pl.col("shop").cast(str).cast(pl.Categorical), x=np.random.default_rng(0).normal(size=rows)
    )
    step = {"name": "window", "columns": ["x"], "time": "day", "group": "shop", "lags": [1, 7], "sizes": [28]}
    recipe = tamis.Recipe([step | {"statistics": ["mean", "sd", "max"]}]).fit(frame[:1000])
    x = pl.col("x").shift(1)
    rolled = (roll(28, min_samples=1) for roll in (x.rolling_mean, x.rolling_std, x.rolling_max))
    made = [own.over("shop").alias(f"made{i}") for i, own in enumerate((x, pl.col("x").shift(7), *rolled))]
    return race(
        lambda: recipe.transform(frame),
        {"Polars": lambda: frame.with_columns(made)},
        lambda ours, theirs: assert_allclose(ours[:, 3:], theirs[:, 3:], atol=1e-9),
    )


@workload(small=1000, large=300_000)
def power(rows: int) -> Race:
    """Yeo and Johnson's transform of 10 columns."""
    return race_namesake(preprocessing, "PowerTransformer", (skewed(rows, 10),), within(1e-3))


@workload(small=1000, large=1_000_000)
def quantile(rows: int) -> Race:
    """Quantile levels of 10 columns."""
    return race_namesake(preprocessing, "QuantileTransformer", (skewed(rows, 10),), within(0.03))
