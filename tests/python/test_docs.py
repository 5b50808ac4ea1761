"""Every example in the docs runs, on made-up files."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
PAGES = sorted(str(path.relative_to(ROOT)) for path in (*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")))
# What a page's Python must have shown. Spark's example runs with the tests that have a cluster.
CLAIMS = {
    "README.md": "result.report.score['selected'] > 0.7",
    "README.zh.md": "result.report.score['selected'] > 0.7",
    "docs/deploying.md": "len(made) == len(rows) and len(whole) > 1000",
    "docs/guides/credit-model.md": "(model.coef_ > 0).all() and new.nunique().max() <= 6 and "
    "points.corr(new['bureau_score']) < -0.5",
    "docs/guides/forecast.md": "error < 0.8 * naive_error and len(week) == 42 and "
    "week['forecast'].corr(week['shop'].map(last.groupby('shop')['sold'].mean())) > 0.8",
    "docs/guides/scraped-listings.md": "prices.between(50, 1200).all() and prices.corr(new['面积']) > 0.5 and "
    "'单价' not in train and train.shape[1] < 70",
    "docs/guides/wide-data.md": "leaky > 0.15 and honest < 0 and len(predicted) == 20 and "
    "genes == ['gene_0137', 'gene_0512', 'gene_0901', 'gene_1333', 'gene_1780']",
    "docs/making-columns.md": "made['halls'].tolist() == [2, 1] and evidence['area'].nunique() > 2",
    "docs/measures.md": "forest.oob_score_ > 0.7",
    "docs/python.md": "result.report.score['selected'] > 0.7",
    "docs/selection.md": "'area' in dict(search.steps_)",
    "docs/text.md": "weights.shape[0] == 2",
    "docs/time-series.md": "len(ready) == 12 and ready['sold_lag7d'].tolist() == past['sold'][-28:-16].tolist()",
    "docs/tutorial.md": "scores.mean() > 0.8 and prices.between(5e4, 2e6).all() and "
    "by_column.abs().mean().idxmax() == 'area'",
}


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def tables(page):
    found = []
    for text in re.findall(r"(?:^\|.*\n)+", (ROOT / page).read_text(), re.MULTILINE):
        names, _, *rows = ([cell.replace(r"\|", "|") for cell in line[2:-2].split(" | ")] for line in text.splitlines())
        found.append(pd.DataFrame(rows, columns=names))
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place in ("examples", "."):
        shutil.copytree(ROOT / "examples", place, dirs_exist_ok=True)
    for name in ("photos", "scans", "sales"):
        Path(name).mkdir()
    for name in ("photos", "scans"):
        Image.new("RGB", (300, 200), "teal").save(f"{name}/a.jpg")
    shutil.copy("houses.csv", "sales/part-1.csv")
    Path("listings.csv").write_bytes("面积,区\n80平米,朝阳\n95平米,浦东\n".encode("gbk"))
    rows = [f"the rice was {('cold', 'great')[i % 2]} on day {i},{i % 2}\n" for i in range(60)]
    Path("reviews.csv").write_text("comment,liked\n" + "".join(rows))
    for name in ("dishes.txt", "notes.txt"):
        Path(name).write_text("黄焖鸡\n")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")])
@pytest.mark.filterwarnings("ignore::tamis.DataWarning")
def test_the_examples_run(page, folder):
    script = re.sub(r"^\./dev .*", "", blocks(page, "sh").replace("./dev run ", ""), flags=re.MULTILINE)
    if page.startswith("README"):  # Its first commands come before the sentence that says how to make their tables.
        script = "python examples/make_guide_tables.py\n" + script
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    if blocks(page, "python") and page != "docs/large-tables.md":
        names = {}
        exec(blocks(page, "python"), names)
        assert eval(CLAIMS[page], names)


def test_the_readmes_show_real_rows(folder):
    subprocess.run([sys.executable, "examples/make_guide_tables.py"], check=True)
    subprocess.run(["bash", "-ec", blocks("README.md", "sh").splitlines()[0]], check=True, capture_output=True)
    raw, prepared = tables("README.md")[:2]
    assert all(map(pd.DataFrame.equals, (raw, prepared), tables("README.zh.md")))
    flats = pd.read_csv("flats.csv", encoding="gbk").reset_index()
    rows = raw.merge(flats)["index"]
    assert len(rows) == len(raw)
    made = pd.read_csv("prepared/prepared.csv")
    assert made.loc[rows, prepared.columns].to_numpy().tolist() == prepared.astype(float).to_numpy().tolist()


def test_every_command_has_an_example_that_runs(shell, folder):
    shell.run("prep", "houses.csv", "-t", "price")
    examples = re.findall(r"^Example:\n  (.*)", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    assert len(examples) == len(re.findall(r"^  [a-z]+ ", shell.run("--help"), re.MULTILINE))
    subprocess.run(["bash", "-ec", "\n".join(examples)], check=True, capture_output=True)


def test_the_references_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "tools/reference.py", tmp_path], check=True)
    for path in tmp_path.iterdir():
        assert path.read_text() == (ROOT / "docs" / path.name).read_text(), "run ./dev format"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!http)([^)# ]*)(#([^)]*))?\)", (ROOT / page).read_text()):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_cpp_examples_run(folder):
    assert "area" in subprocess.check_output(["example_prepare", "houses.csv", "price", "r.json"], text=True).split()
    assert "area" in subprocess.check_output(["example_one_row", "r.json"], text=True).split()


def test_bash_completes_commands_and_flags():
    script = 'source <(tamis completion bash); COMP_WORDS=(tamis "$@"); COMP_CWORD=$#; _tamis; echo "${COMPREPLY[@]}"'
    for words, expected in ((["pr"], "prep profile"), (["prep", "--ta"], "--target --task")):
        assert subprocess.check_output(["bash", "-c", script, "-", *words], text=True).strip() == expected
