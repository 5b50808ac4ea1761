"""A recipe as Spark SQL, which needs no Python on the executors."""

from __future__ import annotations

import json
import uuid

from pyspark.sql import DataFrame, functions, types

from tamis._recipe import Recipe
from tamis._spark_frames import by_position

# About twenty columns. Longer queries were slower than Arrow and Python.
_LONGEST_QUERY = 8000
_NUMBERS = (types.DoubleType, types.FloatType, types.IntegralType)


def by_sql(recipe: Recipe, frame: DataFrame, positions: list[int], schema: types.StructType) -> DataFrame | None:
    """None unless it is sure to give the same values: text matches levels in more ways than SQL knows."""
    fitted = recipe._fitted()
    names, sources = fitted.needed, [frame.schema[position].dataType for position in positions]
    columns = {column["name"]: column for column in json.loads(fitted.to_json())["columns"]}
    if (
        len(positions) != len(names)
        or len({name.casefold() for name in names}) < len(names)
        or not all(isinstance(source, _NUMBERS) for source in sources)
        or any(columns[name]["kind"] != "number" or {"unit", "indicators"} & columns[name].keys() for name in names)
    ):
        return None
    view = f"tamis_{uuid.uuid4().hex}"
    try:
        query = recipe.to_sql(view, "spark")
    except ValueError:
        return None
    if len(query) > _LONGEST_QUERY:
        return None
    rows = by_position(frame, positions)
    checked = [
        rows[j]
        if name in fitted.passed or isinstance(source, types.IntegralType)
        else functions.when(
            functions.abs(rows[j]) == float("inf"), functions.raise_error(f"column {name!r} is infinite")
        ).otherwise(rows[j])
        for j, (name, source) in enumerate(zip(names, sources, strict=True))
    ]
    query = query.replace("{", "{{").replace("}", "}}").replace(f"`{view}`", "{rows}")
    return frame.sparkSession.sql(query, rows=rows.select(checked).toDF(*names)).toDF(*schema.names)
