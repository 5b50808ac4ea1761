"""The selectors, the step and `tamis select`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import base, linear_model, model_selection, pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import tamis

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 7)) + RNG.normal(size=(120, 1))
Y = X[:, :4] @ [3, -2, 1, 0.5] + RNG.normal(size=120)
METHODS = "auto forward backward stability mrmr pearson spearman mi lasso ridge mdi mdi-oob permutation shap"


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(
    ("model", "y", "options"),
    [
        (tamis.LinearRegression(), Y, {}),
        (linear_model.LinearRegression(fit_intercept=False), Y + 1, {"cv": model_selection.TimeSeriesSplit(3)}),
        (tamis.Ridge(20), Y, {"scoring": "neg_mean_squared_error", "cv": model_selection.GroupKFold(3)}),
        (tamis.LogisticRegression(), Y > 0, {"scoring": "neg_log_loss", "cv": 3}),
        (tamis.RandomForestClassifier(5), np.digitize(Y, [-2, 2]), {"cv": 3}),
        (tamis.DecisionTreeRegressor(max_depth=3), Y, {"cv": 3}),
    ],
)
def test_the_fast_search_equals_fitting_each_set(model, y, options, direction):
    groups = np.arange(120) // 10 if "scoring" in options and not base.is_classifier(model) else None
    fast, slow = (
        tamis.SequentialFeatureSelector(each, n_features_to_select=3, direction=direction, **options).fit(X, y, groups)
        for each in (model, pipeline.make_pipeline(model))
    )
    assert_allclose(fast.steps_, slow.steps_, atol=1e-5)
    assert_array_equal(fast.get_support(), slow.get_support())


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_search_takes_a_category_whole_and_is_not_upset_by_copies(direction):
    frame = pd.DataFrame(
        {"a": X[:, 0], "copy": X[:, 0], "c": RNG.choice(list("pqrs"), 120), "noise": X[:, 6], "same": 1}
    )
    y = frame["a"] + frame["c"].map({"p": 0, "q": 3, "r": 1, "s": 2}) + 0.1 * RNG.normal(size=120)
    search = tamis.SequentialFeatureSelector(tamis.LinearRegression(), direction=direction, tol=0.002).fit(frame, y)
    assert list(search.transform(frame)) in (["a", "c"], ["copy", "c"])
    expected = model_selection.cross_val_score(
        linear_model.LinearRegression(), pd.get_dummies(frame[["a", "c"]]), y
    ).mean()
    assert search.steps_[-1][1] == pytest.approx(expected, abs=1e-6)


def test_a_wide_search_equals_fitting_each_set():
    wide = np.c_[X[:30], RNG.normal(size=(30, 30))]
    fast, slow = (
        tamis.SequentialFeatureSelector(each, n_features_to_select=2, cv=3).fit(wide, Y[:30])
        for each in (tamis.LinearRegression(), pipeline.make_pipeline(linear_model.LinearRegression()))
    )
    assert_allclose(fast.steps_, slow.steps_)


@pytest.mark.parametrize("has_target", [True, False])
def test_the_correlation_filter_ignores_the_order_of_columns(has_target):
    cells = RNG.normal(size=(60, 6)) @ RNG.normal(size=(6, 300))
    cells = np.c_[cells, 2 * cells[:, :5]]
    y, order = Y[:60] if has_target else None, RNG.permutation(305)
    kept = tamis.CorrelationFilter(0.8).fit(cells, y).get_support()
    assert_array_equal(tamis.CorrelationFilter(0.8).fit(cells[:, order], y).get_support(), kept[order])
    r = np.abs(np.corrcoef(cells.T))
    assert (r[kept][:, kept] >= 0.8).sum() == kept.sum()
    assert (r[~kept][:, kept] >= 0.8).any(axis=1).all()


def test_mrmr_passes_over_a_copy_that_a_ranking_takes():
    a, b, noise = RNG.normal(size=(3, 2000))
    frame = pl.DataFrame({"noise": noise, "a": a, "near": a + 0.2 * RNG.normal(size=2000), "b": b})
    assert tamis.MRMRSelector(2).fit_transform(frame, 2 * a + b).columns == ["a", "b"]
    assert tamis.RankingSelector("pearson", 2).fit_transform(frame, 2 * a + b).columns == ["a", "near"]
    assert tamis.RankingSelector("pearson", threshold=0.3).fit(frame, 2 * a + b).order_ == [1, 2, 3]


def test_stability_keeps_to_its_bound():
    cells = RNG.normal(size=(200, 500))
    selector = tamis.StabilitySelector().fit(cells, cells[:, :3].sum(axis=1) + RNG.normal(size=200))
    assert selector.false_picks_bound_ == pytest.approx(20**2 / 0.5 / 500)
    assert selector.get_support()[:3].all()
    assert selector.get_support()[3:].sum() <= selector.false_picks_bound_


@pytest.mark.parametrize(
    ("model", "y"), [(tamis.Ridge(), Y), (tamis.LogisticRegression("l1"), np.where(Y > 0, "up", "down"))]
)
def test_coefficients_are_standardised(model, y):
    selector = tamis.CoefficientSelector(model, max_features=2).fit(X * [1e6, 1e3, 1e-6, 1, 1, 1, 1], y)
    assert selector.get_support(indices=True).tolist() == [0, 1]
    assert_allclose(
        selector.scores_, np.abs(base.clone(model).fit((X - X.mean(0)) / X.std(0), y).coef_).ravel(), atol=1e-6
    )


@pytest.mark.parametrize("method", METHODS.split())
@pytest.mark.parametrize("has_classes", [False, True])
def test_every_method_on_a_raw_table(shell, houses, method, has_classes):
    houses = houses.dropna(subset="price")
    frame = houses.assign(price=pd.qcut(houses["price"], 3, labels=list("低中高"))) if has_classes else houses
    found = shell.json("select", shell.save(frame), "-t", "price", "-m", method, "--count", 4)
    assert len(found["selected"]) == 4
    assert "area" in found["selected"]
    assert method == "mrmr" or "district" in found["selected"]
    assert found["score"]["selected"] > 0.45
    assert len(found["steps"]) == {"forward": 4, "backward": 7}.get(method, 0)


@pytest.mark.parametrize("flags", [["--model", "forest"], ["--time", "sold"], ["--group", "agent"]])
def test_a_search_by_other_models_and_folds(shell, houses_csv, flags):
    assert shell.json("select", houses_csv, "-t", "price", "-m", "forward", "-n", 2, *flags)["selected"] == [
        "area",
        "district",
    ]


def test_the_printed_score_had_no_part_in_the_choice(shell):
    frame = pd.DataFrame(RNG.normal(size=(100, 3000))).add_prefix("x")
    found = shell.json("select", shell.save(frame), "-t", "x0", "-m", "forward", "--count", 8)
    assert found["steps"][-1]["search_score"] > 0.5 > 0.1 > found["score"]["selected"]
    assert f"{found['steps'][-1]['search_score']:.3f}" not in shell.run(
        "select", "in.csv", "-t", "x0", "-m", "forward", "--count", 8
    )


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_all_the_ranks_in_one_table(shell, houses, houses_csv):
    first = shell.json("rank", houses_csv, "-t", "price", "-m", "all")[0]
    assert first["column"] == "area"
    assert first["scores"]["spearman"] == pytest.approx(houses["area"].corr(houses["price"], "spearman"))
    assert "gain-ratio" in shell.run("rank", houses_csv, "-t", "garage", "-m", "all")
    assert len(tamis.prepare(houses, "price", select="lasso", count=3).recipe.selected_columns_) == 3


@parametrize_with_checks(
    [
        tamis.ShadowSelector(),
        tamis.RankingSelector(),
        tamis.MRMRSelector(),
        tamis.CorrelationFilter(),
        tamis.StabilitySelector(n_resamples=10),
        tamis.CoefficientSelector(tamis.Ridge()),
        tamis.SequentialFeatureSelector(tamis.LogisticRegression(), cv=2),
    ]
)
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["pearson", "mi", "mdi", "shap"])
def test_a_category_of_many_small_levels_does_not_outrank_a_real_effect(shell, method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=1500), "noise": [f"n{i}" for i in rng.integers(0, 600, 1500)]})
    frame["y"] = 0.4 * frame["a"] + rng.normal(size=1500)
    assert shell.json("rank", shell.save(frame), "-t", "y", "-m", method)[0]["column"] == "a"


def test_a_search_gives_the_best_first_and_leaves_out_the_group(shell, houses_csv):
    found = shell.json("select", houses_csv, "-t", "price", "-m", "backward", "-n", 4, "--group", "district")
    assert found["selected"][0] == "area"
    assert "district" not in found["selected"]
    assert "area" in shell.json("select", houses_csv, "-m", "correlation")["selected"]


@pytest.mark.parametrize("method", ["mi", "lasso", "mdi-oob"])
def test_the_selectors_see_the_table_that_rank_sees(shell, method):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=400), "new": rng.random(400) < 0.5})
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, 400), "h")
    frame["shop"] = [f"s{n}" for n in rng.geometric(0.06, 400)]
    y = frame["x"] + frame["day"].dt.weekday + rng.normal(size=400)
    frame.assign(y=y).to_parquet(shell.folder / "in.parquet")
    ranked = {row["column"]: row["score"] for row in shell.json("rank", "in.parquet", "-t", "y", "-m", method)}
    scores = tamis.RankingSelector(method).fit(frame, y).scores_
    # Only their folds differ, since rank keeps the copies of a row together.
    assert_allclose(scores, [ranked[name] for name in frame], atol=0.05 if method == "lasso" else 1e-12)
    assert np.argmax(scores) == 2


def test_the_correlation_filter_takes_a_repeated_date_for_a_copy():
    when = pd.Timestamp("2024-03-01") + pd.to_timedelta(np.arange(120) * 5, "h")
    frame = pd.DataFrame({"a": when, "b": when, "c": X[:, 0] > 0})
    assert tamis.CorrelationFilter().fit(frame).get_support().tolist() == [True, False, True]


def test_reasons_name_an_arrays_columns_by_position():
    X = np.random.default_rng(0).normal(size=(60, 2))[:, [0, 0, 1]]
    assert 'a near copy of "x0"' in tamis.CorrelationFilter().fit(X).reasons_
