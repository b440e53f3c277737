"""The real PyTorch 2.6, for the torch-2.6 engine."""

from torch_oracle import random_request, run, source

__all__ = ["ENGINES", "random_request", "run", "source"]

ENGINES = ("torch-2.6",)
