"""Who answers the package's own functions."""

import functools
import importlib
import importlib.util
import os
from types import ModuleType
from typing import TYPE_CHECKING

from ._client import Client
from ._source import Source

if TYPE_CHECKING:
    from ._in_process import InProcess

VERSION = "1.2.0"


def import_native() -> ModuleType | None:
    installed = importlib.util.find_spec("seedbed_native")
    return importlib.import_module("seedbed_native") if installed else None


@functools.cache
def in_process() -> "InProcess | None":
    if not import_native():
        return None
    # What passes between the two is private, and pip lets either be upgraded alone.
    found = getattr(importlib.import_module("seedbed_native.library"), "VERSION", "an older one")
    if found != VERSION:
        raise ImportError(f"seedbed {VERSION} needs seedbed-native {VERSION}; found {found}")
    from ._in_process import InProcess

    return InProcess()


@functools.lru_cache(1)
def client_for(*_settings: str | None) -> Client:
    """One client lasts while the environment stays, so that it knows of a server that restarts."""
    return Client()


def default_source() -> Source:
    return in_process() or client_for(
        *map(os.environ.get, ("SEEDBED_URL", "SEEDBED_TOKEN", "SEEDBED_CACHE"))
    )
