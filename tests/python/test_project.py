"""The examples, the docs and the entry point."""

import re
import shutil
import subprocess
import sys

import pandas as pd

import tamis


def test_the_example_tables_come_from_their_generator(root, tmp_path):
    subprocess.run([sys.executable, root / "examples/make_houses.py", tmp_path], check=True)
    for name in ("houses.csv", "new_houses.csv"):
        assert (tmp_path / name).read_bytes() == (root / "examples" / name).read_bytes()


def test_the_documented_recipe_loads(root, tmp_path):
    (tmp_path / "r.json").write_text(
        re.search(r"```json\n(.*?)```", (root / "docs/recipe-format.md").read_text(), re.DOTALL)[1]
    )
    table = tamis.Recipe.load(tmp_path / "r.json").transform(pd.DataFrame({"area": ["120平米", None]}))
    assert table.to_numpy().tolist() == [[1, 0], [-0.5, 1]]


def test_dev_says_what_it_needs_to_make_an_environment(root, tmp_path):
    for tool in ("bash", "dirname", "cmp", "mkdir", "sed"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tmp_path), "TAMIS_CACHE": str(tmp_path / "cache")}
    done = subprocess.run([root / "dev", "demo"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs Python 3.10 or later" in done.stderr
