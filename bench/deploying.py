"""Exports on their engines, and comparisons."""

import duckdb
import numpy as np
import onnxruntime
import pandas as pd
import skl2onnx
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tamis
from harness import Race, race, workload
from tables import CATEGORIES, mixed

PLAN = [tamis.SimpleImputer(strategy="median"), tamis.StandardScaler(), tamis.OneHotEncoder()]


@workload(small=1000, large=500_000)
def sql(rows: int) -> Race:
    """The export of filling, scaling and one-hot on 33 columns, in DuckDB. The peer is that query written by hand."""
    # Like the recipe, it takes NaN for a gap, and overlooks case and outer spaces.
    frame = mixed(rows).drop(columns="y")
    numbers, database = frame.drop(columns=list(CATEGORIES)), duckdb.connect(config={"threads": 2})
    filled = numbers.fillna(numbers.median())
    parts = [
        f"(coalesce(nullif({j}, 'NaN'), {numbers[j].median():.17e}) - {filled[j].mean():.17e})"
        f" / {filled[j].std(ddof=0):.17e}"
        for j in numbers
    ]
    parts += [f"(lower(trim({j})) = '{level}')::DOUBLE" for j in CATEGORIES for level in sorted(set(frame[j]))]
    database.register("given", frame).execute("CREATE TABLE t AS FROM given")
    query = tamis.Recipe(PLAN).fit(frame).to_sql("t")
    return race(
        lambda: database.sql(query).to_arrow_table(),
        {"by hand": lambda: database.sql(f"SELECT {', '.join(parts)} FROM t").to_arrow_table()},
        lambda ours, theirs: assert_allclose(ours[0], theirs[0], atol=1e-9),
    )


@workload(small=1, large=100_000)
def onnx_graph(rows: int) -> Race:
    """Filling, scaling and one-hot on 33 columns, in ONNX Runtime. The peer's graph is in single precision."""
    frame = mixed(max(rows, 2000)).drop(columns="y")
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    steps = make_column_transformer(
        (numbers, [name for name in frame if name not in CATEGORIES]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(CATEGORIES)),
    ).fit(frame)
    types = [(name, (StringTensorType if name in CATEGORIES else FloatTensorType)([None, 1])) for name in frame]
    models = tamis.Recipe(PLAN).fit(frame).to_onnx(), skl2onnx.convert_sklearn(steps, initial_types=types)
    ours, peer = (onnxruntime.InferenceSession(model.SerializeToString()) for model in models)
    feed = {name: frame[[name]][:rows].to_numpy(object if name in CATEGORIES else float) for name in frame}
    singles = {name: own if name in CATEGORIES else own.astype(np.float32) for name, own in feed.items()}
    return race(
        lambda: ours.run(None, feed)[0],
        {"skl2onnx": lambda: peer.run(None, singles)[0]},
        lambda ours, theirs: assert_allclose(ours[:, 0], theirs[:, 0], atol=1e-5),
    )


def compare_by_hand(before: pd.DataFrame, after: pd.DataFrame) -> float:
    """The PSI of each column, and a model on as many rows as Tamis gives its own. It shuffles no column."""
    for name in before:
        if name in CATEGORIES:
            counts = pd.concat([own[name].value_counts() for own in (before, after)], axis=1).fillna(0).to_numpy().T
        else:
            edges = [-np.inf, *np.nanquantile(before[name][:20_000], np.arange(1, 10) / 10), np.inf]
            counts = np.array([np.histogram(own[name], edges)[0] for own in (before, after)])
        shares = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
        assert ((shares[1] - shares[0]) * np.log(shares[1] / shares[0])).sum() >= 0
    both = pd.concat([before[:20_000], after[:20_000]]).astype(dict.fromkeys(CATEGORIES, "category"))
    is_later, is_held = np.arange(len(both)) >= len(both) // 2, np.arange(len(both)) % 3 == 0
    model = LGBMClassifier(n_estimators=50, n_jobs=2, verbose=-1).fit(both[~is_held], is_later[~is_held])
    return roc_auc_score(is_later[is_held], model.predict_proba(both[is_held])[:, 1])


@workload(small=1000, large=1_000_000)
def compare(rows: int) -> Race:
    """Two tables of 33 columns: each column's PSI, and a model that tells them apart."""
    frame = mixed(2 * rows).drop(columns="y")
    before, after = frame[:rows], frame[rows:].assign(**{frame.columns[0]: frame.iloc[rows:, 0] * 1.5})
    return race(
        lambda: tamis.compare(before, after).auc,
        {"pandas and LightGBM": lambda: compare_by_hand(before, after)},
        lambda ours, theirs: assert_allclose(ours, theirs, atol=0.06),
    )
