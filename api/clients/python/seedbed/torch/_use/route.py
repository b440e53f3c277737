"""Gives one of PyTorch's random calls an engine's numbers."""

import marshal
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from ..._client import Client
from ..._default import default_source
from ..._generator import whole_number
from ..._recorder.calls import CALLS, TRUNCATED_NORMAL, Call
from ..._recorder.places import CannotGiveError
from ..._request import Fields, Request, tensor_request
from ..._seeding import OWN_STREAMS
from ..._shards import sliced
from ..._streams import CardStream, OwnStream, Stream, Twister
from .._dtensor import is_dtensor, shard_of
from .._fill import write
from .generators import is_stand_in, with_state

KEPT = (None, "generators", "all")
INITIALISERS = ("uniform_", "normal_")
SCALAR_BERNOULLI = "bernoulli_.float"
MOST_KEPT_REQUESTS = 4096


class Route:
    """The arguments of one use()."""

    def __init__(
        self, engine: str, keep_cpu: str | None, client: Client | None, fields: Fields
    ) -> None:
        self._arguments = engine, keep_cpu, client, fields
        if keep_cpu not in KEPT:
            raise ValueError(f'keep_cpu must be "generators", "all" or None; got {keep_cpu!r}')
        if stray := fields.keys() - {"device", "version", "seed2"}:
            raise TypeError(
                f"use() takes no {min(stray)}. Its fields are device, version and seed2, and "
                "torch.manual_seed seeds it"
            )
        source = client or default_source()
        self.keep_cpu = keep_cpu
        self.engine = source.infer("uniform", 1, engine=engine, **fields)["engine"]
        self._fields = {"engine": engine} | {k: v for k, v in fields.items() if v is not None}
        self.has_own_stream = self.engine in OWN_STREAMS
        self.is_card = self.engine == "torch-cuda"
        self.is_counted = self.has_own_stream or self.is_card
        if not (self.is_counted or self.engine.startswith("torch")):
            raise ValueError(f"use() takes philox, ars, torch or torch-cuda; got {engine}")
        usual = INITIALISERS if self.is_card else (*INITIALISERS, SCALAR_BERNOULLI)
        self.flat_fills = () if keep_cpu == "all" else usual
        self._stream: Stream
        if self.has_own_stream:
            self._stream = OwnStream(source, whole_number(self._fields.pop("seed2", 0)))
        else:
            self._stream = CardStream(source) if self.is_card else Twister(source)
        self._requests: dict[object, tuple[Fields, Request]] = {}
        self.on_draw: Callable[[str, Fields], None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Route, self._arguments

    def keeps(self, tensor: Any, generator: Any) -> bool:
        """Whether this draw is left to PyTorch."""
        if generator is None:
            return self.keep_cpu == "all" and bool(tensor.is_cpu)
        return bool(self.keep_cpu) and generator.device.type == "cpu" and not is_stand_in(generator)

    def give(self, kernel: str, args: tuple[Any, ...], generator: Any, out: Any) -> Any:
        """`kernel` is a name of CALLS."""
        name = kernel.partition(".")[0]
        if name == "multinomial":
            return _into(out, self._multinomial(generator, *args))
        if name == "normal":
            return _into(out, self._normal_of_tensors(generator, *args))
        if name in ("randperm", "bernoulli"):
            target = out.resize_(args[0] if name == "randperm" else args[0].shape)
        else:
            target = args[0]
        call = CALLS[kernel](target, *args)
        if kernel == "random_" and not self.has_own_stream:  # in int32 it is no randint
            call = Call("random_")
        if call.x is not None and self.is_card and target.dtype != torch.float64:
            call.x = call.x.float()
        self.fill(name, target, call, generator)
        return target

    def fill(self, name: str, target: Any, call: Call, generator: Any) -> None:
        if call.op is None:
            raise CannotGiveError("seedbed has no such op")
        if not self.is_counted and generator is not None and generator.device.type != "cpu":
            raise CannotGiveError(f"it needs a CPU generator, not one on {generator.device}")
        if target.is_cuda and torch.cuda.is_current_stream_capturing():
            raise CannotGiveError("a CUDA graph would replay the same numbers")
        if target.is_complex() and name in ("uniform_", "normal_"):
            target = torch.view_as_real(target)
            if name == "normal_":
                call.attrs["std"] /= math.sqrt(2)
        if is_dtensor(call.x):
            raise CannotGiveError("its probabilities are a DTensor")
        local, part = shard_of(target)
        fields = sliced(self._request(name, target, call), part)
        request = tensor_request("/v1/tensor", fields)
        place = with_state(generator, self._stream.draw, request, partial(write, local))
        if self.on_draw:
            self.on_draw(name, fields | place)

    def fill_flat(self, kernel: str, args: tuple[Any, ...], address: int) -> None:
        """As give(), for one of `flat_fills` on the default generator. Writing a request takes
        longer than making a small layer, and layers repeat, so requests are kept."""
        target = args[0]
        key = kernel, marshal.dumps(args[1:], 2), target.dtype, target.shape  # -0.0 is not 0.0
        if not (known := self._requests.get(key)):
            if len(self._requests) == MOST_KEPT_REQUESTS:
                self._requests.clear()
            fields = self._request(kernel, target, CALLS[kernel](target, *args))
            known = self._requests[key] = fields, tensor_request("/v1/tensor", fields)
        size = target.nbytes
        place = with_state(
            None, self._stream.draw, known[1], lambda result: result.read_into(0, size, address)
        )
        if self.on_draw:
            self.on_draw(kernel.partition(".")[0], known[0] | place)

    def _request(self, name: str, target: Any, call: Call) -> Fields:
        if not target.is_contiguous() and not self._follows_memory(target, call):
            target = torch.empty(target.shape, dtype=target.dtype, device="meta")
        request = call.request(target)
        attrs = request.get("attrs", {})
        if self.is_card:
            attrs.pop("strided", None)
        if self.has_own_stream and call.op == "bernoulli_scalar":
            request["op"] = "bernoulli"
        if self.has_own_stream and call.op == "uniform" and attrs["low"] == attrs["high"]:
            request |= {"op": "constant", "attrs": {"value": attrs["low"]}}
        if name == TRUNCATED_NORMAL:  # by the release to imitate, not the one that is installed
            is_old = self._release() < [2, 12]
            request["op"] = "truncated_normal_erfinv" if is_old else "truncated_normal"
            if is_old:
                attrs.pop("strided", None)
        return self._fields | request

    def _follows_memory(self, target: Any, call: Call) -> bool:
        """PyTorch fills in the order of memory, but for the masks that MKL made before 2.7. Our own
        streams do not depend on the strides."""
        is_mkls = call.op == "bernoulli_scalar" and not self.is_card and self._release() < [2, 7]
        return not (self.has_own_stream or is_mkls or is_dtensor(target))

    def _release(self) -> list[int]:
        """Of PyTorch, as `version` or the engine's name gives it."""
        named = re.findall(r"\d+", str(self._fields.get("version") or self._fields["engine"]))
        return list(map(int, named[:2])) or [2, 14]

    def _multinomial(self, generator: Any, x: Any, samples: int, replacement: bool = False) -> Any:
        if not x.is_floating_point() or x.dim() not in (1, 2) or samples < 1:
            raise CannotGiveError("it takes 1 or more samples by float weights of rank 1 or 2")
        if self.has_own_stream and x.dtype != torch.float64:
            x = x.float()
        picks = x.new_empty((*x.shape[:-1], samples), dtype=torch.int64)
        call = CALLS["multinomial"](picks, x, samples, replacement)
        races = samples == 1 or not replacement
        is_reordered = not torch.empty_like(x, device="meta").is_contiguous()
        if self.has_own_stream or not races or (call.op and not is_reordered):
            self.fill("multinomial", picks, call, generator)
            return picks
        # The engines take no weights of 16 bits or in another order, but give the race's times.
        weights = x.cpu()
        if not (weights.isfinite().all() and weights.min() >= 0 and weights.amax(-1).min() > 0):
            raise CannotGiveError("each weight must be finite and 0 or more, and no row all 0")
        if self.is_card and samples > 1:
            raise CannotGiveError("how a card orders several samples is not known")
        times = torch.empty_like(weights)
        self.fill("multinomial", times, Call("exponential"), generator)
        speeds = weights / times
        return picks.copy_(speeds.topk(samples)[1] if samples > 1 else speeds.argmax(-1, True))

    def _normal_of_tensors(self, generator: Any, mean: Any, std: Any = 1) -> Any:
        tensors = list(filter(torch.is_tensor, (mean, std)))
        shape = torch.broadcast_shapes(*(tensor.shape for tensor in tensors))
        noise, is_scaled = tensors[0].new_empty(shape), torch.is_tensor(std)
        if is_scaled and not (std >= 0).all():
            raise CannotGiveError("each std must be 0 or more")
        self.fill("normal_", noise, Call("normal", {"std": 1 if is_scaled else std}), generator)
        return (noise.mul_(std) if is_scaled else noise).add_(mean)


def _into(out: Any, result: Any) -> Any:
    return result if out is None else out.resize_(result.shape).copy_(result)
