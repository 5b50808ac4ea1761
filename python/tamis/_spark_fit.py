"""Runs the passes of a fit as Spark jobs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, functions

from tamis import _core
from tamis._conventions import CoreErrors, threads_of
from tamis._recipe import Recipe
from tamis._spark_frames import by_group, by_position, session_zone, tables, with_row_keys
from tamis._spark_packing import PACKED, pack, pack_note, unpack
from tamis._spark_training import TrainingRows

_MOST_STATES = 32  # More are merged on the executors first.
_STATES = "part long, last_partition long, state binary"


class _Task:
    """One pass over one partition. Its state depends on the rows alone, so a retried task changes nothing."""

    def __init__(self, request: bytes) -> None:
        context = TaskContext.get()
        self.part, self.rows = context.partitionId() if context else 0, 0
        with CoreErrors():
            self.worker = _core.worker_for(request)

    def update(self, table: Any) -> None:
        with CoreErrors():
            self.worker.update(table.columns, table.num_rows, self.part, self.rows)
        self.rows += table.num_rows


def _states(rows: DataFrame, request: bytes, *, whole: bool, is_packed: bool) -> DataFrame:
    def update(batches: Iterable[Any]) -> Iterator[Any]:
        task = _Task(request)
        for table in tables(unpack(batches) if is_packed else batches, whole=whole):
            task.update(table)
        if task.rows:
            yield pa.record_batch({"part": [task.part], "last_partition": [task.part], "state": [task.worker.state()]})

    return rows.mapInArrow(update, _STATES)


def _pack_with_states(rows: DataFrame, request: bytes, *, whole: bool) -> tuple[DataFrame, DataFrame]:
    """A pass that also leaves the rows packed and persisted."""

    def update(batches: Iterable[Any]) -> Iterator[Any]:
        task = _Task(request)
        for table in tables(batches, whole=whole):
            task.update(table)
            yield from map(pack, pa.table(table).to_batches())
        if task.rows:
            yield pack_note(task.worker.state())

    packed, part = rows.mapInArrow(update, PACKED).persist(), functions.spark_partition_id().cast("long")
    notes = packed.where("note is not null").select(part, part, "note")
    return packed, notes.toDF("part", "last_partition", "state")


def _collect(states: DataFrame, request: bytes, partitions: int) -> list[Any]:
    fan_in = _MOST_STATES

    def merge(table: Any) -> Any:
        worker, table = _core.worker_for(request), table.sort_by("part")
        with CoreErrors():
            for state in table["state"]:
                worker.merge(state.as_py())
        part, last = table["part"][0].as_py() // fan_in, table["last_partition"][-1].as_py()
        return pa.table({"part": [part], "last_partition": [last], "state": [worker.state()]})

    while partitions > fan_in:
        states = states.groupBy(functions.floor(functions.col("part") / fan_in)).applyInArrow(merge, _STATES)
        partitions = -(-partitions // fan_in)
    return sorted(states.collect(), key=lambda row: int(row.part))


class _Rows:
    """A frame's rows, as the core asks for them."""

    def __init__(self, frame: DataFrame, zone: str, *, persist: bool) -> None:
        self._names, self._zone, self._persists = frame.columns, zone, persist
        self._rows = by_position(frame)
        self._packed: DataFrame | None = None
        self._are_grouped = False
        self._partitions: int | None = None

    def run_pass(self, request: bytes) -> list[bytes]:
        if self._packed is not None:
            states = _states(self._packed, request, whole=self._are_grouped, is_packed=True)
        elif self._persists:
            self._packed, states = _pack_with_states(self._rows, request, whole=self._are_grouped)
        else:
            states = _states(self._rows, request, whole=self._are_grouped, is_packed=False)
        # Spark Connect does not tell the number of partitions, so the first pass allows for many, and counts them.
        found = _collect(states, request, self._partitions or _MOST_STATES**2)
        self._partitions = int(found[-1].last_partition) + 1 if found else None
        return [bytes(row.state) for row in found]

    def gather_groups(self, so_far: str) -> None:
        self._move(by_group(self._rows, self._names, _core.Recipe(so_far), self._zone))
        self._are_grouped = True

    def add_row_keys(self, compared: list[str]) -> None:
        self._move(with_row_keys(self._rows, [f"c{self._names.index(name)}" for name in compared]))

    def release(self) -> None:
        if self._packed is not None:
            self._packed.unpersist()

    def _move(self, moved: DataFrame) -> None:
        self.release()
        self._rows, self._packed, self._partitions = moved, None, None


def fit_frame(frame: DataFrame, plan: _core.Plan, recipe: Recipe, *, persist: bool = True) -> Recipe:
    """Fits `recipe`, and returns it."""
    if not isinstance(frame, DataFrame):
        raise TypeError(f"expected a Spark DataFrame, not {type(frame).__name__}")
    if len(set(frame.columns)) < len(frame.columns):
        raise ValueError("two columns have the same name")
    zone = session_zone(frame)
    rows = _Rows(frame, zone, persist=persist)
    try:
        with CoreErrors():
            fitted = _core.fit_remotely(frame.columns, plan, zone, rows, threads_of(recipe.threads))
    finally:
        rows.release()
    recipe._adopt(fitted["recipe"], named=True)
    recipe.plan_ = fitted["plan"].text()
    if fitted["cross_fit"]:
        recipe._training_rows = TrainingRows.of(
            frame, fitted["fold_columns"], fitted["cross_fit"], needs_row_keys=fitted["has_row_keys"]
        ).to_text()
    recipe._note(fitted["findings"])
    return recipe
