"""Tables larger than the memory allowed, and Spark."""

import os
import time
from pathlib import Path

import numpy as np
import polars as pl
from numpy.testing import assert_allclose
from pyspark.ml import Pipeline, feature
from pyspark.sql import SparkSession

import tamis.spark
from harness import Race, peak_of, race, scratch, workload
from steps import CLEANING_PLAN

RUNS = 3  # The first run of either side pays for memory that the system has yet to touch.
NAMES = [f"x{j}" for j in range(20)]
POLARS = """
import sys, polars as pl
rows, every = pl.scan_parquet(sys.argv[1]), pl.all()
def learn(rows, *measures):
    found = rows.select(measure.name.suffix(f"_{i}") for i, measure in enumerate(measures)).collect(engine="streaming")
    return {name: [found[f"{name}_{i}"][0] for i in range(len(measures))] for name in rows.collect_schema()}
quartiles = rows.select(every.quantile([0.25, 0.5, 0.75], "linear")).collect(engine="streaming").row(0, named=True)
clip = lambda name, a, b: pl.col(name).clip(a - 1.5 * (b - a), b + 1.5 * (b - a))
rows = rows.select(clip(name, a, b).fill_null(median) for name, (a, median, b) in quartiles.items())
moments = learn(rows, every.mean(), every.std(0))
rows = rows.select((pl.col(name) - mean) / sd for name, (mean, sd) in moments.items())
rows.sink_parquet(sys.argv[2], compression="snappy")
"""


def write_parts(name: str, rows: int) -> Path:
    """Twenty log-normal columns with 3% gaps, in a file for each million rows."""
    folder = scratch(name)
    folder.mkdir()
    for first in range(0, rows, 1_000_000):
        rng, shape = np.random.default_rng(first), (min(1_000_000, rows - first), 20)
        cells = np.where(rng.random(shape) < 0.03, np.nan, rng.lognormal(size=shape))
        frame = pl.DataFrame(cells, NAMES, orient="row", nan_to_null=True)
        frame.write_parquet(folder / f"{first:09}.parquet", compression="snappy")
    return folder


@workload("Command", small=1_000_000, large=10_000_000)
def streaming(rows: int) -> Race:
    """Clipping, filling and scaling 20 columns of Parquet, with `--memory 512MB`."""
    parts, ours, theirs = write_parts("parts", rows), scratch("prepared.parquet"), scratch("peer.parquet")
    scratch("steps.toml").write_text(CLEANING_PLAN)
    flags = ["--plan", scratch("steps.toml"), "--format", "parquet", "--memory", "512MB", "-o", ours.parent]

    def best_of(output: Path, *command: object) -> tuple[float, float]:
        runs = []
        for _ in range(RUNS):
            # Otherwise it would wait for the disk to take what was written before it.
            output.unlink(missing_ok=True)
            os.sync()
            start = time.perf_counter()
            peak = peak_of(*command)
            runs.append((time.perf_counter() - start, peak))
        return min(runs)

    seconds, peak = best_of(ours, "tamis", "prep", parts, *flags)
    their_seconds, their_peak = best_of(theirs, "python", "-c", POLARS, parts / "*.parquet", theirs)
    assert_allclose(pl.read_parquet(ours, n_rows=1000), pl.read_parquet(theirs, n_rows=1000), atol=1e-9)
    return Race(seconds, {"Polars": their_seconds}, [f"peak {peak:.0f} MB, and Polars {their_peak:.0f} MB"])


@workload(large=4_000_000)
def spark(rows: int) -> Race:
    """Fitting medians and z-scores of 20 columns on two executors; the peer's are approximate."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config("spark.ui.enabled", False)
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as session:
        plan = [tamis.SimpleImputer(strategy="median"), tamis.StandardScaler()]
        peer = Pipeline(
            stages=[
                feature.Imputer(strategy="median", inputCols=NAMES, outputCols=NAMES),
                feature.VectorAssembler(inputCols=NAMES, outputCol="all"),
                feature.StandardScaler(inputCol="all", outputCol="scaled", withMean=True),
            ]
        )
        # Whichever came first would pay for starting the executors and compiling their code.
        few = session.read.parquet(str(write_parts("few", 300_000))).repartition(2)
        tamis.spark.fit(few, plan=plan)
        peer.fit(few)
        frame = session.read.parquet(str(write_parts("parts", rows)))
        return race(
            lambda: tamis.spark.fit(frame, plan=plan),
            {"Spark ML": lambda: peer.fit(frame)},
            lambda ours, theirs: assert_allclose(ours.transform(np.array([theirs.stages[2].mean])), 0, atol=1e-3),
            RUNS,
        )
