"""The real JAX 0.4, for the jax-0.4 engine."""

from jax_oracle import random_request, run, source

__all__ = ["ENGINES", "random_request", "run", "source"]

ENGINES = ("jax-0.4",)
