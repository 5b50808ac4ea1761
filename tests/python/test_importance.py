"""SHAP and permutation importance, against their definitions and the models' own predictions."""

import itertools
import math
import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import shap
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, ensemble, inspection, linear_model, neighbors, pipeline, tree

import tamis

RNG = np.random.default_rng(0)
X, Y = datasets.make_friedman1(600, 5, noise=1, random_state=0)
GAPPY = np.where(RNG.random(X.shape) < 0.1, np.nan, np.where(X < 0.1, 0, X))
CLASSES = np.digitize(Y, [11, 16])
FRAME = pd.DataFrame(
    {
        "a b": GAPPY[:, 3],
        "c": pd.Categorical(np.array(list("zy朝w"))[(X[:, 0] * 4).astype(int)]),
        "k": pd.Categorical((X[:, 1] * 5).astype(int) * 10),
    }
)
FRAME.loc[::9, "c"] = None


def shapley(worth, count):
    """The values and the interactions of a game, from every coalition."""
    players, values, pairs = range(count), np.zeros(count), np.zeros((count, count))
    worths = {
        frozenset(each): worth(each) for size in range(count + 1) for each in itertools.combinations(players, size)
    }
    for known, before in worths.items():
        for i in set(players) - known:
            values[i] += (worths[known | {i}] - before) / count / math.comb(count - 1, len(known))
            for j in set(players) - known - {i}:
                together = worths[known | {i, j}] - worths[known | {i}] - worths[known | {j}] + before
                pairs[i, j] += together / 2 / (count - 1) / math.comb(count - 2, len(known))
    return values, pairs + np.diag(values - pairs.sum(axis=1))


def expectation(grown, row, known, node=0):
    left, right, feature = grown.children_left[node], grown.children_right[node], grown.feature[node]
    if left < 0:
        return grown.value[node].item()
    if feature in known:
        goes_left = (
            grown.missing_go_to_left[node]
            if np.isnan(row[feature])
            else np.float32(row[feature]) <= grown.threshold[node]
        )
        return expectation(grown, row, known, left if goes_left else right)
    covers = grown.weighted_n_node_samples
    return sum(covers[child] * expectation(grown, row, known, child) for child in (left, right)) / covers[node]


@pytest.mark.parametrize("row", [0, 7, 40])
def test_path_dependent_values_and_interactions_equal_their_definition(row):
    model = tree.DecisionTreeRegressor(random_state=0).fit(GAPPY[100:], Y[100:])
    values, pairs = shapley(lambda known: expectation(model.tree_, GAPPY[row], known), 5)
    explainer = tamis.TreeExplainer(model)
    assert_allclose(explainer.shap_values(GAPPY[:45])[row], values, atol=1e-12)
    assert_allclose(explainer.shap_interaction_values(GAPPY[:45])[row], pairs, atol=1e-12)
    assert_array_equal(explainer.shap_values(GAPPY[row]), tamis.TreeExplainer(model, n_jobs=1).shap_values(GAPPY)[row])


@pytest.mark.parametrize("splits", ["binary", "multiway"])
def test_interventional_values_equal_their_definition(splits):
    model = tamis.RandomForestClassifier(4, splits=splits).fit(FRAME, CLASSES)
    background, row = FRAME[:150], FRAME[198:199]

    def worth(known):
        return model.predict_proba(background.assign(**{FRAME.columns[j]: row.iloc[0, j] for j in known}))[:, 2].mean()

    assert_allclose(
        tamis.TreeExplainer(model, background).shap_values(FRAME)[198, :, 2], shapley(worth, 3)[0], atol=1e-12
    )


@pytest.mark.parametrize("depth", [60, 150])
def test_deep_trees_lose_no_digits(depth):
    rows = np.vstack([np.eye(depth), np.zeros(depth)])
    model = tree.DecisionTreeRegressor().fit(rows, np.append(np.zeros(depth), 1))
    assert_allclose(tamis.TreeExplainer(model, np.ones((1, depth))).shap_values(rows[-1]), 1 / depth, rtol=1e-13)
    explainer = tamis.TreeExplainer(model)
    assert_allclose(explainer.expected_value + explainer.shap_values(rows).sum(axis=1), model.predict(rows), atol=1e-13)


def margin(model, rows):
    library = type(model).__module__.partition(".")[0]
    if library in ("xgboost", "lightgbm"):
        is_mean = getattr(model, "boosting_type", "") == "rf"
        return (
            model.predict(rows, output_margin=True)
            if library == "xgboost"
            else model.predict(rows, raw_score=not is_mean)
        )
    for method in ("_raw_predict", "predict_proba", "predict"):
        if hasattr(model, method):
            return np.squeeze(getattr(model, method)(rows.astype(np.float32) if hasattr(model, "init") else rows))
    raise AssertionError


SMALL = {"n_estimators": 6}
QUIET = {**SMALL, "verbose": -1, "min_data_per_group": 5}
MODELS = [
    (tamis.RandomForestClassifier(4), FRAME, Y > 14),
    (tamis.DecisionTreeRegressor(splits="multiway"), FRAME, Y),
    (ensemble.ExtraTreesRegressor(4, random_state=0), GAPPY, np.c_[Y, -2 * Y]),
    (ensemble.RandomForestClassifier(4, random_state=0), GAPPY, CLASSES),
    (ensemble.GradientBoostingRegressor(**SMALL, loss="huber"), X, Y),
    (ensemble.GradientBoostingClassifier(**SMALL), X, CLASSES),
    (ensemble.HistGradientBoostingRegressor(max_iter=6, loss="poisson"), FRAME, Y + 5),
    (ensemble.HistGradientBoostingClassifier(max_iter=6), GAPPY, Y > 14),
    (xgboost.XGBRegressor(**SMALL, enable_categorical=True), FRAME, Y),
    (xgboost.XGBRegressor(**SMALL, objective="count:poisson", missing=0), np.nan_to_num(GAPPY), Y + 5),
    (xgboost.XGBRegressor(**SMALL, rate_drop=0.5, one_drop=True), X, Y),
    (xgboost.XGBClassifier(**SMALL), GAPPY, Y > 17),
    (xgboost.XGBClassifier(**SMALL, objective="binary:logitraw"), GAPPY, Y > 17),
    (xgboost.XGBClassifier(**SMALL, num_parallel_tree=2, tree_method="exact", gamma=3), GAPPY, CLASSES),
    (lightgbm.LGBMRegressor(**QUIET), FRAME, Y),
    (lightgbm.LGBMRegressor(**QUIET, zero_as_missing=True), GAPPY, Y),
    (lightgbm.LGBMRegressor(**QUIET, use_missing=False), GAPPY - 0.5, Y),
    (lightgbm.LGBMRegressor(**QUIET, boosting_type="rf", subsample=0.5, subsample_freq=1), X, Y),
    (lightgbm.LGBMClassifier(**QUIET), FRAME.assign(unused=pd.Categorical(["x"] * 600)), CLASSES),
]


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize(("model", "rows", "y"), MODELS, ids=[type(case[0]).__name__ for case in MODELS])
def test_every_model_is_followed_exactly(model, rows, y):
    model.fit(rows[:400], y[:400])
    expected = margin(model, rows)
    for explainer in (tamis.TreeExplainer(model), tamis.TreeExplainer(model, rows[:20])):
        assert_allclose(explainer.expected_value + explainer.shap_values(rows).sum(axis=1), expected, atol=2e-5)
    found = tamis.permutation_importance(model, rows, y, n_repeats=9)
    assert found.baseline == pytest.approx(model.score(rows, y), abs=1e-5)
    peer = inspection.permutation_importance(model, rows, y, n_repeats=9, random_state=0)
    assert_allclose(found.importances_mean, peer.importances_mean, atol=0.04)


def test_a_value_beside_a_threshold_goes_the_models_way():
    for model in (tree.DecisionTreeRegressor(), xgboost.XGBRegressor(n_estimators=1, min_child_weight=0)):
        model.fit([[0.1], [0.2]], [0, 10])
        for centre in (0.15, 0.2):
            rows = centre + np.linspace(-3e-8, 3e-8, 601)[:, None]
            explainer = tamis.TreeExplainer(model)
            assert_allclose(
                explainer.expected_value + explainer.shap_values(rows)[:, 0], model.predict(rows), atol=1e-5
            )


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (neighbors.KNeighborsRegressor(), "KNeighborsRegressor"),
        (ensemble.GradientBoostingRegressor(**SMALL, init=linear_model.Ridge()), "init"),
        (xgboost.XGBRegressor(**SMALL, booster="gblinear"), "gblinear"),
        (lightgbm.LGBMRegressor(**QUIET, linear_tree=True), "linear_tree"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*gblinear")
def test_what_cannot_be_exact_is_refused_by_name(model, words):
    with pytest.raises(ValueError, match=words):
        tamis.TreeExplainer(model.fit(X, Y))


def test_explanations_are_shaps_own():
    frame = pd.DataFrame(X).add_prefix("x")
    for name, model, data in [
        ("TreeExplainer", ensemble.RandomForestClassifier(3).fit(frame, CLASSES), None),
        ("LinearExplainer", linear_model.Ridge().fit(frame, Y), frame[:50]),
    ]:
        ours, theirs = (getattr(module, name)(model, data)(frame[:9]) for module in (tamis, shap))
        assert ours.feature_names == theirs.feature_names
        for part in ("values", "base_values", "data"):
            assert_allclose(getattr(ours, part), getattr(theirs, part), atol=1e-9)


@pytest.mark.parametrize("rows", [X, GAPPY])
@pytest.mark.parametrize("scoring", ["r2", "neg_mean_absolute_error"])
def test_the_fast_shuffle_equals_predicting_again(rows, scoring):
    """Two rows have two orders, so each repeat loses either nothing or what swapping them does."""
    model = tamis.RandomForestRegressor(20).fit(rows, Y)
    options = {"n_repeats": 16, "groups": {"pair": [3, 0], "one": 1}, "scoring": scoring, "sample_weight": [1, 3]}
    fast, slow = (
        tamis.permutation_importance(each, rows[2:4], Y[2:4], **options)
        for each in (model, pipeline.make_pipeline(model))
    )
    assert_allclose(np.sort(fast.importances)[:, [0, -1]], np.sort(slow.importances)[:, [0, -1]], atol=1e-12)
    assert fast.names == ["pair", "one"]


def test_out_of_bag_and_relative_importance():
    model = tamis.RandomForestRegressor(oob_score=True).fit(np.c_[X, RNG.random(600)], Y)
    with pytest.raises(ValueError, match="grown on"):
        tamis.permutation_importance(model, np.c_[X, Y][:9], Y[:9], out_of_bag=True)
    model.fit(rows := np.c_[X, RNG.random(600)], Y)
    found = tamis.permutation_importance(model, rows, Y, out_of_bag=True)
    assert found.baseline == pytest.approx(model.oob_score_)
    assert_allclose(found.relative, found.importances_mean / model.oob_score_)
    assert abs(found.importances_mean[5]) < 0.01 < found.importances_mean[:5].min()


@pytest.mark.parametrize(
    "model",
    [
        tamis.RandomForestRegressor(3),
        ensemble.HistGradientBoostingRegressor(max_iter=3),
        xgboost.XGBRegressor(n_estimators=3, enable_categorical=True),
        lightgbm.LGBMRegressor(n_estimators=3, verbose=-1),
    ],
)
def test_an_explainer_survives_pickling(model):
    frame = FRAME.drop(columns="k")
    explainer = tamis.TreeExplainer(model.fit(frame, Y))
    assert_array_equal(pickle.loads(pickle.dumps(explainer)).shap_values(frame), explainer.shap_values(frame))


@pytest.mark.parametrize("levels", [5, 100])
def test_splits_of_few_and_of_many_levels_are_explained(levels):
    codes = pd.Categorical(np.random.default_rng(0).integers(0, levels, len(X)))
    frame = pd.DataFrame({"x": GAPPY[:, 3], "k": codes})
    frame.loc[::9, "k"] = None
    options = {"n_estimators": 5, "min_data_per_group": 1, "cat_smooth": 1, "verbose": -1}
    model = lightgbm.LGBMRegressor(**options).fit(frame, Y + 5 * (codes.codes % 3))
    expected = model.predict(frame, pred_contrib=True)[:, :-1]
    assert_allclose(tamis.TreeExplainer(model).shap_values(frame), expected, atol=1e-9)
