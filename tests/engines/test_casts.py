"""Casts at the edges of a type, as each framework makes them."""

import numpy as np
import pytest
from harness import numpy_dtype

EDGES = [465, -500, 62000, -1e9, "inf", "-inf", "nan"]


def cast_of(server, engine, values, cast, dtype="float64"):
    patches = [{"where": {"slice": str(i)}, "value": value} for i, value in enumerate(values)]
    draw = {"op": "uniform", "shape": len(values), "dtype": dtype}
    return server.tensor(engine=engine, **draw, patches=patches, cast=cast)


@pytest.mark.parametrize(
    ("engine", "cast", "codes"),
    [
        ("philox", "e4m3fn", "7e fe 7e fe 7e fe 7f"),
        ("philox", "e5m2", "5f e0 7c fc 7c fc 7e"),
        *(
            (engine, "e4m3fn", "7f ff 7f ff 7f ff 7f")
            for engine in ("numpy", "numpy-legacy", "python", "jax", "jax-0.4", "torch-2.6", "tf")
        ),
        ("numpy", "e5m2fnuz", "63 e4 80 80 80 80 80"),
        ("torch", "e4m3fn", "7e fe 7e fe 7e fe 7f"),
        ("torch", "e4m3fnuz", "80 80 80 80 80 80 80"),
        ("torch", "e5m2", "5f e0 7c fc 7c fc 7f"),
        ("paddle", "e4m3fn", "7f fe 7e fe 7e fe 7e"),
        ("paddle", "e5m2", "5f e0 7c fb 7b fb 7f"),
        ("onnxruntime", "e5m2", "5f e0 7b fb 7b fb 7f"),
        ("onnxruntime", "e5m2fnuz", "63 e4 7f ff 7f ff 80"),
    ],
)
def test_a_cast_overflows_as_in_the_framework(isa_server, engine, cast, codes):
    assert cast_of(isa_server, engine, EDGES, cast).tobytes() == bytes.fromhex(codes)


@pytest.mark.parametrize("cast", ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2fnuz"])
def test_a_draw_overflows_as_astype_does(server, cast):
    request = {"engine": "numpy", "op": "log_normal", "attrs": {"mean": 6, "std": 3}, "shape": 9999}
    expected = server.tensor(**request).astype(numpy_dtype(cast))
    assert np.isnan(expected).any()
    assert server.tensor(**request, cast=cast).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("dtype", "cast", "flushes"),
    [
        ("float64", "float32", True),
        ("float64", "bfloat16", True),
        ("float64", "complex64", True),
        ("float32", "float64", True),
        ("float32", "bool", True),
        ("float32", "bfloat16", False),
        ("float64", "bool", False),
    ],
)
def test_subnormals_in_a_cast(server, dtype, cast, flushes):
    for engine in ("jax", "tensorflow-stateless", "torch"):
        kept = cast_of(server, engine, [1e-39, 2**-126], cast, dtype).astype(complex) != 0
        assert kept.tolist() == [engine == "torch" or not flushes, True]


def test_paddle_revives_tiny_values_in_a_cast_too(server):
    assert cast_of(server, "paddle", [2**-80, 2**-70], "float16").tolist() == [2**-16, 0]
