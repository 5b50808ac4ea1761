"""Whole commands, from the start of the process to its end."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from sklearn import compose, ensemble, impute, inspection, pipeline, preprocessing

from harness import Race, race, run_tamis, timed, workload
from tables import CATEGORIES, mixed


def hand_written_steps() -> Any:
    numbers = pipeline.make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())
    return compose.ColumnTransformer(
        [("levels", preprocessing.OneHotEncoder(sparse_output=False), CATEGORIES)], remainder=numbers
    )


def hand_written_script(path: Path) -> None:
    raw = pd.read_csv(path)
    y = raw.pop("y")
    X, held = hand_written_steps().fit_transform(raw), len(raw) // 4
    forest = ensemble.RandomForestRegressor(max_features=1 / 3, min_samples_leaf=5, n_jobs=2).fit(X[held:], y[held:])
    importance = inspection.permutation_importance(forest, X[:held], y[:held]).importances_mean
    pd.DataFrame(X[:, importance > 0.001]).to_csv(path.with_name("script.csv"))


@workload
def prep() -> Race:
    def finds_the_signal(*_: object) -> None:
        report = Path(folder, "report.json").read_text()
        kept = {column["name"] for column in json.loads(report)["columns"] if column["kept"]}
        assert kept >= {"x0", "x1", "x2", "x3", "x4", "district"}
        assert len(kept) < 12

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.csv")
        mixed(20_000).to_csv(path, index=False)
        return race(
            lambda: run_tamis("prep", path, "--target", "y", "-o", folder),
            {"pandas and scikit-learn": lambda: hand_written_script(path)},
            finds_the_signal,
        )


@workload
def memory() -> Race:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.csv")
        pl.from_pandas(mixed(1_000_000, 46)).write_csv(path)
        seconds, peak = timed(lambda: run_tamis("prep", path, "--target", "y", "-o", folder))
    return Race(seconds, {}, [f"peak {peak:.0f} MB, {peak * 2**20 / 4e8:.2f}x the table as doubles"])


@workload
def read() -> Race:
    """Tamis's time is that of reading and typing alone, as the peers' is."""
    rows, rng = 1_560_000, np.random.default_rng(0)
    columns = {f"real{j}": rng.lognormal(5, 1, rows).round(4) for j in range(8)}
    columns |= {f"count{j}": rng.integers(0, 100_000, rows) for j in range(5)}
    columns |= {name: rng.choice([f"{name}{level}" for level in range(20)], rows) for name in CATEGORIES}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.csv")
        pl.DataFrame(columns).write_csv(path)
        seconds, rows_read = subprocess.check_output(["bench_read", path]).split()
        assert int(rows_read) == rows
        peers = {"Polars": timed(lambda: pl.read_csv(path))[0], "pandas": timed(lambda: pd.read_csv(path))[0]}
        return Race(float(seconds), peers, [f"{path.stat().st_size / 1e6:.0f} MB"])
