"""pandas reads several words as one gap, where a recipe may know them as different levels."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from tamis import _core

# The default `na_values` of `pandas.read_csv`, but for those that only a number can be.
_READ_AS_GAPS = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)


def _levels_of(entry: dict[str, Any]) -> Iterator[str]:
    for part in (entry, *entry.get("outputs", ())):
        if isinstance(part, dict):
            yield from (*part.get("levels", ()), *part.get("base", ()))


@lru_cache(maxsize=16)
def _confusable_levels(recipe: _core.Recipe) -> list[tuple[int, str, list[str]]]:
    """The needed columns that have two or more such levels: their place among them, their name and those levels."""
    places = {name: place for place, name in enumerate(recipe.needed)}
    found = []
    for step in json.loads(recipe.to_json())["steps"]:
        for entry in step["columns"]:
            levels = sorted(_READ_AS_GAPS.intersection(_levels_of(entry)))
            if len(levels) > 1 and entry["name"] in places:
                found.append((places[entry["name"]], entry["name"], levels))
    return found


def describe_lost_levels(recipe: _core.Recipe, positions: Sequence[int], frame: Any) -> Iterator[str]:
    """Names each column of a pandas frame whose gaps may have been any of several levels."""
    if not (pandas := sys.modules.get("pandas")) or not isinstance(frame, pandas.DataFrame):
        return
    for place, name, levels in _confusable_levels(recipe):
        cells = frame.iloc[:, positions[place]]
        if (gaps := int(cells.isna().sum())) and not cells.isin(levels).any():
            spelt = " and ".join(f'"{level}"' if level else "blank cells" for level in levels)
            yield (
                f"{name}: the recipe tells {spelt} apart, but pd.read_csv makes a gap of each, so the {gaps:,} here "
                "may get the wrong level. Read the file with keep_default_na=False"
            )
