"""Budgets and timeouts."""

import contextlib
import resource
import select
import signal
import socket
import time
from contextlib import ExitStack

import numpy as np
import pytest
import wire
from harness import Server
from wire import LONG_SUMMARY, MIB, SMALL, TEBIBYTE, UPLOAD, Connection, head

PERMUTATION = "/v1/tensor?engine=numpy&op=permutation&shape="
PATIENT = ("--yield-timeout", "1h")
FILE = wire.npy(np.full(25_000, 0.5, np.float32))


def assert_refused(answer, status, flag, limit):
    assert answer.status == status, answer.body[:300]
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert ("Retry-After" in answer.headers) == (status == 503)
    assert flag in answer.json()["detail"]
    assert f" {limit} " in answer.json()["detail"]


def assert_small_requests_answer(server):
    assert server.get("/healthz").status == 200
    assert server.get(SMALL).status == 200
    assert server.get(SMALL + "&engine=numpy").status == 200
    assert server.post("/v1/summary", wire.padded_request(100)).status == 200


@pytest.mark.parametrize(
    ("flag", "target", "body"),
    [
        ("--max-json-body-bytes", "/v1/tensor", wire.padded_request(50_000)),
        ("--max-held-json-bytes", "/v1/tensor", wire.padded_request(50_000)),
        ("--max-npy-body-bytes", UPLOAD, FILE),
        ("--max-held-npy-bytes", UPLOAD, FILE),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_body_that_can_never_fit_gets_413(flag, target, body):
    size = len(body)
    with Server(flag, str(size)) as server:
        assert server.post(target, body).status == 200
        with Connection(server, head("POST", target, {"Content-Length": size + 1})) as unsent:
            assert_refused(unsent.answer(), 413, flag, size)
        opening = head("POST", target, {"Transfer-Encoding": "chunked"})
        with Connection(server, opening + wire.chunked(body, 999)) as client:
            assert client.answer().status == 200
            client.socket.sendall(opening + wire.chunked(body + bytes(MIB), 9999))
            assert_refused(client.answer(), 413, flag, size)
        wire.wait_until_all_is_released(server)


@pytest.mark.parametrize(
    ("kind", "target", "body"),
    [("json", "/v1/tensor", wire.padded_request(100_000)), ("npy", UPLOAD, FILE)],
    ids=["json", "npy"],
)
def test_bodies_held_at_once(kind, target, body):
    flag, limit = f"--max-held-{kind}-bytes", 2 * len(body)
    opening = wire.post(target, body)[:-1]
    with Server(flag, str(limit), "--event-loops", "2", *PATIENT) as server:
        with Connection(server, opening) as first, Connection(server, opening):
            wire.wait_for_metric(server, f"held_{kind}_bytes", limit)
            assert_refused(server.post(target, body), 503, flag, limit)
            assert_small_requests_answer(server)
            first.socket.sendall(body[-1:])
            assert first.answer().status == 200
        wire.wait_until_all_is_released(server)
        assert server.post(target, body).status == 200


def test_one_refusal_names_both_limits_on_an_upload(server):
    with Connection(server, head("POST", UPLOAD, {"Content-Length": 1024 * MIB + 128})) as client:
        answer = client.answer()
    assert_refused(answer, 413, "--max-npy-body-bytes", 256 * MIB)
    assert_refused(answer, 413, "--max-held-npy-bytes", 1024 * MIB)


@pytest.mark.parametrize(
    ("kind", "target", "body"),
    [("json", "/v1/tensor", wire.padded_request(100_000)), ("npy", UPLOAD, FILE)],
    ids=["json", "npy"],
)
def test_a_body_counts_as_it_arrives(kind, target, body):
    opening = head("POST", target, {"Content-Length": MIB, "Expect": "100-continue"})
    with Server(f"--max-held-{kind}-bytes", "1MiB", *PATIENT) as server, ExitStack() as stack:
        silent = [stack.enter_context(Connection(server, opening)) for _ in range(16)]
        assert {client.headers().status for client in silent} == {100}
        assert wire.metrics(server)[f"held_{kind}_bytes"] == 0
        assert server.post(target, body).status == 200

        received = wire.metrics(server)["received_bytes_total"]
        silent[0].socket.sendall(bytes(400_000))
        wire.wait_for_metric(server, "received_bytes_total", received + 400_000)
        assert 400_000 <= wire.metrics(server)[f"held_{kind}_bytes"] <= 450_000
        # Together these two outgrow the budget, so the second is refused in mid-body.
        silent[1].socket.sendall(bytes(MIB))
        assert_refused(silent[1].answer(), 503, f"--max-held-{kind}-bytes", MIB)


def start_upload(server):
    opening = head("POST", UPLOAD, {"Content-Length": 16 * MIB})
    return Connection(server, opening + bytes(16 * MIB - 1))


def upload_and_read_nothing(server):
    body = wire.npy(np.full(4 * MIB - 32, 0.5, np.float32))
    target = "/v1/tensor?op=bernoulli&dtype=float64"
    return Connection(server, wire.post(target, body))


@pytest.mark.parametrize("stall", [start_upload, upload_and_read_nothing])
def test_a_stalled_client_gives_way_to_an_upload(stall):
    flags = ["--max-held-npy-bytes", "32MiB", "--yield-timeout", "100ms", "--event-loops", "2"]
    with Server(*flags) as server, stall(server), stall(server):
        wire.wait_for_metric(server, "held_npy_bytes", 32 * MIB)
        wire.wait_until_asleep(server)
        assert wire.metrics(server)["held_npy_bytes"] == 32 * MIB  # no one has wanted it yet
        assert server.post(UPLOAD, FILE).status == 200
        wire.wait_for_metric(server, "held_connections", 2)
        wire.wait_for_metric(server, "held_npy_bytes", 16 * MIB)


@pytest.mark.parametrize(
    "target",
    [PERMUTATION + "2e6", "/v1/tensor?op=normal&shape=25e4&format=json"],
    ids=["raw", "json"],
)
def test_a_stalled_reader_gives_up_its_working_memory(server, target):
    with Connection(server, head("GET", target)) as client:
        client.headers()
        needed = int(wire.metrics(server)["held_working_bytes"])
    with (
        Server("--max-working-bytes", str(needed * 3 // 2), "--yield-timeout", "100ms") as small,
        Connection(small, head("GET", target)) as stalled,
    ):
        size = int(stalled.headers().headers["Content-Length"])
        wire.wait_until_asleep(small)
        assert len(small.get(target).body) == size
        assert len(stalled.rest()) < size


def test_a_request_cut_short_frees_its_place_at_once():
    starts = [
        b"GET /v1/ten",
        head("GET", SMALL)[:-2],
        head("POST", "/v1/tensor", {"Content-Length": 99}) + b"{",
        head("POST", "/v1/tensor", {"Content-Length": MIB}) + bytes(20_000),
        head("POST", "/v1/tensor", {"Transfer-Encoding": "chunked"}) + b"9\r\n{",
        head("GET", SMALL),
    ]
    with Server() as server, ExitStack() as stack:
        # Stopped, it finds the last bytes and the end of input together.
        server.process.send_signal(signal.SIGSTOP)
        for start in starts:
            stack.enter_context(Connection(server, start)).socket.shutdown(socket.SHUT_WR)
        server.process.send_signal(signal.SIGCONT)
        wire.wait_until_all_is_released(server, seconds=5)


def test_streams_at_once():
    with Server("--max-streams", "2", "--event-loops", "2") as server:
        with (
            Connection(server, head("GET", TEBIBYTE)),
            Connection(server, head("GET", LONG_SUMMARY)),
        ):
            wire.wait_for_metric(server, "held_streams", 2)
            for target in (TEBIBYTE, LONG_SUMMARY):
                assert_refused(server.get(target), 503, "--max-streams", 2)
            assert server.request("HEAD", TEBIBYTE).status == 200
            assert_small_requests_answer(server)
        wire.wait_until_all_is_released(server)
        assert server.get("/v1/tensor?op=normal&shape=1e6").status == 200


def test_working_memory():
    flag, limit = "--max-working-bytes", 40 * MIB
    with Server(flag, str(limit), *PATIENT) as server:
        assert_refused(server.get(PERMUTATION + "1e8"), 422, flag, limit)
        with ExitStack() as stack:
            holders = []
            while not holders or holders[-1].status == 200:
                assert len(holders) < 5
                client = stack.enter_context(Connection(server, head("GET", PERMUTATION + "4e6")))
                holders.append(client.headers())
            assert len(holders) > 1
            assert_refused(server.get(PERMUTATION + "4e6"), 503, flag, limit)
            assert_small_requests_answer(server)
        wire.wait_until_all_is_released(server)


@pytest.mark.parametrize(
    ("flag", "query"),
    [
        ("--max-working-bytes", "engine=numpy&op=permutation&shape=1e6"),
        ("--max-working-bytes", "op=normal&shape=1e5&format=json"),
        ("--max-response-bytes", "op=normal&shape=1e5"),
        ("--max-json-elements", "op=normal&shape=2e5&format=json"),
        ("--max-replay-draws", "engine=numpy&op=normal&shape=1e6&slice=-1:"),
        ("--max-permutation-elements", "engine=numpy&op=permutation&shape=1e6"),
    ],
)
def test_infer_head_and_get_agree_on_a_limit(flag, query):
    with Server(flag, "100000") as server:
        refusal = server.get(f"/v1/tensor?{query}")
        assert_refused(refusal, 422, flag, 100000)
        assert server.get(f"/v1/infer?{query}").body == refusal.body
        assert server.request("HEAD", f"/v1/tensor?{query}").status == 422


def test_connections_at_once():
    with Server("--max-connections", "4", "--event-loops", "2") as server:
        with ExitStack() as stack:
            for _ in range(4):
                client = stack.enter_context(Connection(server, head("GET", SMALL)))
                assert client.answer().status == 200
            assert_refused(server.get(SMALL), 503, "--max-connections", 4)
            with Connection(server) as silent:
                assert_refused(silent.answer(), 503, "--max-connections", 4)
            assert server.get("/healthz").status == 200
            client.socket.sendall(head("GET", SMALL))
            assert client.answer().status == 200
        wire.wait_until(lambda: server.get(SMALL).status == 200)


def test_the_oldest_surplus_connections_make_way():
    with ExitStack() as stack:
        stack.enter_context(wire.descriptor_limit(4096))
        server = stack.enter_context(Server("--max-connections", "1", "--event-loops", "2"))
        # Stopped, it finds them all in its queue. Waiting out each one would take a minute.
        server.process.send_signal(signal.SIGSTOP)
        silent = [stack.enter_context(Connection(server)) for _ in range(3000)]
        probe = stack.enter_context(Connection(server, head("GET", "/healthz")))
        server.process.send_signal(signal.SIGCONT)
        probe.socket.settimeout(10)
        assert probe.answer().status == 200
        assert {client.answer().status for client in silent[2:]} == {503}


@pytest.mark.plain_build
def test_memory_goes_back_after_a_burst():
    with wire.descriptor_limit(4096), Server() as server:
        with ExitStack() as stack:
            for _ in range(3000):
                client = stack.enter_context(Connection(server, head("GET", SMALL)))
                assert client.answer().status == 200
            assert wire.resident_mib(server) > 90
            # These stay, so that the heaps cannot simply shrink from their ends.
            staying = [Connection(server, head("GET", SMALL)) for _ in range(8)]
            assert {client.answer().status for client in staying} == {200}
        wire.wait_until(lambda: wire.resident_mib(server) < 30)
        for client in staying:
            client.close()


def test_more_connections_than_the_usual_descriptor_limit():
    with ExitStack() as stack:
        with wire.descriptor_limit(1024):
            server = stack.enter_context(Server())
        stack.enter_context(wire.descriptor_limit(2048))
        clients = [stack.enter_context(Connection(server, head("GET", SMALL))) for _ in range(1500)]
        assert all(client.answer().status == 200 for client in clients)
        assert wire.metrics(server)["held_connections"] == 1501


def test_running_out_of_descriptors_neither_spins_nor_kills():
    with Server() as server:
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
        few = wire.descriptor_count(server) + 5
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (few, limits[1]))
        clients = [Connection(server, head("GET", SMALL)) for _ in range(20)]
        wire.wait_until_asleep(server)
        for client in clients:
            with client:
                assert client.answer().status == 200
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limits)


@pytest.fixture(scope="module")
def impatient():
    with Server("--header-timeout", "500ms", "--stall-timeout", "1") as server:
        yield server


@pytest.mark.parametrize(
    ("opening", "drop"),
    [
        (b"", b""),
        (b"GET /", b"a"),
        (b"GET / HTTP/1.1\r\n", b"A: b\r\n"),
        (head("POST", "/v1/tensor", {"Content-Length": MIB}), b" "),
        (head("POST", "/v1/tensor", {"Transfer-Encoding": "chunked"}), b"1\r\n \r\n"),
        (head("GET", SMALL), b""),
        (head("GET", SMALL) + b"GET /", b"a"),
        (head("POST", "/v1/tensor", {"Content-Length": 1 << 40}), b" "),
    ],
    ids=["silence", "line", "headers", "body", "chunks", "idle", "second-line", "refused-body"],
)
def test_drips_are_dropped(impatient, opening, drop):
    descriptors = wire.descriptor_count(impatient)
    started = time.monotonic()
    with Connection(impatient, opening) as client:
        wire.wait_until(lambda: wire.descriptor_count(impatient) > descriptors)

        def is_dropped():
            with contextlib.suppress(ConnectionError):
                client.socket.sendall(drop)
            time.sleep(0.05)
            return wire.metrics(impatient)["held_connections"] == 1

        wire.wait_until(is_dropped, seconds=8)
    assert time.monotonic() - started > 0.45
    wire.wait_until(lambda: wire.descriptor_count(impatient) <= descriptors)


def test_a_stalled_reader_is_dropped_and_can_tell(impatient):
    with Connection(impatient, head("GET", TEBIBYTE)) as client:
        promised = int(client.headers().headers["Content-Length"])
        wire.wait_until_all_is_released(impatient, seconds=8)
        assert len(client.rest()) < promised


def test_slow_progress_and_long_computing_are_not_stalls(impatient):
    piece, pieces = 256 << 10, 12
    opening = head("POST", "/v1/tensor", {"Content-Length": piece * pieces})
    body = wire.padded_request(piece * pieces)
    with (
        Connection(impatient, opening) as sender,
        Connection(impatient, head("GET", TEBIBYTE)) as reader,
        Connection(impatient, head("GET", LONG_SUMMARY)) as waiter,
    ):
        for at in range(0, len(body), piece):
            time.sleep(0.2)
            sender.socket.sendall(body[at : at + piece])
            reader.file.read(4 * piece)
        assert sender.answer().status == 200
        assert len(reader.file.read(64 * MIB)) == 64 * MIB
        assert not select.select([waiter.socket], [], [], 0)[0]
