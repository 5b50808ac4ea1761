"""What a forecast may know of a row, and what it is compared with. The rows are made up."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score

import tamis

pytestmark = pytest.mark.filterwarnings("ignore::tamis.DataWarning")

FORECAST = {"time": "day", "group": "shop", "horizon": 1, "select": "none", "construct": "none"}


@pytest.fixture
def sales(rng):
    shops, days = 40, 60
    frame = pd.DataFrame({"day": pd.date_range("2024", periods=days).repeat(shops)})
    frame["shop"] = np.tile([f"shop {k}" for k in range(shops)], days)
    frame["floor"] = np.tile(rng.normal(size=shops), days)
    frame["fair"] = rng.integers(0, 5, len(frame))
    frame[["visitors", "heat", "price", "noise"]] = rng.normal(size=(len(frame), 4))
    effects = frame[["floor", "fair", "visitors", "price"]].sum(axis=1) + frame["heat"] ** 2
    return frame.assign(sold=effects + frame["visitors"].shift(shops).fillna(0) + rng.normal(size=len(frame)))


@pytest.mark.parametrize("has_classes", [False, True])
def test_only_what_is_measured_with_the_target_goes(sales, has_classes):
    if has_classes:
        sales["sold"] = np.where(sales["sold"] > sales["sold"].median(), "much", "little")
    columns = set(tamis.prepare(sales, "sold", **FORECAST).table)
    assert columns & {"floor", "fair", "visitors", "heat", "price", "noise"} == {"floor", "fair", "price", "noise"}
    assert "visitors_lag1d" in columns


def test_a_column_that_is_known_can_be_kept(sales):
    summary = " ".join(str(tamis.prepare(sales, "sold", **FORECAST).report).split())
    assert "known in advance; only derived columns stay: visitors" in summary
    assert "visitors" in tamis.prepare(sales, "sold", keep=["visitors"], **FORECAST).table


def test_without_a_horizon_every_column_is_known(sales):
    assert {"visitors", "heat"} <= set(tamis.prepare(sales, "sold", time="day", select="none").table)


def test_new_rows_need_only_what_is_known(sales):
    past, upcoming = sales[:-40], sales[-40:].drop(columns=["sold", "visitors", "heat"])
    recipe = tamis.prepare(past, "sold", scale="none", outliers="keep", **FORECAST).recipe
    assert_allclose(recipe.transform(upcoming, history=past)["visitors_lag1d"], past["visitors"][-40:])
    assert_allclose(
        recipe.transform(upcoming.iloc[0].to_dict(), history=past)["visitors_lag1d"], past["visitors"].iloc[-40]
    )
    with pytest.raises(ValueError, match='needs the column "visitors"'):
        recipe.transform(upcoming, history=past.drop(columns="visitors"))
    with pytest.raises(ValueError, match='needs the column "price"'):
        recipe.transform(upcoming.drop(columns="price"), history=past)


def test_rows_of_the_history_get_their_readings_from_it(shell, sales):
    shell.run("prep", shell.save(sales), "-t", "sold", "--time", "day", "--group", "shop", "--horizon", "1")
    again = shell.save(sales[-200:].drop(columns=["sold", "visitors", "heat"]), "again.csv")
    shell.run("apply", "prepared/recipe.json", again, "--history", "in.csv", "-o", "new.csv")
    shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "all.csv")
    found = shell.table("new.csv")
    assert "visitors_lag1d" in found
    assert_allclose(found, shell.table("all.csv")[list(found)][-200:])


def test_the_naive_forecast_of_a_random_walk_is_the_last_value(rng):
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=1500), "level": rng.normal(size=1500).cumsum()})
    report = tamis.prepare(frame, "level", time="day", horizon=1).report
    assert report.score["naive"]["column"] == "level_lag1d"
    assert "naive forecast" in str(report)


def test_a_naive_forecast_is_scored_as_it_stands(rng):
    week = np.tile(rng.normal(0, 2, 7), 400)
    frame = pd.DataFrame({"day": pd.date_range("2015", periods=2800), "sold": week + rng.normal(size=2800)})
    score = tamis.prepare(frame, "sold", time="day", horizon=7).report.score
    lag = int(score["naive"]["column"].removeprefix("sold_lag").removesuffix("d"))
    expected = r2_score(frame["sold"][1400:], frame["sold"].shift(lag)[1400:])
    assert score["naive"]["score"] == pytest.approx(expected, abs=0.04)
    assert score["selected"] > score["naive"]["score"]


def one_series(rng, days=730):
    return pd.DataFrame({"day": pd.date_range("2022", periods=days), "visitors": rng.normal(500, 30, days)})


def test_peak_days_do_not_hide_a_reading(rng):
    frame = one_series(rng)
    frame.loc[[400, 600], "visitors"] *= 4
    frame["sold"] = frame["visitors"] / 5 + rng.normal(0, 3, len(frame))
    assert "visitors" not in tamis.prepare(frame, "sold", time="day", horizon=1, select="none").table


def test_unequal_series_do_not_hide_a_reading(rng):
    frame = pd.concat([one_series(rng, 120).assign(shop=f"shop {k}", sold=300 * rng.normal()) for k in range(40)])
    frame["sold"] += frame["visitors"] / 5 + rng.normal(0, 2, len(frame))
    assert "visitors" not in tamis.prepare(frame, "sold", **FORECAST).table


def test_the_calendar_is_known(rng):
    frame = one_series(rng).assign(d=lambda own: own["day"].dt.day)
    frame["sold"] = frame["d"] + rng.normal(size=len(frame))
    result = tamis.prepare(frame, "sold", time="day", horizon=14, select="none")
    assert "d" in result.table
    assert "known in advance" not in str(result.report)


def test_what_may_be_a_plan_stays_with_a_warning(sales):
    findings = tamis.prepare(sales.assign(sold=sales["sold"] + sales["price"]), "sold", **FORECAST).report.to_dict()
    topics = {own["column"]: own["topic"] for own in findings["findings"] if "known in advance" in own["text"]}
    assert topics == {"visitors": "leak", "heat": "leak", "price": "warning", "fair": "warning"}


@pytest.mark.parametrize("restarts", [False, True])
def test_a_running_total_of_the_target_goes(sales, restarts):
    sales["sold"] += 20
    sales["so_far"] = sales.groupby(["shop", sales["day"].dt.month * restarts])["sold"].cumsum()
    assert "so_far" not in tamis.prepare(sales, "sold", **FORECAST).table


def test_it_lists_what_rows_to_forecast_must_bring(sales):
    summary = " ".join(str(tamis.prepare(sales, "sold", **FORECAST).report).split())
    assert "must bring floor, fair, price, noise." in summary


def test_parts_of_the_time_go_unless_the_time_is_passed(rng):
    frame = one_series(rng, 300).drop(columns="visitors").assign(sold=rng.normal(size=300).cumsum())
    frame = frame.assign(
        m=frame["day"].dt.month, d=frame["day"].dt.day, w=frame["day"].dt.weekday, n=np.arange(300) / 2
    )
    options = {"time": "day", "horizon": 1, "select": "none", "construct": "none"}
    sources = {name.split("_")[0] for name in tamis.prepare(frame, "sold", **options).table}
    assert sources == {"day", "sold"}
    assert {"m", "d", "w", "n"} <= set(tamis.prepare(frame, "sold", passthrough="day", **options).table)
