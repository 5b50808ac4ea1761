"""Commands on a CSV file, from the start of the process to its end."""

import json
import pickle
import re
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
from numpy.testing import assert_allclose

from harness import Race, command, peak_of, race, scratch, script, timed, workload
from tables import friedman, mixed, sales

READ = "import sys, polars as pl; raw = pl.read_csv(sys.argv[1], try_parse_dates=True)\n"
# The steps that a user of scikit-learn would write for `mixed`.
STEPS = """
from sklearn import compose, impute, pipeline, preprocessing
numbers = pipeline.make_pipeline(impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler())
levels = preprocessing.OneHotEncoder(sparse_output=False)
steps = compose.ColumnTransformer([("levels", levels, ["district", "heating", "agent"])], remainder=numbers)
"""
PREP = f"""{READ}{STEPS}
from sklearn import ensemble, inspection
X, y, held = steps.fit_transform(raw.drop("y")), raw["y"], len(raw) // 4
forest = ensemble.RandomForestRegressor(max_features=1 / 3, min_samples_leaf=5, n_jobs=2).fit(X[held:], y[held:])
importance = inspection.permutation_importance(forest, X[:held], y[:held]).importances_mean
pl.DataFrame(X[:, importance > 0.001]).write_csv(sys.argv[2])
"""


def hand_written_steps() -> Any:
    names: dict[str, Any] = {}
    exec(STEPS, names)
    return names["steps"]


def csv_of(frame: pd.DataFrame) -> Path:
    pl.from_pandas(frame).write_csv(scratch("in.csv"))
    return scratch("in.csv")


def curves(rows: int) -> pd.DataFrame:
    X, y = friedman(rows, 20)
    return pd.DataFrame(X).add_prefix("x").assign(y=y).round(5)


def names_the_answer(ours: str, theirs: str) -> None:
    """The peer prints names of columns, or a number."""
    assert theirs.split()
    assert set(theirs.split()) <= set(re.findall(r"[\w.]+", ours))


@workload("Command", small=1000, large=20_000)
def prep(rows: int) -> Race:
    """The whole main job on 33 columns, beside one forest and its permutation importance."""

    def finds_the_signal(*_: object) -> None:
        report = json.loads(scratch("out/report.json").read_text())
        kept = {column["name"] for column in report["columns"] if column["kept"]}
        assert kept >= {"x0", "x1", "x3", "x4", "district"}
        assert len(kept) < 12

    path = csv_of(mixed(rows))
    peers = {"scikit-learn": script(PREP, path, scratch("peer.csv"))}
    return race(command("prep", path, "--target", "y", "-o", scratch("out")), peers, finds_the_signal)


def prep_alone(frame: pd.DataFrame) -> Race:
    path = csv_of(frame)
    seconds, peak = timed(lambda: peak_of("tamis", "prep", path, "--target", "y", "-o", scratch("out")))
    return Race(seconds, {}, [f"peak {peak:.0f} MB, for a table of {frame.size / 2**17:.1f} MB as doubles"])


@workload("Command", large=2_000_000)
def prep_tall(rows: int) -> Race:
    """The main job on 17 columns, of which one has 100,000 levels."""
    shops = np.char.add("shop", np.random.default_rng(0).integers(0, 100_000, rows).astype(str))
    return prep_alone(mixed(rows, 12).round(4).assign(shop=shops))


@workload("Command", large=2000)
def prep_wide(rows: int) -> Race:
    """The main job on 5,000 columns."""
    return prep_alone(mixed(rows, 4996).round(4))


@workload("Command", large=20_000)
def prep_classes(rows: int) -> Race:
    """The main job on 17 columns, of which one has 1,000 levels, and a target of 100 classes."""
    frame, shops = mixed(rows, 12).round(4), np.random.default_rng(0).integers(0, 1000, rows)
    classes = pd.qcut(frame["y"] + shops % 10, 100, labels=False)
    return prep_alone(frame.assign(shop=np.char.add("shop", shops.astype(str)), y="class" + classes.astype(str)))


@workload("Command", small=100, large=500_000)
def apply(rows: int) -> Race:
    """Filling, encoding and scaling 33 columns of new rows."""
    frame, ours, theirs = mixed(rows + 2000).round(4), scratch("ours.parquet"), scratch("peer.parquet")
    command("prep", csv_of(frame[:2000]), "--target", "y", "--select", "none", "-o", scratch("out"))()
    scratch("steps").write_bytes(pickle.dumps(hand_written_steps().fit(frame[:2000].drop(columns="y"))))
    path = csv_of(frame[2000:].drop(columns="y"))
    code = READ + "import pickle; steps = pickle.load(open(sys.argv[2], 'rb'))\n"
    code += "pl.DataFrame(steps.transform(raw)).write_parquet(sys.argv[3])"
    return race(
        command("apply", scratch("out/recipe.json"), path, "-o", ours),
        {"Polars and scikit-learn": script(code, path, scratch("steps"), theirs)},
        lambda *_: assert_allclose(pl.read_parquet(ours)["x29"], pl.read_parquet(theirs)[:, -1], atol=1e-9),
    )


@workload("Command", small=1000, large=1_000_000)
def profile(rows: int) -> Race:
    """Kinds, quartiles and distinct values of 14 columns."""
    path = csv_of(sales(rows))
    code = READ + "raw.describe(); raw.select(pl.all().n_unique()); print(*raw.columns)"
    return race(command("profile", path), {"Polars": script(code, path)}, names_the_answer)


@workload("Command", small=1000, large=1_000_000)
def entropy(rows: int) -> Race:
    """The entropy of one column of 14."""
    path = csv_of(sales(rows))
    code = "import sys, polars as pl; counts = pl.scan_csv(sys.argv[1]).group_by('district').len().collect()\n"
    code += "print(counts['len'].entropy(2))"
    return race(
        command("entropy", path, "district", "--json"),
        {"Polars": script(code, path)},
        lambda ours, theirs: assert_allclose(json.loads(ours)["entropy"], float(theirs)),
    )


@workload("Command", small=1000, large=50_000)
def rank(rows: int) -> Race:
    """20 columns by mutual information."""
    path = csv_of(curves(rows))
    code = READ + "from sklearn.feature_selection import mutual_info_regression as scores\n"
    code += "print(raw.columns[scores(raw.drop('y'), raw['y'], n_jobs=2).argmax()])"
    peers = {"scikit-learn": script(code, path)}
    return race(command("rank", path, "--target", "y", "--method", "mi"), peers, names_the_answer)


@workload("Command", small=1000, large=50_000)
def select(rows: int) -> Race:
    """Forward search for 4 of 20 columns; Tamis also scores its choice."""
    path = csv_of(curves(rows))
    code = READ + "from sklearn import feature_selection as search, linear_model\n"
    code += "found = search.SequentialFeatureSelector(linear_model.LinearRegression(), n_features_to_select=4)\n"
    code += "print(*found.fit(raw.drop('y'), raw['y']).get_feature_names_out())"
    ours = command("select", path, "--target", "y", "--method", "forward", "--count", 4)
    return race(ours, {"scikit-learn": script(code, path)}, names_the_answer)


@workload("Command", small=1000, large=300_000)
def tree(rows: int) -> Race:
    """A tree of depth 5 on 20 columns."""
    path = csv_of(curves(rows))
    code = READ + "from sklearn.tree import DecisionTreeRegressor as Tree\n"
    code += "print(raw.columns[Tree(max_depth=5).fit(raw.drop('y'), raw['y']).tree_.feature[0]])"
    return race(command("tree", path, "--target", "y"), {"scikit-learn": script(code, path)}, names_the_answer)


@workload("Command", small=100, large=20_000)
def explain(rows: int) -> Race:
    """SHAP values of a saved model of 100 boosted trees."""
    frame, model = curves(5000), scratch("model.txt")
    lightgbm.LGBMRegressor(verbose=-1).fit(frame.drop(columns="y"), frame["y"]).booster_.save_model(model)
    path, ours, theirs = csv_of(curves(rows).drop(columns="y")), scratch("ours.parquet"), scratch("peer.parquet")
    code = READ + "import lightgbm; model = lightgbm.Booster(model_file=sys.argv[2])\n"
    code += "pl.DataFrame(model.predict(raw.to_numpy(), pred_contrib=True)).write_parquet(sys.argv[3])"
    return race(
        command("explain", path, "--model", model, "-o", ours),
        {"LightGBM": script(code, path, model, theirs)},
        lambda *_: assert_allclose(pl.read_parquet(ours)["x3"], pl.read_parquet(theirs)[:, 3], atol=1e-9),
    )


@workload("Command", large=50_000)
def explain_target(rows: int) -> Race:
    """Growing a forest on 17 columns, and explaining each row."""
    path = csv_of(mixed(rows, 13).round(4))
    return Race(timed(command("explain", path, "--target", "y", "-o", scratch("ours.parquet")))[0], {})
