"""A step of a plan as a scikit-learn transformer. Alone, it is a recipe of that one step."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, validate_data

from tamis import _core
from tamis._columns import to_column
from tamis._conventions import CoreErrors
from tamis._estimator import Estimator
from tamis._fitting import PlanStep, fit_plan, match, name_for_target, plan_of_one_step, steps_json
from tamis._settings import Settings, settings_among
from tamis._sparse import to_cells
from tamis._tables import Collected, Table, as_table, with_dtype
from tamis._validation import check_columns, check_fitted, checked_numbers, in_precision_of, is_single

Entry = dict[str, Any]


@lru_cache(maxsize=16)
def _roles_of(
    names: tuple[str, ...], found: tuple[str, ...], kinds: tuple[str, ...] | None, keys: tuple[tuple[str, str], ...]
) -> tuple[list[int], list[int], list[int], Settings, Settings]:
    """The columns that a step changes, the numbers among those, the ones that it reads, and how it reads them: as
    keywords, and as the core takes those."""
    keyed = [names.index(name) for _, name in keys if name in names]
    changed = [j for j, kind in enumerate(found) if (kinds is None or kind in kinds) and j not in keyed]
    used = sorted({*changed, *keyed})
    types = {names[j]: found[j] for j in used if found[j] != "number"}
    types |= {name: "date" for option, name in keys if option != "group" and types.get(name) == "category"}
    passed = tuple(names[j] for j in set(range(len(names))).difference(changed) if types.get(names[j]) != "date")
    settings = {"keep_codes": True, "types": types, "passthrough": passed}
    settings = {key: own for key, own in settings.items() if own}
    return changed, [j for j in changed if found[j] == "number"], used, settings, settings_among(settings)


class Step(TransformerMixin, Estimator):  # type: ignore[misc]
    _step_name: ClassVar[str]
    _allows_gaps: ClassVar = True
    _compares_rows: ClassVar = False
    _keeps_precision: ClassVar = True  # float32 comes back as float32.
    _only_alone: ClassVar[tuple[str, ...]] = ()  # Parameters that a plan cannot hold.

    def _plan(self, names: Sequence[str] | None) -> list[PlanStep]:
        """The steps as a plan has them. `names` are the columns to act on, if they are known.

        By default the parameters are the options of `_step_name`, and None stands for the option's declared default.
        """
        return [{"name": self._step_name, **self.get_params()}]

    def _plan_for(self, table: Table) -> list[PlanStep]:
        """The steps when it is fitted alone, on this table."""
        return self._plan([self._names[j] for j in self._changed])

    def _columns(self, table: Table) -> object:
        """The columns that it reads, as the core takes them."""
        return table.columns(self._used)

    def _kinds(self) -> tuple[str, ...] | None:
        """The kinds of column that it changes, leaving the others; or None if every column must hold numbers."""
        return None

    def _key_columns(self) -> dict[str, str]:
        """The names of its time and group columns."""
        own = vars(self)
        return {option: str(own[option]) for option in ("time", "group", "time_of_day") if own.get(option) is not None}

    def _needs_target(self) -> bool:
        return False

    def _configure(self, settings: Settings, y: Any) -> None:
        """Says how the cells and the target are to be read."""

    def _adopt(self, table: Table) -> None:
        """Sets the public attributes, once the recipe is fitted."""

    def _arrange(self, outputs: tuple[str, ...]) -> list[int] | None:
        """Those of the columns that scikit-learn has, in its order, if that differs."""
        return None

    def _left(self, table: Table) -> list[int]:
        """The columns that it acts on but that come back as they were, with their own type."""
        return []

    def _check(self, unseen: list[str]) -> None:
        """Gets a message for each column with levels that training did not have."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from the rows of `X`."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learns from the rows of `X`, and transforms them."""
        table, prepared = self._fit(X, y)
        with CoreErrors():
            return self._finished(X, table, prepared.table(False, 0, self._may_share(table)))

    def transform(self, X: Any) -> Any:
        """An array for an array, and the same kind of frame for a frame."""
        check_fitted(self, "_recipe")
        table, cells = self._read(X, reset=False)
        with CoreErrors():
            collected, unseen, warnings = match(self._recipe, self._names).transformer.transform(
                self._columns(cells), table.rows, 0, may_share=self._may_share(table)
            )
        self._refuse_words(cells, dict(warnings))
        self._check(unseen)
        return self._finished(X, table, collected)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A number column keeps its name, and a made column starts with its source's."""
        check_fitted(self, "_recipe")
        given = self._names_given(input_features)
        renamed, recipe = dict(zip(self._names, given, strict=True)), self._recipe
        names = [
            renamed.get(source, source) + name[len(source) :]
            for name, source in zip(recipe.outputs, recipe.sources, strict=True)
        ]
        order = self._arrange(self._outputs)
        return np.array(names if order is None else [names[j] for j in order], dtype=object)

    def _names_given(self, input_features: Any) -> tuple[str, ...]:
        given = self._names if input_features is None else tuple(map(str, input_features))
        if len(given) != len(self._names):
            raise ValueError(
                f"input_features should have length equal to number of features ({len(self._names)}), got {len(given)}"
            )
        if hasattr(self, "feature_names_in_") and given != self._names:
            raise ValueError("input_features is not equal to feature_names_in_")
        return given

    def _read(self, X: Any, *, reset: bool) -> tuple[Table, Table]:
        """The caller's table, and the one whose cells the core takes."""
        is_frame = hasattr(type(X), "columns") or hasattr(X, "columns")
        if self._kinds() is not None and is_frame:
            check_columns(self, X, reset=reset)
            return (table := as_table(X)), table
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(float if X.dtype.kind in "iuf" else object), np.nan)
        if isinstance(X, np.ndarray) and X.dtype.kind == "S":
            X = np.char.decode(X)
        if isinstance(X, list) and self._kinds() is not None and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)
        least = 2 if reset and (self._needs_target() or self._compares_rows) else 1
        finite = not self._allows_gaps
        cells = as_table(
            checked_numbers(self, X, reset=reset, finite=finite, least_rows=least)
            if self._kinds() is None
            else validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=finite, ensure_min_samples=least)
        )
        return as_table(X) if is_frame else cells, cells

    def _fit(self, X: Any, y: Any) -> tuple[Table, _core.Prepared]:
        self._refuse_unsupported()
        if self._needs_target() and y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table, cells = self._read(X, reset=True)
        names, kinds = table.labels, self._kinds()
        found = ("number",) * table.width if kinds is None else self._kinds_in(cells)
        changed, numbers, used, read, ready = _roles_of(names, found, kinds, tuple(self._key_columns().items()))
        if not changed:
            raise ValueError(f"X has no column that {type(self).__name__} can take")
        self._names, self._changed, self._numbers, self._used = names, changed, numbers, used
        settings = dict(read)
        if self._needs_target():
            target = settings["target"] = name_for_target(y, names)
            kind = as_table(np.asarray(y).reshape(len(np.asarray(y)), -1)).kind(0)
            settings["types"] = settings.get("types", {}) | {target: kind}
        self._configure(settings, y)
        steps = steps_json(self._plan_for(cells))
        given = tuple((ready if settings == read else settings_among(settings)).items())
        with CoreErrors():
            plan = plan_of_one_step(steps, given)
            prepared = fit_plan(plan, names, self._columns(cells), table.rows, y if self._needs_target() else None)
        self._recipe = prepared.recipe
        self._outputs = tuple(self._recipe.outputs)
        self._adopt(cells)
        return table, prepared

    def _saved_entries(self) -> list[Entry]:
        """The recipe's entry for each column, which is empty if it has none."""
        entries = {entry["name"]: entry for step in self._recipe.saved_steps() for entry in step["columns"]}
        return [entries.get(name, {}) for name in self._names]

    def _refuse_words(self, table: Table, unread: Collection[str]) -> None:
        """A recipe takes a word among numbers for a gap, and warns. A transformer must not erase it."""
        for j in self._numbers if unread else ():
            if self._names[j] in unread and table.kind(j) != "number":
                with CoreErrors(f"column {self._names[j]!r}"):
                    _core.as_numbers([to_column(table.column(j))], table.rows)

    def _kinds_in(self, table: Table) -> tuple[str, ...]:
        return table.kinds()

    def _may_share(self, table: Table) -> bool:
        return table.never_changes

    def _dtype_for(self, X: Any) -> Any:
        """That of the result's numbers, or None for doubles."""
        return np.float32 if self._keeps_precision and is_single(X) else None

    def _finished(self, X: Any, table: Table, collected: Collected) -> Any:
        result, dtype = self._result(table, collected), self._dtype_for(X)
        return self._as_asked(result if dtype is None else with_dtype(result, dtype))

    def _result(self, table: Table, collected: Collected) -> Any:
        outputs, left = self._outputs, set(range(table.width)).difference(self._changed).union(self._left(table))
        passed = {self._names[j]: j for j in left}
        return table.like(outputs, collected, None, passed, self._arrange(outputs))

    def _inverted(self, X: Any) -> Collected:
        """What the recipe takes back from rows that it gave."""
        check_fitted(self, "_recipe")
        width = len(self._outputs if (order := self._arrange(self._outputs)) is None else order)
        cells = check_array(
            X, accept_sparse="csc", dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_features=min(1, width)
        )
        if cells.shape[1] != width:
            raise ValueError(f"X has {cells.shape[1]} features, but transform gives {width}")
        with CoreErrors():
            return self._recipe.invert(to_cells(self._as_recipe_gives(cells)), cells.shape[0])

    def _as_recipe_gives(self, cells: Any) -> Any:
        return cells.toarray() if issparse(cells) else cells

    def _as_input(self, X: Any, columns: NDArray[Any]) -> Any:
        """Restored columns, in the same kind of table as `X`."""
        if not hasattr(X, "columns"):
            return columns
        if columns.dtype != object:
            return as_table(X).like(self._names, (columns, []))
        return as_table(X).like(self._names, (np.empty((len(columns), 0)), list(enumerate(columns.T.tolist()))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allows_gaps
        tags.input_tags.string = self._kinds() is not None
        tags.target_tags.required = self._needs_target()
        return tags


class InvertibleStep(Step):
    def inverse_transform(self, X: Any) -> Any:
        """From transformed rows back to the original units."""
        return self._as_input(X, in_precision_of(X, self._inverted(X)[0]))


def values_of(entries: list[Entry], key: str, default: float = np.nan) -> NDArray[np.float64]:
    return np.array([entry.get(key, default) for entry in entries], dtype=float)


def per_column(name: str, values: Sequence[Any], names: Sequence[str] | None) -> list[tuple[list[str], Any]]:
    """Pairs a parameter that has an item for each column with that column."""
    if names is None:
        raise ValueError(f"{name} has an item for each column, so name them: (step, columns)")
    if len(values) != len(names):
        raise ValueError(f"{name} has {len(values)} items, but there are {len(names)} columns")
    return [([column], value) for column, value in zip(names, values, strict=True)]
