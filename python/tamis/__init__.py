"""Tamis turns a raw table into a model-ready one, and shows why each column stayed or went."""

from tamis import _core
from tamis._cleaners import Dropper, Interpolator, OutlierClipper, SimpleImputer
from tamis._encoders import DateEncoder, KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, TargetEncoder
from tamis._forest import RandomForestClassifier, RandomForestRegressor
from tamis._mergers import PCA, ClusterMerger
from tamis._prepare import Prepared, prepare
from tamis._recipe import Recipe
from tamis._report import Report
from tamis._scalers import DecimalScaler, LogScaler, MinMaxScaler, RobustScaler, StandardScaler

__version__: str = _core.version
__all__ = [
    "PCA",
    "ClusterMerger",
    "DateEncoder",
    "DecimalScaler",
    "Dropper",
    "Interpolator",
    "KBinsDiscretizer",
    "LogScaler",
    "MinMaxScaler",
    "OneHotEncoder",
    "OrdinalEncoder",
    "OutlierClipper",
    "Prepared",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "Recipe",
    "Report",
    "RobustScaler",
    "SimpleImputer",
    "StandardScaler",
    "TargetEncoder",
    "prepare",
]
