"""Reads under a clock that ends a turn at the second look, so that counts stand for time."""

import json
import subprocess

import pytest
from outside import linked_with_the_library
from slow_loads import CUDA, ROUNDS, SLOW_LOADS

pytestmark = pytest.mark.plain_build

# No more than some tens of milliseconds of each.
MOST_BYTES = {
    "cuda column": 8192,
    "cuda rounds in a column": 2048,
    "cuda rounds": 1 << 17,
    "cuda transposed": 8192,
    "cuda symmetric": 8192,
    "mindspore transposed": 1 << 18,
    "permutation column": 16384,
    "permutation column of nibbles": 16384,
    "offsets": 1 << 21,
    "patches of permutations": 2048,
    "patches beyond offsets": 1 << 16,
    "numpy column with patches": 1 << 14,
    "python normals": 1 << 16,
    "torch rounds": 1 << 20,
}
MATRIX = {"op": "normal", "shape": [1501, 1501]}
CUT_SHORT = [
    MATRIX,
    {**MATRIX, "op": "floats", "dtype": "float4_e2m1fn", "slice": ":,3:"},
    {"op": "permutation", "shape": [9001, 16], "dtype": "uint4", "slice": ":,5"},
    {**MATRIX, **ROUNDS, "slice": "1:500"},
    {**MATRIX, **CUDA, "shape": [3000, 2**30], "slice": ":,5:7", "cast": "complex128"},
    {**MATRIX, **CUDA, "shape": [2**20, 2**20], "symmetric": True, "slice": "5:7,:3000"},
    {**MATRIX, "engine": "torch", "symmetric": True, "slice": "700:720"},
    {**MATRIX, "engine": "numpy", "transpose": [1, 0], "slice": "3:99"},
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    program = linked_with_the_library("tests/library/turns.c", tmp_path_factory.mktemp("turns"))

    def run(target, request, threads=1, size=2**40):
        command = [program, target, json.dumps(request), str(threads), str(size)]
        result = subprocess.run(command, capture_output=True, check=True, timeout=60)
        return result.stdout, [int(line) for line in result.stderr.split()]

    return run


@pytest.mark.parametrize("name", SLOW_LOADS)
def test_a_slow_load_looks_at_the_clock_often(read, name):
    load = SLOW_LOADS[name]
    load = {**load, "shape": [2**19]} if name == "torch rounds" else load
    _, sizes = read("/v1/tensor", load, size=1)
    assert sizes[-1] <= MOST_BYTES[name]
    is_random_access = load.get("engine") in (None, "torch-cuda", "mindspore")
    assert len(sizes) == 1 or not is_random_access


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("request_fields", CUT_SHORT, ids=str)
def test_short_reads_add_up_to_the_whole(server, read, request_fields, threads):
    body, sizes = read("/v1/tensor", request_fields, threads)
    assert body == server.post("/v1/tensor", request_fields).body
    assert len(sizes) > 1 or threads > 1


@pytest.mark.parametrize("request_fields", CUT_SHORT[2:], ids=str)
def test_a_summary_and_a_bundle_cope_with_short_reads(server, read, request_fields):
    if request_fields.get("cast") != "complex128":
        summary = server.post("/v1/summary", request_fields).body
        assert read("/v1/summary", request_fields, 3)[0] == summary
    if request_fields.get("dtype") != "uint4" and request_fields.get("cast") != "complex128":
        bundle = {"tensors": {"a": request_fields, "b": {"op": "uniform", "shape": [3]}}}
        assert read("/v1/bundle", bundle)[0] == server.post("/v1/bundle", bundle).body


def test_json_copes_with_short_reads(server, read):
    request = {**CUT_SHORT[2], "format": "json"}
    assert read("/v1/tensor", request)[0] == server.post("/v1/tensor", request).body
