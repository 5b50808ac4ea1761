"""Calls of the C++ library. Neither side's time has the start of a process."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from numpy.testing import assert_allclose
from sklearn import linear_model, tree

import tamis
from commands import hand_written_steps
from harness import Race, Work, output_of, scratch, timed, workload
from steps import CLEANING_PLAN, clean_by_numpy
from tables import CATEGORIES, Array, chained, friedman, mixed, punch, skewed


def race_library(words: list[object], peers: dict[str, Work]) -> Race:
    """Each peer gives the number that the program prints."""
    seconds, result = map(float, output_of("bench_library", *words).split())
    outcome = Race(seconds, {})
    for name, work in peers.items():
        outcome.peers[name], expected = timed(work)
        assert_allclose(result, expected, atol=1e-6)
    return outcome


def file_of(*parts: Array) -> Path:
    pl.DataFrame(np.column_stack(parts), orient="row", nan_to_null=True).write_parquet(scratch("in.parquet"))
    return scratch("in.parquet")


@workload("C++", small=1000, large=1_500_000)
def cpp_read(rows: int) -> Race:
    """Reading and typing a CSV file of 16 columns."""
    rng, path = np.random.default_rng(0), scratch("in.csv")
    columns = {f"real{j}": rng.lognormal(5, 1, rows).round(4) for j in range(8)}
    columns |= {f"count{j}": rng.integers(0, 100_000, rows) for j in range(5)}
    columns |= {name: rng.choice([f"{name}{level}" for level in range(20)], rows) for name in CATEGORIES}
    pl.DataFrame(columns).write_csv(path)
    return race_library(["read", path], {"Polars": lambda: len(pl.read_csv(path))})


@workload("C++", small=1)
def cpp_one_row(rows: int) -> Race:
    """A recipe on a row of 33 columns."""
    frame = mixed(2000)
    y = frame.pop("y")
    tamis.Recipe(select="none").fit(frame, y).save(scratch("recipe.json"))
    peer = hand_written_steps().fit(frame)
    row = frame[:rows].assign(**{name: f"{name}1" if name in CATEGORIES else 0.5 for name in frame})
    outcome = race_library(["row", scratch("recipe.json")], {})
    return Race(outcome.ours, {"scikit-learn": timed(lambda: peer.transform(row))[0]})


@workload("C++", small=1)
def cpp_made_row(rows: int) -> Race:
    """A recipe on a row of 33 columns, with twenty formulas, which the peer has as code."""
    frame = mixed(2000).drop(columns="y")
    numbers = [name for name in frame if name not in CATEGORIES]
    pairs = {f"made{i}": pair for i, pair in enumerate(itertools.pairwise(numbers[:21]))}
    formulas = [f"{name} = ln(1 + abs({a})) / (1 + {b} * {b})" for name, (a, b) in pairs.items()]
    tamis.Recipe(derive=formulas).fit(frame).save(scratch("recipe.json"))

    def with_made(table: pd.DataFrame) -> pd.DataFrame:
        cells = dict(zip(numbers, table[numbers].to_numpy().T, strict=True))
        made = {name: np.log1p(np.abs(cells[a])) / (1 + cells[b] ** 2) for name, (a, b) in pairs.items()}
        return pd.concat([table, pd.DataFrame(made)], axis=1)

    peer = hand_written_steps().fit(with_made(frame))
    outcome = race_library(["row", scratch("recipe.json")], {})
    return Race(outcome.ours, {"scikit-learn": timed(lambda: peer.transform(with_made(frame[:rows])))[0]})


@workload("C++", small=1000, large=2_000_000)
def cpp_clean(rows: int) -> Race:
    """Clipping, filling and scaling 20 columns."""
    X = np.asfortranarray(punch(skewed(rows, 20)))
    scratch("plan.toml").write_text(CLEANING_PLAN)
    return race_library(["clean", file_of(X), scratch("plan.toml")], {"NumPy": lambda: clean_by_numpy(X)[0, 0]})


@workload("C++", small=1000, large=100_000)
def cpp_pearson(rows: int) -> Race:
    """A matrix of 200 columns without gaps."""
    X, y = chained(rows, 200)
    X = np.asfortranarray(X)
    return race_library(["pearson", file_of(X, y)], {"NumPy": lambda: np.corrcoef(X.T)[0, 1]})


@workload("C++", small=1000, large=100_000)
def cpp_ridge(rows: int) -> Race:
    """Three penalties by leave-one-out, on 100 columns."""
    X, y = chained(rows, 100)
    return race_library(["ridge", file_of(X, y)], {"scikit-learn": lambda: linear_model.RidgeCV().fit(X, y).coef_[0]})


@workload("C++", small=1000, large=50_000)
def cpp_tree(rows: int) -> Race:
    """A whole tree on 20 columns."""
    X, y = friedman(rows, 20)
    peers = {"scikit-learn": lambda: tree.DecisionTreeRegressor().fit(X, y).tree_.threshold[0]}
    return race_library(["tree", file_of(X, y)], peers)
