"""The automatic plan's decisions, against values computed with NumPy and pandas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tamis


def reasons(result):
    return {column["name"]: column["reason"] for column in result.report.columns if not column["kept"]}


@pytest.mark.parametrize("rows", [200, 70_000])
def test_clips_fills_and_scales_as_numpy_does(rng, rows):
    x = np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(size=rows))
    low, median, high = np.nanquantile(x, [0.25, 0.5, 0.75])
    clean = np.nan_to_num(np.clip(x, low - 3 * (high - low), high + 3 * (high - low)), nan=median)
    result = tamis.prepare(pd.DataFrame({"x": x}))
    assert_allclose(result.table, np.c_[(clean - clean.mean()) / clean.std(), np.isnan(x)], atol=1e-12)
    assert result.report.columns[0]["outliers"] == (x > high + 1.5 * (high - low)).sum()
    assert result.report.score is None


def test_clipping_has_its_guards(rng):
    skewed = rng.lognormal(sigma=1.5, size=500)
    frame = pd.DataFrame({"skewed": skewed, "zeros": np.where(rng.random(500) < 0.9, 0, skewed)})
    frame["few"] = rng.choice([1, 2, 3, 99], 500, p=[0.33, 0.33, 0.33, 0.01])
    recipe = tamis.Recipe(scale="none", select="none", keep="skewed", keep_codes=True)
    assert_allclose(recipe.fit_transform(frame, skewed), frame)
    with pytest.warns(UserWarning, match="100.0% of the new rows lie outside"):
        assert recipe.transform(frame.assign(skewed=1e9))["skewed"].max() == skewed.max()


def test_useless_columns_go_with_a_reason_unless_kept(rng):
    x = rng.normal(size=100)
    frame = pd.DataFrame({"x": x, "twin": x, "empty": np.nan, "same": "a", "row": rng.permutation(100)})
    frame["code"] = [f"u{i}" for i in range(100)]
    frame["review"] = [f"送餐很快味道也不错第{i}次点了" for i in range(100)]
    frame["year"] = np.arange(1900, 2000)
    frame["shop_id"] = rng.integers(100, 104, 100)
    result = tamis.prepare(frame)
    assert reasons(result) == {
        "twin": 'a duplicate of "x"',
        "empty": "empty, with no value in any row",
        "same": "constant, with the same value in every row",
        "row": "an identifier, which names rows and does not describe them",
        "code": "an identifier, which names rows and does not describe them",
    }
    assert "shop_id_101" in result.table
    assert {"twin", "row", "same"}.isdisjoint(reasons(tamis.prepare(frame, keep=["twin", "row", "same"])))


def test_a_value_that_is_only_present_or_absent_is_an_indicator():
    assert list(tamis.prepare(pd.DataFrame({"x": [1.0, np.nan] * 10})).table) == ["x_missing"]


def test_one_hot_pools_rare_levels_and_avoids_taken_names():
    frame = pd.DataFrame({"c": ["a"] * 300 + ["<b, c>"] * 300 + ["x", "y"], "c_a": np.arange(602) % 3})
    recipe = tamis.Recipe(scale="none").fit(frame)
    assert list(recipe.get_feature_names_out()) == ["c_ltb__cgt", "c_a_2", "c_other", "c_a"]
    new = pd.DataFrame({"c": [" A ", "x", "never seen"], "c_a": 0})
    assert recipe.transform(new).to_numpy()[:, :3].tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    with pytest.warns(UserWarning, match="c: 33.3% of the new rows have an unseen level"):
        recipe.transform(pd.concat([new] * 9))


def test_ones_and_zeros_match_truth_values():
    recipe = tamis.Recipe().fit(pd.DataFrame({"lift": [True, False] * 9}))
    assert recipe.transform(pd.DataFrame({"lift": [1, 0]}))["lift_true"].tolist() == [1, 0]


@pytest.mark.parametrize(("learned", "given"), [("NA", None), (None, "NA"), ("?", "n/a")])
def test_a_null_and_its_spellings_stand_in_for_each_other(learned, given):
    recipe = tamis.Recipe().fit(pd.DataFrame({"c": ["None", "None", "brick", learned] * 20}))
    first, second, none = recipe.transform(pd.DataFrame({"c": [learned, given, "None"]})).to_numpy().tolist()
    assert first == second != none
    assert sum(first) == 1


def test_target_means_find_an_effect_without_copying_the_label(rng):
    shop = rng.integers(0, 400, 4000)
    effect = rng.normal(size=400)[shop]
    frame = pd.DataFrame({"shop": [f"s{i}" for i in shop], "x": rng.normal(size=4000)})
    recipe = tamis.Recipe(select="none", scale="none")
    noise = rng.normal(size=4000)
    assert abs(np.corrcoef(recipe.fit_transform(frame, noise)["shop_mean"], noise)[0, 1]) < 0.06
    y = pd.Series(50 + effect + noise)
    assert np.corrcoef(recipe.fit_transform(frame, y)["shop_mean"], effect)[0, 1] > 0.9
    counts, sums = y.groupby(shop).transform("count"), y.groupby(shop).transform("sum")
    assert_allclose(
        recipe.transform(frame)["shop_mean"][counts > 1], ((sums + y.mean()) / (counts + 1))[counts > 1], atol=0.15
    )
    assert recipe.transform(frame[:1].assign(shop="new"))["shop_mean"].item() == pytest.approx(y.mean())


def test_dates_become_elapsed_time_and_parts():
    when = pd.Series(pd.date_range("1969-11-01", periods=50, freq="1855min"))
    table = tamis.prepare(pd.DataFrame({"t": when}), scale="none").table
    days = (when - pd.Timestamp(0)) / pd.Timedelta(days=1)
    assert_allclose(table, np.c_[days, when.dt.month, when.dt.weekday + 1, when.dt.hour + when.dt.minute / 60])


@pytest.mark.parametrize("names", [["no", "yes"], ["甲", "乙", "丙", "丁"]])
@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_classes_are_selected_for_and_scored(rng, names):
    frame = pd.DataFrame(rng.normal(size=(600, 12))).add_prefix("x")
    y = pd.qcut(frame["x0"] + frame["x1"] + 0.3 * rng.normal(size=600), len(names), labels=names).astype(str)
    y[:7] = "NA"
    result = tamis.prepare(frame.assign(y=y), "y")
    assert {"x0", "x1"} <= set(result.recipe.selected_columns_)
    assert len(result.recipe.selected_columns_) <= 5
    assert result.table["y"].tolist() == y[7:].tolist()
    assert result.report.score["metric"] == "auc"
    assert result.report.score["selected"] > 0.9


def test_the_score_is_honest_on_wide_noise_and_on_copied_rows(rng):
    wide = pd.DataFrame(rng.normal(size=(120, 400))).add_prefix("x")
    assert tamis.prepare(wide, "x0").report.score["selected"] < 0.1
    copied = pd.concat([wide.iloc[:, :6]] * 4, ignore_index=True).assign(id=range(480))
    assert tamis.prepare(copied, "x0").report.score["all"] < 0.1


def test_rows_that_are_equal_by_chance_are_still_scored(rng):
    group = rng.integers(0, 4, 900)
    frame = pd.DataFrame({"g": np.array(list("abcd"))[group], "y": group + rng.normal(size=900)})
    assert tamis.prepare(frame, "y").report.score["all"] == pytest.approx(1.25 / 2.25, abs=0.06)


def test_without_a_signal_every_column_stays(rng):
    frame = pd.DataFrame({"a": [0, 1] * 100, "b": [0, 0, 1, 1] * 50, "y": ([0] * 4 + [1] * 4) * 25})
    result = tamis.prepare(frame, "y")
    assert result.recipe.selected_columns_ == ["a", "b"]
    assert "no signal was found" in str(result.report)
