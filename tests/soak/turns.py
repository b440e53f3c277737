"""Four of each slow load at once, as tensors and as summaries, on a server with two threads.

It fails if a 400 KB request waits too long beside them, or if their work outlasts their clients.
"""

import json
import sys
import threading
import time
from contextlib import suppress
from socket import SHUT_RDWR

import wire
from harness import Server
from slow_loads import SLOW_LOADS

LONGEST_WAIT_MS = 200
CLIENTS = 4
SECONDS = 1
PROBE = "/v1/tensor?op=normal&shape=100000"
REST_SECONDS = 0.1


def drain(client: wire.Connection, openings: list[bytes]) -> None:
    with suppress(OSError):
        openings.append(client.socket.recv(200))
        while client.socket.recv(wire.MIB):
            pass


def slowest_probe_ms(server: Server) -> float:
    slowest, end = 0.0, time.monotonic() + SECONDS
    while (started := time.monotonic()) < end:
        assert server.get(PROBE).status == 200
        slowest = max(slowest, time.monotonic() - started)
        time.sleep(0.02)
    return 1000 * slowest


def ms_until_rest(server: Server) -> float:
    left = last_work = time.monotonic()
    used = wire.cpu_seconds(server)
    while time.monotonic() - last_work < REST_SECONDS:
        time.sleep(0.01)
        if (now := wire.cpu_seconds(server)) != used:
            used, last_work = now, time.monotonic()
    return 1000 * (last_work - left)


def measure(server: Server, request: bytes) -> tuple[float, float]:
    clients = [wire.Connection(server, request) for _ in range(CLIENTS)]
    openings: list[bytes] = []
    readers = [threading.Thread(target=drain, args=(client, openings)) for client in clients]
    for reader in readers:
        reader.start()
    waited = slowest_probe_ms(server)
    assert all(opening.startswith(b"HTTP/1.1 200") for opening in openings), openings
    for client, reader in zip(clients, readers, strict=True):
        client.socket.shutdown(SHUT_RDWR)
        reader.join()
        client.close()
    return waited, ms_until_rest(server)


def main() -> None:
    worst = 0.0
    with Server("--threads", "2") as server:
        for name in sys.argv[1:] or SLOW_LOADS:
            for target in ("/v1/tensor", "/v1/summary"):
                request = wire.post(target, json.dumps(SLOW_LOADS[name]).encode())
                waited, stopped = measure(server, request)
                print(f"{name}, {target}: waited {waited:.0f} ms, stopped in {stopped:.0f} ms")
                worst = max(worst, waited, stopped)
    if worst > LONGEST_WAIT_MS:
        sys.exit(f"a turn was too long: {worst:.0f} ms")


if __name__ == "__main__":
    main()
