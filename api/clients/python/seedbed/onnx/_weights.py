"""A model without its weights, which it finds as external data in a bundle's file."""

import json
import math
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import onnx

from .._answer import SeedbedError
from .._default import default_source
from .._imitate import LENGTH_BYTES
from .._request import bundle_request
from ._graph import Fill, Graph, Model, check_known, dtype_name, load
from ._roles import fills_by_role, holds_a_mask

# A larger tensor of no known role may be a real weight, so the caller must say what becomes of it.
MOST_KEPT = 4096
INDEX_TYPES = ("int32", "int64", "bool", "object")


def places_in_file(request: Mapping[str, Any]) -> dict[str, tuple[int, int]]:
    """Each tensor's offset and length. Seeds and ops do not move them."""
    read = default_source()._open_file(bundle_request(request))
    length = int.from_bytes(read(0, LENGTH_BYTES), "little")
    spans = {
        name: entry["data_offsets"]
        for name, entry in json.loads(bytes(read(LENGTH_BYTES, length))).items()
    }
    start = LENGTH_BYTES + length
    return {name: (start + first, end - first) for name, (first, end) in spans.items()}


def point_into(tensor: onnx.TensorProto, file: str, offset: int, length: int) -> None:
    pointer = onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
    pointer.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": file, "offset": offset, "length": length}.items():
        pointer.external_data.add(key=key, value=str(value))
    tensor.CopyFrom(pointer)


def keep(name: str, tensor: onnx.TensorProto, model: Model) -> None:
    if tensor.data_location != onnx.TensorProto.EXTERNAL:
        return
    if isinstance(model, onnx.ModelProto):
        raise SeedbedError(f'"{name}" must stay, and is in another file; give the path', 422)
    onnx.external_data_helper.load_external_data_for_tensor(tensor, str(Path(model).parent))
    tensor.data_location = onnx.TensorProto.DEFAULT
    del tensor.external_data[:]


def may_be_a_weight(tensor: onnx.TensorProto) -> bool:
    is_index = dtype_name(tensor.data_type) in INDEX_TYPES
    return math.prod(tensor.dims) > MOST_KEPT and not is_index and not holds_a_mask(tensor)


def imitate(
    model: Model,
    *,
    weights: str = "model.safetensors",
    fills: Mapping[str, Fill | None] | None = None,
) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """The model's skeleton, and a request for bundle(), for random weights under which it runs.

    The skeleton reads them from the file `weights`, beside it. `fills` has a stored tensor's own
    fields, such as {"op": "ones"}, or None to keep its values.
    """
    if PurePath(weights).is_absolute() or ".." in PurePath(weights).parts:
        raise SeedbedError(f'weights is a path from the skeleton\'s folder, not "{weights}"', 422)
    skeleton = onnx.ModelProto()
    skeleton.CopyFrom(load(model))
    graph = Graph(skeleton.graph)
    check_known(fills or {}, graph.tensors, "fills")
    chosen = {**fills_by_role(graph), **(fills or {})}
    unknown = [name for name, t in graph.stored if name not in chosen and may_be_a_weight(t)]
    if unknown:
        raise SeedbedError(
            f"no node shows the role of {', '.join(unknown[:5])} ({len(unknown)} in all); give "
            f'fills={{"{unknown[0]}": {{"op": "normal"}}}}, or None there to keep the real values',
            422,
        )
    entries: dict[str, Fill] = {}
    replaced = {}
    for name, tensor in graph.stored:
        if fill := chosen.get(name):
            while name in entries:
                name += "'"
            entries[name] = {"shape": list(tensor.dims), "dtype": dtype_name(tensor.data_type)}
            entries[name] |= fill
            replaced[name] = tensor
        else:
            keep(name, tensor, model)
    if not entries:
        raise SeedbedError("the model has no weights", 422)
    request = {"seed": 0, "tensors": entries}
    for name, place in places_in_file(request).items():
        point_into(replaced[name], weights, *place)
    # A message keeps the memory of what it once held.
    return onnx.ModelProto.FromString(skeleton.SerializeToString()), request
