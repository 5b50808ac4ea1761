"""Plans that people write, as files and as lists."""

import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

import tamis

TABLE = "shop,day,s_1,s_2,y\n" + "".join(
    f"{'ab'[i % 2]},2024-01-{i + 1:02},{i * i if i % 7 else ''},{i % 5},{i % 3}\n" for i in range(28)
)


def test_the_written_plan_gives_the_same_bytes_and_is_never_overwritten(shell, houses_csv):
    flags = "--keep", "photos", "--pass", "id", "--drop", "agent", "--time", "sold", "--type", "rooms=category"
    shell.run("prep", houses_csv, "-t", "price", "-o", "a", "--seed", 2**63, "--missing=2001", "--fence", 2, *flags)
    shell.run("prep", houses_csv, "--plan", "a/plan.toml", "-o", "b")
    for name in ("prepared.csv", "recipe.json", "plan.toml"):
        assert (shell.folder / "a" / name).read_bytes() == (shell.folder / "b" / name).read_bytes()
    edited = (shell.folder / "a/plan.toml").read_text().replace('"zscore"', '"minmax"') + "# mine\n"
    shell.run("prep", houses_csv, "--plan", shell.save(edited, "a/plan.toml"), "-o", "a")
    assert (shell.folder / "a/plan.toml").read_text() == edited
    assert shell.table("a/prepared.csv")["area"].agg(["min", "max"]).tolist() == [0, 1]
    for _ in range(2):
        shell.run("prep", houses_csv, "-o", "a")
    assert [path.read_text() for path in shell.folder.glob("a/plan-*")] == [edited]


@pytest.mark.parametrize(
    ("choice", "scaled"),
    [
        ('columns = "S_2"', {"s_2"}),
        ('pattern = "s_*"', {"s_1", "s_2"}),
        ('kinds = ["number"]\nexcept = ["s_1"]', {"s_2", "y"}),
    ],
)
def test_steps_choose_columns(shell, choice, scaled):
    plan = shell.save(f'\ufeff[[step]]\r\nname = "scale"\r\nmethod = "decimal"\r\n{choice}', "p.toml")
    shell.run("prep", shell.save(TABLE), "--plan", plan)
    table, raw = shell.table("prepared/prepared.csv"), shell.table("in.csv")
    assert {name for name in raw if not table[name].equals(raw[name])} == scaled


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[step]]\nname = "fil"', 'line 2: there is no step "fil". Did you mean "fill"'),
        ('[[step]]\nname = "fill"\n\nmethod = "meen"', 'line 4: method cannot be "meen". Did you mean "mean"'),
        (
            '[[step]]\nname = "fill"\nindicater = true',
            'line 3: there is no option "indicater". Did you mean "indicator"',
        ),
        ('[[step]]\nname = "fill"\nmax_gap = 2', "line 3: max_gap is for the method previous or"),
        ('[[step]]\nname = "fill"\nmethod = "linear"\nmax_gap = "2 moons"', "line 1: max_gap must be a number of rows"),
        ('[[step]]\nname = "bin"\nbins = 2.5', "line 3: bins must be a whole number"),
        ('[[step]]\nname = "scale"\ncolumns = ["s_3"]', 'line 1 of the plan: there is no column "s_3". Did you mean'),
        ('[[step]]\nname = "scale"\ncolumns = ["shop"]', 'cannot take "shop", which is of the kind category'),
        ('[[step]]\nname = "scale"\npattern = "t*"', "matches no column"),
        ('[[step]]\nname = "drop"', "say what to drop"),
        ('[step]\nname = "fill"', "line 1: each step starts with the line [[step]]"),
        ("[[step]]\nname = “fill”", "line 2 is not valid TOML"),
        ('traget = "y"', 'line 1: there is no setting "traget". Did you mean "target"'),
        ('\ntypes = ["y=words"]', "line 2: the kind in --type must be one of"),
        ("format_version = 3", "format_version is not from 1 to 2"),
        ("", "no steps"),
        ("a" + ".a" * 200_000 + " = 1", "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_has_its_line_and_the_nearest_word(shell, text, words):
    assert words in shell.refusal("prep", shell.save(TABLE), "--plan", shell.save(text, "p.toml"))


def test_choices_do_not_mix_with_a_plan(shell):
    plan = shell.save('[[step]]\nname = "fill"', "p.toml")
    assert "its own steps" in shell.refusal("prep", shell.save(TABLE), "--plan", plan, "--scale", "log", status=2)


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (tamis.OutlierClipper(method="drop"), [0, 1, 2, 3, 4, 5, 6]),
        (tamis.Dropper("gappy_rows"), [0, 1, 3, 4, 5, 6, 7]),
        (tamis.Dropper("duplicate_rows"), [0, 2, 3, 4, 5, 6, 7]),
    ],
)
@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_rows_are_dropped_while_fitting_alone(step, rows):
    frame = pd.DataFrame({"x": [1, 1, nan, 2, 3, 4, 4, 99], "y": [5, 5, 1, 2, 9, 4, 3, 1]})
    result = tamis.prepare(frame, "y", plan=[step, tamis.StandardScaler()], task="regression")
    assert result.table.index.tolist() == rows
    assert result.table["y"].tolist() == frame["y"][rows].tolist()
    assert result.table["x"].mean() == pytest.approx(0)
    assert "1 row " in str(result.report)
    assert len(result.recipe.transform(frame)) == 8


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_dropped_row_still_lends_its_value():
    frame = pd.DataFrame({"a": [0, nan, 4, 5], "b": [nan, 1, 2, 3]})
    result = tamis.prepare(frame, plan=[tamis.Interpolator(), tamis.Dropper("gappy_rows")])
    assert result.table["a"].tolist() == [2, 4, 5]


def test_neighbours_reach_across_the_batches_of_a_large_file(shell):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"t": rng.permutation(80_000), "v": np.where(rng.random(80_000) < 0.3, nan, rng.normal(size=80_000))}
    )
    plan = '[[step]]\nname = "fill"\nmethod = "previous"\ntime = "t"\n[[step]]\nname = "drop"\ncolumns = ["t"]'
    shell.run("prep", shell.save(frame), "--plan", shell.save(plan, "p.toml"))
    shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "out.csv")
    for name in ("prepared/prepared.csv", "out.csv"):
        assert_array_equal(shell.table(name)["v"], frame.sort_values("t")["v"].ffill().sort_index())


@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_a_list_takes_steps_pairs_and_dicts(tmp_path):
    frame = pd.DataFrame({"g": list("abc"), "v": nan, "size": ["M", "S", "L"], "rent": [1, np.e, 1]})
    constants = {"name": "fill", "method": "constant", "group": "g", "groups": ["a", "b"], "values": [7, 8], "value": 9}
    plan = [constants, (tamis.LogScaler(), "rent"), (tamis.OrdinalEncoder(categories=[list("SML")]), ["size"])]
    recipe = tamis.Recipe([*plan, {"name": "drop", "columns": "g"}]).fit(frame)
    (tmp_path / "p.toml").write_text(recipe.plan_)
    recipe.save(tmp_path / "r.json")
    for each in (recipe, tamis.Recipe(tmp_path / "p.toml").fit(frame), tamis.Recipe.load(tmp_path / "r.json")):
        assert_allclose(each.transform(frame), [[7, 1, 0], [8, 0, 1], [9, 2, 0]])
    assert recipe.selected_columns_ == ["v", "size", "rent"]
    assert "which no row is in" in str(tamis.prepare(frame, plan=[{**constants, "groups": ["a", "d"]}]).report)


def test_merged_columns_are_selected_and_reported():
    rng = np.random.default_rng(0)
    signal, noise = rng.normal(size=(2, 500, 1))
    frame = pd.DataFrame(np.c_[signal, signal, noise, noise] + 0.1 * rng.normal(size=(500, 4)), columns=list("abcd"))
    result = tamis.prepare(frame.assign(y=signal[:, 0]), "y", plan=[tamis.ClusterMerger(), {"name": "select"}])
    assert [column["outputs"] for column in result.report.columns] == [["a_cluster"], ["a_cluster"], [], []]
    assert_array_equal(result.recipe.transform(frame[["a", "b"]]), result.table[["a_cluster"]])
    assert list(tamis.prepare(frame, keep="a", plan=[tamis.ClusterMerger()]).table) == ["a", "b", "c_cluster"]


def test_apply_says_when_new_rows_differ(shell, prepared, houses):
    def warnings(frame):
        findings = shell.json("apply", prepared / "recipe.json", shell.save(frame), "-o", "out.csv")["findings"]
        return {finding["column"]: finding["text"] for finding in findings if finding["topic"] == "warning"}

    assert warnings(houses) == {}
    found = warnings(houses.assign(area=houses["area"] * 10, year_built=nan))
    share = houses.dropna(subset="price")["year_built"].isna().mean()
    assert (
        found["year_built"]
        == f"100.0% of the new rows have a gap that takes the fixed value, where {share:.1%} is usual"
    )
    assert "outside the fences" in found["area"]


def test_every_option_is_listed_and_documented(shell, root):
    page, listing = (root / "docs/plans.md").read_text(), shell.run("steps")
    for step in shell.json("steps"):
        assert f"### {step['name']}\n" in page
        for option in step["options"]:
            assert f"{option['name']} = " in listing
            assert all(f"`{word}`" in page for word in [option["name"], *option["choices"]]), option


def test_the_documented_plan_runs(shell, root, houses_csv):
    text = re.search(r"```toml\n(.*?)```", (root / "docs/plans.md").read_text(), re.DOTALL)[1]
    assert shell.json("prep", houses_csv, "--plan", shell.save(text, "p.toml"))["score"]["selected"] > 0.8


def test_the_cpp_example_gives_what_python_gives(prepared):
    printed = subprocess.check_output(["example_one_row", prepared / "recipe.json"], text=True)
    names = [
        column["name"] for column in json.loads((prepared / "recipe.json").read_text())["columns"] if column["needed"]
    ]
    row = pd.DataFrame([["朝阳", 84.5, 3, None, 1.2, "single", "2023-05-17"]], columns=names)
    expected = tamis.Recipe.load(prepared / "recipe.json").transform(row).iloc[0]
    assert {name: float(value) for name, value in map(str.split, printed.splitlines())} == expected.to_dict()


@pytest.mark.parametrize("line", ["é = 1", "target = 。", "[!]"])
def test_a_line_that_is_not_toml_is_named(shell, houses_csv, line):
    assert "line 2" in shell.refusal("prep", houses_csv, "--plan", shell.save(f"seed = 1\n{line}\n", "plan.toml"))


def test_python_and_the_help_have_the_declared_settings(shell):
    declared = tamis._core.forms_of_settings()
    assert set(tamis.Recipe().get_params()) - {"plan", "threads"} <= set(declared)
    flags = " ".join((shell.run("prep", "--help") + shell.run("select", "--help")).split())
    spelt = {"passthrough": "pass", "types": "type"}
    assert all(f"--{spelt.get(name, name).replace('_', '-')} " in flags for name in declared)
    (scale,) = shell.json("steps", "scale")
    assert ", ".join(scale["options"][0]["choices"][1:]) in flags


def test_python_words_hints_as_arguments_and_leaves_the_users_text_alone():
    frame = pd.DataFrame({"--drop x": ["1,234", "2,345"] * 5, "n": range(10)})
    with pytest.raises(ValueError, match=r'^in column "--drop x", .* Give decimal="\." or decimal=","$'):
        tamis.Recipe().fit(frame)
    with pytest.raises(ValueError, match=r"leave out count=$"):
        tamis.Recipe([tamis.StandardScaler()], count=2).fit(frame)
