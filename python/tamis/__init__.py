"""Tamis turns a raw table into a model-ready one, and shows why each column stayed or went."""

from tamis import (
    _bins,
    _cleaners,
    _compare,
    _core,
    _correlation,
    _dates,
    _docstrings,
    _encoders,
    _findings,
    _forest,
    _images,
    _information,
    _lasso,
    _linear,
    _logistic,
    _mergers,
    _permutation,
    _prepare,
    _profile,
    _read,
    _recipe,
    _report,
    _scalers,
    _search,
    _selectors,
    _shap,
    _text,
    _trees,
)
from tamis._bins import *
from tamis._cleaners import *
from tamis._compare import *
from tamis._correlation import *
from tamis._dates import *
from tamis._encoders import *
from tamis._findings import *
from tamis._forest import *
from tamis._images import *
from tamis._information import *
from tamis._lasso import *
from tamis._linear import *
from tamis._logistic import *
from tamis._mergers import *
from tamis._permutation import *
from tamis._prepare import *
from tamis._profile import *
from tamis._read import *
from tamis._recipe import *
from tamis._report import *
from tamis._scalers import *
from tamis._search import *
from tamis._selectors import *
from tamis._shap import *
from tamis._text import *
from tamis._trees import *

__version__: str = _core.version

__all__: list[str] = []
__all__ += _bins.__all__
__all__ += _cleaners.__all__
__all__ += _compare.__all__
__all__ += _correlation.__all__
__all__ += _dates.__all__
__all__ += _encoders.__all__
__all__ += _findings.__all__
__all__ += _forest.__all__
__all__ += _images.__all__
__all__ += _information.__all__
__all__ += _lasso.__all__
__all__ += _linear.__all__
__all__ += _logistic.__all__
__all__ += _mergers.__all__
__all__ += _permutation.__all__
__all__ += _prepare.__all__
__all__ += _profile.__all__
__all__ += _read.__all__
__all__ += _recipe.__all__
__all__ += _report.__all__
__all__ += _scalers.__all__
__all__ += _search.__all__
__all__ += _selectors.__all__
__all__ += _shap.__all__
__all__ += _text.__all__
__all__ += _trees.__all__

for _name in __all__:
    _docstrings.complete(globals()[_name])
