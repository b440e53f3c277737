"""Copying a result into a tensor, without holding all of it."""

from collections.abc import Iterator
from typing import Any

import torch

from .._arrays import FOUR_BIT, unpack
from .._source import PIECE_BYTES, OpenTensor
from ._memory import WIDENED, as_tensor, flat_address


def pieces_of(tensor: Any) -> Iterator[Any]:
    """Views that follow each other in C order."""
    size = tensor.numel() * tensor.element_size()
    if size <= PIECE_BYTES or tensor.dim() == 0:
        yield tensor
    elif rows := PIECE_BYTES // (size // len(tensor)):
        yield from tensor.split(rows)
    else:
        for row in tensor:
            yield from pieces_of(row)


def read_like(piece: Any, result: OpenTensor, first: int) -> Any:
    """`first` counts elements as torch does."""
    count, size = piece.numel(), piece.element_size()
    if result.dtype in WIDENED:
        codes = unpack(result.read(first // 2, (first % 2 + count + 1) // 2))[first % 2 :][:count]
        return (torch.from_numpy(codes).view(piece.dtype) << 4 >> 4).view(piece.shape)
    dtype = "uint8" if result.dtype in FOUR_BIT else result.dtype
    return as_tensor((piece.shape, dtype, result.read(first * size, count * size)))


def copy_in_pieces(tensor: Any, result: OpenTensor) -> None:
    if result.dtype not in WIDENED and (address := flat_address(tensor)):
        result.read_into(0, tensor.nbytes, address)
        torch.autograd.graph.increment_version(tensor)
        return
    if result.dtype == "float4_e2m1fn":  # which torch cannot copy on every device
        tensor = tensor.view(torch.uint8)
    first = 0
    for piece in pieces_of(tensor):
        piece.copy_(read_like(piece, result, first))
        first += piece.numel()
