"""The field `version`: its spellings and refusals, and vectors from each range of releases."""

import hashlib

import numpy as np
import pytest
from harness import json_lines

NOISE = {"op": "normal", "shape": [40], "dtype": "bfloat16", "seed": 1}


def etag(server, **fields):
    return server.post("/v1/infer", NOISE | fields).json()["etag"]


def test_vectors_from_real_releases(isa_server):
    vectors = json_lines("tests/vectors/releases/releases.jsonl")
    assert vectors
    for vector in vectors:
        body = isa_server.post("/v1/tensor", vector["request"]).body
        assert hashlib.sha256(body).hexdigest() == vector["sha256"], vector["request"]


@pytest.mark.parametrize(
    ("engine", "version", "named"),
    [
        ("torch", "2.14.1+cu130", "torch"),
        ("torch", " 2.6.0 ", "torch-2.6"),
        ("torch-2.6", "2.6.0.post101", "torch-2.6"),
        ("jax", "0.10.2", "jax"),
        ("jax", "0.4.38", "jax-0.4"),
    ],
)
def test_a_release_has_one_etag(server, engine, version, named):
    assert etag(server, engine=engine, version=version) == etag(server, engine=named)


def test_a_query_takes_the_plus_as_it_is_pasted(server):
    query = "/v1/infer?engine=torch&op=normal&shape=40&dtype=bfloat16&seed=1&version=2.9.1+cu128"
    assert server.get(query).json()["etag"] == etag(server, engine="torch", version="2.9.0")


@pytest.mark.parametrize(
    ("engine", "version", "words"),
    [
        ("torch", "2.17.0", "1.13.0 to 2.16.0"),
        ("torch", "1.12.1", "1.13.0 to 2.16.0"),
        ("jax", "0.4.33", "0.4.34 to 0.12.2"),
        ("torch", 2.10, "a string"),
        ("torch", "latest", "__version__"),
        ("torch", "2.6.0a0+ecf3bae", "before a release"),
        ("torch-2.6", "2.9.1", "give the engine as torch"),
        ("philox", "2.9.1", "takes no version"),
    ],
)
def test_refusals(server, engine, version, words):
    problem = server.refusal(**NOISE, engine=engine, version=version)
    assert problem["field"] == "version"
    assert words in problem["detail"]


def test_a_bundle_s_version_stays_with_its_engine(server):
    ones = {"engine": "philox", "op": "ones", "shape": [2]}
    request = {"engine": "torch", "version": "2.9.1", "tensors": {"a": ones, "b": NOISE}}
    answer = server.post("/v1/bundle", request)
    assert answer.status == 200
    assert server.tensor(**NOISE, engine="torch-2.6").tobytes() in answer.body


def test_a_complex_normal_is_its_parts(server):
    request = {"engine": "torch", "op": "normal", "seed": 0, "dtype": "complex64"}
    real = [1.0896488428115845, -0.20748557150363922, -1.5406367778778076, 0.40194159746170044]
    assert server.tensor(**request, shape=[3]).view(np.float32)[:4].tolist() == real
    whole = server.tensor(**request, shape=[301, 999])
    assert np.array_equal(
        server.tensor(**request, shape=[301, 999], slice="7:,5:9"), whole[7:, 5:9]
    )
    parts = server.tensor(**request | {"dtype": "float32"}, shape=[301, 1998], std=1 / 2**0.5)
    assert whole.tobytes() == parts.tobytes()


def test_the_older_truncated_normal_says_that_it_is_not_exact(server):
    request = {"engine": "torch", "version": "2.6.0", "seed": 0, "std": 0.01, "shape": [3]}
    assert "truncated_normal_erfinv is" in server.refusal(**request, op="trunc_normal_")["detail"]
    request["op"] = "truncated_normal_erfinv"
    real = np.float32([-9.383475116919726e-05, 0.007330032996833324, -0.013501904904842377])
    ulp = server.post("/v1/infer", request).json()["ulp"]
    np.testing.assert_array_max_ulp(server.tensor(**request), real, ulp)
    assert "ulp" not in server.post("/v1/infer", NOISE | {"engine": "torch"}).json()
