"""Every allocation that a request makes is failed in turn, from accept to the last byte."""

import ctypes
import http.client
import mmap

import numpy as np
import pytest
from harness import BINARY, Server
from wire import SMALL, UPLOAD, npy, padded_request, wait_until, wait_until_asleep

pytestmark = pytest.mark.plain_build

BUNDLE = {
    "op": "normal",
    "seed": "12345678901234567890",
    "attrs": {"std": 0.012345678901234567},
    "rules": [{"match": "*.bias", "op": "constant", "attrs": {"value": 1}}],
    "tensors": {
        "__metadata__": {"written by": "a test of long strings"},
        "a.rather.long.name.weight": {"shape": [300, 100]},
        "a.bias": {"shape": [3]},
    },
}
AFTER = [{"op": "uniform", "shape": [5], "repeat": 2}]
REQUESTS = {
    "small": ("GET", SMALL + "&format=npy&slice=3:9", None),
    "stream": ("GET", "/v1/tensor?op=normal&shape=1e6&format=safetensors&name=w", None),
    "json": ("GET", "/v1/tensor?op=uniform&shape=300,30&format=json", None),
    "body": ("POST", "/v1/tensor", padded_request(9000)),
    "x": ("POST", "/v1/tensor", {"op": "bernoulli", "x": [[0.1, 0.9], [0.5, 0.5]]}),
    "upload": ("POST", UPLOAD, npy(np.asfortranarray(np.full((300, 300), 0.5)))),
    "infer": ("POST", "/v1/infer", {"op": "random_normal", "shape": [2], "attrs": {"scale": 2}}),
    "summary": ("GET", "/v1/summary?op=normal&shape=1e5", None),
    "bundle": ("POST", "/v1/bundle", BUNDLE),
    "imitate": (
        "POST",
        "/v1/imitate",
        {f"layers.{i}.weight": {"dtype": "F32", "shape": [4, 1 + i % 3]} for i in range(60)},
    ),
    "find": ("POST", "/v1/find", {"values": "array([0.3047, -1.04])", "seed": 42}),
    "replay": (
        "POST",
        "/v1/tensor",
        {"engine": "numpy", "op": "normal", "shape": 9, "after": AFTER},
    ),
    "permutation": ("GET", "/v1/tensor?engine=numpy&op=permutation&shape=1e5", None),
    "key-path": ("GET", '/v1/tensor?engine=jax&op=normal&shape=9&key_path=[{"fold_in":1}]', None),
    "refusal": ("POST", "/v1/tensor", {"op": "normal", "shape": 1, "sead": 1}),
    "unknown": ("GET", "/nowhere", None),
    "ops": ("GET", "/v1/ops", None),
    "engines": ("GET", "/v1/engines", None),
    "page": ("GET", "/", None),
    "description": ("GET", "/openapi.json", None),
    "metrics": ("GET", "/metrics", None),
}
# These never change, so the first answer may be kept.
KEPT_FOR_GOOD = {"ops", "engines", "description"}


class Controls(ctypes.Structure):
    _fields_ = [(name, ctypes.c_longlong) for name in ("calls", "first", "last", "blocks")]


@pytest.fixture
def starved(tmp_path):
    path = tmp_path / "controls"
    path.write_bytes(bytes(ctypes.sizeof(Controls)))
    with path.open("r+b") as file:
        controls = Controls.from_buffer(mmap.mmap(file.fileno(), 0))
    env = {
        "LD_PRELOAD": str(BINARY.parent / "failing_allocator.so"),
        "FAILING_ALLOCATOR": str(path),
        # glibc would keep a block with the stack of each thread that has ended.
        "GLIBC_TUNABLES": "glibc.pthread.stack_cache_size=0",
    }
    flags = ["--threads", "2", "--cors-origins", "*", "--access-log", str(tmp_path / "log")]
    with Server(*flags, env=env) as server:
        yield server, controls


def outcome(answer):
    """The counters in /metrics move, so only its last line is compared."""
    is_metrics = answer.body.startswith(b"# HELP")
    body = answer.body.splitlines()[-1] if is_metrics else answer.body
    return answer.status, answer.headers["ETag"], answer.headers["Content-Location"], body


@pytest.mark.parametrize("name", REQUESTS)
def test_a_failed_allocation_fails_one_request(starved, name):
    server, controls = starved
    request = REQUESTS[name]
    if name in KEPT_FOR_GOOD:
        assert server.request(*request).status == 200
        wait_until_asleep(server)
    blocks = controls.blocks
    calls = controls.calls
    expected = outcome(server.request(*request))
    calls = controls.calls - calls
    assert expected[0] == {"refusal": 422, "unknown": 404}.get(name, 200)

    failures = 0
    # A listing makes thousands of allocations, much alike, so an odd stride samples those.
    for skipped in range(0, calls, calls // 400 | 1):
        for further in (0, 1 << 40):
            controls.first = controls.calls + skipped + 1
            controls.last = controls.first + further
            try:
                answer = server.request(*request)
            except (http.client.HTTPException, ConnectionError):
                answer = None
            controls.last = 0
            assert server.process.poll() is None, skipped
            if answer is None or answer.status == 503:
                failures += 1
            else:
                assert outcome(answer) == expected, skipped
    assert failures >= min(calls, 100)
    assert outcome(server.request(*request)) == expected
    wait_until(lambda: controls.blocks == blocks, seconds=5)
