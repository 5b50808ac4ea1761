"""Compound cells, lists and n-grams, on made-up listings."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tamis

RNG = np.random.default_rng(0)
A, B = RNG.integers(2, 60, 400), RNG.uniform(70, 200, 400).round(1)
WORDS = RNG.choice(["南", "东 西", "北"], 400)


def extract(form):
    cells = [form.format(a=a, b=b, c=a + 5, w=w, i=i) for i, (a, b, w) in enumerate(zip(A, B, WORDS, strict=True))]
    return (
        tamis.Recipe([{"name": "extract", "careful": True}]).fit_transform(pd.DataFrame({"x": cells})).drop(columns="x")
    )


@pytest.mark.parametrize(
    ("form", "parts"),
    [
        ("{a}室1厅 | {b}平米 | {w}", {"x_室": A, "x_平米": B, "x_3": WORDS}),
        ("{a}-{c}K·13薪", {"x_low": A, "x_high": A + 5}),
        ("${a}k - ${c}K (est.)", {"x_low": A, "x_high": A + 5}),
        ("7{a:02}-7{c:02}", {"x_low": A + 700, "x_high": A + 705}),
        ("{b}Nm@ 2,0{a:02}rpm", {"x_nm": B, "x_rpm": A + 2000}),
        ("-{a}.5,{b}", {"x_1": -A - 0.5, "x_2": B}),
        ("{a}x{c}", {"x_1": A, "x_2": A + 5}),
        ("{w}店 model{i}", {"x_first_word": [f"{word}店".split()[0] for word in WORDS]}),
        ("ID{i}X", {}),
        ("a{i} w{a} w{c}", {}),
        ("10.0.{a}.{i}", {}),
        ("user{a}a{i}@example.org", {}),
    ],
)
def test_it_finds_the_parts_of_cells(form, parts):
    made = extract(form)
    assert set(made) == set(parts)
    for name, values in parts.items():
        assert made[name].tolist() == list(values)


PAY = {
    "6-8千": (6000, 8000),
    "8千-1.1万": (8000, 11000),
    "1-1.5万·13薪": (10000, 15000),
    "8000-1.2万": (8000, 12000),
    "15-25K": (15000, 25000),
    "9k~1.3W": (9000, 13000),
    "100-150万": (1e6, 1.5e6),
    "2万以上": (20000, 20000),
    "面议": (np.nan, np.nan),
    None: (np.nan, np.nan),
}


@pytest.mark.parametrize("unit", ["", "元"])
def test_amounts_with_different_multiples_are_given_in_ones(unit, tmp_path):
    pay = {cell: ends for cell, ends in PAY.items() if not unit or (cell and cell[-1] in "千万")}
    cells = [cell and cell + unit for cell in pay]
    tamis.Recipe([{"name": "extract"}]).fit(pd.DataFrame({"x": cells * 10})).save(tmp_path / "recipe.json")
    made = tamis.Recipe.load(tmp_path / "recipe.json").transform(pd.DataFrame({"x": cells}))
    assert_array_equal(made[["x_low", "x_high"]], list(pay.values()))


def test_two_amounts_in_one_cell_stay_apart():
    made = extract("月供{a}千 总价{b}万")
    assert made.to_dict("list") == {"x_千": list(A), "x_万": list(B)}


def test_a_period_that_varies_is_a_category():
    rows = pd.DataFrame({"x": [f"{a}-{a + 5}万/{'年' if a > 40 else '月'}" for a in A]})
    assert tamis.Recipe([{"name": "extract"}]).fit_transform(rows)["x_per"].tolist() == list(
        np.where(A > 40, "年", "月")
    )
    assert "x_per" not in extract("{a}-{c}万/月")


def test_a_part_that_a_new_cell_lacks_is_a_gap():
    rows = pd.DataFrame({"x": [f"{a}件 {b}kg" for a, b in zip(A, B, strict=True)]})
    made = (
        tamis.Recipe([{"name": "extract"}]).fit(rows).transform(pd.DataFrame({"x": ["3件", "2,5kg", None, "1,200 KG"]}))
    )
    assert_allclose(made[["x_件", "x_kg"]], [[3, np.nan], [np.nan, np.nan], [np.nan, np.nan], [np.nan, 1200]])


@pytest.mark.parametrize("spell", [",".join, "、".join, repr, lambda items: " | ".join(items).upper()])
def test_the_automatic_plan_gives_each_listed_item_a_column(spell):
    items, has = np.array([f"tool{k}" for k in range(8)]), np.random.default_rng(1).random((400, 8)) < 0.4
    made = tamis.Recipe().fit_transform(pd.DataFrame({"x": [spell(items[row].tolist()) for row in has]}))
    assert_array_equal(made[[f"x_{item}" for item in items]], has)


def test_it_leaves_cells_of_fixed_fields_whole():
    rows = pd.DataFrame({"x": [f"town{chr(97 + a % 26)}, {w}" for a, w in zip(A, WORDS, strict=True)]})
    assert list(tamis.Recipe([{"name": "encode", "method": "multihot", "careful": True}]).fit_transform(rows)) == ["x"]


def test_ngrams_reach_names_that_training_did_not_have():
    rows = pd.DataFrame({"x": ["万科花园", "保利花园", "万科城", "保利大厦", "Maple Court", "maple hill"]})
    recipe = tamis.Recipe([{"name": "encode", "method": "ngram", "columns": ["x"]}]).fit(rows)
    made = recipe.transform(pd.DataFrame({"x": ["万科大道", "MAPLE 花园"]}))
    assert [set(made.columns[row > 0]) for row in made.to_numpy()] == [{"x_万科"}, {"x_map", "x_花园"}]
