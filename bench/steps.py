"""Cleaning a large array, and preparing one row."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from numpy.testing import assert_allclose

import tamis
from commands import hand_written_steps
from harness import Race, race, workload
from tables import Array, mixed, punch


def clean_by_numpy(X: Array) -> Array:
    result = np.empty_like(X)
    for j in range(X.shape[1]):
        column, known = result[:, j], ~np.isnan(X[:, j])
        first, median, third = np.percentile(X[known, j], [25, 50, 75])
        np.clip(X[:, j], first - 1.5 * (third - first), third + 1.5 * (third - first), out=column)
        np.copyto(column, median, where=~known)
        column -= column.mean()
        column /= np.sqrt(column @ column / len(column))
    return result


def clean_by_polars(frame: pl.DataFrame) -> pl.DataFrame:
    each = pl.all()
    first, third = each.quantile(0.25, "linear"), each.quantile(0.75, "linear")
    filled = each.clip(first - 1.5 * (third - first), third + 1.5 * (third - first)).fill_null(each.median())
    return frame.lazy().select(filled).select((each - each.mean()) / each.std(0)).collect()


@workload
def clean() -> Race:
    X = np.asfortranarray(punch(np.random.default_rng(0).lognormal(size=(2_000_000, 20))))
    frame = pl.DataFrame(X).fill_nan(None)
    plan = [tamis.OutlierClipper(), tamis.SimpleImputer(strategy="median"), tamis.StandardScaler()]
    peers = {
        "NumPy": lambda: clean_by_numpy(X),
        "Polars": lambda: clean_by_polars(frame),
        "a plain copy": lambda: X.copy("F"),
    }
    return race(lambda: tamis.Recipe(plan).fit_transform(X), peers, lambda a, b: assert_allclose(a, b, atol=1e-9))


@workload
def one_row() -> Race:
    """Times are for 200 rows, one after another."""
    frame = mixed(2000)
    y = frame.pop("y")
    rows = [frame[i : i + 1] for i in range(200)]
    recipe, peer = tamis.Recipe(select="none").fit(frame, y), hand_written_steps().fit(frame)
    outcome = race(
        lambda: [recipe.transform(row) for row in rows],
        {"scikit-learn": lambda: [peer.transform(row) for row in rows]},
        lambda ours, theirs: assert_allclose(ours[7][["x0", "x29"]], theirs[7][:, [18, -1]]),
    )
    with tempfile.TemporaryDirectory() as folder:
        recipe.save(Path(folder, "recipe.json"))
        seconds = float(subprocess.check_output(["bench_one_row", Path(folder, "recipe.json")]))
    outcome.notes.append(
        f"a row takes {outcome.ours / 200 * 1e6:.0f} µs from Python, and {seconds * 1e6:.1f} µs in C++"
    )
    return outcome
