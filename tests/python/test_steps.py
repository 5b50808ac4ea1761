"""Each step as an estimator, against NumPy, pandas and scikit-learn."""

import datetime
import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from sklearn import compose, decomposition, impute, preprocessing, tree
from sklearn.utils import estimator_checks

import tamis

RNG = np.random.default_rng(0)
FULL = RNG.lognormal(size=(500, 5)) @ RNG.normal(size=(5, 5))
GAPPY = np.where(RNG.random(FULL.shape) < 0.1, nan, FULL)
WORDS = pd.DataFrame(
    {"c": RNG.choice(list("dbca"), 500, p=[0.5, 0.48, 0.01, 0.01]), "n": RNG.choice([10, 9, 100], 500)}
)


def through(step, *values):
    return step.fit_transform(np.array(values, dtype=float).reshape(-1, 1)).ravel().tolist()


@pytest.mark.parametrize(
    ("module", "name", "options", "X", "attributes"),
    [
        (preprocessing, "StandardScaler", {}, GAPPY, "mean_ scale_ var_"),
        (preprocessing, "StandardScaler", {"with_mean": False}, GAPPY, "scale_"),
        (preprocessing, "MinMaxScaler", {"feature_range": (-2, 5)}, GAPPY, "data_min_ data_max_ scale_ min_"),
        (preprocessing, "RobustScaler", {"quantile_range": (10, 80)}, GAPPY, "center_ scale_"),
        (impute, "SimpleImputer", {"add_indicator": True}, GAPPY, "statistics_"),
        (impute, "SimpleImputer", {"strategy": "median"}, GAPPY, "statistics_"),
        (impute, "SimpleImputer", {"strategy": "most_frequent"}, GAPPY.round(), "statistics_"),
        (impute, "SimpleImputer", {"strategy": "constant", "fill_value": 7, "missing_values": 0}, FULL.round(), ""),
        (decomposition, "PCA", {}, FULL, "components_ explained_variance_ singular_values_ mean_"),
        (decomposition, "PCA", {"n_components": 0.9, "whiten": True}, FULL, "components_ explained_variance_ratio_"),
        (decomposition, "PCA", {"n_components": 3}, RNG.normal(size=(20, 300)), "components_ explained_variance_"),
        (preprocessing, "KBinsDiscretizer", {"encode": "onehot-dense", "quantile_method": "linear"}, FULL, "n_bins_"),
        (
            preprocessing,
            "KBinsDiscretizer",
            {"n_bins": [2, 3, 4, 5, 6], "encode": "ordinal", "strategy": "uniform"},
            FULL,
            "n_bins_",
        ),
    ],
)
def test_agrees_with_scikit_learn(module, name, options, X, attributes):
    ours, theirs = (getattr(each, name)(**options).fit(X[: len(X) * 3 // 4]) for each in (tamis, module))
    result = ours.transform(X)
    assert_allclose(result, theirs.transform(X), rtol=1e-8, atol=1e-9)
    for attribute in attributes.split():
        assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), rtol=1e-8, atol=1e-12)
    if module is not impute:
        assert_allclose(ours.inverse_transform(result), theirs.inverse_transform(result), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("OneHotEncoder", {"sparse_output": False}),
        ("OneHotEncoder", {"sparse_output": False, "drop": "first"}),
        ("OneHotEncoder", {"sparse_output": False, "min_frequency": 20}),
        ("OneHotEncoder", {"sparse_output": False, "categories": [list("dcbaz"), [9, 10, 100, 1000]]}),
        ("OrdinalEncoder", {}),
        ("OrdinalEncoder", {"categories": [list("cadb"), [9, 10, 100]]}),
    ],
)
def test_encoders_agree_with_scikit_learn(name, options):
    ours, theirs = (getattr(each, name)(**options).fit(WORDS) for each in (tamis, preprocessing))
    assert_array_equal(ours.transform(WORDS), theirs.transform(WORDS))
    if "min_frequency" not in options:
        assert [levels.tolist() for levels in ours.categories_] == [levels.tolist() for levels in theirs.categories_]
        assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
        assert ours.inverse_transform(ours.transform(WORDS)).equals(WORDS)


@pytest.mark.parametrize("smooth", [7.0, "auto"])
def test_target_means_agree_with_scikit_learn(smooth):
    for y in (FULL[:, 0], np.digitize(FULL[:, 0], [-1, 1])):
        ours, theirs = (each.TargetEncoder(smooth=smooth).fit(WORDS, y) for each in (tamis, preprocessing))
        assert_allclose(ours.transform(WORDS), theirs.transform(WORDS))


def test_unseen_levels():
    new = pd.DataFrame({"c": ["z", None], "n": 9})
    with pytest.raises(ValueError, match=r'unknown categories in c: 1 cell has a level .*"z"'):
        tamis.OrdinalEncoder().fit(WORDS).transform(new)
    encoder = tamis.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-5).fit(WORDS)
    assert_array_equal(encoder.transform(new)["c"], [-5, nan])
    with pytest.raises(ValueError, match='"d", which is not in the order'):
        tamis.OrdinalEncoder(categories=[list("abc")]).fit(WORDS[["c"]])


@pytest.mark.parametrize("rows", [1, 2, 5, 6, 7, 8, 70_001])
def test_quartiles_by_halves(rows):
    values = np.sort(RNG.normal(size=rows))
    low, high = (np.median(half) for half in (values[: max(1, rows // 2)], values[-max(1, rows // 2) :]))
    clipper = tamis.OutlierClipper(0.5, "halves").fit(RNG.permutation(values).reshape(-1, 1))
    expected = [low - (high - low) / 2, high + (high - low) / 2] if rows > 1 else [-np.inf, np.inf]
    assert_allclose([clipper.lower_[0], clipper.upper_[0]], expected)


def test_outliers_are_those_strictly_outside():
    values = (-1, 1, 2, 3, 7)
    assert through(tamis.OutlierClipper(1), *values) == [-1, 1, 2, 3, 5]
    assert_array_equal(through(tamis.OutlierClipper(1, method="blank"), *values), [-1, 1, 2, 3, nan])
    assert through(tamis.OutlierClipper(1, method="flag"), *values)[1::2] == [0, 0, 0, 0, 1]
    with pytest.raises(ValueError, match="cannot drop rows"):
        through(tamis.OutlierClipper(method="drop"), *values)


@pytest.mark.parametrize(
    ("largest", "power"), [(1000, 1e4), (999.9, 1e3), (0.05, 0.1), (0.1, 1), (1e-300, 1e-299), (0, 1)]
)
def test_decimal_scaling(largest, power):
    assert through(tamis.DecimalScaler(), -largest, 0) == [-largest / power, 0]


def test_scaling_at_the_ends_of_the_doubles():
    assert through(tamis.MinMaxScaler((2, 4)), -1.7e308, 0, 1.7e308) == [2, 3, 4]
    assert through(tamis.MinMaxScaler((2, 4)), 5, 5) == [2, 2]
    assert through(tamis.DecimalScaler(), 1.7e308) == pytest.approx([0.17])


def test_log_scaling_and_its_domain():
    scaler = tamis.LogScaler(2).fit(pd.DataFrame({"rent": [0.0]}))
    frame = pd.DataFrame({"rent": [-1.5, nan, 9]})
    assert_allclose(scaler.transform(frame), np.log(frame + 2))
    assert_allclose(scaler.inverse_transform(scaler.transform(frame)), frame)
    with pytest.raises(ValueError, match='"rent" has -2 on row 3'):
        scaler.transform(frame.replace(9, -2))


@pytest.mark.parametrize("strategy", ["mean", "median"])
def test_filling_by_group(strategy):
    frame = pd.DataFrame({"g": RNG.choice(list("abc"), 100_000), "v": RNG.choice([nan, *FULL[:, 0]], 100_000)})
    imputer = tamis.SimpleImputer(strategy=strategy, group="g").fit(frame)
    pd.testing.assert_frame_equal(
        imputer.transform(frame), frame.assign(v=frame["v"].fillna(frame.groupby("g")["v"].transform(strategy)))
    )
    assert imputer.transform(pd.DataFrame({"g": ["new"], "v": nan}))["v"].item() == pytest.approx(
        frame["v"].agg(strategy)
    )


def test_text_is_filled_and_other_columns_are_left():
    frame = pl.DataFrame(
        {"zip": ["007", "007", None, "1"], "n": [1, None, 1, 2], "day": [datetime.date(2024, 1, 5)] * 4}
    )
    assert (
        tamis.SimpleImputer(strategy="most_frequent")
        .fit_transform(frame)
        .equals(frame.with_columns(zip=pl.col("zip").fill_null("007"), n=pl.col("n").fill_null(1.0)))
    )
    assert tamis.SimpleImputer(strategy="constant").fit_transform(frame).row(2)[0] == "missing_value"


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("previous", lambda series: series.ffill()),
        ("next", lambda series: series.bfill()),
        ("linear", lambda series: series.interpolate("time", limit_area="inside")),
        ("nearest", lambda series: series.interpolate("nearest").ffill().bfill()),
    ],
)
def test_neighbours_agree_with_pandas_on_unsorted_groups(method, expected):
    time = pd.to_datetime(RNG.choice(10**9, 500, replace=False), unit="s", utc=True)
    frame = pd.DataFrame({"t": time, "v": np.where(RNG.random(500) < 0.5, nan, FULL[:, 0]), "g": WORDS["n"]})
    filled = frame.set_index("t").sort_index().groupby("g")["v"].transform(expected)[time]
    pd.testing.assert_frame_equal(
        tamis.Interpolator("t", method, group="g").fit_transform(frame), frame.assign(v=filled.to_numpy())
    )


@pytest.mark.parametrize("longest", [1, "2h", "120 minutes", datetime.timedelta(hours=3), np.timedelta64(2, "h")])
def test_a_long_run_of_gaps_is_left_whole(longest):
    frame = pd.DataFrame({"t": [f"2024-01-05 {hour}:00" for hour in (0, 1, 2, 3, 4, 6)], "v": [0, nan, 4, nan, nan, 9]})
    assert_array_equal(tamis.Interpolator("t", max_gap=longest).fit_transform(frame)["v"], [0, 2, 4, nan, nan, 9])


def test_whole_number_times_are_subtracted_exactly():
    frame = pd.DataFrame({"t": 2**62 + np.array([0, 1, 4]), "v": [0, nan, 8]})
    assert tamis.Interpolator("t").fit_transform(frame)["v"].tolist() == [0, 2, 8]


@pytest.mark.parametrize("bins", [3, 7, 22, 49])
def test_equal_widths_follow_their_formula(bins):
    values = np.arange(-20.0, 30.5, 0.5)
    expected = np.minimum(np.floor(bins * (values + 20) / 50), bins - 1)
    assert through(tamis.KBinsDiscretizer(bins, encode="ordinal", strategy="uniform"), *values) == expected.tolist()


def test_tied_edges_move_to_the_next_values():
    assert through(tamis.KBinsDiscretizer(4, encode="ordinal"), *[0] * 20, 1, 2, 3, 4)[-5:] == [0, 1, 2, 3, 3]
    assert through(tamis.KBinsDiscretizer(4, encode="ordinal"), 1, *[5] * 20, 9)[::7] == [0, 1, 1, 2]


def test_bins_by_a_tree_are_scikit_learns_best_first_cuts():
    x = FULL[:, :1].astype(np.float32)
    model = tree.DecisionTreeRegressor(max_leaf_nodes=5, min_samples_leaf=25).fit(x, FULL[:, 1]).tree_
    edges = tamis.KBinsDiscretizer(5, strategy="tree").fit(x, FULL[:, 1]).bin_edges_[0]
    assert_allclose(edges[1:-1], np.sort(model.threshold[model.feature == 0]))


def test_clusters_are_those_of_complete_linkage():
    X = RNG.normal(size=(400, 3)) @ RNG.normal(size=(3, 25)) * RNG.lognormal(size=25)
    labels = hierarchy.fcluster(
        hierarchy.complete(1 - np.abs(np.corrcoef(X.T))[np.triu_indices(25, 1)]), 0.2, "distance"
    )
    merger = tamis.ClusterMerger(0.8).fit(X)
    groups = sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))
    assert merger.clusters_ == [[f"x{j}" for j in group] for group in groups if len(group) > 1]
    last = preprocessing.scale(X[:, [int(name[1:]) for name in merger.clusters_[-1]]])
    assert_allclose(merger.transform(X)[:, -1], (last * np.sign(last[:, 0] @ last)).mean(axis=1))


def test_dropping_and_dates():
    frame = pd.DataFrame({"a": [1, nan, nan, 4], "b": [1, 2, nan, 4], "t": pd.date_range("2024-01-30", periods=4)})
    assert list(tamis.Dropper("gappy_columns", max_gaps=0.25).fit_transform(frame)) == ["b", "t"]
    assert tamis.DateEncoder(["day"]).fit_transform(frame)["t_day"].tolist() == [30, 31, 1, 2]


def test_works_in_a_column_transformer():
    frame = WORDS.assign(x=GAPPY[:, 0])
    steps = compose.make_column_transformer((tamis.OneHotEncoder(), ["c"]), (tamis.StandardScaler(), ["x"]))
    result = pickle.loads(pickle.dumps(steps.set_output(transform="polars").fit(frame))).transform(frame)
    assert result.columns[-2:] == ["onehotencoder__c_d", "standardscaler__x"]


STEPS = [
    *(
        step()
        for name in tamis.__all__
        if isinstance(step := getattr(tamis, name), type)
        and issubclass(step, tamis._step.Step)
        and name not in ("LogScaler", "DateEncoder")
        and all(each.default is not each.empty for each in inspect.signature(step).parameters.values())
    ),
    tamis.LogScaler(1000),
    tamis.KBinsDiscretizer(strategy="tree"),
]


@estimator_checks.parametrize_with_checks(STEPS)
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("step", STEPS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
    ],
)
def test_names_and_containers_follow_the_contract(step, check):
    getattr(estimator_checks, check)(type(step).__name__, step)


def test_columns_keep_their_types_where_nothing_is_done():
    frame = pd.DataFrame(
        {
            "id": [2**60 + 1, 2**60 + 2, 5],
            "lift": [True, None, True],
            "t": pd.date_range("2020", periods=3, tz="Asia/Tokyo"),
        }
    )
    pd.testing.assert_frame_equal(tamis.Dropper("gappy_columns").fit_transform(frame), frame[["id", "t"]])
    for step in (tamis.SimpleImputer(strategy="most_frequent"), tamis.Interpolator(method="previous")):
        pd.testing.assert_frame_equal(step.fit_transform(frame), frame.assign(lift=True))


def test_a_masked_cell_is_a_gap():
    assert tamis.SimpleImputer().fit_transform(np.ma.masked_equal([[1], [99], [3]], 99))[1] == 2
