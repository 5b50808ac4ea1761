"""tamis.spark on a cluster of two executor processes on this machine. The rows are made up."""

import datetime
import os
import re
import zoneinfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pyspark import TaskContext
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.ml.tuning import CrossValidator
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
    expected = tamis.prepare(frame, "y", **flags).table.rename(columns=lambda name: name.replace(".", "_"))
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


@pytest.mark.parametrize("persist", [True, False])
def test_the_frame_is_computed_once_unless_nothing_may_persist(spark, frame, persist):
    def count(batches):
        runs.add(1)
        yield from batches

    runs, numbers = spark.sparkContext.accumulator(0), frame[["a", "noise"]]
    spread = spark.createDataFrame(numbers).repartition(2)
    plan = [tamis.SimpleImputer(strategy="median"), tamis.StandardScaler()]
    recipe = tamis.spark.fit(spread.mapInArrow(count, spread.schema), plan=plan, persist=persist)
    assert_allclose(recipe.transform(numbers), tamis.Recipe(plan).fit_transform(numbers), atol=1e-12)
    assert runs.value == (2 if persist else 6)


def test_many_states_are_merged_on_the_executors(spark, frame, monkeypatch):
    monkeypatch.setattr("tamis._spark_fit._MOST_STATES", 2)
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
    with pytest.warns(tamis.DataWarning, match="3 rows without a target"):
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


def test_a_forecast_is_the_same_as_on_one_machine(spark):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": np.tile(list("abcdef"), 80), "t": np.repeat(np.arange(80), 6)})
    frame["sold"] = rng.normal(size=(80, 6)).cumsum(axis=0).ravel()
    flags = {"time": "t", "group": "shop", "horizon": 2, "select": "none", "scale": "none"}
    spread = spark.createDataFrame(frame.sample(frac=1, random_state=0)).repartition(3)
    recipe = tamis.spark.fit(spread, "sold", **flags)
    found = tamis.spark.transform(recipe, spread).toPandas().sort_values("sold")
    expected = tamis.prepare(frame, "sold", **flags).table.sort_values("sold")
    assert_allclose(found[["sold_lag2", "sold_mean7"]], expected[["sold_lag2", "sold_mean7"]], atol=1e-12)
    with pytest.raises(ValueError, match="earlier values"):
        tamis.spark.transform(recipe, spread.drop("sold"))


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


MEANS = [{"name": "encode", "method": "target"}]
DATES = [{"name": "dates", "parts": ["days", "hour"]}]


@pytest.fixture(scope="module")
def shops():
    """The target has nothing to do with the shop, so only a leak can link them."""
    rng, rows = np.random.default_rng(1), 2400
    shop = [f"s{each}" for each in rng.integers(0, 400, rows)]
    return pd.DataFrame({"shop": shop, "x": np.arange(rows) / 7, "y": rng.normal(size=rows)})


def means_of(prepared):
    return prepared.toPandas().sort_values("x")["shop_mean"].to_numpy()


def test_only_training_rows_get_cross_fitted_means(spark, shops, tmp_path):
    known, new = shops[:1600], shops[1600:]
    local = tamis.Recipe(MEANS)
    cross_fitted = local.fit_transform(known.drop(columns="y"), known["y"])["shop_mean"].to_numpy()
    spread = spark.createDataFrame(known).coalesce(2)
    model = tamis.spark.RecipeEstimator("y", plan=MEANS).fit(spread)
    model.save(str(tmp_path / "model"))
    recipe = tamis.spark.RecipeModel.load(str(tmp_path / "model")).recipe
    assert_allclose(means_of(model.transform(spread)), cross_fitted)
    assert_allclose(
        means_of(tamis.spark.transform(recipe, spread.repartition(3).select("y", "x", "shop"))), cross_fitted
    )
    assert_allclose(means_of(tamis.spark.transform(recipe, spread.where("x < 100"))), cross_fitted[:700])
    assert_allclose(means_of(model.transform(spark.createDataFrame(new))), local.transform(new)["shop_mean"])
    both = spark.createDataFrame(shops)
    with pytest.warns(tamis.DataWarning, match="mixes training rows with new ones"):
        mixed = model.transform(both)
    assert_allclose(means_of(mixed), local.transform(shops)["shop_mean"])


def test_equal_rows_keep_their_folds_when_they_move(spark, shops):
    table = shops[["shop"]].assign(y=(shops["y"] > 0).astype(int))
    spread = spark.createDataFrame(table).coalesce(2)
    recipe = tamis.spark.fit(spread, "y", plan=MEANS)
    same, moved = (tamis.spark.transform(recipe, rows).toPandas() for rows in (spread, spread.repartition(3)))
    assert_allclose(*(rows.sort_values(["y", "shop_mean"]) for rows in (same, moved)))
    assert abs(moved.corr().loc["y", "shop_mean"]) < 0.08
    assert recipe.transform(table)["shop_mean"].corr(table["y"]) > 0.3
    # Each of these equals a training row, as new rows would by chance.
    found = tamis.spark.transform(recipe, spark.createDataFrame(table[:500])).toPandas()
    assert_allclose(found["shop_mean"], recipe.transform(table[:500])["shop_mean"])


def test_cross_validation_finds_no_gain_in_noise(spark, shops):
    stages = [
        tamis.spark.RecipeEstimator("y", plan=MEANS),
        VectorAssembler(inputCols=["shop_mean"], outputCol="features"),
        LinearRegression(labelCol="y"),
    ]
    evaluator = RegressionEvaluator(labelCol="y", metricName="r2")
    validator = CrossValidator(
        estimator=Pipeline(stages=stages), estimatorParamMaps=[{}], evaluator=evaluator, numFolds=2, seed=0
    )
    assert validator.fit(spark.createDataFrame(shops).coalesce(1)).avgMetrics[0] == pytest.approx(0, abs=0.02)


def test_every_prepared_column_can_be_selected_and_assembled(spark):
    cities = ["Paris", "paris", "St. Louis", "St_ Louis", "a`b"] * 4
    table = pd.DataFrame({"city": cities, "a.b": range(20), "A_B": np.arange(20) % 3, "*": 1.0, "y.z": np.arange(20.0)})
    recipe = tamis.Recipe([tamis.OneHotEncoder()]).fit(table.drop(columns="y.z"), table["y.z"])
    prepared = tamis.spark.transform(recipe, spark.createDataFrame(table))
    names = tamis.spark.column_names(recipe)
    assert prepared.columns == list(names.values())
    assert [names[name] for name in ("city_Paris", "city_paris", "a.b", "A_B", "y.z")] == [
        "city_Paris",
        "city_paris_2",
        "a_b_2",
        "A_B",
        "y_z",
    ]
    assembled = VectorAssembler(inputCols=prepared.columns, outputCol="all").transform(
        prepared.select(*prepared.columns)
    )
    assert_allclose(
        [row["all"].toArray() for row in assembled.collect()], recipe.transform(table).assign(y=table["y.z"])
    )


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "America/New_York"])
def test_recipes_cross_between_spark_and_the_command_in_any_zone(spark, shell, zone, request):
    spark.conf.set("spark.sql.session.timeZone", zone)
    request.addfinalizer(lambda: spark.conf.set("spark.sql.session.timeZone", "UTC"))
    times = [
        "2024-03-10 01:30:00",
        "2024-03-10 03:30:00",
        "2024-11-03 01:30:00",
        "1980-07-01 12:00:00",
        "2998-12-30 00:00:00",
    ]
    csv, parquet = str(shell.folder / shell.save(pd.DataFrame({"t": times}))), str(shell.folder / "parquet")
    frames = {
        "text": spark.read.csv(csv, header=True),
        "instants": spark.read.csv(csv, header=True, inferSchema=True),
        "local": spark.read.csv(csv, header=True, schema="t timestamp_ntz"),
    }
    frames["instants"].write.parquet(parquet)
    shown = [datetime.datetime.fromisoformat(time) for time in times]
    in_utc = [time.replace(tzinfo=zoneinfo.ZoneInfo(zone)).astimezone(datetime.UTC) for time in shown]

    def check(found, moments):
        epoch = datetime.datetime(1970, 1, 1, tzinfo=moments[0].tzinfo)
        expected = [((time - epoch) / datetime.timedelta(days=1), time.hour + time.minute / 60) for time in moments]
        assert_allclose(found[["t_days", "t_hour"]], expected, rtol=1e-13)

    plan = shell.save('[[step]]\nname = "dates"\nparts = ["days", "hour"]\n', "dates.toml")
    for path, moments in ((csv, shown), (parquet, in_utc)):
        shell.run("prep", path, "--plan", plan)
        for rows in frames.values():
            check(
                tamis.spark.transform(tamis.Recipe.load(shell.folder / "prepared/recipe.json"), rows).toPandas(),
                moments,
            )
    for name, moments in (("text", shown), ("instants", in_utc)):
        tamis.spark.fit(frames[name], plan=DATES).save(shell.folder / "recipe.json")
        for path in (csv, parquet):
            shell.run("apply", "recipe.json", path, "-o", "new.csv")
            check(shell.table("new.csv"), moments)


def test_new_rows_of_numbers_need_no_python(spark, frame):
    rows = frame[["a", "b.c", "id"]].rename(columns={"a": "{a}"})
    recipe = tamis.Recipe(passthrough="id", select="none").fit(rows, frame["y"])
    ready = tamis.spark.transform(recipe, spark.createDataFrame(rows))
    assert "MapInArrow" not in ready._jdf.queryExecution().toString()
    assert_allclose(ready.toPandas().sort_values("id"), recipe.transform(rows), atol=1e-9)
    with pytest.raises(Exception, match="is infinite"):
        tamis.spark.transform(recipe, spark.createDataFrame(rows.fillna(np.inf))).collect()
