"""Dropout, which is another kernel on a card than on the CPU, and hides in attention and RNNs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..._recorder.calls import Call
from ..._recorder.interception import aten
from ..._recorder.places import CannotGiveError
from .route import Route

ATTENTION = "scaled_dot_product_attention"
RNNS = [
    f"{n}.{form}" for n in ("lstm", "gru", "rnn_tanh", "rnn_relu") for form in ("input", "data")
]
# These choose a kernel by the device, so they are caught before they do.
CHOOSERS = ("dropout", ATTENTION, *RNNS)
# These draw in a way of their own. The choosers keep away from them, but a program may call one.
FUSED = (
    *("_scaled_dot_product_flash_attention", "_scaled_dot_product_efficient_attention"),
    *("_scaled_dot_product_cudnn_attention", "_scaled_dot_product_fused_attention_overrideable"),
    *("_flash_attention_forward", "_efficient_attention_forward", "_cudnn_attention_forward"),
    *("_scaled_dot_product_attention_math_for_mps", "_triton_scaled_dot_attention"),
    *("_cudnn_rnn", "miopen_rnn", "_lstm_mps", "_fused_dropout"),
)
VECTOR_BYTES = 16


def drops(name: str, args: tuple[Any, ...]) -> bool:
    """Whether one of the calls above draws, with these arguments."""
    names = (argument.name for argument in aten(name)._schema.arguments)
    given = dict(zip(names, args, strict=False))
    p: Any = given.get("p", given.get("dropout_p", given.get("dropout", 0)))
    return bool(0 < p < 1 and given.get("train") is not False and given.get("num_layers") != 1)


def choose(route: Route, name: str, run: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    if name == "dropout":
        x, p, _ = args
        if route.is_card:
            return torch.native_dropout(x, p, True)[0]
        return x * torch.empty_like(x).bernoulli_(1 - p).div_(1 - p)
    if name == ATTENTION:
        cuda = torch.backends.cuda
        fused = (cuda.flash_sdp_enabled, cuda.mem_efficient_sdp_enabled, cuda.cudnn_sdp_enabled)
        if route.is_card and any(is_enabled() for is_enabled in fused):
            raise CannotGiveError(
                "a card's fused attention has dropout of its own. Call eval(), or use "
                'sdpa_kernel(SDPBackend.MATH) or attn_implementation="eager" here and on the card'
            )
        with sdpa_kernel(SDPBackend.MATH):
            return run(*args, **keywords)
    if route.is_card and torch.backends.cudnn.enabled:
        raise CannotGiveError(
            "cuDNN has dropout of its own. Call eval(), or set torch.backends.cudnn.enabled = "
            "False here and on the card"
        )
    with _without_cudnn():
        return run(*args, **keywords)


@contextmanager
def _without_cudnn() -> Iterator[None]:
    was_enabled = torch._C._get_cudnn_enabled()
    torch._C._set_cudnn_enabled(False)
    try:
        yield
    finally:
        torch._C._set_cudnn_enabled(was_enabled)


def native_dropout(route: Route, x: Any, p: float, _train: Any) -> tuple[Any, Any]:
    if not route.is_card:
        mask = torch.empty_like(x, dtype=torch.bool)
        route.fill("dropout", mask, Call("bernoulli_scalar", {"p": 1 - p}), None)
        return x.mul(mask).mul_(1 / (1 - p)), mask
    # A card reads dense, aligned tensors in vectors and in the order of memory; others by index.
    kept = torch.empty_like(x)
    is_dense = all(
        a == b or n == 1 for a, b, n in zip(x.stride(), kept.stride(), x.shape, strict=True)
    )
    if x.numel() % 2:
        kept = torch.empty_like(x, memory_format=torch.contiguous_format)
    elif not is_dense or x.storage_offset() * x.element_size() % VECTOR_BYTES:
        raise CannotGiveError("its input has gaps or is not aligned; clone() it, also on the card")
    route.fill("dropout", kept, Call("dropout_mask", {"p": p}), None)
    wide = torch.promote_types(x.dtype, torch.float32)
    scale = 1 / torch.tensor(1 - p, dtype=wide, device="cpu").item()
    return (x.to(wide) * kept * scale).to(x.dtype), kept != 0
