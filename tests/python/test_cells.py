"""Cells that hold more than a plain number or date. All are made up."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import tamis

X = np.random.default_rng(0).uniform(1, 9, 60).round(2)


def read(shell, cells, *flags):
    shell.save(pd.DataFrame({"site": "north", "v": cells}))
    shell.run("convert", "in.csv", "-o", "out.parquet", "--header-row", 1, "--first-row", 2, *flags)
    return shell.table("out.parquet")["v"]


def refusal(shell, cells, *flags):
    return shell.refusal("convert", shell.save(pd.DataFrame({"site": "north", "v": cells})), "-o", "out.csv", *flags)


def unscaled(frame, target=None, **flags):
    return tamis.prepare(frame, target, select="none", scale="none", outliers="keep", **flags)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["<0.01", "0.5", "≥ 9", "＜2"], [0.01, 0.5, 9, 2]),
        (["18", "45", "90+"], [18, 45, 90]),
        (["1,000+", "500+", "5,000,000+"], [1000, 500, 5e6]),
        (["2 years", "10+ years", "3 years"], [2, 10, 3]),
        (["3年", "10年以上", "1年以下"], [3, 10, 1]),
        (["44.6#", "41.5", "39.5*"], [44.6, 41.5, 39.5]),
        (["131.77(已退款5.00)", "12.5", "8.25（含运费）"], [131.77, 12.5, 8.25]),
        (["12.5 p", "11.5", "10.5", "9.5 be", ":"], [12.5, 11.5, 10.5, 9.5, np.nan]),
        (["80万", "1.2亿", "350万"], [80, 12_000, 350]),
        (["80万元", "5000元", "1.1万元"], [80, 0.5, 1.1]),
        (["2.3k", "950", "1.1M", "4k", "7k"], [2300, 950, 1_100_000, 4000, 7000]),
        (["2.3k", "1.1M", "4k", "7k"], [2.3, 1100, 4, 7]),
        (["1.5w", "10w+", "3w"], [1.5, 10, 3]),
        (["120(万)", "1.5(亿)", "80(万)"], [120, 15_000, 80]),
        (["8500", "312", "1.1万", "10万+"], [8500, 312, 11_000, 100_000]),
        (["$1.2M", "$500K", "$750K", "$950"], [1200, 500, 750, 0.95]),
        (["3.90(CN)", "12.5"], [3.9, 12.5]),
        (["₹1,000", "₹25,000"], [1000, 25_000]),
        (["007.5", "112.3", "012.5"], [7.5, 112.3, 12.5]),
        (["1.5", "2E10"], [1.5, 2e10]),
        (["26:40:00", "1:02:03", "0:59:30", "-0:00:01.5"], [96_000, 3723, 3570, -1.5]),
        (["1 days 02:00:00", "-1 days +23:00:00", "2 days, 0:00:01"], [93_600, -3600, 172_801]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_a_cell_keeps_its_number(shell, cells, values):
    assert read(shell, cells).astype(float).tolist() == pytest.approx(values, rel=0, abs=0, nan_ok=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K", "<=50K"],
        ["92#", "95#", "98#"],
        ["<5", "5-10", ">10"],
        ["011.40", "11.4"],
        ["038", "250.00", "008.45", "401.1"],
        ["2E10", "1234", "7E1"],
        ["33.9S", "12.5S"],
        ["100m", "5k", "400m", "10k"],
        ["3m", "2w", "6m"],
        ["512B", "4K", "1.5M"],
        ["12B", "14K", "3B"],
        ["5 (kg)", "500 (g)", "2 (kg)", "750 (g)"],
        ["12.5 cr", "8.25 dr", "3.5", "4.5"],
        ["120万", "280", "350万", "95"],
        ["25:21", "19:25", "26:24"],
    ],
    ids=lambda cells: cells[0],
)
def test_codes_and_names_stay_as_they_are(shell, cells):
    assert read(shell, cells).tolist() == cells


def test_a_price_that_has_its_unit_by_mistake_is_not_multiplied(shell):
    assert read(shell, [*range(80, 2000, 20), "350万"]).max() == 1980


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["8k-12k", "15-25k", "7k"], [10, 20, 7]),
        (["8千-1.2万", "2-3万", "1万至2万"], [1, 2.5, 1.5]),
        (["8000-1.2万", "2-3万"], [1, 2.5]),
        (["$10-20", "$5 to $6"], [15, 5.5]),
        (["10-20%", "5%"], [0.15, 0.05]),
        (["1.5", "2.25", "broken", "lost", "late"], [1.5, 2.25, np.nan, np.nan, np.nan]),
        (["02:10:00", "03:00:30"], [7800, 10_830]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_asking_for_numbers_takes_ranges_and_times(shell, cells, values):
    assert_allclose(read(shell, cells, "--type", "v=number").astype(float), values)


def test_the_parts_of_a_short_duration_are_asked_for(shell):
    assert "v=%M:%S" in refusal(shell, ["3:45", "61:10"], "--type", "v=number")
    assert read(shell, ["3:45", "61:10"], "--date-format", "v=%M:%S").tolist() == [225, 3670]
    assert read(shell, ["3:45", "61:10"], "--date-format", "v=%H:%M", "--type", "v=number").tolist() == [
        13_500,
        220_200,
    ]


def test_a_short_duration_is_asked_about_beside_long_ones_and_in_new_rows(shell):
    assert "v=%H:%M" in refusal(shell, ["26:40:00", "1:02:03", "8:30"])
    recipe = unscaled(pd.DataFrame({"v": [f"{20 + n}:10:00" for n in range(30)]})).recipe
    new = pd.DataFrame({"v": ["28:30"]})
    with pytest.raises(ValueError, match="minutes and seconds"):
        recipe.transform(new)
    assert recipe.transform(new, date_format={"v": "%H:%M"})["v"].tolist() == [102_600]
    assert recipe.transform(new, date_format={"v": "%M:%S"})["v"].tolist() == [1710]


def test_the_marks_of_a_leak_go_with_it():
    y = np.linspace(0, 9, 200)
    frame = pd.DataFrame({"a": np.resize(X, 200), "copy": [f"{v:.3f}*" if v > 6 else f"{v:.3f}" for v in y], "y": y})
    with pytest.warns(tamis.DataWarning, match="copy: a leak"):
        assert list(unscaled(frame, "y").table) == ["a", "y"]


def test_a_remark_that_gives_the_class_away_goes_and_its_number_stays():
    refunded = np.arange(60) % 3 == 0
    amounts = [f"{x}(已退款)" if r else f"{x}" for x, r in zip(X, refunded, strict=True)]
    with pytest.warns(tamis.DataWarning, match="amount_note"):
        result = unscaled(pd.DataFrame({"amount": amounts, "y": refunded}), "y")
    assert list(result.table) == ["amount", "y"]


def test_a_time_as_the_target_is_a_duration(shell):
    frame = pd.DataFrame({"age": X, "finish": [f"{2 + n % 3}:{n:02}:30" for n in range(60)]})
    shell.run("prep", shell.save(frame), "-t", "finish", "--select", "none")
    assert shell.table("prepared/prepared.csv")["finish"][:2].tolist() == [7230, 10_890]


def test_each_mark_gets_an_indicator_in_memory_in_passes_and_in_new_rows(shell):
    cells = ["<1", "9+", "4.5*", *X[3:]] * 9000
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 9, (len(cells), 3))).add_prefix("x").assign(lead=cells, lead_below=X[1])
    shell.save(frame)
    for flags in ([], ["--memory", "256MB"]):
        shell.run("prep", "in.csv", "--outliers", "keep", "--scale", "none", *flags)
        table = shell.table("prepared/prepared.csv").filter(like="lead")
        assert list(table) == ["lead", "lead_below_2", "lead_above", "lead_note"]
        assert table[:4].to_numpy().tolist() == [[1, 1, 0, 0], [9, 0, 1, 0], [4.5, 0, 0, 1], [X[3], 0, 0, 0]]
    recipe = tamis.Recipe.load(shell.folder / "prepared/recipe.json")
    assert_allclose(recipe.transform(frame[:4]).filter(like="lead"), table[:4])
    assert_allclose(recipe.transform(frame[:1].assign(lead=2.5)).filter(like="lead"), [[2.5, 0, 0, 0]])


def test_a_bound_in_the_target_keeps_its_row_and_is_no_feature():
    result = unscaled(pd.DataFrame({"a": X[::-1], "y": [f"{x}" if x > 3 else "<3" for x in X]}), "y")
    assert list(result.table) == ["a", "y"]
    assert result.table["y"].tolist() == np.maximum(X, 3).tolist()


def test_the_report_credits_an_indicator_to_its_column():
    frame = pd.DataFrame({"lead": ["<1"] * 20 + [*X[20:]], "y": np.arange(60.0) % 23})
    (column,) = tamis.prepare(frame, "y", keep="lead").report.columns
    assert column["outputs"] == ["lead", "lead_below"]


def test_new_rows_convert_multiples_and_keep_bounds_that_training_lacked():
    recipe = unscaled(pd.DataFrame({"a": ["1.2亿", *(f"{x}万" for x in X[1:])], "b": X})).recipe
    new = recipe.transform(pd.DataFrame({"a": ["3亿", "5千"], "b": ["<0.5", "9+"]}))
    assert new.to_numpy().tolist() == [[30_000, 0.5], [0.5, 9]]


def test_a_recipe_of_format_1_still_takes_a_bound_for_a_gap_and_55_for_2055(tmp_path):
    columns = [{"name": "a", "kind": "number"}, {"name": "b", "kind": "date", "clock": "date"}]
    saved = {"format_version": 1, "target": None, "missing": [], "steps": [], "outputs": ["a", "b"]}
    (tmp_path / "r.json").write_text(json.dumps(saved | {"columns": [each | {"needed": True} for each in columns]}))
    with pytest.warns(tamis.DataWarning, match="no number"):
        new = tamis.Recipe.load(tmp_path / "r.json").transform(pd.DataFrame({"a": ["90+"], "b": ["14-Mar-55"]}))
    assert (np.isnan(new["a"][0]), new["b"][0].year) == (True, 2055)


@pytest.mark.parametrize(
    "years",
    [[1955, 1961, 1972, 1988], [1998, 2000, 2005], [2019, 2024, 2031], [1960, 2020], list(range(1925, 2001)), [1969]],
    ids=lambda years: str(years[0]),
)
def test_a_column_shows_the_century_of_its_years(shell, years):
    assert read(shell, [f"14-Mar-{year % 100:02}" for year in years]).map(lambda day: day.year).tolist() == years


@pytest.mark.parametrize(
    "years", [list(range(1910, 2009)), [1938, 1941, 1945], list(range(1925, 1961))], ids=lambda years: str(years[0])
)
def test_a_century_that_nothing_shows_is_asked_for(shell, years):
    cells = [f"14/03/{year % 100:02}" for year in years]
    assert "--first-year" in refusal(shell, cells, "--date-order", "dmy")
    assert read(shell, cells, "--first-year", 1910, "--date-order", "dmy").map(lambda day: day.year).tolist() == years


def test_new_rows_take_the_century_of_the_training_rows():
    recipe = unscaled(pd.DataFrame({"born": [f"14-Mar-{year}" for year in range(25, 99)]})).recipe
    days = recipe.transform(pd.DataFrame({"born": ["14-Mar-30", "14-Mar-03"]}))["born_days"]
    assert pd.to_datetime(days, unit="D").dt.year.tolist() == [1930, 2003]


@pytest.mark.parametrize(
    ("cell", "flags"),
    [
        ("17-FEB-19 22.47.36", []),
        ("17-FEB-19 10.47.36.000000 PM", []),
        ("Sun Feb 17 22:47:36 2019", []),
        ("Sun Feb 17 23:47:36 +0100 2019", []),
        ("17/Feb/2019:14:47:36 -0800", []),
        ("17FEB2019:22:47:36", []),
        ("2019-02-17T22:47:36.00000000000042", []),
        ("190217224736", ["%y%m%d%H%M%S"]),
        ("2019/048 22h47:36", ["%Y/%j %Hh%M:%S"]),
        ("02|17|2019 10:47:36,000 PM", ["%m|%d|%Y %I:%M:%S,%f %p"]),
        ("17.2.2019 23:47:36 +01:00", ["%d.%m.%Y %H:%M:%S %z"]),
    ],
)
def test_more_spellings_of_a_time(shell, cell, flags):
    found = read(shell, [cell], *(f"--date-format=v={each}" for each in flags))[0]
    assert found.tz_localize(None) == pd.Timestamp("2019-02-17 22:47:36")


def test_a_format_reads_numbers_that_lost_their_zeros_and_goes_with_the_recipe():
    result = unscaled(pd.DataFrame({"day": [991231, 50701, 102]}), date_format={"day": "%y%m%d"})
    assert result.table["day_days"].tolist() == [10_956, 12_965, 10_958]
    assert result.recipe.transform(pd.DataFrame({"day": ["050702", "2005-07-03"]}))["day_days"].tolist() == [
        12_966,
        12_967,
    ]
    assert 'date_format = ["day=%y%m%d"]' in result.recipe.plan_


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--type", "v=date"], "holds no date"),
        (["--type", "v=number"], "holds no number"),
        (["--date-format", "v=%Y%m%d"], 'no date in the format "%Y%m%d"'),
        (["--missing", "w=99"], 'no column "w"'),
    ],
)
def test_a_flag_that_no_cell_satisfies_is_an_error(shell, flags, words):
    assert words in refusal(shell, ["soon", "later"], *flags)


@pytest.mark.parametrize("text", ["v", "v=%Q", "v=%d%m"])
def test_a_wrong_format_is_a_wrong_call(shell, text):
    assert "--date-format" in shell.refusal("convert", shell.save("v\n1\n"), "-o", "-", "--date-format", text, status=2)


@pytest.mark.parametrize("placeholder", ["2099-12-31", "1900-01-01", "1970-01-01", "0001-01-01"])
def test_a_placeholder_date_is_a_gap_with_an_indicator(placeholder):
    days = [*pd.date_range("2020-01-01", periods=50, freq="5D").strftime("%Y-%m-%d"), *[placeholder] * 10]
    with pytest.warns(tamis.DataWarning, match=f"{placeholder} stands for a gap in 10 cells"):
        result = unscaled(pd.DataFrame({"ended": days}))
    assert result.table["ended_days"].between(18_262, 18_507).all()
    assert result.table["ended_days_missing"].tolist() == [0] * 50 + [1] * 10
    assert result.recipe.transform(pd.DataFrame({"ended": [placeholder]}))["ended_days_missing"][0] == 1
    assert "ended_days_missing" not in unscaled(pd.DataFrame({"ended": days}), keep_codes=True).table


def test_a_real_first_of_1970_stays():
    days = pd.date_range("1970-01-01", periods=60, freq="100D")
    assert unscaled(pd.DataFrame({"born": days})).table["born_days"][0] == 0


def test_a_gap_for_one_column(shell):
    frame = pd.DataFrame({"late": [0, 98, 2], "age": [30, 98, 52], "a=b": ["x", "98", "y"]})
    assert shell.convert(frame, "--missing", "late=98", "--missing", "a=b=x") == "late,age,a=b\n0,30,\n,98,98\n2,52,y\n"
    recipe = unscaled(frame[["late", "age"]], missing={"late": [98, 96]}, fill="none").recipe
    assert_allclose(recipe.transform(pd.DataFrame({"late": [96], "age": [96]})), [[np.nan, 96]])
    recipe.save(shell.folder / "r.json")
    assert shell.run("apply", "r.json", "in.csv", "-o", "-", "--missing", "age=30") == "late,age\n0,\n,98\n2,52\n"


@pytest.mark.parametrize("code", [-999.9, 9.96921e36])
def test_a_gap_matches_single_precision(shell, code):
    pq.write_table(pa.table({"v": pa.array([code, 1.5], pa.float32())}), shell.folder / "in.parquet")
    shell.run("convert", "in.parquet", "-o", "out.parquet", f"--missing={code}")
    assert_allclose(shell.table("out.parquet")["v"], [np.nan, 1.5])


def test_prepared_names_suit_the_boosters_and_survive_saving(tmp_path):
    frame = pd.DataFrame({"mass [kg]": X, "mass (kg)": X**2, 'a<b, "c": d': X**3, "id [x]": 7})
    result = unscaled(frame, passthrough="id [x]")
    assert list(result.table) == ["mass (kg)_2", "mass (kg)", "altb_ _c__ d", "id [x]"]
    result.recipe.save(tmp_path / "r.json")
    pd.testing.assert_frame_equal(tamis.Recipe.load(tmp_path / "r.json").transform(frame), result.table)
    assert list(tamis.StandardScaler().fit_transform(frame)) == list(frame)


def test_an_ordered_category_keeps_its_order(shell):
    frame = pd.DataFrame({"q": pd.Categorical(["high", "low", "high"], ["low", "mid", "high"], ordered=True)})
    for table in (frame, pa.table(frame)):
        encoder = tamis.OrdinalEncoder()
        assert np.asarray(encoder.fit_transform(table)["q"]).tolist() == [2, 0, 2]
        assert encoder.categories_[0].tolist() == ["low", "mid", "high"]
    frame.to_parquet(shell.folder / "in.parquet")
    shell.run(
        "prep", "in.parquet", "--plan", shell.save('[[step]]\nname = "encode"\nmethod = "ordinal"\n', "plan.toml")
    )
    assert shell.table("prepared/prepared.csv")["q"].tolist() == [2, 0, 2]


def test_signs_are_written_plainly_and_formulas_are_not(shell):
    assert shell.convert("v,n\n+,1\n--,2\n+A1,3\n-1+1,4\n") == "v,n\n+,1\n--,2\n'+A1,3\n'-1+1,4\n"


def test_no_character_that_reorders_text_reaches_the_terminal(shell):
    shell.save(pd.DataFrame({"a\u202eb": ["x\u2066y", "z"] * 30, "n": X, "y": X[::-1]}))
    shown = (
        shell.run("profile", "in.csv") + shell.run("prep", "in.csv", "-t", "y") + shell.run("tree", "in.csv", "-t", "y")
    )
    shown += shell.refusal("prep", "in.csv", "-t", "absent") + shell.refusal("profile", "no\u202esuch.csv")
    assert "a\\u202eb" in shown
    assert not {"\u202e", "\u2066"} & set(shown)


def test_zero_keeps_its_sign_before_the_first_fraction(shell):
    assert shell.convert("a,b\n-0,1\n0,2\n1.5,3\n-0,4\n") == "a,b\n-0,1\n0,2\n1.5,3\n-0,4\n"
