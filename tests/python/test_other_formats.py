"""Archives, JSON arrays, ARFF, old workbooks and statistical files, and files that are not what they say."""

import bz2
import datetime
import gzip
import io
import json
import struct
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt

CLEAN = "name,n\n朝阳,3\nb,8\n"
FRAME = pd.read_csv(io.StringIO(CLEAN))


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.zip", zipped(**{"data/t.csv": CLEAN, "README.md": "x", "__MACOSX/data/._t.csv": "x"})),
        ("in.zip", zipped(**{"t.data": CLEAN})),
        ("in.csv.zip", zipped(**{"t.parquet": FRAME.to_parquet()})),
        ("in.csv.bz2", bz2.compress(CLEAN.encode())),
        ("in.parquet.gzip", FRAME.to_parquet()),
        ("in.parquet.gz", FRAME.to_parquet(compression="gzip")),
        ("download", FRAME.to_json(orient="records")),
        ("in.json", "\ufeff" + FRAME.to_json(orient="records", indent=2, force_ascii=False)),
        ("in.arff", "% x\n@RELATION r\n@attribute 'name' {'朝阳',b}\n@attribute n real\n\n@data\n'朝阳', 3 % y\nb,8\n"),
        ("in.arff", "@relation r\n@attribute name {朝阳,b}\n@attribute n real\n@data\n{1 3}\n{0 b, 1 8}\n"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_reads_like_the_clean_file(shell, name, content):
    assert shell.convert(content, name=name) == CLEAN


def test_any_format_can_be_piped(shell):
    done = subprocess.run(["tamis", "convert", "-", "-o", "-"], input=FRAME.to_parquet(), capture_output=True)
    assert done.stdout.decode() == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("in.csv", FRAME.to_parquet(), "a Parquet file, though"),
        ("in.csv", gzip.compress(CLEAN.encode()), "ends in .csv.gz"),
        ("in.csv", "<!DOCTYPE html><p>Sign in", "a web page"),
        ("in.csv", "version https://git-lfs.example/spec\n", "Git LFS"),
        ("in.csv", '[{"a": 1}]', "it is JSON"),
        ("in.csv.gz", CLEAN, "it is text"),
        ("in.xls", CLEAN.replace(",", "\t"), "it is text"),
        ("in.xls", "<html><table>", "a web page"),
        ("in.xlsx", zipped(**{"t.csv": CLEAN}), "a zip archive"),
        ("in.zip", zipped(**{"train.csv": CLEAN, "test.csv": CLEAN}), '"train.csv", "test.csv"'),
        ("in.zip", zipped(**{"t.csv": CLEAN})[:-30], "damaged"),
        ("in.json", '[{"a": 1}, {"a": 2}', "never closed"),
        ("in.json", '[{"a": 1}, [2]]', "row 2 is not one JSON object"),
        ("in.arff", "@relation r\n@attribute a real\n@data\n1,2\n", "line 4"),
        ("in.dta", b"<stata_dta>\0\0", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_that_cannot_be_read_is_told_for_what_it_is(shell, name, content, words):
    assert words in shell.refusal("convert", shell.save(content, name), "-o", "out.csv")


def test_a_large_json_array_with_nan_and_absent_keys(shell):
    records = [{"n": n, "text": 'a "[{,\\', "x": [np.nan, 1.5, -np.inf][n % 3]} for n in range(30_000)]
    records[1] = {"n": 1, "text": "NaN, Infinity"}
    shell.run("convert", shell.save(json.dumps(records, indent=1), "in.json"), "-o", "out.parquet")
    pd.testing.assert_frame_equal(shell.table("out.parquet"), pd.DataFrame(records))


def test_json_values_come_through_as_python_reads_them(shell):
    nested = {"k": [1, 2.5, None, True, {}, [], 'é"\\\n'], "": {"[": "],"}}
    records = [{"": "a", "n": 10**30, "v": nested}, {"v": [np.nan, -np.inf], "": 'b\\"😀,', "n": 1}]
    for text in (json.dumps(records, indent="\t"), "\n".join(map(json.dumps, records))):
        shell.run("convert", shell.save(text, "in.json"), "-o", "out.parquet")
        table = shell.table("out.parquet")
        assert table["column_1"].tolist() == ["a", 'b\\"😀,']
        assert table["n"].tolist() == [str(10**30), "1"]
        assert [json.loads(cell) for cell in table["v"]] == [nested, [None, "-inf"]]


@pytest.mark.parametrize(
    "line",
    [
        '{"a": 01}',
        '{"a": tru}',
        '{"a": 1x}',
        '{"a": [1,]}',
        '{"a": 1} {"a": 2}',
        '{"a": 1,}',
        '{"a" 1}',
        '{"a": {"b": 1]}',
        '{"a": }',
        "3",
    ],
)
def test_a_line_that_is_not_json_is_refused(shell, line):
    assert "line 2 is not" in shell.refusal("convert", shell.save('{"a": 1}\n' + line, "in.jsonl"), "-o", "out.csv")


def test_json_parts_may_each_lack_a_key(shell):
    (shell.folder / "parts").mkdir()
    shell.save('{"n": 1, "a": "x"}\n', "parts/0.json")
    shell.save('{"n": 2, "b": 2.5}\n', "parts/1.json")
    assert shell.run("convert", "parts", "-o", "-") == "n,a,b\n1,x,\n2,,2.5\n"


@pytest.mark.parametrize(
    ("log", "kind"), [("_delta_log/0.json", "Delta"), (".hoodie/p", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_with_a_log_of_versions_is_refused(shell, log, kind):
    for path in (log, "year=2024/part-0.parquet"):
        (shell.folder / "t" / path).parent.mkdir(parents=True)
        shell.save(FRAME.to_parquet(), f"t/{path}")
    for path in ("t", "t/year=2024", "t/*/*.parquet"):
        assert kind in shell.refusal("convert", path, "-o", "out.csv")


@pytest.mark.parametrize(("encoding", "name"), [("cp949", "똠"), ("cp950", "€"), ("CP932", "①"), ("cp874", "…")])
def test_code_pages_are_those_of_windows(shell, encoding, name):
    text = f"n,name\n1,a{name}\n"
    assert shell.convert(text.encode(encoding), "--encoding", encoding) == text


@pytest.mark.parametrize("rows", [3, 5000])
def test_an_old_workbook(shell, rows):
    """Many strings run over several records, and the file over many sectors."""
    book = xlwt.Workbook()
    book.add_sheet("empty")
    sheet = book.add_sheet("数据")
    day, padded = xlwt.easyxf(num_format_str="yyyy-mm-dd"), xlwt.easyxf(num_format_str="00000")
    for column, name in enumerate(["group", "text", "x", "day", "zip", "ok"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, rows, 0, 0, "all")
    expected = pd.DataFrame(
        {
            "group": "all",
            "text": [f"{('row', '行')[n % 2]} {n}" for n in range(rows)],
            "x": [[n, -n / 100, -n, n / 7][n % 4] for n in range(rows)],
            "day": [datetime.date(2020, 1, 1) + datetime.timedelta(n) for n in range(rows)],
            "zip": [f"{n:05}" for n in range(rows)],
            "ok": [["true", "false"][n % 2] for n in range(rows)],
        }
    )
    for row, (_, text, x, when, code, ok) in enumerate(expected.itertuples(index=False), 1):
        for column, cell in enumerate([(text,), (x,), (when, day), (int(code), padded), (ok == "true",)], 1):
            sheet.write(row, column, *cell)
    book.save(shell.folder / "in.xls")
    shell.run("convert", "in.xls", "-o", "out.parquet")
    pd.testing.assert_frame_equal(shell.table("out.parquet"), expected)
    cut = shell.save((shell.folder / "in.xls").read_bytes()[:2500], "cut.xls")
    assert "damaged" in shell.refusal("convert", cut, "-o", "out.csv")


def test_the_saved_results_of_an_old_workbook_s_formulas(shell):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def formula(row, result):
        return record(0x06, struct.pack("<HHH", row, 0, 0) + result + bytes(8))

    begin, end = record(0x809, struct.pack("<HH", 0x600, 5)), record(0x0A)
    head = begin + record(0x85, struct.pack("<IHBB", 25, 0, 1, 0) + b"S") + end
    cells = formula(0, bytes(6) + b"\xff\xff") + record(0x207, b"\x01\x00\x00v") + formula(1, struct.pack("<d", 2.5))
    cells += formula(2, b"\x02\x00\x07\x00\x00\x00\xff\xff") + formula(3, struct.pack("<d", -4))
    assert shell.convert(head + begin + cells + end, name="in.xls") == "v\n2.5\nNA\n-4\n"


@pytest.mark.parametrize("version", [114, 118])
def test_stata_with_its_labels_and_dates(shell, version):
    frame = pd.DataFrame(
        {
            "sex": pd.Categorical(["male", "female", None]),
            "age": [30, 99, 41],
            "x": np.float32([1.1, np.nan, 3]),
            "day": pd.to_datetime(["2024-01-05", None, "1950-03-01"]),
            "month": pd.to_datetime(["2024-02-01", "1959-12-01", None]),
            "at": pd.to_datetime(["2024-01-05 09:30:00"] * 3),
            "zip": ["007", "010", ""],
        }
    )
    frame.to_stata(
        shell.folder / "in.dta",
        write_index=False,
        version=version,
        convert_dates={"day": "td", "month": "tm", "at": "tc"},
        value_labels={"age": {99: "refused"}},
    )
    assert '99 as "refused"' in shell.json("convert", "in.dta", "-o", "out.csv")["findings"][0]["text"]
    assert (shell.folder / "out.csv").read_text().splitlines()[1:] == [
        "male,30,1.1,2024-01-05,2024-02-01,2024-01-05 09:30:00,007",
        "female,99,,,1959-12-01,2024-01-05 09:30:00,010",
        ",41,3,1950-03-01,,2024-01-05 09:30:00,",
    ]


def test_new_rows_are_labelled_as_the_training_rows_were(shell):
    labels = {"variable_value_labels": {"mood": {1: "low", 7: "high"}}}
    pyreadstat.write_sav(pd.DataFrame({"mood": np.arange(70) % 7 + 1.0}), shell.folder / "in.sav", **labels)
    pyreadstat.write_sav(pd.DataFrame({"mood": [7.0, 1.0]}), shell.folder / "new.sav", **labels)
    shell.run("prep", "in.sav", "--scale", "none")
    shell.run("apply", "prepared/recipe.json", "new.sav", "-o", "out.csv")
    assert shell.table("out.csv")["mood"].tolist() == [7, 1]


@pytest.mark.parametrize("extension", ["sav", "zsav", "por", "xpt"])
def test_spss_and_sas(shell, extension):
    frame = pd.DataFrame(
        {"X": [1.5, -9, 2], "DAY": [datetime.date(2024, 1, day) for day in (5, 6, 7)], "SEX": [1.0, 2, 1]}
    )
    path = str(shell.folder / f"in.{extension}")
    expected = "X,DAY,SEX\n1.5,2024-01-05,1\n-9,2024-01-06,2\n2,2024-01-07,1\n"
    if extension.endswith("sav"):
        about = {"variable_value_labels": {"SEX": {1: "男", 2: "女"}}, "missing_ranges": {"X": [-9]}}
        pyreadstat.write_sav(frame, path, compress=extension == "zsav", **about)
        expected = "X,DAY,SEX\n1.5,2024-01-05,男\n,2024-01-06,女\n2,2024-01-07,男\n"
    else:
        (pyreadstat.write_por if extension == "por" else pyreadstat.write_xport)(frame, path)
    assert shell.run("convert", path, "-o", "-") == expected


@pytest.mark.parametrize("extension", ["sav", "dta", "xpt"])
def test_a_large_statistical_file_is_the_same_on_any_number_of_threads(shell, extension):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30_000, 5)).round(3), columns=list("ABCDE"))
    frame.loc[::7, "B"] = np.nan
    frame.insert(2, "TOWN", rng.choice(["Ely", "Bath"], len(frame)))
    frame.insert(5, "NOTE", rng.choice(["short", "long " * 9 + "end"], len(frame)))
    path = shell.folder / f"in.{extension}"
    getattr(pyreadstat, "write_" + extension.replace("xpt", "xport"))(frame, str(path))
    assert path.stat().st_size > 2**20
    for threads in (1, 3):
        shell.run("convert", path, "-o", "out.csv", "--threads", threads)
        pd.testing.assert_frame_equal(shell.table("out.csv"), frame)


@pytest.mark.parametrize("frequency", ["M", "Q", "Q-MAR", "Y-JUN", "W", "W-WED", "D", "h", "min"])
def test_pandas_periods_are_the_times_at_which_they_start(shell, frequency):
    periods = pd.period_range("1969-12-30", periods=5, freq=frequency)
    pd.DataFrame({"p": periods, "n": 1}).to_parquet(shell.folder / "in.parquet")
    shell.run("convert", "in.parquet", "-o", "out.csv")
    assert pd.to_datetime(shell.table("out.csv")["p"]).tolist() == periods.start_time.tolist()


def test_an_unnamed_pandas_index_is_no_feature(shell):
    pd.DataFrame({"x": np.arange(40) % 7}, index=[*range(20)] * 2).to_parquet(shell.folder / "in.parquet")
    shell.run("prep", "in.parquet")
    assert list(shell.table("prepared/prepared.csv")) == ["x"]


def test_categories_that_differ_between_row_groups_go_to_an_arrow_file(shell):
    chunks = [pa.array([f"{start + n}" for n in range(100)]).dictionary_encode() for start in (0, 50, 200)]
    table = pa.table({"c": pa.chunked_array(chunks).cast(pa.dictionary(pa.int8(), pa.string()))})
    with pa.ipc.new_stream(shell.folder / "in.arrow", table.schema) as writer:
        writer.write(table)
    shell.run("convert", "in.arrow", "-o", "out.arrow")
    written = pa.ipc.open_file(shell.folder / "out.arrow").read_all()["c"]
    assert pa.types.is_dictionary(written.type)
    assert written.to_pylist() == table["c"].to_pylist()


def test_small_negative_numbers_are_not_taken_for_formulas(shell):
    pq.write_table(pa.table({"v": pa.array([-1.5e-7, 1], pa.float32())}), shell.folder / "in.parquet")
    assert float(shell.run("convert", "in.parquet", "-o", "-").split()[1]) == -1.5e-7
