"""Two graphs in one file, of which each call runs only one."""

import copy
from collections.abc import Callable

import numpy as np
import onnx
from onnx import helper, numpy_helper

_FIRST, _SECOND = "first/", "second/"


def either(first: onnx.GraphProto, second: onnx.ModelProto) -> onnx.ModelProto:
    """`first` runs unless its one input is empty, and then `second`. The idle outputs are empty, or 0."""
    outputs = [*first.output, *second.graph.output]
    nodes = [
        helper.make_node("Size", [first.input[0].name], ["size"]),
        helper.make_node("Cast", ["size"], ["given"], to=onnx.TensorProto.BOOL),
        helper.make_node(
            "If",
            ["given"],
            [each.name for each in outputs],
            then_branch=_as_branch(first, outputs, _FIRST),
            else_branch=_as_branch(second.graph, outputs, _SECOND),
        ),
    ]
    graph = helper.make_graph(
        nodes, "ripeline", [*second.graph.input, *first.input], [_of_any_size(each, "") for each in outputs]
    )
    return helper.make_model(graph, ir_version=second.ir_version, opset_imports=second.opset_import)


def branch_of(graph: onnx.GraphProto, input_name: str) -> onnx.GraphProto:
    """The graph that `either` was given first."""
    branch = helper.get_node_attr_value(graph.node[-1], "then_branch")
    made = {name for node in branch.node for name in node.output}
    own = onnx.GraphProto(
        name=branch.name,
        node=branch.node,
        initializer=[
            each for each in branch.initializer if each.name not in {out.name for out in branch.output}
        ],
        input=[each for each in graph.input if each.name == input_name],
        output=[each for each in branch.output if each.name in made],
    )
    rename(own, lambda name: name.removeprefix(_FIRST))
    return own


def rename(graph: onnx.GraphProto, renamed: Callable[[str], str]) -> None:
    for each in (*graph.input, *graph.output, *graph.initializer, *graph.node):
        each.name = renamed(each.name)
    for node in graph.node:
        for ends in (node.input, node.output):
            ends[:] = [*map(renamed, ends)]


def _as_branch(graph: onnx.GraphProto, outputs: list[onnx.ValueInfoProto], prefix: str) -> onnx.GraphProto:
    """Its inputs are the outer graph's, and no other name may be."""
    branch, outer = copy.deepcopy(graph), {"", *(each.name for each in graph.input)}
    rename(branch, lambda name: name if name in outer else prefix + name)
    own = {each.name for each in graph.output}
    empty = [
        numpy_helper.from_array(
            np.zeros([0] * len(each.type.tensor_type.shape.dim), np.float32), prefix + each.name
        )
        for each in outputs
        if each.name not in own
    ]
    declared = [_of_any_size(each, prefix) for each in outputs]
    return helper.make_graph(branch.node, graph.name, [], declared, [*branch.initializer, *empty])


def _of_any_size(output: onnx.ValueInfoProto, prefix: str) -> onnx.ValueInfoProto:
    rank = len(output.type.tensor_type.shape.dim)
    return helper.make_tensor_value_info(prefix + output.name, onnx.TensorProto.FLOAT, [None] * rank)
