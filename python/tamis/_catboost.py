"""CatBoost's trees, from the JSON that it saves."""

from __future__ import annotations

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tamis import _core

Json = dict[str, Any]


def _nested(tree: Json) -> Json:
    """A symmetric tree as CatBoost writes any other. Its last split is the root."""
    weights = tree["leaf_weights"]
    values = np.reshape(tree["leaf_values"], (len(weights), -1))
    nodes: list[Json] = [{"value": value, "weight": weight} for value, weight in zip(values, weights, strict=True)]
    for split in tree["splits"] or ():
        nodes = [
            {"split": split, "left": left, "right": right} for left, right in zip(nodes[::2], nodes[1::2], strict=True)
        ]
    return nodes[0]


def _arrays(root: Json, features: list[Json], outputs: int, scale: float) -> tuple[Any, ...]:
    nodes, rows = [root], []
    for node in nodes:
        if "split" not in node:
            rows.append((-1, -1, 0, 0.0, False))
            continue
        feature = features[node["split"]["float_feature_index"]]
        gaps_go_left = feature["nan_value_treatment"] != "AsTrue"
        rows.append(
            (
                len(nodes),
                len(nodes) + 1,
                feature["flat_feature_index"],
                float(np.float32(node["split"]["border"])),
                gaps_go_left,
            )
        )
        nodes += node["left"], node["right"]
    covers, values = np.zeros(len(nodes)), np.zeros((len(nodes), outputs))
    for i, node in reversed(list(enumerate(nodes))):
        covers[i] = node["weight"] if rows[i][0] < 0 else covers[rows[i][0]] + covers[rows[i][1]]
        values[i] = node.get("value", 0)
    types = (np.int64, np.int64, np.int64, np.float64, np.uint8)
    columns = (np.array(column, dtype) for column, dtype in zip(zip(*rows, strict=True), types, strict=True))
    return *columns, covers, scale * values.ravel(), {}, 0


def read_catboost(model: Any) -> tuple[_core.Forest, bool]:
    """The trees, and whether their one output is log odds."""
    if not model.is_fitted():
        raise ValueError(f"this {type(model).__name__} is not fitted yet")
    if model.get_cat_feature_indices() or model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise ValueError(
            "a CatBoost model with categories, texts or embeddings splits on statistics of several columns, "
            'which only it can explain. Use its get_feature_importance(type="ShapValues")'
        )
    with TemporaryDirectory() as folder:
        model.save_model(path := str(Path(folder, "model.json")), format="json")
        saved = json.loads(Path(path).read_bytes())
    scale, bias = saved["scale_and_bias"]
    roots = saved["trees"] if "trees" in saved else [_nested(tree) for tree in saved["oblivious_trees"]]
    features = saved["features_info"]["float_features"]
    forest = _core.empty_forest(len(features), 0, [float(own) for own in bias], 1)
    _core.add_trees(forest, [_arrays(root, features, len(bias), scale) for root in roots], True)
    return forest, model.get_all_params().get("loss_function") in ("Logloss", "CrossEntropy")
