"""The engine ars is philox's ops on other words, and every form of AES gives the same ones."""

import json
import platform
import subprocess

import numpy as np
import pytest
import reference
import stream_cases
from harness import BINARY


@pytest.mark.parametrize(
    ("rounds", "expected"),
    [
        (10, "8d73ee19 506401ef 13c2dbe4 0cbe9c0d"),  # Random123's (D. E. Shaw Research)
        (7, "dacf61ff c45798f3 113c7eeb 101e27f3"),
    ],
)
def test_the_references_block(rounds, expected):
    words = reference.ars(0, 0, np.zeros(1, np.uint64), rounds)[0]
    assert " ".join(f"{word:08x}" for word in words) == expected


@pytest.fixture(scope="module")
def expected():
    return [(request, reference.tensor(request).tobytes()) for request in stream_cases.under_ars()]


def test_the_reference_equals_the_server(isa_server, expected):
    assert [r for r, body in expected if isa_server.tensor(**r).tobytes() != body] == []


def test_it_offers_all_that_philox_does(server):
    ops = {e["name"]: e["ops"] for e in server.get("/v1/engines").json()["engines"]}
    assert ops["ars"] == ops["philox"]
    assert {r["op"] for r in stream_cases.under_ars()} == {row["op"] for row in ops["ars"]}


@pytest.mark.parametrize("columns", [":", "5"])
def test_block_numbers_beyond_32_bits(isa_server, columns):
    first, rows = 2**34 // 64 - 20, 40
    request = {"engine": "ars", "op": "bits", "seed": -3, "seed2": str(2**63 + 9)}
    served = isa_server.tensor(
        **request, shape=[2**40, 64], slice=f"{first}:{first + rows},{columns}"
    )
    index = np.arange(64 * first, 64 * (first + rows), dtype=np.uint64)
    words = reference.Words(request)(0, index).reshape(rows, 64)
    assert served.tolist() == (words if columns == ":" else words[:, 5]).tolist()


@pytest.mark.plain_build
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the emulator runs this build")
@pytest.mark.parametrize("cpu", ["Haswell", "Haswell,-aes"])
def test_on_cpus_that_lack_vaes_or_all_of_aes(cpu):
    request = {"engine": "ars", "op": "normal", "dtype": "float32", "shape": [3001], "seed": 5}
    command = ["qemu-x86_64", "-cpu", cpu, BINARY, "get", "--threads", "1", json.dumps(request)]
    done = subprocess.run(command, capture_output=True, check=True)
    assert done.stdout == reference.tensor(request).tobytes()
