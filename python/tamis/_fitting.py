"""Fitting a plan and applying a recipe in the core, which `Recipe` and every step do."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tamis import _core
from tamis._columns import to_column
from tamis._conventions import CoreErrors
from tamis._tables import Table, as_table

PlanStep = Mapping[str, Any]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a step's option cannot be {value!r}")


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False, check_circular=False)


def steps_json(steps: Sequence[PlanStep]) -> str:
    return _ENCODER.encode([{name: value for name, value in step.items() if value is not None} for step in steps])


@lru_cache(maxsize=32)
def plan_of_one_step(steps: str, settings: tuple[tuple[str, Any], ...]) -> _core.Plan:
    """For a transformer alone. Checking a plan takes as long as a small fit, so recent ones are kept."""
    plan = _core.Plan.of_steps(steps, dict(settings))
    plan.default_to_numbers()
    plan.keeps_names = True
    return plan


def name_for_target(y: Any, names: Sequence[str]) -> str:
    name = getattr(y, "name", None)
    name = name if isinstance(name, str) and name else "target"
    while name in names:
        name += "_"
    return name


def one_column(y: Any, rows: int) -> object:
    if not hasattr(y, "__len__") and hasattr(y, "__array__"):
        y = np.asarray(y)
    if isinstance(y, str) or not hasattr(y, "__len__"):
        raise TypeError("y must hold a value for each row. To name a column of the table, use tamis.prepare")
    if len(getattr(y, "shape", ())) == 2:
        targets = as_table(y)
        if targets.width != 1:
            raise ValueError(f"y must be one column, not {targets.width}")
        y = targets.column(0)
    if len(y) != rows:
        raise ValueError(f"X has {rows} rows, but y has {len(y)}")
    return to_column(y)


def fit_plan(
    plan: _core.Plan, names: Sequence[str], columns: object, rows: int, y: Any, *, score: bool = False, threads: int = 0
) -> _core.Prepared:
    """If there is a `y`, it is the plan's target."""
    if y is None:
        return _core.prepare(list(names), [columns], rows, plan, score, threads)
    return _core.prepare([*names, str(plan.target)], [columns, [one_column(y, rows)]], rows, plan, score, threads)


class Match(NamedTuple):
    """A recipe matched to the names of a table's columns."""

    transformer: _core.Transformer
    positions: list[int]
    outputs: tuple[str, ...]
    passed: dict[str, int]


@lru_cache(maxsize=16)
def match(
    recipe: _core.Recipe,
    names: tuple[str, ...],
    spelling: tuple[tuple[str, Any], ...] = (),
    zone: str = "",
    has_history: bool = False,
    keeps_sparse: bool = False,
) -> Match:
    """Matching names would take longer than preparing one row, so recent matches are kept.

    `spelling` has the settings for rows that are spelt otherwise than the training rows were.
    """
    with CoreErrors():
        transformer = recipe.match(
            names, spelling=dict(spelling), zone=zone, has_history=has_history, keeps_sparse=keeps_sparse
        )
    positions = dict(zip(recipe.needed, transformer.positions, strict=False))  # The target may follow.
    return Match(
        transformer, transformer.positions, tuple(recipe.outputs), {name: positions[name] for name in recipe.passed}
    )


def training_table(prepared: _core.Prepared, table: Table, *, with_target: bool, threads: int) -> Any:
    """With the target, only the rows that the recipe learned from; without it, every row."""
    recipe = prepared.recipe
    matched = match(recipe, table.labels, has_history=True)
    names = (*matched.outputs, *prepared.last_names) if with_target else matched.outputs
    with CoreErrors():
        collected = prepared.table(with_target, threads)
    return table.like(names, collected, prepared.training_rows if with_target else None, matched.passed)
