"""Filling a tensor that exists."""

import re
from typing import Any

import torch

from .._client import Client
from .._default import default_source
from .._request import array_request, layout
from .._shards import sliced
from .._source import OpenTensor
from ._card import make_on_card
from ._dtensor import shard_of
from ._memory import torch_layout
from ._pieces import copy_in_pieces


def names_a_card(fields: dict[str, Any]) -> bool:
    """Whether `device` is the request's field, and not torch's keyword."""
    engine = re.sub(r"[-_.\s]", "", str(fields.get("engine")).lower())
    return engine in ("torchcuda", "pytorchcuda")


def write(tensor: Any, result: OpenTensor) -> None:
    """The result must have the tensor's shape and dtype."""
    tensor = tensor.detach()
    if tensor.numel() and not tensor.is_meta and not make_on_card(tensor, result):
        copy_in_pieces(tensor, result)


def check_fits(tensor: Any, result: OpenTensor) -> None:
    shape, dtype = torch_layout(result.shape, result.dtype)
    if shape != tensor.shape:
        raise ValueError(
            f"the request gives the shape {shape}, but the tensor has {tuple(tensor.shape)}. "
            "With slice or transpose, give the shape that is drawn"
        )
    if dtype != tensor.dtype:
        raise ValueError(
            f"the request gives {dtype}, but the tensor has {tensor.dtype}. "
            f"Leave dtype out, or give cast={tensor.dtype}"
        )
    strides = zip(tensor.shape, tensor.stride(), strict=True)
    if tensor.numel() and any(size > 1 and not stride for size, stride in strides):
        raise ValueError("the tensor's elements share memory, as after expand(); fill a clone()")


def fill_(tensor: Any, op: str, *, client: Client | None = None, **fields: Any) -> Any:
    """Gives `tensor` the values of a request, whose shape and dtype are by default its own. Like
    the functions of torch.nn.init, it returns the tensor, and autograd does not record it.
    Of a DTensor, only this rank's shard is made."""
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"fill_ takes a torch tensor and then the op; got {type(tensor).__name__}")
    own = layout(tensor)
    if any(fields.get(name) is not None for name in ("shape", "size", "like", "x")):
        del own["shape"]
    given = {name: value for name, value in fields.items() if value is not None or name not in own}
    local, part = shard_of(tensor)
    request = sliced({"op": op, **own, **given}, part)
    result = (client or default_source())._open(array_request(request))
    check_fits(local, result)
    write(local, result)
    return tensor
