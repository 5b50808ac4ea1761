"""Runs each fuzzer from a few made-up seeds. An input that fails is saved in the build folder.

Usage: run.py BUILD_FOLDER SECONDS_FOR_EACH [NAME…]
"""

import io
import subprocess
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
import xlwt

FORMATS = Path(__file__).parents[1] / "formats"
WORKBOOK = [
    '<w><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>day_x000D_</t></is></c></row>'
    '<row r="3"><c r="A3"><f>1+1</f><v>2.5</v></c><c r="B3" s="1"><v>45296.5</v></c></row>'
    '<row><c t="b"><v>1</v></c><c t="e" s="2"><v>#N/A</v></c></row>'
    '<mergeCell ref="A1:B1"/><mergeCell ref="A3:A4"/></w>',
    "<sst><si><r><t>a</t></r><rPh><t>b</t></rPh></si></sst>",
    '<s><numFmt numFmtId="164" formatCode="[$-804]yyyy&quot;年&quot;m\\-d h:mm"/>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="21"/></cellXfs></s>',
    '<b><workbookPr date1904="1"/><sheet name="A" r:id="1"/><sheet name="B" state="hidden" r:id="1"/></b>',
    '<r><R Id="1" Target="sheet.xml"/><R Id="2" Type="/sharedStrings" Target="strings.xml"/>'
    '<R Id="3" Type="/styles" Target="/xl/styles.xml"/></r>',
]


def models():
    x = np.arange(60)
    X, y = pd.DataFrame({"x": x, "c": pd.Categorical(np.array(list("abc"))[x % 3])}), x % 3 + x / 30
    boosted = xgboost.XGBRegressor(n_estimators=2, max_depth=2, enable_categorical=True).fit(X, y).get_booster()
    light = lightgbm.LGBMRegressor(n_estimators=2, min_child_samples=5, min_data_per_group=5, verbose=-1).fit(X, y)
    return [bytes(boosted.save_raw("json")), bytes(boosted.save_raw("ubj")), light.booster_.model_to_string()]


def old_workbooks():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    sheet.write_merge(0, 0, 0, 1, "名")
    for column, cell in enumerate(["a", "b", 1.5, 7, 8, True, xlwt.Formula("1+1")]):
        sheet.write(1 + column // 2, column % 2, cell)
    book.save(file)
    return [file.getvalue(), book.get_biff_data()]


SEEDS = {
    "cells": [
        "-1,240.5e3",
        "(€1.240,5)",
        "１２％",
        "84,844元/平",
        "2024-01-05T09:30:00.25+08:00",
        "5th Jan 24 9:30 PM",
        "2024年1月5日",
        "<=1.2万(约)",
        "$8k-12k",
        "-1 days +23:00:00.5",
        "Sun Feb 17 10:47:36 UTC 2019",
        "170219 10:47:36.25 PM +0100",
    ],
    "layout": [
        'Title\n\na,b,c\n1,"x ""y""\n",2024-01-05\n2,z,13/01/2024\nTotal,,3\n\n',
        "sep=;\r\nid;v;\r\n;kg;\r\n1;1,5;\r\n2;2,5;\r\n\r\nSource: none\r\n\x04",
        " a  b\n 1  2\n 3  '=4\n\n",
        '{"a": 1, "b": {"c": [1.5, null]}}\n{"b": "x", "d": true}\n\n',
        '[{"a": NaN, "b": "]\\""},\n {"a": -Infinity}]\n',
        "@relation r\n@attribute 'a b' {x,y}\n@attribute n real\n@data\n'x\\'',? % c\n{1 3}\n\n",
        '# c\n"a","b"\n"r","x\\"",="01"\n"s","q" t,<2\n,,\n# d\nNote: a, b\n\x0a',
    ],
    "tokenizers": ["a,b\n1,\r\n\x09", '"a ""b""",c\n"d\\",e"\n\x09', 'a\t"b"\n"c\td\n\x0a'],
    "xls": old_workbooks(),
    "workbook": ["\0".join(WORKBOOK)],
    "recipe": [path.read_text() for path in FORMATS.glob("*/recipe.json")],
    "plan": [path.read_text() for path in FORMATS.glob("*/plan.toml")],
    "model": models(),
    "formula": [
        "y = case when x in (1, null) or t like '%a_' then round(x / 2, 1) else -x ^ 2 end",
        "y = try_cast(regexp_extract(split_part(t, ',', -1) || substr(t, 2, x), '(a+)', 1) as integer)",
        "y = date_diff('week', least(d, date '2020-01-01'), d) between extract(hour from d) and \"x\"::double",
    ],
}

if __name__ == "__main__":
    build, seconds = Path(sys.argv[1]), sys.argv[2]
    for name in sys.argv[3:] or SEEDS:
        corpus = build / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(SEEDS[name]):
            (corpus / f"seed{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
        flags = [
            f"-max_total_time={seconds}",
            "-timeout=20",
            "-malloc_limit_mb=1024",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
            f"-artifact_prefix={build}/{name}-",
        ]
        print(f"Fuzzing {name}", flush=True)
        if subprocess.run([build / "bin" / f"fuzz_{name}", corpus, *flags], check=False).returncode != 0:
            raise SystemExit(1)
