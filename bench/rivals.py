"""The fastest specialists. They are not in the environment, so these run only by name, once they are installed."""

from importlib import import_module

import pandas as pd
from sklearn.metrics import r2_score

import tamis
from harness import Race, race, within, workload
from measures import boosted_trees
from models import FOREST
from tables import friedman


def against_woodelf(rows: int, background_rows: int) -> Race:
    model, explainer = boosted_trees(), import_module("woodelf").WoodelfExplainer
    X, background = (
        pd.DataFrame(friedman(count, 30, seed)[0].astype("float32")) if count else None
        for seed, count in ((1, rows), (2, background_rows))
    )
    peers = {"woodelf": lambda: explainer(model, background).shap_values(X)}
    return race(lambda: tamis.TreeExplainer(model, background).shap_values(X), peers, within(1e-3))


@workload
def rival_shap() -> Race:
    return against_woodelf(100_000, 0)


@workload
def rival_interventional() -> Race:
    return against_woodelf(20_000, 1000)


@workload
def rival_forest() -> Race:
    ydf = import_module("ydf")
    (X, y), (new_X, new_y) = friedman(50_000, 30), friedman(20_000, 30, seed=1)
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
