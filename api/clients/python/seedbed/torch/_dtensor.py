"""Which part of a DTensor this rank holds."""

import sys
from typing import Any

import torch

from .._shards import shard_slice


def is_dtensor(value: Any) -> bool:
    """Without importing the class, which is slow. Nobody has one before it is imported."""
    return isinstance(value, getattr(sys.modules.get("torch.distributed.tensor"), "DTensor", ()))


def shard_of(tensor: Any) -> tuple[Any, str | None]:
    """The local tensor, and the slice of the whole that it holds, or None for all."""
    if not is_dtensor(tensor):
        return tensor, None
    local, mesh = tensor.detach().to_local(), tensor.device_mesh
    if any(placement.is_partial() for placement in tensor.placements):
        raise ValueError("a DTensor with a Partial placement holds terms of a sum, not a shard")
    if mesh.get_coordinate() is None:
        empty = [0] * tensor.dim()
        return local.new_empty(empty), shard_slice(tensor.shape, empty, empty)
    starts = [_start(tensor, axis) for axis in range(tensor.dim())]
    return local, shard_slice(tensor.shape, starts, local.shape)


def _start(tensor: Any, axis: int) -> int:
    mesh = tensor.device_mesh
    splits = [
        (placement, mesh.size(level), mesh.get_coordinate()[level])
        for level, placement in enumerate(tensor.placements)
        if not placement.is_replicate() and placement.dim % tensor.dim() == axis
    ]
    if not any(hasattr(placement, "split_factor") for placement, _, _ in splits):
        held = range(tensor.size(axis))
        for _, ranks, rank in splits:
            chunk = -(-len(held) // ranks)
            held = held[rank * chunk : (rank + 1) * chunk]
        return held.start
    # FSDP2 over tensor parallelism splits in strides, so PyTorch is asked where the indices go.
    sizes = [length if other == axis else 1 for other, length in enumerate(tensor.shape)]
    indices = torch.arange(tensor.size(axis), device="cpu").view(sizes)
    for placement, ranks, rank in splits:
        indices = placement._split_tensor(indices, ranks, with_padding=False)[0][rank]
    indices = indices.flatten()
    if (indices.diff() != 1).any():
        raise ValueError(f"the shard of a DTensor placed as {tensor.placements} is not one slice")
    return int(indices[0]) if len(indices) else 0
