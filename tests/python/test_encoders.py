"""The encoders and the imputer at their edges, against scikit-learn."""

import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy import nan
from numpy.testing import assert_array_equal
from sklearn import preprocessing

import tamis


def column(*values):
    return np.array(values, dtype=object)[:, None]


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize("letters", ["aaaabc", "aabcc", "abbcc", "abc", "kkkk", "aab", "abbbccddde"])
@pytest.mark.parametrize("drop", [None, "first", "if_binary"])
@pytest.mark.parametrize("given", [False, True])
def test_rare_and_dropped_levels_are_scikit_learns(letters, drop, given):
    X, new = column(*letters), column(*letters, "z")
    for least, most, unknown in itertools.product([None, 2, 0.4], [None, 2, 3], ["ignore", "infrequent_if_exist"]):
        options = {"min_frequency": least, "max_categories": most, "handle_unknown": unknown, "drop": drop}
        options |= {"categories": [["y", *sorted(set(letters), reverse=True)]] if given else "auto"}
        ours, theirs = (each.OneHotEncoder(**options, sparse_output=False).fit(X) for each in (tamis, preprocessing))
        assert_array_equal(ours.transform(new), theirs.transform(new), err_msg=str(options))


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame])
def test_a_constant_column_leaves_no_output_and_keeps_its_level(convert):
    X = convert({"k": ["k", "k", "k"], "c": ["a", "b", "c"]})
    encoder = pickle.loads(pickle.dumps(tamis.OneHotEncoder(drop="first", handle_unknown="error").fit(X)))
    assert encoder.get_feature_names_out().tolist() == ["c_b", "c_c"]
    assert [levels.tolist() for levels in encoder.categories_] == [["k"], ["a", "b", "c"]]
    assert_array_equal(encoder.transform(X), [[0, 0], [1, 0], [0, 1]])
    assert encoder.inverse_transform(encoder.transform(X)).equals(X)
    with pytest.raises(ValueError, match="unknown categories in k"):
        encoder.transform(convert({"k": ["new"], "c": ["a"]}))


def test_a_training_level_outside_the_given_ones_is_an_error_if_asked():
    with pytest.raises(ValueError, match="unknown categories"):
        tamis.OneHotEncoder(categories=[["a"]], handle_unknown="error").fit(column("a", "b"))


@pytest.mark.parametrize("gap", [nan, None])
def test_given_levels_may_include_a_gap(gap):
    X, given = column("b", gap, " a"), [[" a", "b", gap]]
    assert_array_equal(tamis.OneHotEncoder(categories=given).fit_transform(X), np.eye(3)[[1, 2, 0]])
    encoder = tamis.OrdinalEncoder(categories=given)
    assert_array_equal(encoder.fit_transform(X), [[1], [nan], [0]])
    assert encoder.categories_[0].tolist() == ["a", "b"]


@pytest.mark.parametrize("word", ["None", "?", "NA", "unknown", "-", "无"])
def test_a_word_that_can_spell_a_gap_is_an_unseen_level(word):
    X = column("a", "b")
    encoder = tamis.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(X)
    assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(column("b", word, nan)), [[1], [-1], [nan]])
    with pytest.raises(ValueError, match="unknown categories"):
        tamis.OrdinalEncoder().fit(X).transform(column(word))
    X, y = column(*["a", "missing"] * 5), np.array([0.5, 2.5] * 5)
    assert_array_equal(tamis.OneHotEncoder().fit(X).transform(column(word)), [[0, 0]])
    assert_array_equal(pickle.loads(pickle.dumps(tamis.TargetEncoder().fit(X, y))).transform(column(word)), [[1.5]])


def test_na_stands_in_for_a_blank_cell_that_training_had():
    X, new = column("a", nan), column("NA", "None")
    assert_array_equal(tamis.OneHotEncoder().fit(X).transform(new), [[0, 1], [0, 0]])
    encoder = tamis.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(X)
    assert_array_equal(encoder.transform(new), [[nan], [-1]])


def test_an_unknown_value_is_honoured_or_refused():
    with pytest.raises(ValueError, match="needs handle_unknown"):
        tamis.OrdinalEncoder(unknown_value=-1).fit(column("a", "b"))
    with pytest.raises(ValueError, match="code of a level"):
        tamis.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=1).fit(column("a", "b"))


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(["category", object, float], 2)))
def test_a_fraction_is_one_level_in_any_type_of_column(first, second):
    X = pd.DataFrame({"c": [0.125, 1.5, 2.0]})
    for categories in ("auto", [[0.125, 1.5, 2]]):
        encoder = tamis.OneHotEncoder(categories=categories).fit(X.astype(first))
        assert_array_equal(encoder.transform(X.astype(second)), np.eye(3))
    model = tamis.DecisionTreeRegressor(categorical_features=["c"]).fit(X.astype(first), [7, 1, 2])
    assert model.predict(X.astype(second)).tolist() == [7, 1, 2]


@pytest.mark.parametrize(
    ("options", "dtype", "filled"),
    [
        ({"strategy": "constant"}, object, "missing_value"),
        ({"strategy": "constant"}, float, 0),
        ({"strategy": "constant", "fill_value": "gone"}, object, "gone"),
        ({"strategy": "constant", "fill_value": "gone"}, float, "gone"),
        ({"strategy": "most_frequent"}, "str", "0"),
    ],
)
def test_an_empty_column_is_filled(options, dtype, filled):
    X = pd.DataFrame({"a": ["x", nan], "b": pd.Series([nan, nan], dtype=dtype)})
    imputer = tamis.SimpleImputer(**options).fit(X)
    assert imputer.transform(X)["b"].tolist() == [filled, filled]
    if isinstance(filled, str):
        assert imputer.transform(X.assign(b=["word", None]))["b"].tolist() == ["word", filled]


def test_the_imputer_erases_no_word():
    imputer = tamis.SimpleImputer(strategy="most_frequent").fit(pd.DataFrame({"a": [1.0, 2, 2]}))
    with pytest.raises(ValueError, match='must hold numbers, not "word"'):
        imputer.transform(pd.DataFrame({"a": ["word"]}))


def test_a_fill_value_is_honoured_or_refused():
    filled = tamis.SimpleImputer(strategy="constant", fill_value=False).fit_transform(column(True, nan))
    assert filled.tolist() == [[True], [False]]
    with pytest.raises(ValueError, match="blank"):
        tamis.SimpleImputer(strategy="constant", fill_value="").fit(column("a", nan))
