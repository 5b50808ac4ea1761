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
