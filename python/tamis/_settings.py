"""Keyword arguments as the settings that the core declares."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tamis import _core
from tamis._conventions import seed_of
from tamis._estimator import number

Several = str | Iterable[Any] | None
Settings = dict[str, Any]


def texts(values: Several) -> tuple[str, ...]:
    if values is None:
        return ()
    return tuple(map(str, values)) if isinstance(values, Iterable) and not isinstance(values, str) else (str(values),)


def _pairs(keyword: str, by_column: object) -> tuple[str, ...]:
    """A dict as the command line has it: COL=VALUE for each of a column's values."""
    if not isinstance(by_column, Mapping):
        raise TypeError(f"{keyword} must be a dict whose keys are columns, not {by_column!r}")
    return tuple(f"{column}={value}" for column, values in by_column.items() for value in texts(values))


_READERS: dict[str, Callable[[str, Any], object]] = {
    "switch": lambda _, value: bool(value),
    "number": number,
    "seed": lambda _, value: seed_of(value),
    "text": lambda _, value: str(value),
    "list": lambda _, value: texts(value),
    "list or dict": lambda keyword, value: _pairs(keyword, value) if isinstance(value, Mapping) else texts(value),
    "dict": _pairs,
}
_FORMS = _core.forms_of_settings()


def settings_among(arguments: Mapping[str, Any]) -> Settings:
    """Those of some arguments that are settings and are not None, as the core takes them."""
    return {
        keyword: _READERS[_FORMS[keyword]](keyword, value)
        for keyword, value in arguments.items()
        if value is not None and keyword in _FORMS
    }
