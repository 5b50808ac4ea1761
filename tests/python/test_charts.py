"""The data behind the report's charts, against pandas and scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import entropy
from sklearn.linear_model import Lasso
from sklearn.metrics import mutual_info_score

import tamis

RNG = np.random.default_rng(0)


def entry(entries, column):
    return next(each for each in entries if each["column"] == column)


@pytest.fixture(scope="module")
def charts(prepared):
    return json.loads((prepared / "report.json").read_text())["charts"]


def test_a_box_plot_names_the_lines_of_its_furthest_values(charts, houses):
    box, area = entry(charts["outliers"]["boxes"], "area"), houses["area"]
    q1, _, q3 = quartiles = area.quantile([0.25, 0.5, 0.75]).tolist()
    inside = area[area.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))]
    assert_allclose(box["quartiles"], quartiles)
    assert box["whiskers"] == [inside.min(), inside.max()]
    assert box["extremes"] == [[f"line {row + 2}", value] for row, value in area.nlargest(3).items()]


def test_gaps_distributions_and_correlations(charts, houses):
    stretches = houses["metro_km"].isna().groupby(houses.index // 20).sum()
    assert entry(charts["gaps"]["columns"], "metro_km")["by_stretch"] == stretches.tolist()
    assert entry(charts["distributions"], "area")["before"]["counts"] == np.histogram(houses["area"], 30)[0].tolist()
    relation = entry(charts["distributions"], "district")["relation"]
    assert_allclose(relation["series"][0]["means"], houses.groupby("district")["price"].mean()[relation["levels"]])
    assert_allclose(charts["correlation"]["r"], houses[charts["correlation"]["columns"]].corr(), atol=1e-3)


def test_the_venn_diagram_has_the_entropies():
    x = RNG.integers(0, 4, 1000)
    frame = pd.DataFrame({"x": np.array(list("abcd"))[x], "y": x + RNG.integers(0, 3, 1000) > 2})
    found = tamis.prepare(frame, "y").report.to_dict()["charts"]["information"][0]
    expected = [*(entropy(frame[name].value_counts()) for name in "xy"), mutual_info_score(x, frame["y"])]
    assert_allclose([found["entropy"], found["target_entropy"], found["shared"]], expected / np.log(2), rtol=1e-3)


def test_the_lasso_path_is_scikit_learns():
    X = RNG.normal(size=(500, 3))
    cells = np.c_[X, X @ [2, -1, 0] + RNG.normal(size=500)]
    path = tamis.prepare(cells, 3).report.to_dict()["charts"]["lasso"]
    z = (cells - cells.mean(axis=0)) / cells.std(axis=0)
    expected = [Lasso(alpha, tol=1e-10).fit(z[:, :3], z[:, 3]).coef_ for alpha in path["penalties"]]
    assert_allclose([entry(path["columns"], f"x{j}")["effects"] for j in range(3)], np.transpose(expected), atol=1e-3)


def test_the_score_by_columns_finds_nothing_in_wide_noise():
    growth = tamis.prepare(RNG.normal(size=(400, 300)), 0).report.to_dict()["charts"]["growth"]
    assert max(growth["scores"]) < 0.05


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_every_method_finds_the_planted_columns_and_no_leak(houses):
    charts = tamis.prepare(houses.assign(cents=100 * houses["price"]), "price").report.to_dict()["charts"]
    assert {each["column"] for each in charts["agreement"]["columns"][:3]} == {"area", "rooms", "district"}
    assert "cents" not in {each["column"] for each in charts["gini"]}
    assert charts["tree"]["nodes"][0]["prediction"] == pytest.approx(houses["price"].mean())


def test_the_page_does_not_grow_with_the_table(tmp_path):
    sizes = []
    for shape in ((200, 500), (200, 3000), (150_000, 5)):
        tamis.prepare(RNG.normal(size=shape), 0, select="none").report.save(tmp_path / "page.html")
        sizes.append((tmp_path / "page.html").stat().st_size)
    assert max(sizes) < min(1.01 * sizes[0], 6e6)
