"""Statistics of groups, on made-up sales."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tamis


@pytest.fixture
def sales():
    rng = np.random.default_rng(0)
    shop = rng.integers(0, 30, 900)
    price = pd.Series(shop % 7 + rng.normal(0, 9, 900)).mask(rng.random(900) < 0.1)
    return pd.DataFrame({"shop": [f"店{n}" for n in shop], "price": price, "noise": rng.normal(size=900)})


def test_it_gives_new_rows_the_statistics_of_the_training_rows(sales):
    statistics = {"mean": "mean", "sd": "std", "min": "min", "max": "max", "count": "count"}
    made = tamis.GroupAggregator("shop", list(statistics)).fit(sales[:600]).transform(sales[600:])
    pd.testing.assert_frame_equal(made[list(sales)], sales[600:])
    for name, theirs in statistics.items():
        expected = sales["shop"][600:].map(sales[:600].groupby("shop")["price"].agg(theirs))
        assert_allclose(made[f"price_{name}_by_shop"], expected, rtol=1e-12)


def test_a_lone_row_stays_out_of_the_recipe(tmp_path):
    rows = pd.DataFrame({"shop": [7, 7, 8, 9, 9], "price": [1, 2, 98765.0, 4, None]})
    recipe = tamis.Recipe([tamis.GroupAggregator("shop")]).fit(rows)
    made = recipe.transform(pd.DataFrame({"shop": [7, 8, 9, 10], "price": 0.0}))
    assert_allclose(made["price_mean_by_shop"], [1.5, np.nan, np.nan, np.nan])
    recipe.save(tmp_path / "recipe.json")
    assert "98765" not in (tmp_path / "recipe.json").read_text()


def test_selection_judges_a_made_column_by_itself_and_the_report_credits_its_source(sales):
    sales["y"] = sales.groupby("shop")["price"].transform("mean") + sales["noise"] / 9
    plan = [
        {"name": "aggregate", "group": "shop"},
        {"name": "drop", "columns": "shop"},
        {"name": "select", "method": "pearson", "count": 1},
    ]
    result = tamis.prepare(sales, "y", plan=plan)
    assert list(result.table) == ["price_mean_by_shop", "y"]
    assert [column["kept"] for column in result.report.columns] == [True, False, False]
    shop = result.report.columns[0]
    assert (shop["outputs"], shop["reason"]) == (
        ["price_mean_by_shop"],
        'kept, since "price_mean_by_shop" is made from it',
    )
    assert shop["importance"] > 0.6
    assert_allclose(result.recipe.transform(sales[["shop"]]), result.table[["price_mean_by_shop"]])


def test_it_does_not_undo_the_cross_fitting_of_target_means():
    rng = np.random.default_rng(1)
    shop = rng.integers(0, 200, 2000)
    frame = pd.DataFrame({"shop": shop, "city": [f"市{n}" for n in shop], "price": rng.normal(size=2000)})
    recipe = tamis.Recipe([tamis.TargetEncoder(), tamis.GroupAggregator("shop")])
    prepared = recipe.fit_transform(frame, rng.normal(size=2000))
    assert list(prepared) == ["shop", "city_mean", "price", "price_mean_by_shop"]


@pytest.mark.parametrize("step", [tamis.GroupAggregator("id"), tamis.SimpleImputer(group="id")])
def test_groups_with_long_numbers_stay_apart(step):
    frame = pd.DataFrame({"id": [10**17 + 1] * 3 + [10**17 + 2] * 3, "v": [1, 2, None, 10, 20, None]})
    recipe = tamis.Recipe([step]).fit(frame)
    assert recipe.transform(frame).iloc[[2, 5], -1].tolist() == [1.5, 15]


@pytest.mark.parametrize("statistics", [[], ["mean", "mean"]])
def test_it_refuses_a_list_of_statistics_that_is_empty_or_repeats(sales, statistics):
    with pytest.raises(ValueError, match="one or more, each once"):
        tamis.GroupAggregator("shop", statistics).fit(sales)
