"""Fits and applies recipes on Spark. It needs pyspark 4, and the same Tamis on the driver and the executors."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import Broadcast, TaskContext
from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame, functions, types
from pyspark.sql.pandas.types import to_arrow_schema

from tamis import _core
from tamis._columns import from_column
from tamis._conventions import CoreErrors, in_python_terms, threads_of
from tamis._recipe import Recipe

__all__ = ["RecipeEstimator", "RecipeModel", "fit", "transform"]

_MOST_STATES = 32  # More are merged on the executors first.
_STATES = "part long, state binary"
_TYPES = {
    "number": types.DoubleType(),
    "date": types.DateType(),
    "local": types.TimestampNTZType(),
    "utc": types.TimestampType(),
}


def _numbered(frame: DataFrame) -> DataFrame:
    """With the columns named by position, since Spark reads a dot in a name as a path."""
    return frame.toDF(*(f"c{position}" for position in range(len(frame.columns))))


def _by_group(numbered: DataFrame, names: list[str], recipe: _core.Recipe) -> DataFrame:
    """Each group whole in one partition. The recipe tells them apart, since it may read 1.0 as 1, or -999 as a gap."""

    def add_keys(batches: Iterable[Any]) -> Iterator[Any]:
        transformer = recipe.match(names, False)
        for batch in _tables(batches, whole=False):
            with CoreErrors():
                keys = transformer.group_keys(batch.columns, batch.num_rows)
            yield batch.append_column("key", pa.array(keys.view("int64")))

    keyed = types.StructType([*numbered.schema, types.StructField("key", types.LongType())])
    return numbered.mapInArrow(add_keys, keyed).repartition("key").drop("key")


def _tables(batches: Iterable[Any], *, whole: bool) -> Iterator[Any]:
    """A partition's rows, batch by batch or all at once."""
    if not whole:
        yield from (batch for batch in batches if batch.num_rows)
    elif held := [batch for batch in batches if batch.num_rows]:
        yield pa.Table.from_batches(held)


def _states(frame: DataFrame, request: Broadcast[bytes], *, whole: bool) -> list[bytes]:
    """One pass. A task's state depends on its rows alone, so a retried one changes nothing."""

    def update(batches: Iterable[Any]) -> Iterator[Any]:
        context = TaskContext.get()
        part, rows = context.partitionId() if context else 0, 0
        with CoreErrors():
            worker = _core.worker_for(request.value)
            for table in _tables(batches, whole=whole):
                worker.update(table.columns, table.num_rows, part, rows)
                rows += table.num_rows
        if rows:
            yield pa.record_batch({"part": [part], "state": [worker.state()]})

    def merge(table: Any) -> Any:
        worker, table = _core.worker_for(request.value), table.sort_by("part")
        with CoreErrors():
            for state in table["state"]:
                worker.merge(state.as_py())
        return pa.table({"part": [table["part"][0].as_py() // _MOST_STATES], "state": [worker.state()]})

    states, count = frame.mapInArrow(update, _STATES), frame.rdd.getNumPartitions()
    while count > _MOST_STATES:
        states = states.groupBy(functions.floor(functions.col("part") / _MOST_STATES)).applyInArrow(merge, _STATES)
        count = -(-count // _MOST_STATES)
    return [bytes(row.state) for row in sorted(states.collect(), key=lambda row: int(row.part))]


def _fit(frame: DataFrame, plan: _core.Plan, recipe: Recipe) -> Recipe:
    if not isinstance(frame, DataFrame):
        raise TypeError(f"expected a Spark DataFrame, not {type(frame).__name__}")
    if len(set(frame.columns)) < len(frame.columns):
        raise ValueError("two columns have the same name")
    rows, gathered = _numbered(frame), False

    def run_pass(request: bytes) -> list[bytes]:
        shared = frame.sparkSession.sparkContext.broadcast(request)
        try:
            return _states(rows, shared, whole=gathered)
        finally:
            shared.destroy()

    def gather(so_far: str) -> None:
        nonlocal rows, gathered
        rows, gathered = _by_group(rows, frame.columns, _core.Recipe(so_far)).persist(), True

    try:
        with CoreErrors():
            fitted, plan, notes = _core.fit_remotely(frame.columns, plan, run_pass, gather, threads_of(recipe.threads))
    finally:
        if gathered:
            rows.unpersist()
    for note in notes:
        warnings.warn(in_python_terms(note), stacklevel=3)
    recipe._adopt(fitted, named=True)
    recipe.plan_ = plan.text()
    return recipe


def fit(frame: DataFrame, target: str | None = None, **flags: Any) -> Recipe:
    """Learns a recipe as `tamis.prepare` does, with its flags. Only states and bounded samples reach the driver.

    It reads the frame about ten times, so cache one that is dear to compute. It gives no score or report.
    """
    recipe = Recipe(**flags)
    return _fit(frame, recipe._make_plan(target), recipe)


def transform(recipe: Recipe, frame: DataFrame) -> DataFrame:
    """Prepares rows lazily, as `tamis apply` does: the prepared columns, and then the target if it is there.

    A recipe that fills from neighbours first gathers each group in one partition, which reorders the rows.
    Warnings about the rows go to the executors' logs.
    """
    fitted, names = recipe._fitted(), frame.columns
    with CoreErrors():
        whole, positions = _core.needs_whole_groups(fitted), fitted.match(names, True).positions
    sources = [frame.schema[position] for position in positions]
    source_names = [source.name for source in sources]
    kinds = dict(zip(fitted.outputs, fitted.kinds, strict=True))
    # These keep their own cells and types.
    copied = {name: fitted.needed.index(name) for name in fitted.passed}
    copied |= {name: fitted.needed.index(name) for name, kind in kinds.items() if kind == "other"}
    kinds |= {name: clock for name, clock in zip(kinds, fitted.clocks, strict=True) if kinds[name] == "date"}
    if fitted.target is not None and len(positions) > len(fitted.needed):
        kinds[fitted.target] = "number"
        if fitted.has_classes:
            copied[fitted.target] = len(positions) - 1
    schema = types.StructType(
        [
            types.StructField(
                name, sources[copied[name]].dataType if name in copied else _TYPES.get(kind, types.StringType())
            )
            for name, kind in kinds.items()
        ]
    )
    arrow_types = to_arrow_schema(schema).types

    def apply(batches: Iterable[Any]) -> Iterator[Any]:
        transformer = fitted.match(source_names, True)
        for table in _tables(batches, whole=whole):
            with CoreErrors():
                (matrix, others), _, notes = transformer.transform(table.columns, table.num_rows, 1)
            for note in notes:
                warnings.warn(in_python_terms(note), stacklevel=1)
            columns: list[Any] = list(matrix.T)
            for position, column in others:
                columns.insert(position, None if list(kinds)[position] in copied else from_column(column))
            arrays = [
                table.column(copied[name]) if name in copied else pa.array(column, from_pandas=True).cast(own)
                for name, column, own in zip(kinds, columns, arrow_types, strict=True)
            ]
            yield from pa.table(arrays, names=list(kinds)).to_batches()

    needed = _numbered(frame).select([f"c{position}" for position in positions])
    return (_by_group(needed, source_names, fitted) if whole else needed).mapInArrow(apply, schema)


class RecipeModel(Model, DefaultParamsReadable["RecipeModel"], DefaultParamsWritable):
    """A fitted recipe as a stage of a `pyspark.ml` pipeline."""

    recipeJson: Param[str] = Param(Params._dummy(), "recipeJson", "The text of recipe.json", TypeConverters.toString)

    def __init__(self, recipe: Recipe | None = None) -> None:
        super().__init__()
        if recipe is not None:
            self._set(recipeJson=recipe._fitted().to_json())

    @property
    def recipe(self) -> Recipe:
        recipe = Recipe()
        with CoreErrors():
            recipe._adopt(_core.Recipe(self.getOrDefault(self.recipeJson)), named=True)
        return recipe

    def _transform(self, dataset: DataFrame) -> DataFrame:
        return transform(self.recipe, dataset)


class RecipeEstimator(Estimator[RecipeModel], DefaultParamsReadable["RecipeEstimator"], DefaultParamsWritable):
    """`fit` as a stage of a `pyspark.ml` pipeline. It takes the same target and flags, and keeps them as a plan."""

    plan: Param[str] = Param(Params._dummy(), "plan", "The text of plan.toml", TypeConverters.toString)
    automatic: Param[bool] = Param(
        Params._dummy(), "automatic", "Whether Tamis made the plan", TypeConverters.toBoolean
    )

    def __init__(self, target: str | None = None, **flags: Any) -> None:
        super().__init__()
        plan = Recipe(**flags)._make_plan(target)
        self._set(plan=plan.text(), automatic=plan.is_automatic)

    def _fit(self, dataset: DataFrame) -> RecipeModel:
        with CoreErrors():
            plan = _core.Plan.of_text(self.getOrDefault(self.plan), _core.Settings(), _core.PlanChoices())
        plan.is_automatic = self.getOrDefault(self.automatic)
        return RecipeModel(_fit(dataset, plan, Recipe()))
