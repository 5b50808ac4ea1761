"""Each rule of the automatic plan, where it must act and where it must not. All the tables are made up."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_val_score

import tamis

pytestmark = pytest.mark.filterwarnings("ignore::tamis.DataWarning")
ROWS = 1500


def found(recipe, topic):
    return {each.get("column"): each["text"] for each in recipe.findings_ if each["topic"] == topic}


def kinds(frame, target=None, **flags):
    return {column["name"]: column["kind"] for column in tamis.prepare(frame, target, **flags).report.columns}


def saved(recipe, folder):
    recipe.save(folder / "recipe.json")
    return (folder / "recipe.json").read_text()


def test_a_whole_number_is_a_category_or_a_curve_only_where_that_predicts_better(rng):
    frame = pd.DataFrame({name: rng.integers(0, 60, ROWS) for name in ("shop", "age", "count", "noise")})
    frame["twin"] = 100 + rng.permutation(60)[frame["shop"]]
    y = rng.normal(size=60)[frame["shop"]] + ((frame["age"] - 30) / 15) ** 2 + frame["count"] / 20
    y += rng.normal(0, 0.3, ROWS)
    recipe = tamis.Recipe().fit(frame[:1000], y[:1000])
    said = found(recipe, "categorised")
    assert "ramps" in said.pop("age")
    assert list(said) in (["shop"], ["twin"])
    model = RidgeCV().fit(recipe.transform(frame[:1000]), y[:1000])
    assert model.score(recipe.transform(frame[1000:]), y[1000:]) > 0.94
    assert not found(tamis.Recipe(types=dict.fromkeys(frame, "number")).fit(frame, y), "categorised")


def test_the_hour_of_a_date_may_be_a_category(rng):
    frame = pd.DataFrame({"at": pd.date_range("2022", periods=ROWS, freq="100min")})
    y = rng.normal(size=24)[frame["at"].dt.hour] + rng.normal(0, 0.3, ROWS)
    table = tamis.Recipe().fit_transform(frame, y)
    assert_array_equal(table["at_hour_code_7"], frame["at"].dt.hour == 7)
    assert not table.columns.str.contains("weekday_code").any()


def test_a_number_that_only_counts_time_is_no_category_for_later_rows(rng):
    frame = pd.DataFrame({"t": np.arange(ROWS), "wave": np.arange(ROWS) // 100, "x": rng.normal(size=ROWS)})
    y = rng.normal(size=15)[frame["wave"]] + frame["x"]
    assert "wave" in found(tamis.Recipe().fit(frame, y), "categorised")
    assert not found(tamis.Recipe(time="t").fit(frame, y), "categorised")


@pytest.mark.parametrize(
    ("values", "odd", "kind"),
    [
        (range(400, 460), ["V58", "V58"], "category"),
        (np.arange(4000, 4060) / 10, ["V58.6", "E941.2"], "category"),
        (range(400, 460), ["O12"], "number"),
        (np.arange(4001, 4600, 2) / 10, ["E01", "E01"], "number"),
        (np.arange(4001, 4060, 2) / 10, ["V58", "V58"], "category"),
        (range(400, 460), ["401A", "401A"], "category"),
        (range(-30, 30), ["E01", "E01"], "number"),
    ],
)
def test_codes_with_letters(values, odd, kind):
    assert kinds(pd.DataFrame({"c": [*map(str, list(values) * 20), *odd]}))["c"] == kind


@pytest.mark.parametrize(
    ("far", "name"), [([96, 98], "n_is_96_to_98"), ([30_000], "n_is_30000"), ([999] * 30, "n_is_999")]
)
def test_far_values_get_an_indicator_and_leave_the_scale(rng, far, name):
    is_far = rng.random(ROWS) < 0.02 * len(far)
    counts = np.where(is_far, rng.choice(far, ROWS), rng.poisson(2, ROWS))
    table = tamis.prepare(pd.DataFrame({"n": counts}), scale="none", outliers="keep").table
    assert_array_equal(table[name], is_far)
    assert_array_equal(table["n"], np.where(is_far, 2, counts))
    assert list(tamis.prepare(pd.DataFrame({"n": counts}), keep_codes=True).table) == ["n"]


def test_tails_modes_ladders_and_flags_are_no_far_values(rng):
    frame = pd.DataFrame(
        {
            "tail": rng.lognormal(0, 3, ROWS).round(),
            "modes": rng.normal(size=ROWS) + 1000 * (rng.random(ROWS) < 0.3),
            "ladder": rng.choice([10, 50, 100, 500, 1000, 5000, 10_000, 50_000], ROWS),
            "flag": rng.choice([0, 1000], ROWS),
            "cap": np.minimum(rng.normal(50, 20, ROWS), 80),
        }
    )
    assert not found(tamis.Recipe().fit(frame), "extremes")


def test_an_open_end_is_told_from_a_gap():
    days = [*pd.date_range("2020-01-01", periods=50, freq="5D").strftime("%Y-%m-%d"), *["9999-12-31"] * 10, None]
    table = tamis.prepare(pd.DataFrame({"end": days}), scale="none").table
    assert table["end_days"].between(18_262, 18_507).all()
    assert table[["end_is_9999-12-31", "end_days_missing"]].sum().tolist() == [10, 1]


def test_row_numbers_and_their_look_alikes(rng):
    dense = lambda: rng.choice(np.arange(5000, 5800), 600, replace=False)  # noqa: E731
    frame = pd.DataFrame({name: dense() for name in ("k", "序", "order_num", "day", "金额", "unitPrice")})
    frame = frame.assign(sparse=rng.choice(10**6, 600, replace=False), repeats=rng.integers(0, 700, 600))
    assert [name for name, kind in kinds(frame).items() if kind == "identifier"] == ["k", "序", "order_num"]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("c", "p{}@example.org"),
        ("c", "Made Up <p{}@example.org>"),
        ("c", "1380013{}"),
        ("c", "138-0013-{}"),
        ("c", "+44 20 7946 {}"),
        ("c", "(212) 555-{}"),
        ("c", "000-12-{}"),
        ("c", "11010119900307{}"),
        ("电话", "6543{}"),
        ("phone_home", "020 7946 {}"),
    ],
)
@pytest.mark.parametrize("preset", ["any", "trees"])
def test_personal_data_never_reaches_a_recipe(rng, tmp_path, name, form, preset):
    person = rng.integers(0, 15, 600)
    frame = pd.DataFrame({name: [form.format(7310 + k) for k in person], "x": rng.normal(size=600)})
    recipe = tamis.Recipe(preset=preset).fit(frame, person % 2 + frame["x"])
    assert recipe.selected_columns_ == ["x"]
    assert form.format(7311) not in saved(recipe, tmp_path)


def test_a_few_addresses_among_other_levels_are_left_out(rng, tmp_path):
    frame = pd.DataFrame({"source": rng.choice(["web", "shop", "a@example.org"], 600, p=[0.45, 0.45, 0.1])})
    frame["phone"] = rng.choice(["yes", "no"], 600)
    recipe = tamis.Recipe().fit(frame)
    assert recipe.selected_columns_ == ["source", "phone"]
    assert "@" not in saved(recipe, tmp_path)


@pytest.mark.parametrize("name", ["patient_id", "patient_nbr", "subject", "客户编号"])
def test_people_with_few_rows_group_the_score(rng, name):
    person = np.repeat(np.arange(200), 6)
    frame = pd.DataFrame({name: 7 * person, "height": rng.normal(size=200)[person], "y": rng.normal(size=200)[person]})
    frame["visit"] = rng.normal(size=1200)
    score = tamis.prepare(frame, "y").report.score
    assert score["all"] < 0.1
    assert "groups" in score["method"]
    for flag in ("drop", "passthrough"):
        assert tamis.prepare(frame, "y", **{flag: name}).report.score["all"] < 0.1
    assert tamis.prepare(frame, "y", keep=name).report.score["all"] > 0.5


@pytest.mark.parametrize(
    ("name", "levels", "flags"),
    [("shop_id", 100, {}), ("customer_zip_code", 100, {}), ("user_id", 30, {}), ("user_id", 100, {"time": "t"})],
)
def test_ids_that_new_rows_will_have_again_stay(rng, name, levels, flags):
    frame = pd.DataFrame({name: rng.integers(0, levels, ROWS), "t": np.arange(ROWS)})
    frame["y"] = rng.normal(size=levels)[frame[name]] + rng.normal(0, 0.3, ROWS)
    assert tamis.prepare(frame, "y", **flags).report.score["selected"] > 0.7


@pytest.mark.parametrize(
    ("formula", "gone", "warned"),
    [
        ("a + b + c", "abc", ""),
        ("a - b", "ab", ""),
        ("((a + b + c) / 3).round(1)", "abc", ""),
        ("0.3 * a + 0.7 * b", "ab", ""),
        ("(a + b).where(d > 21, d)", "ab", ""),
        ("2 * a + 3 * b", "", "ab"),
        ("a + b + noise", "", ""),
        ("(a / b).round(3)", "a", ""),
        ("a * b * (1 + noise / 10)", "", ""),
        ("a**3", "a", ""),
        ("((a + b) / 2).astype('float32')", "ab", ""),
        ("a + noise / 10", "", "a"),
        ("(a**2 / 100).round()", "", "a"),
        ("100 * (a > 50) + noise", "", ""),
    ],
)
def test_what_gives_the_target_exactly_goes(rng, formula, gone, warned):
    frame = pd.DataFrame(rng.uniform(20, 90, (ROWS, 5)).round(2), columns=list("abcde"))
    y = eval(formula, {**frame, "noise": rng.normal(size=ROWS)})
    recipe = tamis.Recipe(select="none").fit(frame, y)
    assert ("".join(found(recipe, "leak")), "".join(found(recipe, "warning"))) == (gone, warned)


def test_of_two_dates_only_the_end_goes_and_a_bare_formula_stays(rng):
    start = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(0, 10**7, 500), "s")
    minutes = rng.integers(2, 90, 500)
    frame = pd.DataFrame({"start": start, "end": start + pd.to_timedelta(minutes, "min")})
    assert list(found(tamis.Recipe().fit(frame, minutes), "leak")) == ["end"]
    parts = pd.DataFrame(rng.normal(size=(500, 2)), columns=["a", "b"])
    assert tamis.Recipe().fit(parts, parts["a"] + parts["b"]).selected_columns_ == ["a", "b"]


def test_the_past_of_a_long_or_cumulative_series_is_no_leak(rng):
    for steps in (rng.normal(0.3, 1, 20_001), rng.uniform(1, 2, 20_001)):
        series = np.cumsum(steps)
        frame = pd.DataFrame({"t": np.arange(20_000), "before": series[:-1]})
        assert not found(tamis.Recipe(time="t", select="none").fit(frame, series[1:]), "leak")


def test_with_a_time_each_column_is_filled_by_what_guesses_it_best(rng):
    frame = pd.DataFrame({"t": np.arange(ROWS) // 3, "g": np.arange(ROWS) % 3, "noise": rng.normal(size=ROWS)})
    frame["walk"] = rng.normal(size=(ROWS // 3, 3)).cumsum(axis=0).ravel()
    frame.loc[5::7, ["noise", "walk"]] = np.nan
    recipe = tamis.Recipe(time="t", group="g", scale="none", outliers="keep")
    table = recipe.fit_transform(frame.sample(frac=1, random_state=0)).sort_index()
    assert_array_equal(table["walk"], frame.groupby("g")["walk"].ffill())
    assert_allclose(table["noise"], frame["noise"].fillna(frame["noise"].median()))


def test_with_a_time_target_means_come_from_earlier_rows(rng):
    frame = pd.DataFrame({"t": np.arange(ROWS), "c": rng.choice(list("abc"), ROWS)})
    y = rng.normal(size=ROWS)
    plan = [{"name": "encode", "method": "target", "smoothing": 0}]
    means = tamis.Recipe(plan, time="t").fit_transform(frame, y)["c_mean"]
    for row in (100, 750, 1499):
        assert means[row] == pytest.approx(y[(frame["c"] == frame["c"][row]) & (frame["t"] < row // 100 * 100)].mean())


def test_columns_that_matter_only_together_stay(rng):
    frame = pd.DataFrame(rng.uniform(-1, 1, (4000, 16))).add_prefix("x")
    strong = frame.iloc[:, :10] @ np.linspace(1, 3, 10)
    y = strong + np.sign(frame["x10"] * frame["x11"]) + rng.normal(size=4000)
    kept = tamis.Recipe().fit(frame, y).selected_columns_
    assert {"x10", "x11"} <= set(kept)
    assert len(kept) <= 13


def test_faint_effects_stay_in_a_small_table_and_noise_goes_from_a_large_one(rng):
    frame = pd.DataFrame(rng.normal(size=(4000, 25))).add_prefix("x")
    noise = rng.normal(size=4000)
    faint = 2 * frame["x0"] + 0.12 * frame.sum(axis=1) + noise
    assert len(tamis.Recipe().fit(frame[:200], faint[:200]).selected_columns_) >= 20
    assert len(tamis.Recipe().fit(frame, 2 * frame["x0"] + noise).selected_columns_) <= 3


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_boosted_score_is_near_lightgbms(rng, classes):
    frame = pd.DataFrame(rng.uniform(size=(3000, 6))).add_prefix("x")
    y = 10 * np.sin(np.pi * frame["x0"] * frame["x1"]) + 20 * (frame["x2"] - 0.5) ** 2 + rng.normal(0, 2, 3000)
    y = pd.qcut(y, classes, labels=list("abcd")[:classes]).astype(str) if classes else y
    model = (LGBMClassifier if classes else LGBMRegressor)(verbose=-1)
    theirs = cross_val_score(model, frame, y, cv=3, scoring="roc_auc_ovr" if classes else "r2").mean()
    ours = tamis.prepare(frame.assign(y=y), "y", construct="none").report.score["models"][0]
    assert ours["model"] == "boosted"
    assert np.mean(ours["all"]) == pytest.approx(theirs, abs=0.02)


def test_precision_is_that_of_the_table_though_a_rare_class_is_sampled_densely(rng):
    frame = pd.DataFrame({"x": rng.normal(size=100_000), "y": np.where(rng.random(100_000) < 0.01, "bad", "good")})
    report = tamis.prepare(frame, "y").report
    assert report.score["pr_auc"] == pytest.approx(0.01, abs=0.004)
    assert report.score["ks"] < 0.2
    assert "bad (1.0%)" in str(report)
    assert '"bad"' in report.score["pr_auc_note"]


def test_weights_count_in_the_score_and_the_means_and_are_no_feature(rng, shell):
    frame = pd.DataFrame(
        {"x": rng.normal(size=ROWS), "c": rng.choice(list("ab"), ROWS), "w": rng.choice([0.001, 1], ROWS)}
    )
    frame["y"] = np.where(frame["w"] == 1, frame["x"] + 0.1 * rng.normal(size=ROWS), 5 * rng.normal(size=ROWS))
    result = tamis.prepare(frame, "y", weight="w")
    assert all(np.mean(model["all"]) > 0.9 for model in result.report.score["models"])
    assert list(result.table)[-2:] == ["w", "y"]
    assert result.table["w"].equals(frame["w"])
    assert "w" not in result.recipe.transform(frame[["x", "c"]])
    shell.run("prep", shell.save(frame), "-t", "y", "--weight", "w")
    assert_allclose(shell.table("prepared/prepared.csv"), result.table)
    recipe = tamis.Recipe([{"name": "encode", "method": "target", "smoothing": 0}], weight="w").fit(
        frame.drop(columns="y"), frame["y"]
    )
    own = frame[frame["c"] == frame["c"][0]]
    assert recipe.transform(frame)["c_mean"][0] == pytest.approx(np.average(own["y"], weights=own["w"]))
    for bad, words in ((-frame["w"], "0 or more"), (frame["w"].shift(), "1 gap"), (frame["c"], "not numbers")):
        with pytest.raises(ValueError, match=words):
            tamis.prepare(frame.assign(w=bad), "y", weight="w")


def test_the_preset_for_trees_gives_fixed_categoricals(rng):
    frame = pd.DataFrame({"size": rng.lognormal(size=600), "town": rng.choice(["b", "a", "c", None], 600)})
    y = frame["size"] + 5 * (frame["town"] == "b") + rng.normal(size=600)
    frame.loc[::7, "size"] = np.nan
    recipe = tamis.Recipe(preset="trees")
    table = recipe.fit_transform(frame, y)
    pd.testing.assert_frame_equal(table, frame.astype({"town": "category"}))
    assert list(tamis.Recipe(preset="trees").fit_transform(frame.add_suffix(",1"))) == ["size_1", "town_1"]
    new = {"size": [1.0, 2.0], "town": ["c", "unseen"]}
    assert recipe.transform(pd.DataFrame(new))["town"].cat.codes.tolist() == [2, -1]
    assert recipe.transform(pl.DataFrame(new))["town"].dtype == pl.Enum(list("abc"))
    assert recipe.transform(pa.table(new))["town"].chunk(0).indices.to_pylist() == [2, None]


def test_the_preset_for_linear_models_adds_ramps_where_a_line_bends(rng):
    frame = pd.DataFrame(rng.uniform(-2, 2, (ROWS, 2)), columns=["bent", "straight"])
    y = frame["bent"] ** 2 + frame["straight"] + rng.normal(0, 0.2, ROWS)
    table = tamis.Recipe(preset="linear").fit_transform(frame, y)
    assert table.columns.str.split("_").str[0].tolist() == ["bent"] * 5 + ["straight"]
    assert RidgeCV().fit(table, y).score(table, y) > 0.97


def test_many_small_classes_are_refused_with_the_way_out(rng):
    frame = pd.DataFrame({"x": rng.normal(size=2000)})
    low = rng.integers(5, 45, 2000)
    for y in ([f"{k}-{k + 5}K" for k in low], [f"kind {k}" for k in rng.integers(0, 300, 2000)]):
        with pytest.raises(ValueError, match=r"types=.*number.*task="):
            tamis.Recipe().fit(frame, y)
    assert tamis.Recipe().fit(frame, [f"kind {k}" for k in low]).selected_columns_ == ["x"]
    assert (
        tamis.prepare(frame.assign(y=[f"{k}-{k + 4}K" for k in low]), "y", types={"y": "number"}).table["y"].mean() > 20
    )


@pytest.mark.filterwarnings("error::tamis.DataWarning")
class TestDrift:
    @staticmethod
    def rows(rng, count):
        return pd.DataFrame(
            {
                "income": rng.lognormal(10, 0.5, count),
                "late": rng.poisson(0.1, count),
                "owns": rng.choice([0, 1], count, p=[0.05, 0.95]),
                "grade": rng.choice(list("ABCD"), count, p=[0.6, 0.3, 0.09, 0.01]),
                "debt": np.where(rng.random(count) < 0.5, np.nan, rng.uniform(size=count)),
            }
        )

    def test_rows_like_the_training_rows_are_quiet(self, rng):
        recipe = tamis.Recipe().fit(self.rows(rng, 2000))
        for count in [1, 10, 12, 30, 100, 50_000] * 3:
            assert len(recipe.transform(self.rows(rng, count))) == count

    @pytest.mark.parametrize(
        ("column", "change", "words"),
        [
            ("income", lambda own: own / 1000, "100% of the new values are below"),
            ("income", lambda own: own * 1.6, "where"),
            ("income", lambda own: own.median(), "100% of the new values are from"),
            ("late", lambda own: own + 1, "100% of the new values are 1 or more"),
            ("owns", lambda own: 1 - own, "below 1"),
            ("late", lambda own: own * 1000, "or more"),
            ("grade", lambda _: "A", '100% of the new values are "A"'),
            (
                "debt",
                lambda own: own.fillna(own.dropna().sample(len(own), replace=True, ignore_index=True, random_state=0)),
                "0% of the new rows have a gap",
            ),
        ],
    )
    def test_a_move_in_either_direction_is_told(self, rng, tmp_path, column, change, words):
        tamis.Recipe().fit(self.rows(rng, 2000)).save(tmp_path / "recipe.json")
        new = self.rows(rng, 300)
        with pytest.warns(tamis.DataWarning, match=f"{column}: it has moved.*{words}"):
            tamis.Recipe.load(tmp_path / "recipe.json").transform(new.assign(**{column: change(new[column])}))

    def test_the_summary_holds_the_deciles_of_the_needed_columns(self, rng, tmp_path):
        frame = self.rows(rng, 2000)
        recipe = tamis.Recipe(count=1).fit(frame, np.log(frame["income"]) + rng.normal(size=2000))
        [step] = (step for step in json.loads(saved(recipe, tmp_path))["steps"] if step["step"] == "drift")
        [column] = step["columns"]
        assert (column["name"], column["counts"]) == ("income", [0, *[200] * 10, 0, 0])
        assert column["edges"][1:-1] == sorted(frame["income"])[200::200]


def test_amounts_are_no_phone_numbers(rng):
    frame = pd.DataFrame(
        {"x": rng.integers(13 * 10**9, 2 * 10**10, 500), "revenue_mobile": rng.integers(10**6, 10**7, 500)}
    )
    assert set(kinds(frame).values()) == {"number"}


def test_a_text_gives_no_terms_from_personal_data(rng, tmp_path):
    person = rng.integers(0, 8, 600)
    notes = [f"call (212) 555-731{k} or write to zq{k}@example.org, order {i}" for i, k in enumerate(person)]
    text = saved(tamis.Recipe().fit(pd.DataFrame({"note": notes})), tmp_path)
    assert [word in text for word in ("write", "zq3", '7313"')] == [True, False, False]


def test_a_real_loss_stays_in_the_target(rng):
    frame = pd.DataFrame(
        {"x": rng.normal(size=500), "y": np.where(rng.random(500) < 0.3, -100, rng.integers(0, 200, 500))}
    )
    assert len(tamis.prepare(frame, "y").table) == 500


def test_leaks_beside_zeros_and_gaps(rng):
    frame = pd.DataFrame(rng.uniform(20, 90, (ROWS, 3)).round(2), columns=list("abc"))
    claims = frame["a"] * (rng.random(ROWS) < 0.2)
    assert list(found(tamis.Recipe().fit(frame.assign(z=np.log1p(claims)), claims), "leak")) == ["z"]
    gappy = frame.assign(a=frame["a"].mask(rng.random(ROWS) < 0.2))
    assert list(found(tamis.Recipe().fit(gappy, frame["a"] + frame["b"]), "leak")) == ["a", "b"]


def test_a_rising_price_is_not_clipped_in_later_rows(rng):
    price = np.exp(np.cumsum(rng.normal(0.004, 0.01, ROWS + 1)))
    frame = pd.DataFrame({"t": np.arange(ROWS), "before": price[:-1]})
    recipe = tamis.Recipe(time="t", scale="none").fit(frame[:700], price[1:701])
    assert_array_equal(recipe.transform(frame[700:])["before"], frame["before"][700:])


def test_later_targets_change_no_earlier_means(rng):
    frame = pd.DataFrame({"t": np.arange(ROWS), "c": rng.integers(0, 400, ROWS)})
    y = rng.normal(size=400)[frame["c"]] + rng.normal(size=ROWS)
    recipe = tamis.Recipe([{"name": "encode", "method": "target", "columns": ["c"]}], time="t")
    means = [
        recipe.fit_transform(frame, own)["c_mean"][:1100] for own in (y, np.where(frame["t"] < 1000, y, 50 - 9 * y))
    ]
    assert_allclose(*means, atol=1e-9)


def test_patients_with_many_rows_group_the_score(rng):
    person = np.repeat(np.arange(60), 25)
    frame = pd.DataFrame({"patient_id": person, "height": rng.normal(size=60)[person], "x": rng.normal(size=1500)})
    report = tamis.prepare(frame.assign(y=rng.normal(size=60)[person]), "y").report
    assert report.score["all"] < 0.2
    assert "groups" in report.score["method"]


def test_a_column_of_names_is_not_encoded(rng):
    names = [f"张{chr(0x4E00 + 7 * k)}" for k in rng.integers(0, 100, 400)]
    result = tamis.prepare(pd.DataFrame({"姓名": names, "x": rng.normal(size=400)}))
    assert list(result.table) == ["x"]


@pytest.mark.parametrize(("others", "classes"), [(["AS", "EU"], ["AS", "EU", "NA"]), (["HI", "LO"], ["HI", "LO"])])
def test_na_is_a_class_only_among_codes(rng, others, classes):
    frame = pd.DataFrame({"x": rng.normal(size=300), "y": [*others, "NA"] * 100})
    report = tamis.prepare(frame, "y").report.to_dict()
    assert report["target"]["classes"] == classes
    assert report["rows_prepared"] == 100 * len(classes)
    assert any('those with "NA"' in finding["text"] for finding in report["findings"]) == ("NA" not in classes)
