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
from tamis._spark_training import TrainingRows

_MOST_STATES = 32  # More are merged on the executors first.
_STATES = "part long, last_partition long, state binary"


def _states(rows: DataFrame, request: bytes, partitions: int, *, whole: bool) -> list[Any]:
    """One pass. A task's state depends on its rows alone, so a retried one changes nothing."""
    fan_in = _MOST_STATES

    def update(batches: Iterable[Any]) -> Iterator[Any]:
        context = TaskContext.get()
        part, count = context.partitionId() if context else 0, 0
        with CoreErrors():
            worker = _core.worker_for(request)
            for table in tables(batches, whole=whole):
                worker.update(table.columns, table.num_rows, part, count)
                count += table.num_rows
        if count:
            yield pa.record_batch({"part": [part], "last_partition": [part], "state": [worker.state()]})

    def merge(table: Any) -> Any:
        worker, table = _core.worker_for(request), table.sort_by("part")
        with CoreErrors():
            for state in table["state"]:
                worker.merge(state.as_py())
        part, last = table["part"][0].as_py() // fan_in, table["last_partition"][-1].as_py()
        return pa.table({"part": [part], "last_partition": [last], "state": [worker.state()]})

    states = rows.mapInArrow(update, _STATES)
    while partitions > fan_in:
        states = states.groupBy(functions.floor(functions.col("part") / fan_in)).applyInArrow(merge, _STATES)
        partitions = -(-partitions // fan_in)
    return sorted(states.collect(), key=lambda row: int(row.part))


class _Rows:
    """A frame's rows, as the core asks for them."""

    def __init__(self, frame: DataFrame, zone: str) -> None:
        self._names, self._zone = frame.columns, zone
        self._rows = by_position(frame)
        self._are_grouped = self._are_persisted = False
        self._partitions: int | None = None

    def run_pass(self, request: bytes) -> list[bytes]:
        # Spark Connect does not tell the number of partitions, so the first pass allows for many, and counts them.
        states = _states(self._rows, request, self._partitions or _MOST_STATES**2, whole=self._are_grouped)
        self._partitions = int(states[-1].last_partition) + 1 if states else None
        return [bytes(row.state) for row in states]

    def gather_groups(self, so_far: str) -> None:
        self._move(by_group(self._rows, self._names, _core.Recipe(so_far), self._zone))
        self._are_grouped = True

    def add_row_keys(self, compared: list[str]) -> None:
        self._move(with_row_keys(self._rows, [f"c{self._names.index(name)}" for name in compared]))

    def release(self) -> None:
        if self._are_persisted:
            self._rows.unpersist()

    def _move(self, moved: DataFrame) -> None:
        self.release()
        self._rows, self._are_persisted, self._partitions = moved.persist(), True, None


def fit_frame(frame: DataFrame, plan: _core.Plan, recipe: Recipe) -> Recipe:
    """Fits `recipe`, and returns it."""
    if not isinstance(frame, DataFrame):
        raise TypeError(f"expected a Spark DataFrame, not {type(frame).__name__}")
    if len(set(frame.columns)) < len(frame.columns):
        raise ValueError("two columns have the same name")
    zone = session_zone(frame)
    rows = _Rows(frame, zone)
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
