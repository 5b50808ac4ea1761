"""Sparse input gives what the same cells give as an array, at sizes where Tamis keeps it sparse."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import decomposition, linear_model, preprocessing
from sklearn.pipeline import make_pipeline

import tamis

RANDOM = np.random.default_rng(0)
X = sparse.random(900, 150, density=0.06, format="csr", rng=RANDOM, data_rvs=lambda size: RANDOM.normal(1, 1, size))
DENSE = X.toarray()
Y = DENSE[:, :8] @ np.arange(1.0, 9) + RANDOM.normal(size=900)
WEIGHTS = RANDOM.integers(0, 4, 900).astype(float)
FORMS = [sparse.csr_matrix, sparse.csc_array, sparse.coo_array]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("has_intercept", [True, False])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("LinearRegression", {}),
        ("Ridge", {"alpha": 3}),
        ("RidgeCV", {}),
        ("Lasso", {"alpha": 0.01, "tol": 1e-12}),
        ("Lasso", {"alpha": 0.01, "tol": 1e-12, "positive": True}),
        ("ElasticNet", {"alpha": 0.01, "tol": 1e-12}),
        ("LassoCV", {"alphas": 8, "cv": 3, "tol": 1e-12}),
    ],
)
def test_linear_models_agree_with_scikit_learn(name, options, has_intercept, weights, form):
    ours = getattr(tamis, name)(fit_intercept=has_intercept, **options).fit(form(X), Y, weights)
    theirs = getattr(linear_model, name)(fit_intercept=has_intercept, **options).fit(DENSE, Y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict(form(X)), theirs.predict(DENSE), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_logistic_regression_reaches_the_same_optimum(classes, l1_ratio):
    labels = np.digitize(Y, [0, 3][: classes - 1])
    fits = [tamis.LogisticRegression(l1_ratio=l1_ratio).fit(cells, labels, WEIGHTS) for cells in (X, DENSE)]
    assert_allclose(fits[0].predict_proba(X), fits[1].predict_proba(DENSE), atol=1e-6)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("name", "options"), [("StandardScaler", {"with_mean": False}), ("RobustScaler", {"with_centering": False})]
)
def test_scalers_keep_it_sparse(name, options, form):
    scaler = getattr(tamis, name)(**options)
    scaled = scaler.fit_transform(form(X))
    assert scaled.nnz == X.nnz
    assert_allclose(scaled.toarray(), getattr(preprocessing, name)(**options).fit_transform(DENSE))
    assert_allclose(scaler.inverse_transform(scaled).toarray(), DENSE)


def test_centring_is_refused():
    with pytest.raises(ValueError, match="with_mean=False"):
        tamis.StandardScaler().fit(X)


def test_principal_components():
    ours, theirs = tamis.PCA(5).fit(X), decomposition.PCA(5, svd_solver="full").fit(DENSE)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    assert_allclose(ours.transform(X), theirs.transform(DENSE), atol=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_a_tree_makes_the_same_splits(form):
    ours, dense = (tamis.DecisionTreeRegressor(min_samples_leaf=10).fit(cells, Y) for cells in (form(X), DENSE))
    assert_array_equal(ours.tree_.feature, dense.tree_.feature)
    assert_allclose(ours.predict(form(X)), dense.predict(DENSE))
    assert_array_equal(ours.apply(form(X)), ours.apply(DENSE))


def test_explainers_take_it():
    forest, ridge = tamis.RandomForestRegressor(5, max_depth=6).fit(X, Y), tamis.Ridge().fit(X, Y)
    for explainer, model in ((tamis.TreeExplainer(forest), forest), (tamis.LinearExplainer(ridge, X), ridge)):
        values = explainer.shap_values(X[:50])
        assert_allclose(values.sum(axis=1) + explainer.expected_value, model.predict(DENSE[:50]), atol=1e-9)


def test_repeated_and_unsorted_entries_are_summed_and_the_input_is_kept():
    twice = sparse.hstack([X[:, ::-1] / 2, X / 2], format="csr")
    twice = sparse.csr_matrix((twice.data, np.abs(twice.indices - 149.5).astype(np.int32), twice.indptr), X.shape)
    places = twice.indices.copy()
    assert_allclose(tamis.Ridge().fit(twice, Y).coef_, tamis.Ridge().fit(DENSE, Y).coef_, atol=1e-8)
    assert_array_equal(twice.indices, places)


@pytest.mark.parametrize("model", [tamis.LogisticRegression(max_iter=1000), tamis.RandomForestClassifier(20)])
def test_terms_feed_our_own_models(model):
    texts = [f"{['很好', '太差'][i % 2]} item{i} shop{i % 40}" for i in range(600)]
    pipeline = make_pipeline(tamis.TfidfVectorizer(), model).fit(texts, np.arange(600) % 2)
    assert pipeline.predict(["很好", "太差"]).tolist() == [0, 1]


@pytest.mark.parametrize("form", FORMS[:2])
def test_moments_with_gaps_weights_and_large_offsets(form):
    cells = DENSE[:, :6].copy()
    cells[:, 0] += 1e9
    cells[:, 1] *= 1e300
    cells[::7, 2] = cells[:, 3] = np.nan
    cells[:, 4] = 5
    ours, dense = (tamis.StandardScaler(with_mean=False).fit(own, None, WEIGHTS) for own in (form(cells), cells))
    for name in ("mean_", "scale_", "n_samples_seen_"):
        assert_allclose(getattr(ours, name), getattr(dense, name), rtol=1e-6)


@pytest.mark.parametrize("model", [tamis.Lasso(0.001), tamis.LassoCV(alphas=5), tamis.Ridge(), tamis.RidgeCV()])
def test_a_full_column_with_a_large_offset_keeps_its_digits(model):
    cells = np.column_stack([DENSE, 1.7e9 + np.arange(900) % 21])
    y = Y + np.arange(900) % 21
    assert_allclose(model.fit(sparse.csr_array(cells), y, WEIGHTS).coef_, model.fit(cells, y, WEIGHTS).coef_, atol=1e-5)
    fits = [tamis.PCA(3).fit(own) for own in (sparse.csr_array(cells), cells)]
    assert_allclose(fits[0].explained_variance_, fits[1].explained_variance_)
