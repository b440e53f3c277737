"""Bulk bodies: the same bytes however they are scheduled, and no work for a client that left."""

import contextlib
import json
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Server
from wire import (
    LONG_SUMMARY,
    MIB,
    SMALL,
    TEBIBYTE,
    Connection,
    descriptor_count,
    head,
    metrics,
    peak_mib,
    wait_for_metric,
    wait_until,
    wait_until_all_is_released,
    wait_until_asleep,
)

REPLAY = "/v1/tensor?engine=numpy&op=normal&shape=3e9&slice="
LONG_WORK = [LONG_SUMMARY, REPLAY + "-4:", REPLAY + "-1000000:"]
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
        wait_until_all_is_released(other)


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
        wait_for_metric(server, "held_streams", 1)
        if target == LONG_WORK[-1]:
            client.headers()  # unread, they would turn the close into a reset
        leave(client)
        wait_for_metric(server, "held_streams", 0, seconds=3)
        wait_for_metric(server, "held_connections", 2, seconds=3)
        assert metrics(server)["unfinished_requests_total"] == 1


def test_long_work_takes_turns():
    with Server("--threads", "1") as server, contextlib.ExitStack() as stack:
        for target in LONG_WORK:
            stack.enter_context(Connection(server, head("GET", target)))
        wait_for_metric(server, "held_streams", len(LONG_WORK))
        assert len(server.get("/v1/tensor?op=normal&shape=1e6").body) == 4_000_000
        assert server.get("/v1/summary?op=normal&shape=9").status == 200
        assert metrics(server)["held_streams"] == len(LONG_WORK)


def test_small_jobs_overtake_the_line_of_bulk_ones():
    with Server("--threads", "1", "--access-log", "-") as server, contextlib.ExitStack() as stack:
        # Stopped, it finds every request at once. The tensor takes one job, the summary two.
        server.process.send_signal(signal.SIGSTOP)
        for target in [LONG_SUMMARY] * 25 + ["/v1/tensor?op=bits&shape=2e4"] + [LONG_SUMMARY] * 25:
            stack.callback(Connection(server, head("GET", target)).reset)
        stack.enter_context(Connection(server, head("GET", "/v1/summary?op=normal&shape=9")))
        server.process.send_signal(signal.SIGCONT)
        finished = [json.loads(server.process.stdout.readline())["path"] for _ in range(2)]
        assert finished == ["/v1/summary", "/v1/tensor"]


@pytest.mark.plain_build
@pytest.mark.parametrize(("streams", "most_mib"), [(16, 64), (256, 128)])
def test_stalled_streams_cost_little_memory_and_no_cpu(streams, most_mib):
    with Server("--threads", "2") as server, contextlib.ExitStack() as stack:
        for _ in range(streams):
            client = stack.enter_context(Connection(server, head("GET", TEBIBYTE)))
            assert client.headers().status == 200
        wait_until_asleep(server)
        assert metrics(server)["held_streams"] == streams
        assert server.get(SMALL).status == 200
        assert peak_mib(server) < most_mib


@pytest.mark.parametrize("loops", ["1", "3"])
def test_clients_may_vanish_at_any_moment(loops):
    body = b'{"op":"normal","shape":1e9}'.ljust(20_000)
    requests = [head("GET", target) for target in [TEBIBYTE, SMALL, *LONG_WORK]]
    requests.append(head("POST", "/v1/tensor", {"Content-Length": len(body)}) + body)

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
        descriptors = descriptor_count(server)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(vanish, range(600)))
        wait_until_all_is_released(server)
        wait_until(lambda: descriptor_count(server) == descriptors)
        wait_until_asleep(server)
