"""Many connections of good, bad and aborted requests against one server on loopback.

Every complete answer is compared, by status and hash, with that of a quiet server on one thread and
the portable kernels. It fails on a wrong or cut answer, a crash, growing memory, or anything still
held at the end.
"""

import argparse
import asyncio
import hashlib
import json
import random
import resource
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass

import numpy as np
import wire
from harness import Server
from wire import MIB, head

PATIENCE_SECONDS = 60  # for an answer to begin, and for each further piece
ALLOWED_GROWTH = 1.15
ALLOWED_NOISE_MIB = 8


@dataclass(frozen=True)
class Case:
    request: bytes
    status: int
    digest: bytes


def post(target: str, body: object) -> bytes:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return head("POST", target, {"Content-Length": len(data)}) + data


def good_requests(chance: random.Random) -> list[bytes]:
    requests = [head("GET", "/healthz"), head("GET", "/v1/ops")]
    for seed in range(120):
        op = chance.choice(["normal", "uniform", "truncated_normal", "log_normal"])
        dtype = chance.choice(["float32", "float64", "float16"])
        fields = {"op": op, "dtype": dtype, "seed": seed, "shape": int(10 ** chance.uniform(0, 6))}
        query = "&".join(f"{name}={value}" for name, value in fields.items())
        requests += [head("GET", f"/v1/tensor?{query}&format=npy"), post("/v1/tensor", fields)]
    for seed in range(12):
        first = chance.randrange(1 << 39)
        part = {"Range": f"bytes={first}-{first + chance.randrange(MIB)}"}
        x = np.random.default_rng(seed).random((200, 20 * seed + 1))
        tensors = {f"layer{i}": {"shape": [64, 8 * seed + 1]} for i in range(20)}
        replay = f"engine=numpy&op=normal&shape=1e6&seed={seed}&slice=-{10 ** (seed % 6)}:"
        requests += [
            head("GET", wire.TEBIBYTE, part),
            head("GET", f"/v1/tensor?{replay}"),
            head("GET", f"/v1/tensor?engine=torch&op=permutation&shape=50000&seed={seed}"),
            head("GET", f"/v1/summary?op=normal&shape=3e5&seed={seed}"),
            head("GET", f"/v1/tensor?op=uniform&shape=5000&format=json&seed={seed}"),
            post("/v1/tensor", {"op": "bernoulli", "x": x[:20].tolist()}),
            post("/v1/bundle", {"op": "normal", "seed": seed, "tensors": tensors}),
            post(wire.UPLOAD, wire.npy(x)),
            head("POST", wire.UPLOAD, {"Transfer-Encoding": "chunked"})
            + wire.chunked(wire.npy(x.T), 5000),
        ]
    return requests


BAD_REQUESTS = [
    head("GET", "/nowhere"),
    head("DELETE", "/v1/tensor"),
    head("GET", "/v1/tensor?op=normal&shape=2&sead=1"),
    head("GET", "/v1/tensor?op=normal&shape=4294967296,4294967296"),
    head("GET", wire.SMALL, {"Range": "bytes=99999-"}),
    head("GET", "/?" + "a" * 40_000),
    head("POST", "/v1/tensor", {"Content-Length": 1 << 30}),
    head("POST", "/v1/tensor", {"Content-Length": 1, "Transfer-Encoding": "chunked"}),
    post("/v1/tensor", b"[" * 20_000),
    post("/v1/tensor", b'{"op":"normal","shape":\xff}'),
    post(wire.UPLOAD, wire.npy(np.zeros(9999))[:-5]),
]
ENDLESS_REQUESTS = [
    head("GET", wire.TEBIBYTE),
    head("GET", wire.LONG_SUMMARY),
    head("GET", "/v1/tensor?engine=numpy&op=normal&shape=3e9&slice=-1000000:"),
]


def record(server: Server, request: bytes) -> Case:
    with wire.Connection(server, request) as client:
        answer = client.answer()
    return Case(request, answer.status, hashlib.sha256(answer.body).digest())


class Load:
    def __init__(self, server: Server, seconds: float) -> None:
        with Server("--threads", "1", "--isa", "portable") as quiet:
            self.good = [record(quiet, request) for request in good_requests(random.Random(0))]
            self.bad = [record(quiet, request) for request in BAD_REQUESTS]
        assert all(case.status < 300 for case in self.good)
        assert all(case.status >= 400 for case in self.bad)
        self.server = server
        self.end = time.monotonic() + seconds
        self.counts: Counter[str] = Counter()
        self.samples: list[tuple[float, int]] = []

    async def check(self, reader: asyncio.StreamReader, case: Case) -> bool:
        """Reads one answer, and returns whether the connection stays open."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()
        headers = dict(line.split(": ", 1) for line in lines[1:-1])
        status = int(lines[0].split()[1])
        size = left = int(headers["Content-Length"])
        digest = hashlib.sha256()
        while left:
            async with asyncio.timeout(PATIENCE_SECONDS):
                piece = await reader.read(left)
            assert piece, f"a cut answer to {case.request[:200]!r}"
            digest.update(piece)
            left -= len(piece)
        if status == 503 and "Retry-After" in headers:
            self.counts["busy"] += 1
            await asyncio.sleep(int(headers["Retry-After"]))
        else:
            same = (status, digest.digest()) == (case.status, case.digest)
            assert same, f"a wrong answer ({status}) to {case.request[:200]!r}"
            self.counts["good" if status < 400 else "refused"] += 1
            self.counts["bytes"] += size
        return headers.get("Connection") != "close"

    async def abandon(self, writer: asyncio.StreamWriter, chance: random.Random) -> None:
        if chance.random() < 0.5:
            request = chance.choice(self.good).request
            writer.write(request[: chance.choice([len(request), chance.randrange(len(request))])])
        else:
            writer.write(chance.choice(ENDLESS_REQUESTS))
        await asyncio.sleep(chance.choice([0, 0.01, 0.3]))
        if chance.random() < 0.5:
            wire.reset_on_close(writer.get_extra_info("socket"))
        self.counts["aborted"] += 1

    async def connection(self, chance: random.Random) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port, limit=MIB)
        try:
            while time.monotonic() < self.end:
                roll = chance.random()
                if roll < 0.1:
                    await self.abandon(writer, chance)
                    return
                case = chance.choice(self.bad if roll < 0.25 else self.good)
                writer.write(case.request)
                if not await self.check(reader, case):
                    return
        finally:
            writer.transport.abort()

    async def client(self, seed: int) -> None:
        chance = random.Random(seed)
        while time.monotonic() < self.end:
            await self.connection(chance)

    async def watch(self) -> None:
        while time.monotonic() < self.end:
            memory = wire.process_status(self.server, "VmRSS") / 1024
            self.samples.append((memory, wire.descriptor_count(self.server)))
            await asyncio.sleep(0.2)

    async def run(self, connections: int) -> None:
        await asyncio.gather(self.watch(), *map(self.client, range(connections)))


def by_fifths(values: list[float]) -> list[int]:
    count = len(values)
    fifths = (values[count * i // 5 : count * (i + 1) // 5] for i in range(5))
    return [round(statistics.median(fifth)) for fifth in fifths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--connections", type=int, default=500)
    parser.add_argument("flags", nargs="*", help="for seedbed serve, after --")
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    with Server(*options.flags) as server:
        descriptors_before = wire.descriptor_count(server)
        load = Load(server, options.seconds)
        asyncio.run(load.run(options.connections))
        wire.wait_until_all_is_released(server)
        wire.wait_until(lambda: wire.descriptor_count(server) == descriptors_before)
        peak = wire.peak_mib(server)

    counts = load.counts
    memory = by_fifths([mib for mib, _ in load.samples])
    descriptors = by_fifths([count for _, count in load.samples])
    print(f"{options.connections} connections for {options.seconds:g} s")
    print(f"checked: {counts['good']} good answers, {counts['refused']} refusals,", end=" ")
    print(f"{counts['bytes'] / 1e9:.1f} GB; busy: {counts['busy']}; aborted: {counts['aborted']}")
    print(f"memory, median MiB of each fifth of the run: {memory}; peak {peak:.0f}")
    print(f"descriptors, likewise: {descriptors}; {descriptors_before} before and after")
    if not (counts["good"] and counts["refused"] and counts["aborted"]):
        sys.exit("too little ran to tell")
    if memory[4] > memory[1] * ALLOWED_GROWTH + ALLOWED_NOISE_MIB:
        sys.exit("memory grew")


if __name__ == "__main__":
    main()
