from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from tamis import _core
from tamis._columns import to_column
from tamis._conventions import CoreErrors, FilePath, RandomState, seed_of, threads_of, write_whole
from tamis._tables import Table, as_table

Several = str | Iterable[Any] | None


def _texts(values: Several) -> list[str]:
    if values is None:
        return []
    return (
        [str(value) for value in values]
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [str(values)]
    )


def _positional_names(width: int) -> tuple[str, ...]:
    return tuple(f"x{position}" for position in range(width))


@lru_cache(maxsize=16)
def _match(recipe: _core.Recipe, names: tuple[str, ...]) -> tuple[_core.Transformer, list[int], list[str]]:
    """Matching names would take longer than preparing one row, so recent matches are kept."""
    transformer = recipe.match(names)
    return transformer, transformer.positions, recipe.outputs


def _one_column(y: Any, rows: int) -> object:
    if not hasattr(y, "__len__") and hasattr(y, "__array__"):
        y = np.asarray(y)
    if isinstance(y, str) or not hasattr(y, "__len__"):
        raise TypeError("y must hold a value for each row. To name a column of the table, use tamis.prepare")
    if len(getattr(y, "shape", ())) == 2:
        targets = as_table(y)
        if targets.width != 1:
            raise ValueError(f"y must be one column, not {targets.width}")
        y = targets.column(0)
    if len(y) != rows:
        raise ValueError(f"X has {rows} rows, but y has {len(y)}")
    return to_column(y)


class Recipe(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer that turns raw tables into model-ready ones.

    `fit` learns from pandas, Polars, Arrow or NumPy data; with `y` it also selects columns. `transform` never drops or
    reorders rows, and matches columns by name. The saved recipe is the same file that the command line writes.

    Parameters
    ----------
    plan : None
        The automatic plan.
    task : {"auto", "regression", "classification"}
        By default, a target that is not a number, or has two values, is a class.
    keep, drop : str or list of str
        Columns that are never dropped, and columns to leave out.
    outliers : {"clip", "keep"}
    fence : float
        How many IQR beyond the quartiles values are clipped.
    scale : {"zscore", "none"}
    select : {"auto", "none"}
    types : dict
        Kinds for columns whose values mislead: "number", "category", "date", "text" or "identifier".
    missing : value or list of values
        What stands for a gap, besides the usual spellings.
    decimal : {".", ","}
    date_order : {"dmy", "mdy", "ymd"}
        For text that could be read in two ways.
    seed : int
    threads : int or None
        None uses every core. Results do not depend on it.

    Attributes
    ----------
    selected_columns_ : list of str
        The source columns that were kept, which are all that `transform` needs.
    feature_names_in_ : ndarray of str
    n_features_in_ : int
    """

    def __init__(
        self,
        plan: None = None,
        *,
        task: str = "auto",
        keep: Several = None,
        drop: Several = None,
        outliers: str = "clip",
        fence: float = 3.0,
        scale: str = "zscore",
        select: str = "auto",
        types: Mapping[str, str] | None = None,
        missing: Several | float = None,
        decimal: str | None = None,
        date_order: str | None = None,
        seed: RandomState = 0,
        threads: int | None = None,
    ) -> None:
        self.plan = plan
        self.task = task
        self.keep = keep
        self.drop = drop
        self.outliers = outliers
        self.fence = fence
        self.scale = scale
        self.select = select
        self.types = types
        self.missing = missing
        self.decimal = decimal
        self.date_order = date_order
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from the rows of `X` that have a target, or from all of them without `y`."""
        self._fit(as_table(X), y=y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fits, and prepares the same rows. Unlike `transform`, it cross-fits target means, against leaks."""
        table = as_table(X)
        prepared = self._fit(table, y=y)
        with CoreErrors():
            return table.like(self._recipe.outputs, prepared.table(False, threads_of(self.threads)))

    def transform(self, X: Any) -> Any:
        """Prepares new rows. The result never holds the target."""
        table = as_table(X)
        recipe = self._fitted()
        if table.names is None and table.width != self.n_features_in_:
            raise ValueError(
                f"X has {table.width} features, but Recipe is expecting {self.n_features_in_} features as input"
            )
        with CoreErrors():
            transformer, positions, outputs = _match(recipe, table.names or tuple(recipe.columns))
            collected, notes = transformer.transform(table.columns(positions), table.rows, threads_of(self.threads))
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return table.like(outputs, collected)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the prepared columns."""
        return np.array(self._fitted().outputs, dtype=object)

    def save(self, path: FilePath) -> None:
        """Writes the recipe as JSON, which `Recipe.load` and `tamis apply` read."""
        write_whole(path, self._fitted().to_json())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a recipe that `save` or `tamis prep` wrote."""
        recipe = cls()
        with CoreErrors(str(path)):
            recipe._adopt(_core.Recipe(Path(path).read_text(encoding="utf-8-sig", errors="replace")), named=True)
        return recipe

    def _fit(self, table: Table, *, y: Any = None, target: str | None = None) -> _core.Prepared:
        """The target is `y`, or else the column named `target`, in which case the plan is also scored."""
        names = list(table.names or _positional_names(table.width))
        parts = [table.columns(range(table.width))]
        with CoreErrors():
            options = self._options()
            options.target, options.score = target, target is not None
            if y is not None:
                name = getattr(y, "name", None)
                options.target = name if isinstance(name, str) and name else "target"
                while options.target in names:
                    options.target += "_"
                names.append(options.target)
                parts.append([_one_column(y, table.rows)])
            prepared = _core.prepare(names, parts, table.rows, self._typing(), options, threads_of(self.threads))
        self._adopt(prepared.recipe, named=table.names is not None)
        return prepared

    def _options(self) -> _core.PrepareOptions:
        if self.plan is not None:
            raise ValueError("plan must be None, for the automatic plan")
        if not isinstance(self.fence, Real):
            raise TypeError(f"fence must be a number, not {self.fence!r}")
        options = _core.PrepareOptions()
        options.set_task(str(self.task))
        options.keep = _texts(self.keep)
        options.seed = seed_of(self.seed)
        options.choices.fence = float(self.fence)
        for name in ("outliers", "scale", "select"):
            value = getattr(self, name)
            setattr(options.choices, name, "none" if value is None else str(value))
        return options

    def _typing(self) -> _core.TypingWords:
        if not isinstance(self.types, Mapping | None):
            raise TypeError(f"types must be a dict from columns to kinds, not {self.types!r}")
        words = _core.TypingWords()
        if self.decimal is not None:
            words.decimal = str(self.decimal)
        if self.date_order is not None:
            words.date_order = str(self.date_order)
        words.missing = _texts(self.missing)  # type: ignore[arg-type]
        words.drop = _texts(self.drop)
        words.types = [f"{column}={kind}" for column, kind in (self.types or {}).items()]
        return words

    def _adopt(self, recipe: _core.Recipe, *, named: bool) -> None:
        self._recipe = recipe
        self.selected_columns_ = recipe.needed
        self.n_features_in_ = len(recipe.columns)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(recipe.columns, dtype=object)

    def _fitted(self) -> _core.Recipe:
        if not hasattr(self, "_recipe"):
            raise NotFittedError("This Recipe is not fitted yet. Call fit first, or use Recipe.load")
        return self._recipe

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_recipe" in state:
            state["_recipe"] = self._recipe.to_json()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({**state, "_recipe": _core.Recipe(state["_recipe"])} if "_recipe" in state else state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags
