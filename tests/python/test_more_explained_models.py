import catboost
import numpy as np
import pytest
import shap
import xgboost
from numpy.testing import assert_allclose
from sklearn.ensemble import IsolationForest

import tamis

RANDOM = np.random.default_rng(2)
X = RANDOM.normal(size=(300, 4))
Y = X[:, 0] * X[:, 1] + X[:, 2]


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_catboost_gives_its_own_values(classes):
    cells = np.where(RANDOM.random(X.shape) < 0.1, np.nan, X)
    kind, y = (catboost.CatBoostClassifier, np.digitize(Y, [0, 1][: classes - 1]))
    kind, y = (kind, y) if classes else (catboost.CatBoostRegressor, Y)
    model = kind(15, depth=3, verbose=0, allow_writing_files=False).fit(cells, y)
    own = model.get_feature_importance(catboost.Pool(cells), type="ShapValues")[..., :-1]
    assert_allclose(
        tamis.TreeExplainer(model).shap_values(cells), np.moveaxis(own, 1, -1) if classes > 2 else own, atol=1e-6
    )


def test_catboost_trees_of_any_shape_sum_to_the_prediction():
    """CatBoost's own values for these are not always Shapley's."""
    model = catboost.CatBoostRegressor(15, grow_policy="Lossguide", verbose=0, allow_writing_files=False).fit(X, Y)
    explainer = tamis.TreeExplainer(model)
    assert_allclose(explainer.shap_values(X).sum(axis=1) + explainer.expected_value, model.predict(X), atol=1e-9)


@pytest.mark.parametrize("share", [1.0, 0.5])
def test_an_isolation_forest_agrees_with_shap(share):
    model = IsolationForest(n_estimators=10, max_features=share, random_state=0).fit(X)
    assert_allclose(tamis.TreeExplainer(model).shap_values(X), shap.TreeExplainer(model).shap_values(X), atol=1e-8)


def test_a_dmatrix_and_a_limit_on_trees():
    rows = xgboost.DMatrix(X, Y)
    model = xgboost.train({"max_depth": 3}, rows, 12)
    own = model.predict(rows, pred_contribs=True, iteration_range=(0, 5))[:, :-1]
    assert_allclose(tamis.TreeExplainer(model).shap_values(rows, tree_limit=5), own, atol=1e-5)
    with pytest.raises(ValueError, match="base_margin"):
        tamis.TreeExplainer(model).shap_values(xgboost.DMatrix(X, base_margin=Y))


def test_values_of_the_probability_agree_with_shap():
    model = xgboost.XGBClassifier(n_estimators=10, max_depth=3).fit(X, Y > 0)
    ours, theirs = (module.TreeExplainer(model, X[:40], model_output="probability") for module in (tamis, shap))
    values = ours.shap_values(X[40:90])
    assert_allclose(values, theirs.shap_values(X[40:90]), atol=1e-5)
    assert_allclose(values.sum(axis=1) + ours.expected_value, model.predict_proba(X[40:90])[:, 1], atol=1e-5)
