"""Parquet, Arrow and workbooks."""

import datetime
import decimal
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

TABLE = pa.table(
    {
        "code": ["007", None, "1"],
        "money": [decimal.Decimal("12345678901234567890.25"), None, decimal.Decimal("-0.50")],
        "single": pa.array([0.1, None, 2], pa.float32()),
        "least": [-(2**63), None, 5],
        "when": pa.array([1, None, 86_400 * 10**9], pa.timestamp("ns", "Asia/Shanghai")),
        "lists": [[1, 2], None, []],
    }
)


def test_columnar_files_keep_their_own_types(shell):
    pq.write_table(TABLE, shell.folder / "in.parquet")
    for source, copy in [("in.parquet", "a.arrow"), ("a.arrow", "b.arrows"), ("b.arrows", "out.parquet")]:
        shell.run("convert", source, "-o", copy)
    assert pq.read_table(shell.folder / "out.parquet").equals(TABLE)
    assert '"lists"' in shell.refusal("convert", "in.parquet", "-o", "out.csv")
    assert shell.run("convert", "in.parquet", "-o", "-", "--drop", "lists").splitlines()[1:] == [
        "007,12345678901234567890.25,0.1,-9223372036854775808,1970-01-01 00:00:00.000000001Z",
        "NA,,,,",
        "1,-0.50,2,5,1970-01-02 00:00:00Z",
    ]


@pytest.mark.parametrize("name", ["bad.parquet", "bad.arrow", "bad.xlsx"])
def test_a_damaged_file_is_named(shell, name):
    assert f"{name}: it is text" in shell.refusal("profile", shell.save("a,b\n1,2\n", name))


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_a_workbook_with_a_title_styles_and_totals(shell, epoch):
    book = openpyxl.Workbook()
    book.epoch = epoch
    sheet = book.create_sheet("房源")
    rich = CellRichText("North ", TextBlock(InlineFont(b=True), "End"))
    for row in [
        [None, "Homes,\nmade up"],
        [],
        [None, "place", "zip", "area", "day", "seen", "at", "lift"],
        [
            None,
            rich,
            731,
            1.125,
            datetime.date(2024, 1, 5),
            datetime.datetime(2024, 1, 5, 9, 30, 1),
            datetime.time(18),
            True,
        ],
        [None, "朝阳", 10115, "#DIV/0!", datetime.date(1950, 2, 28), None, datetime.time(0, 5), False],
        [None, "'=a", 20095, 750, None, None, None, None],
        [None, "Total", None, 751.125],
    ]:
        sheet.append(row)
    sheet["C4"].number_format = "00000"
    sheet["E4"].number_format = 'yyyy"年"m"月"d"日"'
    sheet["D6"].number_format = '0.0" days"'
    book.save(shell.folder / "in.xlsx")
    for flags in ([], ["--sheet", "房源"], ["--sheet", 2, "--header-row", 3, "--last-row", 6]):
        assert shell.run("convert", "in.xlsx", "-o", "-", *flags).splitlines() == [
            "place,zip,area,day,seen,at,lift",
            "North End,00731,1.1250,2024-01-05,2024-01-05 09:30:01,18:00:00,true",
            "朝阳,10115,,1950-02-28,,00:05:00,false",
            "''=a,20095,750,,,,",
        ]
    assert '"房源"' in shell.refusal("profile", "in.xlsx", "--sheet", "Sales")


def workbook(shell, rows):
    with zipfile.ZipFile(shell.folder / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", '<workbook><sheet name="A" r:id="1"/></workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", '<r><Relationship Id="1" Target="sheet.xml"/></r>')
        archive.writestr("xl/sheet.xml", rows)
    return "in.xlsx"


NAME = '<row><c t="inlineStr"><is><t>漢</t><rPh><t>kan</t></rPh></is></c></row>'


def test_inline_strings_and_saved_formula_values(shell):
    name = workbook(shell, f"<x>{NAME}<x:row><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c></x:row></x>")
    assert shell.run("convert", name, "-o", "-") == "漢\n2\n"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (f"<x>{NAME}<row><c><f>1+1</f><v/></c></row></x>", "line 2 has no saved value"),
        ("<x>" + '<row><c r="XFD1"><v>1</v></c></row>' * 13_000 + "</x>", "the limit"),
        ('<!DOCTYPE x [<!ENTITY a "b">]><x>&a;</x>', "document type"),
        ("<x>" * 100, "nested"),
        (f"<x>{NAME}<row>", "damaged"),
    ],
    ids=lambda value: value[-12:],
)
def test_an_unsound_workbook_is_refused(shell, rows, words):
    assert words in shell.refusal("profile", workbook(shell, rows))


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unread(shell):
    data = bytearray((shell.folder / workbook(shell, "<x/>")).read_bytes())
    size = data.rindex(b"PK\x01\x02") + 24
    data[size : size + 4] = (3 << 30).to_bytes(4, "little")
    assert "2 GB" in shell.refusal("profile", shell.save(bytes(data), "in.xlsx"))
