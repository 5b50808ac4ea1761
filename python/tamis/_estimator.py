"""What all the estimators share."""

from __future__ import annotations

import inspect
import math
from functools import cache
from numbers import Integral, Real
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array


@cache
def _defaults_of(kind: type, names: tuple[str, ...]) -> list[tuple[str, Any]]:
    return [(name, each.default) for name, each in inspect.signature(kind).parameters.items() if name in names]


class Estimator(BaseEstimator):  # type: ignore[misc]
    # scikit-learn's parameters that are taken only at their defaults.
    _unsupported: ClassVar[tuple[str, ...]] = ()

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """scikit-learn would inspect the class at each `get_params`, which takes longer than a small fit."""
        return list(super()._get_param_names())

    def _store(self, parameters: dict[str, Any]) -> None:
        self.__dict__.update(parameters)
        del self.__dict__["self"]

    def _refuse_unsupported(self, also: tuple[str, ...] = ()) -> None:
        for name, default in _defaults_of(cast(type, type(self)), self._unsupported + also):
            value = getattr(self, name)
            if value is not default and not np.array_equal(value, default):
                raise ValueError(f"{name} is not supported{' in a plan' * (name in also)}, and must be {default!r}")

    def _accept(self, name: str, *choices: Any) -> None:
        """Checks a parameter that only says how to compute, and so changes nothing."""
        self._choice(name, dict.fromkeys(choices))

    def _as_asked(self, result: Any) -> Any:
        """A frame comes back as a frame, unless `set_output` has asked for arrays."""
        asked = self.__dict__.get("_sklearn_output_config")
        if asked is None or asked.get("transform") != "default" or not hasattr(result, "columns"):
            return result
        return np.array(result)

    def _choice(self, name: str, choices: dict[Any, Any]) -> Any:
        """What a parameter's value stands for."""
        value = getattr(self, name)
        if not isinstance(value, str | None) or value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
        return choices[value]


def number(name: str, value: object) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def count(name: str, value: object, *, least: int, whole: int | None = None, rounding: Any = math.ceil) -> int:
    """A whole number of at least `least` or, if there is a `whole`, a share of it."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        if int(value) < least:
            raise ValueError(f"{name} must be at least {least}, not {value}")
        return min(int(value), 2**62)
    if whole is None or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number{'' if whole is None else ' or a share'}, not {value!r}")
    if not 0 < float(value) <= 1:
        raise ValueError(f"{name} must be a whole number or a share above 0 and up to 1, not {value}")
    return max(least, int(rounding(float(value) * whole)))


def between(name: str, value: object, least: float, most: float = math.inf) -> float:
    if not least <= number(name, value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return number(name, value)


def weights_of(sample_weight: Any, rows: int) -> NDArray[np.float64]:
    if sample_weight is None or isinstance(sample_weight, Real):
        return np.full(rows, 1.0 if sample_weight is None else float(sample_weight))
    weights: NDArray[np.float64] = check_array(
        sample_weight, dtype=np.float64, ensure_2d=False, order="C", input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but y has {(rows,)}")
    return weights


def checked_weights(sample_weight: Any, rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    weights = weights_of(sample_weight, rows)
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("no weight may be negative, and not all may be zero")
    return weights
