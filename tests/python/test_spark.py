"""tamis.spark on a cluster of two executor processes on this machine. The rows are made up."""

import datetime
import os
import re

import numpy as np
import pandas as pd
import pytest
from pyspark import TaskContext
from pyspark.ml import Pipeline, PipelineModel
from pyspark.sql import SparkSession

import tamis
import tamis.spark

# pyspark leaves sockets open, and warns of the pandas that it runs with.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore:::pyspark", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def spark():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.session.timeZone": "UTC",
    }
    with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(0), 3000
    table = pd.DataFrame(
        np.where(rng.random((rows, 3)) < 0.1, np.nan, rng.lognormal(size=(rows, 3))), columns=["a", "b.c", "noise"]
    )
    table["shop"], table["buyer"] = (
        rng.choice(["北京", "x", "y"], rows),
        [f"b{each}" for each in rng.integers(0, 300, rows)],
    )
    table["area"], table["id"] = [f"{each}平米" for each in rng.integers(30, 200, rows)], np.arange(rows)
    table["when"] = pd.date_range("2024", periods=rows, freq="h", tz="UTC")
    effect = table[["a", "b.c"]].fillna(1).sum(axis=1) + table["buyer"].str[1:].astype(int) / 100
    return table.assign(y=effect + rng.normal(size=rows))


def assert_as_on_one_machine(recipe, spread, frame, **flags):
    found = tamis.spark.transform(recipe, spread).toPandas().sort_values("id", ignore_index=True)
    expected = tamis.prepare(frame, "y", **flags).recipe.transform(frame).assign(y=frame["y"])
    pd.testing.assert_frame_equal(found, expected, atol=1e-9, check_dtype=False)


def test_empty_partitions_and_retried_tasks_change_nothing(spark, frame):
    def fail_at_first(batches):
        yield from batches
        if TaskContext.get().partitionId() == 0 and TaskContext.get().attemptNumber() == 0:
            raise RuntimeError("a planted failure")

    spread = spark.createDataFrame(frame).repartition(5, "shop").cache()
    recipe = tamis.spark.fit(
        spread.withColumnRenamed("b.c", "b").mapInArrow(fail_at_first, spread.schema), "y", passthrough="id"
    )
    assert {"a", "b.c", "buyer"} <= set(recipe.selected_columns_)
    assert_as_on_one_machine(recipe, spread, frame, passthrough="id")


def test_many_states_are_merged_on_the_executors(spark, frame, monkeypatch):
    monkeypatch.setattr(tamis.spark, "_MOST_STATES", 2)
    recipe = tamis.spark.fit(spark.createDataFrame(frame[["a"]]).repartition(5), plan=[tamis.StandardScaler()])
    assert recipe.transform(frame)["a"].agg(["mean", lambda a: a.std(ddof=0)]).tolist() == pytest.approx([0, 1])


def test_neighbours_fill_within_groups_or_are_refused(spark, frame):
    spread, flags = spark.createDataFrame(frame).repartition(2), {"time": "when", "passthrough": "id", "select": "none"}
    with pytest.raises(ValueError, match='the step "fill" by previous needs an order'):
        tamis.spark.fit(spread, "y", **flags)
    assert_as_on_one_machine(tamis.spark.fit(spread, "y", group="shop", **flags), spread, frame, group="shop", **flags)


def test_a_pipeline_saves_the_estimator_and_the_model(spark, frame, tmp_path):
    spread = spark.createDataFrame(frame[["a", "shop"]].assign(y=np.where(frame["y"] > 5, "high", "low")))
    Pipeline(stages=[tamis.spark.RecipeEstimator("y", plan=[tamis.OneHotEncoder()])]).save(str(tmp_path / "plan"))
    model = Pipeline.load(str(tmp_path / "plan")).fit(spread)
    model.save(str(tmp_path / "model"))
    found = PipelineModel.load(str(tmp_path / "model")).transform(spread).toPandas()
    assert list(found) == ["a", "shop_x", "shop_y", "shop_北京", "y"]
    assert found["shop_x"].tolist() == (frame["shop"] == "x").tolist()
    assert set(found["y"]) == {"high", "low"}


def test_the_example_in_the_docs_runs(spark, root):
    example = re.search(r"```python\n(.*?)```", (root / "docs/large-tables.md").read_text(), re.DOTALL)[1]
    names = {"spark": spark}
    exec(example.replace("examples/", f"{root}/examples/"), names)
    assert names["ready"].toPandas()["area"].mean() == pytest.approx(0, abs=0.01)


def test_dates_lists_and_groups_keep_their_meaning(spark):
    day = datetime.date(2024, 1, 1)
    rows = [(day, [1], ("1", "1.0")[i % 2], i, None if i % 2 else float(i)) for i in range(4)]
    spread = spark.createDataFrame(rows, "day date, tags array<int>, shop string, t int, x double")
    recipe = tamis.spark.fit(spread, plan=[(tamis.Interpolator("t", "previous", group="shop"), "x")])
    spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
    found = tamis.spark.transform(recipe, spread).sort("t").select("day", "tags", "x").collect()
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert [tuple(row) for row in found] == [(day, [1], x) for x in (0, 0, 2, 2)]


def test_groups_are_those_that_the_recipe_sees(spark):
    spellings = ["\u00e9", "e\u0301", "lost", None, " \u00e9"]
    rows = [(spellings[t % 5], t, t + 1.0 if t < 2 else None) for t in range(20)]
    plan = [
        (tamis.SimpleImputer(strategy="most_frequent"), "shop"),
        (tamis.Interpolator("t", "previous", group="shop"), "x"),
        (tamis.MinMaxScaler(), "x"),
    ]
    spread = spark.createDataFrame(rows, "shop string, t int, x double").repartition(3)
    spark.conf.set("spark.sql.adaptive.enabled", "false")  # It would join such small partitions.
    found = tamis.spark.transform(tamis.spark.fit(spread, plan=plan, missing="lost"), spread).sort("t").toPandas()
    spark.conf.unset("spark.sql.adaptive.enabled")
    assert found["x"].tolist() == [0] + [1] * 19


def test_the_estimator_orders_rows_by_date_and_time_of_day(spark):
    hours = pd.date_range("2024", periods=48, freq="h")[::-1]
    frame = pd.DataFrame({"day": hours.strftime("%Y-%m-%d"), "hour": hours.strftime("%H:%M"), "shop": "a"})
    frame["x"] = np.where(hours.hour % 2, np.nan, hours.hour)
    spread = spark.createDataFrame(frame.assign(id=range(48)))
    estimator = tamis.spark.RecipeEstimator(time="day", group="shop", scale="none", passthrough="id")
    found = estimator.fit(spread).transform(spread).sort("id").toPandas()
    assert found["x"].tolist() == (hours.hour // 2 * 2).tolist()
