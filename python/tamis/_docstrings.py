"""The parameters that mean the same wherever they appear. They are described once, and added to each docstring."""

from __future__ import annotations

import inspect
import re
from typing import Any

_ONLY_HOW = "Accepted, so that scikit-learn's calls work. It says how to compute, and changes nothing here."

_USUAL = {
    "X": "The inputs: an array, or a pandas, Polars or Arrow table.",
    "y": "The target, with a value for each row.",
    "alpha : float": "The strength of the penalty, from 0.",
    "alphas : int or list of float": "The penalties to try, or how many to space evenly on a log scale.",
    "base : float": "Of the logarithm. 2 gives bits.",
    "bootstrap : bool": "Give each tree its own draw of the rows, with replacement.",
    "categorical_features": "Columns of numbers that split as categories: names, positions or a mask.",
    "ccp_alpha : float": "Prune each branch that lowers the impurity by less than this for each leaf.",
    'class_weight : dict, "balanced" or None': 'A weight for each class. "balanced" gives all the same total.',
    "criterion : str": '"squared_error" for numbers. "gini", "entropy", "log_loss" or "gain_ratio" for classes.',
    "cv : int, splitter or list of splits": "The folds. None gives five.",
    'discrete_features : "auto", bool, mask or list of int': "Columns that hold levels and not amounts.",
    "dtype : NumPy type": "Of the result.",
    "eps : float": "The least penalty on the path, as a share of the greatest.",
    "feature_names : list of str": "For the plots. By default the frame's.",
    "fit_intercept : bool": "Fit a constant too, which is never penalised.",
    "l1_ratio : float": "The share of the penalty that is L1, from 0 to 1.",
    "max_depth : int or None": "The most splits from the root to a leaf.",
    "max_features": 'How many columns each split tries: a number, a share, "sqrt", "log2", or None for all.',
    "max_leaf_nodes : int or None": "The most leaves of a tree. The best splits are made first.",
    "max_samples : int, float or None": "How many rows each draw takes, or their share.",
    "min_impurity_decrease : float": "The least that a split must lower the weighted impurity.",
    "min_samples_leaf : int or float": "The fewest rows in a leaf, or their share.",
    "min_samples_split : int or float": "The fewest rows in a node that splits, or their share.",
    "min_weight_fraction_leaf : float": "The least share of all the weight in a leaf.",
    "n_estimators : int": "The number of trees.",
    "n_jobs : int or None": "The threads. None uses every core. Results do not depend on it.",
    "n_neighbors : int": "For amounts. More give a steadier estimate, with more bias.",
    "oob_score : bool or callable": "Score each row by the trees that did not draw it, or with this metric.",
    "p_values : bool": "Also return the p-values.",
    "positive : bool": "Keep the coefficients from being negative.",
    "random_state : int, RandomState or None": "The seed. None is 0, so that results repeat.",
    "scoring : str, callable or None": "One of scikit-learn's scorers. None is the estimator's own `score`.",
    'splits : {"binary", "multiway"}': "Part a category's levels into two sets, or give each a branch.",
    'task : {"auto", "classification", "regression"}': 'What the target is. "auto" goes by its values.',
    "threads : int or None": "None uses every core. Results do not depend on it.",
    **dict.fromkeys(("copy", "copy_X"), "Accepted, so that scikit-learn's calls work. The input is never changed."),
    **dict.fromkeys(
        re.findall(
            r"\w+",
            "dual gcv_mode intercept_scaling iterated_power max_iter n_oversamples power_iteration_normalizer "
            "precompute selection solver subsample svd_solver tol verbose warm_start",
        ),
        _ONLY_HOW,
    ),
}
_BY_NAME = {head.partition(" ")[0]: f"{head}\n    {text}\n" for head, text in _USUAL.items()}
_SECTION = re.compile(r"^(?=\w+\n-{4,}\n)", re.MULTILINE)
_HEADING = "Parameters\n----------\n"


def described(docstring: str) -> set[str]:
    """The parameters that have an entry."""
    entries = next((part for part in _SECTION.split(docstring) if part.startswith(_HEADING)), "")
    return set(re.findall(r"\w+", " ".join(re.findall(r"^[\w*][^:\n]*", entries.removeprefix(_HEADING), re.MULTILINE))))


def complete(value: Any) -> None:
    if not value.__doc__:  # Python was asked to drop them.
        return
    docstring = inspect.cleandoc(value.__doc__)
    known, unsupported = described(docstring), getattr(value, "_unsupported", ())
    entries = "".join(
        f"{name}\n    Not supported: only its default is accepted.\n" if name in unsupported else _BY_NAME.get(name, "")
        for name in inspect.signature(value).parameters
        if name not in known
    )
    if entries:
        summary, *sections = _SECTION.split(docstring)
        own = sections.pop(0) if sections and sections[0].startswith(_HEADING) else _HEADING
        value.__doc__ = "".join([summary.rstrip(), "\n\n", own.rstrip(), "\n", entries, "\n", *sections]).rstrip()
