"""seedbed's tensors as torch tensors, on any device."""

from .._recorder.hooks import record
from .._recorder.recording import Manifest, Recording
from ._factories import Generator, bundle, tensor
from ._fill import fill_
from ._load import load_
from ._use import use

__all__ = [
    "Generator",
    "Manifest",
    "Recording",
    "bundle",
    "fill_",
    "load_",
    "record",
    "tensor",
    "use",
]
