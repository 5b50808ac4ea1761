import doctest
import inspect

import numpy as np
import pandas as pd
import pytest

import tamis
from tamis._docstrings import described

ONLY_RETURNED = {"Comparison", "DataWarning", "Prepared", "Profile", "Report"}


@pytest.mark.parametrize("name", sorted(set(tamis.__all__) - ONLY_RETURNED))
def test_each_parameter_is_described(name):
    value = getattr(tamis, name)
    assert set(inspect.signature(value).parameters) <= described(inspect.getdoc(value))


@pytest.mark.parametrize("name", tamis.__all__)
def test_each_name_has_an_example_that_holds(name):
    names = {"np": np, "pd": pd, "tamis": tamis}
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(getattr(tamis, name)), names, name, None, None)
    assert test.examples
    assert doctest.DocTestRunner().run(test).failed == 0
