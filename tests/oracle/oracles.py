"""What compare.py and record.py share. They run in a framework's venv, on the standard library."""

import importlib
import json
import math
import random
from typing import Any, Protocol, cast

Request = dict[str, Any]


class LackingError(Exception):
    """The installed release has no such dtype or kernel."""


class Oracle(Protocol):
    """A module VENV_oracle.py, which calls the real framework."""

    ENGINES: tuple[str, ...]

    def random_request(self, engine: str, rng: random.Random) -> Request:
        """A request that the framework accepts. It names its engine, op and dtype."""

    def run(self, request: Request) -> tuple[bytes, str]:
        """The framework's bytes, and the Python call that made them."""

    def source(self, request: Request) -> str:
        """The framework's version, and the C library's where the bytes depend on it."""


def installed_version(framework: str) -> str:
    return str(importlib.import_module(framework).__version__)


def load(venv: str) -> Oracle:
    return cast(Oracle, importlib.import_module(f"{venv}_oracle"))


def _spelled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelled(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spelled(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return str(value)
    return value


def to_json(value: Any) -> str:
    """Infinities, and integers beyond int64, become strings."""
    return json.dumps(_spelled(value))
