from __future__ import annotations

import importlib
import importlib.util
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from tamis import _core
from tamis._conventions import CoreErrors, FilePath, RandomState, threads_of, write_whole
from tamis._estimator import Estimator
from tamis._findings import warn_of_data, warn_of_findings
from tamis._fitting import PlanStep, fit_plan, match, name_for_target, steps_json, training_table
from tamis._pandas_gaps import describe_lost_levels
from tamis._records import are_records, columns_of, transform_records
from tamis._settings import Settings, Several, settings_among, texts
from tamis._step import Step
from tamis._tables import Table, as_table

__all__ = ["Recipe"]


def _plan_steps(item: Any) -> list[PlanStep]:
    step, columns = item if isinstance(item, tuple) and len(item) == 2 else (item, None)
    names = None if columns is None else list(texts(columns))
    if isinstance(step, Step):
        step._refuse_unsupported(step._only_alone)
    elif not isinstance(step, Mapping):
        raise TypeError(f"a plan holds Tamis's steps, pairs of a step and its columns, or dicts, not {item!r}")
    return [{"columns": names, **each} for each in (step._plan(names) if isinstance(step, Step) else [step])]


def _read_history(recipe: _core.Recipe, rows: Any, spelling: Settings, zone: str) -> _core.History:
    with CoreErrors():
        if are_records(rows):
            return recipe.read_history(*columns_of(rows), spelling, zone)
        table = as_table(rows)
        return recipe.read_history(list(table.labels), table.columns(range(table.width)), table.rows, spelling, zone)


class Recipe(TransformerMixin, Estimator):  # type: ignore[misc]
    """A scikit-learn transformer that turns raw tables into model-ready ones.

    `fit` learns from pandas, Polars, Arrow or NumPy data; with `y` it also selects columns. `transform` never drops or
    reorders rows, and matches columns by name. The saved recipe is the same file that the command line writes.

    Parameters
    ----------
    plan : path, list or None
        A plan file; or a list of steps, each an estimator such as `StandardScaler()`, a pair of one and its columns, or
        a dict with the keys that a file's step has. None is the automatic plan.
    task : {"auto", "regression", "classification"}
        By default, a target that is not a number, or has two values, is a class.
    time, group : str
        With a time, gaps may be filled from earlier rows, of the same group if there is one. Both also guide the score.
    weight : str
        A column that says how much each row counts, in the score and in target means. It is no feature.
    keep, passthrough, drop : str or list of str
        Columns that are never dropped, that are copied unprepared, and that are left out.
    preset : {"any", "trees", "linear"}
        The models that the table is for. "trees" keeps gaps, scales and categories, and "linear" adds ramps.
    derive : str or list of str
        Formulas that add a column each, such as ``"age = year(sold) - built"``.
    horizon : int
        For a forecast: how many periods ahead it looks. The plan then adds lags and windows. It needs `time`.
    construct : {"auto", "none"}
        Whether to search for ratios, products, ramps and other columns that help a model.
    portable : bool
        Use only steps that `to_sql` and `to_onnx` can all express.
    outliers, fence, fill, scale, select
        Choices for the automatic plan, as `tamis prep` has them. By default "clip", 3, "median", "zscore" and "auto".
    count : int
        How many columns to select.
    words : list of str
        Terms of a text that are never split.
    keep_codes : bool
        Take sentinels such as -999 for numbers, not gaps. A list of steps always does.
    types : dict
        Kinds for columns whose values mislead: "number", "category", "date", "text" or "identifier".
    missing : value, list of values, or dict
        What stands for a gap, besides the usual spellings. A dict gives values for single columns: ``{"age": 99}``.
    decimal : {".", ","}
    date_order : {"dmy", "mdy", "ymd"}
        For text that could be read in two ways.
    date_format : dict
        For columns of dates, the format that `strptime` would take: ``{"day": "%y%m%d"}``.
    first_year : int
        Years of two digits lie in the hundred from this one. By default each column's own years decide.
    seed : int
    threads : int or None
        None uses every core. Results do not depend on it.

    Attributes
    ----------
    selected_columns_ : list of str
        The source columns that were kept.
    sources_ : list of str
        For each prepared column, the source column that it was made from. A merged or added one is its own.
    plan_ : str
        The plan that was fitted, as the text of a plan file.
    findings_ : list of dict
        What fitting found, each with a `topic`, a `count`, a `text` and perhaps a `column` and the `flag` that undoes
        it. Whatever erased cells, dropped a leak or set rows aside is also a `DataWarning`.
    feature_names_in_ : ndarray of str
    n_features_in_ : int

    Examples
    --------
    >>> rows = pd.DataFrame({"area": ["50㎡", "70㎡", "60㎡", "80㎡", "50㎡"]})
    >>> recipe = tamis.Recipe(scale="none").fit(rows)
    >>> recipe.transform({"area": "65㎡"})
    {'area': 65.0}
    """

    _training_rows = ""  # What tamis.spark needs to cross-fit them.

    def __init__(
        self,
        plan: FilePath | Sequence[Any] | None = None,
        *,
        task: str | None = None,
        time: str | None = None,
        group: str | None = None,
        weight: str | None = None,
        keep: Several = None,
        passthrough: Several = None,
        drop: Several = None,
        preset: str | None = None,
        derive: Several = None,
        horizon: int | None = None,
        construct: str | None = None,
        portable: bool = False,
        outliers: str | None = None,
        fence: float | None = None,
        fill: str | None = None,
        scale: str | None = None,
        select: str | None = None,
        count: int | None = None,
        words: Several = None,
        keep_codes: bool = False,
        types: Mapping[str, str] | None = None,
        missing: Several | float | Mapping[str, Any] = None,
        decimal: str | None = None,
        date_order: str | None = None,
        date_format: Mapping[str, str] | None = None,
        first_year: int | None = None,
        seed: RandomState = None,
        threads: int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from the rows of `X` that have a target, or from all of them without `y`."""
        self._fit(as_table(X), y=y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fits, and prepares the same rows. Unlike `transform`, it cross-fits target means, against leaks."""
        table = as_table(X)
        prepared = self._fit(table, y=y)
        return self._as_asked(training_table(prepared, table, with_target=False, threads=threads_of(self.threads)))

    def transform(
        self,
        X: Any,
        history: Any = None,
        *,
        decimal: str | None = None,
        date_order: str | None = None,
        date_format: Mapping[str, str] | None = None,
        first_year: int | None = None,
        missing: Any = None,
        time_zone: str | None = None,
    ) -> Any:
        """Prepares new rows. The result never holds the target.

        `X` is a table, a dict of one row's cells, or a list of such dicts. The result is of the same kind.

        `history` is a table of earlier rows, for the lags, windows and neighbours of these. If the recipe reads the
        target's past, it or `X` must have that column.

        The keywords serve text that is spelt otherwise than the training rows were, and mean what they do in `Recipe`.
        `time_zone` says where times without a zone lie, if only the training rows or only these have one.
        """
        recipe, zone, spelling = self._fitted(), time_zone or "", Settings()
        if decimal or date_order or date_format or first_year or missing is not None:
            given = {"decimal": decimal, "date_order": date_order, "date_format": date_format}
            spelling = settings_among(given | {"first_year": first_year, "missing": missing})
        if history is not None:
            history = _read_history(recipe, history, spelling, zone)
        how = tuple(spelling.items()), zone, history is not None
        if are_records(X):
            return transform_records(recipe, X, history, *how)
        table = as_table(X)
        if table.names is None and table.width != self.n_features_in_:
            raise ValueError(
                f"X has {table.width} features, but Recipe is expecting {self.n_features_in_} features as input"
            )
        transformer, positions, outputs, passed = match(recipe, table.names or tuple(recipe.columns), *how)
        with CoreErrors():
            columns, threads = table.columns(positions), threads_of(self.threads)
            collected, _, notes = transformer.transform(columns, table.rows, threads, history=history)
        warn_of_data([*(text for _, text in notes), *describe_lost_levels(recipe, positions, X)])
        return self._as_asked(table.like(outputs, collected, None, passed))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the prepared columns."""
        return np.array(self._fitted().outputs, dtype=object)

    def save(self, path: FilePath) -> None:
        """Writes the recipe as JSON, which `Recipe.load` and `tamis apply` read."""
        write_whole(path, self._fitted().to_json())

    def to_sql(self, table: str, dialect: str = "duckdb") -> str:
        """One SELECT that prepares a table of typed columns, for "duckdb", "postgres", "sqlite" or "spark"."""
        with CoreErrors():
            return _core.to_sql(self._fitted(), table, dialect)

    def to_onnx(self) -> Any:
        """An `onnx.ModelProto` with an N × 1 input for each needed column, and one matrix of doubles as its output.

        Numbers are doubles with NaN for gaps, text is strings with "" for gaps, and dates are days from 1970.
        """
        if importlib.util.find_spec("onnx") is None:
            raise ImportError("to_onnx needs onnx. Install it with: pip install 'tamis[onnx]'")
        return importlib.import_module("tamis._onnx").model_of(self._fitted())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a recipe that `save` or `tamis prep` wrote."""
        recipe = cls()
        with CoreErrors(str(path)):
            recipe._adopt(_core.Recipe(Path(path).read_text(encoding="utf-8-sig", errors="replace")), named=True)
        return recipe

    def _fit(self, table: Table, *, y: Any = None, target: str | None = None, score: bool = False) -> _core.Prepared:
        """The target is `y`, or else the column named `target`, or else the one that a plan file names."""
        plan = self._make_plan(target if y is None else name_for_target(y, table.labels))
        columns = table.columns(range(table.width))
        with CoreErrors():
            prepared = fit_plan(
                plan, table.labels, columns, table.rows, y, score=score, threads=threads_of(self.threads)
            )
        self._adopt_fit(prepared, named=table.names is not None)
        return prepared

    def _adopt_fit(self, prepared: _core.Prepared, *, named: bool) -> None:
        self._adopt(prepared.recipe, named=named)
        self.plan_ = prepared.plan.text()
        self._note(prepared.findings)

    def _note(self, findings: str) -> None:
        self.findings_ = json.loads(findings)
        warn_of_findings(self.findings_)

    def _make_plan(self, target: str | None) -> _core.Plan:
        settings = settings_among({**vars(self), "target": target})
        if isinstance(self.plan, str | os.PathLike):
            with CoreErrors(str(self.plan)):
                return _core.Plan.of_text(Path(self.plan).read_text(encoding="utf-8-sig"), settings)
        with CoreErrors():
            if self.plan is None:
                return _core.Plan.automatic(settings)
            if not isinstance(self.plan, Sequence):
                raise TypeError(f"plan must be a file, a list of steps or None, not {self.plan!r}")
            steps = steps_json([step for item in self.plan for step in _plan_steps(item)])
            return _core.Plan.of_steps(steps, settings | {"keep_codes": True})

    def _adopt(self, recipe: _core.Recipe, *, named: bool) -> None:
        self._recipe = recipe
        self.__dict__.pop("_training_rows", None)
        self.selected_columns_ = recipe.selected
        self.sources_ = recipe.sources
        self.n_features_in_ = len(recipe.columns)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(recipe.columns, dtype=object)

    def _fitted(self) -> _core.Recipe:
        if not hasattr(self, "_recipe"):
            raise NotFittedError("This Recipe is not fitted yet. Call fit first, or use Recipe.load")
        return self._recipe

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags
