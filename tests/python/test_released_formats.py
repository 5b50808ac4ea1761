"""Recipes and plans of every released format version must open, whole, for ever. Never rewrite tests/formats.

Its tables are made up. From format 2, tools/freeze.py adds a file there for each method of a step, fitted on steps.csv.
"""

import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import tamis

FORMATS = Path(__file__).parents[1] / "formats"


def holds(migrated, saved):
    """Whether nothing was lost or changed. A migration may add keys."""
    if isinstance(saved, dict):
        return all(key in migrated and holds(migrated[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(migrated) == len(saved) and all(map(holds, migrated, saved))
    return migrated == saved


def test_the_recipe_and_the_plan_of_format_1_give_what_they_gave(shell):
    folder = FORMATS / "1"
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


def test_format_1_gets_the_defaults_of_its_own_release(tmp_path):
    saved = json.loads((FORMATS / "1/recipe.json").read_text())
    tamis.Recipe.load(FORMATS / "1/recipe.json").save(tmp_path / "again.json")
    before, after = (
        {step["step"]: step["options"] for step in recipe["steps"]}
        for recipe in (saved, json.loads((tmp_path / "again.json").read_text()))
    )
    assert "stem" not in before["text"]
    assert after["text"].items() >= {"method": "tfidf", "stem": True, "pairs": True}.items()
    assert after["encode"]["gap_words"] == "all"


@pytest.mark.parametrize(
    "path", sorted(FORMATS.glob("[2-9]/*.json")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_frozen_step_gives_what_it_gave(shell, path):
    frozen = json.loads(path.read_text())
    result = shell.run(
        "apply", shell.save(json.dumps(frozen["recipe"]), "old.json"), FORMATS / "new_steps.csv", "-o", "-"
    )
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(text)) for text in (result, frozen["result"])), atol=1e-9)
    tamis.Recipe.load(shell.folder / "old.json").save(shell.folder / "again.json")
    again = json.loads((shell.folder / "again.json").read_text())
    assert holds(again, frozen["recipe"] | {"format_version": again["format_version"]})
    shell.run("prep", FORMATS / "steps.csv", "--plan", shell.save(frozen["plan"], "plan.toml"))


def test_every_method_is_frozen(root, tmp_path):
    subprocess.run([sys.executable, root / "tools/freeze.py", tmp_path], check=True)
    names = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*")]
    assert len(names) > 40
    assert [name for name in names if not (FORMATS / name).exists()] == [], "run ./dev format"
