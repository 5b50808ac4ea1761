"""The conventions of scikit-learn that all estimators share: weights, targets, precision, and trees' nodes."""

import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, preprocessing, tree
from sklearn.inspection import partial_dependence
from sklearn.pipeline import make_pipeline

import tamis

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(3, 2, (200, 5)).astype(np.float32).astype(float)
Y = X[:, :3] @ RANDOM.normal(size=(3, 3)) + RANDOM.normal(size=(200, 3))
WEIGHTS = RANDOM.integers(0, 4, 200)
LINEAR = [("LinearRegression", {}), ("Ridge", {}), ("RidgeCV", {}), ("Lasso", {"alpha": 0.1, "tol": 1e-12})]


@pytest.mark.parametrize(("name", "options"), LINEAR)
@pytest.mark.parametrize("shape", [np.s_[:, 0], np.s_[:, :1], np.s_[:, :]])
@pytest.mark.parametrize("rows", [200, 4])
def test_weights_and_several_targets(name, options, shape, rows):
    given = X[:rows], Y[:rows][shape], WEIGHTS[:rows] + 0.5
    ours, theirs = (getattr(module, name)(**options).fit(*given) for module in (tamis, linear_model))
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6, strict=True)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5, strict=True)


def test_weights_are_routed_through_a_pipeline():
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [step.set_fit_request(sample_weight=True) for step in (tamis.StandardScaler(), tamis.Ridge(50))]
        weighed = make_pipeline(*steps).fit(X, Y[:, 0], sample_weight=WEIGHTS).predict(X)
    repeated = make_pipeline(preprocessing.StandardScaler(), linear_model.Ridge(50))
    assert_allclose(weighed, repeated.fit(X.repeat(WEIGHTS, axis=0), Y[:, 0].repeat(WEIGHTS)).predict(X))


@pytest.mark.parametrize("kind", [tamis.StandardScaler, tamis.MinMaxScaler, tamis.DecimalScaler])
def test_partial_fits_add_up(kind):
    scaler = kind()
    for part in np.array_split(X, [1, 50, 120]):
        scaler.partial_fit(part)
    assert_allclose(scaler.transform(X), kind().fit_transform(X), atol=1e-12)


@pytest.mark.parametrize("kind", [tamis.StandardScaler, tamis.PCA, tamis.SimpleImputer, tamis.PowerTransformer])
def test_single_precision_stays_single(kind):
    result = kind().fit_transform(X.astype(np.float32))
    assert result.dtype == np.float32
    assert_allclose(result, kind().fit_transform(X), atol=1e-5)


def test_the_default_output_is_an_array():
    frame = pd.DataFrame(X, columns=list("abcde"))
    assert isinstance(tamis.StandardScaler().fit_transform(frame), pd.DataFrame)
    assert isinstance(tamis.StandardScaler().set_output(transform="default").fit_transform(frame), np.ndarray)


def test_an_argument_that_would_change_the_answer_is_refused():
    with pytest.raises(ValueError, match="balanced_subsample"):
        tamis.RandomForestClassifier(class_weight="balanced_subsample").fit(X, Y[:, 0] > 0)
    with pytest.raises(ValueError, match="solver must be one of"):
        tamis.Ridge(solver="quick").fit(X, Y)


def test_rare_levels_are_listed():
    rows = [["a"]] * 5 + [["b"]] * 4 + [["c"], ["d"]]
    assert tamis.OneHotEncoder(min_frequency=3).fit(rows).infrequent_categories_[0].tolist() == ["c", "d"]


def test_given_levels_may_be_bytes():
    rows = np.array([["b"], ["a"]], dtype="S")
    assert tamis.OrdinalEncoder(categories=[rows[:, 0]]).fit_transform(rows).ravel().tolist() == [0, 1]


def test_a_trees_nodes_are_scikit_learns():
    ours, theirs = (module.DecisionTreeRegressor(min_samples_leaf=15).fit(X, Y[:, 0]) for module in (tamis, tree))
    for name in ("children_left", "children_right", "feature", "threshold", "impurity", "n_node_samples", "value"):
        assert_allclose(getattr(ours.tree_, name), getattr(theirs.tree_, name), rtol=1e-6, err_msg=name)
    assert_array_equal(ours.apply(X), theirs.apply(X))
    assert_array_equal(ours.decision_path(X).toarray(), theirs.decision_path(X).toarray())
    assert tree.export_text(ours.to_sklearn()) == tree.export_text(theirs)


def test_a_forest_is_its_trees_and_other_tools_take_it():
    forest = tamis.RandomForestRegressor(8, min_samples_leaf=5).fit(X, Y[:, 0])
    assert_allclose(np.mean([each.predict(X) for each in forest.estimators_], axis=0), forest.predict(X))
    twin = forest.to_sklearn()
    assert_allclose(twin.predict(X), forest.predict(X))
    assert_array_equal(twin.apply(X), forest.apply(X))
    assert partial_dependence(twin, X, [0], method="recursion")["average"].shape == (1, 100)


def test_a_warm_start_gives_the_forest_of_one_fit():
    forest = tamis.RandomForestRegressor(3, warm_start=True).fit(X, Y[:, 0]).set_params(n_estimators=7).fit(X, Y[:, 0])
    assert_allclose(forest.predict(X), tamis.RandomForestRegressor(7).fit(X, Y[:, 0]).predict(X))


def test_names_in_a_drawing_stay_text():
    frame = pd.DataFrame({"<b>&面积": X[:, 0]})
    drawing = tamis.DecisionTreeRegressor(max_depth=2).fit(frame, Y[:, 0]).draw()
    assert "<b>&面积" in "".join(ET.fromstring(drawing.svg).itertext())


def test_a_warm_start_on_other_columns_is_refused_and_harmless():
    frame = pd.DataFrame(X[:, :2], columns=["a", "b"])
    forest = tamis.RandomForestRegressor(3, warm_start=True).fit(frame, Y[:, 0])
    before = forest.predict(frame)
    with pytest.raises(ValueError, match="with warm_start, the columns"):
        forest.set_params(n_estimators=5).fit(frame[["b", "a"]], Y[:, 0])
    assert_array_equal(forest.predict(frame), before)
