"""Recipes and plans of every released format version must open, whole, for ever. Never rewrite tests/formats."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import tamis

VERSIONS = sorted((Path(__file__).parents[1] / "formats").iterdir())


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_the_recipe_and_the_plan_give_what_they_gave(shell, folder):
    shell.run("prep", folder / "rows.csv", "--plan", folder / "plan.toml")
    for recipe in (folder / "recipe.json", "prepared/recipe.json"):
        shell.run("apply", recipe, folder / "rows.csv", "-o", "out.csv")
        pd.testing.assert_frame_equal(shell.table("out.csv"), shell.table(folder / "expected.csv"), atol=1e-9)
    tamis.Recipe.load(folder / "recipe.json").save(shell.folder / "again.json")
    assert json.loads((shell.folder / "again.json").read_text()) == json.loads((folder / "recipe.json").read_text())


def test_the_newest_uses_every_step(shell):
    every = {step["name"] for step in shell.json("steps")}
    assert set(re.findall(r'^name = "(\w+)"', (VERSIONS[-1] / "plan.toml").read_text(), re.MULTILINE)) == every
    assert {step["step"] for step in json.loads((VERSIONS[-1] / "recipe.json").read_text())["steps"]} == every
