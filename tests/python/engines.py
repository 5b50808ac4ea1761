"""The real engines that exports run on. Each takes a recipe and an Arrow table, and gives a pandas frame."""

import contextlib
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import psycopg
import pyarrow as pa
from psycopg import sql
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

NOBODY = 65534
POSTGRES_TYPES = {"double": "float8", "int64": "bigint", "bool": "boolean", "date32[day]": "date", "time64[us]": "time"}
POSTGRES_TYPES |= {"timestamp[us]": "timestamp", "timestamp[us, tz=UTC]": "timestamptz"}


def rows_of(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def frame_of(cursor):
    return pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])


@contextlib.contextmanager
def on_duckdb():
    with duckdb.connect() as database:

        def run(recipe, table):
            database.register("new rows", table)
            return database.sql(recipe.to_sql("new rows")).df()

        yield run


@contextlib.contextmanager
def on_sqlite():
    def run(recipe, table):
        names = ", ".join('"' + name.replace('"', '""') + '"' for name in table.column_names)
        rows = [[cell.isoformat() if hasattr(cell, "isoformat") else cell for cell in row] for row in rows_of(table)]
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE t ({names})")
            database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.num_columns)})", rows)
            return frame_of(database.execute(recipe.to_sql("main.t", "sqlite")))

    yield run


def copy_of_postgres(folder):
    """PostgreSQL does not run as root, and another user may not be let into root's environment."""
    prefix = Path(sys.prefix)
    if len(bytes(folder)) > len(bytes(prefix)):
        return prefix
    programs = [prefix / "bin" / name for name in ("initdb", "pg_ctl", "postgres")]
    libraries = re.findall(rf"=> ({prefix}\S+)", subprocess.check_output(["ldd", *programs], text=True))
    modules = [*prefix.glob("lib/plpgsql.so"), *prefix.glob("lib/dict_snowball.so")]
    data = [
        "postgres.bki",
        "*.sample",
        "*.sql",
        "sql_features.txt",
        "extension/plpgsql*",
        "timezonesets/*",
        "tsearch_data/*",
    ]
    for path in [*programs, *libraries, *modules, *(path for own in data for path in prefix.glob(f"share/{own}"))]:
        place = folder / Path(os.path.normpath(path)).relative_to(prefix)
        place.parent.mkdir(parents=True, exist_ok=True)
        # Its programs hold their own prefix, which is changed for one as long.
        place.write_bytes(Path(path).read_bytes().replace(bytes(prefix), bytes(folder).ljust(len(bytes(prefix)), b"/")))
        shutil.copymode(path, place)
    return folder


@contextlib.contextmanager
def on_postgres():
    def run(recipe, table):
        columns = [
            sql.Identifier(own.name) + sql.SQL(" " + POSTGRES_TYPES.get(str(own.type), "text")) for own in table.schema
        ]
        with database.transaction(force_rollback=True), database.cursor() as cursor:
            cursor.execute(sql.SQL("CREATE TABLE t ({})").format(sql.SQL(", ").join(columns)))
            with cursor.copy("COPY t FROM STDIN") as copy:
                for row in rows_of(table):
                    copy.write_row(row)
            return frame_of(cursor.execute(recipe.to_sql("t", "postgres").encode()))

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        is_root = os.geteuid() == 0
        prefix = copy_of_postgres(Path(folder)) if is_root else Path(sys.prefix)
        if is_root:
            os.chown(folder, NOBODY, NOBODY)

        def call(program, *words):
            command = [prefix / "bin" / program, "-D", f"{folder}/data", *words]
            subprocess.run(command, check=True, cwd=folder, user=NOBODY if is_root else None, env={"PATH": os.defpath})

        call("initdb", "--no-sync", "--auth=trust", "--username=tamis", "--encoding=UTF8", "--locale=C.UTF-8")
        settings = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off -c jit=off"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", settings)
        try:
            with psycopg.connect(host="127.0.0.1", port=port, user="tamis", dbname="postgres") as database:
                yield run
        finally:
            call("pg_ctl", "stop", "--mode=immediate")


@contextlib.contextmanager
def on_spark():
    def run(recipe, table):
        session.createDataFrame(table, from_arrow_schema(table.schema, prefer_timestamp_ntz=True)).coalesce(
            1
        ).createOrReplaceTempView("t")
        return session.sql(recipe.to_sql("t", "spark")).toArrow().to_pandas()

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "1"}
    settings |= {"spark.sql.session.timeZone": "America/New_York"}
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
        yield run


def onnx_input(column, is_text):
    if is_text:
        return np.array(["" if cell is None else str(cell) for cell in column.to_pylist()], object)
    if pa.types.is_time(column.type):
        return column.cast(pa.int64()).to_numpy() / 864e8
    if pa.types.is_temporal(column.type):
        return column.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() / 864e8
    return column.to_numpy().astype(float)


def run_onnx(model, table):
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    feed = {
        own.name: onnx_input(table[own.name], own.type == "tensor(string)")[:, None] for own in session.get_inputs()
    }
    return session.run(None, feed)


@contextlib.contextmanager
def on_onnx():
    def run(recipe, table):
        model = recipe.to_onnx()
        return pd.DataFrame(run_onnx(model, table)[0], columns=json.loads(model.metadata_props[0].value))

    yield run


ENGINES = {"duckdb": on_duckdb, "sqlite": on_sqlite, "postgres": on_postgres, "spark": on_spark, "onnx": on_onnx}
