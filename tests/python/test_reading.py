"""Text files as people save them, through `tamis convert` and `tamis profile`."""

import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

CLEAN = "id,district,area,sold\n1,North End,84.5,2021-03-14\n2,朝阳,1240.25,2021-04-02\n3,Harbour,56.75,2021-05-17\n"
HEADER, BODY = CLEAN.split("\n", 1)

SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "no last line end": CLEAN[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "european": CLEAN.replace(",", ";").replace(".", ",").replace("1240", "1.240"),
    "spaces": CLEAN.replace("North End", '"North End"').replace(",", "   "),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "quotes after spaces": CLEAN.replace("North End", ' "North End" ').replace("1240.25", ' "1,240.25"'),
    "title": "Homes, by district\n\n" + CLEAN,
    "padded title": "Homes,,,\n,,,\nExported:,2021-06-01,,\n" + CLEAN,
    "comments": "# made up; for tests\n# v2\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2", "\n,,,\n\n  \n2") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n3", f"\n{HEADER}\n3"),
    "totals": CLEAN + "合计,,1381.5,\n",
    "totals and means": CLEAN + "Total,,1381.5,\nAverage,,460.5,\n",
    "padded notes": "Report,Homes,by,\nOwner,Sales,team,\n,,,\n" + CLEAN,
    "closing note": CLEAN + "\nSource: made up\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "units": CLEAN.replace("5,2021", "5平米,2021"),
    "day first": CLEAN.replace("2021-03-14", "14.03.2021").replace("2021-04-02", "02.04.2021"),
    "no-break spaces": CLEAN.replace("North End", "\u00a0North\u00a0End"),
}

REFUSED = {
    "no header": (BODY, "line 1 looks like data", ["--no-header"]),
    "units row": (f"{HEADER}\n,,m2,\n{BODY}", "line 2 looks like units", ["--first-row", 3]),
    "no units": (f"{HEADER}\n-,,-,\n{BODY}", "line 2 looks like units", ["--first-row", 3]),
    "no units, in Chinese": (f"{HEADER}\n/,/,—,/\n{BODY}", "line 2 looks like units", ["--first-row", 3]),
    "underlined names": (f"{HEADER}\n--,---,---,---\n{BODY}", "line 2 looks like units", ["--first-row", 3]),
    "two headers": (f"key,place,size,day\n{CLEAN}", "line 2 looks like units or a second row", ["--header-row", 2]),
    "cut off": (CLEAN + "4,Har", "line 5 has 2 fields", ["--last-row", 4]),
    "bare totals": (CLEAN + ",,1381.5,\n", "line 5 holds the totals", ["--last-row", 4]),
    "wrong totals": (CLEAN + "Total,,7,\n", "line 5 is labelled as a row of totals", ["--last-row", 4]),
    "subtotals": (CLEAN + ",Subtotal,9,\n", "line 5 is a row of subtotals", ["--last-row", 4]),
}


@pytest.mark.parametrize("name", SAME)
def test_reads_like_the_clean_file(shell, name):
    assert shell.convert(SAME[name]) == CLEAN


@pytest.mark.parametrize("name", REFUSED)
def test_a_doubtful_line_is_named_and_a_flag_settles_it(shell, name):
    text, words, flags = REFUSED[name]
    assert words in shell.refusal("convert", shell.save(text), "-o", "out.csv")
    assert shell.convert(text, *flags).split("\n", 1)[1] == BODY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price\n1,5\n2,25\n", "price\n1.5\n2.25\n"),
        ("full name\nAda North\nBo South\n", "full name\nAda North\nBo South\n"),
        ("day\n5 Jan 2024\n6 Jan 2024\n", "day\n2024-01-05\n2024-01-06\n"),
        ("x y\n1 234\n2 345\n", "x,y\n1,234\n2,345\n"),
        ("land,2019,2020\nA,1.5,2\nB,3,4\n", "land,2019,2020\nA,1.5,2\nB,3,4\n"),
        (",v\n0,a\n1,b\n", "column_1,v\n0,a\n1,b\n"),
        ("a,a,a_2\n1,2,3\n", "a,a_3,a_2\n1,2,3\n"),
        ('size,n\n5" pipe,1\n"a ""b""\nc",2\n', 'size,n\n"5"" pipe",1\n"a ""b""\nc",2\n'),
        ("grade,n\nGood,3\nPoor,9\nAverage,4\n", "grade,n\nGood,3\nPoor,9\nAverage,4\n"),
        ("land,n\nA,3\nB,5\nTotal,8\nSource: made up,\n", "land,n\nA,3\nB,5\n"),
        ("Staff,\ncity,colour\nOslo,red\nBern,blue\n", "city,colour\nOslo,red\nBern,blue\n"),
        (
            "ip,x\n192.168.100.101,1.125\n172.116.100.200,2.250\n",
            "ip,x\n192.168.100.101,1.1250\n172.116.100.200,2.25\n",
        ),
        ("sex,n\nTotal,3\nF,1\nM,2\nTotal,5\n", "sex,n\nTotal,3\nF,1\nM,2\nTotal,5\n"),
        ("zip,land,n\n00731,NA,9007199254740993\n731,ZA,#N/A\n", "zip,land,n\n00731,NA,9007199254740993\n731,ZA,\n"),
    ],
)
def test_reads_unusual_but_clear_tables(shell, text, expected):
    assert shell.convert(text) == expected


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (b"1,2,3\n", "line {} has 3 fields"),
        (b"1\n", "line {} has 1 field"),
        (b'1,"open\n', "opens on line {}"),
        (b"1,\xb3\xaf\n", "line {} is not UTF-8"),
    ],
)
@pytest.mark.parametrize("repeats", [3, 90_000])
def test_a_fault_has_its_line_even_past_quoted_line_ends(shell, fault, words, repeats):
    text = b"a,b\n" + b'1,"x\r\ny"\n\n2,z\n' * repeats + fault + b'3,"z"\n' * 5
    assert words.format(4 * repeats + 2) in shell.refusal("convert", shell.save(text), "-o", "out.csv")


@pytest.mark.parametrize("ends", [["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"], ["\n", "\r", "\r\n"]])
def test_a_large_file_without_quotes_keeps_every_cell(shell, ends):
    rng = np.random.default_rng(0)
    cells = rng.choice(["", "a", "好", "a longer cell"], (100_000, 3))
    lines = ["n,a,b,c", *(",".join([str(n), *row]) for n, row in enumerate(cells))]
    text = "".join(line + end for line, end in zip(lines, rng.choice(ends, len(lines)), strict=True))
    assert shell.convert(text).splitlines() == lines


@pytest.mark.parametrize("fault", ["1,2,3\n4\n", "1,2,3\r4\n", "1,2,3,4\n\n"])
def test_rows_of_the_wrong_length_cannot_cancel_out(shell, fault):
    text = "a,b\n" + "1,2\n" * 1000 + fault + "1,2\n" * 300_000
    assert "line 1002 has" in shell.refusal("convert", shell.save(text), "-o", "out.csv")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_large_file_comes_through_whole(shell, end):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"n": np.arange(60_000), "x": rng.integers(0, 2**62, 60_000).view(float) * rng.choice([-1, 1], 60_000)}
    )
    frame["word"] = rng.choice(["plain", "a,b", 'say "hi"', "=1+1", "'=2", "好"], 60_000)
    frame.loc[30_000:30_100, "word"] = "two\nlines"
    frame["late"] = ["7"] * 59_999 + ["007"]
    frame.to_parquet(shell.folder / "in.parquet")
    shell.run("convert", "in.parquet", "-o", "out.csv")
    assert not shell.table("out.csv")["word"].str.startswith("=").any()
    text = (shell.folder / "out.csv").read_text().replace("\n", end)
    shell.run("convert", shell.save(text), "-o", "back.parquet")
    pd.testing.assert_frame_equal(
        shell.table("back.parquet"), frame.replace("two\nlines", f"two{end}lines"), check_exact=True
    )


@pytest.mark.parametrize("encoding", ["gbk", "gb18030", "utf-16", "utf-16-le", "windows-1252"])
def test_an_encoding_must_be_named(shell, encoding):
    text = CLEAN + BODY * 40_000
    text = text.replace("朝阳", "Zürich €") if encoding == "windows-1252" else text
    assert "--encoding" in shell.refusal("convert", shell.save(text.encode(encoding)), "-o", "out.csv")
    assert shell.convert(text.encode(encoding), "--encoding", encoding) == text


def test_packed_files_and_standard_input(shell):
    assert shell.convert(gzip.compress(CLEAN.encode()), name="in.csv.gz") == CLEAN
    assert shell.convert(pa.compress(CLEAN.encode(), "zstd", asbytes=True), name="in.tsv.zst") == CLEAN
    shell.run("convert", "-", "-o", "out.csv.gz", input=CLEAN)
    assert gzip.decompress((shell.folder / "out.csv.gz").read_bytes()).decode() == CLEAN
    cut = shell.save(gzip.compress((CLEAN + BODY * 99).encode())[:-20], "cut.csv.gz")
    assert "cut.csv.gz" in shell.refusal("convert", cut, "-o", "out.csv")


def test_gaps_strays_and_flags(shell):
    rows = [f"{i},5;{'-200,0' if i == 3 else '1'};{'x' if i % 2 else 'z'}" for i in range(40)]
    rows[7], rows[9] = "待定;-200;x", "暂无数据;1;x"
    shell.save("a;b;c\n" + "\n".join(rows))
    profile = shell.json("profile", "in.csv", "--missing=-200", "--missing", "x")
    assert [column["gaps"] for column in profile["columns"]] == [2, 2, 20]
    assert profile["findings"][0]["text"] == '1 cell is no number and counts as a gap ("待定")'
    assert (
        shell.convert('a,b\n"1,234",01/02/2024\n', "--decimal", ",", "--date-order", "mdy")
        == "a,b\n1.2340,2024-01-02\n"
    )
    assert shell.convert("a,b,c\n007,1.50,x\n", "--type", "a=number", "--as-text", "--drop", "c") == "a,b\n7,1.50\n"


def test_results_ignore_the_locale_and_time_zone(shell, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    text = "t,u,x\n2024-01-05T09:30:00+08:00,2024-01-05 09:30,1.5\n"
    assert shell.convert(text) == "t,u,x\n2024-01-05 01:30:00Z,2024-01-05 09:30:00,1.5\n"


def test_json_lines(shell):
    lines = [
        {"n": 2**63 - 1, "area": 1.125},
        {"area": "暂无数据", "tags": {"a": [1, "x", None]}},
        {"n": None, "area": "3"},
    ]
    text = "\n".join(map(json.dumps, lines))
    assert (
        shell.convert(text, name="in.jsonl")
        == 'n,area,tags\n9223372036854775807,1.1250,\n,,"{""a"":[1,""x"",null]}"\n,3,\n'
    )
    assert "line 4" in shell.refusal("convert", shell.save(text + '\n{"n": ', "in.jsonl"), "-o", "out.csv")


def test_limits(shell):
    names = ",".join(f"c{j}" for j in range(100_000))
    row = ",".join(str(j % 9) for j in range(100_000))
    assert shell.convert(f"{names}\n{row}\n{row}\n") == f"{names}\n{row}\n{row}\n"
    assert "1,000,000" in shell.refusal(
        "convert", shell.save("a," * 1_000_001 + "a\n" + "1," * 1_000_001 + "1\n"), "-o", "out.csv"
    )
    assert "16 MB" in shell.refusal(
        "convert", shell.save("a,b\n" + "1,x\n" * 200 + "2," + "x" * 17_000_000), "-o", "out.csv"
    )


def test_profile_matches_pandas(shell, houses, houses_csv):
    columns = {column["name"]: column for column in shell.json("profile", houses_csv)["columns"]}
    area, found = houses["area"], columns["area"]
    low, high = area.quantile([0.25, 0.75])
    inside = area[area.between(low - 1.5 * (high - low), high + 1.5 * (high - low))]
    assert [found[key] for key in ("min", "q1", "median", "q3", "max")] == pytest.approx(
        area.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
    )
    assert (found["whiskers"], found["outliers"]) == ([inside.min(), inside.max()], len(area) - len(inside))
    assert found["distinct"] == area.nunique()
    assert columns["district"]["common"][0][1] == houses["district"].value_counts().max()
    assert (columns["sold"]["min"], columns["id"]["kind"]) == (houses["sold"].min(), "identifier")
    assert "█" in next(line for line in shell.run("profile", houses_csv).splitlines() if line.startswith("area"))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("in.csv", "name\nNorth, Ada\nSouth, Bo\nWest, Cy\n", "--separator tab"),
        ("in.json", '{"a":{"0":1,"1":2},"b":{"0":3,"1":4}}', "one JSON document"),
        ("in.jsonl", '{"a":1.234}\n{"a":"2,5"}\n', '"1.234" on line 1 has a decimal point or'),
    ],
)
def test_what_has_two_readings_is_refused(shell, name, text, words):
    assert words in shell.refusal("convert", shell.save(text, name), "-o", "out.csv")


def test_a_stored_number_keeps_its_point_under_a_recipe_with_commas(shell):
    shell.run("prep", shell.save("a;b\n1,5;x\n2,5;y\n9,5;x\n"), "--scale", "none")
    new = shell.save('{"a": 1.234, "b": "x"}', "new.jsonl")
    assert shell.run("apply", "prepared/recipe.json", new, "-o", "-") == "a,b_y\n1.2340,0\n"
