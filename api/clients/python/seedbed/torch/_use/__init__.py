"""seedbed.torch.use: PyTorch's own random calls, with an engine's numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..._client import Client
from .route import Route


@contextmanager
def use(
    engine: str = "philox",
    *,
    keep_cpu: str | None = None,
    client: Client | None = None,
    **fields: Any,
) -> Iterator[Route]:
    """Inside, every thread's random calls give the engine's numbers on any device, or raise.
    torch.manual_seed seeds it. The fields are `device`, `version` and `seed2`.

    `keep_cpu="generators"` leaves to PyTorch the draws that are handed a CPU torch.Generator, and
    `keep_cpu="all"` also those of the default generator into a CPU tensor.
    """
    from .router import ROUTER  # which needs parts of PyTorch that are slow to import, or new

    route = Route(engine, keep_cpu, client, fields)
    with ROUTER.following(route):
        yield route
