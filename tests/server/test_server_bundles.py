"""Large and costly bundles on a shared server: what they hold, and that they can be stopped."""

import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import costly
import pytest
import wire
from harness import Server
from wire import MIB, SMALL, Connection


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("target", "build", "status"),
    [
        ("/v1/tensor", lambda: costly.compact({"op": "bernoulli", "x": [{}] * 260_000}), 422),
        ("/v1/bundle", lambda: costly.empty_entries(20_000, shape=1024), 200),
    ],
    ids=["dear-values", "unread-bundles"],
)
def test_the_budgets_bound_the_memory(target, build, status):
    request = wire.post(target, build())
    flags = ["--max-held-json-bytes", "8MiB", "--max-working-bytes", "24MiB"]
    flags += ["--max-buffer-bytes", "4MiB", "--yield-timeout", "1h", "--threads", "2"]
    with Server(*flags) as server, ExitStack() as stack, ThreadPoolExecutor(40) as pool:

        def post(_):
            return stack.enter_context(Connection(server, request)).headers().status

        assert set(pool.map(post, range(40))) == {status, 503}
        assert wire.peak_mib(server) < 8 + 24 + 4 + 24


@pytest.fixture(scope="module")
def slow_to_plan():
    return wire.post("/v1/bundle", costly.empty_entries(300_000))


def start_planning(server, request):
    client = Connection(server, request)
    wire.wait_until(lambda: wire.metrics(server)["held_working_bytes"] > MIB)
    return client


def test_small_requests_pass_a_bundle_that_is_being_planned(slow_to_plan):
    with Server("--threads", "1") as server, start_planning(server, slow_to_plan) as client:
        for target in (SMALL, SMALL + "&engine=torch", "/v1/summary?op=normal&shape=9"):
            assert server.get(target).status == 200
        assert not select.select([client.socket], [], [], 0)[0]


@pytest.mark.parametrize("leave", [Connection.close, Connection.reset])
def test_planning_stops_when_its_client_leaves(slow_to_plan, leave):
    with Server() as server:
        leave(start_planning(server, slow_to_plan))
        wire.wait_for_metric(server, 'requests_total{route="/v1/bundle",status="499"}', 1)
        wire.wait_until_all_is_released(server)


def test_planning_stops_when_the_grace_period_ends(slow_to_plan):
    with Server("--grace-period", "0") as server, start_planning(server, slow_to_plan) as client:
        server.process.terminate()
        assert client.rest() == b""
