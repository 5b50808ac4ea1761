"""Fits and applies recipes on Spark, also over Spark Connect.

It needs pyspark 4, and the same Tamis on the driver and the executors.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame, types
from pyspark.sql.pandas.types import to_arrow_schema

from tamis import _core
from tamis._columns import from_column
from tamis._conventions import CoreErrors
from tamis._findings import warn_of_data
from tamis._recipe import Recipe
from tamis._spark_fit import fit_frame
from tamis._spark_frames import by_group, by_position, session_zone, tables, with_row_keys
from tamis._spark_names import selectable
from tamis._spark_sql import by_sql
from tamis._spark_training import TrainingRows

__all__ = ["RecipeEstimator", "RecipeModel", "column_names", "fit", "transform"]

_TYPES = {
    "number": types.DoubleType(),
    "date": types.DateType(),
    "local": types.TimestampNTZType(),
    "utc": types.TimestampType(),
}


def fit(frame: DataFrame, target: str | None = None, *, persist: bool = True, **flags: Any) -> Recipe:
    """Learns a recipe as `tamis.prepare` does, with its flags. Only states and bounded samples reach the driver.

    The executors keep a copy of the rows until it returns. With `persist=False` it keeps none, and
    computes the frame about ten times. It gives no score or report.
    """
    recipe = Recipe(**flags)
    return fit_frame(frame, recipe._make_plan(target), recipe, persist=persist)


def column_names(recipe: Recipe) -> dict[str, str]:
    """For each prepared column, and then the target, the name that `transform` gives it.

    Dots and backticks become underscores, and a name that differs from another only in case gets a number.
    """
    fitted = recipe._fitted()
    target = [] if fitted.target is None else [fitted.target]
    chosen = selectable([*target, *fitted.outputs])
    return {name: chosen[name] for name in [*fitted.outputs, *target]}


def _outputs(recipe: Recipe, sources: list[types.StructField]) -> tuple[types.StructType, dict[int, int]]:
    """The prepared frame's schema; and for each column that keeps its own cells and type, its position in `sources`."""
    fitted = recipe._fitted()
    kinds = dict(zip(fitted.outputs, fitted.kinds, strict=True))
    copied = {name: fitted.needed.index(name) for name in fitted.passed}
    copied |= {name: fitted.needed.index(name) for name, kind in kinds.items() if kind == "other"}
    kinds |= {name: clock for name, clock in zip(kinds, fitted.clocks, strict=True) if kinds[name] == "date"}
    if fitted.target is not None and len(sources) > len(fitted.needed):
        kinds[fitted.target] = "number"
        if fitted.has_classes and isinstance(sources[-1].dataType, types.StringType):
            kinds[fitted.target] = "category"  # Each class gets its one spelling.
        elif fitted.has_classes:
            copied[fitted.target] = len(sources) - 1
    renamed = column_names(recipe)
    fields = [
        types.StructField(
            renamed[name], sources[copied[name]].dataType if name in copied else _TYPES.get(kind, types.StringType())
        )
        for name, kind in kinds.items()
    ]
    return types.StructType(fields), {place: copied[name] for place, name in enumerate(kinds) if name in copied}


def transform(recipe: Recipe, frame: DataFrame) -> DataFrame:
    """Prepares rows lazily, as `tamis apply` does: the prepared columns, and then the target if it is there.

    The rows that `fit` learned from get cross-fitted target means instead, so that a model can train on them. Telling
    whether another frame with the target holds those rows takes one job. `column_names` gives the columns' names.

    Filling from neighbours, and cross-fitting where many rows are equal, may reorder the rows. Warnings about the rows
    go to the executors' logs. New rows of a few numbers are prepared by Spark SQL, which gives no warnings.
    """
    fitted, names, zone = recipe._fitted(), frame.columns, session_zone(frame)
    with CoreErrors():
        whole, positions = _core.needs_whole_groups(fitted), fitted.match(names, True, session_zone=zone).positions
    schema, copied = _outputs(recipe, [frame.schema[position] for position in positions])
    arrow_types = to_arrow_schema(schema).types

    training = TrainingRows.from_text(recipe._training_rows) if recipe._training_rows else None
    if training is not None and not training.are_in(frame):
        training = None
    if training is None and not whole and (made := by_sql(recipe, frame, positions, schema)) is not None:
        return made
    fold_positions = [names.index(name) for name in training.columns] if training else []
    positions = list(dict.fromkeys([*positions, *fold_positions]))
    rows, read_names = by_position(frame, positions), [names[position] for position in positions]
    cross_fit = training.cross_fit if training else b""
    if training and training.needs_row_keys:
        rows = with_row_keys(rows, [f"c{position}" for position in fold_positions])
    with CoreErrors():
        fitted.match(read_names, True, session_zone=zone, cross_fit=cross_fit)  # Any error belongs on the driver.

    def apply(batches: Iterable[Any]) -> Iterator[Any]:
        transformer = fitted.match(read_names, True, session_zone=zone, cross_fit=cross_fit, may_lack_past=True)
        for table in tables(batches, whole=whole):
            with CoreErrors():
                (matrix, others), _, notes = transformer.transform(table.columns, table.num_rows, 1, keeps_passed=True)
            warn_of_data([text for _, text in notes])
            columns: list[Any] = list(matrix.T)
            for place, column in others:
                columns.insert(place, None if place in copied else from_column(column))
            arrays = [
                table.column(copied[place]) if place in copied else pa.array(column, from_pandas=True).cast(own)
                for place, (column, own) in enumerate(zip(columns, arrow_types, strict=True))
            ]
            yield from pa.table(arrays, names=schema.names).to_batches()

    return (by_group(rows, read_names, fitted, zone) if whole else rows).mapInArrow(apply, schema)


class RecipeModel(Model, DefaultParamsReadable["RecipeModel"], DefaultParamsWritable):
    """A fitted recipe as a stage of a `pyspark.ml` pipeline."""

    recipeJson: Param[str] = Param(Params._dummy(), "recipeJson", "The text of recipe.json", TypeConverters.toString)
    trainingRows: Param[str] = Param(
        Params._dummy(),
        "trainingRows",
        "How to recognise the training rows, and their cross-fitted target means",
        TypeConverters.toString,
    )

    def __init__(self, recipe: Recipe | None = None) -> None:
        super().__init__()
        self._setDefault(trainingRows="")
        if recipe is not None:
            self._set(recipeJson=recipe._fitted().to_json(), trainingRows=recipe._training_rows)

    @property
    def recipe(self) -> Recipe:
        recipe = Recipe()
        with CoreErrors():
            recipe._adopt(_core.Recipe(self.getOrDefault(self.recipeJson)), named=True)
        recipe._training_rows = self.getOrDefault(self.trainingRows)
        return recipe

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return transform(self.recipe, dataset)


class RecipeEstimator(Estimator[RecipeModel], DefaultParamsReadable["RecipeEstimator"], DefaultParamsWritable):
    """`fit` as a stage of a `pyspark.ml` pipeline. It takes the same target and flags, and keeps them as a plan."""

    plan: Param[str] = Param(Params._dummy(), "plan", "The text of plan.toml", TypeConverters.toString)
    automatic: Param[bool] = Param(
        Params._dummy(), "automatic", "Whether Tamis made the plan", TypeConverters.toBoolean
    )
    persist: Param[bool] = Param(
        Params._dummy(), "persist", "Whether the executors keep the rows while it fits", TypeConverters.toBoolean
    )

    def __init__(self, target: str | None = None, *, persist: bool = True, **flags: Any) -> None:
        super().__init__()
        plan = Recipe(**flags)._make_plan(target)
        self._set(plan=plan.text(), automatic=plan.is_automatic, persist=persist)

    def _fit(self, dataset: DataFrame) -> RecipeModel:
        with CoreErrors():
            plan = _core.Plan.of_text(self.getOrDefault(self.plan), {})
        plan.is_automatic = self.getOrDefault(self.automatic)
        return RecipeModel(fit_frame(dataset, plan, Recipe(), persist=self.getOrDefault(self.persist)))
