"""Reproducible random tensors, as NumPy arrays. `seedbed.torch` gives them as torch tensors.

These functions work in process if seedbed-native is installed, and otherwise ask `Client()`.
"""

import importlib
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, overload

from numpy.typing import NDArray

from ._answer import SeedbedError, SeedbedWarning
from ._client import Client
from ._default import default_source, in_process
from ._destination import Destination
from ._generator import Generator
from ._imitate import Model
from ._sketch import sketch, sketch_error

__all__ = [
    "Client",
    "Generator",
    "SeedbedError",
    "SeedbedWarning",
    "bundle",
    "configure",
    "find",
    "imitate",
    "infer",
    "sketch",
    "sketch_error",
    "summary",
    "tensor",
]


def tensor(op: str, shape: Any = None, **keywords: Any) -> NDArray[Any]:
    """A new, writable array. Keywords are the request's fields and the op's attributes:

    seedbed.tensor("normal", (2, 3), seed=42, std=0.02, dtype="bfloat16", slice=np.s_[1:])
    """
    return default_source().tensor(op, shape, **keywords)


def infer(op: str, shape: Any = None, **keywords: Any) -> dict[str, Any]:
    """The shape, dtype, size and ETag that tensor() would get."""
    return default_source().infer(op, shape, **keywords)


def summary(op: str, shape: Any = None, **keywords: Any) -> dict[str, Any]:
    """The tensor's SHA-256, range, moments and histogram, without holding it in memory."""
    return default_source().summary(op, shape, **keywords)


@overload
def bundle(request: Mapping[str, Any], path: None = None) -> dict[str, NDArray[Any]]: ...
@overload
def bundle(request: Mapping[str, Any], path: Destination) -> Path: ...
def bundle(
    request: Mapping[str, Any], path: Destination | None = None
) -> dict[str, NDArray[Any]] | Path:
    """A bundle's arrays by name; or its safetensors file, written whole or not at all."""
    return default_source().bundle(request, path)


def imitate(
    model: Model, *, config: Mapping[str, Any] | None = None, copy_vocabulary: bool = False
) -> dict[str, Any]:
    """A request for bundle(), for random weights under which the model runs. `model` is a path,
    as for the command, or a state_dict(). `config` stands for its config.json."""
    return default_source().imitate(model, config=config, copy_vocabulary=copy_vocabulary)


def find(
    values: Any, seed: Any = None, *, dtype: Any = None, name: str | None = None
) -> list[dict[str, Any]]:
    """The requests that give `values`, the likeliest first: printed numbers, a path, an array or a
    list. It warns if they could be chance."""
    return default_source().find(values, seed, dtype=dtype, name=name)


def configure(**settings: int) -> None:
    """Sets `threads`, or a limit such as `max_replay_draws`, for all work in this process."""
    source = in_process()
    if not source:
        raise RuntimeError("seedbed-native is not installed; a server takes these as flags")
    for name, value in settings.items():
        source.configure(name, value)


def __getattr__(name: str) -> ModuleType:
    """These need no import of their own, and their frameworks are loaded only when used."""
    if name not in ("onnx", "torch"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
