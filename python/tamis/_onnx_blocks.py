"""Joins the columns of an ONNX graph that are computed alike, so that one node serves them all."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from onnx import numpy_helper

from tamis._onnx_nodes import Nodes, operation_of

_CELL_BY_CELL = frozenset(
    [
        "Abs",
        "Add",
        "And",
        "Cast",
        "Cos",
        "Div",
        "Equal",
        "Exp",
        "Floor",
        "Greater",
        "GreaterOrEqual",
        "IsNaN",
        "Less",
        "LessOrEqual",
        "Log",
        "Mod",
        "Mul",
        "Not",
        "Or",
        "Pow",
        "Round",
        "Sin",
        "Sqrt",
        "Sub",
        "Where",
    ]
)


def _forms_of(graph: Nodes, inputs: Mapping[str, int]) -> dict[str, int]:
    """A number for each value. Two have the same if they differ only in their inputs and constants."""
    numbers: dict[object, int] = {}
    forms = {name: numbers.setdefault(("input", kind), len(numbers)) for name, kind in inputs.items()}
    for name, tensor in graph.constants.items():
        forms[name] = numbers.setdefault(("constant", tensor.data_type), len(numbers))
    for name, node in graph.nodes.items():
        form: object = name
        if node.op_type in _CELL_BY_CELL:
            form = operation_of(node), *(forms[own] for own in node.input)
        elif node.op_type == "Gather":  # Tables that are read at the same places.
            form = forms[node.input[0]], graph.constants[node.input[0]].dims[0], node.input[1]
        forms[name] = numbers.setdefault(form, len(numbers))
    return forms


def _join(graph: Nodes, columns: tuple[str, ...], blocks: dict[tuple[str, ...], str]) -> str:
    """Values of one form, side by side. If they are all one value, that is left to be broadcast."""
    waiting = [columns]
    while waiting:
        own = waiting.pop()
        if len(set(own)) == 1:
            blocks[own] = own[0]
        elif own[0] in graph.constants:
            cells = np.stack([numpy_helper.to_array(graph.constants[name]) for name in own], axis=-1)
            blocks[own] = graph.constant(cells, cells.dtype)
        elif own[0] not in graph.nodes:
            blocks[own] = graph.add("Concat", *own, axis=1)
        else:
            operands = list(zip(*(graph.nodes[name].input for name in own), strict=True))
            if missing := [each for each in operands if each not in blocks]:
                waiting += [own, *missing]
            elif graph.nodes[own[0]].op_type == "Gather":
                blocks[own] = graph.add("GatherND", *(blocks[each] for each in operands))
            else:
                blocks[own] = graph.like(graph.nodes[own[0]], [blocks[each] for each in operands])
    return blocks[columns]


def matrix_of(graph: Nodes, inputs: Mapping[str, int], columns: list[str]) -> str:
    """One matrix of columns that are each N × 1."""
    forms = _forms_of(graph, inputs)
    groups: dict[int, list[str]] = {}
    for name in dict.fromkeys(columns):
        groups.setdefault(forms[name], []).append(name)
    blocks: dict[tuple[str, ...], str] = {}
    matrix = graph.add("Concat", *(_join(graph, tuple(own), blocks) for own in groups.values()), axis=1)
    places = {name: j for j, name in enumerate(name for own in groups.values() for name in own)}
    if list(places) == columns:
        return matrix
    return graph.add("Gather", matrix, graph.constant([places[name] for name in columns], np.int64), axis=1)
