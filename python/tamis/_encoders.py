"""Categories and dates as numbers, and numbers in bins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target

from tamis import _core
from tamis._conventions import CoreErrors, RandomState
from tamis._estimator import count, number
from tamis._features import spelt, to_level_column
from tamis._fitting import PlanStep
from tamis._settings import Settings
from tamis._step import Entry, Step, per_column
from tamis._tables import Collected, Table
from tamis._validation import check_fitted

__all__ = ["DateEncoder", "KBinsDiscretizer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"]


def _given_level(level: Any) -> str:
    """A level of `categories`, as the core reads a cell that holds it."""
    is_gap = level is None or (not isinstance(level, str) and str(level) in ("nan", "<NA>", "NaT"))
    return "" if is_gap else spelt(level).strip()


def _typed(levels: list[str], table: Table, position: int) -> NDArray[Any]:
    """The core's levels as the values that they came from."""
    if table.kind(position) == "number":
        is_whole = all(level.lstrip("-").isdigit() for level in levels)
        return np.array([int(level) if is_whole else float(level or "nan") for level in levels])
    truths = {"true": True, "false": False} if {"true", "false", ""}.issuperset(levels) else {}
    spelt_otherwise = {**truths, "": np.nan}
    return np.array(list(map(spelt_otherwise.get, levels, levels)), dtype=object)


class _Encoder(Step):
    """Takes every column for a category."""

    def _kinds(self) -> tuple[str, ...]:
        return ("category",)

    def _kind_of(self, table: Table, position: int) -> str:
        return "category"

    def _columns(self, table: Table) -> object:
        if not table.names and table.column(0).dtype != object:
            return super()._columns(table)
        return [to_level_column(table.column(j)) for j in range(table.width)]

    def _order_of(self, levels: Any) -> list[str]:
        return [_given_level(level) for level in levels]

    def _ordered(self, step: PlanStep, names: Sequence[str] | None) -> list[PlanStep]:
        if isinstance(self.categories, str):
            self._choice("categories", {"auto": None})
            return [step]
        pairs = per_column("categories", self.categories, names)
        return [{**step, "columns": column, "order": self._order_of(order)} for column, order in pairs]

    def _check(self, unseen: list[str]) -> None:
        if unseen and getattr(self, "handle_unknown", None) == "error":
            raise ValueError(f"Found unknown categories in {unseen[0]}")

    def _levels(self, entry: Entry) -> list[str]:
        return list(entry["levels"])

    def _adopt_levels(self, entries: list[Entry], table: Table) -> None:
        self.categories_ = [_typed(self._levels(entry), table, j) for j, entry in enumerate(entries)]
        self._entries = entries

    def _decode(self, X: Any, places: Sequence[NDArray[Any]]) -> Any:
        """A place of −1 gives None."""
        columns = [
            np.append(levels.astype(object), [None])[place]
            for levels, place in zip(self.categories_, places, strict=True)
        ]
        return self._as_input(X, np.column_stack(columns))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


class OneHotEncoder(_Encoder):
    """A 0/1 column for each level, and for blank cells if training had any.

    Parameters are scikit-learn's, but `sparse_output` is False and `handle_unknown` is "ignore" by default. An unseen
    level then gets zeros. With "infrequent_if_exist" it gets the column of the rare levels.

    Attributes
    ----------
    categories_ : list of ndarray
        In the order of the columns, after a dropped level and with the rare ones last.
    """

    _unsupported = ("dtype",)
    _kept: list[int] | None = None  # The recipe's outputs that stay, if it could not drop the others itself.

    def __init__(
        self,
        *,
        categories: Any = "auto",
        drop: str | None = None,
        sparse_output: bool = False,
        dtype: Any = np.float64,
        handle_unknown: str = "ignore",
        min_frequency: float | None = None,
        max_categories: int | None = None,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        step = {
            "name": "encode",
            "method": "onehot",
            "pool": "any",
            "pool_unseen": self._choice(
                "handle_unknown", {"ignore": False, "error": False, "infrequent_if_exist": True}
            ),
            "gap_words": "null",
            "min_share": 0,
            "drop": self._choice("drop", {None: "none", "if_binary": "binary", "first": "first"}),
        }
        step["max_levels"] = (
            2**31 if self.max_categories is None else count("max_categories", self.max_categories, least=2) - 1
        )
        if self.min_frequency is not None:
            least = number("min_frequency", self.min_frequency)
            step |= {"min_count": least, "min_share": 1} if least >= 1 else {"min_count": 2**53, "min_share": least}
        return self._ordered(step, names)

    def _plan_for(self, table: Table) -> list[PlanStep]:
        steps = super()._plan_for(table)
        return steps if self._kept is None else [{**step, "drop": "none"} for step in steps]

    def _fit(self, X: Any, y: Any) -> tuple[Table, _core.Prepared]:
        self._kept = None
        try:
            fitted = super()._fit(X, y)
        except ValueError:
            if self.drop != "first":
                raise
            # A recipe forgets a column that it makes nothing of, so it would not know that column's levels.
            self._kept = []
            fitted = super()._fit(X, y)
        if self.handle_unknown == "error" and not isinstance(self.categories, str):
            self.transform(X)
        return fitted

    def _adopt(self, table: Table) -> None:
        entries = self._saved_entries()
        if not all(entry.get("outputs") for entry in entries):
            raise ValueError("a column gives no output")
        if self._kept is not None:
            places = [place for entry in entries for place in range(len(entry["outputs"]))]
            self._kept = [j for j, place in enumerate(places) if place > 0]
            entries = [{"base": each["outputs"][0]["levels"], "outputs": each["outputs"][1:]} for each in entries]
        self._adopt_levels(entries, table)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learns from the rows of `X`, and transforms them."""
        return self.fit(X).transform(X) if self.sparse_output else super().fit_transform(X, y)

    def transform(self, X: Any) -> Any:
        """With `sparse_output` a CSR matrix, and otherwise the same kind of table as `X`."""
        if not self.sparse_output:
            return super().transform(X)
        check_fitted(self, "_recipe")
        table, cells = self._read(X, reset=False)
        with CoreErrors():
            parts, unseen, _ = self._recipe.transform_sparsely(self._names, self._columns(cells), table.rows)
        self._check(unseen)
        matrix = csc_matrix(parts, shape=(table.rows, len(self._outputs)))
        return (matrix if self._kept is None else matrix[:, self._kept]).tocsr()

    def _arrange(self, outputs: tuple[str, ...]) -> list[int] | None:
        return self._kept

    def _result(self, table: Table, collected: Collected) -> Any:
        if self._kept is None or table.never_changes:
            return super()._result(table, collected)
        return table.like(tuple(self.get_feature_names_out()), (collected[0][:, self._kept], []))

    def _levels(self, entry: Entry) -> list[str]:
        return [*entry.get("base", []), *(level for output in entry["outputs"] for level in output["levels"])]

    def inverse_transform(self, X: Any) -> Any:
        """The level of each row, or None if it was unseen or rare."""
        array, places, first = self._read_output(X), [], 0
        for entry in self._entries:
            outputs, base = entry["outputs"], len(entry.get("base", []))
            own = [-1 if "unseen" in each or len(each["levels"]) != 1 else base + j for j, each in enumerate(outputs)]
            block = np.column_stack([np.full(len(array), 1e-9), array[:, first : first + len(outputs)]])
            places.append(np.array([0 if base == 1 else -1, *own])[block.argmax(axis=1)])
            first += len(outputs)
        return self._decode(X, places)


class OrdinalEncoder(_Encoder):
    """Each level's place from 0, in the order of `categories` or of an ordered categorical, or else sorted.

    Blank cells stay gaps. Parameters are scikit-learn's. `unknown_value` must be a finite number.

    Attributes
    ----------
    categories_ : list of ndarray
    """

    _unsupported = ("dtype", "min_frequency", "max_categories")

    def __init__(
        self,
        *,
        categories: Any = "auto",
        dtype: Any = np.float64,
        handle_unknown: str = "error",
        unknown_value: float | None = None,
        min_frequency: None = None,
        max_categories: None = None,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        allows = self._choice("handle_unknown", {"error": False, "use_encoded_value": True})
        if not allows and self.unknown_value is not None:
            raise ValueError('unknown_value needs handle_unknown="use_encoded_value"')
        return self._ordered(
            {
                "name": "encode",
                "method": "ordinal",
                "gap_words": "null",
                "unseen": number("unknown_value", self.unknown_value) if allows else None,
            },
            names,
        )

    def _order_of(self, levels: Any) -> list[str]:
        order = super()._order_of(levels)
        return order[:-1] if order and not order[-1] else order  # A gap may stand last, and has no code.

    def _adopt(self, table: Table) -> None:
        self._adopt_levels(self._saved_entries(), table)
        if self.unknown_value in range(max(map(len, self.categories_))):
            raise ValueError(f"unknown_value={self.unknown_value} is the code of a level")

    def inverse_transform(self, X: Any) -> Any:
        """The level of each row, or None if it was unseen or blank."""
        columns = zip(self._read_output(X).T, self.categories_, strict=True)
        return self._decode(
            X, [np.where((codes >= 0) & (codes < len(levels)), codes, -1).astype(int) for codes, levels in columns]
        )


class TargetEncoder(_Encoder):
    """The mean of the target in each level, shrunk towards the overall mean.

    `fit_transform` gives each row the mean of four other folds, so that its own target cannot leak. A level with one
    row is treated as unseen, and gets the overall mean.

    Parameters
    ----------
    target_type : {"auto", "continuous", "binary", "multiclass"}
    smooth : "auto" or float
        The weight of the overall mean, in rows. "auto" is the variance within the level over that of the target.

    Attributes
    ----------
    categories_, encodings_ : list of ndarray
    target_mean_ : float or ndarray
    target_type_ : str
    """

    _unsupported = ("categories", "cv", "shuffle")

    def __init__(
        self,
        categories: str = "auto",
        target_type: str = "auto",
        smooth: float | str = "auto",
        cv: int = 5,
        shuffle: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())

    def _needs_target(self) -> bool:
        return True

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        smoothing = "each" if self.smooth == "auto" else self.smooth
        return [{"name": "encode", "method": "target", "gap_words": "null", "smoothing": smoothing}]

    def _configure(self, settings: Settings, y: Any) -> None:
        types = {name: name for name in ("continuous", "binary", "multiclass")}
        self.target_type_ = self._choice("target_type", {"auto": None, **types}) or type_of_target(
            y, input_name="y", raise_unknown=True
        )
        settings["task"] = "regression" if self.target_type_ == "continuous" else "classification"
        settings["seed"] = self.random_state

    def _adopt(self, table: Table) -> None:
        entries = self._saved_entries()
        self._adopt_levels(entries, table)
        self.encodings_ = [np.array(output["means"]) for entry in entries for output in entry["outputs"]]
        priors = [output["prior"] for output in entries[0]["outputs"]]
        self.target_mean_ = np.array(priors) if len(priors) > 1 else priors[0]


class DateEncoder(Step):
    """Turns each column of dates into elapsed time and calendar parts, and leaves the other columns.

    Parameters
    ----------
    parts : list of {"days", "year", "month", "day", "weekday", "hour"}
        "days" counts from 1970.
    """

    def __init__(self, parts: Sequence[str] = ("days", "month", "weekday", "hour")) -> None:
        self._store(locals())

    def _kinds(self) -> tuple[str, ...]:
        return ("date",)

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return [{"name": "dates", "parts": self.parts}]


class KBinsDiscretizer(Step):
    """Cuts numbers into bins. A value on an edge goes up, and a gap stays one, or gets zeros.

    Parameters
    ----------
    n_bins : int or list of int
    encode : {"onehot", "onehot-dense", "ordinal"}
        The first two are both dense.
    strategy : {"quantile", "uniform", "tree"}
        Quantiles are exact and linear, and a tied edge moves to the next distinct value. "tree" cuts where that tells
        most about `y`.

    Attributes
    ----------
    bin_edges_ : ndarray of ndarray
    n_bins_ : ndarray
    """

    _unsupported = ("quantile_method", "dtype", "subsample")

    def __init__(
        self,
        n_bins: int | Sequence[int] = 5,
        *,
        encode: str = "onehot",
        strategy: str = "quantile",
        quantile_method: str = "linear",
        dtype: None = None,
        subsample: None = None,
        random_state: RandomState = None,
    ) -> None:
        self._store(locals())

    def _needs_target(self) -> bool:
        return bool(self.strategy == "tree")

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        onehot = self._choice("encode", {"onehot": True, "onehot-dense": True, "ordinal": False})
        step = {
            "name": "bin",
            "method": self._choice("strategy", {name: name for name in ("quantile", "uniform", "tree")}),
            "onehot": onehot,
        }
        if np.ndim(self.n_bins) == 0:
            return [{**step, "bins": count("n_bins", self.n_bins, least=2)}]
        return [{**step, "columns": column, "bins": bins} for column, bins in per_column("n_bins", self.n_bins, names)]

    def _configure(self, settings: Settings, y: Any) -> None:
        settings["seed"] = self.random_state

    def _adopt(self, table: Table) -> None:
        entries = self._saved_entries()
        self.bin_edges_ = np.fromiter((np.array(entry["edges"], dtype=float) for entry in entries), dtype=object)
        self.n_bins_ = np.array([len(edges) - 1 for edges in self.bin_edges_])

    def inverse_transform(self, X: Any) -> Any:
        """The middle of each row's bin."""
        array = self._read_output(X)
        if self.encode != "ordinal":
            blocks = np.split(array, np.cumsum(self.n_bins_)[:-1], axis=1)
            array = np.column_stack([np.where(block.any(axis=1), block.argmax(axis=1), np.nan) for block in blocks])
        middles = [
            np.interp(bins + 0.5, np.arange(len(edges)), edges)
            for bins, edges in zip(array.T, self.bin_edges_, strict=True)
        ]
        return self._as_input(X, np.column_stack(middles))
