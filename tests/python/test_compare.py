import numpy as np
import pandas as pd
import pytest

import tamis

pytestmark = pytest.mark.filterwarnings("ignore::tamis.DataWarning")


def table(seed, rows=3000):
    random = np.random.default_rng(seed)
    columns = {name: random.normal(size=rows) for name in ("a", "b", "c")}
    days = pd.Timestamp("2024") + pd.to_timedelta(random.integers(0, 365, rows), unit="D")
    return pd.DataFrame({**columns, "city": random.choice(["北京", "上海", "x"], rows), "day": days, "id": range(rows)})


def by_name(comparison):
    return {column["name"]: column for column in comparison.columns}


def test_the_index_is_that_of_the_counts():
    before, after = table(0), table(1).assign(a=lambda rows: rows["a"].where(rows["b"] < 1) + 0.5)
    first = tamis.compare(before, after).columns[0]
    edges = [-np.inf, *first["edges"], np.inf]
    counts = [[*np.histogram(own["a"].dropna(), edges)[0], own["a"].isna().sum()] for own in (before, after)]
    assert (first["name"], first["counts"]) == ("a", counts)
    shares = [(np.array(own) + 0.5) / (3000 + len(own) / 2) for own in counts]
    assert first["psi"] == pytest.approx(((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum())
    assert first["gaps"] == [0, after["a"].isna().mean()]


@pytest.mark.parametrize("seed", [0, 1], ids=["the same rows", "other rows"])
def test_like_tables_have_not_moved(seed):
    found = tamis.compare(table(0), table(seed))
    assert not any(column["moved"] for column in found.columns)
    assert found.auc == pytest.approx(0.5, abs=0.04)


def test_the_model_sees_what_no_single_column_shows():
    found = tamis.compare(table(0), table(1).assign(b=lambda rows: rows["c"], day=pd.Timestamp("2030")))
    assert [column["name"] for column in found.columns if column["moved"]] == ["day"]
    assert found.auc > 0.85
    assert {column["name"] for column in found.columns if column.get("importance", 0) > 0.1} == {"b", "c"}


def test_new_levels_and_columns_are_named():
    after = table(1).rename(columns={"c": "d"})
    after.loc[:99, "city"], after.loc[100:119, "city"], after.loc[120:129, "city"] = "深圳", "X", None
    found = tamis.compare(table(0), after)
    assert by_name(found)["city"]["new_levels"] == {"rows": 100, "examples": ['"深圳"']}
    assert [own["column"] for own in found.findings] == ["c", "d"]


def test_a_constant_that_changes_has_moved():
    assert tamis.compare(table(0).assign(a=1), table(1).assign(a=2)).columns[0]["name"] == "a"


def test_a_recipe_stands_for_its_training_rows(shell):
    tamis.Recipe().fit(table(0)).save(shell.folder / "recipe.json")
    after = table(1).assign(b=lambda rows: 2 * rows["b"])
    after.loc[:9, "city"] = "深圳"
    found = shell.json("compare", "recipe.json", shell.save(after))
    assert found["columns"] == tamis.compare(shell.folder / "recipe.json", after).columns
    assert [column["name"] for column in found["columns"] if column["moved"]] == ["b"]
    assert next(own for own in found["columns"] if own["name"] == "city")["new_levels"]["rows"] == 10


def test_streaming_gives_the_same_counts(shell):
    files = ["0.parquet", "1.parquet"]
    for seed, name in enumerate(files):
        table(seed, 1_000_000).to_parquet(shell.folder / name)
    found = shell.json("compare", *files, "--memory", "256MB")
    assert found["rows"] == [1_000_000] * 2
    assert all(list(map(sum, own["counts"])) == found["rows"] and own["psi"] < 0.001 for own in found["columns"])


def test_tables_without_a_common_column_are_refused(shell):
    assert "none of the columns" in shell.refusal(
        "compare", shell.save("a\n1\n", "a.csv"), shell.save("b\n1\n", "b.csv")
    )


def test_a_summary_of_changed_cells_is_not_used():
    with pytest.raises(ValueError, match="raw columns"):
        tamis.compare(tamis.Recipe([tamis.StandardScaler(), {"name": "drift"}]).fit(table(0)[["a"]]), table(0))


def test_truths_that_become_numbers_have_not_moved():
    truths, numbers = table(0).assign(a=lambda rows: rows["a"] > 0), table(1).assign(a=lambda rows: 1 * (rows["a"] > 0))
    for found in (tamis.compare(truths, numbers), tamis.compare(numbers, truths)):
        assert by_name(found)["a"]["psi"] < 0.01
        assert found.auc < 0.55
