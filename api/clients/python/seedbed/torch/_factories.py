"""New tensors, with the keywords of torch's own factories."""

from collections.abc import Mapping
from typing import Any

import torch

from .. import _generator
from .._client import Client
from .._default import default_source
from .._request import array_request
from ._fill import names_a_card, write
from ._memory import as_tensor, torch_layout

PLACING = ("device", "layout", "memory_format", "pin_memory")


def take_placing(keywords: dict[str, Any]) -> dict[str, Any]:
    """Takes out the keywords for torch.empty. Returns none for a plain tensor on the CPU."""
    placing = {name: value for name in PLACING if (value := keywords.pop(name, None)) is not None}
    if placing.pop("layout", torch.strided) != torch.strided:
        raise ValueError("layout must be torch.strided; convert the result, as with to_sparse()")
    device = torch.empty(0, device=placing.pop("device", None)).device  # perhaps the default one
    return {**placing, "device": device} if placing or device.type != "cpu" else {}


def request_of(keywords: dict[str, Any]) -> dict[str, Any]:
    """The keywords that decide a tensor's values."""
    torchs = {*PLACING, "requires_grad"} - ({"device"} if names_a_card(keywords) else set())
    return {name: value for name, value in keywords.items() if name not in torchs}


def tensor(
    op: str,
    shape: Any = None,
    *,
    client: Client | None = None,
    requires_grad: bool = False,
    **keywords: Any,
) -> Any:
    """As seedbed.tensor, or as the method of `client`. `device`, `layout`, `memory_format` and
    `pin_memory` are as in torch.empty, but under torch-cuda `device` names the card to imitate."""
    has_card = "device" in keywords and names_a_card(keywords)
    card = {"device": keywords.pop("device")} if has_card else {}
    placing = take_placing(keywords)
    source = client or default_source()
    request = array_request({"op": op, "shape": shape, **card, **keywords})
    if placing:
        result = source._open(request)
        size, dtype = torch_layout(result.shape, result.dtype)
        made = torch.empty(size, dtype=dtype, **placing)
        write(made, result)
    else:
        made = as_tensor(source._tensor(request))
    return made.requires_grad_() if requires_grad else made


def bundle(request: Mapping[str, Any], *, client: Client | None = None) -> dict[str, Any]:
    """A bundle's tensors by name, on the CPU, as `load_state_dict` takes them."""
    tensors = (client or default_source())._bundle(request)
    return {name: as_tensor(raw) for name, raw in tensors.items()}


class Generator(_generator.Generator):
    """As seedbed.Generator. Its draws take torch's keywords."""

    def tensor(
        self, op: str, shape: Any = None, *, requires_grad: bool = False, **keywords: Any
    ) -> Any:
        placing = take_placing(keywords)
        made = as_tensor(self._draw({"op": op, "shape": shape, **keywords}))
        if placing:
            made = torch.empty(made.shape, dtype=made.dtype, **placing).copy_(made)
        return made.requires_grad_() if requires_grad else made
