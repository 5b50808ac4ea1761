"""Quotes, comments, notes and bad rows in text files, and merged cells in sheets. All are made up."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

ROWS = "".join(f"{n},item {n},{n}.5\n" for n in range(1, 9))
CLEAN = "id,name,size\n" + ROWS


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("item 1", '\t"item 1"\t '),
        CLEAN.replace("\n1,", '\n="1",').replace("item 2", '"=""item 2"""'),
        "# a, b, c\n#\n## v2\n" + CLEAN.replace("\n4,", '\n# calibrated, "twice\n#again\n4,') + "# end\n",
        "# made up\n" * 20_000 + CLEAN,
        "# Station log\n# id name size\n" + ROWS.replace(",item", ' "item').replace(",", '"  '),
        CLEAN + '"' + "Figures are at current prices, " * 9 + '"\nSource: an office, 2021\n',
        CLEAN + "Note: sizes are in metres, and rounded, as usual, to a half\n",
        CLEAN + "人民币合计,,40\n",
        CLEAN + "Total size,,40\n",
        CLEAN + " \n合计金额,7\n",
    ],
    ids=[
        "padding",
        "formulas",
        "comments",
        "many comments",
        "commented names",
        "notes",
        "commas",
        "合计",
        "total",
        "short",
    ],
)
def test_reads_like_the_clean_file(shell, text):
    assert shell.convert(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('item,n\n"a 5\\" nail",3\n"6\\"",4\n"x, \\"y\\"",5\n', ['a 5" nail', '6"', 'x, "y"']),
        ('item,n\n"C:\\dir\\",3\n"b",4\n', ["C:\\dir\\", "b"]),
        ('item,n\n"two\n\\"lines\\"",3\n"b",4\n', ['two\n"lines"', "b"]),
        ('item,n\n"Rain" live,3\nb,4\n', ['"Rain" live', "b"]),
        ('item\tn\n"Night train\t3\nb\t4\n"c\t5\n', ['"Night train', "b", '"c']),
        ("item,n\n#1,3\n# 2,4\n#N/A,5\n", ["#1", "# 2", "#N/A"]),
        ("item,n\nA,3\nB,5\nTotal Recall,4\n", ["A", "B", "Total Recall"]),
        ("item,n,m\nA,3,1\nB,5,1\nC,,\n", ["A", "B", "C"]),
        ("item,n,m\nA,3,1\nB,5,1\n,,\nC,,\n", ["A", "B", "C"]),
        ("item,n,m\nA,3,1\nB,5,1\nAlien: Covenant,,\n", ["A", "B", "Alien: Covenant"]),
        ("item,n\n##,0.5\nof,0.25\nthe,0.75\n", ["##", "of", "the"]),
        ('"item" "n"\n"1" "A" 3\n"2" "B" 5\n"3" "C" 4\n"4" "D" 4\n"5" "E" 1\n', list("ABCDE")),
    ],
)
def test_cells_come_through_as_they_were_meant(shell, text, expected):
    shell.run("convert", shell.save(text), "-o", "out.parquet")
    assert shell.table("out.parquet")["item"].tolist() == expected


@pytest.mark.parametrize("separator", [",", "\t"])
def test_two_stray_quotes_swallow_no_rows(shell, separator):
    text = CLEAN.replace("item 2", '"item 2').replace("item 5", 'item 5"').replace(",", separator)
    assert "line 3 may be a stray one" in shell.refusal("convert", shell.save(text), "-o", "out.csv")
    for quotes, rows in [("none", 8), ("doubled", 5)]:
        assert shell.json("convert", "in.csv", "-o", "out.csv", "--quotes", quotes)["rows"] == rows


def test_one_column_whose_later_cells_hold_a_separator_is_asked_about(shell):
    text = "note\nfine\ngood;cheap\nslow;late\nhot;fresh\n"
    assert "--separator tab" in shell.refusal("convert", shell.save(text), "-o", "out.csv")
    assert shell.convert(text, "--separator", "tab").count("\n") == 5


def test_every_further_row_of_names_is_found(shell):
    text = CLEAN.replace("size\n", "size\nNumber,What,How big\n{id},{name},{size}\n")
    assert "--first-row 4" in shell.refusal("convert", shell.save(text), "-o", "out.csv")
    assert shell.convert(text, "--first-row", 4) == CLEAN


def test_a_survey_s_questions_are_joined_with_its_choices(shell):
    text = (
        "id,Seen?,Which ones?,,,,Age\n,Response,I,II,III,IV,Response\n1,Yes,I,,III,,30\n2,No,,II,,,41\n3,No,,,,IV,52\n"
    )
    expected = "id,Seen?_Response,Which ones?_I,Which ones?_II,Which ones?_III,Which ones?_IV,Age_Response\n"
    assert shell.convert(text).startswith(expected)


def test_three_rows_of_names_are_joined(shell):
    text = ",Men,,,,Women,,,\n,Young,,Old,,Young,,Old,\nplace,n,%,n,%,n,%,n,%\n"
    text += "".join(f"p{n}," + ",".join([str(n)] * 8) + "\n" for n in range(1, 6))
    assert shell.convert(text).startswith("place,Men_Young_n,Men_Young_%,Men_Old_n,Men_Old_%,Women_Young_n,")


def test_a_pivot_table_s_title_and_legend_are_not_data(shell):
    rows = "".join(f"p{n},{n},{n + 1},{n + 2},9\n" for n in range(1, 7))
    text = "measure,,sales,,cost\nshop,n,min,max,\n" + rows + "\nFlags:,,,,\nb:,break in series,,,\n"
    assert shell.convert(text) == "shop,n,sales_min,sales_max,cost\n" + rows


def test_a_pivot_table_names_its_labels_below_its_years(shell):
    rows = "".join(f"p{n},place {n},{n},{n + 2}\n" for n in range(1, 7))
    assert shell.convert("TIME,,2019,2020\ncode,label,,\n" + rows) == "code,label,2019,2020\n" + rows


def test_further_rows_of_names_are_found_above_a_single_answer(shell):
    text = "age,score,hours,town\nYour age,Your score,How long,Where\n{age},{score},{hours},{town}\n31,7,2.5,Ely\n"
    assert "--first-row 4" in shell.refusal("convert", shell.save(text), "-o", "out.csv")


def test_notes_that_look_like_a_header_give_way_to_the_real_one(shell):
    assert shell.convert("Column1,Column2,Column3\nStatement,,\n-----,,\n" + CLEAN) == CLEAN


@pytest.mark.parametrize("text", ['"a","b"\n"g1",1.5,2\n"g2",4.5,\n', "a\tb\ng1\t1.5\t2\ng2\t4.5\tNA\n"])
def test_r_leaves_the_names_of_rows_out_of_the_header(shell, text):
    assert shell.convert(text) == "column_1,a,b\ng1,1.5,2\ng2,4.5,\n"


def test_a_separator_in_every_row_is_not_taken_for_row_names(shell):
    assert "line 2 has 3 fields" in shell.refusal("convert", shell.save("a,b\nNorth,Ada,3\nSouth,Bo,4\n"), "-o", "-")


def test_names_are_given_or_replaced(shell):
    for text in (ROWS, CLEAN, "# log\n" + ROWS):
        assert shell.convert(text, "--names", 'n,"what, then", big') == 'n,"what, then",big\n' + ROWS
    assert "gives 2 names" in shell.refusal("convert", "in.csv", "-o", "-", "--names", "a,b")


@pytest.mark.parametrize("repeats", [1, 20_000])
def test_bad_rows_are_skipped_counted_and_listed(shell, repeats):
    text = "id,name,size\n0,short\n" + ROWS * repeats + '9,a,b,c\n10,"open,1\n' + ROWS * repeats
    assert "--bad-rows skip" in shell.refusal("convert", shell.save(text), "-o", "out.csv")
    (finding,) = shell.json("convert", "in.csv", "-o", "out.csv", "--bad-rows", "skip")["findings"]
    assert finding["text"] == f"3 bad rows skipped (lines 2, {8 * repeats + 3}, {8 * repeats + 4})"
    assert (shell.folder / "out.csv").read_text() == "id,name,size\n" + ROWS * 2 * repeats


@pytest.mark.parametrize("seed", range(6))
def test_a_large_file_gives_the_cells_that_were_written_in_any_dialect(shell, seed):
    """Stretches of each sort of cell make its blocks go by different tokenizers."""
    rng = np.random.default_rng(seed)
    sorts = [["a", "好", "b c"], ["a,b;", "x\ty"], ['say "hi"', '5"', '"q" r'], ["two\nlines", "c"]]
    rows = [[str(n), *rng.choice(sorts[n // 25_000 % (2 + seed % 3)], 2)] for n in range(110_000)]
    escaping = {"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_NONNUMERIC} if seed >= 4 else {}
    text = io.StringIO()
    writer = csv.writer(text, delimiter=",\t;"[seed % 3], lineterminator=["\n", "\r\n"][seed % 2], **escaping)
    writer.writerows([["n", "a", "b"], *rows])
    shell.run("convert", shell.save(text.getvalue()), "-o", "out.parquet", "--as-text")
    assert shell.table("out.parquet").to_numpy().tolist() == rows


def convert_sheet(shell, rows, merged, *flags):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(shell.folder / "in.xlsx")
    return shell.run("convert", "in.xlsx", "-o", "-", *flags)


def test_merged_cells_give_each_row_their_value_and_titles_stay_titles(shell):
    rows = [
        ["Sales"],
        [],
        ["region", "shop", "n"],
        ["north", "a", 3],
        [None, "b", 8],
        ["south", "c", 9],
        [],
        ["west", "d", 1],
    ]
    merged = ["A1:C2", "A4:A5", "A6:A7", "B6:B7", "C6:C7"]
    assert convert_sheet(shell, rows, merged) == "region,shop,n\nnorth,a,3\nnorth,b,8\nsouth,c,9\nwest,d,1\n"


def test_a_merged_header_is_joined(shell):
    rows = [
        ["销售表"],
        ["单位：万元", None, None, "日期：三月"],
        ["店", "春", None, "秋", None],
        [None, "件", "额", 2023, 2024],
    ]
    rows += [[f"s{n}", n, 2 * n, 3 * n, 4 * n] for n in (1, 2)]
    merged = ["A1:E1", "A2:C2", "D2:E2", "A3:A4", "B3:C3", "D3:E3"]
    assert convert_sheet(shell, rows, merged) == "店,春_件,春_额,秋_2023,秋_2024\ns1,1,2,3,4\ns2,2,4,6,8\n"
    assert convert_sheet(shell, rows, merged, "--header-row", 4).startswith("店,件,额,2023,2024\n")


def test_a_header_that_pandas_merges(shell):
    columns = pd.MultiIndex.from_product([["a", "b"], ["min", "max"]])
    pd.DataFrame(np.arange(12).reshape(3, 4), ["x", "y", "z"], columns).to_excel(shell.folder / "in.xlsx")
    assert shell.run("convert", "in.xlsx", "-o", "-").startswith("column_1,a_min,a_max,b_min,b_max\nx,0,1,2,3\n")


def test_a_sheet_s_durations_are_seconds(shell):
    rows = [["n", "took"], [1, pd.Timedelta("26h40m").to_pytimedelta()], [2, pd.Timedelta("90s").to_pytimedelta()]]
    assert convert_sheet(shell, rows, []) == "n,took\n1,96000\n2,90\n"
