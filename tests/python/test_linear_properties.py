"""Every linear model over shape, scale, rank and penalty: against an SVD, long arithmetic and optimality."""

import decimal
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model, model_selection

import tamis

SHAPES = {"tall": (24, 7), "square": (12, 12), "one_short": (12, 11), "wide": (10, 25)}
SCALES = ["plain", "tiny", "huge", "mixed", "unix_time"]
RANKS = ["full", "columns", "rows", "dummies"]
CASES = list(itertools.product(SHAPES, SCALES, RANKS))
over_tables = pytest.mark.parametrize("case", CASES, ids="-".join)


def draw(case, seed=0):
    """Training rows, their target and new rows. Cells are whole multiples of powers of two, so dependence is exact."""
    shape, scale, rank = case
    rng = np.random.default_rng([seed, CASES.index(case)])
    rows, width = SHAPES[shape]
    X = np.round(1024 * (rng.normal(size=(rows + 5, width)) + rng.normal(size=(rows + 5, 1)))) / 1024
    if rank == "columns":
        X[:, 1], X[:, 4], X[:, 5] = X[:, 0], X[:, 2] - X[:, 3], 3
    if rank == "rows":
        X[1], X[5] = X[0], X[4]
    if rank == "dummies":
        X[:, 1:5] = np.eye(4)[[0, *rng.integers(1, 4, rows + 4)]]  # The first row is alone in its level.
    y = X[:rows, :4] @ [3, -2, 1, 2] + rng.normal(size=rows) + 10
    X *= 2.0 ** {"tiny": -30, "huge": 40, "mixed": rng.integers(-30, 50, width)}.get(scale, 0)
    if scale == "unix_time":
        X[:, 0] = 1.7e9 + 2**25 * X[:, 0]
    return X[:rows], y, X[rows:]


def long_ridge(X, y, alpha, intercept):
    """The coefficients, the intercept and the mean square leave-one-out error, with 300 digits."""
    with decimal.localcontext(prec=300):
        X, y = (np.vectorize(decimal.Decimal)(values) for values in (X, y))
        rows, alpha = len(y), decimal.Decimal(alpha)
        means, mean = X.sum(axis=0) / rows * int(intercept), y.sum() / rows * int(intercept)
        identity = np.eye(rows, dtype=int).astype(object)
        system = np.hstack([(X - means) @ (X - means).T + alpha * identity, identity])
        for k in range(rows):
            pivot = system[k] / system[k, k]
            system -= np.outer(system[:, k], pivot)
            system[k] = pivot
        inverse = system[:, rows:] - int(intercept) / (rows * alpha)
        dual = inverse @ (y - mean)
        coefficients = (X - means).T @ dual
        error = ((dual / inverse.diagonal()) ** 2).sum() / rows
        return coefficients.astype(float), float(mean - means @ coefficients), float(error)


def assert_same_fit(model, coefficients, intercept, X, y, new):
    rows = np.vstack([X, new])
    expected = rows @ coefficients + intercept
    assert_allclose(model.predict(rows), expected, atol=1e-6 * y.std(), rtol=1e-6)
    sizes = np.abs(rows).max(axis=0)
    assert_allclose(model.coef_ * sizes, coefficients * sizes, atol=1e-6 * np.abs(coefficients * sizes).max())


@over_tables
@pytest.mark.parametrize("intercept", [True, False])
def test_ridge_and_least_squares_equal_long_arithmetic(case, intercept):
    X, y, new = draw(case)
    alphas = [1e-6, 1.0, 1e4]
    answers = [long_ridge(X, y, alpha, intercept) for alpha in alphas]
    for alpha, (coefficients, constant, error) in zip(alphas, answers, strict=True):
        assert_same_fit(tamis.Ridge(alpha, fit_intercept=intercept).fit(X, y), coefficients, constant, X, y, new)
        assert -tamis.RidgeCV([alpha], fit_intercept=intercept).fit(X, y).best_score_ == pytest.approx(error, rel=1e-5)
    chosen = tamis.RidgeCV(alphas, fit_intercept=intercept).fit(X, y)
    coefficients, constant, error = answers[alphas.index(chosen.alpha_)]
    assert error <= min(answer[2] for answer in answers) * (1 + 1e-5)
    assert_same_fit(chosen, coefficients, constant, X, y, new)
    # The shortest solution is ridge's limit.
    shortest = long_ridge(X, y, 1e-80, intercept)[:2]
    assert_same_fit(tamis.LinearRegression(fit_intercept=intercept).fit(X, y), *shortest, X, y, new)


@pytest.mark.parametrize("shape", [(300, 40), (60, 60), (40, 300)])
@pytest.mark.parametrize("scale", [1e-150, 1e-7, 1, 1e7, 1e170])
@pytest.mark.parametrize("rank", [10, 1000])
def test_ridge_equals_an_svd(shape, scale, rank):
    rng = np.random.default_rng(0)
    inner = min(rank, 2 * max(shape))
    X, y = rng.normal(size=(shape[0], inner)) @ rng.normal(size=(inner, shape[1])), rng.normal(size=shape[0])
    u, s, vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    u, s, vt = u[:, s > 1e-9], scale * s[s > 1e-9], vt[s > 1e-9]
    models = [tamis.LinearRegression(), tamis.Ridge(1e-3), tamis.Ridge(1e3), tamis.RidgeCV(), tamis.RidgeCV(cv=3)]
    for model in models:
        model.fit(scale * X, y)
        alpha = getattr(model, "alpha_", getattr(model, "alpha", 0))
        expected = vt.T @ (u.T @ y / (s + alpha / s))
        assert_allclose(model.coef_, expected, atol=1e-6 * np.abs(expected).max())


def test_a_small_difference_of_large_columns_adds_nothing_to_the_rank():
    rng = np.random.default_rng(0)
    start, duration = rng.integers(1.6e9, 1.7e9, 200), rng.integers(0, 30, 200)
    X, y = np.c_[start, start + duration, duration].astype(float), duration + rng.normal(size=200)
    assert_allclose(tamis.LinearRegression().fit(X, y).coef_, np.array([-1, 1, 2]) / 3, atol=0.02)


def test_dummies_of_many_rows_stay_dependent():
    rng = np.random.default_rng(0)
    levels = rng.integers(0, 3, 1_000_000)
    model = tamis.LinearRegression().fit(np.eye(3)[levels], levels + rng.normal(size=len(levels)))
    assert_allclose(model.coef_, [-1, 0, 1], atol=0.01)


def excess(slopes, coefficients, l1):
    """By how much the slopes of the smooth part miss the conditions for an optimum."""
    return np.where(coefficients == 0, np.abs(slopes) - l1, np.abs(slopes - l1 * np.sign(coefficients)))


@over_tables
@pytest.mark.parametrize("intercept", [True, False])
def test_the_lasso_and_the_elastic_net_are_optimal(case, intercept):
    X, y, _ = draw(case)
    centred, target = X - intercept * X.mean(axis=0), y - intercept * y.mean()
    largest = np.abs(centred.T @ target).max() / len(y)
    models = [tamis.LassoCV(cv=3, alphas=8), tamis.ElasticNetCV(cv=3, alphas=8)]
    models += [model(alpha) for model in (tamis.Lasso, tamis.ElasticNet) for alpha in (largest / 3, largest / 1e4, 0.1)]
    for model in models:
        model.set_params(fit_intercept=intercept).fit(X, y)
        alpha, ratio = getattr(model, "alpha_", None) or model.alpha, getattr(model, "l1_ratio", 1)
        slopes = centred.T @ (target - centred @ model.coef_) / len(y) - alpha * (1 - ratio) * model.coef_
        sizes = np.linalg.norm(centred, axis=0) * np.linalg.norm(target) / len(y)
        assert (excess(slopes, model.coef_, alpha * ratio) <= 1e-7 * sizes).all(), model
        assert not intercept or np.mean(y - model.predict(X)) == pytest.approx(0, abs=1e-7)


def assert_logistic_optimum(X, labels, strength, ratio):
    model = tamis.LogisticRegression(C=strength, l1_ratio=ratio).fit(X, labels)
    errors = (np.eye(labels.max() + 1)[labels] - model.predict_proba(X))[:, -len(model.coef_) :]
    slopes = (errors.T @ (X - X.mean(axis=0)) - (1 - ratio) / strength * model.coef_) / len(X)
    assert (excess(slopes, model.coef_, ratio / strength / len(X)) <= 1e-7 * np.maximum(1, X.std(axis=0))).all()
    assert_allclose(errors.mean(axis=0), 0, atol=1e-7)


@over_tables
@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_regression_is_optimal(case, classes):
    X, y, _ = draw(case)
    for strength, ratio in [(1, 0), (100, 0), (0.1, 0.5), (1, 1)]:
        assert_logistic_optimum(X, y.argsort().argsort() % classes, strength, ratio)


@pytest.mark.parametrize("name", ["Ridge", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV", "LogisticRegression"])
def test_max_iter_does_not_stop_a_solver_short(name):
    X, y, _ = draw(("tall", "plain", "full"))
    y = y > 10 if name == "LogisticRegression" else y
    hurried, usual = getattr(tamis, name)(max_iter=1).fit(X, y), getattr(tamis, name)().fit(X, y)
    assert hurried.coef_.tolist() == usual.coef_.tolist()
    with pytest.raises(ValueError, match="max_iter"):
        getattr(tamis, name)(max_iter=-1).fit(X, y)


@pytest.mark.parametrize("name", ["RidgeCV", "LassoCV", "ElasticNetCV"])
def test_splits_may_be_a_generator(name):
    X, y, _ = draw(("tall", "plain", "full"))
    ours, theirs = (
        getattr(library, name)(alphas=[0.01, 0.3, 30], cv=model_selection.KFold(4).split(X)).fit(X, y)
        for library in (tamis, linear_model)
    )
    assert ours.alpha_ == theirs.alpha_
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-2)


@pytest.mark.filterwarnings("ignore:R.2 score is not well-defined")
def test_ridgecv_refuses_splits_without_a_score():
    X, y, _ = draw(("square", "plain", "full"))
    with pytest.raises(ValueError, match="undefined"):
        tamis.RidgeCV(cv=model_selection.LeaveOneOut()).fit(X, y)


@pytest.mark.parametrize(("shape", "classes", "ratio"), [((30, 60), 2, 0), ((30, 60), 3, 0), ((400, 40), 3, 1)])
def test_logistic_regression_converges_with_units_from_cents_to_billions(shape, classes, ratio):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    labels = (X[:, :4] @ [3, -2, 1, 2] + rng.normal(size=len(X))).argsort().argsort() * classes // len(X)
    X *= 10 ** rng.uniform(-2, 9, shape[1])
    assert_logistic_optimum(X, labels, 1, ratio)
