"""New rows keep their places, and are read right or refused however they are spelt."""

import json
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tamis

X = np.random.default_rng(0).uniform(1, 9, 200).round(2)
DAYS = list(pd.date_range("2021-01-01", periods=200, freq="2D").strftime("%d/%m/%Y"))
UNCHANGED = "--scale", "none", "--outliers", "keep", "--fill", "none"


@pytest.fixture
def fit(shell):
    def fit(*flags, **columns):
        shell.run("prep", shell.save(pd.DataFrame(columns)), *UNCHANGED, *flags)

    return fit


def apply(shell, rows, *flags):
    shell.run("apply", "prepared/recipe.json", shell.save(rows, "new.csv"), "-o", "out.csv", *flags)
    return shell.table("out.csv")


def refusal(shell, rows):
    return shell.refusal("apply", "prepared/recipe.json", shell.save(rows, "new.csv"), "-o", "out.csv")


def save_parts(shell, *texts):
    (shell.folder / "parts").mkdir()
    for number, text in enumerate(texts):
        shell.save(text, f"parts/part-{number}.csv")
    return "parts"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("a,b\n1,2\n,\n3,4\n", [1, np.nan, 3]),
        ('a,b\n,\n"",""\n1,2\n\n \n3,4\n,\n,\n', [np.nan, np.nan, 1, 3]),
        ("a\tb\r\n1\t2\r\n\t\r\n3\t4\r\n", [1, np.nan, 3]),
        ("a,b\n1,2\n,\n3,4\n5,6\n,\nTotal,12\n", [1, np.nan, 3, 5]),
        ("a,b\n" + "1,2\n" * 99 + ",\n" * 600_000 + "3,4\n", [1] * 99 + [np.nan] * 600_000 + [3]),
        ("a,b\n1,2\n,\n3,4\n" + ",\n" * 900_000, [1, np.nan, 3]),
    ],
    ids=["between", "first, last and empty lines", "tabs", "above totals", "many between", "many last"],
)
def test_rows_of_gaps_keep_their_place_unless_they_are_last(shell, fit, rows, expected):
    fit(a=X, b=X[::-1])
    assert_allclose(apply(shell, rows)["a"], expected)


def test_rows_of_gaps_are_counted(shell, fit):
    fit(a=X, b=X[::-1])
    shell.save("a,b\n1,2\n,\n,\n3,4\n", "new.csv")
    kept = shell.json("apply", "prepared/recipe.json", "new.csv", "-o", "out.csv")["findings"]
    assert [finding["text"] for finding in kept] == ["2 rows of blank cells kept in place (lines 3, 4)"]
    (dropped,) = shell.json("convert", "new.csv", "-o", "out.csv")["findings"]
    assert dropped["text"] == "2 rows of blank cells left out (lines 3, 4)"


def test_rows_of_gaps_in_one_column_a_workbook_and_parts(shell, fit):
    fit(a=X)
    assert_allclose(apply(shell, 'a\n1\n""\n3\n')["a"], [1, np.nan, 3])
    book = openpyxl.Workbook()
    for row in [[], ["a", "b"], [], [1, 2], [None, None], [3, 4], [""]]:
        book.active.append(row)
    book.save(shell.folder / "new.xlsx")
    parts = save_parts(shell, "a,b\n1,2\n,\n", "a,b\n,\n", "a,b\n3,4\n,\n")
    for path, expected in [("new.xlsx", [np.nan, 1, np.nan, 3]), (parts, [1, np.nan, np.nan, 3])]:
        shell.run("apply", "prepared/recipe.json", path, "-o", "out.parquet")
        assert_allclose(shell.table("out.parquet")["a"], expected)


@pytest.mark.parametrize(
    ("unit", "own_scale", "other_scale"), [("%", 0.055, 5.5), ("万", 5.5, 55_000), ("k", 5.5, 5500), ("‰", 5.5, 0.0055)]
)
def test_a_bare_number_must_be_on_the_scale_of_its_column(shell, fit, unit, own_scale, other_scale):
    fit(a=[f"{x}{unit}" for x in X], b=X)
    assert apply(shell, f"a,b\n{own_scale},1\n0,1\n5.5{unit},1\n")["a"].tolist() == [own_scale, 0, own_scale]
    assert "Add the unit" in refusal(shell, f"a,b\n{other_scale},1\n")
    recipe = tamis.Recipe.load(shell.folder / "prepared/recipe.json")
    assert recipe.transform(pd.DataFrame({"a": [own_scale], "b": 1}))["a"][0] == own_scale
    with pytest.raises(ValueError, match="Add the unit"):
        recipe.transform(pd.DataFrame({"a": [own_scale, other_scale], "b": 1}))


def test_a_bare_number_that_suits_both_scales_is_a_value_only_if_it_is_typed(shell, fit):
    fit(a=[f"{n / 2}%" for n in range(200)], b=X)
    assert '"0.5" on line 2' in refusal(shell, "a,b\n0.5,1\n")
    shell.run("convert", "in.csv", "-o", "typed.parquet")
    shell.run("apply", "prepared/recipe.json", "typed.parquet", "-o", "out.csv")
    assert_allclose(shell.table("out.csv")["a"], np.arange(200) / 200)


@pytest.mark.parametrize(
    ("training", "rows", "words"),
    [
        (X, "a;other\n1,234;0,5\n5,678;12,25\n", '"0,5" on line 2 shows'),
        (X, 'a,other\n"1,234",x\n', "could have a decimal mark"),
        ([f"{1000 * x:,.1f}" for x in X], "a;other\n1,234;x\n5,678;y\n", "could have a decimal mark"),
        ([f"{x}".replace(".", ",") for x in X], "a,other\n1.234,x\n", "could have a decimal mark"),
        ([*X[1:], "2,5"], "a;other\n1,234;x\n5,678;y\n2,5;z\n", "decimal mark is"),
    ],
)
def test_another_decimal_mark_is_refused_until_it_is_given(shell, fit, training, rows, words):
    fit(a=training)
    assert words in refusal(shell, rows)
    assert apply(shell, rows, "--decimal", "." if "1.234" in rows else ",")["a"][0] == 1.234


@pytest.mark.parametrize(
    ("training", "rows"),
    [
        ([f"{1000 * x:,.1f}" for x in X], 'a,other\n"1,234",x\n'),
        (X, 'a,other\n"1,234",0.5\n'),
        (X, 'a,other\n"1,234",x\n2.5,y\n'),
        ([f"${x}" for x in X], 'a,other\n"$1,234",x\n'),
    ],
)
def test_thousands_that_training_or_the_file_bears_out_are_read(shell, fit, training, rows):
    fit(a=training)
    assert apply(shell, rows)["a"][0] == 1234


def test_python_takes_the_spelling_of_new_rows():
    recipe = tamis.Recipe(scale="none").fit(pd.DataFrame({"a": X, "day": DAYS}))
    new = pd.DataFrame({"a": ["1,234"], "day": ["03/13/2022"]})
    with pytest.raises(ValueError, match="date_order="):
        recipe.transform(new)
    with pytest.raises(ValueError, match='decimal=","'):
        recipe.transform(new, date_order="mdy")
    assert recipe.transform(new, decimal=",", date_order="mdy").loc[0, ["a", "day_days"]].tolist() == [1.234, 19064]


@pytest.mark.parametrize(
    ("small", "words"),
    [
        ("a;b;day\n1,234;0,5;13/01/2022\n", "decimal commas in another"),
        ("a;b;day\n1,234;7;13/01/2022\n", "decimal commas in another"),
        ("a,b,day\n1.5,7,01/02/2022\n2.5,8,01/13/2022\n", "month first in another"),
    ],
)
def test_a_small_part_in_another_spelling_is_refused(shell, small, words):
    large = pd.DataFrame({"a": X, "b": range(200), "day": DAYS}).to_csv(index=False)
    parts = save_parts(shell, large, small)
    assert words in shell.refusal("convert", parts, "-o", "out.csv")
    shell.run("prep", "parts/part-0.csv")
    assert "part-1.csv" in shell.refusal("apply", "prepared/recipe.json", parts, "-o", "out.csv")


def test_a_mistyped_training_date_excuses_a_slip_but_no_other_order(shell, fit):
    fit(day=[*DAYS[1:], "02/25/2021"])
    assert "--date-order" in refusal(shell, "day\n03/01/2022\n03/02/2022\n03/13/2022\n")
    assert "--date-order" in refusal(shell, "day\n03/14/2022\n03/13/2022\n")
    days = apply(shell, "day\n03/01/2022\n03/13/2022\n14/01/2022\n15/01/2022\n")["day_days"]
    assert_allclose(days, [18995, np.nan, 19006, 19007])
    assert apply(shell, pd.DataFrame({"day": [*DAYS[1:], "02/25/2021"]}))["day_days"].isna().sum() == 1


def test_a_column_in_an_unknown_spelling_is_refused_and_not_filled(shell, fit):
    fit(day=DAYS, a=X)
    assert "--date-format" in refusal(shell, "day,a\n220301,1\n220302,2\n220303,3\n")
    assert apply(shell, "day,a\n220301,1\n220302,2\n", "--date-format", "day=%y%m%d")["day_days"][0] == 19052
    assert "hardly a cell" in refusal(shell, "day,a\n" + "13/03/2022,1-2\n" * 3)


def test_another_column_shows_the_order_of_dates(shell, fit):
    fit(day=DAYS)
    assert '"03/13/2022" on line 2 shows' in refusal(shell, "day,other\n03/01/2022,03/13/2022\n")


@pytest.mark.parametrize("stray", ["12 lbs", "see note", "2,5"])
def test_one_new_stray_is_a_counted_gap_where_training_had_strays(shell, fit, stray):
    fit(a=[stray, *X[1:]], b=X)
    for rows, expected in [("3 oz,1\n", [np.nan]), ('2.5,1\n"7,5",1\n4.5,1\n', [2.5, np.nan, 4.5])]:
        shell.save("a,b\n" + rows, "new.csv")
        (finding,) = shell.json("apply", "prepared/recipe.json", "new.csv", "-o", "out.csv")["findings"]
        assert (finding["topic"], finding["count"]) == ("strays", 1)
        assert_allclose(shell.table("out.csv")["a"], expected)
    assert "have no unit" in refusal(shell, "a,b\n3 oz,1\n4 oz,1\n5,1\n")


def test_a_spelling_is_judged_on_the_whole_file(shell, fit):
    fit(a=X, b=X[::-1])
    rows = "a,b\n" + '"1,234",1\n' * 200_000
    assert apply(shell, rows + "2.5,1\n")["a"][0] == 1234
    assert "on line 2 could have" in refusal(shell, rows)


def test_a_frame_that_lost_none_and_na_is_told(shell, fit):
    fit(veneer=["None", "NA", "Stone", "Brick"] * 50, a=X)
    recipe = tamis.Recipe.load(shell.folder / "prepared/recipe.json")
    with pytest.warns(tamis.DataWarning, match='veneer: the recipe tells "NA" and "None" apart.*the 100 here'):
        recipe.transform(pd.read_csv(shell.folder / "in.csv"))
    whole = recipe.transform(pd.read_csv(shell.folder / "in.csv", keep_default_na=False))
    assert_allclose(whole, shell.table("prepared/prepared.csv"))


def test_classes_that_differ_in_case_are_one_with_the_commonest_spelling(shell):
    shell.save(pd.DataFrame({"a": X, "y": ["yes", "yes", "YES", "No", "No", "no", "No", "yes"] * 25}))
    report = shell.json("prep", "in.csv", "-t", "y")
    assert report["target"]["classes"] == ["No", "yes"]
    assert any('"YES" as "yes"' in finding["text"] for finding in report["findings"])
    assert shell.table("prepared/prepared.csv")["y"].value_counts().to_dict() == {"yes": 100, "No": 100}
    assert apply(shell, "a,y\n1,NO\n2,Yes\n")["y"].tolist() == ["No", "yes"]
    assert len(shell.json("prep", "in.csv", "-t", "y", "--type", "y=category")["target"]["classes"]) == 4


def test_fitting_warns_of_what_it_erased_dropped_and_set_aside():
    y = X + np.random.default_rng(1).normal(size=200)
    frame = pd.DataFrame({"a": ["see note", *map(str, X[1:])], "b": [-999] * 5 + [*X[5:]], "twice": 2 * y})
    with pytest.warns(tamis.DataWarning) as caught:
        recipe = tamis.Recipe(select="none").fit(frame, np.where(np.arange(200) == 7, np.nan, y))
    assert [warning.filename for warning in caught] == [__file__]
    for words in ("see note", "(undo: keep_codes=True)", "1 row without a target", 'keep="twice"'):
        assert words in str(caught[0].message)
    assert {"strays", "codes", "unlabelled", "leak"} <= {finding["topic"] for finding in recipe.findings_}


def test_runs_that_end_together_leave_the_files_of_one(shell):
    runs = [(shell.save(pd.DataFrame({name: X}), f"{name}.csv"), name) for name in ("csv", "parquet")]
    for _ in range(15):
        started = [
            subprocess.Popen(["tamis", "prep", path, "--format", kind, "--quiet"], cwd=shell.folder)
            for path, kind in runs
        ]
        assert [process.wait() for process in started] == [0, 0]
        (name,) = json.loads((shell.folder / "prepared/recipe.json").read_text())["outputs"]
        assert [path.name for path in shell.folder.glob("prepared/prepared.*")] == [f"prepared.{name}"]
        assert f"{name}.csv" in (shell.folder / "prepared/report.json").read_text()
