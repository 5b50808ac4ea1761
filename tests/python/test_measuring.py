"""`tamis entropy`, `rank`, `tree` and `explain`, through the real binary."""

import json

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from numpy.testing import assert_allclose

import tamis

# Made up. The sky settles all but the cloudy days, and the heat settles those.
DAYS = (
    "sky,heat,wind,walk\n"
    + "sun,30,1,yes\nsun,10,2,yes\nrain,30,1,no\nrain,10,,no\n"
    + "cloud,12,2,no\ncloud,28,,yes\ncloud,29,1,yes\ncloud,11,2,no\n"
)


def test_entropy_of_a_pair(shell, houses, houses_csv):
    found = shell.json("entropy", shell.save(DAYS), "sky", "walk")
    assert [
        found[key]
        for key in ("entropy_x", "entropy_y", "joint_entropy", "entropy_y_given_x", "mutual_information", "gini_y")
    ] == pytest.approx([1.5, 1, 2, 0.5, 0.5, 0.5])
    assert "H(wind)" in shell.run("entropy", "in.csv", "wind")
    estimate = shell.json("entropy", houses_csv, "area", "price")["continuous_mutual_information"]
    assert estimate == pytest.approx(tamis.mutual_info_regression(houses[["area"]], houses["price"])[0] / np.log(2))


@pytest.mark.parametrize(
    ("method", "sky", "wind"),
    [("gain", 0.5, 0.75 * 0.081704), ("gain-ratio", 0.5 / 1.5, 0.75 * 0.081704), ("gini", 0.25, 0.75 / 18)],
)
def test_one_split_is_judged_on_the_known_rows(shell, method, sky, wind):
    scores = {row["column"]: row["score"] for row in shell.json("rank", shell.save(DAYS), "-t", "walk", "-m", method)}
    assert (scores["sky"], scores["wind"]) == pytest.approx((sky, wind), abs=1e-6)


@pytest.mark.parametrize("method", ["mi", "mdi", "mdi-oob", "permutation", "shap"])
def test_every_ranking_finds_what_the_example_plants(shell, houses_csv, method):
    ranking = shell.json("rank", houses_csv, "-t", "price", "-m", method)
    assert ranking[0]["column"] == "area"
    assert "district" in [row["column"] for row in ranking[:3]]
    assert ranking[-1]["score"] < ranking[0]["score"] / 50
    assert len(ranking) == 12
    assert ranking == shell.json("rank", houses_csv, "-t", "price", "-m", method, "--threads", 1)


def test_a_tree_as_rules_graphviz_and_json(shell):
    printed = shell.run(
        "tree",
        shell.save(DAYS.replace("rain", '"ra""in"')),
        "-t",
        "walk",
        "--criterion",
        "gain",
        "--multiway",
        "-o",
        "t.dot",
    )
    assert printed.endswith(
        "all → no (4 of 8 rows)\n├─ sky = cloud → no (2 of 4 rows)\n│  ├─ heat ≤ 20 → no (2 of 2 rows)\n"
        '│  └─ heat > 20 → yes (2 of 2 rows)\n├─ sky = ra"in → no (2 of 2 rows)\n└─ sky = sun → yes (2 of 2 rows)\n'
    )
    assert '0 -> 4 [label="sky = ra\\"in"]' in (shell.folder / "t.dot").read_text()
    shell.run("tree", "in.csv", "-t", "walk", "--max-leaves", 2, "-o", "t.json")
    assert [node["rows"] for node in json.loads((shell.folder / "t.json").read_text())["nodes"]][0::2] in (
        [8, 2],
        [8, 6],
    )
    assert "does not suit" in shell.refusal("tree", "in.csv", "-t", "heat", "--criterion", "gain")


@pytest.mark.parametrize("target", ["price", "garage"])
def test_explain_adds_up_for_every_row(shell, houses_csv, target):
    shell.run("explain", houses_csv, "-t", target, "-o", "out.parquet")
    table = shell.table("out.parquet")
    assert len(table) == 1200
    assert list(table)[-3:] == ["country" if target == "price" else "price", "base_value", "prediction"]
    assert_allclose(table.iloc[:, :-1].sum(axis=1), table["prediction"], atol=1e-6)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_explain_a_saved_model(shell, houses, houses_csv, library):
    X = houses[["area", "year_built", "district", "rooms"]].astype({"district": "category", "rooms": "category"})
    y = pd.qcut(houses["price"].fillna(0), 3, labels=False)
    if library == "xgboost":
        model = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True).fit(X, y).get_booster()
        expected = model.predict(xgboost.DMatrix(X, enable_categorical=True), pred_contribs=True)
    else:
        model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X, y).booster_
        expected = model.predict(X, pred_contrib=True).reshape(1200, 3, 5)
    model.save_model(shell.folder / "model.json")
    shell.run("explain", houses_csv, "--model", "model.json", "-o", "out.csv")
    assert_allclose(shell.table("out.csv").to_numpy().reshape(1200, 3, 6)[:, :, :5], expected, atol=1e-5)
    text = (shell.folder / "model.json").read_text()
    for damaged in (
        text[: len(text) // 3],
        text.replace('"left_children":[1,', '"left_children":[0,')
        .replace("left_child=1 ", "left_child=0 ")
        .replace("num_leaves=", "num_leaves=1"),
    ):
        assert "bad.json" in shell.refusal(
            "explain", houses_csv, "--model", shell.save(damaged, "bad.json"), "-o", "out.csv"
        )


def test_entropy_leaves_out_codes_for_gaps(shell):
    name = shell.save("x\n" + "".join(f"{value}\n" for value in [*range(16), -999, -999]))
    assert shell.json("entropy", name, "x")["entropy"] == pytest.approx(4)
    assert shell.json("entropy", name, "x", "--keep-codes")["rows"] == 18
