"""`then` under philox, against NumPy's arithmetic. tests/vectors has each framework's own."""

import operator

import ml_dtypes
import numpy as np
import pytest

OPERATORS = {"mul": operator.mul, "div": operator.truediv, "add": operator.add, "sub": operator.sub}
STEPS = [{"mul": 0.1}, {"add": 1.7}, {"div": 3}, {"sub": 0.45}]
NORMAL = {"op": "normal", "shape": [3, 700]}


@pytest.mark.parametrize(
    "dtype", ["float64", "float32", "float16", "bfloat16", "float8_e5m2", "float8_e4m3fn"]
)
def test_each_step_rounds_to_the_working_type_and_then_to_the_dtype(server, dtype):
    working = np.float64 if dtype == "float64" else np.float32
    drawn = server.post("/v1/tensor", {**NORMAL, "dtype": dtype}).body
    expected = np.frombuffer(drawn, getattr(ml_dtypes, dtype, dtype))
    for [(name, number)] in (step.items() for step in STEPS):
        expected = OPERATORS[name](expected.astype(working), working(number)).astype(expected.dtype)
    answer = server.post("/v1/tensor", {**NORMAL, "dtype": dtype, "then": STEPS})
    assert answer.body == expected.tobytes()


@pytest.mark.parametrize("engine", ["philox", "torch", "torch-cuda", "numpy"])
def test_steps_come_before_patches_casts_and_slices(server, engine):
    plain = server.tensor(**NORMAL, engine=engine)
    expected = plain * 0.1 + 2
    expected[1] = 7
    stages = {"patches": {"where": {"slice": "1"}, "value": 7}, "cast": "float16"}
    stages |= {"then": [{"mul": 0.1}, {"add": 2}], "transpose": [1, 0], "slice": "5:600"}
    got = server.tensor(**NORMAL, engine=engine, **stages)
    assert got.tolist() == expected.astype("float16").T[5:600].tolist()


def test_a_cast_minds_the_edges_that_only_the_steps_reach(server):
    request = {"engine": "jax", "op": "uniform", "shape": 9, "then": {"add": 1000}}
    assert server.post("/v1/tensor", {**request, "cast": "float8_e4m3fn"}).body == b"\x7f" * 9


def test_nan_has_one_code(server):
    request = {"op": "constant", "value": "inf", "shape": 1, "then": {"mul": 0}}
    assert server.post("/v1/tensor", request).body.hex() == "0000c07f"


def test_a_card_multiplies_by_the_reciprocal(server):
    request = {**NORMAL, "engine": "torch-cuda"}
    plain, divided = server.tensor(**request), server.tensor(**request, then={"div": 13})
    assert divided.tolist() == (plain * np.float32(1 / 13)).tolist() != (plain / 13).tolist()


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"then": {"mul": 2, "add": 1}}, "then", "one operation a step"),
        ({"then": [{"pow": 2}]}, "then[0]", "unknown"),
        ({"then": [{"mul": 2}] * 9}, "then", "8"),
        ({"then": [{"mul": 2}, {"div": 0}]}, "then[1].div", "not 0"),
        ({"then": {"mul": 1e39}}, "then[0].mul", "finite in float32"),
        ({"then": {"add": "nan"}}, "then", "nan"),
        ({"then": {"mul": 2}, "dtype": "complex64"}, "then", "real float"),
        ({"then": {"mul": 2}, "op": "bits"}, "then", "uint32"),
        ({"then": {"add": 1e5}, "engine": "torch", "dtype": "float16"}, "then[0].add", "float16"),
        ({"then": {"div": 0.03}, "engine": "torch-cuda"}, "then[0].div", "two ways"),
        ({"then": {"div": 3}, "engine": "webui-nv"}, "then[0].div", "device"),
        ({"then": [{"mul": 1e-20}] * 2, "engine": "mindspore"}, "then[1].mul", "subnormals"),
    ],
)
def test_refusals(server, fields, field, words):
    problem = server.refusal(**{**NORMAL, **fields})
    assert problem["field"].startswith(field)
    assert words in problem["detail"]
