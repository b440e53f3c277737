"""The rows that compare seedbed with another build of itself, to see that nothing got slower."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from bench_compute import COUNT, KERNELS, UNIT, engine_requests, our_workers, request_for
from bench_rounds import Worker, in_turns
from bench_serving import (
    BULK_BYTES,
    SMALL_BYTES,
    download_rate,
    our_servers,
    requests_a_second,
    tensor_url,
)
from bench_table import Row, Target
from harness import Server

PEER = "base"
# A twentieth is allowed for noise.
NO_SLOWER = Target(0.95)

NARROW_SHAPES: dict[str, dict[str, Any]] = {
    "16 elements": {"shape": [16]},
    "1,024 elements": {"shape": [1024]},
    "one column": {"shape": [COUNT // 64, 64], "slice": ":,5:6"},
}


def requests(engines: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for op, dtype in KERNELS:
        yield f"`{op}`, {dtype}", request_for(op, dtype=dtype)
    for engine in engines:
        for request in engine_requests(engine) if engine["name"] != "philox" else ():
            yield f"`{engine['name']}`, `{request['op']}`", request
    for name in ("philox", "torch", "jax"):
        for label, fields in NARROW_SHAPES.items():
            yield f"`{name}`, `normal`, {label}", request_for("normal", engine=name, **fields)


def base_rows(build: Path, rounds: int) -> Iterator[Row]:
    with ExitStack() as stack:
        base = stack.enter_context(Server(binary=build / "seedbed"))
        ours, theirs = stack.enter_context(our_workers()), stack.enter_context(Worker("seedbed"))
        for work, request in requests(base.get("/v1/engines").json()["engines"]):
            as_struct = "device" not in request  # which the frozen struct lacks
            theirs.choose(
                request=request, library=str(build / "libseedbed.so"), as_struct=as_struct
            )
            rates = ours.beside(rounds, request, {PEER: theirs}, as_struct=as_struct)
            yield Row(work, rates, PEER, UNIT, NO_SLOWER)

        servers = {**stack.enter_context(our_servers()), PEER: base}
        for work, measure, size, unit in (
            ("Download 512 MiB", download_rate, BULK_BYTES, "MB/s"),
            ("4 KiB tensors", requests_a_second, SMALL_BYTES, "req/s"),
        ):
            sides = {side: partial(measure, tensor_url(s, size)) for side, s in servers.items()}
            yield Row(work, in_turns(rounds, sides), PEER, unit, NO_SLOWER)
