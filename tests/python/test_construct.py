"""The search for features, and columns from n-grams, on made-up tables whose truth is known."""

import json
import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import tamis

ROWS = 2000


def table(rng, rows=ROWS):
    frame = pd.DataFrame({"area": rng.uniform(30, 200, rows), "rooms": rng.uniform(1, 6, rows)})
    frame[["p", "q", "noise"]] = rng.normal(size=(rows, 3))
    return frame.assign(shop=rng.choice(list("abcdefgh"), rows), kind=rng.choice(list("uvwxyz"), rows))


def made_by(recipe):
    return [finding["column"] for finding in recipe.findings_ if finding["topic"] == "constructed"]


def honest_score(frame, y, **flags):
    return cross_val_score(make_pipeline(tamis.Recipe(**flags), RidgeCV()), frame, y, cv=3).mean()


def cells_of_pairs(frame, rng):
    return rng.normal(size=48)[frame.groupby(["shop", "kind"]).ngroup()]


TRUTHS = {
    "area_per_rooms": lambda frame, _: frame["area"] / frame["rooms"] / 30,
    "(p_by_q|q_by_p)": lambda frame, _: frame["p"] * frame["q"],
    "p_(over|under)_.*": lambda frame, _: 2 * frame["p"].abs(),
    "mean_by_(shop_and_kind|kind_and_shop)": cells_of_pairs,
    "p_if_shop_c": lambda frame, _: 3 * frame["p"] * (frame["shop"] == "c"),
}


@pytest.mark.parametrize("name", TRUTHS)
def test_it_finds_what_is_planted(rng, name):
    frame = table(rng)
    y = TRUTHS[name](frame, rng) + rng.normal(0, 0.2, ROWS)
    recipe = tamis.Recipe().fit(frame, y)
    assert any(re.fullmatch(name, made) for made in made_by(recipe))
    assert "noise" not in " ".join(made_by(recipe))
    assert honest_score(frame, y) > 0.92


def test_it_finds_the_time_between_two_dates(rng):
    start, days = (
        pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, ROWS), "D"),
        rng.integers(0, 60, ROWS),
    )
    frame = pd.DataFrame({"listed": start, "sold": start + pd.to_timedelta(days, "D")})
    y = np.abs(days - 30) + rng.normal(0, 2, ROWS)
    assert "sold_days_minus_listed_days" in made_by(tamis.Recipe().fit(frame, y))
    assert honest_score(frame, y) > 0.9


def test_it_finds_places(rng):
    frame = pd.DataFrame({"纬度": rng.uniform(30, 31, 4000), "经度": rng.uniform(120, 121, 4000)})
    y = np.sin(14 * frame["纬度"]) * np.sin(14 * frame["经度"]) + rng.normal(0, 0.1, 4000)
    assert honest_score(frame, y) > 0.8


@pytest.mark.parametrize("classes", [2, 3])
def test_it_finds_a_product_behind_classes(rng, classes):
    frame = table(rng)
    y = pd.qcut(frame["p"] * frame["q"] + rng.normal(0, 0.1, ROWS), classes, labels=list("lmh")[:classes]).astype(str)
    assert cross_val_score(make_pipeline(tamis.Recipe(), LogisticRegression(max_iter=500)), frame, y, cv=3).mean() > 0.8


@pytest.mark.parametrize("truth", ["noise", "linear", "logistic"])
def test_it_makes_nothing_where_there_is_nothing_to_find(truth):
    made = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        frame = table(rng, 300 * (1 + seed))
        line = frame["p"] - frame["area"] / 50 + (frame["shop"] < "d") + 2
        error = rng.logistic(size=len(frame))
        y = {"noise": error, "linear": line + 0.2 * error, "logistic": 2 * line + error > 0}[truth]
        made += bool(made_by(tamis.Recipe(select="none").fit(frame, y)))
    assert made <= 1


def test_rows_of_one_group_are_not_taken_for_many(rng):
    group = np.repeat(range(60), 40)
    frame = table(rng, 60).iloc[group].assign(farm=[f"f{k}" for k in group])
    assert not made_by(tamis.Recipe(group="farm").fit(frame, rng.normal(size=60)[group] + rng.normal(0, 0.1, 2400)))


def test_each_formula_gives_its_column_in_duckdb(rng):
    frame = table(rng).rename(columns={"area": '面积 "m2"', "p": "end"}).replace("c", "it's")
    y = frame.iloc[:, 0] / frame["rooms"] / 30 + 3 * frame["end"] * (frame["shop"] == "it's") + frame["q"] ** 2
    recipe = tamis.Recipe([{"name": "construct"}]).fit(frame, y + rng.normal(0, 0.2, ROWS))
    found, checked = recipe.transform(frame), 0
    found[frame.columns[0]] = frame.iloc[:, 0]  # Its prepared name has no quotes.
    for entry in json.loads(recipe._fitted().to_json())["steps"][0]["columns"]:
        if "mean_by" in entry["formula"]:
            continue
        expected = duckdb.sql(f"select {entry['formula'].split(' = ', 1)[1]} from found").fetchnumpy().popitem()[1]
        assert_allclose(found[entry["name"]], np.clip(expected, entry["low"], entry["high"]), atol=1e-12)
        checked += 1
    assert checked >= 3


def test_made_columns_stay_in_their_range_for_any_row(rng):
    frame = table(rng)
    y = sum(truth(frame, rng) for truth in TRUTHS.values())
    recipe = tamis.Recipe(outliers="keep", scale="none").fit(frame, y)
    made = [name for name in made_by(recipe) if name in recipe.get_feature_names_out() and "mean_by" not in name]
    wild = table(rng, 400).assign(shop="new", kind=None)
    wild.iloc[:, :5] = rng.choice([0, -1, 1e300, -1e300, 1e-300, np.nan], (400, 5))
    with pytest.warns(tamis.DataWarning):
        found, usual = recipe.transform(wild), recipe.transform(frame)[made]
    assert np.isfinite(found).all(axis=None)
    assert found[made].ge(usual.min()).all(axis=None)
    assert found[made].le(usual.max()).all(axis=None)


def test_a_rows_own_target_does_not_reach_its_means(rng):
    frame, y = table(rng), rng.normal(size=ROWS)
    plan = [{"name": "construct", "formulas": ["both = shop || kind"]}]
    means = tamis.Recipe(plan).fit_transform(frame, y)["both"]
    assert np.corrcoef(means, y)[0, 1] < 0.05
    assert np.corrcoef(tamis.Recipe(plan).fit(frame, y).transform(frame)["both"], y)[0, 1] > 0.1


def test_new_cells_may_be_spelt_otherwise(rng):
    frame = table(rng).replace("a", "NA")
    recipe = tamis.Recipe().fit(frame, cells_of_pairs(frame, rng) + 3 * frame["p"] * (frame["shop"] == "c"))
    respelt = frame.assign(shop=frame["shop"].str.upper().replace("NA", None))
    assert_array_equal(recipe.transform(respelt), recipe.transform(frame))


def test_a_plan_pins_and_strikes(shell, rng):
    frame = table(rng)
    frame["y"] = frame["area"] / frame["rooms"] + rng.normal(0, 3, ROWS)
    report = shell.json("prep", shell.save(frame), "-t", "y", "-o", "a")
    assert {made["name"]: made["formula"] for made in report["made"]}["area_per_rooms"] == "area / rooms"
    linear = report["score"]["models"][1]
    assert np.mean(linear["all"]) > np.mean(linear["unconstructed"]) + 0.05
    plan = (shell.folder / "a/plan.toml").read_text()
    assert '"area_per_rooms = area / rooms",' in plan
    edit = 'name = "construct"\nformulas = ["mine = noise * q"]\nstrike = ["area_per_rooms"]'
    shell.run("prep", "in.csv", "--plan", shell.save(plan.replace('name = "construct"', edit), "own.toml"), "-o", "b")
    assert "mine" in shell.table("b/prepared.csv")
    assert "area_per_rooms" not in shell.table("b/prepared.csv")
    assert shell.json("prep", "in.csv", "-t", "y", "--construct", "none", "-o", "c")["made"] == []


@pytest.mark.parametrize("letters", ["abcdefghijklmnop", "京沪杭苏湖山江城花园苑府东西南北新华金安"])
def test_names_that_never_repeat_still_predict(rng, letters):
    def word(length):
        return "".join(rng.choice(list(letters), length))

    stems, worth, stem = [word(5) for _ in range(30)], rng.normal(size=30), rng.integers(0, 30, ROWS)
    frame = pd.DataFrame({"estate": [word(2) + stems[k] + word(2) for k in stem], "x": rng.normal(size=ROWS)})
    assert honest_score(frame, worth[stem] + frame["x"] + rng.normal(0, 0.3, ROWS)) > 0.88
    unrelated = tamis.Recipe(select="none").fit(frame, frame["x"] + rng.normal(size=ROWS))
    assert unrelated.get_feature_names_out().tolist() == ["x"]


def test_n_grams_are_a_ridge_regression(rng):
    frame = pd.DataFrame({"s": ["".join(rng.choice(list("abc"), 5)) for _ in range(300)]})
    y = frame["s"].str.contains("ab").to_numpy(int)
    recipe = tamis.Recipe([{"name": "encode", "method": "ngram_target"}]).fit(frame, y)
    entry = json.loads(recipe._fitted().to_json())["steps"][0]["columns"][0]
    X = np.array([[token in cell for token in entry["tokens"]] for cell in frame["s"]], float)
    weights = np.linalg.solve(X.T @ X + (1 + 2 * X.sum(axis=1).mean()) * np.eye(X.shape[1]), X.T @ (y - y.mean()))
    assert_allclose(recipe.transform(frame)["s_ngrams"], y.mean() + X @ weights, atol=1e-3)


def test_numbers_in_names_have_no_point_or_sign(rng):
    frame = table(rng)
    made = made_by(tamis.Recipe().fit(frame, (frame["p"] + 0.7).abs() + rng.normal(0, 0.05, ROWS)))
    assert any(re.fullmatch(r"p_(over|under)_minus_0_\d+", name) for name in made)
    assert all(name.isidentifier() for name in made)
