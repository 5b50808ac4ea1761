"""Files of each format, converted to Parquet. Tamis's time includes the start of its process."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
from numpy.testing import assert_allclose

from harness import Race, race, run_tamis, workload
from tables import mixed


def convert(name: str, write: Callable[[pd.DataFrame, str], object], peers: dict[str, Callable[[Path], Any]]) -> Race:
    """Each peer reads the file, and Polars or pandas writes the result."""

    def save(table: Any) -> None:
        (table.write_parquet if isinstance(table, pl.DataFrame) else table.to_parquet)(theirs)

    def agree(*_: object) -> None:
        assert_allclose(pd.read_parquet(ours, columns=["x1"]), pd.read_parquet(theirs, columns=["x1"]), atol=1e-9)

    with tempfile.TemporaryDirectory() as folder:
        path, ours, theirs = Path(folder, name), Path(folder, "ours.parquet"), Path(folder, "theirs.parquet")
        write(mixed(400_000, 12).round(5), str(path))
        works = {peer: lambda read=read: save(read(path)) for peer, read in peers.items()}
        return race(lambda: run_tamis("convert", path, "-o", ours), works, agree)


@workload
def convert_json() -> Race:
    return convert("in.json", lambda frame, path: frame.to_json(path, orient="records"), {"Polars": pl.read_json})


@workload
def convert_stata() -> Race:
    return convert("in.dta", lambda frame, path: frame.to_stata(path, write_index=False), {"pandas": pd.read_stata})


@workload
def convert_spss() -> Race:
    return convert("in.sav", pyreadstat.write_sav, {"pyreadstat": lambda path: pyreadstat.read_sav(path)[0]})


@workload
def convert_marked() -> Race:
    """Four columns have thousands, a currency and bounds. Polars is told which, and how to clean them."""
    marked = ["x1", "x2", "x3", "x4"]

    def write(frame: pd.DataFrame, path: str) -> None:
        for name in marked:
            frame[name] = np.where(frame[name] > 0.01, (frame[name] * 1e5).map("${:,.2f}".format), "<$1,000.00")
        frame.to_csv(path, index=False)

    def by_hand(path: Path) -> pl.DataFrame:
        return pl.read_csv(path).with_columns(pl.col(marked).str.replace_all("[<$,]", "").cast(pl.Float64))

    return convert("in.csv", write, {"Polars": by_hand})
