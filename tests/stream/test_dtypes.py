"""Every code of every narrow dtype, and every cast, against ml_dtypes."""

import numpy as np
import pytest
import reference
from harness import numpy_dtype
from reference.values import from_codes, info, special, width
from stream_cases import E8M0, FLOATS, NIBBLES, SMALL_FLOATS

pytestmark = pytest.mark.filterwarnings("ignore:invalid value", "ignore:overflow")

NARROW = [*FLOATS[2:], *SMALL_FLOATS, E8M0]
CAST_TO = [*FLOATS, *SMALL_FLOATS[:2]]


def every_code(dtype):
    count = 2 ** width(numpy_dtype(dtype))
    return {"op": "iota", "dtype": dtype, "shape": [count], "attrs": {"as_bits": True}}


def assert_same_values(served, expected):
    """Bit for bit, but for a NaN's sign and payload."""
    assert served.dtype == expected.dtype
    nan = np.isnan(expected.astype(complex))
    assert np.array_equal(np.isnan(served.astype(complex)), nan)
    assert served[~nan].tobytes() == expected[~nan].tobytes()


@pytest.mark.parametrize("dtype", [*NARROW, *NIBBLES])
def test_every_code_has_the_value_that_ml_dtypes_gives_it(server, dtype):
    request = every_code(dtype)
    codes = from_codes(np.arange(request["shape"][0]), numpy_dtype(dtype))
    assert server.tensor(**request).tobytes() == codes.tobytes()
    for cast in ("float32", "float64", "bool"):
        assert_same_values(server.tensor(**request, cast=cast), codes.astype(float).astype(cast))


@pytest.mark.parametrize("cast", CAST_TO[2:])
def test_a_cast_from_float32_rounds_as_ml_dtypes_does(isa_server, cast):
    """A step of 2^12 codes meets every tie of these types. The odd starts lie on either side."""
    dtype = numpy_dtype(cast)
    for start in (0, 1, 2**12 - 1):
        attrs = {"as_bits": True, "start": start, "step": 2**12}
        request = {"op": "iota", "dtype": "float32", "shape": [2**20], "attrs": attrs}
        wide = (np.arange(2**20, dtype="u4") * 2**12 + start).view("f4")
        if np.isnan(np.float32("inf").astype(dtype).astype(float)):
            wide = wide.clip(-float(info(dtype).max), float(info(dtype).max))
        assert_same_values(isa_server.tensor(**request, cast=cast), wide.astype(dtype))


def test_float4_rounds_as_ml_dtypes_does(isa_server):
    request = {"op": "iota", "shape": [1025], "attrs": {"start": -8, "step": 1 / 64}}
    expected = np.linspace(-8, 8, 1025).astype(numpy_dtype("float4_e2m1fn"))
    assert isa_server.tensor(**request, dtype="float4").tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", ["float64", "bfloat16", "int32", "int64", "uint64", "uint8"])
def test_casts_between_other_types(server, dtype):
    request = {"op": "bits", "dtype": dtype, "shape": [3000]}
    drawn = server.tensor(**request)
    for cast in [*CAST_TO, "bool", "complex64"]:
        assert_same_values(server.tensor(**request, cast=cast), reference.cast(drawn, cast))


def test_philox_casts_with_one_rounding(server):
    just_past_a_tie = {
        "op": "constant",
        "dtype": "float64",
        "attrs": {"value": 1 + 2**-11 + 2**-40},
    }
    assert server.tensor(**just_past_a_tie, shape=[], cast="float16") == 1 + 2**-10


@pytest.mark.parametrize(
    ("dtype", "codes"),
    [
        ("float8_e5m2", "7e 00 80 7c fc 7b fb 04 84 01 81 3c bc"),
        ("float8_e4m3fn", "7f 00 80 7e fe 08 88 01 81 38 b8"),
        ("float8_e4m3fnuz", "80 00 7f ff 08 88 01 81 40 c0"),
        (E8M0, "ff fe 00 7f"),
        ("float4_e2m1fn", "00 08 07 0f 02 0a 01 09"),
        ("int8", "00 01 ff 80 81 7f"),
        ("uint4", "00 01 0f"),
    ],
)
def test_the_special_values_are_frozen(server, dtype, codes):
    count = len(codes.split())
    twice = server.tensor(op="iota", dtype=dtype, shape=2 * count, attrs={"values": "special"})
    assert twice.tobytes() == 2 * bytes.fromhex(codes) == 2 * special(twice.dtype).tobytes()


def test_nibbles_are_packed_low_first_after_slicing(server):
    request = {"op": "iota", "dtype": "int4", "shape": 4, "attrs": {"values": [7, 1, -2, 3]}}
    assert server.post("/v1/tensor", {**request, "slice": "1:"}).body == bytes.fromhex("e1 03")


@pytest.mark.parametrize("engine", ["philox", "torch", "numpy"])
def test_a_long_packed_tensor(server, engine):
    request = {"engine": engine, "op": "randint", "attrs": {"high": 16}, "shape": [3, 700_001]}
    request |= {"dtype": "uint8", "slice": ":,2:"}
    assert np.array_equal(
        server.tensor(**request, cast="uint4").view("u1"), server.tensor(**request)
    )
