"""Standing in PyTorch's dispatcher, just above the random kernels.

A TorchDispatchMode would miss other threads, slow every other op, and make some take another
formula.
"""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from types import FrameType
from typing import Any

import torch

from .calls import CALLS, TRUNCATED_NORMAL

# Takes a name of CALLS, the call that it stands in for, and that call's arguments.
Handler = Callable[[str, Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]

BELOW = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)
ORDINARY = (torch.Tensor, torch.nn.Parameter)
INDUCTOR_SEEDS = (-(2**63), 2**63 - 1)
FALLBACK = "torch._inductor.config.fallback_random = True"
State = ctypes.c_char * 5056

_handlers: list[Handler] = []


@cache
def aten(name: str) -> Any:
    """None if this release of PyTorch lacks the op."""
    packet, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet, None), overload or "default", None)


def is_plain(value: Any) -> bool:
    """Sparse, nested and wrapping tensors draw through the plain ones inside them."""
    if not isinstance(value, torch.Tensor):
        return True
    is_dense = value.layout is torch.strided and not value.is_nested
    return is_dense and (type(value) in ORDINARY or type(value.data) is torch.Tensor)


def bytes_of(state: Any) -> memoryview:
    """A view of a generator's get_state(). Unlike with numpy(), no dispatch mode sees this."""
    memory = State.from_address(state.data_ptr())
    vars(memory)["owner"] = state  # which keeps it alive
    return memoryview(memory).cast("B")


def callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def is_for_compiled_code(name: str, args: tuple[Any, ...]) -> bool:
    """Whether this draw seeds the generator that torch.compile builds into its kernels."""
    is_like_seeds = name == "random_.from" and args[1:] == INDUCTOR_SEEDS
    return is_like_seeds and any("AsyncCompile" in frame.f_globals for frame in callers())


def untraced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps torch.compile out of it. torch.compiler.disable would import the whole compiler."""
    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):  # from PyTorch 2.7
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
    vars(function)["_torchdynamo_disable"] = True
    return function


def _go_below(op: Any, keys: Any, /, *args: Any, **keywords: Any) -> Any:
    return op.redispatch(keys & BELOW, *args, **keywords)


def intercept(undo: ExitStack, handler: Handler, more: tuple[str, ...] = ()) -> Any:
    """Sends the calls of CALLS, and `more` kernels, to `handler`. Returns the torch.Library."""
    if torch.__version__ < "2.4":
        raise RuntimeError(f"seedbed needs PyTorch 2.4 or later here; this is {torch.__version__}")
    if len(torch.get_rng_state()) != ctypes.sizeof(State):
        raise RuntimeError(f"seedbed does not know the generator of PyTorch {torch.__version__}")
    if _handlers:
        raise RuntimeError("seedbed.torch.record and seedbed.torch.use cannot be open together")
    _handlers.append(handler)
    undo.callback(_handlers.clear)

    @untraced
    def kernel(name: str, op: Any, keys: Any, *args: Any, **keywords: Any) -> Any:
        return handler(name, partial(_go_below, op, keys), args, keywords)

    @untraced
    def loop(*args: Any, **keywords: Any) -> Any:
        return handler(TRUNCATED_NORMAL, plain_loop, args, keywords)

    library = torch.library.Library("aten", "IMPL")
    undo.callback(library._destroy)
    for name in [*CALLS.keys() - {TRUNCATED_NORMAL}, *more]:
        if op := aten(name):
            library.impl(op, partial(kernel, name, op), "BackendSelect", with_keyset=True)

    # nn.init.trunc_normal_ looks this name up at each call, however it was imported itself.
    plain_loop = torch.nn.init._no_grad_trunc_normal_
    undo.callback(setattr, torch.nn.init, "_no_grad_trunc_normal_", plain_loop)
    torch.nn.init._no_grad_trunc_normal_ = loop
    return library
