"""tamis.spark over Spark Connect, with a server of its own on the loopback address. The rows are made up."""

import os
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyspark
import pytest
from numpy.testing import assert_allclose
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.sql import SparkSession

import tamis
import tamis.spark

# pyspark leaves sockets open, and warns of the pandas that it runs with.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore:::pyspark", "ignore::pytest.PytestUnraisableExceptionWarning"
)


def wait_for(server, port):
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    pytest.fail("the Spark Connect server did not start")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.session.timeZone": "PST",
    }
    command = [
        Path(pyspark.__file__).parent / "bin/spark-submit",
        *("--master", "local[2]", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *(word for name, value in settings.items() for word in ("--conf", f"{name}={value}")),
    ]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
    server = subprocess.Popen(command, cwd=tmp_path_factory.mktemp("server"), env=environment)
    try:
        wait_for(server, port)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")  # pyspark would set it for good.
            session = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").getOrCreate()
            yield session
            session.stop()
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(0), 1500
    shop, x = rng.integers(0, 200, rows), rng.normal(size=rows)
    table = pd.DataFrame({"shop": [f"s{each}" for each in shop], "x": np.where(rng.random(rows) < 0.1, np.nan, x)})
    return table.assign(when=pd.date_range("2024", periods=rows, freq="h", tz="UTC"), y=x + shop / 100)


def test_fit_and_transform_give_what_one_machine_does(spark, frame):
    flags = {"time": "when", "group": "shop", "select": "none"}
    spread = spark.createDataFrame(frame).repartition(2)
    recipe = tamis.spark.fit(spread, "y", **flags)
    found = tamis.spark.transform(recipe, spread.repartition(3)).toPandas().sort_values("y", ignore_index=True)
    expected = tamis.prepare(frame, "y", **flags).table.sort_values("y", ignore_index=True)
    pd.testing.assert_frame_equal(found, expected, atol=1e-9, check_dtype=False)
    noon = recipe.transform(frame[:1].assign(when="2024-01-05 12:00"))
    assert noon.equals(recipe.transform(frame[:1].assign(when="2024-01-05 20:00Z")))


def test_a_saved_pipeline_trains_on_cross_fitted_means(spark, frame, tmp_path):
    plan, table = [{"name": "encode", "method": "target"}], frame[["shop", "when", "y"]]
    stages = [
        tamis.spark.RecipeEstimator("y", plan=plan),
        VectorAssembler(inputCols=["shop_mean"], outputCol="features"),
        LinearRegression(labelCol="y"),
    ]
    Pipeline(stages=stages).save(str(tmp_path / "plan"))
    Pipeline.load(str(tmp_path / "plan")).fit(spark.createDataFrame(table).coalesce(2)).save(str(tmp_path / "model"))
    local = tamis.prepare(table, "y", plan=plan)
    line = np.polynomial.Polynomial.fit(local.table["shop_mean"], table["y"], 1)
    new = table[:50].assign(y=0.0)
    found = PipelineModel.load(str(tmp_path / "model")).transform(spark.createDataFrame(new)).select("prediction")
    assert_allclose(found.toPandas()["prediction"], line(local.recipe.transform(new)["shop_mean"]))
