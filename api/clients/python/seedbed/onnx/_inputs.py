"""A request for a model's inputs, with each one's range taken from the nodes that it feeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx

from .._answer import SeedbedError
from ._graph import (
    MOVES,
    Fill,
    Graph,
    Model,
    Use,
    attribute,
    check_known,
    constant,
    dtype_name,
    is_float,
    load,
)

Sizes = Mapping[str, int | Sequence[int]]

LOOKUPS = ("Gather", "GatherElements")
ARITHMETIC = ("Add", "Sub", "Mul", "Div", "Ceil", "Floor", "Round")
# These take only a part of the real numbers, or make a size of one.
CHOOSY = {("Log", 0), ("Sqrt", 0), ("Resize", 2), ("Range", 0), ("Range", 1), ("Range", 2)}


def shape_of(value: onnx.ValueInfoProto, sizes: Sizes) -> list[int]:
    declared = value.type.tensor_type
    axes = declared.shape.dim
    fixed = [axis.dim_value if axis.HasField("dim_value") else -1 for axis in axes]
    whole = sizes.get(value.name)
    if isinstance(whole, Sequence):
        fits = len(whole) == len(fixed) and all(
            size < 0 or size == given for size, given in zip(fixed, whole, strict=True)
        )
        if declared.HasField("shape") and not fits:
            raise SeedbedError(f'"{value.name}" has the shape {fixed}, not {list(whole)}', 422)
        return list(whole)
    if not declared.HasField("shape"):
        raise SeedbedError(f'"{value.name}" has no rank; give sizes={{"{value.name}": [...]}}', 422)
    named: Mapping[str, Any] = sizes
    return [
        size if size >= 0 else named.get(axis.dim_param, 1)
        for size, axis in zip(fixed, axes, strict=True)
    ]


def casts_to_float(node: onnx.NodeProto) -> bool:
    return node.op_type == "Cast" and is_float(attribute(node, "to", None))


def rows_of_table(graph: Graph, use: Use) -> int | None:
    table = graph.origin(use.node.input[0])
    if table is None or any(node.op_type in ARITHMETIC for node in use.way):
        return None
    return int(graph.tensors[table].dims[attribute(use.node, "axis", 0)])


def integer_fill(graph: Graph, name: str, dtype: str) -> Fill | None:
    uses = list(graph.uses(name, ARITHMETIC))
    lookups = [use for use in uses if use.node.op_type in LOOKUPS and use.slot == 1]
    tables = [rows_of_table(graph, use) for use in lookups]
    if tables:
        rows = [count for count in tables if count]
        if len(rows) < len(tables):
            return None
        bits = 8 * np.dtype(dtype).itemsize - dtype.startswith("int")
        return {"op": "randint", "attrs": {"high": min(*rows, 2**bits)}}
    if all(use.node.op_type in MOVES | {"Shape", "Size"} and use.slot == 0 for use in uses):
        return {"op": "randint", "attrs": {"high": 2}}  # no node looks at the values
    is_pixels = any(
        casts_to_float(use.node) or use.node.op_type.startswith(("Dequantize", "QLinear"))
        for use in uses
    )
    return {"op": "bits"} if dtype in ("uint8", "int8") and is_pixels else None


def decides_a_size_or_domain(use: Use) -> bool:
    node = use.node
    to_integer = node.op_type == "Cast" and "int" in dtype_name(attribute(node, "to", None))
    return to_integer or (node.op_type, use.slot) in CHOOSY


def fill_of(graph: Graph, name: str, element_type: int) -> Fill | None:
    dtype = dtype_name(element_type)
    if "mask" in name.lower():
        return constant(1)
    if dtype == "bool":
        return {"op": "bernoulli", "attrs": {"p": 0.5}}
    if "int" in dtype:
        return integer_fill(graph, name, dtype)
    is_choosy = any(map(decides_a_size_or_domain, graph.uses(name, ARITHMETIC)))
    return None if is_choosy else {"op": "normal"}


def inputs(
    model: Model, sizes: Sizes | None = None, *, fills: Mapping[str, Fill] | None = None
) -> dict[str, Any]:
    """A request for bundle(), for valid inputs under the model's own names.

    `sizes` has a number for a dynamic axis, by its name, or a whole shape for an input. Other
    dynamic axes are 1. `fills` has an input's own fields, such as {"op": "ones"}.
    """
    main = load(model).graph
    graph, sizes, fills = Graph(main), sizes or {}, fills or {}
    wanted = {value.name: value for value in main.input if value.name not in graph.tensors}
    axes = [axis for value in wanted.values() for axis in value.type.tensor_type.shape.dim]
    axis_names = dict.fromkeys(axis.dim_param for axis in axes if axis.dim_param)
    for name, size in sizes.items():
        is_shape = isinstance(size, Sequence)
        check_known([name], wanted if is_shape else axis_names, "sizes")
    check_known(fills, wanted, "fills")
    tensors, unknown = {}, []
    for name, value in wanted.items():
        element_type = value.type.tensor_type.elem_type
        if element_type in (onnx.TensorProto.UNDEFINED, onnx.TensorProto.STRING):
            raise SeedbedError(f'the input "{name}" is no tensor of numbers', 422)
        fill = fills.get(name) or fill_of(graph, name, element_type)
        if fill is None:
            unknown.append(name)
        else:
            layout = {"shape": shape_of(value, sizes), "dtype": dtype_name(element_type)}
            tensors[name] = layout | fill
    if unknown:
        raise SeedbedError(
            f"the model does not show which values are valid for {', '.join(unknown)}; say so, "
            f'as in fills={{"{unknown[0]}": {{"op": "constant", "attrs": {{"value": 1}}}}}}',
            422,
        )
    return {"seed": 0, "files": {"numbered": "input_"}, "tensors": tensors}
