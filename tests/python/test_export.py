"""Each export on its real engine, against `transform`."""

import datetime
import json
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import ROOT
from engines import ENGINES, run_onnx
from numpy.testing import assert_allclose
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import tamis
import tamis.onnx

# pyspark leaves sockets open, and warns of the pandas that it runs with.
pytestmark = pytest.mark.filterwarnings(
    "ignore::tamis.DataWarning",
    "ignore::ResourceWarning",
    "ignore:::pyspark",
    "ignore::pytest.PytestUnraisableExceptionWarning",
)

FROZEN = sorted((ROOT / "tests/formats/2").glob("*.json"))
EVERY = set(ENGINES)
# The frozen fills from neighbours have no time.
REFUSED = dict.fromkeys(
    ["text-counts", "text-tfidf", "fill-previous", "fill-next", "fill-nearest", "fill-linear"], EVERY
)
REFUSED |= {"derive": {"onnx"}, "encode-ngram": {"onnx", "sqlite"}, "encode-ngram_target": {"onnx", "sqlite"}}
REFUSED |= {"encode-multihot": {"onnx", "sqlite", "postgres"}}


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    with ENGINES[request.param]() as run:
        run.name = request.param
        yield run


def as_numbers(column):
    if column.dtype.kind == "M" or isinstance(next(iter(column.dropna()), 0), datetime.date):
        return (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return column


def assert_exports(engine, recipe, rows, by=None):
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pandas(rows, preserve_index=False)
    expected, found = recipe.transform(table).to_pandas(), engine(recipe, table)
    found = found if by is None else found.sort_values(by, ignore_index=True)
    assert list(found) == list(expected)
    for name in expected:
        wanted = as_numbers(expected[name])
        if wanted.dtype.kind not in "fi":
            assert found[name].astype(object).fillna("").tolist() == wanted.astype(object).fillna("").tolist(), name
            continue
        is_text = wanted is not expected[name] and isinstance(next(iter(found[name].dropna()), 0), str)
        given = as_numbers(pd.to_datetime(found[name]) if is_text else found[name])
        assert_allclose(given.astype(float), wanted, rtol=1e-9, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: path.stem)
def test_each_method_of_each_step(engine, path, tmp_path):
    saved = json.loads(path.read_text())["recipe"]
    (tmp_path / "recipe.json").write_text(json.dumps(saved))
    if engine.name == "onnx":  # It gives only numbers.
        kinds = dict(zip(saved["outputs"], tamis.Recipe.load(tmp_path / "recipe.json")._fitted().kinds, strict=True))
        saved["outputs"] = [name for name, kind in kinds.items() if kind in ("number", "date")]
        texts = [{"name": name} for name in kinds if name not in saved["outputs"]]
        saved["steps"].append({"step": "leaks", "options": {}, "columns": texts})
    (tmp_path / "recipe.json").write_text(json.dumps(saved))
    recipe, rows = tamis.Recipe.load(tmp_path / "recipe.json"), tamis.read(ROOT / "tests/formats/new_steps.csv")
    odd = rows[:5].assign(area=[None, 1e-9, 1e12, 0.5, 100.7], district=["new", None, "OLD TOWN", "n/a", "朝阳"])
    rows = pd.concat(
        [rows, odd.assign(rooms=[None, 99, 1, 2, 3], sold=pd.to_datetime([None, "1960-02-29", *["2200-12-31"] * 3]))]
    )
    if engine.name not in REFUSED.get(path.stem, ()):
        assert_exports(engine, recipe, rows)
        return
    with pytest.raises(ValueError, match=f'^the step "{path.stem.partition("-")[0]}": '):
        assert_exports(engine, recipe, rows)


@pytest.mark.parametrize("flags", [{}, {"preset": "linear"}, {"preset": "trees"}, {"scale": "quantile"}])
def test_the_portable_plan(engine, houses_csv, flags):
    houses = tamis.read(houses_csv).dropna(subset="price")
    assert_exports(engine, tamis.prepare(houses[:800], "price", portable=True, **flags).recipe, houses[800:])


NUMBERS = [
    "a / b",
    "a % 3",
    "pow(a, b)",
    "ln(a)",
    "log10(b)",
    "sqrt(a)",
    "exp(a)",
    "round(a)",
    "round(a, 1)",
    "ceil(a)",
]
NUMBERS += [
    "ln(exp(a))",
    "floor(a)",
    "abs(a)",
    "sin(b) + cos(b)",
    "least(a, b, 1)",
    "greatest(a, b)",
    "a between b and 2",
    "nullif(a, b)",
]
NUMBERS += ["(a > 0 or b > 0) is null", "not (a > 0 and b > 0)", "case when s = 'x' then 1 when s <> '朝阳' then 2 end"]
TEXTS = [
    "length(s)",
    "contains(s, t)",
    "starts_with(s, t)",
    "ends_with(s, t)",
    "s || t",
    "trim(s || '\u3000')",
    "s < t",
]
TEXTS += ["replace(s, t, '_')", "substring(s, 2, 2)", "substring(s, b, -2)", "try_cast(s as double)"]
TEXTS += ["cast(b as varchar)"]


@pytest.mark.parametrize("formulas", [NUMBERS, TEXTS], ids=["numbers", "texts"])
def test_formulas(engine, formulas):
    cells = {"a": [None, -800, -2.5, -1, 0, 0.5, 2.25, 800], "b": [None, -3, 0, 2, 1000]}
    cells |= {"s": [None, "x", "朝阳", "Ab'c\\", "1.5e2"], "t": [None, "c\\", "朝"]}
    rows = pd.MultiIndex.from_product(cells.values(), names=cells).to_frame(index=False).sample(300, random_state=0)
    plan = [{"name": "derive", "formulas": [f"made{i} = {own}" for i, own in enumerate(formulas)]}]
    recipe = tamis.Recipe([*plan, {"name": "drop", "columns": list(cells)}], types={"s": "category"}).fit(rows)
    if engine.name == "onnx" and formulas is TEXTS:
        with pytest.raises(ValueError, match='the step "derive": ONNX has no length'):
            recipe.to_onnx()
    else:
        assert_exports(engine, recipe, rows)


def test_patterns_run_only_where_they_mean_the_same(engine):
    rows = pd.DataFrame({"about": [f"{1 + i % 4}室{i % 3}厅 | {40 + i * 1.5}平米" for i in range(60)] + [None]})
    rows["pay"] = ["6-8千/月", "8千-1.1万/月", "20-30万/年", "15-25K", "8000-1.2万", "200元/天"] * 10 + [None]
    recipe = tamis.Recipe([{"name": "extract"}]).fit(rows)
    if engine.name in ("duckdb", "spark"):
        assert_exports(engine, recipe, rows)
    else:
        with pytest.raises(ValueError, match=r'the step "extract": \w+ has no'):
            assert_exports(engine, recipe, rows)


@pytest.mark.parametrize("kind", [pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.date32(), pa.time64("us")], ids=str)
def test_the_parts_of_dates(engine, kind):
    seconds = np.random.default_rng(0).integers(-(10**9), 5 * 10**9, 400)
    seconds[:100] = 1_609_113_600 + 3600 * 5 * np.arange(100)  # Around a new year, on the hour.
    times = pa.array(seconds * 10**6, pa.timestamp("us"), mask=np.arange(400) == 7)
    if engine.name == "spark" and pa.types.is_time(kind):
        pytest.skip("Spark has no type for times of day")
    rows = pa.table({"at": times.cast(kind, safe=False)})
    parts = ["days", "year", "month", "day", "weekday", "week", "day_of_year", "hour", "minute", "second"]
    parts += [f"{part}_{wave}" for part in ("month", "weekday", "day_of_year", "hour") for wave in ("sin", "cos")]
    assert_exports(engine, tamis.Recipe([{"name": "dates", "parts": parts}]).fit(rows), rows)


@pytest.mark.parametrize("options", [{"method": "quantile", "distribution": "normal"}, {"method": "power"}])
def test_curves_at_any_scale(engine, options):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"tiny": random.lognormal(size=600) * 1e-9, "tied": random.poisson(3, 600) - 2.0})
    assert_exports(engine, tamis.Recipe([{"name": "scale", **options}]).fit(rows[:300]), rows)


def series(step, zone=None):
    """Two shops, with absent periods, gaps, a row without a time, and shuffled."""
    random = np.random.default_rng(0)
    times = pd.date_range("2021-01-31", periods=90, freq=step, tz=zone, unit="us")
    rows = pd.DataFrame(
        {"at": np.tile(times.tz_convert("UTC") if zone else times, 2), "shop": np.repeat(["a", None], 90)}
    )
    rows["x"] = np.where(random.random(180) < 0.3, np.nan, random.normal(1e4, 1, 180).round(1))
    rows.loc[5, "at"] = None
    return rows.sample(frac=0.8, random_state=0).assign(y=random.normal(size=144), id=range(144))


@pytest.mark.parametrize(
    ("step", "horizon", "lags", "sizes"),
    [
        ("D", 1, [1, "7d", "1mo"], [3, "5d"]),
        ("D", 3, [4, "7d", "1mo"], [3, "5d"]),
        ("D", "2d", [3, "2d"], [3, "5d"]),
        ("5D", "1mo", ["1mo", "2mo"], [2, "1mo", "3mo"]),
        ("clocks", "1d", ["1d", "7d"], ["3d"]),
    ],
)
def test_windows(engine, step, horizon, lags, sizes):
    rows = series("D", "Europe/Paris") if step == "clocks" else series(step)
    rows = pd.concat([rows, rows[:20].assign(x=1e4, id=range(144, 164))])  # Some periods have two rows.
    window = {"name": "window", "columns": ["x", "y"], "time": "at", "group": "shop", "horizon": horizon}
    window |= {"lags": lags, "sizes": sizes, "statistics": ["mean", "sd", "min", "max", "sum", "count"]}
    recipe = tamis.prepare(rows, "y", plan=[window], passthrough="id").recipe
    if engine.name == "onnx":
        with pytest.raises(ValueError, match='the step "window": ONNX has no window'):
            recipe.to_onnx()
    else:
        assert_exports(engine, recipe, rows, by="id")


@pytest.mark.parametrize("method", ["previous", "next", "nearest", "linear"])
def test_neighbours(engine, method):
    if engine.name == "onnx":
        pytest.skip("as for windows")
    rows = series("D").assign(x2=lambda rows: rows["x"], x3=lambda rows: rows["x"])
    fill = {"name": "fill", "method": method, "time": "at", "group": "shop"}
    plan = [
        fill | {"columns": ["x"]},
        fill | {"columns": ["x2"], "max_gap": 1},
        fill | {"columns": ["x3"], "max_gap": "3d"},
    ]
    assert_exports(engine, tamis.Recipe(plan, passthrough="id").fit(rows), rows, by="id")


def test_windows_keep_long_groups_apart_and_their_digits(engine):
    if engine.name == "onnx":
        pytest.skip("it has no windows")
    rows = pd.DataFrame({"at": np.arange(200) // 2, "user": 1234567890123456789 + np.arange(200) % 2, "id": range(200)})
    rows["x"] = np.where(rows["id"] == 150, 1e12, rows["id"] % 7)
    window = {"name": "window", "columns": ["x"], "time": "at", "group": "user", "sizes": [5], "statistics": ["sd"]}
    recipe = tamis.Recipe([window, {"name": "drop", "columns": ["user"]}], passthrough="id", group="user").fit(rows)
    assert_exports(engine, recipe, rows, by="id")


def test_the_indicator_of_a_mark_is_an_input(engine):
    raw = pd.DataFrame({"lead": ["<0.5" if i % 4 == 0 else str(i) for i in range(60)]})
    typed = pa.table({"lead": raw["lead"].str.lstrip("<").astype(float), "lead_below": (np.arange(60) % 4 == 0) * 1.0})
    recipe = tamis.Recipe().fit(raw)
    assert_allclose(engine(recipe, typed), recipe.transform(raw), atol=1e-9)


def test_thousands_of_levels(engine):
    random = np.random.default_rng(0)
    codes = random.integers(0, 3000, 14_000)
    rows = pd.DataFrame({"name": [f"{'店Éa-'[code % 4]}{code}" for code in codes], "zip": codes + 10_000})
    recipe = tamis.Recipe([{"name": "encode", "method": "target"}], types=dict.fromkeys(rows, "category"))
    assert_exports(engine, recipe.fit(rows[:12_000], random.normal(size=12_000)), rows[12_000:])


@pytest.mark.parametrize("cells", [[" New York ", "paris  ", " ", "New  York", " Évry"], ["", " "], ["Paris"]])
def test_outer_spaces_do_not_count(engine, cells):
    rows = pd.DataFrame({"city": ["New York", "Paris", None, "Évry"] * 20})
    plan = [{"name": "derive", "formulas": ["is_it = city = 'New York'"]}, {"name": "encode"}]
    assert_exports(engine, tamis.Recipe(plan).fit(rows), pd.DataFrame({"city": cells}))


def test_a_whole_pipeline_in_onnx_trims_too():
    rows = pd.DataFrame({"city": ["Évry", "Ab", "aB"] * 20})
    pipeline = make_pipeline(tamis.Recipe([{"name": "encode"}]), Ridge()).fit(rows, [1, 2, 4] * 20)
    [found] = run_onnx(tamis.onnx.convert(pipeline), pa.table({"city": ["Évry ", " Ab", "aB"]}))
    assert_allclose(found.ravel(), pipeline.predict(rows[:3]), rtol=1e-5)


def test_names_and_levels_stay_text(engine):
    levels = [
        "O'Brien",
        'say "hi"',
        "a\\b",
        "x'); drop table t; --",
        "${env:HOME}",
        "{0}",
        "100%s",
        "ab",
        "Istanbul",
        "İstanbul",
        "école",
        "AB",
        "朝阳",
        None,
    ]
    rows = pd.DataFrame(
        {'the "{name}" `x`': np.repeat(levels, range(2, 16)), "select": np.arange(119.0), "ok": np.arange(119) % 3 == 0}
    )
    recipe = tamis.Recipe([{"name": "encode", "method": "count"}], missing=["朝阳", 7]).fit(rows)
    assert_exports(engine, recipe, pd.concat([rows, rows[:3].assign(**{rows.columns[0]: ["Ab", "o'bRIEN", "École"]})]))


def test_sqlite_stops_at_a_number_that_is_text():
    recipe = tamis.Recipe([tamis.SimpleImputer()]).fit(pd.DataFrame({"size": [1.0, 3.0]}))
    with ENGINES["sqlite"]() as run:
        assert run(recipe, pa.table({"size": ["", "NA", "5"]}))["size"].tolist() == [2, 2, 5]
        with pytest.raises(sqlite3.OperationalError, match="not a number: 39M"):
            run(recipe, pa.table({"size": ["39M"]}))


def test_an_engines_limits_are_refused():
    recipe = tamis.Recipe([tamis.OneHotEncoder()]).fit(pd.DataFrame({"c": [f"v{i}" for i in range(1700)] * 2}))
    with pytest.raises(ValueError, match="needs 1,700 columns at once, and PostgreSQL takes 1,664"):
        recipe.to_sql("t", "postgres")
    recipe = tamis.Recipe([tamis.OneHotEncoder()]).fit(pd.DataFrame({"很长" * 11: list("abc") * 2}))
    with pytest.raises(ValueError, match="cuts names to 63 bytes"):
        recipe.to_sql("t", "postgres")


def test_the_command_prints_the_same_query(shell, prepared):
    recipe = tamis.Recipe.load(prepared / "recipe.json")
    assert shell.run("export", prepared / "recipe.json", "--to", "duckdb", "--table", "a.b") == recipe.to_sql("a.b")
    assert "duckdb" in shell.refusal("export", prepared / "recipe.json", "--to", "mysql", "--table", "t", status=2)


@pytest.mark.parametrize(
    "model",
    [
        Ridge(),
        LogisticRegression(),
        RandomForestRegressor(5, max_depth=4, random_state=0),
        tamis.Lasso(),
        tamis.LogisticRegression(),
        tamis.RandomForestRegressor(5, max_depth=4),
    ],
)
def test_a_pipeline_becomes_one_file(houses_csv, model):
    houses = tamis.read(houses_csv).dropna(subset="price").rename(columns={"area": "面积 (m²)", "rooms": "variable"})
    y = houses.pop("price")
    y = (y > y.median()).astype(int) if is_classifier(model) else y
    pipeline = make_pipeline(tamis.Recipe(portable=True), model).fit(houses[:800], y[:800])
    found = run_onnx(tamis.onnx.convert(pipeline), pa.Table.from_pandas(houses[800:]))[0]
    assert_allclose(found.ravel(), model.predict(pipeline[0].transform(houses[800:])), rtol=1e-5)


def test_onnx_computes_like_columns_together():
    def nodes_for(width):
        frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, width))).add_prefix("x")
        return len(tamis.Recipe([{"name": "fill"}, {"name": "scale"}]).fit(frame).to_onnx().graph.node)

    assert nodes_for(40) == nodes_for(2) < 10


@pytest.mark.parametrize("model", [tamis.DecisionTreeRegressor(), tamis.RandomForestClassifier(9)])
def test_a_value_on_a_threshold_goes_the_same_way_in_onnx(model):
    known, new = (pd.DataFrame({"x": np.arange(0.0, 200, step)}) for step in (2, 1))
    pipeline = make_pipeline(tamis.Recipe([{"name": "scale"}]), model).fit(known, np.arange(100) % 3)
    found = run_onnx(tamis.onnx.convert(pipeline), pa.Table.from_pandas(new))[0]
    assert_allclose(found.ravel(), pipeline.predict(new), rtol=1e-6)
