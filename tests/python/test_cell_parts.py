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


def parts_of(cells, new, tmp_path):
    tamis.Recipe([{"name": "extract"}]).fit(pd.DataFrame({"x": cells})).save(tmp_path / "recipe.json")
    return tamis.Recipe.load(tmp_path / "recipe.json").transform(pd.DataFrame({"x": new}))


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
    made = parts_of(cells * 10, cells, tmp_path)
    assert_array_equal(made[["x_low", "x_high"]], list(pay.values()))


@pytest.mark.parametrize(
    ("usual", "rare", "name", "values"),
    [
        ("{}-70K", "4500-6000元", "x_low", [2000, 4500]),
        ("里程{}万公里 国五", "里程800公里 国五", "x_公里", [20000, 800]),
        ("净重{}克 袋装", "净重1.5千克 袋装", "x_克", [2, 1500]),
    ],
)
def test_a_rare_multiple_is_not_lost(usual, rare, name, values, tmp_path):
    made = parts_of([usual.format(a) for a in A] + [rare], [usual.format(2), rare], tmp_path)
    assert made[name].tolist() == values


@pytest.mark.parametrize(
    ("cells", "lows"),
    [
        (["6-8千/月", "1-2万/月", "24-36万/年", "120万以上/年"], [6000, 10000, 20000, 100000]),
        (["6-8千", "1-2万·13薪", "24-36万/年"], [6000, 10000, 20000]),
        (["12-20万", "18-20万", "1.2-2万/月"], [1, 1.5, 1.2]),
        (["12-20万", "18-20万", "24-36万/年"], [12, 18, 24]),
        (["$60k-$80k/yr", "$72k-$90k/year", "$4k-$5k/mo"], [5, 6, 4]),
        (["6000-8000/月", "9000-12000/月", "120000-150000/年"], [6000, 9000, 10000]),
    ],
)
def test_years_and_months_are_put_in_one_period(cells, lows, tmp_path):
    assert parts_of(cells * 20, cells, tmp_path)["x_low"].tolist() == lows


def test_a_period_that_training_lacked_is_converted_or_a_gap(tmp_path):
    made = parts_of(["1-2万/月", "2-3万/月"] * 20, ["36-48万/年", "4-5万", "1-2万/天"], tmp_path)
    assert_array_equal(made["x_low"], [3, 4, np.nan])


def test_pay_by_the_day_has_its_own_columns(tmp_path):
    cells = ["10-15K", "15-25K", "20-30K", "150-200元/天", "200-300元/天"]
    made = parts_of(cells * 20, cells, tmp_path)
    assert_array_equal(made["x_low"], [10000, 15000, 20000, np.nan, np.nan])
    assert_array_equal(made["x_high_per_day"], [np.nan, np.nan, np.nan, 200, 300])


def test_a_period_converts_only_its_own_number(tmp_path):
    cells = ["2室 3000元/月", "3室 4000元/月", "4室 60000元/年"]
    made = parts_of(cells * 20, cells, tmp_path)
    assert_array_equal(made[["x_室", "x_元"]], [[2, 3000], [3, 4000], [4, 5000]])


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
