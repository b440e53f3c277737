"""Stopping. Leaving a Server's block checks the exit status."""

import signal
import time

import pytest
import wire
from harness import Server
from wire import LONG_SUMMARY, MIB, SMALL, TEBIBYTE, Connection, head

pytestmark = pytest.mark.parametrize("loops", ["1", "3"])
DOWNLOAD = "/v1/tensor?op=normal&shape=1e7"


def stop(server, number=signal.SIGTERM):
    server.process.send_signal(number)
    wire.wait_until(lambda: not wire.is_listening(server))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=["TERM", "HUP"])
def test_running_requests_finish(loops, number):
    body = wire.padded_request(10_000)
    with Server("--event-loops", loops, "--grace-period", "1min") as server:
        expected = server.get(DOWNLOAD).body
        with (
            Connection(server, head("GET", DOWNLOAD)) as download,
            Connection(server, wire.post("/v1/tensor", body)[:-1]) as upload,
            Connection(server, head("GET", SMALL)) as idle,
        ):
            assert idle.answer().status == 200
            wire.wait_for_metric(server, "held_json_bytes", len(body))
            wire.wait_for_metric(server, "held_streams", 1)
            stop(server, number)
            stop(server, signal.SIGHUP)  # as from a terminal that closes, which is no hurry
            assert idle.rest() == b""
            upload.socket.sendall(body[-1:])
            answer = upload.answer()
            assert (answer.status, answer.headers["Connection"]) == (200, "close")
            assert download.answer().body == expected
            assert server.process.wait(timeout=10) == 0


@pytest.mark.parametrize("impatient", [False, True], ids=["grace", "second-signal"])
def test_what_outlasts_the_grace_period_is_visibly_cut(loops, impatient):
    with (
        Server("--event-loops", loops, "--grace-period", "600" if impatient else "0.5") as server,
        Connection(server, head("GET", TEBIBYTE)) as stalled,
        Connection(server, head("GET", LONG_SUMMARY)) as waiting,
        Connection(server, head("POST", "/v1/tensor", {"Content-Length": MIB})) as sending,
        Connection(server, head("GET", TEBIBYTE)) as reading,
    ):
        wire.wait_for_metric(server, "held_streams", 3)
        started = time.monotonic()
        stop(server)
        if impatient:
            stop(server, signal.SIGINT)
        while reading.socket.recv(MIB):
            pass
        assert server.process.wait(timeout=10) == 0
        assert impatient or time.monotonic() - started > 0.45
        assert int(stalled.headers().headers["Content-Length"]) > len(stalled.rest())
        assert waiting.rest() == sending.rest() == b""


def test_health_fails_while_stopping(loops):
    request = head("GET", "/healthz")
    with Server("--event-loops", loops) as server, Connection(server, request[:-2]) as client:
        wire.wait_for_metric(server, "held_connections", 2)
        stop(server)
        time.sleep(0.2)
        client.socket.sendall(request[-2:])
        assert client.answer().status == 503


def test_under_nohup_a_hang_up_is_ignored(loops):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with Server("--event-loops", loops) as server:
            server.process.send_signal(signal.SIGHUP)
            time.sleep(0.2)
            assert server.get("/healthz").status == 200
    finally:
        signal.signal(signal.SIGHUP, inherited)
