"""Tamis turns a raw table into a model-ready one, and shows why each column stayed or went."""

from tamis import _core
from tamis._forest import RandomForestClassifier, RandomForestRegressor
from tamis._prepare import Prepared, prepare
from tamis._recipe import Recipe
from tamis._report import Report

__version__: str = _core.version

__all__ = ["Prepared", "RandomForestClassifier", "RandomForestRegressor", "Recipe", "Report", "prepare"]
