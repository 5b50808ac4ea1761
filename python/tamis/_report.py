from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from tamis import _core
from tamis._conventions import FilePath, write_whole

__all__ = ["Report"]


class Page:
    """Data that prints as a summary, and that a notebook shows as a page."""

    def __init__(self, data: str, summary: str) -> None:
        self._json, self._summary = data, summary
        self._parsed = self.to_dict()
        self.columns: list[dict[str, Any]] = self._parsed["columns"]
        self.findings: list[dict[str, Any]] = self._parsed["findings"]

    def to_dict(self) -> dict[str, Any]:
        """Everything, as the command's JSON has it."""
        return dict(json.loads(self._json))

    def save(self, path: FilePath) -> None:
        """Writes the page, or the data if `path` ends in .json."""
        write_whole(path, self._json if Path(path).suffix.lower() == ".json" else self._html())

    def _html(self) -> str:
        return _core.page_html(self._json)

    def __repr__(self) -> str:
        return self._summary.rstrip()

    def _repr_html_(self) -> str:
        page = self._html().replace("&", "&amp;").replace("'", "&#39;")
        return f"<iframe sandbox=allow-scripts srcdoc='{page}' style='width:100%;height:44rem;border:0'></iframe>"


class Report(Page):
    """What `prepare` found. Print it for a summary; a notebook shows its page.

    Attributes
    ----------
    columns : list of dict
        For each source column but the target: `name`, `kind`, `kept`, `reason`, `gaps`, `outliers`, `importance` and
        `outputs`.
    score : dict or None
        `metric` ("r2" or "auc"), the held-out scores `all` and `selected`, their spreads, and each model's own.
        None without a target, or with too few rows.
    findings : list of dict
        Every fact noted on the way, with its `topic`, `column`, `count` and `text`.

    Examples
    --------
    >>> tamis.prepare("houses.csv", "price").report.save("report.html")  # doctest: +SKIP
    """

    def __init__(self, data: str, summary: str) -> None:
        super().__init__(data, summary)
        self.score: dict[str, Any] | None = self._parsed["score"]
