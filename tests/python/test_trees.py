"""Single trees: limits, pruning and categories, against scikit-learn and brute force."""

import itertools
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn import datasets, ensemble, tree
from sklearn.utils.estimator_checks import parametrize_with_checks

import tamis

X, Y = datasets.make_friedman1(6000, 6, noise=1, random_state=0)
X = X.astype(np.float32).astype(float)
CLASSES = np.digitize(Y, [11, 16])
WEIGHTS = np.random.default_rng(0).lognormal(size=len(Y))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_leaf_nodes": 17},
        {"min_impurity_decrease": 0.004},
        {"ccp_alpha": 0.003},
        {"min_weight_fraction_leaf": 0.03},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("name", "y"),
    [("DecisionTreeRegressor", Y), ("DecisionTreeClassifier", CLASSES), ("DecisionTreeClassifier", Y > 14)],
)
def test_limits_and_pruning_agree_with_scikit_learn(name, y, options):
    ours, theirs = (
        getattr(module, name)(min_samples_leaf=70, random_state=0, **options).fit(X, y, WEIGHTS)
        for module in (tamis, tree)
    )
    method = "predict_proba" if hasattr(ours, "predict_proba") else "predict"
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-12)
    assert ours.get_depth() == theirs.get_depth()
    # Rounding can make scikit-learn split a pure node.
    needless = (theirs.tree_.children_left >= 0) & (theirs.tree_.impurity < 1e-12)
    assert ours.get_n_leaves() == theirs.get_n_leaves() - needless.sum()


def test_the_pruning_path_agrees_with_scikit_learn():
    ours, theirs = (
        m.DecisionTreeRegressor(min_samples_leaf=40).cost_complexity_pruning_path(X, Y) for m in (tamis, tree)
    )
    assert_allclose([ours.ccp_alphas, ours.impurities], [theirs.ccp_alphas, theirs.impurities], atol=1e-9)


def test_threads_change_nothing():
    one, two = (tamis.DecisionTreeRegressor(max_features=2, n_jobs=threads).fit(X, Y) for threads in (1, 2))
    assert one.export("json") == two.export("json")


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_the_best_subset_of_levels_is_found(classes, seed):
    rng = np.random.default_rng(seed)
    levels = rng.integers(0, 7, 200)
    y = rng.normal(size=7)[levels] + rng.normal(size=200)
    y = pd.qcut(y, classes, labels=False) if classes else y
    targets = np.eye(classes)[y] if classes else y[:, None]
    sides = (np.isin(levels, left) for size in range(1, 4) for left in itertools.combinations(range(7), size))
    least = min(sum(targets[side].var(axis=0).sum() * side.sum() for side in (left, ~left)) for left in sides)
    model = (tamis.DecisionTreeClassifier if classes else tamis.DecisionTreeRegressor)(
        max_depth=1, categorical_features=[0]
    )
    predicted = model.fit(levels[:, None], y)._predict(levels[:, None])
    assert ((predicted - targets) ** 2).sum() == pytest.approx(least)


def textbook_tree(frame, y, by_ratio):
    """ID3, or C4.5's choice of column, as a list of (depth, rule, rows) in depth-first order."""
    gains = {
        name: entropy(y.value_counts())
        - sum(entropy(part.value_counts()) * len(part) for _, part in y.groupby(frame[name])) / len(y)
        for name in frame
        if frame[name].nunique() > 1
    }
    if y.nunique() == 1 or not gains:
        return []
    if by_ratio:
        gains = {
            name: gain / entropy(frame[name].value_counts())
            for name, gain in gains.items()
            if gain >= np.mean(list(gains.values())) - 1e-9
        }
    best = max(gains, key=lambda name: round(gains[name], 9))
    return [
        line
        for level, part in frame.groupby(best)
        for line in [
            (1, f"{best} = {level}", len(part)),
            *((depth + 1, *rest) for depth, *rest in textbook_tree(part, y[part.index], by_ratio)),
        ]
    ]


@pytest.mark.parametrize("criterion", ["entropy", "gain_ratio"])
def test_multiway_trees_are_the_textbooks(criterion):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{count}": rng.choice(list("甲乙丙丁戊己庚")[:count], 150) for count in (2, 3, 5, 7)})
    y = (frame["c3"] == "乙") ^ (frame["c5"] > "乙") ^ (rng.random(150) < 0.1)
    model = tamis.DecisionTreeClassifier(criterion=criterion, splits="multiway").fit(frame, y)
    nodes = json.loads(model.export("json"))["nodes"]
    assert [(node["depth"], node["rule"], node["rows"]) for node in nodes[1:]] == textbook_tree(
        frame, y, criterion == "gain_ratio"
    )
    assert (model.get_depth(), model.get_n_leaves()) == (
        max(node["depth"] for node in nodes),
        sum(node["leaf"] for node in nodes),
    )
    pruned = model.set_params(ccp_alpha=0.012).fit(frame, y)
    assert 1 < pruned.get_n_leaves() < sum(node["leaf"] for node in nodes)
    assert len([node for node in json.loads(pruned.export("json"))["nodes"] if node["depth"] == 1]) == sum(
        node["depth"] == 1 for node in nodes
    )


@pytest.mark.parametrize("splits", ["binary", "multiway"])
def test_unseen_levels_follow_most_rows_in_any_frame(splits):
    frame = pl.DataFrame({"c": list("aabbbbbbbbbccdd"), "lift": [True] * 15})
    model = pickle.loads(
        pickle.dumps(tamis.DecisionTreeRegressor(splits=splits).fit(frame, [ord(c) for c in frame["c"]]))
    )
    assert model.predict(pd.DataFrame({"c": ["d", "new", None], "lift": 1})).tolist() == [100, 98, 98]


def test_gaps_in_a_category_can_be_the_signal():
    frame = pd.DataFrame({"c": ["a", "b", None] * 10})
    model = tamis.DecisionTreeClassifier().fit(frame, frame["c"].isna())
    assert (
        model.export()
        == "all → False (20 of 30 rows)\n├─ c is known → False (20 of 20 rows)\n└─ c is a gap → True (10 of 10 rows)\n"
    )


def test_a_very_deep_tree_overflows_nothing():
    x, y = np.arange(12_000.0)[:, None], np.arange(12_000) % 2
    model = tamis.DecisionTreeClassifier(ccp_alpha=1e-9).fit(x, y)
    assert model.get_depth() == 11_999
    assert_array_equal(model.predict(x[::501]), y[::501])
    assert len(model.export().splitlines()) == 23_999
    explainer = tamis.TreeExplainer(model)
    assert_allclose(explainer.shap_values(x[-2:])[:, 0, 1] + explainer.expected_value[1], y[-2:], atol=1e-9)


def test_out_of_bag_scores_and_importance():
    rng = np.random.default_rng(0)
    x = np.c_[rng.integers(0, 2, 2000), rng.normal(size=2000)]
    y = 0.6 * x[:, 0] + rng.normal(size=2000)
    forest = tamis.RandomForestRegressor(min_samples_leaf=5, oob_score=True).fit(x, y)
    assert forest.feature_importances_[1] > 0.7
    assert_allclose(forest.oob_importances_, [0.09, 0], atol=0.025)
    ours, theirs = (
        m.RandomForestClassifier(60, oob_score=True, random_state=0).fit(X[:2000], CLASSES[:2000])
        for m in (tamis, ensemble)
    )
    assert ours.oob_score_ == pytest.approx(theirs.oob_score_, abs=0.02)


@parametrize_with_checks([tamis.DecisionTreeRegressor(), tamis.DecisionTreeClassifier()])
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)
