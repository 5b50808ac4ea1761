"""Rows as dicts, as a web service receives them."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from tamis import _core
from tamis._findings import warn_of_data
from tamis._fitting import match


def are_records(X: Any) -> bool:
    return isinstance(X, dict) or (type(X) is list and (not X or isinstance(X[0], dict)))


def columns_of(records: Any) -> tuple[list[str], list[_core.FileColumn], int]:
    """Their names, their columns and their number. A key that a row lacks is a gap."""
    records = [records] if isinstance(records, dict) else records
    keys = dict.fromkeys(key for record in records for key in record)
    return (
        list(map(str, keys)),
        [_core.FileColumn([record.get(key) for record in records]) for key in keys],
        len(records),
    )


@lru_cache(maxsize=64)
def _matched(recipe: _core.Recipe, keys: tuple[Any, ...], *how: Any) -> tuple[Any, ...]:
    transformer, _, outputs, passed = match(recipe, tuple(map(str, keys)), *how)
    return transformer, outputs, tuple(keys[passed[name]] if name in passed else None for name in outputs)


def transform_records(recipe: _core.Recipe, X: Any, history: _core.History | None, *how: Any) -> Any:
    """`how` is what `match` takes after the names."""
    if not (records := [X] if isinstance(X, dict) else X):
        return []
    keys = tuple(records[0])
    transformer, outputs, passed = _matched(recipe, keys, *how)
    try:
        rows, _, notes = _core.transform_records(transformer, records, keys, outputs, passed, history)
    except _core.Error as error:
        raise ValueError(str(error)) from None
    if notes:
        warn_of_data([text for _, text in notes])
    return rows if records is X else rows[0]
