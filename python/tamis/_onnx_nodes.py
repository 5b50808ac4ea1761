"""The nodes and constants of an ONNX graph that is being built."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from onnx import helper, numpy_helper


class Nodes:
    """Each is named as its first output is, and no other output is used. Equal ones are made once."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._names: dict[object, str] = {}
        self.nodes: dict[str, Any] = {}
        self.constants: dict[str, Any] = {}

    def name(self, kind: str) -> str:
        """One that is not in use."""
        name = self._names[object()] = f"{self._prefix}{kind.lower()}{len(self._names)}"
        return name

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.like(helper.make_node(kind, [], [], **attributes), inputs)

    def like(self, model: Any, inputs: Iterable[str]) -> str:
        """A node that does what `model` does, to other inputs."""
        key = operation_of(model), tuple(inputs)
        if key not in self._names:
            name = self._names[key] = self.name(model.op_type)
            self.nodes[name] = helper.make_node(model.op_type, key[1], [name], name, domain=model.domain)
            self.nodes[name].attribute.extend(model.attribute)
        return self._names[key]

    def constant(self, value: Any, dtype: Any = np.float64) -> str:
        tensor = numpy_helper.from_array(np.array(value, dtype))
        if (key := tensor.SerializeToString()) not in self._names:
            tensor.name = self._names[key] = self.name("constant")
            self.constants[tensor.name] = tensor
        return self._names[key]

    def needed_for(self, output: str) -> tuple[list[Any], list[Any]]:
        """The nodes, in order, and the constants."""
        needed, nodes = {output}, []
        for node in reversed(self.nodes.values()):
            if node.output[0] in needed:
                nodes.append(node)
                needed.update(name for own in with_branches([node]) for name in own.input)
        return nodes[::-1], [tensor for name, tensor in self.constants.items() if name in needed]


def operation_of(node: Any) -> tuple[str | bytes, ...]:
    return node.op_type, *(attribute.SerializeToString() for attribute in node.attribute)


def with_branches(nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        yield node
        for attribute in node.attribute:
            yield from with_branches(attribute.g.node)


def rename(nodes: Iterable[Any], names: Mapping[str, str]) -> None:
    for node in with_branches(nodes):
        for own in (node.input, node.output):
            own[:] = [names.get(name, name) for name in own]
