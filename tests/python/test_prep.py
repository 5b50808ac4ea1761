"""`tamis prep` and `tamis apply`, through the real binary."""

import json
import os
import pty
import signal
import subprocess
import time
import unicodedata

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose


def noisy(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=frame["x0"] + rng.normal(size=rows))


def test_finds_what_the_example_plants(prepared, houses):
    report = json.loads((prepared / "report.json").read_text())
    columns = {column["name"]: column for column in report["columns"]}
    kept = {name for name, column in columns.items() if column["kept"]}
    assert kept == {"area", "district", "rooms", "year_built", "metro_km", "garage", "sold"}
    assert (columns["id"]["cause"], columns["country"]["cause"]) == ("an identifier", "constant")
    assert columns["area"]["outliers"] >= (houses["area"] > 250).sum() == 10
    assert columns["year_built"]["gaps"] == houses["year_built"].isna().sum()
    assert "garage_NA" in columns["garage"]["outputs"]
    assert report["score"]["metric"] == "r2"
    assert 0.8 < report["score"]["selected"] < 0.97
    assert pd.read_csv(prepared / "prepared.csv")["price"].tolist() == houses["price"].dropna().tolist()


def test_the_same_bytes_on_one_thread(shell):
    shell.save(noisy(40_000, 4))
    for threads in (1, 2):
        shell.run("prep", "in.csv", "-t", "y", "-o", threads, "--threads", threads)
    for name in ("prepared.csv", "recipe.json", "report.json", "report.html"):
        assert (shell.folder / "1" / name).read_bytes() == (shell.folder / "2" / name).read_bytes()


def test_apply_gives_the_prepared_rows_in_any_order_and_alone(shell, prepared, houses_csv):
    raw = pd.read_csv(houses_csv, dtype=str, keep_default_na=False).query("price != ''")
    shell.run("apply", prepared / "recipe.json", shell.save(raw), "-o", "whole.parquet")
    expected, training = (
        shell.table("whole.parquet"),
        pd.read_csv(prepared / "prepared.csv", float_precision="round_trip"),
    )
    # Only what comes from means of the target is cross-fitted.
    assert [name for name in expected if not expected[name].equals(training[name].astype(float))] == [
        "area_by_mean_by_district"
    ]
    for rows in (slice(None, None, -1), slice(6, 7)):
        shuffled = raw.iloc[rows, ::-1].drop(columns="id").rename(columns=lambda name: f" {name.upper()}")
        shell.run("apply", prepared / "recipe.json", shell.save(shuffled.assign(remark="x")), "-o", "out.parquet")
        assert shell.table("out.parquet").to_numpy().tolist() == expected.iloc[rows].to_numpy().tolist()


def test_parquet_in_and_out_match_csv(shell):
    frame = noisy(300, 3).assign(kind=list("abc") * 100)
    frame.assign(tags=[[1, 2]] * 300).to_parquet(shell.folder / "in.parquet")
    shell.run("prep", shell.save(frame), "-t", "y")
    from_csv = shell.table("prepared/prepared.csv")
    report = shell.json("prep", "in.parquet", "-t", "y", "--format", "parquet")
    assert_allclose(shell.table("prepared/prepared.parquet"), from_csv, rtol=0)
    assert report["columns"][-1]["reason"] == "not numbers, dates or text"
    assert not (shell.folder / "prepared/prepared.csv").exists()


def test_new_rows_are_read_by_the_recipe(shell):
    rows = "".join(f"{day}/01/2024;{day}0,5 kg;{'ab'[day % 2]};{'xy'[day % 3 % 2]}\n" for day in range(1, 29))
    shell.run("prep", shell.save("day;weight;shop;y\n" + rows), "-t", "y", "--scale", "none")
    apply = "apply", "prepared/recipe.json", "new.csv", "-o", "out.csv"
    shell.save("day;weight;shop\n02/01/2024;0,125;B\n03/01/2024;heavy;c\n", "new.csv")
    findings = {finding["topic"]: finding for finding in shell.json(*apply)["findings"]}
    table = shell.table("out.csv")
    assert table["day_days"].tolist() == [19724, 19725]
    assert table["weight"].tolist() == [0.125, 145.5]
    assert table["shop_b"].tolist() == [1, 0]
    assert (findings["unseen"]["count"], findings["strays"]["count"]) == (1, 1)
    for row, words in [
        ("02/01/2024;5 g;a;x", 'line 2, but the column\'s unit is "kg"'),
        ("02/01/2024;5.5;a;x", "--decimal"),
        ("01/13/2024;5;a;x", "--date-order"),
        ("02/01/2024;5;a;z", 'the class "z" on line 2'),
    ]:
        shell.save(f"day;weight;shop;y\n{row}\n", "new.csv")
        assert words in shell.refusal(*apply)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("a,y\n", "no rows"),
        ("a,yy\n1,2\n", 'Did you mean "yy"'),
        ("a,y\n1,2\n2,4\n3,7\n", "too few rows"),
        ("a,y\n" + "".join(f"{i},yes\n" for i in range(30)), 'only one class, "yes"'),
        ("a,y\n" + "".join(f"{i % 4},\n" for i in range(30)), "is empty"),
        ("a,y\n" + "".join(f"7,{i}\n" for i in range(30)), "no column is left"),
        ("a,y\n" + "".join(f"{i % 3},n{i}\n" for i in range(30)), "too many"),
        ("a,y\n1,2\n-inf,3\n" + "4,5\n" * 9, '"a" is infinite on line 3'),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(shell, content, words):
    message = shell.refusal("prep", shell.save(content), "--target", "y")
    assert words in message
    assert "in.csv" in message
    assert os.listdir(shell.folder) == ["in.csv"]


@pytest.mark.parametrize(
    "words", [[], ["perp"], ["prep"], ["prep", "in.csv", "--fence", "-1"], ["prep", "in.csv", "--scale", "big"]]
)
def test_a_wrong_call_exits_with_2(shell, words):
    shell.save(noisy(20, 2))
    assert shell.refusal(*words, status=2).startswith("tamis: ")


def test_earlier_outputs_and_inputs_survive(shell):
    shell.run("prep", shell.save(noisy(60, 2)), "-t", "y")
    before = {path: path.read_bytes() for path in (shell.folder / "prepared").iterdir()}
    assert "no such file" in shell.refusal("prep", "absent.csv")
    assert "is an input" in shell.refusal("prep", "prepared/prepared.csv")
    assert "is an input" in shell.refusal("apply", "prepared/recipe.json", "in.csv", "-o", "in.csv")
    assert "No space" in shell.refusal("apply", "prepared/recipe.json", "in.csv", "-o", "/dev/full")
    assert '"x0"' in shell.refusal("apply", "prepared/recipe.json", shell.save("b\n1\n"), "-o", "prepared/prepared.csv")
    assert {path: path.read_bytes() for path in (shell.folder / "prepared").iterdir()} == before


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format_version": 2', '"format_version": 7', "format version 7"),
        ('"step": "scale"', '"step": "scael"', 'no step "scael"'),
        ('"careful"', '"careless"', 'no option "careless"'),
        (',"centre"', ',"extra": 1, "centre"', 'unknown key "extra"'),
        ('"spread":1', '"spread":-1', "above zero"),
        ('"low":', '"low":"0","x":', "must be a number"),
        ('"needed":true', '"needed":false', "reaches it"),
        ('\n  "outputs": [', '"outputs": ["x",', "do not make"),
        ('"missing": []', '"missing": ' + "[" * 100_000, "nested"),
        ("\n}\n", "", "ends early"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_recipe_is_refused(shell, prepared, houses_csv, old, new, words):
    text = (prepared / "recipe.json").read_text()
    assert old in text
    message = shell.refusal("apply", shell.save(text.replace(old, new), "bad.json"), houses_csv, "-o", "out.csv")
    assert words in message
    assert "bad.json" in message


def test_names_line_up(shell):
    frame = noisy(300, 1).rename(columns={"x0": "建筑面积"})
    frame["<b>x</b>"] = frame["y"] + np.random.default_rng(1).normal(size=300)
    summary = shell.run("prep", shell.save(frame), "-t", "y")
    starts = [line[: line.index("█")] for line in summary.splitlines() if "█" in line]
    assert len(starts) == 2
    assert len({sum(1 + (unicodedata.east_asian_width(c) == "W") for c in start) for start in starts}) == 1


def test_shows_progress_and_leaves_nothing_after_ctrl_c(shell):
    """Standard input stays open, so the command waits until it is stopped."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(["tamis", "prep", "-"], cwd=shell.folder, stdin=subprocess.PIPE, stderr=terminal) as process:
        shown = b""
        while b"Reading" not in shown:
            shown += os.read(screen, 4096)
            time.sleep(0.01)
        assert os.listdir(shell.folder) == ["prepared"]
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    os.close(screen)
    os.close(terminal)
    assert os.listdir(shell.folder) == []


def test_codes_that_are_written_as_reals_stay_known(shell):
    """pandas writes whole numbers so when one is missing."""
    shops = [None, *[1, 2, 3] * 30]
    shell.run("prep", shell.save(pd.DataFrame({"shop_id": shops, "x": range(91)})), "--scale", "none")
    shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "new.csv")
    assert shell.table("new.csv")["shop_id_2"].tolist() == [shop == 2 for shop in shops]
