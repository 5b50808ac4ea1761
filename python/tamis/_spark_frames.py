"""What fitting and transforming both do to a Spark frame. It uses nothing that Spark Connect lacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, Window, functions, types

from tamis import _core
from tamis._conventions import CoreErrors

# Java's short names that the IANA database lacks.
_SHORT_ZONES = {
    "ACT": "Australia/Darwin",
    "AET": "Australia/Sydney",
    "AGT": "America/Argentina/Buenos_Aires",
    "ART": "Africa/Cairo",
    "AST": "America/Anchorage",
    "BET": "America/Sao_Paulo",
    "BST": "Asia/Dhaka",
    "CAT": "Africa/Harare",
    "CNT": "America/St_Johns",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "EAT": "Africa/Addis_Ababa",
    "ECT": "Europe/Paris",
    "IET": "America/Indiana/Indianapolis",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "MIT": "Pacific/Apia",
    "NET": "Asia/Yerevan",
    "NST": "Pacific/Auckland",
    "PLT": "Asia/Karachi",
    "PNT": "America/Phoenix",
    "PRT": "America/Puerto_Rico",
    "PST": "America/Los_Angeles",
    "SST": "Pacific/Guadalcanal",
    "VST": "Asia/Ho_Chi_Minh",
}


def by_position(frame: DataFrame, positions: Sequence[int] | None = None) -> DataFrame:
    """These columns, or all, named by position, since Spark reads a dot in a name as a path and ignores case."""
    numbered = frame.toDF(*(f"c{position}" for position in range(len(frame.columns))))
    return numbered if positions is None else numbered.select([f"c{position}" for position in positions])


def session_zone(frame: DataFrame) -> str:
    """The zone in which Spark reads and shows times."""
    zone = str(frame.sparkSession.conf.get("spark.sql.session.timeZone"))
    return _SHORT_ZONES.get(zone, zone)


def tables(batches: Iterable[Any], *, whole: bool) -> Iterator[Any]:
    """A partition's rows, batch by batch or all at once."""
    if not whole:
        yield from (batch for batch in batches if batch.num_rows)
    elif held := [batch for batch in batches if batch.num_rows]:
        yield pa.Table.from_batches(held)


def by_group(rows: DataFrame, names: list[str], recipe: _core.Recipe, zone: str) -> DataFrame:
    """Each group whole in one partition. The recipe tells them apart, since it may read 1.0 as 1, or -999 as a gap."""

    def add_keys(batches: Iterable[Any]) -> Iterator[Any]:
        transformer = recipe.match(names, session_zone=zone, may_lack_past=True)
        for batch in tables(batches, whole=False):
            with CoreErrors():
                keys = transformer.group_keys(batch.columns, batch.num_rows)
            yield batch.append_column("key", pa.array(keys.view("int64")))

    keyed = types.StructType([*rows.schema, types.StructField("key", types.LongType())])
    return rows.mapInArrow(add_keys, keyed).repartition("key").drop("key")


def with_row_keys(rows: DataFrame, compared: Sequence[str]) -> DataFrame:
    """Adds a last column, which tells apart even rows that are equal in the compared columns.

    It hashes those with the row's number among its equals. Equal rows can stand in for each other, so the keys do not
    depend on the rows' order or partitions.
    """
    number = functions.row_number().over(Window.partitionBy(*compared).orderBy(compared[0]))
    return rows.withColumn("row_key", functions.xxhash64(*compared, number))
