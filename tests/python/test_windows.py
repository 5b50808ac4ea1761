"""Lags and windows, against a loop over made-up rows."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tamis

STATISTICS = {
    "mean": pd.Series.mean,
    "sd": pd.Series.std,
    "min": pd.Series.min,
    "max": pd.Series.max,
    "sum": lambda values: values.sum(min_count=1),
    "count": pd.Series.count,
}
PLAN = 'target = "sold"\n[[step]]\nname = "window"\ntime = "day"\ngroup = "shop"\n'
FORECAST = "--target", "sold", "--time", "day", "--group", "shop", "--horizon"


def readings(seed, rows=150):
    """With equal times, absent days, gaps in every column, and no order."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"shop": rng.choice(["a", "b", None], rows), "x": rng.normal(1e6, 1, rows)})
    frame["day"] = pd.Timestamp("2023-11-20") + pd.to_timedelta(rng.integers(0, 90, rows), "D")
    return frame.mask((rng.random(frame.shape) < 0.1) & (frame.columns != "shop"))


def sales(days=300, shops=4, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"shop": np.tile([f"s{k}" for k in range(shops)], days)})
    frame["day"] = np.repeat(pd.date_range("2022-01-03", periods=days), shops)
    weekly = rng.normal(0, 8, (7, shops))[np.arange(days) % 7]
    frame["sold"] = (100 + weekly + rng.normal(size=(days, shops)).cumsum(axis=0)).ravel().round(2)
    return frame.assign(price=rng.uniform(1, 2, len(frame)).round(2))


def window(frame, **options):
    step = {"name": "window", "columns": ["x"], "time": "day", "group": "shop"} | options
    return tamis.Recipe([step]).fit_transform(frame)


def key_of(days, offset):
    """Each day as a number in the offset's unit, and the offset's amount."""
    if isinstance(offset, int):
        return days.rank(method="dense"), offset
    if offset.endswith("mo"):
        return 12 * days.dt.year + days.dt.month, int(offset[:-2])
    return (days - pd.Timestamp(0)).dt.days, int(offset[:-1])


def expected_cells(frame, row, horizon, offset, is_lag):
    own = frame[(frame["shop"].fillna("") == frame["shop"].fillna("")[row]) & frame["day"].notna()]
    (lead_keys, lead), (keys, amount) = key_of(own["day"], horizon), key_of(own["day"], offset)
    known = lead_keys <= lead_keys[row] - lead
    if horizon == "1mo":
        day = own["day"].dt.day.mask(own["day"] == own["day"].groupby(lead_keys).transform("min"), 1)
        known &= (lead_keys < lead_keys[row] - lead) | (day <= day[row])
    if is_lag:
        return own["x"][known & (keys == keys[row] - amount)]
    if isinstance(offset, int):
        return own["x"][known & (keys > keys[known].max() - amount)]
    same_unit = isinstance(horizon, str) and horizon[-1] == offset[-1]
    return own["x"][known & (keys >= (keys[row] - lead + 1 if same_unit else keys[~known].min()) - amount)]


@pytest.mark.parametrize("horizon", [1, 3, "2d", "1mo"])
@pytest.mark.parametrize("offset", [4, "7d", "2mo"])
def test_each_row_gets_what_a_loop_finds(horizon, offset):
    frame = readings(len(f"{horizon}{offset}"))
    made = window(frame, lags=[offset], sizes=[offset], statistics=list(STATISTICS), horizon=horizon)
    assert made.iloc[:, 3:][frame["day"].isna()].isna().all(axis=None)
    for row in frame.index[frame["day"].notna()]:
        cells = expected_cells(frame, row, horizon, offset, False)
        expected = [expected_cells(frame, row, horizon, offset, True).mean(), *(f(cells) for f in STATISTICS.values())]
        assert_allclose(made.iloc[row, 3:].astype(float), expected, rtol=1e-8)


def test_durations_mean_what_they_mean_in_pandas():
    frame = readings(0).dropna(subset="day").drop_duplicates("day").sort_values("day")
    made = window(frame, group=None, lags=[1, "7d"], sizes=["10d"])
    series = frame.set_index("day")["x"]
    assert_array_equal(made["x_lag1"], series.shift(1))
    assert_array_equal(made["x_lag7d"], series.shift(7, "D").reindex(series.index))
    assert_allclose(made["x_mean10d"], series.rolling("10D", closed="left").mean(), rtol=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_nothing_from_its_own_time_or_later_reaches_a_row(seed):
    frame = readings(seed)
    options = {"lags": [1, "3d", "1mo"], "sizes": [5, "9d", "1mo"], "statistics": list(STATISTICS)}
    today = frame["day"].quantile(0.6).floor("D")
    changed = frame.assign(x=frame["x"].mask(frame["day"] >= today, 1e300))
    before, after = (window(own, **options).iloc[:, 3:][frame["day"] <= today] for own in (frame, changed))
    assert_array_equal(before, after)


def test_a_huge_value_leaves_no_trace():
    made = window(
        pd.DataFrame({"x": [1e200, 1, 2, 3, 4.0]}), time=None, group=None, sizes=[2], statistics=["sum", "sd"]
    )
    assert made["x_sum2"].tolist()[3:] == [3, 5]
    assert_allclose(made["x_sd2"][3:], 0.5**0.5)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lags": [1], "horizon": 7}, "within the horizon"),
        ({"lags": [0]}, "neither a number of rows nor a duration"),
        ({"sizes": ["7 moons"]}, "7 moons"),
        ({"lags": ["1d", "24h"]}, "1d twice"),
        ({"lags": ["1d"], "time": None}, "needs a column of dates"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        window(readings(0), **options)


def test_rows_without_a_target_still_count_as_periods(shell):
    frame = sales(30)
    frame.loc[40:47, "sold"] = np.nan
    plan = PLAN + 'columns = ["sold", "price"]\nlags = [3]'
    shell.run("prep", shell.save(frame), "--plan", shell.save(plan, "own.toml"), "-o", "out")
    expected = frame.groupby("shop")[["sold", "price"]].shift(3)[frame["sold"].notna()]
    assert_array_equal(shell.table("out/prepared.csv")[["sold_lag3", "price_lag3"]], expected)


def test_a_forecast_finds_the_season_and_respects_its_horizon(shell):
    frame = sales().sample(frac=1, random_state=0)
    report = shell.json("prep", shell.save(frame), *FORECAST, 3, "--select", "none", "-o", "out")
    assert report["score"]["selected"] > 0.85
    step = json.loads((shell.folder / "out/recipe.json").read_text())["steps"][0]
    lags = {int(entry["lag"][:-1]) for entry in step["columns"] if "lag" in entry}
    assert step["horizon"] == "3d"
    assert min(lags) == 3
    assert {7, 14} <= lags


def test_the_score_of_a_sampled_table_sees_every_rows_past():
    frame = sales(days=400, shops=200)
    assert tamis.prepare(frame, "sold", time="day", group="shop", horizon=1).report.score["selected"] > 0.97


def test_the_past_of_other_columns_is_kept_only_where_it_pays():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"hour": np.arange(3000), "heat": rng.normal(size=3000), "noise": rng.normal(size=3000)})
    y = frame["heat"].shift(1).rolling(7).mean().fillna(0) + rng.normal(0, 0.1, 3000)
    names = set(tamis.Recipe(time="hour", horizon=1, select="none").fit(frame, y).get_feature_names_out())
    assert "heat_mean7" in names
    assert not any(name.startswith("noise_") for name in names)


@pytest.mark.parametrize("fill", ["next", "nearest", "linear"])
def test_a_gap_in_a_lag_is_not_filled_from_a_later_row(fill):
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=400)}).drop(range(0, 400, 20))
    y = pd.Series(np.random.default_rng(0).normal(size=380), frame.index, name="y")
    made = tamis.Recipe(time="day", horizon=1, fill=fill, scale="none", select="none").fit_transform(frame, y)
    assert made["y_lag1d"][frame.index % 20 == 1].nunique() == 1


def test_a_season_may_be_longer_than_the_sample():
    frame = pd.DataFrame({"at": pd.date_range("2020-01-01", periods=30_000, freq="h")})
    y = pd.Series(np.random.default_rng(0).normal(size=30_000), name="y")
    assert "y_lag364d" in tamis.Recipe(time="at", horizon=1, select="none").fit(frame, y).get_feature_names_out()


def test_days_stay_days_when_the_clocks_change():
    frame = pd.DataFrame({"day": pd.date_range("2023-03-20", periods=300, tz="Europe/Berlin"), "x": np.arange(300.0)})
    made = window(frame, group=None, lags=["14d"], sizes=["2d"], horizon="1d")
    assert_array_equal(made["x_lag14d"], frame["x"].shift(14))
    assert_array_equal(made["x_mean2d"][2:], frame["x"][2:] - 1.5)


def test_rows_beyond_the_horizon_are_pointed_out():
    frame = sales(100)
    recipe = tamis.prepare(frame[:-40], "sold", time="day", group="shop", horizon=2).recipe
    with pytest.warns(tamis.DataWarning) as caught:
        recipe.transform(frame[-40:].drop(columns="sold"), frame[:-40])
    assert any("32 rows have no sold_lag2d" in str(warning.message) for warning in caught)


def test_months_of_any_length_are_one_step():
    frame = pd.DataFrame({"month": pd.date_range("2010-01-31", periods=90, freq="ME")})
    y = pd.Series(np.tile(np.arange(12.0), 8)[:90] + np.arange(90), name="y")
    recipe = tamis.Recipe(time="month", horizon=1, select="none", scale="none")
    assert_array_equal(recipe.fit_transform(frame, y)["y_lag12mo"][12:], y[:-12])


def test_history_lends_its_past_once():
    frame = sales(60)
    step = {"name": "window", "columns": ["sold"], "time": "day", "group": "shop", "sizes": [5], "statistics": ["sum"]}
    recipe = tamis.Recipe([step])
    whole = recipe.fit_transform(frame.drop(columns="sold"), frame["sold"])
    today = frame[-4:].drop(columns="sold")
    for history in (frame[:-4], frame.iloc[::-1, ::-1]):
        assert_allclose(recipe.transform(today, history)["sold_sum5"], whole["sold_sum5"][-4:])
    assert_allclose(recipe.transform(frame[-12:], frame)["sold_sum5"], whole["sold_sum5"][-12:])
    for rows in (today, frame[-4:], today.assign(sold=np.nan)):
        with pytest.raises(ValueError, match="history"):
            recipe.transform(rows)
    with pytest.raises(ValueError, match='the history needs the column "sold"'):
        recipe.transform(today, frame.drop(columns="sold"))
    with pytest.raises(ValueError, match="neither these rows nor their history"):
        recipe.transform(today.assign(shop="new"), frame)
    with pytest.warns(tamis.DataWarning, match="1 row has no earlier target"):
        recipe.transform(today.replace("s0", "new"), frame[:-4])


@pytest.mark.parametrize("lags", [[1, 20], [20, 1]])
def test_a_history_that_is_too_short_is_named(lags):
    frame = sales(60)
    recipe = tamis.Recipe([{"name": "window", "columns": ["sold"], "time": "day", "group": "shop", "lags": lags}])
    recipe.fit(frame.drop(columns="sold"), frame["sold"])
    with pytest.warns(tamis.DataWarning, match="4 rows have no sold_lag20. Give older rows in history"):
        recipe.transform(frame[-4:].drop(columns="sold"), frame[-40:-4])


def test_history_fills_gaps_from_neighbours_too():
    frame = pd.DataFrame({"t": [1, 2, 3], "x": [5, 7, np.nan]})
    recipe = tamis.Recipe([{"name": "fill", "method": "previous", "time": "t"}]).fit(frame)
    assert recipe.transform(frame[2:], history=frame[:2])["x"].tolist() == [7]
    with pytest.raises(ValueError, match="reads no earlier rows"):
        tamis.Recipe([{"name": "fill"}]).fit(frame).transform(frame, history=frame)


def test_a_table_that_is_read_in_passes_gets_the_same(shell):
    frame = sales(days=500, shops=900).sample(frac=1, random_state=0)
    for k in range(30):
        frame[f"pad{k}"] = frame["price"] + k
    frame.to_parquet(shell.folder / "in.parquet", row_group_size=20_000)
    shell.save(PLAN + 'columns = ["sold"]\nlags = [2]\nsizes = ["9d"]\nstatistics = ["max"]\n', "own.toml")
    said = shell.run("prep", "in.parquet", "--plan", "own.toml", "--memory", "256MB", "-o", "out")
    assert "read in passes" in said
    shell.run("apply", "out/recipe.json", "in.parquet", "--memory", "256MB", "-o", "again.parquet")
    groups = frame.sort_values("day").groupby("shop")["sold"]
    expected = pd.DataFrame({"lag": groups.shift(2), "max": groups.transform(lambda x: x.shift().rolling(9, 1).max())})
    for name in ("out/prepared.csv", "again.parquet"):
        assert_array_equal(shell.table(name)[["sold_lag2", "sold_max9d"]], expected.loc[frame.index])
