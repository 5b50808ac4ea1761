"""Tables that do not fit in --memory, and tables in parts. The rows are made up."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

SMALL = ("--memory", "256MB")
ROWS = 250_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((ROWS, 6)) < 0.1, np.nan, rng.lognormal(size=(ROWS, 6)).round(4))
    frame = pd.DataFrame(values + np.arange(ROWS)[:, None] // 50_000).add_prefix("x")
    frame["whole"] = np.where(rng.random(ROWS) < 0.01, -999, rng.integers(0, 50, ROWS))
    frame["when"] = pd.date_range("2024", periods=ROWS, freq="min")
    frame["shop"], frame["id"] = rng.choice(list("abcdef"), ROWS), np.arange(ROWS)
    frame["buyer"] = [f"b{each}" for each in rng.integers(0, 3000, ROWS)]
    frame["y"] = (frame["x0"].fillna(1) + rng.normal(size=ROWS)).mask(rng.random(ROWS) < 0.01)
    place = tmp_path_factory.mktemp("large")
    pl.from_pandas(frame).write_csv(place / "sorted.csv")
    frame.sample(frac=1, random_state=0).to_parquet(place / "shuffled.parquet")
    return place


def prep(shell, path, out, *flags):
    report = shell.json("prep", path, "-t", "y", "--format", "parquet", "--select", "none", "-o", out, *flags)
    return shell.table(f"{out}/prepared.parquet"), report


def is_streamed(report):
    return any("read in passes" in finding["text"] for finding in report["findings"])


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("shuffled.parquet", ["--pass", "id"]),
        ("sorted.csv", ["--outliers", "drop", "--time", "when", "--group", "shop", "--fill", "linear"]),
    ],
)
def test_a_streamed_table_gives_what_a_held_one_does(shell, folder, name, flags):
    (held, held_report), (streamed, report) = (
        prep(shell, folder / name, out, *flags, *more) for out, more in (("a", ()), ("b", SMALL))
    )
    assert (is_streamed(held_report), is_streamed(report)) == (False, True)
    pd.testing.assert_frame_equal(streamed, held, atol=1e-9)
    assert report["columns"] == held_report["columns"]
    assert report["score"]["all"] == pytest.approx(held_report["score"]["all"], abs=0.01)


def test_medians_are_exact_and_apply_follows_gaps_across_batches(shell, folder):
    frame = pd.read_csv(folder / "sorted.csv")
    plan = (
        '[[step]]\nname="fill"\nmethod="previous"\ntime="when"\ngroup="shop"\ncolumns=["x0"]\n[[step]]\nname="fill"\n'
    )
    shell.run("prep", folder / "sorted.csv", "--plan", shell.save(plan, "plan.toml"), "--format", "parquet", *SMALL)
    shell.run("apply", "prepared/recipe.json", folder / "sorted.csv", "-o", "new.parquet", *SMALL)
    expected = frame.assign(x0=frame.groupby("shop")["x0"].ffill())[["x0", "x1"]]
    for name in ("prepared/prepared.parquet", "new.parquet"):
        assert_allclose(shell.table(name)[["x0", "x1"]], expected.fillna(expected.median()), rtol=1e-14)
    for command in (["apply", "prepared/recipe.json"], ["prep", "--plan", "plan.toml"]):
        assert "not sorted by time" in shell.refusal(
            *command, folder / "shuffled.parquet", "-o", "other.parquet", *SMALL
        )


def test_convert_and_profile_do_not_depend_on_the_memory(shell, folder):
    for out, more in (("a.parquet", ()), ("b.parquet", SMALL)):
        shell.run("convert", folder / "sorted.csv", "-o", out, *more)
    assert shell.table("a.parquet").equals(shell.table("b.parquet"))
    held, streamed = (shell.json("profile", folder / "sorted.csv", *more) for more in ((), SMALL))
    assert held == streamed
    assert streamed["columns"][0]["median"] == shell.table("a.parquet")["x0"].median()


def test_very_many_levels_leave_the_common_ones_exact(shell):
    rng = np.random.default_rng(1)
    codes = np.where(rng.random(900_000) < 0.5, rng.integers(0, 3, 900_000), np.arange(900_000))
    pl.DataFrame({"c": [f"c{code}" for code in codes]}).write_csv(shell.folder / "in.csv")
    shell.run("prep", "in.csv", "--format", "parquet", *SMALL)
    assert shell.table("prepared/prepared.parquet").sum().to_dict() == {
        **{f"c_c{code}": (codes == code).sum() for code in range(3)},
        "c_other": (codes > 2).sum(),
    }
    assert len(json.dumps(json.loads((shell.folder / "prepared/recipe.json").read_text()))) < 2000


def test_a_folder_or_pattern_is_one_table(shell):
    (shell.folder / "parts").mkdir()
    for name, content in (
        ("p10.csv", "b,a\nz,3.5\n"),
        ("p2.csv", "a,b\n1,x\n2,y\n"),
        ("_SUCCESS", ""),
        ("README.md", "Hello"),
    ):
        shell.save(content, f"parts/{name}")
    for path in ("parts", "parts/p*.csv"):
        assert shell.run("convert", path, "-o", "-") == "a,b\n1,x\n2,y\n3.5,z\n"
    assert "is an input" in shell.refusal("convert", "parts", "-o", "parts/p2.csv")
    shell.save("a,b\n4,w\ninf,v\n", "parts/p3.csv")
    assert "line 3 of p3.csv" in shell.refusal("prep", "parts")
    shell.save("a,c\n4,w\n", "parts/p3.csv")
    assert 'p3.csv: it lacks the column "b"' in shell.refusal("convert", "parts", "-o", "-")


def test_partition_folders_give_columns(shell):
    pd.DataFrame({"x": [1.5, 2.5, 3.5], "市": ["北京", "a/b", None]}).to_parquet(
        shell.folder / "sales", partition_cols=["市"]
    )
    assert sorted(shell.run("convert", "sales", "-o", "-").split()) == ["1.5,北京", "2.5,a/b", "3.5,", "x,市"]


@pytest.mark.parametrize("unit", ["ms", "ns"])
def test_a_column_may_be_empty_in_the_first_part(shell, unit):
    (shell.folder / "parts").mkdir()
    pd.DataFrame({"x": [1], "when": [None], "tags": [None]}).to_parquet(shell.folder / "parts/1.parquet")
    when = pd.to_datetime(["2024-01-01 08:00"]).as_unit(unit)
    pd.DataFrame({"x": [2], "when": when, "tags": [["a"]]}).to_parquet(shell.folder / "parts/2.parquet")
    assert shell.run("convert", "parts", "--drop", "tags", "-o", "-") == "x,when\n1,\n2,2024-01-01 08:00:00\n"
    assert '"tags"' in shell.refusal("convert", "parts", "-o", "-")


def test_parts_without_rows_are_passed_over_and_links_followed(shell):
    for name in ("parts/k=1", "elsewhere"):
        (shell.folder / name).mkdir(parents=True)
    (shell.folder / "parts/k=2").symlink_to("../elsewhere")
    for name, text in {"0.csv": "", "1.csv": "x\n1\n", "2.csv": "x\n", "_SUCCESS": ""}.items():
        shell.save(text, f"parts/k=1/{name}")
    shell.save("x\n2\n", "elsewhere/0.csv")
    assert shell.run("convert", "parts", "-o", "-") == "x,k\n1,1\n2,2\n"
    assert shell.run("convert", "parts/k=1/*", "-o", "-") == "x\n1\n"


def test_passed_text_is_never_written_as_numbers(shell):
    (shell.folder / "parts").mkdir()
    shell.run("prep", shell.save("id,x\n1,1\n2,3\n3,4\n", "parts/1.csv"), "--pass", "id")
    shell.save("id,x\n007,1\n0012,3\n", "parts/2.csv")
    assert '"id"' in shell.refusal("apply", "prepared/recipe.json", "parts", "-o", "new.parquet")


def test_batches_of_a_large_dictionary_keep_their_names(shell):
    names = [None if i % 7 == 0 else f"n{i}" for i in range(3000)]
    pd.DataFrame({"name": pd.Categorical(names), "x": 1}).to_feather(shell.folder / "in.arrow", chunksize=50)
    assert shell.run("convert", "in.arrow", "-o", "-").split()[1:] == [f"{name or ''},1" for name in names]


def test_a_long_output_is_whole_on_a_disk_and_in_a_pipe(shell, rng):
    """Past 64 MB, a file is sent to the disk while it is written."""
    frame = pl.DataFrame(rng.normal(size=(600_000, 10)))
    frame.write_parquet(shell.folder / "in.parquet", compression="uncompressed")
    shell.run("convert", "in.parquet", "-o", "out.csv")
    assert (shell.folder / "out.csv").stat().st_size > 100e6
    assert pl.read_csv(shell.folder / "out.csv").equals(frame)
    assert pl.read_csv(shell.run("convert", "in.parquet", "-o", "-").encode()).equals(frame)


def test_a_sample_is_the_same_whether_or_not_its_rows_are_chosen_first(shell, folder):
    """A step that may drop rows, and here drops none, makes every row pass the steps before the selection."""
    steps = '[[step]]\nname="fill"\n[[step]]\nname="select"\nmethod="pearson"\ncount=3\n'
    keeping_all = '[[step]]\nname="drop"\nmethod="gappy_rows"\nmax_gaps=1\n'
    flags = ["-t", "y", *(f"--drop={name}" for name in ("when", "shop", "id", "buyer")), "--format", "parquet"]
    first, second = (
        shell.json("prep", folder / "shuffled.parquet", "--plan", shell.save(plan, "plan.toml"), *flags, "-o", out)
        for out, plan in (("a", steps), ("b", keeping_all + steps))
    )
    assert first["columns"][0]["reason"].startswith("number 1 by pearson, with 0.8")
    assert [column["reason"] for column in first["columns"]] == [column["reason"] for column in second["columns"]]
