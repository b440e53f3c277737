"""Who waits for whom. Each test looks at the order of answers, never at a clock."""

import json
import select
import signal
from contextlib import ExitStack, contextmanager

import costly
import numpy as np
import pytest
import wire
from harness import Server
from wire import LONG_SUMMARY, MIB, Connection, head

FEW_STEPS = "/v1/summary?op=normal&shape=2e6"  # about ten


@contextmanager
def crowd(server, target, count):
    with ExitStack() as stack:
        clients = [Connection(server, head("GET", target)) for _ in range(count)]
        for client in clients:
            stack.callback(client.reset)
        yield clients


def any_answered(clients):
    return bool(select.select([client.socket for client in clients], [], [], 0)[0])


def test_long_work_takes_turns():
    with Server("--threads", "1") as server, ExitStack() as stack:
        for target in wire.LONG_WORK:
            stack.enter_context(Connection(server, head("GET", target)))
        wire.wait_for_metric(server, "held_streams", len(wire.LONG_WORK))
        assert len(server.get("/v1/tensor?op=normal&shape=1e6").body) == 4_000_000
        assert server.get("/v1/summary?op=normal&shape=9").status == 200
        assert wire.metrics(server)["held_streams"] == len(wire.LONG_WORK)


def test_small_jobs_overtake_bulk_ones():
    with Server("--threads", "1", "--access-log", "-") as server, ExitStack() as stack:
        # Stopped, it finds every request at once. The tensor takes one bulk job.
        server.process.send_signal(signal.SIGSTOP)
        stack.enter_context(crowd(server, LONG_SUMMARY, 25))
        stack.enter_context(crowd(server, "/v1/tensor?op=bits&shape=2e4", 1))
        stack.enter_context(crowd(server, LONG_SUMMARY, 25))
        stack.enter_context(crowd(server, "/v1/summary?op=normal&shape=1000", 1))
        server.process.send_signal(signal.SIGCONT)
        finished = [json.loads(server.process.stdout.readline())["path"] for _ in range(2)]
        assert finished == ["/v1/summary", "/v1/tensor"]


@pytest.mark.parametrize(
    ("target", "build"),
    [
        ("/v1/bundle", lambda: costly.empty_entries(30_000)),
        ("/v1/infer?op=bernoulli", lambda: wire.npy(np.zeros(4 * MIB))),
    ],
    ids=["bundle", "upload"],
)
def test_planning_does_not_wait_a_round_for_each_step(target, build):
    request = wire.post(target, build())
    with (
        Server("--threads", "1") as server,
        crowd(server, FEW_STEPS, 200) as others,
        Connection(server, request) as client,
    ):
        assert client.headers().status == 200
        assert not any_answered(others)


def test_a_long_download_does_not_wait_a_round_for_each_chunk():
    with (
        Server("--threads", "1") as server,
        Connection(server, head("GET", wire.TEBIBYTE)) as client,
    ):
        client.file.read(32 * MIB)
        with crowd(server, FEW_STEPS, 200) as newcomers:
            assert len(client.file.read(32 * MIB)) == 32 * MIB
            assert not any_answered(newcomers)
