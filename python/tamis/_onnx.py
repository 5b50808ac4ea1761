"""The core's program for a recipe, as an ONNX graph. Every value is a column: N × 1."""

from __future__ import annotations

import json
import math
from functools import reduce
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper

from tamis import _core
from tamis._conventions import CoreErrors
from tamis._onnx_blocks import matrix_of
from tamis._onnx_nodes import Nodes

OPSET, ML_OPSET = 20, 3
_FEW_LEVELS = 100
_BLANKED = [("column", None), ("constant", "")]  # An input's gaps are blank already.
_DOMAIN = "ai.onnx.ml"
_SAME = {"add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "pow": "Pow", "ln": "Log"}
_SAME |= {name: name.capitalize() for name in ("abs", "cos", "exp", "floor", "sin", "sqrt")}

Term = dict[str, Any]


def _lower(graph: Nodes, text: str) -> str:
    """Of ASCII's letters, since a server may lack any other locale."""
    flat = graph.add("Reshape", text, graph.constant([-1], np.int64))
    lowered = graph.add("StringNormalizer", flat, case_change_action="LOWER", is_case_sensitive=1, locale="C")
    return graph.add("Reshape", lowered, graph.constant([-1, 1], np.int64))


def _trim(graph: Nodes, text: str) -> str:
    """A split into one part drops the outer spaces. A last word keeps that part there when all texts are blank."""
    flat = graph.add("Reshape", text, graph.constant([-1], np.int64))
    parts = graph.add("StringSplit", graph.add("Concat", flat, graph.constant(["x"], object), axis=0), maxsplit=0)
    if len(outputs := graph.nodes[parts].output) == 1:
        outputs.append(graph.name("counts"))
    return graph.add("Slice", parts, graph.constant([0], np.int64), graph.constant([-1], np.int64))


def _branch(graph: Nodes, places: str) -> Any:
    nodes, constants = graph.needed_for(places)
    output = helper.make_tensor_value_info(places, TensorProto.INT64, [None, 1])
    return helper.make_graph(nodes, places, [], [output], constants)


class Graph:
    """A number is a tensor with NaN for gaps. Text is a tensor and where its gaps are, and a truth is where it holds
    and where it fails. Nodes that no output needs are left out at the end."""

    def __init__(self, recipe: _core.Recipe) -> None:
        with CoreErrors():
            program = json.loads(_core.program_for_onnx(recipe))
        self._inputs: dict[str, int] = {}
        self._values: list[Any] = []
        # No column's name starts so.
        self._graph = Nodes("_" * (1 + max((len(name) - len(name.lstrip("_")) for name in recipe.needed), default=0)))
        self._node, self._constant = self._graph.add, self._graph.constant
        self._trimmed: dict[str, str] = {}  # For each text without outer spaces, its input.
        self._lowered: dict[str, str] = {}  # For each text in small letters, the text that it was.
        self._picked: dict[str, tuple[list[Any], str]] = {}  # For each number from a table, the table and its places.
        self._terms: list[Term] = program["terms"]
        for term in self._terms:
            self._values.append(term and self._translate(term, [self._values[i] for i in term["operands"]]))
        self.inputs = {name: self._inputs[name] for name in recipe.needed if name in self._inputs} | self._inputs
        self.names = [output["name"] for output in program["outputs"]]
        self.output = self._matrix([self._output(own, self._terms[own["term"]]) for own in program["outputs"]])

    def _where(self, condition: str, value: Any, otherwise: Any) -> Any:
        if isinstance(value, str):
            return self._node("Where", condition, value, otherwise)
        gaps = self._node("And", condition, value[1]), self._node("And", self._node("Not", condition), otherwise[1])
        return self._node("Where", condition, value[0], otherwise[0]), self._node("Or", *gaps)

    def _gaps(self, value: Any) -> str:
        return self._node("IsNaN", value) if isinstance(value, str) else str(value[1])

    def _pick(self, values: list[Any], places: str, *, is_text: bool) -> Any:
        if not is_text:
            self._picked[picked := self._node("Gather", self._constant(values), places)] = values, places
            return picked
        texts, gaps = [value or "" for value in values], [value is None for value in values]
        return tuple(self._node("Gather", self._constant(*own), places) for own in ((texts, object), (gaps, bool)))

    def _indicator(self, condition: int) -> str:
        """1 where a term holds. For one of a few levels, it comes straight from a table."""
        test = self._terms[condition]
        code, level = test["operands"][0], self._terms[test["operands"][-1]]
        values, places = self._picked.get(self._values[code], ([], ""))
        if test["op"] == "equal" and level["value"] is not None and 0 < len(values) <= _FEW_LEVELS:
            return str(self._pick([value == level["value"] for value in values], places, is_text=False))
        return self._node("Cast", self._values[condition][0], to=TensorProto.DOUBLE)

    def _places_among(self, keys: list[str], text: str) -> str:
        """From 1, or 0 for a text that is no key."""
        codes = {"keys_strings": keys, "values_int64s": range(1, len(keys) + 1), "default_int64": 0}
        if text not in self._lowered:
            return self._node("LabelEncoder", text, domain=_DOMAIN, **codes)
        # Trimming and changing case are slow, so they wait for a text that is not spelt in one of the usual ways.
        usual = {way(key): place for place, key in enumerate(keys, 1) for way in (str.upper, str.title, str)}
        usual = {own: place for own, place in usual.items() if own.encode().lower().decode() == keys[place - 1]}
        usual.setdefault("", 0)
        known = {"keys_strings": list(usual), "values_int64s": list(usual.values()), "default_int64": -1}
        cased = self._lowered[text]
        given = self._trimmed.get(cased, cased)
        places = self._node("LabelEncoder", given, domain=_DOMAIN, **known)
        same, other = Nodes(self._graph.name("known")), Nodes(self._graph.name("other"))
        lowered = other.add(
            "LabelEncoder", _lower(other, given if given == cased else _trim(other, given)), domain=_DOMAIN, **codes
        )
        are_known = self._node("Greater", self._node("ReduceMin", places, keepdims=0), self._constant(-1, np.int64))
        then_branch, else_branch = _branch(same, same.add("Identity", places)), _branch(other, lowered)
        return self._node("If", are_known, then_branch=then_branch, else_branch=else_branch)

    def _count_edges(self, x: str, edges: list[float]) -> str:
        """Those that are at most `x`, by a binary search."""
        steps = len(edges).bit_length()
        table = self._constant([math.nan, *edges, *[math.nan] * (2**steps - 1 - len(edges))])
        count = self._constant(0, np.int64)
        for step in reversed(range(steps)):
            trial = self._node("Add", count, self._constant(2**step, np.int64))
            count = self._node("Where", self._node("LessOrEqual", self._node("Gather", table, trial), x), trial, count)
        return count

    def _look_up(self, term: Term, x: Any, otherwise: Any = None) -> Any:
        if "edges" in term:
            return self._pick(term["values"], self._count_edges(x, term["edges"]), is_text=False)
        keys = term["keys"]
        if isinstance(x, str):
            places = self._count_edges(x, keys)
            is_found = self._node("Equal", self._pick([None, *keys], places, is_text=False), x)
        else:
            places = self._places_among(keys, x[0])
            if (usual := self._terms[term["operands"][1]])["op"] == "constant":
                return self._pick([usual["value"], *term["values"]], places, is_text=term["is_text"])
            is_found = self._node("Greater", places, self._constant(0, np.int64))
        return self._where(is_found, self._pick([None, *term["values"]], places, is_text=term["is_text"]), otherwise)

    def _input(self, term: Term) -> Any:
        name, is_text = term["name"], term["kind"] not in ("number", "date")
        self._inputs[name] = TensorProto.STRING if is_text else TensorProto.DOUBLE
        if is_text:
            self._trimmed[text := _trim(self._graph, name)] = name
            return text, self._node("Equal", text, self._constant("", object))
        if term["kind"] == "number" or term["is_copied"]:
            return name
        # As a double, a day of this age tells ten microseconds apart.
        return self._node(
            "Mul", self._node("Round", self._node("Mul", name, self._constant(864e7))), self._constant(10)
        )

    def _truth(self, op: str, operands: list[Any]) -> tuple[str, str] | None:
        node, (a, b) = self._node, (operands[0], operands[-1])
        if op in ("either", "both"):
            kinds = ("Or", "And") if op == "either" else ("And", "Or")
            holds, fails = (reduce(lambda x, y: node(kinds[k], x, y), [own[k] for own in operands]) for k in (0, 1))
            return holds, fails
        if op == "logical_not":
            return a[1], a[0]
        if op == "less" and isinstance(a, str):
            return node("Less", a, b), node("GreaterOrEqual", a, b)
        if op == "equal" and isinstance(a, str):
            return node("Equal", a, b), node("Or", node("Less", a, b), node("Greater", a, b))
        if op == "equal":
            is_known, is_same = node("Not", node("Or", a[1], b[1])), node("Equal", a[0], b[0])
            return node("And", is_known, is_same), node("And", is_known, node("Not", is_same))
        return None

    def _compute(self, op: str, operands: list[Any]) -> Any:
        node, (a, b) = self._node, (operands[0], operands[-1])
        if op in _SAME:
            return node(_SAME[op], a) if len(operands) == 1 else reduce(lambda x, y: node(_SAME[op], x, y), operands)
        if op == "choice":
            for i in reversed(range(0, len(operands) - 1, 2)):
                b = self._where(operands[i][0], operands[i + 1], b)
            return b
        if op in ("least", "greatest"):
            test = "Less" if op == "least" else "Greater"
            return reduce(lambda x, y: node("Where", node("Or", node("IsNaN", x), node(test, y, x)), y, x), operands)
        if op == "coalesce":
            return self._where(self._gaps(a), b, a)
        if op == "modulo":
            return node("Mod", a, b, fmod=1)
        if op == "log10":  # Exact for the powers of ten.
            rough = node("Div", node("Log", a), self._constant(math.log(10)))
            whole = node("Round", rough)
            return node("Where", node("Equal", node("Pow", self._constant(10), whole), a), whole, rough)
        if op == "lower":
            self._lowered[lowered := _lower(self._graph, a[0])] = a[0]
            return lowered, a[1]
        if op == "concat":
            return node("StringConcat", a[0], b[0]), node("Or", a[1], b[1])
        if op == "to_text":
            whole = node("Cast", node("Cast", a, to=TensorProto.INT64), to=TensorProto.STRING)
            is_whole = node("Equal", node("Floor", a), a)
            return node("Where", is_whole, whole, node("Cast", a, to=TensorProto.STRING)), node("IsNaN", a)
        return None

    def _translate(self, term: Term, operands: list[Any]) -> Any:
        op = term["op"]
        if op == "column":
            return self._input(term)
        if op == "constant":
            if term["is_text"]:
                return self._constant(term["value"] or "", object), self._constant(term["value"] is None, bool)
            return self._constant(term["value"])
        if op == "lookup":
            return self._look_up(term, *operands)
        if op == "choice" and [self._terms[i]["value"] for i in term["operands"][1:]] == [1, 0]:
            return self._indicator(term["operands"][0])
        if op == "coalesce" and [(self._terms[i]["op"], self._terms[i]["value"]) for i in term["operands"]] == _BLANKED:
            return operands[0][0], self._constant(False, bool)
        if op == "subtract" and (number := self._terms[term["operands"][1]]["value"]) is not None:
            return self._node("Add", operands[0], self._constant(-number))  # So that both signs have one form.
        if op == "is_gap":
            of_truth = self._terms[term["operands"][0]]["is_truth"]
            gaps = self._node("Not", self._node("Or", *operands[0])) if of_truth else self._gaps(operands[0])
            return gaps, self._node("Not", gaps)
        value = self._truth(op, operands) if term["is_truth"] else self._compute(op, operands)
        if value is None:
            raise ValueError(f'the step "{term["step"]}": ONNX has no {op}. Export to SQL, or fit with portable=True')
        return value

    def _output(self, output: Term, term: Term) -> str:
        value = self._values[output["term"]]
        if not isinstance(value, str):
            raise ValueError(f"ONNX gives one matrix of numbers, and the column {output['name']!r} is text")
        is_time = output["kind"] == "date" and not term.get("is_copied")
        return self._node("Div", value, self._constant(864e8)) if is_time else value

    def _matrix(self, columns: list[str]) -> str:
        if not self.inputs:
            raise ValueError("the recipe reads no column")
        # A column that is the same in every row is one number so far.
        tall = set(self.inputs)
        for name, node in self._graph.nodes.items():
            tall.update([name] if tall.intersection(node.input) or node.op_type == "If" else ())
        shape = self._node("Shape", next(iter(self.inputs)))
        whole = [own if own in tall else self._node("Expand", own, shape) for own in columns]
        return matrix_of(self._graph, self.inputs, whole)

    def parts(self) -> tuple[list[Any], list[Any]]:
        """The nodes and the constants that the output needs."""
        return self._graph.needed_for(self.output)


def model_of(recipe: _core.Recipe) -> ModelProto:
    graph = Graph(recipe)
    nodes, constants = graph.parts()
    name = nodes[-1].output[0] = "features" if "features" not in graph.inputs else graph.output
    inputs = [helper.make_tensor_value_info(own, kind, ["N", 1]) for own, kind in graph.inputs.items()]
    output = helper.make_tensor_value_info(name, TensorProto.DOUBLE, ["N", len(graph.names)])
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(_DOMAIN, ML_OPSET)]
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "recipe", inputs, [output], constants),
        opset_imports=opsets,
        producer_name="Tamis",
        producer_version=_core.version,
    )
    helper.set_model_props(model, {"feature_names": json.dumps(graph.names, ensure_ascii=False)})
    return model
