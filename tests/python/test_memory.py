"""--memory holds, or the command refuses. The rows are made up."""

import re
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

LIMIT = 256


def measure(shell, *words, memory=LIMIT):
    """Runs a command, and checks its peak of memory."""
    command = ["time", "-f", "%M", "-o", "peak", "tamis", *words, "--memory", f"{memory}MB"]
    done = subprocess.run(command, cwd=shell.folder, capture_output=True, text=True, timeout=300)
    assert int((shell.folder / "peak").read_text().split()[-1]) <= memory * 1024
    return done


def run(shell, *words, **options):
    done = measure(shell, *words, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def save(shell, columns):
    pl.DataFrame(columns).write_csv(shell.folder / "in.csv")


def levels(codes):
    return np.char.add("level ", codes.astype(str))


def test_many_levels(shell):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 90, (50, 6000))
    save(shell, {f"c{j}": levels(column) for j, column in enumerate(codes)} | {"y": rng.normal(size=6000)})
    run(shell, "select", "in.csv", "-t", "y")
    run(shell, "prep", "in.csv", "-t", "y", "--format", "parquet", "--select", "none")
    run(shell, "apply", "prepared/recipe.json", "in.csv", "-o", "new.parquet")
    for name in ("prepared/prepared.parquet", "new.parquet"):
        found = pd.read_parquet(shell.folder / name, columns=["c0_level_7", "c49_level_89"])
        assert_allclose(found, np.column_stack([codes[0] == 7, codes[49] == 89]))


def test_many_classes(shell):
    rng = np.random.default_rng(1)
    y = rng.integers(0, 400, 6000)
    save(shell, {"x": y + rng.normal(0, 20, 6000), "noise": rng.normal(size=6000), "y": levels(y)})
    run(shell, "prep", "in.csv", "-t", "y")
    assert list(shell.table("prepared/prepared.csv")) == ["x", "y"]


def test_long_texts(shell):
    rng = np.random.default_rng(2)
    words = np.array(["".join(letters) for letters in rng.choice(list("bcdfhklmnprt"), (20_000, 6))], dtype=object)
    y = rng.integers(0, 2, 3000)
    texts = [" ".join(words[rng.integers(0, 20_000, 600)]) + " splendid" * each for each in y]
    save(shell, {"text": texts, "y": y})
    run(shell, "prep", "in.csv", "-t", "y")
    assert ((shell.table("prepared/prepared.csv")["text_splendid"] > 0) == y).all()


def test_a_wide_parquet_file_keeps_every_kind_of_cell(shell):
    values = np.random.default_rng(3).choice([0.0, -0.0, 1.5, np.nan], (200, 60_000))
    frame = pl.DataFrame({f"x{j}": column for j, column in enumerate(values)})
    frame = frame.with_columns(pl.col("x0").fill_nan(None), text=pl.col("x1").cast(str), whole=pl.int_range(60_000))
    frame.write_ipc(shell.folder / "in.arrow", record_batch_size=5000)
    run(shell, "convert", "in.arrow", "-o", "out.parquet")
    found = pl.read_parquet(shell.folder / "out.parquet")
    assert found.equals(frame)
    assert (np.signbit(found["x2"].to_numpy()) == np.signbit(values[2])).all()


@pytest.mark.parametrize("command", [["profile"], ["compare", "in.csv"], ["convert", "-o", "out.parquet"]])
@pytest.mark.parametrize("has_levels", [False, True])
def test_thousands_of_columns(shell, command, has_levels):
    rng = np.random.default_rng(5)
    frame = pl.DataFrame(rng.integers(0, 40, (1500, 3000)) if has_levels else rng.normal(size=(1500, 5000)).round(4))
    save(shell, frame.select(pl.all().cast(str) + "c") if has_levels else frame)
    run(shell, command[0], "in.csv", *command[1:])


def test_a_refusal_says_how_much_would_do(shell):
    rng = np.random.default_rng(4)
    save(shell, {"shop": levels(rng.integers(0, 2500, 20_000)), "y": levels(rng.integers(0, 500, 20_000))})
    plan = shell.save('[[step]]\nname = "encode"\n[[step]]\nname = "drop"\npattern = "*_level_1*"\n', "plan.toml")
    done = measure(shell, "prep", "in.csv", "-t", "y", "--plan", plan)
    assert done.returncode == 1
    assert re.search(r'categories for 500 classes would not fit in 256 MB. Give --memory \d+MB .* "shop"', done.stderr)
    assert not (shell.folder / "prepared/recipe.json").exists()


@pytest.mark.parametrize("command", ["prep", "profile"])
def test_too_many_columns_are_refused(shell, command):
    shell.save(pd.DataFrame(np.eye(3, 25_000, dtype=int)).add_prefix("x"))
    assert "25,000 columns would not fit" in measure(shell, command, "in.csv").stderr


def test_a_batch_too_large_to_read_is_refused(shell):
    frame = pl.DataFrame({f"x{j}": np.zeros(1_000_000) for j in range(40)})
    frame.write_ipc(shell.folder / "in.arrow", compression="zstd", record_batch_size=1_000_000)
    assert "too large to read within --memory" in measure(shell, "profile", "in.arrow").stderr


def test_a_wide_table_takes_no_room_for_rows_that_it_only_seems_to_have(shell):
    """A stream does not tell its length, and the first of these parts is by far the largest."""
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(300, 400)).round(2))
    frame.write_ipc_stream(shell.folder / "in.arrows")
    (shell.folder / "parts").mkdir()
    for part in range(200):
        frame.head(2 if part else 300).write_csv(shell.folder / f"parts/{part}.csv")
    for name in ("in.arrows", "parts"):
        subprocess.run(["time", "-f", "%M", "-o", "peak", "tamis", "profile", name], cwd=shell.folder, check=True)
        assert int((shell.folder / "peak").read_text()) < LIMIT * 1024
