"""What the ops for test inputs, patches and the fields of a result accept and refuse."""

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st


def op(name, dtype="float32", shape=4, **attrs):
    return {"op": name, "dtype": dtype, "shape": shape, "attrs": attrs}


def patched(where, shape=(4, 6), **more):
    patches = [{"where": {}, "value": 1}, {"where": where, "value": 0}]
    return {"op": "normal", "shape": list(shape), "patches": patches, **more}


LENGTHS = op("randint", "int32", high=5)
NORMAL = {"op": "normal", "shape": [2, 3]}


@pytest.mark.parametrize(
    ("request_fields", "field", "words"),
    [
        (op("constant", "float8_e4m3fn", value="inf"), "attrs.value", "has no inf"),
        (op("constant", "float4", value="nan"), "attrs.value", "has no nan"),
        (op("constant", "int8", value="eps"), "attrs.value", "has no eps"),
        (op("constant", "float16", value="bits:0x10000"), "attrs.value", "0xffff"),
        (op("constant", "e8m0", value=3), "attrs.value", "power of two"),
        (op("constant", "e8m0", value=0), "attrs.value", "power of two"),
        (op("constant", value=[1, 2]), "attrs.value", "must be a number"),
        (op("zeros", value=2), "attrs.value", "twice"),
        (op("normal", "e8m0"), "dtype", "does not come as"),
        (op("normal", std="max"), "attrs.std", "a number"),
        (op("floats", low="nan"), "attrs.low", "a number"),
        (op("floats", "float4", low=4.1, high=5.9), "dtype", "holds no value"),
        (op("floats", "float16", low=1e6, high="inf", signed=2), "attrs.signed", "true or false"),
        (op("floats", "float16", low=1e6), "dtype", "holds no value"),
        (op("floats", low=2, high=1), "dtype", "holds no value"),
        (op("floats", "e8m0", signed=True), "attrs.signed", "no sign"),
        (op("choice", values=[]), "attrs.values", "from 1 to 256"),
        (op("choice", values=[0] * 257), "attrs.values", "limit is 256"),
        (op("choice", "int4", values=[8]), "attrs.values", "[-8, 7]"),
        (op("choice", values=[1, 2], weights=[1]), "attrs.weights", "1 weights for 2"),
        (op("choice", values=[1, 2], weights=[0, 0]), "attrs.weights", "must sum"),
        (op("choice", values=[1, 2], weights=[0.5, 0.5]), "attrs.weights", "whole number"),
        (op("choice", values=[1, 2], weights=[-1, 2]), "attrs.weights", "0 or more"),
        (op("iota", "int8", 129), "dtype", "reaches 128"),
        (op("iota", "int64", step=0.5), "attrs.step", "float type"),
        (op("iota", each=0), "attrs.each", "must lie in [1,"),
        (op("iota", values=[1], start=2), "attrs.values", "not both"),
        (op("iota", values=[1, 2], period=3), "attrs.period", "[1, 2]"),
        (op("iota", "e8m0"), "dtype", "powers of two"),
        (op("offsets", "int32", [2, 2], total=5), "shape", "[B + 1]"),
        (op("offsets", "int32", total=10, longest=3), "attrs.total", "cannot sum"),
        (op("offsets", "int8", total=200), "attrs.total", "int8"),
        (op("permutation", "int32", [2, 9], n=8), "attrs.n", "must lie in [9,"),
        (op("permutation", "bfloat16", 258), "dtype", "cannot hold"),
        (op("randint", "float16", high=2050), "attrs.high", "every integer is exact"),
        (op("exponential", rate=2, scale=0.5), "attrs.scale", "not both"),
        (op("exponential", rate=0), "attrs.rate", "above 0"),
        (op("normal", "complex128", 2**59 + 1), "shape", "2^59"),
        ({**op("permutation", "int64", [2, 3]), "engine": "numpy"}, "shape", "[n]"),
        (patched({"p": 1.5}), "patches[1].where.p", "[0, 1]"),
        (patched({"block": [2]}), "patches[1].where.block", "needs p"),
        (patched({"p": 0.5, "block": [0]}), "patches[1].where.block", "1 or more"),
        (patched({"p": 0.5, "block": [1, 1, 1]}), "patches[1].where.block", "rank 3"),
        (patched({"p": 0.5}, engine="torch"), "patches[1].where.p", "philox"),
        (patched({"band": [1, 0]}), "patches[1].where.band", "above"),
        (patched({"band": [0, 0]}, [4]), "patches[1].where.band", "rank 2"),
        (patched({"n_of_m": [2, 4]}), "patches[1].where.n_of_m", "multiple"),
        (patched({"n_of_m": [2, 33]}), "patches[1].where.n_of_m", "32"),
        (patched({"beyond": [1, 2]}), "patches[1].where.beyond", "2 lengths"),
        (patched({"beyond": LENGTHS, "axis": 0}), "patches[1].where.axis", "other than the first"),
        (patched({"beyond": op("normal")}), "patches[1].where.beyond", "integers of rank 1"),
        (patched({"beyond": op("randint")}), "patches[1].where.beyond.attrs.high", "needs"),
        (patched({"slice": "9"}), "patches[1].where.slice", "out of range"),
        ({**NORMAL, "patches": [{"where": {}, "value": 0}] * 9}, "patches", "limit is 8"),
        (
            {**NORMAL, "engine": "jax", "patches": [{"where": {}, "op": "normal"}]},
            "patches[0].op",
            "only a value",
        ),
        ({**NORMAL, "symmetric": True}, "symmetric", "one size"),
        ({**NORMAL, "transpose": [0, 0]}, "transpose", "each axis"),
        ({**NORMAL, "transpose": [0, 1, 2]}, "transpose", "each axis"),
        ({**NORMAL, "cast": "int32"}, "cast", "randint"),
        ({**NORMAL, "cast": "float4"}, "cast", "give it as dtype"),
        ({**NORMAL, "dtype": "complex64", "cast": "float32"}, "cast", "imaginary"),
        ({**op("randint", "int64", high=257), "cast": "uint8"}, "cast", "[0, 256]"),
        ({**LENGTHS, "cast": "uint8", "patches": [{"where": {}, "value": -1}]}, "cast", "[-1, 4]"),
    ],
)
def test_refusals(server, request_fields, field, words):
    problem = server.refusal(**request_fields)
    assert (problem["field"], words in problem["detail"]) == (field, True), problem


@pytest.mark.parametrize(
    ("plain", "spelled_out"),
    [
        (op("permutation", "int64"), op("permutation", "int64", n=4)),
        (op("floats"), op("floats", low="-max", high="max", signed=False)),
        (op("iota"), op("arange", start=0, step=1, each=1, as_bits=False)),
        (op("offsets", "int32", total=9), op("offsets", "int32", total=9, shortest=0, longest=9)),
        (op("exponential", rate=4), op("exponential", scale=0.25)),
        (op("constant", "float16", value=65504), op("constant", "float16", value="max")),
        (
            NORMAL,
            {**NORMAL, "cast": "f32", "transpose": [0, -1], "symmetric": False, "patches": []},
        ),
    ],
)
def test_a_default_that_is_spelled_out_changes_no_etag(server, plain, spelled_out):
    first, second = (server.post("/v1/tensor", request) for request in (plain, spelled_out))
    assert (first.status, first.headers["ETag"]) == (200, second.headers["ETag"])


@given(data=st.data())
def test_offsets_keep_their_bounds(isa_server, data):
    gaps = data.draw(st.integers(1, 3000))
    sizes = st.integers(0, 300) | st.integers(0, (2**63 - 1) // gaps)
    shortest, longest = sorted(data.draw(st.tuples(sizes, sizes)))
    total = data.draw(st.integers(gaps * shortest, gaps * longest))
    bounds = {"total": str(total), "shortest": str(shortest), "longest": str(longest)}
    request = op("offsets", "int64", [gaps + 1], **bounds)
    offsets = isa_server.tensor(**request)
    assert (offsets[0], offsets[-1]) == (0, total)
    assert shortest <= np.diff(offsets).min() <= np.diff(offsets).max() <= longest
    some = np.arange(0, gaps, 97)
    assert np.array_equal(offsets[some], reference.elements(request, some))
    start, stop = sorted(data.draw(st.tuples(st.integers(0, gaps), st.integers(0, gaps))))
    assert np.array_equal(
        isa_server.tensor(**request, slice=f"{start}:{stop}"), offsets[start:stop]
    )


@pytest.mark.parametrize(
    "request_fields",
    [
        op("floats", "float64"),
        op("choice", "float16", values="special"),
        op("iota", "float64", step=0.1),
        op("iota", "int16", each=1000, period=77),
        op("permutation", "int64"),
        op("bits", "uint4"),
        patched({"p": 0.5, "block": [3, 5], "n_of_m": [1, 2]}, dtype="float32"),
        patched({"beyond": op("randint", "int64", [2**30], high=2**31)}, dtype="float32"),
    ],
)
def test_a_corner_of_the_largest_tensor_costs_only_itself(server, request_fields):
    request = {**request_fields, "shape": [2**30, 2**30]}
    corner = server.tensor(**request, transpose=[1, 0], slice="-21:,-30:")
    rows, columns = np.arange(2**30 - 30, 2**30), np.arange(2**30 - 21, 2**30)
    indices = (rows * 2**30 + columns[:, None]).ravel()
    assert corner.tobytes() == reference.elements(request, indices).tobytes()


def test_the_end_of_the_longest_offsets(server):
    request = op("offsets", "int64", [2**60], total=str(2**63 - 1), shortest=1)
    expected = reference.elements(request, np.arange(2**60 - 9, 2**60))
    assert np.array_equal(server.tensor(**request, slice="-9:"), expected)


@pytest.mark.parametrize("engine", ["philox", "torch"])
def test_a_large_tensor_is_reordered_whole(server, engine):
    request = {"engine": engine, "op": "normal", "shape": [3, 601, 601]}
    drawn = server.tensor(**request)
    for fields in ({"transpose": [2, 0, 1]}, {"symmetric": True, "slice": "1:,5:,:-9"}):
        assert np.array_equal(server.tensor(**request, **fields), reference.arranged(drawn, fields))
