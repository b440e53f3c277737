"""Valid inputs and random weights for an ONNX model. It needs the package `onnx`."""

from ._inputs import inputs
from ._weights import imitate

__all__ = ["imitate", "inputs"]
