"""Tamis turns a raw table into a model-ready one, and shows why each column stayed or went."""

from tamis import _core
from tamis._cleaners import Dropper, Interpolator, OutlierClipper, SimpleImputer
from tamis._correlation import pearson, spearman
from tamis._encoders import DateEncoder, KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, TargetEncoder
from tamis._findings import DataWarning
from tamis._forest import RandomForestClassifier, RandomForestRegressor
from tamis._information import (
    conditional_entropy,
    entropy,
    gini,
    joint_entropy,
    mutual_info_classif,
    mutual_info_regression,
    mutual_information,
)
from tamis._lasso import ElasticNet, ElasticNetCV, Lasso, LassoCV, enet_path, lasso_path
from tamis._linear import LinearRegression, LogisticRegression, Ridge, RidgeCV
from tamis._mergers import PCA, ClusterMerger
from tamis._permutation import permutation_importance
from tamis._prepare import Prepared, prepare
from tamis._recipe import Recipe
from tamis._report import Report
from tamis._scalers import DecimalScaler, LogScaler, MinMaxScaler, RobustScaler, StandardScaler
from tamis._search import SequentialFeatureSelector
from tamis._selectors import (
    CoefficientSelector,
    CorrelationFilter,
    MRMRSelector,
    RankingSelector,
    ShadowSelector,
    StabilitySelector,
)
from tamis._shap import LinearExplainer, TreeExplainer
from tamis._text import TfidfVectorizer, stem, tokenize
from tamis._trees import DecisionTreeClassifier, DecisionTreeRegressor

__version__: str = _core.version
__all__ = [
    "PCA",
    "ClusterMerger",
    "CoefficientSelector",
    "CorrelationFilter",
    "DataWarning",
    "DateEncoder",
    "DecimalScaler",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "Dropper",
    "ElasticNet",
    "ElasticNetCV",
    "Interpolator",
    "KBinsDiscretizer",
    "Lasso",
    "LassoCV",
    "LinearExplainer",
    "LinearRegression",
    "LogScaler",
    "LogisticRegression",
    "MRMRSelector",
    "MinMaxScaler",
    "OneHotEncoder",
    "OrdinalEncoder",
    "OutlierClipper",
    "Prepared",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RankingSelector",
    "Recipe",
    "Report",
    "Ridge",
    "RidgeCV",
    "RobustScaler",
    "SequentialFeatureSelector",
    "ShadowSelector",
    "SimpleImputer",
    "StabilitySelector",
    "StandardScaler",
    "TargetEncoder",
    "TfidfVectorizer",
    "TreeExplainer",
    "conditional_entropy",
    "enet_path",
    "entropy",
    "gini",
    "joint_entropy",
    "lasso_path",
    "mutual_info_classif",
    "mutual_info_regression",
    "mutual_information",
    "pearson",
    "permutation_importance",
    "prepare",
    "spearman",
    "stem",
    "tokenize",
]
