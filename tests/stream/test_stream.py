"""The server against docs/stream.md, and against the frozen vectors."""

import subprocess
import sys

import freeze
import numpy as np
import pytest
import reference
import stream_cases
from harness import ROOT, Server, json_lines


@pytest.fixture(scope="module")
def expected():
    return [(request, reference.tensor(request).tobytes()) for request in stream_cases.requests()]


def test_the_reference_equals_the_server(isa_server, expected):
    assert [r for r, body in expected if isa_server.tensor(**r).tobytes() != body] == []


def test_the_cases_cover_every_op_and_dtype(server):
    philox = server.get("/v1/engines").json()["engines"][0]
    offered = {(row["op"], dtype) for row in philox["ops"] for dtype in row["dtypes"]}
    assert {(r["op"], r["dtype"]) for r in stream_cases.requests()} == offered


# Random123's known answers for philox4x32-10 (D. E. Shaw Research): counter, key, output.
KNOWN_ANSWERS = [
    ((0, 0), 0, "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
    ((2**64 - 1, 2**64 - 1), 2**64 - 1, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
    (
        (0x85A308D3243F6A88, 0x0370734413198A2E),
        0x299F31D0A4093822,
        "d16cfe09 94fdcceb 5001e420 24126ea1",
    ),
]


@pytest.mark.parametrize(("counter", "key", "expected"), KNOWN_ANSWERS)
def test_published_philox_answers(isa_server, counter, key, expected):
    """No tensor reaches the last two block numbers, so those go through the reference."""
    block, stream = counter
    words = reference.philox(key, stream, np.array([block], np.uint64))[0]
    assert " ".join(f"{word:08x}" for word in words) == expected
    block %= 2**58
    served = isa_server.tensor(
        op="bits", shape=[2**58, 4], seed=str(key), seed2=str(stream), slice=str(block)
    )
    assert (
        served.tolist() == reference.philox(key, stream, np.array([block], np.uint64))[0].tolist()
    )


@pytest.mark.parametrize("boundary", [2**31, 2**32, 2**34, 2**50, 2**60 - 700])
def test_indices_beyond_32_bits(isa_server, boundary):
    indices = np.arange(boundary - 701, boundary + 700, dtype=np.uint64)
    for op, dtype, attrs in [
        ("normal", "float32", {}),
        ("normal", "float64", {}),
        ("bits", "uint64", {}),
        ("bits", "uint8", {}),
        ("permutation", "int64", {}),
        ("randint", "int64", {"high": 10**15}),
    ]:
        request = {"op": op, "dtype": dtype, "shape": [2**60], "seed": 3, "attrs": attrs}
        served = isa_server.tensor(**request, slice=f"{indices[0]}:{indices[-1] + 1}")
        assert served.tobytes() == reference.elements(request, indices).tobytes(), request


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_bernoulli_of_x_follows_the_page(isa_server, dtype):
    x = np.random.default_rng(0).random(1500).astype(dtype)
    x[:2] = 0, 1
    request = {"op": "bernoulli", "dtype": "bool", "seed": 5}
    served = isa_server.tensor(**request, x={"dtype": dtype, "data": x.tolist()})
    assert (served == reference.tensor({**request, "shape": [1500], "attrs": {"p": x}})).all()


def test_bernoulli_breaks_a_tie_with_the_second_plane(isa_server):
    numbers = reference.Words({"op": "bernoulli"}).joined(2, np.arange(70, dtype=np.uint64))
    for index in (0, 69):
        for margin, expected in ((-(2**12), False), (2**12, True)):
            p = (numbers[index] + margin) / 2**64
            assert isa_server.tensor(op="bernoulli", shape=70, attrs={"p": p})[index] == expected
            x = {"dtype": "float64", "data": [p] * 70}
            assert isa_server.tensor(op="bernoulli", x=x)[index] == expected


def test_no_frozen_byte_or_etag_has_moved(isa_server):
    for line in json_lines(freeze.FROZEN):
        assert freeze.outcome(isa_server, line["request"]) == line


def test_every_case_is_frozen(server):
    assert freeze.missing(server) == [], "run `make freeze`"


def test_the_etag_of_a_libm_draw_has_not_moved(server):
    inferred = server.get("/v1/infer?engine=numpy&op=normal&shape=3").json()
    assert (inferred["libm"], inferred["etag"]) == (True, '"18b4e854357f1e7bd553c1a643310210"')


def test_threads_never_change_a_byte():
    requests = [
        {"op": "normal", "shape": [1_000_003]},
        {"op": "truncated_normal", "shape": [700, 1500], "dtype": "bf16", "slice": ":,3:-1"},
        {"op": "uniform", "shape": [100_000, 50], "slice": ":,7:10"},
        {"op": "permutation", "shape": [500_001]},
    ]
    results = []
    for threads in ("1", "3", "16"):
        with Server("--threads", threads) as running:
            routes = ("/v1/tensor", "/v1/summary")
            results.append([running.accepted(to, **r).body for to in routes for r in requests])
    assert results[0] == results[1] == results[2]
    assert results[0][0] == reference.tensor({**requests[0], "dtype": "float32"}).tobytes()


@pytest.mark.plain_build
@pytest.mark.long
def test_the_coefficients_are_what_the_script_fits():
    fitted = subprocess.check_output([sys.executable, ROOT / "core/math/fit.py"], text=True)
    assert fitted == (ROOT / "core/math/coefficients.h").read_text()
