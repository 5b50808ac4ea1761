"""Saves a recipe for each method of each step that lacks one in the current format, with what it gives.

Usage: freeze.py [FOLDER]
"""

import json
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from subprocess import check_output
from typing import Any

import pandas as pd

import tamis

FORMATS = Path(__file__).parents[1] / "tests/formats"
# Options that a step may need in order to run, or to have something to do.
EXTRAS: list[dict[str, Any]] = [
    {},
    {"pattern": "r*"},
    {"group": "district"},
    {"formulas": ["size = length(district) / 2"]},
]


def methods() -> Iterator[dict[str, Any]]:
    for step in json.loads(check_output(["tamis", "steps", "--json"])):
        choices = next((option["choices"] for option in step["options"] if option["name"] == "method"), [None])
        yield from ({"name": step["name"], "method": method} for method in choices)


def fit(step: dict[str, Any], rows: pd.DataFrame) -> tamis.Recipe:
    """With the first of the extras that it takes."""
    errors = []
    for extra in EXTRAS:
        try:
            return tamis.Recipe([step | extra], types={"review": "text"}).fit(rows.drop(columns="dear"), rows["dear"])
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def freeze(folder: Path) -> None:
    rows = pd.read_csv(FORMATS / "steps.csv")
    for step in methods():
        with tempfile.TemporaryDirectory() as scratch:
            (recipe := fit(step, rows)).save(saved := Path(scratch, "recipe.json"))
            document = json.loads(saved.read_text())
            path = folder / str(document["format_version"]) / f"{'-'.join(filter(None, step.values()))}.json"
            if not path.exists():
                result = check_output(["tamis", "apply", saved, FORMATS / "new_steps.csv", "-o", "-", "-q"], text=True)
                parts = {"plan": recipe.plan_, "recipe": document, "result": result}
                lines = [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in parts.items()]
                path.parent.mkdir(exist_ok=True)
                path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore", tamis.DataWarning)
    freeze(Path(sys.argv[1]) if len(sys.argv) > 1 else FORMATS)
