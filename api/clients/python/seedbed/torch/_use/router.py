"""Decides who answers each random call while some use() is open. One process has one router."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from typing import Any

import torch
from torch.utils import checkpoint

from ..._answer import SeedbedError
from ..._recorder.calls import CALLS, TRUNCATED_NORMAL
from ..._recorder.interception import (
    FALLBACK,
    aten,
    callers,
    intercept,
    is_for_compiled_code,
    is_plain,
    untraced,
)
from ..._recorder.places import CannotGiveError
from .._dtensor import is_dtensor
from .._memory import flat_address
from . import dropout, generators
from .route import SCALAR_BERNOULLI, Route

Run = Callable[..., Any]

KEYS = torch._C.DispatchKey
# Composite ops are taken apart at the first of these that a call meets.
CHOOSING_KEYS = ("AutogradCPU", "AutogradCUDA", "AutogradMPS", "AutogradXPU", "BackendSelect")
NATIVE_DROPOUT = "native_dropout"
LIKE = ("rand_like", "randn_like", "randint_like", "randint_like.low_dtype", "bernoulli.p")
RECOMPUTERS = ("backward", "recompute_fn")  # of the two kinds of checkpoint


def _recompute(route: Route, function: Run, /, *args: Any, **keywords: Any) -> Any:
    with ROUTER.following(route):
        return function(*args, **keywords)


def _is_in_recomputation() -> bool:
    for frame in callers():
        if frame.f_globals is vars(torch.autograd):
            return False
        if frame.f_globals is vars(checkpoint) and frame.f_code.co_name in RECOMPUTERS:
            return True
    return False


def _is_in_traced_graph() -> bool:
    return any(
        "AsyncCompile" in frame.f_globals or frame.f_code.co_filename.startswith("<eval_with_key>")
        for frame in callers()
    )


def _takes_a_seed(name: str, x: Any) -> bool:
    """As a DataLoader does: always on the CPU, so it must not move a card's generator."""
    return name == "random_" and not x.dim() and x.dtype == torch.int64 and x.is_cpu


def _usual_address(route: Route, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> int:
    """Where to write, if this is the usual draw of an initialiser or of dropout; or else 0."""
    is_usual = name in route.flat_fills and not keywords
    return flat_address(args[0]) if is_usual and not args[0].dtype.is_complex else 0


def _is_left_to_pytorch(
    route: Route, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
) -> bool:
    if name not in CALLS and not dropout.drops(name, args):
        return True
    is_kernel, first = name not in dropout.CHOOSERS, None
    for value in (*args, keywords.get("out")):
        if type(value) is not float and isinstance(value, torch.Tensor):
            if value.is_meta or (is_kernel and not is_plain(value) and not is_dtensor(value)):
                return True
            first = value if first is None else first
    if first is None or (route.keep_cpu and route.keeps(first, _generator_in(args, keywords))):
        return True
    if name == TRUNCATED_NORMAL and torch._C._functorch.is_batchedtensor(first):
        return True  # vmap must see each draw, or the whole batch would share one
    if name == "randperm.generator_out":
        return bool(args[0] <= 0)
    if name.startswith("rrelu") and not any(args[4:5]):  # `training`
        return True
    return (is_kernel and not first.numel()) or (route.is_counted and _takes_a_seed(name, first))


def _generator_in(args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Only calls that are never routed, such as poisson, take it by position."""
    given = (keywords.get("generator"), *args)
    return next((value for value in given if isinstance(value, generators.PlainGenerator)), None)


class Inheritance:
    """Travels with a process that is spawned and not forked, and routes it as its parent."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherit, (ROUTER.current(),)


def _inherit(route: Route | None) -> Inheritance:
    if route:
        ROUTER.open(route)
    return Inheritance()


class Router:
    def __init__(self) -> None:
        # The open routes, each with the backward pass in which it was opened, or -1.
        self._open: list[tuple[Route, int]] = []
        self._installed = ExitStack()
        self._has_dtensor = False
        self.renew()

    def renew(self) -> None:
        """A forked child lacks the threads that were drawing."""
        self._lock = threading.RLock()  # held from reading a generator to storing it

    def current(self) -> Route | None:
        """The innermost. None also while a checkpoint from before use() is computed again."""
        for route, opened_in in self._open[-1:]:
            if torch._C._current_graph_task_id() in (-1, opened_in) or not _is_in_recomputation():
                return route
        return None

    def open(self, route: Route) -> tuple[Route, int]:
        with self._lock:
            if not self._open:
                with ExitStack() as self._installed:
                    self._install()
                    self._installed = self._installed.pop_all()
            self._open.append((route, torch._C._current_graph_task_id()))
            return self._open[-1]

    @contextmanager
    def following(self, route: Route) -> Iterator[None]:
        entry = self.open(route)
        try:
            yield
        finally:
            with self._lock:
                self._open = [other for other in self._open if other is not entry]
                if not self._open:
                    self._installed.close()

    def _answer(self, name: str, run: Run, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        route = self.current()
        if not route:
            return run(*args, **keywords)
        try:
            if address := _usual_address(route, name, args, keywords):
                with self._lock:
                    route.fill_flat(name, args, address)
                return args[0]
            if not _is_left_to_pytorch(route, name, args, keywords):
                return self._give(route, name, run, args, keywords)
        except (CannotGiveError, SeedbedError) as reason:
            call = name.partition(".")[0]
            raise RuntimeError(
                f'seedbed.torch.use("{route.engine}") cannot give {call}: {reason}'
            ) from reason
        return run(*args, **keywords)

    def _give(
        self, route: Route, name: str, run: Run, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if name in dropout.CHOOSERS:
            return dropout.choose(route, name, run, *args, **keywords)
        if name in dropout.FUSED:
            raise CannotGiveError("it has dropout of its own")
        if is_for_compiled_code(name, args):
            raise CannotGiveError(f"it seeds torch.compile's own generator. Set {FALLBACK}")
        if route.is_card and name in (SCALAR_BERNOULLI, NATIVE_DROPOUT) and _is_in_traced_graph():
            raise CannotGiveError(
                "a compiled graph has the CPU's choice of kernels for dropout and attention, not a "
                "card's. Call eval(), or do not compile this part"
            )
        with self._lock, torch._C.DisableTorchFunction():
            if name == NATIVE_DROPOUT:
                return dropout.native_dropout(route, *args)
            return route.give(name, args, keywords.get("generator"), keywords.get("out"))

    @untraced
    def _choose(self, name: str, run: Run, /, *args: Any, **keywords: Any) -> Any:
        return self._answer(name, run, args, keywords)

    def _install(self) -> None:
        library = intercept(self._installed, self._answer, (NATIVE_DROPOUT, *dropout.FUSED))
        for name in dropout.CHOOSERS:
            run = partial(aten(name)._op_dk, KEYS.CompositeImplicitAutograd)
            for key in CHOOSING_KEYS:
                library.impl(aten(name), partial(self._choose, name, run), key)

        # A checkpoint may be computed again after the block has ended.
        def recomputing(run: Run, holder: Any, function: Run, *rest: Any, **more: Any) -> Any:
            if route := self.current():
                function = partial(_recompute, route, function)
            return run(holder, function, *rest, **more)

        self._wrap(checkpoint._CheckpointFrame, "__init__", recomputing)
        self._wrap(checkpoint.CheckpointFunction, "forward", recomputing)

        for name, around in (
            ("manual_seed", generators.seed_card),
            ("manual_seed_all", generators.seed_card),
            ("get_rng_state", generators.get_card_state),
            ("set_rng_state", generators.set_card_state),
        ):
            for module in (torch.cuda, torch.cuda.random):
                self._wrap(module, name, partial(self._if_shared_with_card, around))
        if not torch.cuda.is_available():
            self._replace(torch, "Generator", generators.Generator)

        # Each new Process copies this, and a spawned one is sent its copy.
        config = multiprocessing.current_process()._config  # type: ignore[attr-defined]
        config[__name__] = Inheritance()
        self._installed.callback(config.pop, __name__, None)

        self._has_dtensor = False
        if torch.distributed.is_available():
            self._wrap(torch.distributed.device_mesh.DeviceMesh, "__init__", self._making_mesh)
            if torch.distributed.is_initialized():
                self._install_for_dtensor()

    def _if_shared_with_card(self, around: Run, run: Run, *args: Any, **keywords: Any) -> Any:
        route = self.current()
        if not (route and route.is_counted):
            return run(*args, **keywords)
        with self._lock:
            return around(run, *args, **keywords)

    def _making_mesh(self, run: Run, *args: Any, **keywords: Any) -> Any:
        self._install_for_dtensor()
        return run(*args, **keywords)

    def _install_for_dtensor(self) -> None:
        """Left alone, each rank would draw its shard as if it were a whole tensor."""
        from torch.distributed.tensor import DTensor  # which is slow, so not without a need

        if self._has_dtensor:
            return
        self._has_dtensor = True
        handlers = DTensor._op_dispatcher._custom_op_handlers

        def handle(name: str, op: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            def plainly(*args: Any, **keywords: Any) -> Any:
                own = handlers.pop(op)
                try:
                    return op(*args, **keywords)
                finally:
                    handlers[op] = own

            if name in CALLS or name == NATIVE_DROPOUT:
                return self._answer(name, plainly, args, keywords)
            # Their kernel, which is one for all devices, fills an empty_like() in place.
            return op.redispatch(torch._C.DispatchKeySet(KEYS.CPU), *args, **keywords)

        in_place = [name for name in CALLS if name.partition(".")[0].endswith("_") and aten(name)]
        for name in (*in_place, *LIKE, "bernoulli", NATIVE_DROPOUT):
            handlers[aten(name)] = partial(handle, name)
            self._installed.callback(handlers.pop, aten(name))

    def _replace(self, owner: Any, name: str, value: Any) -> None:
        self._installed.callback(setattr, owner, name, vars(owner)[name])
        setattr(owner, name, value)

    def _wrap(self, owner: Any, name: str, around: Run) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def wrapper(*args: Any, **keywords: Any) -> Any:
            return around(original, *args, **keywords)

        is_static = isinstance(vars(owner)[name], staticmethod)
        self._replace(owner, name, staticmethod(wrapper) if is_static else wrapper)


ROUTER = Router()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=ROUTER.renew)
