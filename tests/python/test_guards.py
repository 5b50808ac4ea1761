"""What keeps the automatic plan honest: codes for gaps, leaks, and splits by time and group."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan

import tamis


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(10, 50, size=(600, 4)), columns=list("abcd"))
    return table.assign(y=table["a"] + 10 * rng.normal(size=600))


def gaps(result):
    return [column["gaps"] for column in result.report.columns]


def said(result, topic):
    return {finding.get("column"): finding["text"] for finding in result.report.findings if finding["topic"] == topic}


@pytest.mark.parametrize(
    ("code", "cells", "columns", "expected"),
    [
        (-999, 2, "a", [2, 0, 0, 0]),
        (-200, 5, "a", [5, 0, 0, 0]),
        (-200, 2, "a", [0] * 4),
        (-200, 2, "ab", [2, 2, 0, 0]),
        (777, 5, "abc", [0] * 4),
        (0, 5, "abcd", [0] * 4),
    ],
)
@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_code_is_a_gap_if_it_is_usual_or_impossible(frame, code, cells, columns, expected):
    frame.loc[: cells - 1, list(columns)] = code
    assert gaps(tamis.prepare(frame, "y")) == expected
    assert gaps(tamis.prepare(frame, "y", keep_codes=True)) == [0] * 4


def test_a_far_value_stays_in_the_target_and_among_signed_values(frame):
    frame["b"] -= 30
    frame.loc[:19, ["b", "y"]] = [-500, 30_000]
    result = tamis.prepare(frame, "y", select="none")
    assert (result.table["y"] == 30_000).sum() == result.table["b_is_-500"].sum() == 20
    assert "--missing 30000" in said(result, "warning")["y"]


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_codes_are_gaps_in_the_target_and_in_new_rows(frame):
    frame.loc[:4, ["a", "b", "y"]] = -200
    frame.loc[5:8, "c"] = [-999, -999, -9999, -9999]
    result = tamis.prepare(frame, "y", select="none")
    assert (len(result.table), gaps(result)) == (595, [5, 5, 4, 0])
    row = frame[9:10]
    assert result.recipe.transform(row.assign(a=-200, d=-200)).equals(result.recipe.transform(row.assign(a=nan, d=nan)))


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_leaks_of_a_number(frame):
    frame["tax"] = frame["y"] * -0.2
    frame["guess"] = frame["y"] + np.random.default_rng(1).normal(size=600) * 3
    frame["per_b"] = (frame["y"] / frame["b"]).round(3)
    result = tamis.prepare(frame, "y", select="none")
    assert list(said(result, "leak")) == ["tax", "per_b"]
    assert "correlation with the target is 0.9" in said(result, "warning")["guess"]
    assert 'product with "b"' in said(result, "leak")["per_b"]
    assert result.report.score["all"] < 0.999
    assert "tax" in said(tamis.prepare(frame, "y", keep="tax"), "warning")
    assert not said(tamis.prepare(frame[:29], "y"), "leak")


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_leaks_of_a_class(frame):
    frame["y"] = np.array(list("低中高"))[np.digitize(frame["y"], [20, 35])]
    frame["status"] = frame["y"] + np.where(frame["b"] > 30, "x", "z")
    frame["code"] = frame["y"].map({"低": 5, "中": 1, "高": 3})
    frame["fee"] = frame["c"].where(frame["y"] != "高")
    frame["refund"] = frame["d"].where(frame["y"] == "低")
    assert list(said(tamis.prepare(frame, "y"), "leak")) == ["status", "code", "fee", "refund"]


def test_a_group_cannot_vouch_for_itself():
    rng = np.random.default_rng(0)
    patient = rng.integers(0, 60, 900)
    frame = pd.DataFrame({"ward": patient, "height": rng.normal(size=60)[patient], "x": rng.normal(size=900)})
    frame["y"] = rng.normal(size=60)[patient] + 0.4 * rng.normal(size=900)
    assert tamis.prepare(frame, "y").report.score["all"] > 0.6
    assert tamis.prepare(frame, "y", group="ward").report.score["all"] < 0.1


@pytest.mark.parametrize("rows", [900, 12_000])
def test_with_a_time_the_score_cannot_look_ahead(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"t": pd.date_range("2020", periods=rows, freq="min"), "x": rng.normal(size=rows)})
    frame = frame.assign(y=np.repeat(rng.normal(size=60), rows // 60) + 0.2 * rng.normal(size=rows)).sample(
        frac=1, random_state=0
    )
    assert tamis.prepare(frame, "y").report.score["all"] > 0.5
    assert tamis.prepare(frame, "y", time="t").report.score["all"] < 0.1


def test_with_a_time_gaps_take_the_previous_value_of_their_group():
    frame = pd.DataFrame({"t": [3, 2, 1, 1, 2], "shop": list("aaabb"), "v": [9, nan, 1, nan, 3]})
    table = tamis.prepare(frame, time="t", group="shop", scale="none", fill="previous").table
    assert table[["v", "v_missing"]].to_numpy().T.tolist() == [[9, 1, 1, 2, 3], [0, 1, 0, 1, 0]]
    assert tamis.prepare(frame, time="t", group="shop", scale="none", fill="linear").table["v"][1] == 5


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_passed_column_is_copied_as_it_was(shell, frame):
    frame = frame.assign(key=2**58 + np.arange(600), price=[f"{i}.50 kg" for i in range(600)])
    frame.loc[3, "y"] = nan
    shell.run("prep", shell.save(frame), "-t", "y", "--pass", "key", "--pass", "price", "--format", "parquet")
    assert shell.table("prepared/prepared.parquet")[["key", "price"]].to_dict("list") == frame.drop(3)[
        ["key", "price"]
    ].to_dict("list")
    assert ",007,0.50 kg," in shell.run(
        "apply", "prepared/recipe.json", shell.save(frame[:1].assign(key="007")), "-o", "-"
    )
    result = tamis.prepare(frame, "y", passthrough=["key", "price"])
    assert result.table[["key", "price"]].equals(frame.drop(3)[["key", "price"]])
    assert "key" not in result.recipe.selected_columns_


def test_target_means_do_not_lend_a_row_its_own_group():
    rng = np.random.default_rng(0)
    batch = np.repeat(range(200), 8)
    frame = pd.DataFrame({"t": np.arange(1600), "batch": [f"b{i}" for i in batch], "x": rng.normal(size=200)[batch]})
    frame["y"] = frame["x"] + rng.normal(size=200)[batch] + 0.1 * rng.normal(size=1600)
    result = tamis.prepare(frame, "y", group="batch")
    assert "batch" not in result.recipe.selected_columns_
    assert result.report.score["selected"] > 0.3


def test_a_perfect_score_gets_a_warning(frame):
    frame["y"] = frame["y"] > 30
    assert (
        "all but perfect"
        in said(tamis.prepare(frame.assign(refund=frame["y"] * frame["b"] ** 4 + frame["c"]), "y"), "warning")[None]
    )
