"""Many connections of good, bad, costly and aborted requests against one server on loopback.

Every complete answer is compared, by status and CRC-32, with that of a quiet server on one thread
and the portable kernels. Another process times small requests meanwhile. It fails on a wrong or
cut answer, a crash, growing memory, or anything still held at the end.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import resource
import statistics
import sys
import time
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import costly
import numpy as np
import wire
from harness import Client, Server
from wire import MIB, head

PATIENCE_SECONDS = 120  # for an answer to begin, and for each further piece
ALLOWED_GROWTH = 1.15
ALLOWED_NOISE_MIB = 64  # what one costly request holds
# One Python process cannot keep every connection busy, so the others pause between requests.
BUSY_CLIENTS = 400
LONGEST_PAUSE_SECONDS = 30
COSTLY_CLIENTS = 4
SILENT_UPLOADERS = 20
PROBES = [
    "/healthz",
    wire.SMALL,
    "/v1/tensor?engine=torch&op=normal&shape=4",
    "/v1/summary?op=normal&shape=9",
]


@dataclass(frozen=True)
class Case:
    request: bytes
    status: int
    checksum: int


def post(target: str, body: object) -> bytes:
    return wire.post(target, body if isinstance(body, bytes) else json.dumps(body).encode())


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
    head("GET", wire.REPLAY + "-1000000:"),
]

# Each announces the largest body allowed. It sends none of it, or 8 MiB.
SILENT_UPLOADS = [
    head("POST", target, {"Content-Length": size}) + bytes(sent)
    for target, size in [(wire.UPLOAD, 256 * MIB), ("/v1/bundle", 64 * MIB)]
    for sent in (0, 8 * MIB)
]


def costly_requests() -> list[bytes]:
    bodies = [costly.long_shared_shape(), costly.long_glob()]
    bodies += [costly.checkpoint(count, [4, 4]) for count in (20_000, 200_000)]
    return [post("/v1/bundle", body) for body in bodies]


def time_probes(port: int, seconds: float) -> dict[str, list[float]]:
    """Milliseconds for each of the PROBES, on a new connection every time."""
    times: dict[str, list[float]] = {target: [] for target in PROBES}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for target in PROBES:
            started = time.monotonic()
            assert Client(port).get(target).status == 200
            times[target].append(1000 * (time.monotonic() - started))
        time.sleep(0.1)
    return times


def record(server: Server, request: bytes) -> Case:
    with wire.Connection(server, request) as client:
        client.socket.settimeout(PATIENCE_SECONDS)
        answer = client.answer()
    return Case(request, answer.status, zlib.crc32(answer.body))


class Load:
    def __init__(self, server: Server, seconds: float) -> None:
        with Server("--threads", "1", "--isa", "portable") as quiet:
            self.good = [record(quiet, request) for request in good_requests(random.Random(0))]
            self.bad = [record(quiet, request) for request in BAD_REQUESTS]
            self.costly = [record(quiet, request) for request in costly_requests()]
        assert all(case.status < 300 for case in self.good)
        assert all(case.status >= 400 for case in self.bad)
        self.server = server
        self.end = time.monotonic() + seconds
        self.slowest_costly = 0.0
        self.counts: Counter[str] = Counter()
        self.samples: list[tuple[float, int]] = []

    async def check(self, reader: asyncio.StreamReader, case: Case) -> bool:
        """Reads one answer, and returns whether the connection stays open."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            try:
                lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()
            except asyncio.IncompleteReadError as error:
                raise AssertionError(f"no answer to {case.request[:200]!r}") from error
        headers = dict(line.split(": ", 1) for line in lines[1:-1])
        status = int(lines[0].split()[1])
        size = left = int(headers["Content-Length"])
        checksum = 0
        while left:
            async with asyncio.timeout(PATIENCE_SECONDS):
                piece = await reader.read(left)
            assert piece, f"a cut answer to {case.request[:200]!r}"
            checksum = zlib.crc32(piece, checksum)
            left -= len(piece)
        if status == 503 and "Retry-After" in headers:
            self.counts["busy"] += 1
            await asyncio.sleep(int(headers["Retry-After"]))
        else:
            same = (status, checksum) == (case.status, case.checksum)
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

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        return await asyncio.open_connection("127.0.0.1", self.server.port, limit=MIB)

    async def pause(self, seconds: float) -> None:
        await asyncio.sleep(min(seconds, self.end - time.monotonic()))

    async def connection(self, chance: random.Random, longest_pause: float) -> None:
        reader, writer = await self.connect()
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
                await self.pause(chance.uniform(0, longest_pause))
        finally:
            writer.transport.abort()

    async def client(self, seed: int) -> None:
        chance = random.Random(seed)
        longest_pause = LONGEST_PAUSE_SECONDS if seed >= BUSY_CLIENTS else 0
        await self.pause(chance.uniform(0, longest_pause))
        while time.monotonic() < self.end:
            await self.connection(chance, longest_pause)

    async def costly_client(self, seed: int) -> None:
        chance = random.Random(seed)
        while time.monotonic() < self.end:
            reader, writer = await self.connect()
            case = chance.choice(self.costly)
            writer.write(case.request)
            if chance.random() < 0.5:
                asked = time.monotonic()
                await self.check(reader, case)
                self.slowest_costly = max(self.slowest_costly, time.monotonic() - asked)
            else:
                await writer.drain()
                await self.pause(chance.random())
            writer.transport.abort()
            self.counts["costly"] += 1

    async def silent_uploader(self, seed: int) -> None:
        while time.monotonic() < self.end:
            _, writer = await self.connect()
            writer.write(SILENT_UPLOADS[seed % len(SILENT_UPLOADS)])
            await self.pause(LONGEST_PAUSE_SECONDS)
            writer.transport.abort()

    def watch(self) -> None:
        while time.monotonic() < self.end:
            memory = wire.resident_mib(self.server)
            self.samples.append((memory, wire.descriptor_count(self.server)))
            time.sleep(0.5)

    async def run(self, connections: int) -> None:
        await asyncio.gather(
            asyncio.to_thread(self.watch),
            *map(self.client, range(connections)),
            *map(self.costly_client, range(COSTLY_CLIENTS)),
            *map(self.silent_uploader, range(SILENT_UPLOADERS)),
        )


def by_fifths(values: list[float]) -> list[int]:
    count = len(values)
    fifths = (values[count * i // 5 : count * (i + 1) // 5] for i in range(5))
    return [round(statistics.median(fifth)) for fifth in fifths]


def time_health_in_a_crowd(connections: int) -> float:
    """The slowest /healthz, in milliseconds, while silent connections pass the default limit."""
    times = []
    with Server() as server, ExitStack() as stack:
        for count in range(1, connections + 1):
            stack.enter_context(wire.Connection(server))
            if count % 1000 == 0 or count == connections:
                started = time.monotonic()
                assert server.get("/healthz").status == 200
                times.append(1000 * (time.monotonic() - started))
    return max(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--connections", type=int, default=10_000)
    parser.add_argument("flags", nargs="*", help="for seedbed serve, after --")
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    # With so many connections to look after, the client can be slow to come back to one.
    flags = ["--header-timeout", "1h", "--stall-timeout", "1h"]
    flags += ["--max-connections", str(options.connections + 1000)]
    with (
        Server(*flags, *options.flags) as server,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as prober,
    ):
        descriptors_before = wire.descriptor_count(server)
        load = Load(server, options.seconds)
        # The probes go on while all the clients leave, and their memory goes back.
        probing = prober.submit(time_probes, server.port, options.seconds + 5)
        asyncio.run(load.run(options.connections))
        probe_times = probing.result()
        wire.wait_until_all_is_released(server)
        wire.wait_until(lambda: wire.descriptor_count(server) == descriptors_before)
        peak = wire.peak_mib(server)
        time.sleep(3)
        memory_after = wire.resident_mib(server)

    counts = load.counts
    memory = by_fifths([mib for mib, _ in load.samples])
    descriptors = by_fifths([count for _, count in load.samples])
    print(f"{options.connections} connections for {options.seconds:g} s")
    print(f"checked: {counts['good']} good answers, {counts['refused']} refusals,", end=" ")
    print(f"{counts['bytes'] / 1e9:.1f} GB; busy: {counts['busy']}; aborted: {counts['aborted']}")
    print(f"costly bundles: {counts['costly']}; the slowest took {load.slowest_costly:.0f} s")
    print(f"memory, median MiB of each fifth of the run: {memory};", end=" ")
    print(f"peak {peak:.0f}; {memory_after:.0f} afterwards")
    print(f"descriptors, likewise: {descriptors}; {descriptors_before} before and after")
    for target, times in probe_times.items():
        median, *_, top = statistics.quantiles(times, n=100, method="inclusive")[49:]
        print(f"{target}: median {median:.0f} ms, 99% {top:.0f} ms,", end=" ")
        print(f"slowest {max(times):.0f} ms (probe {np.argmax(times) + 1} of {len(times)})")
    print(
        f"/healthz in a silent crowd: slowest {time_health_in_a_crowd(options.connections):.0f} ms"
    )
    if not all(counts[kind] for kind in ("good", "refused", "aborted", "costly")):
        sys.exit("too little ran to tell")
    if memory[4] > memory[1] * ALLOWED_GROWTH + ALLOWED_NOISE_MIB:
        sys.exit("memory grew")


if __name__ == "__main__":
    main()
