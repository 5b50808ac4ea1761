"""Files from Python, against what the commands make of them."""

import gzip
import json
import os
import pty
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from PIL import Image

import tamis

pytestmark = pytest.mark.filterwarnings("ignore::tamis.DataWarning")

TEXT = '城市,面积,日期,新\n北京,"1,200.5",2024年1月5日,true\n上海,NA,2024年2月6日,false\n"a ""b""",80,,true\n'


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize(("name", "pack"), [("in.csv", bytes), ("in.csv.gz", gzip.compress)])
@pytest.mark.parametrize(("encoding", "given"), [("utf-8-sig", None), ("gbk", "gbk")])
def test_read_types_the_cells(shell, backend, name, pack, encoding, given):
    table = tamis.read(shell.folder / shell.save(pack(TEXT.encode(encoding)), name), backend, encoding=given)
    frame = table if backend == "pandas" else table.to_pandas()
    assert frame["城市"].tolist() == ["北京", "上海", 'a "b"']
    assert frame["面积"].fillna(-1).tolist() == [1200.5, -1, 80]
    assert pd.to_datetime(frame["日期"]).tolist() == [pd.Timestamp("2024-01-05"), pd.Timestamp("2024-02-06"), pd.NaT]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "jsonl"])
def test_a_path_is_prepared_as_the_command_does(shell, houses, suffix):
    path = shell.folder / f"houses.{suffix}"
    writers = {"csv": houses.to_csv, "parquet": houses.to_parquet, "xlsx": houses.to_excel}
    writers[suffix](path, index=False) if suffix in writers else houses.to_json(path, orient="records", lines=True)
    shell.run("prep", path, "--target", "price", "-o", "out")
    result = tamis.prepare(path, "price")
    assert_frame_equal(result.table.reset_index(drop=True), shell.table("out/prepared.csv"), check_dtype=False)


def test_a_profile_is_the_commands(shell, houses_csv):
    assert tamis.profile(houses_csv).columns == shell.json("profile", houses_csv)["columns"]


def test_text_files_need_no_pyarrow(houses_csv, houses):
    code = f"import sys; sys.modules['pyarrow'] = None; import tamis; print(len(tamis.read({str(houses_csv)!r})))"
    assert int(subprocess.check_output([sys.executable, "-W", "ignore", "-c", code])) == len(houses)


def test_mistakes_are_named(tmp_path, houses_csv):
    with pytest.raises(FileNotFoundError):
        tamis.read(tmp_path / "absent.csv")
    with pytest.raises(TypeError, match="no flag 'sep'"):
        tamis.read(houses_csv, sep=";")


def test_dicts_give_what_a_frame_gives(houses):
    recipe = tamis.prepare(houses, "price").recipe
    rows = houses.drop(columns="price").head(60)
    records = json.loads(rows.to_json(orient="records"))
    assert_frame_equal(pd.DataFrame(recipe.transform(records)), recipe.transform(rows))
    assert recipe.transform(records[3]) == recipe.transform(records)[3]
    assert recipe.transform([]) == []
    with pytest.raises(ValueError, match="area"):
        recipe.transform({name: value for name, value in records[0].items() if name != "area"})


def test_pictures(tmp_path):
    (tmp_path / "in").mkdir()
    Image.new("RGB", (40, 20), (255, 0, 0)).save(tmp_path / "in" / "red.png")
    assert tamis.images(tmp_path / "in", tmp_path / "out", fit=(10, 10))["mean"] == [1, 0, 0]
    with Image.open(tmp_path / "out" / "red.png") as picture:
        assert picture.size == (10, 5)


def test_long_work_shows_progress_in_a_terminal():
    code = "import numpy as n, tamis; X = n.random.rand(20000, 20); tamis.RandomForestRegressor(10**5).fit(X, X[:, 0])"
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", code], stderr=theirs, env={**os.environ, "COLUMNS": "80"}) as child:
        os.close(theirs)
        try:
            assert b"%" in os.read(ours, 1000)
        finally:
            child.kill()
            os.close(ours)


@pytest.mark.parametrize(
    "cells",
    [
        pd.to_timedelta(np.arange(60) * 30, unit="min"),
        np.arange(60).astype("timedelta64[h]"),
        np.datetime64("2020-01-01T00") + 7 * np.arange(60),
        np.float32(np.arange(60) / 7),
        pd.Categorical(np.float32([1, 2, 0.1] * 20)),
    ],
    ids=["pandas' durations", "NumPy's durations", "hours", "float32", "levels of float32"],
)
def test_typed_cells_mean_the_same_in_a_dict(cells):
    frame = pd.DataFrame({"v": cells})
    recipe = tamis.Recipe().fit(frame)
    records = [{"v": cell} for cell in (np.asarray(cells) if isinstance(cells, pd.Categorical) else cells)]
    assert_frame_equal(pd.DataFrame(recipe.transform(records)), recipe.transform(frame))
    assert recipe.transform(records[5]) == recipe.transform(frame).iloc[5].to_dict()


@pytest.mark.parametrize("backend", ["pandas", "polars"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "parquet"])
def test_truths_are_read_as_such(tmp_path, suffix, backend):
    frame, path = pd.DataFrame({"ok": [True, False, True], "x": [1, 2, 3]}), tmp_path / f"in.{suffix}"
    options = {"orient": "records"} if suffix == "json" else {"index": False}
    getattr(frame, "to_excel" if suffix == "xlsx" else f"to_{suffix}")(path, **options)
    assert [cell is True for cell in tamis.read(path, backend)["ok"].to_list()] == [True, False, True]


def test_dropping_a_column_of_parquet_changes_no_other(tmp_path):
    frame = pd.DataFrame({"key": [7, 8], "code": ["1", "NA"], "wait": pd.to_timedelta([1, 2], unit="h"), "x": [1, 2]})
    frame.set_index("key").to_parquet(tmp_path / "in.parquet")
    assert_frame_equal(tamis.read(tmp_path / "in.parquet", drop="x", sheet=None), frame.drop(columns="x"))


def test_an_empty_download_among_parts_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"x,y\n1,2\n"))
    (tmp_path / "b.csv.gz").touch()
    with pytest.raises(ValueError, match="empty"):
        tamis.read(tmp_path)


def test_the_last_line_end_changes_nothing(tmp_path, rng):
    """With it, a regular file takes a faster way through the reader."""
    odd = ["", " ", "合计", "Total", "Average", "注：无", "Source: x", "# a", "#", "c0", '"a,b"', "2024-01-02", "6"]

    def outcome(text):
        (tmp_path / "in.csv").write_text(text)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                return tamis.read(tmp_path / "in.csv", "polars").write_csv(), [str(each.message) for each in caught]
            except ValueError as error:
                return str(error)

    for _ in range(400):
        width, count = rng.integers(1, 6), rng.integers(1, 7)
        cells = rng.integers(1, 4, (count + 2, width)).astype(str).astype(object)
        cells[:count, 0] = rng.choice(["x", "y"], count) if rng.random() < 0.5 else cells[:count, 0]
        is_odd = rng.random(cells.shape) < np.where(np.arange(count + 2) < count, 0.05, rng.random())[:, None]
        cells[is_odd] = rng.choice(odd + [""] * 5, is_odd.sum())
        text = "\n".join(",".join(row) for row in [[f"c{j}" for j in range(width)], *cells]).rstrip("\n")
        assert outcome(text + "\n") == outcome(text), text
