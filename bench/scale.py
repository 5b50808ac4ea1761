"""Tables larger than the memory allowed, and Spark."""

import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from numpy.testing import assert_allclose
from pyspark.ml import Pipeline, feature
from pyspark.sql import SparkSession

import tamis.spark
from harness import Race, peak_of, race, run_tamis, timed, workload

NAMES = [f"x{j}" for j in range(20)]
PLAN = "".join(f'[[step]]\nname = "{name}"\n' for name in ("outliers", "fill", "scale"))
POLARS = """
import sys, polars as pl
rows, every = pl.scan_parquet(sys.argv[1]), pl.all()
def learn(rows, *measures):
    found = rows.select(measure.name.suffix(f"_{i}") for i, measure in enumerate(measures)).collect(engine="streaming")
    return {name: [found[f"{name}_{i}"][0] for i in range(len(measures))] for name in rows.collect_schema()}
quartiles = learn(rows, every.quantile(0.25, "linear"), every.median(), every.quantile(0.75, "linear"))
clip = lambda name, a, b: pl.col(name).clip(a - 1.5 * (b - a), b + 1.5 * (b - a))
rows = rows.select(clip(name, a, b).fill_null(median) for name, (a, median, b) in quartiles.items())
moments = learn(rows, every.mean(), every.std(0))
rows = rows.select((pl.col(name) - mean) / sd for name, (mean, sd) in moments.items())
rows.sink_parquet(sys.argv[2], compression="snappy")
"""


def write_parts(folder: Path, millions: int) -> Path:
    """Twenty log-normal columns with 3% gaps, in a file for each million rows."""
    folder.mkdir()
    for part in range(millions):
        rng = np.random.default_rng(part)
        cells = np.where(rng.random((1_000_000, 20)) < 0.03, np.nan, rng.lognormal(size=(1_000_000, 20)))
        pl.DataFrame(cells, NAMES, nan_to_null=True).write_parquet(folder / f"{part}.parquet", compression="snappy")
    return folder


def streaming(millions: int) -> Race:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        parts = write_parts(folder / "parts", millions)
        (folder / "steps.toml").write_text(PLAN)
        flags = ["--plan", folder / "steps.toml", "--format", "parquet", "--memory", "512MB", "-o", folder]
        seconds, peak = timed(lambda: run_tamis("prep", parts, *flags))
        theirs, their_peak = timed(
            lambda: peak_of("python", "-c", POLARS, parts / "*.parquet", folder / "polars.parquet")
        )
        assert_allclose(
            *(pl.read_parquet(folder / f"{each}.parquet", n_rows=1000) for each in ("prepared", "polars")), atol=1e-9
        )
    return Race(seconds, {"Polars, streaming": theirs}, [f"peak {peak:.0f} MB, and Polars {their_peak:.0f} MB"])


@workload
def streaming_1m() -> Race:
    return streaming(1)


@workload
def streaming_10m() -> Race:
    return streaming(10)


@workload
def spark() -> Race:
    """Medians for the gaps and z-scores, fitted on four million rows. Spark ML's medians are approximate."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config("spark.ui.enabled", False)
    with (
        tempfile.TemporaryDirectory() as name,
        builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as session,
    ):
        frame = session.read.parquet(str(write_parts(Path(name, "parts"), 4)))
        peer = Pipeline(
            stages=[
                feature.Imputer(strategy="median", inputCols=NAMES, outputCols=NAMES),
                feature.VectorAssembler(inputCols=NAMES, outputCol="all"),
                feature.StandardScaler(inputCol="all", outputCol="scaled", withMean=True),
            ]
        )
        return race(
            lambda: tamis.spark.fit(frame, plan=[tamis.SimpleImputer(strategy="median"), tamis.StandardScaler()]),
            {"Spark ML": lambda: peer.fit(frame)},
            lambda ours, theirs: assert_allclose(ours.transform(np.array([theirs.stages[2].mean])), 0, atol=1e-3),
        )
