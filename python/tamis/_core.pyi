from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str

_Collected = tuple[NDArray[np.float64], list[tuple[int, Any]]]

class Error(ValueError): ...

class Criterion(Enum):
    gini = 0
    entropy = 1

class TreeOptions:
    criterion: Criterion
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int

class ForestOptions:
    tree: TreeOptions
    trees: int
    bootstrap: bool
    draws: int
    seed: int

class Forest:
    def predict(self, x: NDArray[np.float64], threads: int, /) -> NDArray[np.float64]: ...
    def gini_importance(self) -> list[float]: ...

def train_forest(
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    classes: int,
    weights: NDArray[np.float64],
    options: ForestOptions,
    threads: int,
    /,
) -> Forest: ...

class TypingWords:
    decimal: str | None
    date_order: str | None
    missing: list[str]
    types: list[str]
    drop: list[str]
    passed: list[str]
    def set_all(self, kind: str, /) -> None: ...

class Settings:
    target: str | None
    task: str | None
    time: str | None
    group: str | None
    keep: list[str]
    seed: int | None
    keep_codes: bool
    typing: TypingWords

class PlanChoices:
    outliers: str | None
    fence: float | None
    fill: str | None
    scale: str | None
    select: str | None

class Plan:
    @staticmethod
    def automatic(settings: Settings, choices: PlanChoices, /) -> Plan: ...
    @staticmethod
    def of_steps(json: str, settings: Settings, choices: PlanChoices, /) -> Plan: ...
    @staticmethod
    def of_text(toml: str, settings: Settings, choices: PlanChoices, /) -> Plan: ...
    def text(self) -> str: ...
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
    def invert(self, columns: object, rows: int, /) -> _Collected: ...
    def match(self, names: tuple[str, ...], /) -> Transformer: ...

class Transformer:
    @property
    def positions(self) -> list[int]: ...
    def transform(self, columns: object, rows: int, threads: int, /) -> tuple[_Collected, list[str], list[str]]: ...

class Prepared:
    @property
    def recipe(self) -> Recipe: ...
    @property
    def training_rows(self) -> list[int] | None: ...
    def table(self, with_target: bool, threads: int, /) -> _Collected: ...
    def report(self, input: str, /) -> tuple[str, str, str]: ...

def prepare(names: list[str], parts: list[object], rows: int, plan: Plan, score: bool, threads: int, /) -> Prepared: ...
