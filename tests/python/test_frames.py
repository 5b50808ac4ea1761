"""`prepare` and `Recipe` over each kind of table."""

import _thread
import datetime
import decimal
import pickle
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import tamis

KINDS = {
    "pandas": lambda frame: frame,
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "arrow": lambda frame: pa.concat_tables([pa.table(frame[:500]), pa.table(frame[500:])]),
}


def values(table):
    return np.asarray(table.to_pandas() if isinstance(table, pa.Table) else table, dtype=float)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_any_frame_gives_what_the_command_line_gives(kind, houses, prepared):
    frame = KINDS[kind](houses)
    expected = pd.read_csv(prepared / "prepared.csv", float_precision="round_trip")
    result = tamis.prepare(frame, "price")
    assert type(result.table) is type(frame)
    assert_array_equal(np.sort(values(result.table)), np.sort(expected))
    applied = tamis.Recipe.load(prepared / "recipe.json").transform(frame)
    is_plain = ~expected.columns[:-1].str.contains("mean_by")  # Those are cross-fitted in training rows.
    assert_array_equal(values(applied)[houses["price"].notna()][:, is_plain], expected.iloc[:, :-1].loc[:, is_plain])


def test_every_type_of_column_is_understood():
    count = np.arange(60)
    when = pd.date_range("2024-01-01", periods=60, freq="31h")
    frame = pd.DataFrame(
        {
            "flag": count % 2 == 0,
            "level": pd.Categorical(count % 3),
            "small": (count % 7).astype(np.float16),
            "unsigned": (count % 5).astype(np.uint64),
            "money": [decimal.Decimal(int(i % 9)) / 4 for i in count],
            "zoned": when.tz_localize("Asia/Shanghai"),
            "day": [datetime.date(2020, 1, 1 + i % 28) for i in count],
            "wait": pd.to_timedelta(count % 11, unit="min"),
            "tags": [[1]] * 60,
        }
    )
    for table in (frame, pa.table(frame)):
        result = tamis.prepare(table, scale="none")
        kinds = [column["kind"] for column in result.report.columns]
        assert kinds == ["category", "category", "number", "number", "number", "date", "date", "number", "other"]
        assert_array_equal(result.table["money"], count % 9 / 4)
        assert_array_equal(result.table["wait"], count % 11 * 60)
        assert_array_equal(result.table["zoned_hour"], when.hour)


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda x: x[::-1].copy()[::-1]])
def test_an_array_comes_back_as_an_array(layout):
    X = np.random.default_rng(0).random((3000, 3))
    recipe = tamis.Recipe()
    assert_allclose(recipe.fit_transform(layout(X)), (X - X.mean(0)) / X.std(0), atol=1e-12)
    assert_array_equal(tamis.prepare(layout(X), -1).table[:, -1], X[:, -1])
    with pytest.raises(ValueError, match="expecting 3"):
        recipe.transform(X[:, :2])


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_keeps_the_index_and_leaves_the_input_alone(houses):
    frame = houses.set_index("id")
    before = frame.copy()
    result = tamis.prepare(frame, "price")
    assert result.table.index.equals(frame.dropna(subset="price").index)
    result.table.iloc[:, :] = 0
    pd.testing.assert_frame_equal(frame, before)
    assert tamis.Recipe().fit_transform(frame.drop(columns="price"), frame["price"]).index.equals(frame.index)


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_recipe_survives_saving_pickling_and_cloning(houses, tmp_path):
    y = houses.pop("price")
    recipe = tamis.Recipe(keep="photos").fit(houses, y)
    recipe.save(tmp_path / "recipe.json")
    for other in (
        tamis.Recipe.load(tmp_path / "recipe.json"),
        pickle.loads(pickle.dumps(recipe)),
        clone(recipe).fit(houses, y),
    ):
        assert other.selected_columns_ == recipe.selected_columns_
        pd.testing.assert_frame_equal(other.transform(houses), recipe.transform(houses))
    assert "photos" in recipe.selected_columns_
    assert recipe.transform(houses[:0]).shape == (0, len(recipe.get_feature_names_out()))
    assert isinstance(recipe.set_output(transform="polars").transform(houses), pl.DataFrame)


def test_errors_speak_python(houses):
    with pytest.raises(ValueError, match='Did you mean "price"'):
        tamis.prepare(houses, "prize")
    with pytest.raises(ValueError, match='Give date_order="dmy" or date_order="mdy"'):
        tamis.prepare(pd.DataFrame({"day": ["01/02/2024", "03/04/2024"]}))
    with pytest.raises(ValueError, match='"area" is infinite on row 1'):
        tamis.prepare(houses.assign(area=np.inf), "price")
    with pytest.raises(ValueError, match="no rows"):
        tamis.prepare(houses[:0], "price")
    with pytest.raises(ValueError, match="but y has 2"):
        tamis.Recipe().fit(houses, [1, 2])
    with pytest.raises(FileNotFoundError, match="houses"):
        tamis.prepare("houses.csv", "price")
    with pytest.raises(TypeError, match="colour"):
        tamis.prepare(houses, "price", colour="red")
    with pytest.raises(NotFittedError):
        tamis.Recipe().transform(houses)


def test_stray_words_in_new_rows_are_a_warning(houses, prepared):
    with pytest.warns(UserWarning, match="area: 2 cells are no number"):
        tamis.Recipe.load(prepared / "recipe.json").transform(houses[:2].assign(area="large"))


def test_ctrl_c_stops_long_work():
    """The timer's thread can run only if the GIL is free. Uninterrupted, the forest would take an hour."""
    X = np.random.default_rng(0).random((200_000, 10))
    timer = threading.Timer(0.5, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        tamis.RandomForestRegressor(100_000, max_depth=8).fit(X, X[:, 0])
