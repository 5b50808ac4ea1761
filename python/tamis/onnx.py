"""Importing this teaches skl2onnx to convert a `Recipe`, so that a pipeline of one and a model becomes one file."""

from __future__ import annotations

from typing import Any

import numpy as np
import skl2onnx
from onnx import TensorProto, helper, numpy_helper
from skl2onnx.common.data_types import DoubleTensorType, FloatTensorType, StringTensorType
from sklearn import linear_model
from sklearn.pipeline import Pipeline

from tamis._linear_model import LinearRegressor
from tamis._logistic import LogisticRegression
from tamis._onnx import ML_OPSET, OPSET, Graph
from tamis._onnx_nodes import rename
from tamis._recipe import Recipe
from tamis._tree_model import TreeModel

__all__ = ["convert", "initial_types"]

_LINEAR = ("coef_", "intercept_", "classes_", "n_features_in_")


def initial_types(recipe: Recipe) -> list[tuple[str, Any]]:
    """The inputs of a fitted recipe, as skl2onnx takes them."""
    return [
        (name, (StringTensorType if kind == TensorProto.STRING else DoubleTensorType)([None, 1]))
        for name, kind in Graph(recipe._fitted()).inputs.items()
    ]


def _in_sklearn(step: Any) -> Any:
    """Tamis's models as scikit-learn's, which skl2onnx knows."""
    if not isinstance(step, LinearRegressor | LogisticRegression):
        return step.to_sklearn() if hasattr(step, "to_sklearn") else step
    twin = linear_model.LinearRegression() if isinstance(step, LinearRegressor) else linear_model.LogisticRegression()
    vars(twin).update({name: value for name, value in vars(step).items() if name in _LINEAR})
    return twin


def _split_in_double_precision(converted: Any, model: Any) -> None:
    """As Tamis's trees do. In single precision, a value on a threshold could go the other way."""
    ensemble = next(node for node in converted.graph.node if node.op_type.startswith("TreeEnsemble"))
    makers = {node.output[0]: node for node in converted.graph.node}
    while (cast := makers[ensemble.input[0]]).op_type in ("Cast", "Identity"):
        ensemble.input[0] = cast.input[0]
    trees = [tree.tree_ for tree in getattr(model, "estimators_", [model])]
    given = {own.name: own for own in ensemble.attribute}
    nodes = zip(given["nodes_treeids"].ints, given["nodes_nodeids"].ints, strict=True)
    thresholds = np.array([trees[tree].threshold[node] for tree, node in nodes])
    ensemble.attribute.append(helper.make_attribute("nodes_values_as_tensor", numpy_helper.from_array(thresholds)))
    ensemble.attribute.remove(given["nodes_values"])
    for opset in (own for own in converted.opset_import if own.domain == ensemble.domain):
        opset.version = ML_OPSET


def convert(pipeline: Any, **options: Any) -> Any:
    """A fitted pipeline that starts with a `Recipe`, as an `onnx.ModelProto` whose inputs have the columns' own names.

    `options` go to `skl2onnx.convert_sklearn`.
    """
    types = initial_types(pipeline[0])
    # skl2onnx would change names that are not plain words.
    plain = [(f"tamis_input{j}", kind) for j, (_, kind) in enumerate(types)]
    options = {"target_opset": {"": OPSET, "ai.onnx.ml": ML_OPSET}, **options}
    model = skl2onnx.convert_sklearn(
        Pipeline([(name, _in_sklearn(step)) for name, step in pipeline.steps]), initial_types=plain, **options
    )
    if len(pipeline) == 2 and isinstance(pipeline[1], TreeModel):
        _split_in_double_precision(model, pipeline[1])
    taken = {name for node in model.graph.node for name in node.output} | {own.name for own in model.graph.initializer}
    renamed = {given: name for (given, _), (name, _) in zip(plain, types, strict=True)}
    renamed |= {name: f"tamis_{name}" for name, _ in types if name in taken}
    for value in (*model.graph.input, *model.graph.output, *model.graph.initializer):
        value.name = renamed.get(value.name, value.name)
    rename(model.graph.node, renamed)
    return model


def _parse(scope: Any, recipe: Recipe, inputs: list[Any], custom_parsers: Any = None) -> Any:
    operator = scope.declare_local_operator("TamisRecipe", recipe)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable("features", FloatTensorType()))
    return operator.outputs


def _find_shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, len(operator.raw_operator.get_feature_names_out())])


def _add_nodes(scope: Any, operator: Any, container: Any) -> None:
    graph = Graph(operator.raw_operator._fitted())
    if len(operator.inputs) != len(graph.inputs):
        raise ValueError("a recipe takes one input for each column. Give tamis.onnx.initial_types(recipe)")
    names = {name: variable.full_name for name, variable in zip(graph.inputs, operator.inputs, strict=True)}
    nodes, constants = graph.parts()
    for tensor in constants:
        name = names[tensor.name] = scope.get_unique_variable_name("constant")
        container.add_node(
            "Constant", [], name, value=numpy_helper.from_array(numpy_helper.to_array(tensor)), op_version=OPSET
        )
    names |= {name: scope.get_unique_variable_name(node.op_type.lower()) for node in nodes for name in node.output}
    rename(nodes, names)
    for node in nodes:
        container.add_node(
            node.op_type,
            list(node.input),
            list(node.output),
            op_domain=node.domain,
            op_version=ML_OPSET if node.domain else OPSET,
            name=scope.get_unique_operator_name(node.op_type),
            **{own.name: helper.get_attribute_value(own) for own in node.attribute},
        )
    # ONNX's trees and classifiers take only single precision.
    output, name = operator.outputs[0].full_name, scope.get_unique_operator_name("Cast")
    container.add_node("Cast", names[graph.output], output, to=TensorProto.FLOAT, op_version=OPSET, name=name)


skl2onnx.update_registered_converter(Recipe, "TamisRecipe", _find_shape, _add_nodes, parser=_parse)
