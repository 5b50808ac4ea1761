"""Shapes that take their own ways through the code: many groups, levels or columns. The rows are made up."""

import json
import os

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import shap
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, decomposition, ensemble, linear_model, metrics, preprocessing

import tamis


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_many_groups_get_their_own_medians_and_means(rng, library):
    rows = 60_000
    cells = {name: np.where(rng.random(rows) < 0.2, np.nan, rng.integers(0, 9, rows)) for name in "ab"}
    cells["shop"] = [f"店{each}" for each in rng.integers(0, 9000, rows)]
    frame = pd.DataFrame(cells)
    groups = frame.groupby("shop")
    filled = tamis.SimpleImputer(strategy="median", group="shop").fit_transform(library(cells))
    added = tamis.GroupAggregator("shop").fit(library(cells)).transform(library(cells))
    for name in "ab":
        medians = groups[name].transform("median").fillna(frame[name].median())
        assert_array_equal(filled[name], frame[name].fillna(medians))
        means = groups[name].transform("mean").where(groups[name].transform("count") > 1)
        assert_allclose(added[f"{name}_mean_by_shop"], means)


def test_an_imputer_shows_the_values_of_its_last_fit():
    imputer = tamis.SimpleImputer()
    assert not hasattr(imputer, "statistics_")
    assert [imputer.fit([[value]]).statistics_[0] for value in (1.0, 2.0)] == [1, 2]


@pytest.mark.parametrize("options", [{}, {"drop": "first"}, {"min_frequency": 3}])
def test_sparse_one_hot_is_scikit_learns(rng, options):
    frame = pd.DataFrame({name: [f"n{each}" for each in rng.integers(0, 1500, 5000)] for name in "ab"})
    ours, theirs = (module.OneHotEncoder(sparse_output=True, **options) for module in (tamis, preprocessing))
    assert (ours.fit_transform(frame) != theirs.fit_transform(frame)).nnz == 0
    assert (ours.transform(frame[:7]) != theirs.transform(frame[:7])).nnz == 0


@pytest.mark.parametrize(
    ("shape", "first_unit", "unit"),
    [((1000, 820), 1, 1), ((820, 1000), 1, 1), ((1000, 820), 1e3, 1), ((900, 820), 1, 1e-25)],
)
def test_a_few_components_of_many_are_the_exact_ones(rng, shape, first_unit, unit):
    X = rng.normal(size=shape) * unit
    X[:, 0] *= first_unit
    ours, exact = tamis.PCA(5).fit(X), decomposition.PCA(5, svd_solver="full").fit(X)
    assert_allclose(ours.explained_variance_ratio_, exact.explained_variance_ratio_, rtol=1e-8)
    assert_allclose(ours.components_, exact.components_, atol=1e-5)


@pytest.mark.parametrize("closeness", [1, 1e-3, 1e-7])
def test_least_squares_keeps_its_digits_on_near_twins(rng, closeness):
    X = rng.normal(size=(20_000, 12))
    X[:, 1] = X[:, 0] + closeness * X[:, 1]
    weights = rng.normal(size=12)
    assert_allclose(tamis.LinearRegression().fit(X, X @ weights + 3).coef_, weights, atol=1e-12 / closeness)


@pytest.mark.parametrize("classes", [2, 7])
def test_logistic_regression_reaches_the_optimum(classes):
    X, y = datasets.make_classification(6000, 30, n_informative=8, n_classes=classes, random_state=0)
    X *= np.logspace(-1, 2, 30)
    exact = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert_allclose(tamis.LogisticRegression().fit(X, y).predict_proba(X), exact.predict_proba(X), atol=1e-5)


def test_permutation_by_auc_is_the_fall_in_auc():
    def auc(model, X, y):
        return metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])

    X, y = datasets.make_classification(3000, 5, random_state=0)
    model = lightgbm.LGBMClassifier(n_estimators=5, num_leaves=4, verbose=-1).fit(X, y)  # Many predictions tie.
    found, expected = (
        tamis.permutation_importance(model, X, y, scoring=scoring, n_repeats=30, random_state=0).importances_mean
        for scoring in ("roc_auc", auc)
    )
    assert expected.max() > 0.1
    assert_allclose(found, expected, atol=0.01)


def test_shap_of_a_row_is_the_same_among_few_rows_and_many():
    X, y = datasets.make_friedman1(9000, 12, random_state=0)
    X[::7, 2] = np.nan
    model = ensemble.RandomForestRegressor(18, max_features=2, min_samples_leaf=2, random_state=0).fit(X, y)
    explainer = tamis.TreeExplainer(model)
    few = explainer.shap_values(X[:20])
    assert_allclose(few, shap.TreeExplainer(model).shap_values(X[:20]), atol=1e-9)
    assert_array_equal(few, explainer.shap_values(X)[:20])


def test_json_lines_with_a_late_key_or_a_bad_number(shell):
    lines = [json.dumps({"a": row, "b": "10:30"}, separators=(",", ":")) for row in range(50)]
    late = ['{"a":1,"c":2}', '{"a":1,"d" :2}', '{"b":":","ab":2}', r'{"b":"x","\"a":2}']
    assert shell.convert("\n".join(lines + late), name="in.jsonl").splitlines()[0] == 'a,b,c,d,ab,"""a"'
    for number in ("007", "1.2.3", ".5", "1e"):
        name = shell.save("\n".join([*lines, f'{{"a":{number}}}']), "bad.jsonl")
        assert "line 51" in shell.refusal("convert", name, "-o", "-")


def test_rows_kept_on_disk_give_the_recipe_of_rows_read_again(shell, rng):
    rows = 900_000
    frame = pl.DataFrame({f"x{j}": rng.lognormal(size=rows).round(2) for j in range(12)})
    frame.with_columns(shop=pl.Series(rng.choice(["北京", "x", ""], rows))).write_csv(shell.folder / "in.csv")
    (shell.folder / "temporary").mkdir()
    for name in ("temporary", "absent"):
        environment = os.environ | {"TMPDIR": str(shell.folder / name)}
        shell.run("prep", "in.csv", "--memory", "256MB", "--format", "parquet", "-o", f"{name}-out", env=environment)
    assert not list((shell.folder / "temporary").iterdir())
    assert "read in passes" in (shell.folder / "absent-out/report.json").read_text()
    assert len({(shell.folder / f"{name}-out/recipe.json").read_text() for name in ("temporary", "absent")}) == 1


def test_explain_bounds_its_forest_and_still_fits(shell):
    X, y = datasets.make_friedman1(12_000, 6, noise=0.5, random_state=0)
    shell.run("explain", shell.save(pd.DataFrame(X).add_prefix("x").assign(y=y)), "--target", "y", "-o", "out.parquet")
    values = shell.table("out.parquet")
    assert_allclose(values.drop(columns="prediction").sum(axis=1), values["prediction"])
    assert metrics.r2_score(y, values["prediction"]) > 0.9
    assert values.filter(like="x").abs().mean().idxmin() == "x5"


@pytest.mark.parametrize("shape", [(600, 300), (1000, 820), (200, 500)])
@pytest.mark.parametrize("count", [4, None])
def test_one_huge_column_spoils_no_component(rng, shape, count):
    X = rng.normal(size=shape)
    X[:, 3] *= 1e8
    X[:, 5] = X[:, 6]
    ours, exact = tamis.PCA(count, whiten=True).fit(X), decomposition.PCA(count, svd_solver="full").fit(X)
    assert_allclose(ours.explained_variance_[:150], exact.explained_variance_[:150], rtol=1e-6)
    assert_allclose(ours.components_[:4], exact.components_[:4], atol=1e-5)


@pytest.mark.parametrize("measure", [tamis.pearson, tamis.spearman])
def test_two_views_that_start_together_are_not_one(rng, measure):
    M = rng.normal(size=(50, 50))
    assert measure(M[0], M[:, 0]) == pytest.approx(measure(M[0].copy(), M[:, 0].copy()))


def test_an_arrow_group_keeps_its_type():
    table = pa.table({"g": pa.array([2**63] * 3, pa.uint64()), "v": [1.0, None, 3.0]})
    assert tamis.SimpleImputer(group="g").fit_transform(table) == table.set_column(1, "v", [[1.0, 2.0, 3.0]])


def test_a_json_number_is_no_code(shell):
    assert shell.convert('{"a":1.5}\n{"a":2E3}', name="in.jsonl").split() == ["a", "1.5", "2000"]
