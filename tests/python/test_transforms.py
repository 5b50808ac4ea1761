"""Curves, scorecards, parts of dates and regression, each against an independent answer on made-up rows."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import preprocessing

import tamis


def skewed(rng, rows):
    X = np.c_[rng.lognormal(size=rows) - 1, -rng.gamma(2, 50, rows), rng.poisson(2, rows), rng.beta(2, 5, rows)]
    return np.where(rng.random(X.shape) < 0.05, np.nan, X)


@pytest.mark.parametrize("rows", [50, 40_000])
def test_powers_are_the_likeliest(rng, rows):
    X = skewed(rng, rows)
    ours, theirs = tamis.PowerTransformer().fit(X), preprocessing.PowerTransformer().fit(X)
    assert_allclose(ours.lambdas_, theirs.lambdas_, atol=2e-5)
    assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-4)
    assert_allclose(ours.inverse_transform(ours.transform(X)), X, atol=1e-9)


def test_a_power_keeps_values_far_from_zero_apart(rng):
    years = 2000 + rng.exponential(3, (500, 1))
    made = tamis.PowerTransformer().fit_transform(years)
    assert_array_equal(stats.rankdata(made), stats.rankdata(years))
    assert made.std() == pytest.approx(1)


@pytest.mark.parametrize("distribution", ["uniform", "normal"])
def test_quantile_levels_are_those_of_scikit_learn(rng, distribution):
    X, new, options = (
        skewed(rng, 3000),
        skewed(rng, 500) * 1.5,
        {"n_quantiles": 200, "output_distribution": distribution},
    )
    ours, theirs = tamis.QuantileTransformer(**options).fit(X), preprocessing.QuantileTransformer(**options).fit(X)
    assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-8)
    assert_allclose(
        ours.inverse_transform(ours.transform(new)), theirs.inverse_transform(theirs.transform(new)), atol=1e-6
    )


def test_parts_of_dates(rng):
    times = pd.Series(pd.Timestamp("1960-01-01") + pd.to_timedelta(rng.integers(0, 2_500_000_000, 5000), "s"))
    turn, hours = 2 * np.pi, (times - times.dt.normalize()).dt.total_seconds() / 3600
    parts = {
        "week": times.dt.isocalendar().week,
        "day_of_year": times.dt.dayofyear,
        "minute": times.dt.minute,
        "month_sin": np.sin(turn * (times.dt.month - 1) / 12),
        "weekday_cos": np.cos(turn * times.dt.weekday / 7),
        "day_of_year_sin": np.sin(turn * (times.dt.dayofyear - 1) / (365 + times.dt.is_leap_year)),
        "hour_cos": np.cos(turn * hours / 24),
    }
    made = tamis.Recipe([{"name": "dates", "parts": list(parts)}]).fit_transform(times.to_frame("at"))
    assert_allclose(made, pd.DataFrame(parts).astype(float), atol=1e-12)


def evidence(bins, bad):
    shares = pd.crosstab(bins, bad, normalize="columns")
    woe = np.log(shares[1] / shares[0])
    return woe, ((shares[1] - shares[0]) * woe).sum()


def test_monotone_bins_are_the_best_of_all(rng):
    x = rng.integers(0, 8, 3000)
    bad = (rng.random(3000) < np.array([0.5, 0.3, 0.4, 0.2, 0.25, 0.1, 0.3, 0.05])[x]).astype(int)
    trials = [evidence(np.digitize(x, cuts), bad) for n in (1, 2, 3) for cuts in combinations(range(1, 8), n)]
    made = tamis.Recipe([{"name": "bin", "method": "monotone", "bins": 4}]).fit_transform(x[:, None], bad)
    best = max(value for woe, value in trials if woe.is_monotonic_decreasing)
    assert evidence(made[:, 0], bad)[1] == pytest.approx(best)


def test_gaps_and_special_codes_get_their_own_evidence(rng, shell):
    debt = rng.choice([np.nan, -1, 1, 2], 20_000)
    bad = (rng.random(20_000) < np.select([debt == -1, debt == 1, debt == 2], [0.6, 0.1, 0.3], 0.45)).astype(int)
    plan = [
        {"name": "bin", "method": "monotone", "special": [-1]},
        {"name": "encode", "method": "woe", "columns": ["debt"]},
    ]
    rows = pd.DataFrame({"debt": debt})
    woe, value = evidence(np.nan_to_num(debt), bad)
    assert_allclose(tamis.Recipe(plan).fit(rows, bad).transform(rows)["debt"], woe[np.nan_to_num(debt)], atol=2e-3)
    ranked = shell.json("rank", shell.save(rows.assign(bad=bad)), "--target", "bad", "--method", "iv")
    assert ranked[0]["score"] == pytest.approx(value)


def test_evidence_for_training_rows_holds_nothing_of_their_own_target(rng):
    rows, bad = pd.DataFrame({"shop": [f"s{k}" for k in rng.integers(0, 1000, 4000)]}), rng.integers(0, 2, 4000)
    made = tamis.Recipe([{"name": "encode", "method": "woe"}]).fit_transform(rows, bad)
    assert abs(np.corrcoef(made["shop"], bad)[0, 1]) < 0.06


def test_counts_of_levels():
    recipe = tamis.Recipe([{"name": "encode", "method": "count"}]).fit(pd.DataFrame({"x": list("aaabbc")}))
    assert recipe.transform(pd.DataFrame({"x": list("abcd")}))["x_count"].tolist() == [3, 2, 1, 1]


def test_regression_fills_as_least_squares_does(rng):
    frame = pd.DataFrame(rng.normal(size=(3000, 2)), columns=["a", "b"])
    frame["c"] = 100 + 3 * frame["a"] - 2 * frame["b"] + rng.normal(size=3000)
    gaps, design = frame["a"] > 1, np.c_[np.ones(3000), frame[["a", "b"]]]
    expected = design @ np.linalg.lstsq(design[~gaps], frame["c"][~gaps])[0]
    plan = [{"name": "fill", "method": "regression", "indicator": True}]
    made = tamis.Recipe(plan).fit_transform(frame.assign(c=frame["c"].mask(gaps)))
    assert_allclose(made["c"], frame["c"].where(~gaps, expected), atol=0.02)
    assert_array_equal(made["c_missing"], gaps)


def test_the_report_has_each_columns_table_of_bins(rng):
    debt = np.where(rng.random(5000) < 0.1, rng.choice([-1, np.nan], 5000), rng.uniform(0, 9, 5000))
    frame = pd.DataFrame({"debt": debt, "bad": rng.random(5000) < 0.1 + np.nan_to_num(debt).clip(0) / 20})
    result = tamis.prepare(frame, "bad", plan=[{"name": "bin", "method": "monotone", "special": [-1]}])
    bins = pd.DataFrame(result.report.columns[0]["bins"])
    counts = pd.crosstab(result.table["debt"].fillna(99), frame["bad"])
    shares = counts / counts.sum()
    assert bins["bin"].tolist()[-2:] == ["the code -1", "a gap"]
    assert_array_equal(bins["rows"], counts.sum(axis=1))
    assert_allclose(bins["woe"], np.log(shares[True] / shares[False]))
    assert_allclose(bins["iv"], (shares[True] - shares[False]) * np.log(shares[True] / shares[False]))
