"""Formulas against DuckDB, on made-up rows."""

import random

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tamis

# Each letter in braces is a random expression of a type: number, text, truth or date.
FORMS = {
    "n": "({n} + {n}) ; ({n} - {n} * {n}) ; ({n} / nullif({n}, 0)) ; (- {n}) ; abs({n}) ; floor({n}) ; ceil({n}) ; "
    "round({n}) ; round({n}, 1) ; trunc({n}) ; sign({n})::double ; sqrt(abs({n})) ; ln(1 + abs({n})) ; ({n} ^ 2) ; "
    "({n} % 3) ; least({n}, {n}, {n}) ; greatest({n}, {n}) ; coalesce({n}, {n}) ; nullif({n}, {n}) ; "
    "case when {b} then {n} when {b} then {n} end ; case {t} when 'ab' then {n} else {n} end ; length({t})::double ; "
    "try_cast({t} as double) ; try_cast({n} as integer)::double ; {b}::integer::double ; "
    + " ; ".join(
        [
            f"{part}({{d}})::double"
            for part in [
                "year",
                "quarter",
                "month",
                "week",
                "day",
                "dayofyear",
                "dayofweek",
                "isodow",
                "hour",
                "minute",
            ]
        ]
        + [
            f"date_diff('{part}', {{d}}, {{d}})::double"
            for part in ["year", "quarter", "month", "week", "day", "hour", "second"]
        ]
    ),
    "t": "lower({t}) ; upper({t}) ; trim({t}) ; ({t} || {t}) ; split_part({t}, ' ', 2) ; split_part({t}, 'b', -1) ; "
    "substr({t}, 2, 2) ; substr({t}, -2) ; replace({t}, 'a', '室') ; regexp_extract({t}, '(\\d+)厅', 1) ; "
    "regexp_extract({t}, '[0-3]+') ; coalesce({t}, {t}) ; if({b}, {t}, null) ; least({t}, {t})",
    "b": "({n} < {n}) ; ({n} >= {n}) ; ({t} <> {t}) ; ({t} <= {t}) ; ({d} > {d}) ; ({b} and {b} or not {b}) ; "
    "({n} in (1, 2, null)) ; ({t} not in ('ab', 'Cd')) ; ({n} between {n} and {n}) ; ({t} is null) ; "
    "({n} is not null) ; contains({t}, {t}) ; starts_with({t}, 'a') ; ({t} like '%室_厅') ; ({t} ilike 'c%') ; "
    "regexp_matches({t}, '^\\d') ; coalesce({b}, {b}) ; ({d} < '2020-12-31')",
    "d": "coalesce({d}, {d}) ; greatest({d}, {d}) ; if({b}, {d}, {d})",
}
LEAVES = {
    "n": ["x", '"面积 m2"', "2e0", "0.25e0"],
    "t": ["word", "LAYOUT", "'ab'"],
    "b": ["(x > 0)", "true"],
    "d": ["bought", "sold", "timestamp '2021-01-03 10:00:00'"],
}


class Expressions(random.Random):
    def make(self, kind, depth):
        if depth == 0:
            return self.choice(LEAVES[kind])
        first, *parts = self.choice(FORMS[kind].split(" ; ")).split("{")
        return first + "".join(self.make(part[0], self.randrange(depth)) + part[2:] for part in parts)


@pytest.fixture(scope="module")
def flats():
    rng, rows = np.random.default_rng(0), 200
    frame = pd.DataFrame({"x": rng.integers(-9, 9, rows) / 2, "面积 m2": rng.uniform(30, 200, rows).round(2)})
    frame["word"] = rng.choice(["ab", "Cd", "a b ab", "Éa b", "12", "-3.5"], rows)
    frame["layout"] = [f"{rng.integers(1, 12)}室{rng.integers(0, 5)}厅" for _ in range(rows)]
    for name in ("bought", "sold"):
        frame[name] = pd.Timestamp("2019-12-20") + pd.to_timedelta(rng.integers(0, 70_000_000, rows), "s")
    return frame.mask(rng.random(frame.shape) < 0.1)


def derive(rows, *formulas):
    types = {"word": "category", "layout": "category"}
    return tamis.Recipe([{"name": "derive", "formulas": formulas}], types=types).fit_transform(rows)


@pytest.mark.parametrize("kind", "ntb")
def test_random_expressions_give_what_duckdb_gives(flats, kind):
    expressions = Expressions(0)
    bodies = [expressions.make(kind, 3) for _ in range(200)]
    made = derive(flats, *(f"c{i} = {body}" for i, body in enumerate(bodies)))
    expected = duckdb.from_df(flats).project(", ".join(f"{body} as c{i}" for i, body in enumerate(bodies))).df()
    for name, body in zip(expected, bodies, strict=True):
        if kind == "t":
            assert made[name].astype(object).fillna("").tolist() == expected[name].fillna("").tolist(), body
        else:
            assert_allclose(made[name], expected[name].astype(float), rtol=1e-12, err_msg=body)


def test_operators_bind_as_in_sql(flats):
    made = derive(
        flats, "a = -2 ^ 2 + 7 % 4 * 2 - 8 / 2 / 2", "b = not 1 = 2 and 1 + 1 in (2) -- a remark", "c = a * 2"
    )
    assert made[["a", "b", "c"]].iloc[0].tolist() == [8, 1, 16]


def test_a_result_that_is_not_finite_is_a_counted_gap(shell):
    shell.save('[[step]]\nname = "derive"\nformulas = ["y = 1 / x + ln(x + 3)"]\n', "plan.toml")
    shell.run("prep", shell.save("x,n\n1,1\n0,2\n-5,3\n,4\n"), "--plan", "plan.toml")
    assert "2 values blanked in y" in shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "out.csv")
    assert shell.table("out.csv")["y"].isna().tolist() == [False, True, True, True]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y = 1 + layot", 'character 9.*Did you mean "layout"'),
        ("y = sqr(x)", 'Did you mean "sqrt"'),
        ("y = x +", "at the end.*needs a value"),
        ("y = (x", 'needs "\\)"'),
        ("y = word * 2", "needs a number, not text"),
        ("y = 'open", "never closed"),
        ("y = 1 < x < 2", "cannot be chained"),
        ("y = regexp_extract(word, '(')", "not valid"),
        ("y = regexp_extract(word, 'a', 1)", "no group 1"),
        ("x = 1", "already"),
        ("x + 1", "a name and an equals sign"),
        ("y = " + "(" * 200 + "1" + ")" * 200, "more than 100 levels"),
        ("y = 1" + " + x" * 2000, "more than 500 levels"),
        ("y = " + "1" * 30_000, "may have 20,000 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(flats, formula, message):
    with pytest.raises(ValueError, match=message):
        derive(flats, formula)


def test_prep_makes_columns_first_and_never_from_the_target(shell, root):
    houses = root / "examples/houses.csv"
    flags = "--derive", "third = round(area / 3, 1)", "--keep", "third", "--drop", "area"
    shell.run("prep", houses, "--target", "price", *flags)
    names = set(shell.table("prepared/prepared.csv"))
    assert names & {"third", "area"} == {"third"}
    assert "is the target" in shell.refusal("prep", houses, "--target", "price", "--derive", "y = price / area")


@pytest.mark.parametrize("formula", ["hour(t)", "extract(hour from t)", "date_part('hours', t)"])
def test_a_part_of_a_time_with_a_zone_is_local(formula):
    frame = pd.DataFrame({"t": [f"2024-01-0{1 + hour % 9}T{hour:02}:00:00+08:00" for hour in range(24)]})
    made = tamis.Recipe([{"name": "derive", "formulas": [f"h = {formula}"]}], types={"t": "date"}).fit_transform(frame)
    assert made["h"].tolist() == list(range(24))
