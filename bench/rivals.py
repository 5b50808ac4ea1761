"""The fastest specialists. They are not in the environment, so these run only by name, once they are installed."""

import subprocess
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

import tamis
from harness import Race, race, scratch, script, timed, workload
from measures import boosted_trees
from models import FOREST
from tables import chained, friedman


def against_woodelf(rows: int, background_rows: int) -> Race:
    model, explainer = boosted_trees(), import_module("woodelf").WoodelfExplainer
    X, background = (
        pd.DataFrame(friedman(count, 30, seed)[0].astype("float32")) if count else None
        for seed, count in ((1, rows), (2, background_rows))
    )
    peers = {"woodelf": lambda: explainer(model, background).shap_values(X)}
    notes = []

    def agree(ours: np.ndarray, theirs: pd.DataFrame) -> None:
        """The model's own predictions say whose values add up."""
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        rests = [model.predict(X.to_numpy()) - values.sum(axis=1) for values in (ours, theirs)]
        wrong = [np.sum(np.abs(rest - np.median(rest)) > 1e-3) for rest in rests]
        differing = np.sum(np.abs(ours - theirs).max(axis=1) > 1e-3)
        notes.append(f"{differing} rows differ; {wrong[0]} of ours and {wrong[1]} of theirs miss their prediction")

    outcome = race(lambda: tamis.TreeExplainer(model, background).shap_values(X), peers, agree)
    return Race(outcome.ours, outcome.peers, notes)


@workload(large=100_000)
def rival_shap(rows: int) -> Race:
    """Through 300 trees of depth 8."""
    return against_woodelf(rows, 0)


@workload(large=20_000)
def rival_interventional(rows: int) -> Race:
    """The same against a background of 1,000."""
    return against_woodelf(rows, 1000)


@workload(large=50_000)
def rival_forest(rows: int) -> Race:
    """As `forest`."""
    ydf = import_module("ydf")
    (X, y), (new_X, new_y) = friedman(rows, 30), friedman(20_000, 30, seed=1)
    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.REGRESSION,
        num_trees=100,
        max_depth=-1,
        min_examples=5,
        num_candidate_attributes=10,
        compute_oob_performances=False,
        num_threads=2,
    )
    frame, new = (pd.DataFrame(each).add_prefix("x") for each in (X, new_X))
    notes = []
    outcome = race(
        lambda: tamis.RandomForestRegressor(**FOREST).fit(X, y),
        {"YDF": lambda: learner.train(frame.assign(y=y), verbose=0)},
        lambda ours, theirs: notes.append(
            f"R² {ours.score(new_X, new_y):.4f} against {r2_score(new_y, theirs.predict(new)):.4f}"
        ),
    )
    return Race(outcome.ours, outcome.peers, notes)


@workload(large=50_000)
def rival_onedal(rows: int) -> Race:
    """As `forest`. oneDAL splits on 256 bins of each column."""
    (X, y), (new_X, new_y) = friedman(rows, 30), friedman(20_000, 30, seed=1)
    peer = import_module("sklearnex.ensemble").RandomForestRegressor(**FOREST)
    notes = []
    outcome = race(
        lambda: tamis.RandomForestRegressor(**FOREST).fit(X, y),
        {"oneDAL": lambda: peer.fit(X, y)},
        lambda ours, theirs: notes.append(
            f"R² {ours.score(new_X, new_y):.4f} against {theirs.score(new_X, new_y):.4f}"
        ),
    )
    return Race(outcome.ours, outcome.peers, notes)


GLMNET = """
suppressMessages(library(glmnet))
rows <- as.integer(commandArgs(TRUE)[2])
cells <- matrix(readBin(commandArgs(TRUE)[1], "double", rows * 5001), nrow = rows, byrow = TRUE)
x <- cells[, -5001]
fit <- function() cv.glmnet(x, cells[, 5001], foldid = ceiling(5 * (1:rows) / rows), standardize = FALSE)
cat(min(replicate(5, system.time(fit())[["elapsed"]])))
"""


@workload(large=500)
def rival_lasso(rows: int) -> Race:
    """As `lasso-wide`. Both rivals have their default tolerances, and one core."""
    X, y = chained(rows, 5000)
    seconds, ours = timed(lambda: tamis.LassoCV(eps=1e-2).fit(X, y))
    with tempfile.TemporaryDirectory() as folder:
        np.c_[X, y].tofile(Path(folder, "cells"))
        Path(folder, "fit.R").write_text(GLMNET)
        glmnet = float(subprocess.check_output(["Rscript", Path(folder, "fit.R"), Path(folder, "cells"), str(rows)]))
    model = import_module("skglm").Lasso()

    def paths() -> None:
        for rows in [*(training for training, _ in KFold().split(X)), slice(None)]:
            model.path(np.asfortranarray(X[rows]), y[rows], ours.alphas_)

    paths()  # It compiles on its first call.
    return Race(seconds, {"glmnet": glmnet, "skglm": timed(paths)[0]})


OPTBINNING = """
import sys, timeit
sys.modules["pyarrow"] = None  # Its copy of RE2 would crash OR-Tools.
import numpy as np, optbinning
del sys.modules["pyarrow"]
X, y = np.load(sys.argv[1]), np.load(sys.argv[2])
names = [f"x{j}" for j in range(X.shape[1])]
trends = {name: {"monotonic_trend": "auto_asc_desc"} for name in names}
process = optbinning.BinningProcess(names, binning_fit_params=trends)
print(min(timeit.repeat(lambda: process.fit_transform(X, y), number=1, repeat=3)))
"""


@workload(small=2000, large=300_000)
def rival_bins(rows: int) -> Race:
    """Monotone bins of 20 columns, and their weights of evidence."""
    X, y = friedman(rows, 20)
    events = (y > np.quantile(y, 0.8)).astype(int)
    np.save(scratch("X.npy"), X)
    np.save(scratch("y.npy"), events)
    names = [f"x{j}" for j in range(20)]
    plan = [{"name": "bin", "method": "monotone", "bins": 10}, {"name": "encode", "method": "woe", "columns": names}]
    ours = timed(lambda: tamis.Recipe(plan).fit_transform(X, events))[0]
    return Race(ours, {"optbinning": float(script(OPTBINNING, scratch("X.npy"), scratch("y.npy"))())})


@workload(small=2000, large=200_000)
def rival_ngrams(rows: int) -> Race:
    """A column of misspelt names, as 100 n-grams or as skrub's 30 components."""
    rng = np.random.default_rng(0)
    stems = ["".join(word) for word in rng.choice(list("abcdefghijklmnoprstu"), (300, 12))]
    picks, cuts = rng.integers(0, 300, (rows, 2)), rng.integers(0, 12, rows)
    cells = [f"{stems[a][:cut]}{stems[a][cut + 1 :]} {stems[b]}" for (a, b), cut in zip(picks, cuts, strict=True)]
    frame, encoder = pd.DataFrame({"name": cells}), import_module("skrub").StringEncoder()
    recipe = tamis.Recipe([{"name": "encode", "method": "ngram"}])
    return Race(
        timed(lambda: recipe.fit_transform(frame))[0], {"skrub": timed(lambda: encoder.fit_transform(frame["name"]))[0]}
    )


@workload(small=2000)
def rival_search(rows: int) -> Race:
    """The automatic plan on 10 columns, against OpenFE's search alone."""
    X, amounts = friedman(rows, 10)
    y = (amounts > np.median(amounts)).astype(int)  # OpenFE's regression fails on scikit-learn 1.6 and later.
    frame, search = pd.DataFrame(X).add_prefix("x"), import_module("openfe").OpenFE()
    options = {"task": "classification", "n_jobs": 2, "verbose": False, "tmp_save_path": str(scratch("openfe.feather"))}
    peer = timed(lambda: search.fit(frame, label=pd.DataFrame({"y": y}), **options))[0]
    return Race(timed(lambda: tamis.Recipe().fit(frame, y))[0], {"OpenFE": peer})
