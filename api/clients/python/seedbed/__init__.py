"""Reproducible random tensors from a seedbed server, as NumPy arrays."""

from ._client import Client
from ._transfer import SeedbedError

__all__ = ["Client", "SeedbedError"]
