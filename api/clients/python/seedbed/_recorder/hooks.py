"""Sees PyTorch's draws. Seeding needs no hook, since the generator's state is read before and
after each draw."""

import operator
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from typing import Any

import torch

from .._arrays import array_of
from .._client import Client
from .calls import CALLS, Call, memory_order
from .interception import FALLBACK, bytes_of, intercept, is_for_compiled_code, is_plain
from .notes import Draw, Mark, checksum_of, listing, probes_of
from .recording import Recording

# Probabilities go into the request as JSON. By default seedbed takes 2^18 values for one tensor, of
# which its other fields need a few, and 2^22 values or 64 MiB for a bundle.
MOST_VALUES_IN_A_CALL = 2**18 - 2**7
MOST_VALUES = 2**21
MOST_LISTED_VALUES = 2**20

IN_COMPILED_CODE = f"its kernels draw by themselves, and only their seeds are seen; set {FALLBACK}"


def _mark(generator: torch.Generator) -> Mark:
    return Mark.of(bytes_of(generator.get_state()))


def _is_on_cpu(value: Any) -> bool:
    return is_plain(value) and (not torch.is_tensor(value) or value.is_cpu)


class Notebook:
    """The draws of one recording."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self.elsewhere = recording, recording.elsewhere
        self._values = self._listed_values = 0

    def note_devices(self, arguments: list[Any]) -> None:
        for tensor in filter(torch.is_tensor, arguments):
            if not (tensor.is_cpu or tensor.is_meta):
                self.elsewhere.note(f"torch.{tensor.device.type}")

    def note(self, name: str, call: Call, result: torch.Tensor, state: Any, end: Mark) -> None:
        """`state` is the generator's before the call."""
        if call.x is not None:
            shape = map(call.x.size, memory_order(result))
            values = sum(accumulate(shape, operator.mul))  # each nested list is a value too
            self._values += values
            if values > MOST_VALUES_IN_A_CALL or self._values > MOST_VALUES:
                call = Call(None, redraw_noise=call.redraw_noise, picks=call.picks)
        start = Mark.of(bytes_of(state))
        draw = _described(name, call, result, start, end)
        if call.picks and call.op is None:
            self._listed_values += draw.count
            draw.too_large = (
                draw.count > MOST_VALUES_IN_A_CALL or self._listed_values > MOST_LISTED_VALUES
            )
            draw.request = None if draw.too_large else listing(array_of(result))
        if call.redraw_noise:
            copy = torch.Generator("cpu")
            copy.set_state(state)
            noise, noise_call = call.redraw_noise(copy)
            noise_call = noise_call if _mark(copy) == end else Call(None)
            draw.noise = _described(name, noise_call, noise, start, end)
        self._recording.notes.append(draw)


def _described(name: str, call: Call, result: torch.Tensor, start: Mark, end: Mark) -> Draw:
    if result.is_complex():
        name, call, result = f"{name} in a complex dtype", Call(None), torch.view_as_real(result)
    values = array_of(result)
    request = call.request(result) if call.op else None
    return Draw(name, start, end, request, values.size, probes_of(values), checksum_of([values]))


class Hooks:
    """In place while any recording is open. One process has one set."""

    def __init__(self) -> None:
        self._notebooks: list[Notebook] = []
        self._installed = ExitStack()
        self._lock = threading.RLock()  # held from one reading of a generator to the next
        self._inside_draw = False

    @contextmanager
    def noting(self, recording: Recording) -> Iterator[None]:
        notebook = Notebook(recording)
        with self._lock:
            if not self._notebooks:
                self._installed.close()
                intercept(self._installed, self._watch)
            self._notebooks.append(notebook)
            recording.opening = _mark(torch.default_generator)
        try:
            yield
        finally:
            with self._lock:
                recording.closing = _mark(torch.default_generator)
                if notebook in self._notebooks:
                    self._notebooks.remove(notebook)
                if not self._notebooks:
                    self._installed.close()

    def note_fork(self) -> None:
        for notebook in list(self._notebooks):
            notebook.elsewhere.note_process()

    def forget(self) -> None:
        """For a forked child, whose notes nobody would read, and whose lock may be held."""
        self._lock, self._notebooks, self._inside_draw = threading.RLock(), [], False

    def _watch(self, kernel: str, run: Callable[..., Any], args: Any, keywords: Any) -> Any:
        with self._lock:
            if not self._notebooks or self._inside_draw:
                return run(*args, **keywords)
            arguments = [*args, keywords.get("out")]
            if not all(map(_is_on_cpu, arguments)):
                for notebook in self._notebooks:
                    notebook.note_devices(arguments)
                return run(*args, **keywords)
            if is_for_compiled_code(kernel, args):
                for notebook in self._notebooks:
                    notebook.elsewhere.note("torch.compile", IN_COMPILED_CODE)
            generators = [v for v in (*args, *keywords.values()) if isinstance(v, torch.Generator)]
            generator = generators[0] if generators else torch.default_generator
            self._inside_draw = True
            try:
                state = generator.get_state()
                result = run(*args, **keywords)
                end = _mark(generator)
                if end != Mark.of(bytes_of(state)):
                    with torch._C.DisableTorchFunction(), torch.no_grad():
                        call = CALLS[kernel](result, *args)
                        for notebook in self._notebooks:
                            notebook.note(kernel.partition(".")[0], call, result, state, end)
                return result
            finally:
                self._inside_draw = False


HOOKS = Hooks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_parent=HOOKS.note_fork, after_in_child=HOOKS.forget)


@contextmanager
def record(client: Client | None = None) -> Iterator[Recording]:
    """Notes every draw that any thread makes on a CPU generator, and changes none.

    The recording is later checked against seedbed: through `client`, or as seedbed.tensor would.
    """
    recording = Recording([], str(torch.__version__), client)
    with recording.elsewhere.watching(), HOOKS.noting(recording):
        yield recording
