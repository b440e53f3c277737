"""Standing in PyTorch's dispatcher, just above the random kernels.

A TorchDispatchMode would miss other threads, slow every other op, and make some take another
formula.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch

from .calls import CALLS, TRUNCATED_NORMAL

# Takes a name of CALLS, the call that it stands in for, and that call's arguments.
Handler = Callable[..., Any]

BELOW = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)

_handlers: list[Handler] = []


def aten(name: str) -> Any:
    """None if this release of PyTorch lacks the op."""
    packet, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet, None), overload or "default", None)


def is_plain(value: Any) -> bool:
    """Sparse, nested and wrapping tensors draw through the plain ones inside them."""
    if not torch.is_tensor(value):
        return True
    is_dense = value.layout == torch.strided and not value.is_nested
    return is_dense and type(value.data) is torch.Tensor


def intercept(undo: ExitStack, handler: Handler, more: tuple[str, ...] = ()) -> Any:
    """Sends the calls of CALLS, and `more` kernels, to `handler`. Returns the torch.Library."""
    if torch.__version__ < "2.4":
        raise RuntimeError(f"seedbed needs PyTorch 2.4 or later here; this is {torch.__version__}")
    if _handlers:
        raise RuntimeError("seedbed.torch.record and seedbed.torch.use cannot be open together")
    _handlers.append(handler)
    undo.callback(_handlers.clear)

    def kernel(name: str, op: Any, keys: Any, *args: Any, **keywords: Any) -> Any:
        return handler(name, partial(op.redispatch, keys & BELOW), *args, **keywords)

    library = torch.library.Library("aten", "IMPL")
    undo.callback(library._destroy)
    for name in [*CALLS.keys() - {TRUNCATED_NORMAL}, *more]:
        if op := aten(name):
            library.impl(op, partial(kernel, name, op), "BackendSelect", with_keyset=True)

    # nn.init.trunc_normal_ looks this name up at each call, however it was imported itself.
    init, loop = torch.nn.init, "_no_grad_trunc_normal_"
    undo.callback(setattr, init, loop, getattr(init, loop))
    setattr(init, loop, partial(handler, TRUNCATED_NORMAL, getattr(init, loop)))
    return library
