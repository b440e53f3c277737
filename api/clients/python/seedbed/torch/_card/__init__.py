"""Making `philox` tensors on a card, with Triton."""

from typing import Any

import torch

from ..._answer import warn_caller
from ..._source import OpenTensor
from .launch import Job, Variant, recipe_of
from .trial import fault_of

DEVICE_TYPE = "cuda"  # also PyTorch's name for AMD's cards

trusted: dict[tuple[Variant, Any], bool] = {}


def is_trusted(variant: Variant, device: Any) -> bool:
    if (variant, device) not in trusted:
        if device.type == "cuda" and torch.cuda.is_current_stream_capturing():
            raise RuntimeError(
                "a kernel's first use waits for the card; make this call once before the capture"
            )
        fault = fault_of(variant, device)
        trusted[variant, device] = not fault
        if fault:
            warn_caller(
                f"on {device}, the kernel {variant.kernel} in {variant.dtype} {fault}, "
                "so such tensors are made on the CPU and copied"
            )
    return trusted[variant, device]


def make_on_card(tensor: Any, result: OpenTensor) -> bool:
    """Returns False, and writes nothing, if no kernel can."""
    if tensor.device.type != DEVICE_TYPE or type(tensor) is not torch.Tensor or tensor.is_neg():
        return False
    recipe = recipe_of(result)
    if not recipe:
        return False
    job = Job(recipe, tensor)
    if not is_trusted(job.variant, tensor.device):
        return False
    job.run()
    torch.autograd.graph.increment_version(tensor)
    return True
