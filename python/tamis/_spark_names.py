"""Names that Spark can select. It reads dots and backticks as syntax, and compares names without case."""

from __future__ import annotations

import re
from collections.abc import Sequence


def _folded(name: str) -> str:
    """Equal for any two names that Java takes for equal without case, including those with a dotted capital I."""
    return name.upper().casefold().replace("\u0307", "")


def selectable(names: Sequence[str]) -> dict[str, str]:
    """Each name as Spark will have it. Names that need no change keep it, and of two that clash the earlier does."""
    cleaned = {name: re.sub(r"[.`]|^\*?$", "_", name) for name in names}
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        if cleaned[name] == name and _folded(name) not in taken:
            chosen[name] = name
            taken.add(_folded(name))
    for name in names:
        if name in chosen:
            continue
        candidate, number = cleaned[name], 1
        while _folded(candidate) in taken:
            number += 1
            candidate = f"{cleaned[name]}_{number}"
        chosen[name] = candidate
        taken.add(_folded(candidate))
    return chosen
