"""What fitting and applying find in the data, as dicts and as warnings."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Any

__all__ = ["DataWarning"]

Finding = dict[str, Any]

_WARNED_TOPICS = {"strays", "codes", "blanked", "leak", "unlabelled", "dropped_rows"}
_MOST_LINES = 10


class DataWarning(UserWarning):
    """Tamis erased cells, dropped a leak, set rows aside, or found something in the data that needs a look.

    Examples
    --------
    To stop at the first one:

    >>> import warnings
    >>> warnings.simplefilter("error", tamis.DataWarning)  # doctest: +SKIP
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)


def _describe(finding: Finding) -> str:
    column = f"{finding['column']}: " if "column" in finding else ""
    undo = f" (undo: {finding['flag']})" if "flag" in finding else ""
    return f"{column}{finding['text']}{undo}"


def _changed_data(finding: Finding) -> bool:
    """A warning with a flag is of a decision, and one without is only advice. A file's layout has no column."""
    if finding["topic"] == "layout":
        return "column" not in finding
    return finding["topic"] in _WARNED_TOPICS or (finding["topic"] == "warning" and "flag" in finding)


def warn_of_findings(findings: Sequence[Finding]) -> None:
    warn_of_data([_describe(finding) for finding in findings if _changed_data(finding)])


def warn_of_data(lines: Sequence[str]) -> None:
    """Gives one warning for them all, which points at the caller's own code."""
    if not lines:
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("tamis", "sklearn", "joblib"):
        frame, level = frame.f_back, level + 1
    rest = [f"and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
    warnings.warn("\n".join([*lines[:_MOST_LINES], *rest]), DataWarning, stacklevel=level)
