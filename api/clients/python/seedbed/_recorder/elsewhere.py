"""Notices the draws that a recording does not hold: of NumPy, `random` and other processes."""

import functools
import multiprocessing
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

OTHER_GENERATOR = "the program drew from it, but only PyTorch's CPU generators are recorded"
PROCESSES = "other processes"
IN_PROCESSES = "their draws, if any, are not recorded; give a DataLoader num_workers=0"


def _numpy_state() -> Any:
    return _comparable(np.random.get_state(legacy=False))


def _comparable(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _comparable(value) for key, value in state.items()}
    return state.tobytes() if isinstance(state, np.ndarray) else state


class Elsewhere:
    """Tells by their states which generators have moved, other than by being seeded."""

    def __init__(self) -> None:
        self._moved: dict[str, str] = {}
        self._watched: dict[str, tuple[Callable[[], Any], Any]] = {}

    def reasons(self) -> dict[str, str]:
        """What may have drawn, and why that is not recorded."""
        for name, (state, before) in list(self._watched.items()):
            if state() != before:
                self.note(name)
        return dict(self._moved)

    def note(self, name: str, reason: str = OTHER_GENERATOR) -> None:
        self._moved[name] = reason

    def note_process(self) -> None:
        if self._watched:
            self.note(PROCESSES, IN_PROCESSES)

    @contextmanager
    def watching(self) -> Iterator[None]:
        with ExitStack() as undo:
            for module, state, setters in (
                (np.random, _numpy_state, ("seed", "set_state")),
                (random, random.getstate, ("seed", "setstate")),
            ):
                self._watched[module.__name__] = state, state()
                for setter in setters:
                    _wrap(undo, module, setter, self._around_seeding(module.__name__))
            _wrap(undo, np.random, "default_rng", self._around_default_rng)
            _wrap(undo, multiprocessing.process.BaseProcess, "start", self._around_start)
            if multiprocessing.active_children():  # such as a DataLoader's persistent workers
                self.note_process()
            try:
                yield
            finally:
                self.reasons()
                self._watched.clear()

    def _around_seeding(self, name: str) -> Callable[[Callable[[], Any]], Any]:
        def around(seed: Callable[[], Any]) -> Any:
            self.reasons()
            result = seed()
            if name in self._watched:
                state = self._watched[name][0]
                self._watched[name] = state, state()
            return result

        return around

    def _around_start(self, start: Callable[[], Any]) -> Any:
        self.note_process()
        return start()

    def _around_default_rng(self, make: Callable[[], Any]) -> Any:
        """A generator is made in order to draw from it."""
        if self._watched:
            self.note("numpy.random.default_rng")
        return make()


def _wrap(undo: ExitStack, module: Any, name: str, around: Callable[..., Any]) -> None:
    original = getattr(module, name)

    @functools.wraps(original)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        return around(functools.partial(original, *args, **keywords))

    undo.callback(setattr, module, name, original)
    setattr(module, name, wrapper)
