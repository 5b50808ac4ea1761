"""Recipes and plans of every released format version must open, whole, for ever. Never rewrite tests/formats."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import tamis

VERSIONS = sorted((Path(__file__).parents[1] / "formats").iterdir())


def holds(migrated, saved):
    """Whether nothing was lost or changed. A migration may add keys."""
    if isinstance(saved, dict):
        return all(key in migrated and holds(migrated[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(migrated) == len(saved) and all(map(holds, migrated, saved))
    return migrated == saved


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_the_recipe_and_the_plan_give_what_they_gave(shell, folder):
    shell.run("prep", folder / "rows.csv", "--plan", folder / "plan.toml")
    for recipe in (folder / "recipe.json", "prepared/recipe.json"):
        shell.run("apply", recipe, folder / "rows.csv", "-o", "out.csv")
        pd.testing.assert_frame_equal(shell.table("out.csv"), shell.table(folder / "expected.csv"), atol=1e-9)
    tamis.Recipe.load(folder / "recipe.json").save(shell.folder / "again.json")
    again, saved = (json.loads(path.read_text()) for path in (shell.folder / "again.json", folder / "recipe.json"))
    assert holds(again, saved | {"format_version": again["format_version"]})


def test_format_1_allows_thousands_in_every_column_of_numbers(tmp_path):
    column = {"name": "a", "kind": "number", "needed": True}
    saved = {"format_version": 1, "target": None, "missing": [], "columns": [column], "steps": [], "outputs": ["a"]}
    (tmp_path / "old.json").write_text(json.dumps(saved))
    tamis.Recipe.load(tmp_path / "old.json").save(tmp_path / "new.json")
    for name in ("old.json", "new.json"):
        assert tamis.Recipe.load(tmp_path / name).transform(pd.DataFrame({"a": ["1,234"]}))["a"][0] == 1234


def test_a_recipe_that_learned_quoted_formulas_still_knows_them(shell):
    shell.run("prep", shell.save("code,n\n" + "A1,1\nB2,2\nC3,4\n" * 9), "--select", "none")
    saved = (shell.folder / "prepared/recipe.json").read_text()
    shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "plain.csv")
    shell.save(saved.replace('"A1"', r'"=\"A1\""'), "old.json")
    shell.run("apply", "old.json", shell.save("code,n\n" + '="A1",1\nB2,2\nC3,4\n' * 9), "-o", "quoted.csv")
    assert shell.table("quoted.csv").to_numpy().tolist() == shell.table("plain.csv").to_numpy().tolist()


def test_the_newest_uses_every_step(shell):
    every = {step["name"] for step in shell.json("steps")}
    assert set(re.findall(r'^name = "(\w+)"', (VERSIONS[-1] / "plan.toml").read_text(), re.MULTILINE)) == every
    assert {step["step"] for step in json.loads((VERSIONS[-1] / "recipe.json").read_text())["steps"]} == every
