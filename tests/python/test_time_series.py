"""Tables with a time. The rows are made up."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tamis

PLAIN = ("--scale", "none", "--select", "none", "--outliers", "keep")


@pytest.fixture
def hourly():
    """Newest first, with the date and the hour in two columns."""
    rng = np.random.default_rng(0)
    when = pd.date_range("2024-03-01", periods=200, freq="h")
    x = pd.Series(rng.normal(size=200).cumsum(), when)
    frame = pd.DataFrame(
        {"day": when.strftime("%Y-%m-%d"), "hour": when.strftime("%H:%M"), "x": x, "y": rng.normal(size=200)}
    )
    frame.iloc[rng.choice(np.arange(1, 199), 50, replace=False), 2] = np.nan
    return frame[::-1]


@pytest.mark.parametrize("method", ["previous", "linear"])
def test_a_time_of_day_orders_the_rows_of_a_date(shell, hourly, method):
    forwards = hourly["x"][::-1]
    expected = (forwards.ffill() if method == "previous" else forwards.interpolate("time"))[::-1]
    shell.run("prep", shell.save(hourly), "-t", "y", "--time", "day", "--fill", method, *PLAIN, "-o", "a")
    shell.run("prep", "in.csv", "--plan", "a/plan.toml", "-o", "b")
    shell.run("apply", "a/recipe.json", "in.csv", "-o", "new.csv")
    for name in ("a/prepared.csv", "b/prepared.csv", "new.csv"):
        assert_allclose(shell.table(name)["x"], expected)
    assert_allclose(tamis.Interpolator("day", method, time_of_day="hour").fit_transform(hourly)["x"], expected)


def test_a_time_of_day_alone_is_refused_beside_dates(shell, hourly):
    assert "--time day" in shell.refusal("prep", shell.save(hourly), "-t", "y", "--time", "hour")


def test_the_time_can_be_passed_through(shell, hourly):
    shell.run("prep", shell.save(hourly), "-t", "y", "--time", "day", "--pass", "day", "--pass", "hour", *PLAIN)
    shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "new.csv")
    for table in map(shell.table, ("prepared/prepared.csv", "new.csv")):
        assert list(pd.to_datetime(table["day"] + " " + table["hour"])) == list(hourly.index)
        assert_allclose(table["x"], hourly["x"].bfill())


def test_parts_may_store_times_in_different_units(shell):
    when = pd.date_range("2024", periods=6, freq="h")
    frame = pd.DataFrame({"when": when, "x": [0, 1, None, None, 4, 5]})
    shell.run("prep", shell.save(frame), "--time", "when", "--fill", "linear", *PLAIN)
    (shell.folder / "parts").mkdir()
    for part, unit in ((frame[:3], "ms"), (frame[3:], "ns")):
        part.astype({"when": f"datetime64[{unit}]"}).to_parquet(shell.folder / f"parts/{unit}.parquet")
    shell.run("apply", "prepared/recipe.json", "parts", "-o", "new.csv")
    assert_allclose(shell.table("new.csv")["x"], range(6))


def test_a_summary_needs_no_kept_column_of_the_table(shell):
    sold = np.cumsum(np.random.default_rng(0).normal(size=300))
    path = shell.save(pd.DataFrame({"day": pd.date_range("2023", periods=300), "sold": sold}))
    flags = ["--time", "day", "--horizon", 1, "--select", "lasso", "--count", 1]
    assert "sold_lag1d" in shell.run("prep", path, "-t", "sold", *flags)
