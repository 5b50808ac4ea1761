from collections.abc import Callable, Sequence
from enum import Enum
from os import PathLike
from typing import Any, Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

version: str

_Array = NDArray[np.float64]
_Collected = tuple[NDArray[np.float64], list[tuple[int, Any]]]

_Path = str | PathLike[str]

class Error(ValueError): ...

class Sparse:
    def __init__(
        self, values: _Array, places: NDArray[np.uint32], starts: NDArray[np.int64], length: int, by_rows: bool, /
    ) -> None: ...

_Cells = Sparse | _Array

def to_doubles(array: NDArray[np.float32], /) -> _Array: ...
def to_floats(array: _Array, /) -> NDArray[np.float32]: ...

class FileColumn:
    def __init__(self, cells: list[Any], /) -> None: ...
    def values(self) -> Any: ...
    @property
    def clock(self) -> str: ...
    @property
    def unread_type(self) -> str | None: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

class Input:
    @staticmethod
    def of_file(path: _Path, flags: dict[str, Any], threads: int, /) -> Input: ...
    @staticmethod
    def of_table(names: Sequence[str], columns: object, rows: int, /) -> Input: ...
    @property
    def names(self) -> list[str]: ...
    def read(self, spelling: dict[str, Any], threads: int, /) -> tuple[Any, ...]: ...
    def profile(self, spelling: dict[str, Any], title: str, threads: int, /) -> tuple[Any, ...]: ...

def columnar_format(path: _Path, /) -> str: ...
def convert_images(folder: _Path, output: _Path, options: dict[str, Any], threads: int, /) -> str: ...

class Criterion(Enum):
    gini = 0
    entropy = 1
    gain_ratio = 2

class TreeOptions:
    criterion: Criterion
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    min_weight_fraction_leaf: float
    max_features: int
    multiway: bool
    max_leaf_nodes: int
    min_impurity_decrease: float
    ccp_alpha: float
    is_alone: bool

class ForestOptions:
    tree: TreeOptions
    trees: int
    first_tree: int
    bootstrap: bool
    draws: int
    categories: list[int]
    seed: int

class Forest:
    features: int
    classes: int
    divisor: float
    trees: int
    outputs: int
    node_counts: list[int]
    def predict(self, x: _Cells, out_of_bag: bool, threads: int, /) -> _Array: ...
    def leaves(self, x: _Cells, threads: int, /) -> NDArray[np.int64]: ...
    def paths(self, x: _Cells, threads: int, /) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
    def some_trees(self, first: int, count: int, /) -> Forest: ...
    def joined(self, other: Forest, /) -> Forest: ...
    def first_tree_arrays(self) -> dict[str, NDArray[Any]]: ...
    def out_of_bag_importance(self, x: _Array, y: _Array, threads: int, /) -> list[float]: ...
    def first_tree_shape(self) -> list[int]: ...
    def pruning_path(self) -> list[list[float]]: ...
    def export_first_tree(
        self, columns: list[tuple[str, list[str], bool]], classes: list[str], form: str, /
    ) -> str: ...
    def gini_importance(self) -> list[float]: ...

def train_forest(
    x: _Cells,
    y: NDArray[np.float64],
    classes: int,
    weights: NDArray[np.float64],
    options: ForestOptions,
    threads: int,
    /,
) -> Forest: ...

class ForeignLevels:
    names: list[bytes]
    are_numbers: bool
    may_be_cut: bool

class ForeignCategories:
    lists: list[ForeignLevels]
    owners: list[int]
    def may_have_levels(self, feature: int, /) -> bool: ...
    def code_levels(
        self, features: list[int], names: list[str], columns: list[object], rows: int, /
    ) -> dict[int, _Array]: ...

class ForeignModel:
    forest: Forest
    names: list[str]
    categories: ForeignCategories
    is_plain_regression: bool

class Loss(Enum):
    squared = 0
    absolute = 1
    wrong_class = 2
    wrong_order = 3

class PermutationOptions:
    groups: list[list[int]]
    repeats: int
    seed: int
    loss: Loss
    out_of_bag: bool

class PathExplainer:
    def __init__(self, forest: Forest, threads: int, /) -> None: ...
    def shap(self, x: _Array, outputs: int, threads: int, /) -> _Array: ...

def read_xgboost(model: bytes, stops_at_best: bool, /) -> ForeignModel: ...
def read_lightgbm(model: str, /) -> ForeignModel: ...
def empty_forest(features: int, classes: int, base: list[float], divisor: float, /) -> Forest: ...
def add_trees(forest: Forest, trees: list[tuple[Any, ...]], rounds: bool) -> None: ...
def largest_sum(forest: Forest, /) -> float: ...
def with_covers_of(forest: Forest, rows: _Array, threads: int, /) -> Forest: ...
def expected_values(forest: Forest, /) -> list[float]: ...
def shap(forest: Forest, x: _Array, background: _Array | None, pairs: bool, threads: int, /) -> _Array: ...
def probability_shap(forest: Forest, x: _Array, background: _Array, threads: int, /) -> _Array: ...
def permutation_losses(
    forest: Forest, x: _Array, y: _Array, weights: _Array, options: PermutationOptions, threads: int, /
) -> tuple[float, _Array, float]: ...
def sorted_levels(column: list[object], rows: int, /) -> list[str]: ...
def level_codes(column: list[object], rows: int, levels: list[str], unseen: float, /) -> _Array: ...
def as_numbers(column: list[object], rows: int, /) -> _Array: ...
def entropies(columns: list[object], rows: int, /) -> list[float]: ...
def mutual_information(
    x: _Array, discrete: list[bool], y: _Array, has_classes: bool, neighbours: int, seed: int, threads: int, /
) -> list[float]: ...
def forms_of_settings() -> dict[str, str]: ...

class Plan:
    is_automatic: bool
    keeps_names: bool
    @staticmethod
    def automatic(settings: dict[str, Any], /) -> Plan: ...
    @staticmethod
    def of_steps(json: str, settings: dict[str, Any], /) -> Plan: ...
    @staticmethod
    def of_text(toml: str, settings: dict[str, Any], /) -> Plan: ...
    def text(self) -> str: ...
    def default_to_numbers(self) -> None: ...
    @property
    def target(self) -> str | None: ...

class Recipe:
    def __init__(self, json: str, /) -> None: ...
    def to_json(self) -> str: ...
    @property
    def columns(self) -> list[str]: ...
    @property
    def needed(self) -> list[str]: ...
    @property
    def outputs(self) -> list[str]: ...
    @property
    def target(self) -> str | None: ...
    @property
    def selected(self) -> list[str]: ...
    @property
    def sources(self) -> list[str]: ...
    @property
    def passed(self) -> list[str]: ...
    def saved_steps(self) -> list[dict[str, Any]]: ...
    def invert(self, columns: object, rows: int, /) -> _Collected: ...
    @property
    def kinds(self) -> list[str]: ...
    @property
    def clocks(self) -> list[str]: ...
    @property
    def has_classes(self) -> bool: ...
    def match(
        self,
        names: Sequence[str],
        with_target: bool = False,
        spelling: dict[str, Any] = ...,
        zone: str = "",
        session_zone: str = "",
        cross_fit: bytes = b"",
        may_lack_past: bool = False,
        has_history: bool = False,
        keeps_sparse: bool = False,
    ) -> Transformer: ...
    def read_history(
        self, names: Sequence[str], columns: object, rows: int, spelling: dict[str, Any], zone: str, /
    ) -> History: ...

def to_sql(recipe: Recipe, table: str, dialect: str, /) -> str: ...
def program_for_onnx(recipe: Recipe, /) -> str: ...
def holds_recipe(path: _Path, /) -> bool: ...
def compare(
    a: Recipe | Input, b: Input, typing: dict[str, Any], a_name: str, b_name: str, threads: int, /
) -> tuple[str, str]: ...

class History: ...

class Transformer:
    @property
    def positions(self) -> list[int]: ...
    def transform_sparsely(
        self, columns: object, rows: int, /
    ) -> tuple[tuple[_Array, Any, Any], list[str], list[tuple[str, str]]]: ...
    def group_keys(self, columns: object, rows: int, /) -> NDArray[np.uint64]: ...
    def transform(
        self,
        columns: object,
        rows: int,
        threads: int,
        /,
        keeps_passed: bool = False,
        may_share: bool = False,
        history: History | None = None,
    ) -> tuple[_Collected, list[str], list[tuple[str, str]]]: ...

def transform_records(
    transformer: Transformer,
    records: list[Any],
    keys: tuple[str, ...],
    outputs: tuple[str, ...],
    passed: tuple[str, ...],
    history: History | None,
    /,
) -> tuple[Any, ...]: ...

class Prepared:
    @property
    def rows(self) -> int: ...
    @property
    def last_names(self) -> list[str]: ...
    @property
    def plan(self) -> Plan: ...
    @property
    def recipe(self) -> Recipe: ...
    @property
    def training_rows(self) -> list[int] | None: ...
    @property
    def findings(self) -> str: ...
    def table(
        self, with_target: bool, threads: int, /, may_share: bool = False, keeps_passed: bool = False
    ) -> _Collected: ...
    def report(self, input: str, threads: int, /) -> tuple[str, str]: ...

def page_html(report: str, /) -> str: ...
def prepare(names: list[str], parts: list[object], rows: int, plan: Plan, score: bool, threads: int, /) -> Prepared: ...
def prepare_input(input: Input, plan: Plan, threads: int, /) -> Prepared: ...

_Model = tuple[_Array, list[float], int]  # Coefficients, intercepts and rounds.

class LogisticOptions:
    penalty: float
    l1_penalty: float
    tolerance: float
    has_intercept: bool

class NetOptions:
    l1_ratio: float
    alphas: list[float]
    count: int
    eps: float
    is_positive: bool

def correlate(x: _Array, y: _Array, by_ranks: bool, threads: int, /) -> tuple[_Array, _Array]: ...
def least_squares(x: _Cells, y: _Array, has_intercept: bool, weights: _Array | None, penalty: float, /) -> _Model: ...
def ridge_path(
    x: _Cells, y: _Array, has_intercept: bool, weights: _Array | None, penalties: list[float], /
) -> tuple[_Array, list[float], _Array]: ...
def logistic(
    x: _Cells, y: _Array, classes: int, weights: _Array, options: LogisticOptions, threads: int, /
) -> _Model: ...
def net_path(
    x: _Cells,
    y: _Array,
    has_intercept: bool,
    weights: _Array | None,
    splits: list[Any],
    options: NetOptions,
    threads: int,
    /,
) -> tuple[list[float], _Array, list[float], _Array, list[int]]: ...

class Pick:
    group: int
    score: float

class SelectOptions:
    method: str
    count: int | None
    threshold: float | None

class Selection:
    selected: list[int]
    scores: list[float]
    reasons: list[str]

class Problem:
    def __init__(
        self, x: object, rows: int, categories: list[int], y: _Array, classes: int, seed: int, threads: int, /
    ) -> None: ...
    def select(self, names: list[str], options: SelectOptions, /) -> Selection: ...
    def selection_shares(self, picks: int, halves: int, /) -> list[float]: ...
    def linear_form(self) -> tuple[_Array, list[int]]: ...

class Metric(Enum):
    r2 = 0
    neg_mean_squared_error = 1
    accuracy = 2
    roc_auc = 3
    neg_log_loss = 4

class Searched:
    ridge: float | None
    has_intercept: bool
    logistic: LogisticOptions | None
    forest: ForestOptions | None
    features_by_width: list[int]
    metric: Metric

class SearchOptions:
    count: int | None
    tolerance: float | None
    def __init__(self, is_forward: bool, /) -> None: ...

class Search:
    steps: list[Pick]
    selected: list[int]

def usual_picks(groups: int, /) -> int: ...
def false_pick_bound(picks: int, groups: int, threshold: float, /) -> float: ...
def search(
    x: _Array,
    group_of: list[int],
    categories: list[int],
    y: _Array,
    classes: int,
    splits: list[Any],
    model: Searched,
    options: SearchOptions,
    threads: int,
    /,
) -> Search | None: ...
def search_by(columns: int, scorer: Callable[[list[int]], float], options: SearchOptions, /) -> Search: ...

class Vocabulary:
    def __init__(self, terms: Sequence[str], /) -> None: ...
    def terms(self) -> list[str]: ...

class TermRules:
    def __init__(
        self, stem: bool, protect: Sequence[str], stop_words: Sequence[str], shortest: int, longest: int, /
    ) -> None: ...
    def words(self, text: str, /) -> list[str]: ...

class TermLimits:
    def __init__(self, fewest_documents: float, most_documents: float, most_terms: int, /) -> None: ...

class Weighting:
    def __init__(self, idf: NDArray[np.float64], norm: int, binary: bool, sublinear: bool, /) -> None: ...

def stem(word: str, /) -> str: ...
def stop_words(language: str, /) -> list[str]: ...
def fit_terms(
    texts: tuple[str | None, ...],
    rules: TermRules,
    known: Vocabulary | None,
    limits: TermLimits,
    weighting: Weighting,
    use_idf: bool,
    smooth: bool,
    threads: int,
    /,
) -> tuple[Vocabulary, NDArray[np.float64], tuple[Any, Any, Any]]: ...
def weigh_terms(
    texts: tuple[str | None, ...], rules: TermRules, vocabulary: Vocabulary, weighting: Weighting, threads: int, /
) -> tuple[Any, Any, Any]: ...

class Worker:
    def update(self, columns: object, rows: int, part: int, rows_before: int, /) -> None: ...
    def merge(self, state: bytes, /) -> None: ...
    def state(self) -> bytes: ...

def worker_for(request: bytes, /) -> Worker: ...
def needs_whole_groups(recipe: Recipe, /) -> bool: ...

class RemoteRows(Protocol):
    def run_pass(self, request: bytes, /) -> list[bytes]: ...
    def gather_groups(self, so_far: str, /) -> None: ...
    def add_row_keys(self, compared: list[str], /) -> None: ...

class RemoteFit(TypedDict):
    recipe: Recipe
    plan: Plan
    findings: str
    cross_fit: bytes
    fold_columns: list[str]
    has_row_keys: bool

def fit_remotely(names: Sequence[str], plan: Plan, zone: str, rows: RemoteRows, threads: int, /) -> RemoteFit: ...
def learn_lines(
    options: str, x: _Cells, weights: _Array | None, earlier: _Array | None, /
) -> tuple[_Array, _Array] | None: ...
def apply_lines(lines: _Array, x: _Cells, inverts: bool, /) -> _Array | None: ...
def is_finite(array: _Array, /) -> bool: ...
def learn_components(options: str, x: _Cells, /) -> tuple[_Array, _Array, _Array, _Array]: ...
def project(x: _Cells, centres: _Array, weights: _Array, /) -> _Array: ...

class TextColumn:
    def tolist(self) -> list[str | None]: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

class SharedReals:
    names: Sequence[str]
    def __init__(self, arrays: list[_Array], /) -> None: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
