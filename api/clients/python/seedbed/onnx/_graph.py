"""A model's nodes and stored tensors, and where each value goes."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import onnx
from google.protobuf.message import DecodeError

from .._answer import SeedbedError

Model: TypeAlias = str | os.PathLike[str] | onnx.ModelProto
Fill = dict[str, Any]

# These pass on the values of their first input, and Concat those of all.
MOVES = frozenset(
    {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Concat", "Split"}
    | {"Slice", "Expand", "Tile", "Gather", "Cast", "CastLike"}
)


class Use(NamedTuple):
    """`node` takes the value as its input number `slot`, after the nodes of `way`."""

    node: onnx.NodeProto
    slot: int
    way: tuple[onnx.NodeProto, ...]


def constant(value: float) -> Fill:
    return {"op": "constant", "attrs": {"value": value}}


def dtype_name(element_type: int) -> str:
    return str(onnx.helper.tensor_dtype_to_np_dtype(element_type))


def is_float(element_type: int) -> bool:
    return "float" in dtype_name(element_type)


def attribute(node: onnx.NodeProto, name: str, default: Any) -> Any:
    found = (onnx.helper.get_attribute_value(each) for each in node.attribute if each.name == name)
    return next(found, default)


def check_known(given: Iterable[str], known: Collection[str], keyword: str) -> None:
    for name in given:
        if name not in known:
            some = ", ".join(list(known)[:20])
            raise SeedbedError(f'{keyword} has "{name}", which the model lacks; it has {some}', 422)


def load(model: Model) -> onnx.ModelProto:
    """Weights in other files are not read."""
    if isinstance(model, onnx.ModelProto):
        return model
    if not isinstance(model, (str, os.PathLike)):
        raise TypeError(f"a model is a path or a ModelProto; got {type(model).__name__}")
    try:
        loaded = onnx.load(model, load_external_data=False)
    except DecodeError:
        loaded = onnx.ModelProto()
    if not loaded.HasField("graph"):
        raise SeedbedError(f'"{os.fspath(model)}" is no ONNX model, or is cut short', 422)
    return loaded


class Graph:
    """The main graph, together with the branches and bodies inside it."""

    def __init__(self, main: onnx.GraphProto) -> None:
        self.stored: list[tuple[str, onnx.TensorProto]] = []  # two branches may share a name
        self.makers: dict[str, onnx.NodeProto] = {}
        self.takers: dict[str, list[tuple[onnx.NodeProto, int]]] = defaultdict(list)
        self._add(main)
        self.tensors = dict(self.stored)

    def _add(self, graph: onnx.GraphProto) -> None:
        self.stored += [(tensor.name, tensor) for tensor in graph.initializer]
        for node in graph.node:
            self.makers.update(dict.fromkeys(node.output, node))
            for slot, name in enumerate(node.input):
                self.takers[name].append((node, slot))
            for each in node.attribute:
                if each.HasField("g"):
                    self._add(each.g)
                elif each.HasField("t") and node.op_type == "Constant":
                    self.stored.append((node.output[0], each.t))

    def uses(self, name: str, through: Collection[str] = ()) -> Iterator[Use]:
        """Every node that the value reaches by moves, and by any input of the ops in `through`."""
        seen = {name}
        waiting: list[tuple[str, tuple[onnx.NodeProto, ...]]] = [(name, ())]
        for value, way in waiting:
            for node, slot in self.takers[value]:
                yield Use(node, slot, way)
                op = node.op_type
                if op in through or (op in MOVES and (slot == 0 or op == "Concat")):
                    waiting += [(out, (*way, node)) for out in node.output if out not in seen]
                    seen.update(node.output)

    def origin(self, name: str) -> str | None:
        """The stored tensor that the value is, but for its type."""
        while name not in self.tensors:
            maker = self.makers.get(name)
            if not maker or maker.op_type not in ("Identity", "Cast", "DequantizeLinear"):
                return None
            name = maker.input[0]
        return name
