"""/metrics and the access log."""

import json
import os
import resource
import subprocess
from datetime import UTC, datetime

import pytest
import wire
from harness import BINARY, Server
from wire import LONG_SUMMARY, SMALL, TEBIBYTE, Connection, head


@pytest.mark.plain_build
def test_promtool_accepts_the_metrics(server):
    for target in (SMALL, "/nowhere", "/v1/tensor", "/healthz"):
        server.get(target)
    answer = server.get("/metrics")
    assert answer.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    subprocess.run([BINARY.parent / "promtool", "check", "metrics"], input=answer.body, check=True)


def test_metrics_count_across_loops():
    with Server("--event-loops", "3") as server:
        close = {"Connection": "close"}
        requests = [
            *[head("GET", SMALL, close)] * 4,
            head("GET", "/v1/tensor?op=normal&shape=1e6", close),
            head("POST", "/v1/tensor", {"Content-Length": 100, **close}) + wire.padded_request(100),
            head("GET", "/v1/tensor?op=what", close),
            head("GET", '/a"b', close),
        ]
        sent = 0
        for request in requests:
            with Connection(server, request) as client:
                sent += len(client.answer().body)
                client.rest()  # by the close, it has been counted
        shown = wire.metrics(server)
    assert {name: n for name, n in shown.items() if name.startswith("requests_total")} == {
        'requests_total{route="/v1/tensor",status="200"}': 6,
        'requests_total{route="/v1/tensor",status="422"}': 1,
        'requests_total{route="other",status="404"}': 1,
    }
    assert shown['request_duration_seconds_bucket{route="/v1/tensor",le="600"}'] == 7
    assert 0 < shown['request_duration_seconds_sum{route="/v1/tensor"}'] < 60
    assert (shown["sent_bytes_total"], shown["received_bytes_total"]) == (sent, 100)
    assert shown["unfinished_requests_total"] == 0


def test_queue_depth():
    with Server("--threads", "1") as server:
        clients = [Connection(server, head("GET", LONG_SUMMARY)) for _ in range(4)]
        wire.wait_for_metric(server, "queue_depth", 3)
        for client in clients:
            client.close()
        wire.wait_for_metric(server, "queue_depth", 0)
        wire.wait_for_metric(server, 'requests_total{route="/v1/summary",status="499"}', 4)


def test_the_access_log(tmp_path):
    log = tmp_path / "log"
    log.write_text("{}\n")

    def logged(count):
        wire.wait_until(lambda: log.read_text().count("\n") == 1 + count)
        return json.loads(log.read_text().splitlines()[-1])

    with Server("--access-log", str(log)) as server:
        server.get(SMALL, {"User-Agent": "a test"})
        line = logged(1)
        age = datetime.now(UTC) - datetime.fromisoformat(line.pop("time"))
        assert 0 <= age.total_seconds() < 60
        assert line.pop("client").startswith("127.0.0.1:")
        assert line.pop("seconds") > 0
        assert line == {
            "method": "GET",
            "path": "/v1/tensor",
            "query": SMALL.split("?")[1],
            "user_agent": "a test",
            "status": 200,
            "bytes": 4096,
            "complete": True,
        }

        odd = '"\\\x1b[2J\xff%s'
        with Connection(server, head('G"T', f"/{odd}?{odd}", {"User-Agent": odd})) as client:
            client.answer()
        line = logged(2)
        assert line["method"] == "G%22T"
        assert line["path"][1:] == line["query"] == line["user_agent"] == "%22%5C%1B[2J%FF%s"

        with Connection(server, head("GET", TEBIBYTE)) as client:
            client.file.read(1000)
        line = logged(3)
        assert (line["status"], line["complete"]) == (200, False)

        with Connection(server, head("GET", SMALL, {"Cookie": "a" * 100_000})) as client:
            client.rest()
        assert logged(4)["status"] == 431
        wire.wait_until_all_is_released(server)


def test_the_log_on_standard_output_outlives_its_reader():
    with Server("--access-log", "-") as server:
        server.get("/healthz")
        assert json.loads(server.process.stdout.readline())["path"] == "/healthz"
        server.process.stdout.close()
        server.process.stdout = None
        for _ in range(3):
            assert server.get("/healthz").status == 200


LONG_LINE = "/nowhere?" + "a" * 20_000


def test_a_log_that_no_one_reads_loses_lines_and_nothing_else():
    with Server("--access-log", "-") as server:
        for _ in range(150):
            assert server.get(LONG_LINE).status == 404
        assert 0 < wire.metrics(server)["dropped_log_lines_total"] < 150
        server.process.terminate()
        assert server.process.wait(timeout=10) == 0


def test_a_log_on_a_full_disk_says_so_once():
    with Server("--access-log", "/dev/full") as server:
        for _ in range(3):
            assert server.get(SMALL).status == 200
        wire.wait_until(lambda: wire.metrics(server)["dropped_log_lines_total"] >= 3)
        assert server.stderr().count("No space left") == 1


def test_a_log_outgrows_its_size_limit_and_recovers(tmp_path):
    log = tmp_path / "log"
    with Server("--access-log", str(log)) as server:
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (10_000, limits[1]))
        server.get(LONG_LINE)
        wire.wait_until(lambda: "File too large" in server.stderr())
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        wire.wait_for_metric(server, "dropped_log_lines_total", 1)
    torn, *whole = log.read_text().splitlines()
    assert len(torn) == 10_000
    assert {json.loads(line)["path"] for line in whole} == {"/metrics"}


def test_the_reader_of_a_named_pipe_may_come_late(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with Server("--access-log", str(pipe)) as server:
        assert server.get("/healthz").status == 200
        with pipe.open() as lines:
            assert json.loads(lines.readline())["path"] == "/healthz"
