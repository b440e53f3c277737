"""PyTorch's random calls, as seedbed's ops.

Every function that draws ends in one of a few kernels: randn and nn.init.normal_ in normal_,
dropout in bernoulli_, and so on. Each function here takes a kernel's result and then its arguments.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch

from .._arrays import array_of
from .._request import Fields

# Makes the noise inside a call once more, from the generator that it is given.
Redraw = Callable[[torch.Generator], tuple[torch.Tensor, "Call"]]


def memory_order(tensor: torch.Tensor) -> list[int]:
    """Its axes, from the one with the longest stride."""
    axes = list(range(tensor.dim()))
    return axes if tensor.is_contiguous() else sorted(axes, key=lambda axis: -tensor.stride(axis))


@dataclass
class Call:
    op: str | None  # None where seedbed has no op for the result
    attrs: dict[str, Any] = field(default_factory=dict)
    x: torch.Tensor | None = None
    redraw_noise: Redraw | None = None
    picks: bool = False  # the result is whole numbers, which a request can list

    def request(self, result: torch.Tensor) -> Fields:
        """PyTorch fills a tensor in the order of its memory, so that is the shape drawn."""
        request: Fields = {"op": self.op, "dtype": str(result.dtype).removeprefix("torch.")}
        order, attrs = memory_order(result), dict(self.attrs)
        if not result.is_contiguous() and self.op in ("normal", "truncated_normal"):
            attrs["strided"] = True
        if self.x is None:
            request["shape"] = [result.size(axis) for axis in order]
        else:
            request["x"] = array_of(self.x.permute(order)).copy()
        if attrs:
            request["attrs"] = attrs
        if order != sorted(order):
            request["transpose"] = [order.index(axis) for axis in range(result.dim())]
        return request


def _noise(like: torch.Tensor, fill: str, *attrs: float) -> Redraw:
    def redraw(generator: torch.Generator) -> tuple[torch.Tensor, Call]:
        noise = getattr(torch.empty_like(like), fill)(*attrs, generator=generator)
        return noise, CALLS[fill](noise, noise, *attrs)

    return redraw


def _uniform(_result: Any, _self: Any, low: float = 0, high: float = 1) -> Call:
    return Call("uniform", {"low": low, "high": high})


def _normal(_result: Any, _self: Any, mean: float = 0, std: float = 1) -> Call:
    return Call("normal", {"mean": mean, "std": std})


def _log_normal(_result: Any, _self: Any, mean: float = 1, std: float = 2) -> Call:
    return Call("log_normal", {"mean": mean, "std": std})


def _truncated_normal(_result: Any, _self: Any, mean: float, std: float, a: Any, b: Any) -> Call:
    attrs = {"low": a, "high": b, "mean": mean, "std": std}
    return Call("truncated_normal", {name: float(value) for name, value in attrs.items()})


def _exponential(_result: Any, _self: Any, rate: float = 1) -> Call:
    return Call("exponential", {"rate": rate})


def _bernoulli_scalar(_result: Any, _self: Any, p: float = 0.5) -> Call:
    return Call("bernoulli_scalar", {"p": p})


def _bernoulli(result: torch.Tensor, _self: Any, p: torch.Tensor) -> Call:
    """A 16-bit probability is compared in float32, and a constant one needs no x."""
    wide = torch.float64 if p.dtype == torch.float64 else torch.float32
    noise = _noise(torch.empty_like(result, dtype=wide), "uniform_")
    if p.dtype == (result.dtype if result.is_floating_point() else wide) and p.min() == p.max():
        return Call("bernoulli", {"p": p.min().item()}, redraw_noise=noise)
    return Call("bernoulli", x=p.to(wide).expand_as(result), redraw_noise=noise, picks=True)


def _bernoulli_out(result: torch.Tensor, p: torch.Tensor) -> Call:
    return _bernoulli(result, result, p)


def _random_from(result: torch.Tensor, _self: Any, low: int = 0, high: int | None = None) -> Call:
    if high is not None:
        return Call("randint", {"low": low, "high": high})
    if result.is_floating_point():
        largest = round(2 / torch.finfo(result.dtype).eps)
    else:
        largest = 1 if result.dtype == torch.bool else torch.iinfo(result.dtype).max
    return Call("randint", {"low": low, "high": largest + 1})


def _random_to(result: torch.Tensor, self: Any, high: int) -> Call:
    return _random_from(result, self, 0, high)


def _permutation(_result: Any, _n: int) -> Call:
    return Call("permutation")


def _multinomial(
    result: torch.Tensor, x: torch.Tensor, samples: int, replacement: bool = False
) -> Call:
    if replacement and samples > 1:
        noise = _noise(torch.empty_like(result, dtype=torch.float64), "uniform_")
    else:
        noise = _noise(x, "exponential_")
    if x.dtype not in (torch.float32, torch.float64):
        return Call(None, redraw_noise=noise, picks=True)
    attrs = {"samples": samples, "replacement": replacement}
    return Call("multinomial", attrs, x, noise, picks=True)


def _normal_of_tensors(result: torch.Tensor, _mean: Any, std: Any = 1) -> Call:
    return Call(None, redraw_noise=_noise(result, "normal_", 0, 1 if torch.is_tensor(std) else std))


def _not_offered(*_: Any) -> Call:
    return Call(None)


TRUNCATED_NORMAL = "trunc_normal_"

# By the name of the kernel in torch.ops.aten, but for TRUNCATED_NORMAL, which is a Python loop.
CALLS: dict[str, Callable[..., Call]] = {
    "uniform_": _uniform,
    "normal_": _normal,
    "log_normal_": _log_normal,
    TRUNCATED_NORMAL: _truncated_normal,
    "exponential_": _exponential,
    "bernoulli_.float": _bernoulli_scalar,
    "bernoulli_.Tensor": _bernoulli,
    "bernoulli.out": _bernoulli_out,
    "random_": _random_from,
    "random_.from": _random_from,
    "random_.to": _random_to,
    "randperm.generator_out": _permutation,
    "multinomial": _multinomial,
    "multinomial.out": _multinomial,
    **{
        f"normal.{arguments}{out}": _normal_of_tensors
        for arguments in ("Tensor_Tensor", "Tensor_float", "float_Tensor")
        for out in ("", "_out")
    },
    **dict.fromkeys(["binomial", "cauchy_", "geometric_", "poisson"], _not_offered),
    **dict.fromkeys(["_sample_dirichlet", "_standard_gamma"], _not_offered),
    **dict.fromkeys(
        ["rrelu_with_noise", "rrelu_with_noise_", "rrelu_with_noise.out"], _not_offered
    ),
}
