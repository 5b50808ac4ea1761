"""Categories as numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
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
from tamis._findings import warn_of_data
from tamis._fitting import PlanStep, match
from tamis._settings import Settings
from tamis._step import Entry, Step, per_column
from tamis._tables import Collected, Table
from tamis._validation import check_fitted

__all__ = ["OneHotEncoder", "OrdinalEncoder", "TargetEncoder"]

_UNSEEN = -(2.0**52)  # Stands for a gap, which a plan cannot name.


def _given_level(level: Any) -> str:
    """A level of `categories`, as the core reads a cell that holds it."""
    is_gap = level is None or (not isinstance(level, str) and str(level) in ("nan", "<NA>", "NaT"))
    return "" if is_gap else spelt(level).strip()


def _typed(levels: list[str], is_number: bool) -> NDArray[Any]:
    """The core's levels as the values that they came from."""
    if is_number:
        is_whole = all(levels) and "".join(levels).replace("-", "").isdigit()
        return np.array(list(map(int, levels)) if is_whole else [float(level or "nan") for level in levels])
    truths = {"true": True, "false": False} if {"true", "false", ""}.issuperset(levels) else {}
    spelt_otherwise = {**truths, "": np.nan}
    return np.array(list(map(spelt_otherwise.get, levels, levels)), dtype=object)


class _Encoder(Step):
    """Takes every column for a category."""

    _keeps_precision = False

    def _kinds(self) -> tuple[str, ...]:
        return ("category",)

    def _kinds_in(self, table: Table) -> tuple[str, ...]:
        return ("category",) * table.width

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

    def _adopt(self, table: Table) -> None:
        self._are_numbers = [table.kind(j) == "number" for j in range(table.width)]
        for name in ("_entries", "categories_"):
            self.__dict__.pop(name, None)

    @cached_property
    def _entries(self) -> list[Entry]:
        """With many levels, these take longer to make than the fit."""
        check_fitted(self, "_recipe")
        return self._saved_entries()

    @cached_property
    def categories_(self) -> list[NDArray[Any]]:
        return [_typed(self._levels(entry), own) for entry, own in zip(self._entries, self._are_numbers, strict=True)]

    def _dtype_for(self, X: Any) -> Any:
        return None if (dtype := np.dtype(getattr(self, "dtype", np.float64))) == np.float64 else dtype

    def _decoded(self, X: Any) -> Any:
        _, coded = self._inverted(X)
        columns = [
            np.append(_typed(levels, self._are_numbers[j]).astype(object), [None])[codes]
            for j, (codes, levels) in coded
        ]
        return self._as_input(X, np.column_stack(columns))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


class OneHotEncoder(_Encoder):
    """A 0/1 column for each level, and for blank cells if training had any.

    Parameters
    ----------
    categories : "auto", or a list of levels for each column
    drop : None, "first", "if_binary", or a level for each column
        The level that gets no column.
    sparse_output : bool
        Give a CSR matrix. Unlike scikit-learn's, the result is dense by default.
    handle_unknown : {"ignore", "error", "infrequent_if_exist", "warn"}
        By default an unseen level gets zeros. With the last two it gets the column of the rare levels.
    min_frequency : int, float or None
        Levels with fewer rows, or a smaller share of them, are pooled in a column such as `x0_other`.
    max_categories : int or None
        The most columns for each input, with that one.

    Attributes
    ----------
    categories_ : list of ndarray
        In the order of the columns, after a dropped level and with the rare ones last.
    infrequent_categories_ : list
        For each column its rare levels, or None.
    drop_idx_ : ndarray or None
        For each column the place of its dropped level in `categories_`, or None.

    Examples
    --------
    >>> rows = pd.DataFrame({"city": ["北京", "上海", "北京"]})
    >>> tamis.OneHotEncoder().fit_transform(rows).to_dict("list")
    {'city_上海': [0.0, 1.0, 0.0], 'city_北京': [1.0, 0.0, 1.0]}
    """

    _only_alone = ("dtype",)
    _kept: list[int] | None = None  # The recipe's outputs that stay, if it could not drop the others itself.

    def __init__(
        self,
        *,
        categories: Any = "auto",
        drop: Any = None,
        sparse_output: bool = False,
        dtype: Any = np.float64,
        handle_unknown: str = "ignore",
        min_frequency: float | None = None,
        max_categories: int | None = None,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return self._plan_dropping(self._choice("drop", {None: "none", "if_binary": "binary", "first": "first"}), names)

    def _plan_for(self, table: Table) -> list[PlanStep]:
        return super()._plan_for(table) if self._kept is None else self._plan_dropping("none", self._names)

    def _plan_dropping(self, drop: str, names: Sequence[str] | None) -> list[PlanStep]:
        pools = self._choice(
            "handle_unknown", {"ignore": False, "error": False, "infrequent_if_exist": True, "warn": True}
        )
        step = {
            "name": "encode",
            "method": "onehot",
            "pool": "any",
            "pool_unseen": pools,
            "gap_words": "null",
            "min_share": 0,
            "drop": drop,
        }
        step["max_levels"] = (
            2**31 if self.max_categories is None else count("max_categories", self.max_categories, least=2) - 1
        )
        if self.min_frequency is not None:
            least = number("min_frequency", self.min_frequency)
            step |= {"min_count": least, "min_share": 1} if least >= 1 else {"min_count": 2**53, "min_share": least}
        return self._ordered(step, names)

    def _fit(self, X: Any, y: Any) -> tuple[Table, _core.Prepared]:
        self._kept = None if isinstance(self.drop, str | None) else []
        try:
            fitted = super()._fit(X, y)
        except ValueError:
            if not isinstance(self.drop, str) or self.drop != "first":
                raise
            # A recipe forgets a column that it makes nothing of, so it would not know that column's levels.
            self._kept = []
            fitted = super()._fit(X, y)
        if self.handle_unknown == "error" and not isinstance(self.categories, str):
            self.transform(X)
        return fitted

    def _adopt(self, table: Table) -> None:
        super()._adopt(table)
        if len(self._recipe.needed) < table.width:
            raise ValueError("a column gives no output")
        if self._kept is not None:
            stays = [
                j != place
                for entry, place in zip(self._entries, self._dropped(), strict=True)
                for j in range(len(entry["outputs"]))
            ]
            self._kept = np.flatnonzero(stays).tolist()

    def _dropped(self) -> list[int]:
        """For each column, the place of the output that goes, where the recipe keeps them all."""
        if isinstance(self.drop, str):
            return [0] * len(self._entries)
        places = []
        for entry, ([name], level) in zip(self._entries, per_column("drop", self.drop, self._names), strict=True):
            own = [output["levels"] for output in entry["outputs"]]
            if [_given_level(level)] not in own:
                raise ValueError(f"drop has {level!r}, which is not a frequent level of {name!r}")
            places.append(own.index([_given_level(level)]))
        return places

    def _check(self, unseen: list[str]) -> None:
        super()._check(unseen)
        if self.handle_unknown == "warn":
            warn_of_data(unseen)

    @property
    def drop_idx_(self) -> NDArray[np.object_] | None:
        places = [0 if "base" in entry else None for entry in self._entries] if self._kept is None else self._dropped()
        return None if self.drop is None else np.array(places, dtype=object)

    @property
    def infrequent_categories_(self) -> list[NDArray[Any] | None]:
        if self.min_frequency is None and self.max_categories is None:
            raise AttributeError("infrequent_categories_ needs min_frequency or max_categories")
        pools = [entry["outputs"][-1] for entry in self._entries]
        is_pool = [bool(re.search(r"_other(_\d+)?$", pool["name"])) and pool["levels"] != ["other"] for pool in pools]
        return [
            own[-len(pool["levels"]) :] if has else None
            for own, pool, has in zip(self.categories_, pools, is_pool, strict=True)
        ]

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
            transformer = match(self._recipe, self._names, keeps_sparse=True).transformer
            parts, unseen, _ = transformer.transform_sparsely(self._columns(cells), table.rows)
        self._check(unseen)
        matrix = csc_matrix(parts, shape=(table.rows, len(self._outputs)), dtype=self.dtype)
        return (matrix if self._kept is None else matrix[:, self._kept]).tocsr()

    def _arrange(self, outputs: tuple[str, ...]) -> list[int] | None:
        return self._kept

    def _result(self, table: Table, collected: Collected) -> Any:
        if self._kept is None or table.never_changes:
            return super()._result(table, collected)
        return table.like(tuple(self.get_feature_names_out()), (collected[0][:, self._kept], []))

    def _levels(self, entry: Entry) -> list[str]:
        return [*entry.get("base", []), *(level for output in entry["outputs"] for level in output["levels"])]

    def _as_recipe_gives(self, cells: Any) -> Any:
        if self._kept is None:
            return cells
        # A dropped level wins where no other is marked.
        whole = np.full((cells.shape[0], len(self._outputs)), np.finfo(float).tiny)
        whole[:, self._kept] = super()._as_recipe_gives(cells)
        return whole

    def inverse_transform(self, X: Any) -> Any:
        """The level of each row, or None if it was unseen or rare."""
        return self._decoded(X)


class OrdinalEncoder(_Encoder):
    """Each level's place from 0, in the order of `categories` or of an ordered categorical, or else sorted.

    Parameters
    ----------
    categories : "auto", or a list of levels for each column
    handle_unknown : {"error", "use_encoded_value"}
    unknown_value : number or NaN
        What an unseen level then gets.
    encoded_missing_value : number
        What a blank cell gets. By default it stays a gap.

    Attributes
    ----------
    categories_ : list of ndarray

    Examples
    --------
    >>> tamis.OrdinalEncoder(categories=[["low", "high"]]).fit_transform([["high"], ["low"]]).ravel().tolist()
    [1.0, 0.0]
    """

    _unsupported = ("min_frequency", "max_categories")
    _only_alone = ("dtype", "encoded_missing_value")

    def __init__(
        self,
        *,
        categories: Any = "auto",
        dtype: Any = np.float64,
        handle_unknown: str = "error",
        unknown_value: float | None = None,
        encoded_missing_value: float = np.nan,
        min_frequency: None = None,
        max_categories: None = None,
    ) -> None:
        self._store(locals())

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        return self._plan_giving(self.unknown_value, names)

    def _plan_for(self, table: Table) -> list[PlanStep]:
        return self._plan_giving(_UNSEEN if self._blanks_unseen() else self.unknown_value, self._names)

    def _plan_giving(self, unseen: float | None, names: Sequence[str] | None) -> list[PlanStep]:
        allows = self._choice("handle_unknown", {"error": False, "use_encoded_value": True})
        if not allows and unseen is not None:
            raise ValueError('unknown_value needs handle_unknown="use_encoded_value"')
        step = {"name": "encode", "method": "ordinal", "gap_words": "null"}
        return self._ordered({**step, "unseen": number("unknown_value", unseen) if allows else None}, names)

    def _blanks_unseen(self) -> bool:
        return isinstance(self.unknown_value, float | np.floating) and bool(np.isnan(self.unknown_value))

    def _may_share(self, table: Table) -> bool:
        return False

    def _result(self, table: Table, collected: Collected) -> Any:
        codes = collected[0]
        if not np.isnan(self.encoded_missing_value):
            codes[np.isnan(codes)] = self.encoded_missing_value
        if self._blanks_unseen():
            codes[codes == _UNSEEN] = np.nan
        if np.dtype(self.dtype).kind != "f" and np.isnan(codes).any():
            raise ValueError(f"{np.dtype(self.dtype)} cannot hold gaps. Give encoded_missing_value and unknown_value")
        return super()._result(table, collected)

    def _order_of(self, levels: Any) -> list[str]:
        order = super()._order_of(levels)
        return order[:-1] if order and not order[-1] else order  # A gap may stand last, and has no code.

    def _adopt(self, table: Table) -> None:
        super()._adopt(table)
        for name in ("unknown_value", "encoded_missing_value"):
            value = getattr(self, name)
            if value is not None and value >= 0 and value in range(max(map(len, self.categories_))):
                raise ValueError(f"{name}={value} is the code of a level")

    def inverse_transform(self, X: Any) -> Any:
        """The level of each row, or None if it was unseen or blank."""
        return self._decoded(X)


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

    Examples
    --------
    >>> encoder = tamis.TargetEncoder(smooth=0).fit([["a"], ["b"]] * 5, [1.5, 4.5] * 5)
    >>> encoder.transform([["b"], ["new"]]).ravel().tolist()
    [4.5, 3.0]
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
        super()._adopt(table)
        entries = self._entries
        self.encodings_ = [np.array(output["means"]) for entry in entries for output in entry["outputs"]]
        priors = [output["prior"] for output in entries[0]["outputs"]]
        self.target_mean_ = np.array(priors) if len(priors) > 1 else priors[0]
