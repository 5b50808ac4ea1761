"""Files of each format, converted. Both sides are whole processes, but in `read_in_python`."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
from numpy.testing import assert_allclose

import tamis
from harness import Race, command, race, scratch, script, workload
from tables import mixed, sales

POLARS = "import sys, polars as pl; _, path, out = sys.argv; "
PANDAS = "import sys, pandas as pd; _, path, out = sys.argv; "


def convert(name: str, write: Callable[[str], object], peer: str, code: str, suffix: str = "parquet") -> Race:
    path, ours, theirs = scratch(name), scratch(f"ours.{suffix}"), scratch(f"peer.{suffix}")
    read = pl.read_csv if suffix == "csv" else pl.read_parquet
    write(str(path))
    return race(
        command("convert", path, "-o", ours),
        {peer: script(code, path, theirs)},
        lambda *_: assert_allclose(read(ours)["x1"], read(theirs)["x1"], atol=1e-9),
    )


def plain(rows: int) -> pd.DataFrame:
    return mixed(rows, 12).round(5)


@workload("Command", small=1000, large=1_000_000)
def convert_csv(rows: int) -> Race:
    """14 columns with times and quotes, to Parquet."""
    code = POLARS + "pl.scan_csv(path, try_parse_dates=True).sink_parquet(out, compression='snappy')"
    return convert("in.csv", pl.from_pandas(sales(rows)).write_csv, "Polars", code)


@workload("Command", small=1000, large=1_000_000)
def convert_to_csv(rows: int) -> Race:
    """14 columns from Parquet."""
    code = POLARS + "pl.scan_parquet(path).sink_csv(out)"
    return convert("in.parquet", pl.from_pandas(sales(rows)).write_parquet, "Polars", code, "csv")


@workload("Command", small=1000, large=500_000)
def convert_json_lines(rows: int) -> Race:
    """14 columns, to Parquet."""
    code = POLARS + "pl.scan_ndjson(path).sink_parquet(out, compression='snappy')"
    return convert("in.jsonl", pl.from_pandas(sales(rows)).write_ndjson, "Polars", code)


@workload("Command", small=1000, large=400_000)
def convert_json(rows: int) -> Race:
    """An array of records with 16 keys, to Parquet."""
    code = POLARS + "pl.read_json(path).write_parquet(out, compression='snappy')"
    return convert("in.json", pl.from_pandas(plain(rows)).write_json, "Polars", code)


@workload("Command", small=200, large=20_000)
def convert_excel(rows: int) -> Race:
    """16 columns, to Parquet."""
    code = PANDAS + "pd.read_excel(path).to_parquet(out)"
    return convert("in.xlsx", lambda path: plain(rows).to_excel(path, index=False), "pandas", code)


@workload("Command", small=1000, large=400_000)
def convert_stata(rows: int) -> Race:
    """16 columns, to Parquet."""
    code = PANDAS + "pd.read_stata(path).to_parquet(out)"
    return convert("in.dta", lambda path: plain(rows).to_stata(path, write_index=False), "pandas", code)


@workload("Command", small=1000, large=400_000)
def convert_spss(rows: int) -> Race:
    """16 columns, to Parquet."""
    code = PANDAS + "import pyreadstat; pyreadstat.read_sav(path)[0].to_parquet(out)"
    return convert("in.sav", lambda path: pyreadstat.write_sav(plain(rows), path), "pyreadstat", code)


@workload("Command", small=1000, large=400_000)
def convert_marked(rows: int) -> Race:
    """CSV with 4 of 16 columns such as `<$1,000.00`; Polars is told how to clean them."""
    frame, marked = plain(rows), ["x1", "x2", "x3", "x4"]
    for name in marked:
        frame[name] = np.where(frame[name] > 0.01, (frame[name] * 1e5).map("${:,.2f}".format), "<$1,000.00")
    code = POLARS + f"clean = pl.col({marked}).str.strip_chars('<$').str.replace_all(',', '', literal=True)\n"
    code += "pl.scan_csv(path).with_columns(clean.cast(pl.Float64)).sink_parquet(out, compression='snappy')"
    return convert("in.csv", pl.from_pandas(frame).write_csv, "Polars", code)


@workload(small=1000, large=1_000_000)
def read_in_python(rows: int) -> Race:
    """A CSV file of 33 columns, into Polars."""
    pl.from_pandas(mixed(rows).round(4)).write_csv(path := scratch("in.csv"))
    peers = {"Polars": lambda: pl.read_csv(path), "pandas": lambda: pd.read_csv(path, engine="pyarrow")}
    return race(lambda: tamis.read(path, "polars"), peers, lambda ours, theirs: assert_allclose(ours["y"], theirs["y"]))
