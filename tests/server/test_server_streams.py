"""Bulk bodies: the same bytes however they are scheduled, and no work for a client that left."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import wire
from harness import Server
from wire import LONG_WORK, MIB, SMALL, TEBIBYTE, Connection, head

TARGETS = [
    *(f"/v1/tensor?op=bits&dtype=uint8&shape={size}" for size in (1, 65536, 65537, 3 * MIB + 1)),
    "/v1/tensor?op=normal&dtype=float64&shape=700,1001&format=npy",
    "/v1/tensor?engine=numpy&op=normal&shape=3e6&slice=2500000:",
    "/v1/tensor?engine=numpy&op=normal&shape=3e6&slice=-9:",
    "/v1/tensor?op=uniform&shape=30000&format=json",
    "/v1/summary?op=normal&shape=2e6",
]


@pytest.mark.parametrize(
    "flags",
    [
        ["--threads", "1"],
        ["--threads", "3", "--event-loops", "3"],
        ["--threads", "16"],
        ["--max-buffer-bytes", "1"],
    ],
    ids=" ".join,
)
def test_scheduling_changes_no_byte(server, flags):
    expected = [(200, server.get(target).body) for target in TARGETS]
    with Server(*flags) as other, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(other.get, TARGETS * 3))
        assert [(answer.status, answer.body) for answer in answers] == expected * 3
        wire.wait_until_all_is_released(other)


@pytest.mark.parametrize("engine", ["philox", "numpy"])
def test_a_stream_equals_its_small_pieces(server, engine):
    target = f"/v1/tensor?op=normal&shape=400000&format=npy&engine={engine}"
    whole = server.get(target).body
    ranges = [f"bytes={at}-{at + 60_000}" for at in range(0, len(whole), 60_001)]
    assert b"".join(server.get(target, {"Range": each}).body for each in ranges) == whole
    assert server.get(target, {"Range": "bytes=77-"}).body == whole[77:]


@pytest.mark.parametrize("leave", [Connection.close, Connection.reset])
@pytest.mark.parametrize("target", [TEBIBYTE, *LONG_WORK])
def test_a_client_that_leaves_stops_its_work(target, leave):
    # The oldest connection gets a check on every turn, so that must not be the one under test.
    with Server("--event-loops", "1") as server, Connection(server):
        client = Connection(server, head("GET", target))
        wire.wait_for_metric(server, "held_streams", 1)
        if target == LONG_WORK[-1]:
            client.headers()  # unread, they would turn the close into a reset
        leave(client)
        wire.wait_for_metric(server, "held_streams", 0, seconds=3)
        wire.wait_for_metric(server, "held_connections", 2, seconds=3)
        assert wire.metrics(server)["unfinished_requests_total"] == 1


@pytest.mark.plain_build
@pytest.mark.parametrize(("streams", "most_mib"), [(16, 64), (256, 128)])
def test_stalled_streams_cost_little_memory_and_no_cpu(streams, most_mib):
    with Server("--threads", "2") as server, contextlib.ExitStack() as stack:
        for _ in range(streams):
            client = stack.enter_context(Connection(server, head("GET", TEBIBYTE)))
            assert client.headers().status == 200
        wire.wait_until_asleep(server)
        assert wire.metrics(server)["held_streams"] == streams
        assert server.get(SMALL).status == 200
        assert wire.peak_mib(server) < most_mib


@pytest.mark.parametrize("loops", ["1", "3"])
def test_clients_may_vanish_at_any_moment(loops):
    body = b'{"op":"normal","shape":1e9}'.ljust(20_000)
    requests = [head("GET", target) for target in [TEBIBYTE, SMALL, *LONG_WORK]]
    requests.append(wire.post("/v1/tensor", body))

    def vanish(seed):
        chance = random.Random(seed)
        request = chance.choice(requests)
        sent = chance.choice([len(request), chance.randrange(len(request))])
        client = Connection(server, request[:sent])
        client.socket.settimeout(0.005)
        with contextlib.suppress(TimeoutError):
            for _ in range(chance.randrange(4)):
                client.socket.recv(MIB)
        chance.choice([client.close, client.reset])()

    with Server("--event-loops", loops, "--header-timeout", "1") as server:
        descriptors = wire.descriptor_count(server)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(vanish, range(600)))
        wire.wait_until_all_is_released(server)
        wire.wait_until(lambda: wire.descriptor_count(server) == descriptors)
        wire.wait_until_asleep(server)
