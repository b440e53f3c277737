"""Filling a module's state from a bundle."""

from collections.abc import Mapping
from typing import Any

import torch

from .._client import Client
from .._default import default_source
from .._shards import open_shards
from ._dtensor import shard_of
from ._fill import write
from ._memory import torch_layout

MOST_NAMED = 5


def _refuse(names: list[str], problem: str) -> None:
    if names:
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        raise ValueError(f"{problem}: {', '.join(map(repr, names[:MOST_NAMED]))}{more}")


def _state_of(module: Any) -> dict[str, Any]:
    state = {n: t for n, t in module.state_dict(keep_vars=True).items() if torch.is_tensor(t)}
    own = {id(tensor) for tensor in (*module.parameters(), *module.buffers())}
    _refuse(
        [name for name, tensor in state.items() if id(tensor) not in own],
        "use load_state_dict, since this module's state_dict() gives copies",
    )
    _refuse(
        [name for name, tensor in state.items() if tensor.is_meta],
        "call module.to_empty(device=...) first, since the meta device holds no values",
    )
    return state


def load_(module: Any, request: Mapping[str, Any], *, client: Client | None = None) -> Any:
    """As module.load_state_dict(bundle(request)), but in place, and of a DTensor only this rank's
    shard is made. A request that lists no tensors is for those of the module. Returns `module`."""
    state = _state_of(module)
    if isinstance(request, Mapping) and not request.keys() & {"tensors", "draws"}:
        request = {**request, "tensors": state}
    shards = {name: shard_of(tensor) for name, tensor in state.items()}
    parts = {name: part for name, (_, part) in shards.items()}
    results = open_shards(client or default_source(), request, parts)

    # Of tied tensors the last name counts, as in load_state_dict, and one name is enough.
    chosen = {id(tensor): name for name, tensor in state.items() if name in results}
    _refuse([name for name in results if name not in state], "the module has no such tensor")
    _refuse([name for name in state if id(state[name]) not in chosen], "the request lacks")
    layouts = {name: torch_layout(result.shape, result.dtype) for name, result in results.items()}
    _refuse(
        [name for name, (shape, _) in layouts.items() if shape != shards[name][0].shape],
        "the request gives another shape than the module has",
    )
    _refuse(
        [
            name
            for name, (_, kind) in layouts.items()
            if not torch.can_cast(kind, state[name].dtype)
        ],
        "the module's dtype cannot hold what the request gives",
    )
    for name, result in results.items():
        local, dtype = shards[name][0].detach(), layouts[name][1]
        if chosen[id(state[name])] == name:
            made = local if dtype == local.dtype else torch.empty_like(local, dtype=dtype)
            write(made, result)
            local.copy_(made)
    return module
