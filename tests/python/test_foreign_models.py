"""Other libraries' models keep their own levels and trees, in Python and through `tamis explain --model`."""

import json
import pickle

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import shap
import xgboost
from numpy.testing import assert_allclose
from sklearn import cross_decomposition, ensemble, inspection, linear_model, svm, tree

import tamis

TEXTS = {
    "units": ["12 months", "22 months", "32 months", "42 months"],
    "percent": ["10%", "20%", "30%", "40%"],
    "dates": ["01/02/2024", "02/01/2024", "03/04/2024", "2024-05"],
    "digits": ["007", "7", "7.0", "1,000"],
    "truths": ["True", "true", "FALSE", "1"],
    "gap_words": ["NA", "None", "?", "-"],
    "case_and_spaces": ["a", "A", " a", "a "],
    "chinese": ["朝阳", "海淀区", "东", "é"],
}
INTEGERS = {"integers": [30, 10, -20, 40], "long": [2**60 + 1, 2**60, 20240105, 0]}
OTHERS = {"eighths": [0.125, 0.375, 1.0, 1e-7], "singles": np.float32([0.1, 0.2, 0.3, 0.7]), "booleans": [True, False]}
LEVELS = TEXTS | INTEGERS | OTHERS


def table_with(levels, rows=400, ordered=False):
    rng = np.random.default_rng(0)
    codes, a = rng.integers(0, len(levels), rows), rng.normal(size=rows)
    y = a + np.array([5, -3, 9, 0])[codes]
    codes[::17] = -1
    return pd.DataFrame({"a b": a, "c": pd.Categorical.from_codes(codes, levels, ordered)}), y


def light(**options):
    return lightgbm.LGBMRegressor(**{"n_estimators": 8, "n_jobs": 1, "verbose": -1, "min_data_per_group": 5} | options)


def extreme(**options):
    return xgboost.XGBRegressor(
        **{"n_estimators": 8, "max_depth": 3, "n_jobs": 1, "enable_categorical": True} | options
    )


def histogram():
    return ensemble.HistGradientBoostingRegressor(max_iter=8)


def total(model, rows):
    explainer = tamis.TreeExplainer(model)
    return explainer.expected_value + explainer.shap_values(rows).sum(axis=1)


def save(shell, model):
    booster = model.booster_ if isinstance(model, lightgbm.LGBMModel) else model.get_booster()
    booster.save_model(shell.folder / "model.json")
    return "model.json"


def explain(shell, model, rows, *flags):
    name = model if isinstance(model, str) else save(shell, model)
    shell.run("explain", rows if isinstance(rows, str) else shell.save(rows), "--model", name, "-o", "out.csv", *flags)
    return shell.table("out.csv").filter(like="prediction").to_numpy().squeeze()


def refusal(shell, model, rows):
    name = model if isinstance(model, str) else save(shell, model)
    return shell.refusal("explain", shell.save(rows), "--model", name, "-o", "out.csv")


@pytest.mark.parametrize(
    ("make", "kind"),
    [(make, kind) for make in (light, extreme, histogram) for kind in LEVELS if make != extreme or kind not in OTHERS],
)
def test_levels_are_the_models_own(shell, make, kind):
    X, y = table_with(LEVELS[kind])
    model = make().fit(X, y)
    expected = model.predict(X)
    assert_allclose(total(model, X), expected, atol=1e-5)
    reordered = X.assign(c=X["c"].cat.reorder_categories(X["c"].cat.categories[::-1]))[["c", "a b"]]
    assert_allclose(total(model, reordered), model.predict(reordered[["a b", "c"]]), atol=1e-5)
    assert tamis.permutation_importance(model, X, y).baseline == pytest.approx(model.score(X, y), abs=1e-6)
    if make != histogram:
        assert_allclose(explain(shell, model, reordered.assign(note="03/04/2024")), expected, atol=1e-5)
        reordered.to_parquet(shell.folder / "in.parquet")
        assert_allclose(explain(shell, model, "in.parquet"), expected, atol=1e-5)


@pytest.mark.parametrize("make", [light, extreme, histogram])
@pytest.mark.parametrize("kind", ["digits", "case_and_spaces", "gap_words"])
def test_any_frame_gives_the_same_values(make, kind):
    X, y = table_with(TEXTS[kind])
    model = make().fit(X, y)
    texts = X.astype({"c": "str"})
    enum = pl.from_pandas(texts).cast({"c": pl.Enum(sorted(TEXTS[kind]))})
    frames = [texts, X.astype({"c": object}), pl.from_pandas(X), pl.from_pandas(texts), enum, pa.table(texts)]
    # scikit-learn takes a gap in an Arrow dictionary for one of its levels.
    for frame in [*frames, pa.record_batch(texts), *[pa.table(X)] * (make != histogram)]:
        assert_allclose(total(model, frame), model.predict(X), atol=1e-5)
    explainer = pickle.loads(pickle.dumps(tamis.TreeExplainer(model)))
    for row in (0, 1):
        assert_allclose(explainer.shap_values(X.iloc[row]), explainer.shap_values(X)[row])


@pytest.mark.parametrize("make", [light, extreme, histogram])
def test_an_unseen_level_is_a_gap_unless_the_model_refuses_it(shell, make):
    X, y = table_with(list("wxyz"))
    model, new = make().fit(X, y), X.assign(c=X["c"].cat.rename_categories({"w": "W", "x": " x"}))
    if make == extreme:
        with pytest.raises(ValueError, match="'W', which the model does not know"):
            total(model, new)
        assert "--missing" in refusal(shell, model, new)
        gaps = model.predict(X.assign(c=X["c"].mask(X["c"].isin(["w", "x"]))))
        assert_allclose(explain(shell, model, new, "--missing", "W", "--missing", "x"), gaps, atol=1e-5)
        return
    assert_allclose(total(model, new), model.predict(new))
    if make == light:
        assert_allclose(explain(shell, model, new), model.predict(new))
        (finding,) = shell.json("explain", "in.csv", "--model", "model.json", "-o", "out.csv")["findings"]
        assert finding["count"] == new["c"].isin(["W", " x"]).sum()


@pytest.mark.parametrize("declared", ["auto", ["z"], ["z", "c"], []])
@pytest.mark.parametrize("levels", [[30, 10, 20, 40], [1, 2, 3, 4], list("lmhx")], ids=str)
def test_lightgbm_lists_levels_by_dtype_and_not_by_categorical_feature(shell, declared, levels):
    X, y = table_with(levels, ordered=True)
    X.insert(0, "z", np.arange(len(X)) % 4)
    X.insert(1, "constant", pd.Categorical(["k"] * len(X)))
    X = X.assign(flag=X["a b"] > 0, d=pd.Categorical(np.arange(len(X)) % 3 + 1))
    model = light().fit(X, y + 3 * X["z"] + 2 * X["d"].cat.codes, categorical_feature=declared)
    assert_allclose(total(model, X), model.predict(X))
    assert_allclose(total(model, X.astype({"c": object, "d": int})), model.predict(X))
    assert_allclose(explain(shell, model, X), model.predict(X))


def test_columns_that_lightgbm_cannot_tell_apart_are_asked_for(shell):
    X, y = table_with([1, 2, 3, 4], ordered=True)
    X["z"] = np.arange(len(X)) % 4
    model, rows = light().fit(X, y + 3 * X["z"]), X[X["c"].isin([1, 2]) & X["z"].isin([1, 2])]
    assert "--type COLUMN=category" in refusal(shell, model, rows)
    assert_allclose(explain(shell, model, rows, "--type", "c=category"), model.predict(rows))


@pytest.mark.parametrize("make", [light, extreme])
def test_numbers_that_look_like_dates_or_codes_are_numbers(shell, make):
    X = pd.DataFrame(
        {"day": 20240101 + np.arange(300) % 28, "zip": np.arange(300) % 50, "lift": np.arange(300) % 3 == 0}
    )
    model = make().fit(X, X["day"] % 100 + X["zip"] + 9 * X["lift"])
    assert_allclose(explain(shell, model, X.assign(zip=X["zip"].map("{:03}".format))), model.predict(X), atol=1e-4)
    assert "zip" in refusal(shell, model, X.assign(zip="north"))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("make", [light, extreme])
def test_an_array_holds_codes(shell, make):
    X, y = table_with([30, 10, 20, 40])
    codes = np.c_[X["a b"], X["c"].cat.codes.replace(-1, np.nan)]
    assert_allclose(total(model := make().fit(X, y), codes), model.predict(X), atol=1e-5)
    model = (
        light().fit(codes, y, categorical_feature=[1])
        if make == light
        else make(feature_types=["q", "c"]).fit(codes, y)
    )
    assert_allclose(explain(shell, model, pd.DataFrame(codes, columns=["p", "q"])), model.predict(codes), atol=1e-5)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_lightgbm_rounds_an_array_of_integers():
    X = 2**30 + np.arange(400)[:, None]
    model = light().fit(X.astype(float), np.arange(400.0))
    assert_allclose(total(model, X), model.predict(X))


@pytest.mark.parametrize("share", [1e-9, 0.99999, 1 - 1e-7])
def test_xgboosts_base_score_near_its_limits(shell, share):
    X, y = table_with(list("wxyz"))
    model = xgboost.XGBClassifier(n_estimators=2, base_score=share, enable_categorical=True).fit(X, y > 3)
    assert_allclose(explain(shell, model, X), model.predict(X, output_margin=True), rtol=1e-5, atol=1e-4)


def test_xgboosts_missing_value_is_no_code():
    X, y = table_with(list("wxyz"))
    model = extreme(missing=0).fit(X, y)
    assert_allclose(total(model, X), model.predict(X), atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"num_parallel_tree": 2}, {"rate_drop": 0.3, "one_drop": True}], ids=str)
@pytest.mark.parametrize("classes", [2, 3])
def test_early_stopping(shell, options, classes):
    X, y = table_with(list("wxyz"))
    y = pd.qcut(y + 4 * np.random.default_rng(1).normal(size=len(y)), classes, labels=False)
    training, held_out = (X[:200], y[:200]), (X[200:], y[200:])
    model = xgboost.XGBClassifier(early_stopping_rounds=5, enable_categorical=True, n_jobs=1, **options)
    model.fit(*training, eval_set=[held_out], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert_allclose(total(model, X), model.predict(X, output_margin=True), atol=1e-5)
    assert_allclose(explain(shell, model, X), model.predict(X, output_margin=True), atol=1e-5)
    every_tree = model.get_booster().predict(xgboost.DMatrix(X, enable_categorical=True), output_margin=True)
    assert_allclose(total(model.get_booster(), X), every_tree, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*eval_set")
def test_early_stopping_in_lightgbm(shell):
    X, y = table_with(list("wxyz"))
    y += 4 * np.random.default_rng(1).normal(size=len(y))
    data = [lightgbm.Dataset(X[rows], y[rows]) for rows in (slice(200), slice(200, None))]
    stop = lightgbm.early_stopping(5, verbose=False)
    model = lightgbm.train({"verbose": -1}, data[0], 100, data[1:], callbacks=[stop], keep_training_booster=True)
    assert model.best_iteration < model.num_trees()
    model.save_model(shell.folder / "model.txt")
    assert_allclose(total(model, X), model.predict(X))
    assert_allclose(explain(shell, "model.txt", X), model.predict(X))


def saved_as_by(version, shell, model):
    """The file as that version of XGBoost writes it for a pandas frame."""
    path = shell.folder / save(shell, model)
    saved = json.loads(path.read_text())
    saved["version"], trees = version, saved["learner"]["gradient_booster"]["model"]
    if version < [3, 1]:
        del trees["cats"]
    for each in trees["trees"] if version < [3] else []:
        for node in each["categories_nodes"]:
            each["split_conditions"][node] = np.nan
    for each in trees.get("cats", {}).get("enc", []):
        if each.get("offsets"):
            text = bytes(byte % 256 for byte in each["values"])
            each["offsets"] = [len(text[:offset].decode()) for offset in each["offsets"]]
            each["values"] = each["values"][: each["offsets"][-1]]
    path.write_text(json.dumps(saved))
    return path.name


@pytest.mark.filterwarnings("ignore:.*older version|.*Loading")
@pytest.mark.parametrize("version", [[2, 1, 4], [3, 0, 5]], ids=str)
def test_xgboost_without_names_of_levels(shell, version):
    X, y = table_with([3, 1, 2, 0])
    model = extreme().fit(X, y)
    name = saved_as_by(version, shell, model)
    assert f"XGBoost {version[0]}.{version[1]} has no names" in refusal(shell, name, X)
    codes = X.assign(c=X["c"].cat.codes.replace(-1, np.nan))
    assert_allclose(explain(shell, name, codes, "--type", "c=number"), model.predict(X), atol=1e-5)
    assert_allclose(total(xgboost.Booster(model_file=shell.folder / name), X), model.predict(X), atol=1e-5)


@pytest.mark.parametrize(
    "levels", [["北京市", "上海市"], TEXTS["chinese"], ["é", "b", "cc"]], ids=["valid", "chinese", "one"]
)
def test_xgboost_with_names_cut_short(shell, levels):
    X, y = table_with(levels)
    assert "3.1 to 3.3" in refusal(shell, saved_as_by([3, 2, 0], shell, extreme().fit(X, y)), X)


def test_a_frames_own_levels_stand_in_for_names_cut_short(shell):
    X, y = table_with(TEXTS["chinese"])
    model = extreme().fit(X, y)
    cut = xgboost.Booster(model_file=shell.folder / saved_as_by([3, 2, 0], shell, model))
    assert_allclose(total(cut, X), model.predict(X), atol=1e-5)
    with pytest.raises(ValueError, match=r"3\.1 to 3\.3"):
        total(cut, X.astype({"c": "str"}))
    X, y = table_with(list("一二三上"))
    with pytest.raises(ValueError, match="confuses"):
        total(xgboost.Booster(model_file=shell.folder / saved_as_by([3, 2, 0], shell, extreme().fit(X, y))), X)


def test_a_difference_from_the_models_own_output_raises():
    X, y = table_with(list("wxyz"))
    model = extreme().fit(X, y)
    booster = model.get_booster()
    model.predict = lambda rows, **_: booster.inplace_predict(rows) + (rows["c"] == "y")
    with pytest.raises(ValueError, match="as Tamis reads them"):
        total(model, X)
    with pytest.raises(ValueError, match="as Tamis reads them"):
        tamis.permutation_importance(model, X, y)
    assert tamis.TreeExplainer(model).shap_values(X, check_additivity=False).shape == X.shape


@pytest.mark.parametrize("make", [light, extreme, histogram, tree.DecisionTreeRegressor])
def test_an_explainer_outlasts_a_new_fit(make):
    X, y = table_with([3, 1, 2, 0])
    model = make().fit(X, y)
    explainer, expected = tamis.TreeExplainer(model), model.predict(X)
    model.fit(X, -y)
    assert_allclose(explainer.expected_value + explainer.shap_values(X).sum(axis=1), expected, atol=1e-5)


@pytest.mark.parametrize("make", [light, extreme, histogram, tamis.DecisionTreeRegressor])
def test_importances_follow_the_tables_columns(make):
    X, y = table_with(list("wxyz"))
    model = make().fit(X, y)
    expected = inspection.permutation_importance(model, X, y, n_repeats=9, random_state=0).importances_mean
    found = tamis.permutation_importance(model, X.assign(other=1.0)[["other", "c", "a b"]], y, n_repeats=9)
    assert found.names == ["other", "c", "a b"]
    assert_allclose(found.importances_mean, [0, *expected[::-1]], rtol=0.15)


@pytest.mark.parametrize("make", [light, extreme, histogram, tamis.DecisionTreeRegressor])
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_an_explanation_holds_the_cells(make, convert):
    X, y = table_with(["Rome", "Paris", "Oslo"])
    explanation = tamis.TreeExplainer(make().fit(X, y))(convert(X[1:9][["c", "a b"]]))
    assert explanation.data.tolist() == X[1:9].to_numpy().tolist()


def test_path_dependent_values_follow_the_shares_of_the_data():
    X = np.random.default_rng(0).normal(size=(300, 3)).round(2)
    y = X[:, 0] + X[:, 1] * X[:, 2]
    model = ensemble.RandomForestRegressor(3, max_depth=2, min_samples_leaf=20, random_state=0).fit(X, y)
    data = np.vstack([X[:60], X[np.argsort(y)[-40:]]])
    ours, theirs = (
        each.TreeExplainer(model, data, feature_perturbation="tree_path_dependent") for each in (tamis, shap)
    )
    assert ours.expected_value == pytest.approx(model.predict(data).mean())
    assert_allclose(ours.shap_values(X), theirs.shap_values(X), atol=1e-9)
    assert_allclose(ours.shap_interaction_values(X).sum(axis=2), ours.shap_values(X), atol=1e-9)
    # Most leaves have none of these rows.
    deep = tree.DecisionTreeRegressor().fit(X, y)
    few = tamis.TreeExplainer(deep, X[:3], feature_perturbation="tree_path_dependent")
    assert few.expected_value == pytest.approx(y[:3].mean())
    assert_allclose(few.expected_value + few.shap_values(X).sum(axis=1), y, atol=1e-9)


@pytest.mark.filterwarnings("ignore:.*gblinear")
@pytest.mark.parametrize(
    ("model", "link"),
    [
        (cross_decomposition.PLSRegression(2), np.asarray),
        (linear_model.PoissonRegressor(), np.log),
        (svm.SVR(kernel="linear"), np.asarray),
        (xgboost.XGBRegressor(booster="gblinear", n_estimators=5), np.asarray),
        (tamis.Ridge(), np.asarray),
    ],
)
def test_linear_values_sum_to_the_models_own_output(model, link):
    X = pd.DataFrame(np.random.default_rng(0).normal(10, 1, (99, 3)), columns=list("abc"))
    explainer = tamis.LinearExplainer(model.fit(X, 3 * X["a"]), X[:30])
    assert_allclose(explainer.expected_value + explainer.shap_values(X).sum(axis=1), link(model.predict(X)), rtol=1e-6)


def test_a_model_that_is_not_linear_in_its_coefficients_is_refused():
    X = np.random.default_rng(0).normal(size=(90, 2))
    with pytest.raises(ValueError, match="not linear"):
        tamis.LinearExplainer(svm.SVC(kernel="linear").fit(X, np.digitize(X[:, 0], [-0.5, 0.5])), X)


def test_a_row_of_gaps_keeps_its_place_among_the_explained(shell):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    model = light().fit(X, X["a"])
    X.iloc[1] = np.nan
    assert_allclose(explain(shell, model, X), model.predict(X))
    shell.run("explain", shell.save(X.assign(y=X["a"])), "-t", "y", "-o", "own.csv")
    assert len(shell.table("own.csv")) == len(X)
