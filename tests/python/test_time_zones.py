"""Recipes applied to times that have a zone where the training rows had none, and the reverse."""

import json
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import tamis

DAYS = [{"name": "dates", "parts": ["days"]}]
ZONES = {name: ZoneInfo(name) for name in ("America/New_York", "Asia/Shanghai", "Australia/Lord_Howe", "Europe/London")}
ZONES |= {"UTC": UTC, "GMT-03:30": timezone(-timedelta(hours=3.5)), "+08:00": timezone(timedelta(hours=8))}


def days_of(times):
    return [(time.replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1) for time in times]


def write_int96(times, path):
    table = pa.table({"t": pa.array(times, pa.timestamp("us"))})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)


@pytest.mark.parametrize("name", ZONES)
def test_a_zone_turns_local_times_into_instants_and_back(name):
    every_half_hour = [datetime(2024, 1, 1) + timedelta(minutes=30 * i) for i in range(17_568)]
    scattered = [
        datetime(1960, 1, 1) + timedelta(hours=int(i)) for i in np.random.default_rng(0).integers(0, 10**6, 5000)
    ]
    times, zone = every_half_hour + scattered, ZONES[name]
    local = pd.DataFrame({"t": times})
    instants = local.assign(t=local["t"].dt.tz_localize("UTC"))
    for known, new, expected in (
        (instants, local, [time.replace(tzinfo=zone).astimezone(UTC) for time in times]),
        (local, instants, [time.replace(tzinfo=UTC).astimezone(zone) for time in times]),
    ):
        recipe = tamis.Recipe(DAYS).fit(known)
        for rows in (new, new.astype(str)):
            assert_allclose(recipe.transform(rows, time_zone=name)["t_days"], days_of(expected), rtol=0, atol=1e-9)
        with pytest.raises(ValueError, match="give time_zone="):
            recipe.transform(new)


def test_int96_is_utc_and_reaches_far_dates(shell):
    write_int96([datetime(2024, 1, 1, 8), datetime(9999, 12, 31), None, datetime(1, 1, 1)], shell.folder / "in.parquet")
    expected = ["t", "2024-01-01 08:00:00Z", "9999-12-31 00:00:00Z", "NA", "0001-01-01 00:00:00Z"]
    assert shell.run("convert", "in.parquet", "-o", "-").splitlines() == expected
    shell.run("convert", "in.parquet", "-o", "out.parquet")
    assert shell.run("convert", "out.parquet", "-o", "-").splitlines() == [line.rstrip("Z") for line in expected]


def test_apply_asks_for_the_zone_of_a_recipe_without_one(shell):
    tamis.Recipe(DAYS).fit(pd.DataFrame({"t": ["1970-01-02 06:00", "1970-01-03 07:00"]})).save(shell.folder / "r.json")
    write_int96([datetime(1970, 1, 2, 4)], shell.folder / "in.parquet")
    command = ["apply", "r.json", "in.parquet", "-o", "-"]
    assert "--time-zone" in shell.refusal(*command)
    assert shell.run(*command, "--time-zone", "Asia/Shanghai") == "t_days\n1.5\n"
    assert "no time zone" in shell.refusal(*command, "--time-zone", "Mars/Olympus", status=2)


def test_a_recipe_of_format_1_still_reads_its_int96(shell):
    column = {"name": "t", "kind": "date", "clock": "local", "nanoseconds": True, "needed": True}
    step = {"step": "dates", "options": {}, "columns": [{"name": "t", "outputs": [{"name": "h", "part": "hour"}]}]}
    recipe = {
        "format_version": 1,
        "target": None,
        "missing": [],
        "columns": [column],
        "steps": [step],
        "outputs": ["h"],
    }
    write_int96([datetime(2024, 5, 1, 17, 30)], shell.folder / "in.parquet")
    assert shell.run("apply", shell.save(json.dumps(recipe), "r.json"), "in.parquet", "-o", "-") == "h\n17.5\n"


LOCAL_HOURS = [{"name": "dates", "parts": ["hour"]}]


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "Europe/Berlin"])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_time_with_an_offset_gives_its_local_hour(zone, as_text):
    times = pd.Series(pd.date_range("2024-03-25", periods=60, freq="5h", tz=zone))
    frame = pd.DataFrame({"at": times.astype(str) if as_text else times})
    recipe = tamis.Recipe(LOCAL_HOURS)
    assert recipe.fit_transform(frame)["at_hour"].tolist() == times.dt.hour.tolist()
    in_utc = pd.DataFrame({"at": times.dt.tz_convert("UTC")})
    if as_text and zone == "Europe/Berlin":  # Two offsets do not name a zone.
        with pytest.raises(ValueError, match="time_zone"):
            recipe.transform(in_utc)
        assert recipe.transform(in_utc, time_zone=zone)["at_hour"].tolist() == times.dt.hour.tolist()
    else:
        assert recipe.transform(in_utc)["at_hour"].tolist() == times.dt.hour.tolist()


def test_a_formula_subtracts_instants_whatever_their_offsets():
    frame = pd.DataFrame({"left": ["2024-01-01T10:00+08:00"], "landed": ["2024-01-01T10:00-05:00"]})
    plan = [{"name": "derive", "formulas": ['hours = 24 * (landed - "left")']}, *LOCAL_HOURS]
    assert tamis.Recipe(plan).fit_transform(frame)["hours"][0] == pytest.approx(13)
