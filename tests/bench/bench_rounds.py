"""Taking turns, and the processes that take them."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from harness import host_isas

CPUS = sorted(os.sched_getaffinity(0))
BEST_ISA = host_isas()[-1]
TURN_SECONDS = 0.06
VENV_OF = {
    "seedbed": "test",
    "python": "test",
    "numpy-legacy": "numpy",
    "numpy-lines": "numpy",
    "jax-0.4": "jax",
    "tensorflow-stateless": "tensorflow",
    "tensorflow-generator": "tensorflow",
    "wheel": "torch",
    "randn": "torch",
    "mkl-philox": "mkl",
    "model": "models",
}


def in_turns(rounds: int, sides: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Every other round runs backwards, so that a drift in the machine's speed favours no side."""
    figures: dict[str, list[float]] = {name: [] for name in sides}
    for number in range(rounds):
        for name in list(sides)[:: -1 if number % 2 else 1]:
            figures[name].append(sides[name]())
    return figures


class Worker:
    """bench_worker.py for one library, held to the given CPUs. It may import from `path`."""

    def __init__(
        self, peer: str, cpus: Sequence[int] = CPUS[-1:], path: Path | None = None
    ) -> None:
        self.peer = peer
        settings = {"MKL_THREADING_LAYER": "SEQUENTIAL", "JAX_PLATFORMS": "cpu"}
        if path:
            settings["PYTHONPATH"] = str(path)
        python = Path(sys.prefix).with_name(VENV_OF.get(peer, peer)) / "bin" / "python"
        self._stderr = tempfile.TemporaryFile("w+")  # noqa: SIM115 - lives as long as the process
        self._process = subprocess.Popen(
            [python, Path(__file__).with_name("bench_worker.py"), peer, *map(str, cpus)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            text=True,
            env={**os.environ, **settings},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._stderr.close()

    def _send(self, order: object) -> None:
        print(json.dumps(order), file=self._process.stdin, flush=True)

    def _receive(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        self._stderr.seek(0)
        raise RuntimeError(f"the {self.peer} worker failed:\n{self._stderr.read()}")

    def choose(self, **work: object) -> str | None:
        """The name of its fastest way to do the work, or None if it has none."""
        self._send({"choose": work})
        name: str | None = self._receive()
        return name

    def start(self) -> None:
        self._send({"seconds": TURN_SECONDS})

    def finish(self, clock: str) -> float:
        """Million elements a second."""
        return float(self._receive()[clock]) / 1e6

    def rate(self, clock: str = "cpu") -> float:
        self.start()
        return self.finish(clock)
