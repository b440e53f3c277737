"""A canonical URL gives the bytes and the ETag back, and different bytes have different ETags."""

import pytest

SQUARE = {"op": "normal", "shape": [4, 4]}
TORCH = {**SQUARE, "engine": "torch"}
LENGTHS = {"op": "randint", "shape": 4, "high": 4, "name": "lengths"}


def patched(value=0, **where):
    return {**SQUARE, "patches": [{"where": where, "value": value}]}


REQUESTS = [
    SQUARE,
    {**SQUARE, "cast": "bfloat16"},
    {**SQUARE, "cast": "complex64"},
    {**SQUARE, "dtype": "complex64", "symmetric": True},
    {**SQUARE, "symmetric": True},
    {**SQUARE, "transpose": [1, 0]},
    {**SQUARE, "shape": [2, 3, 4], "transpose": [2, 0, 1], "slice": "1:,0"},
    {**SQUARE, "shape": [], "cast": "float64"},
    {**SQUARE, "name": "w é", "format": "onnx"},
    {**TORCH, "offset": 7},
    {**TORCH, "after": {"op": "bernoulli", "x": [0.5, 0.25, 1]}},
    {**SQUARE, "engine": "numpy", "seed": [3, 2**255]},
    {**SQUARE, "engine": "numpy", "seed": 2**200 + 1},
    {**SQUARE, "engine": "numpy", "key_path": [{"spawn": 2}, {"spawn": 0}]},
    {**SQUARE, "engine": "numpy-legacy", "seed": [3]},
    {**SQUARE, "engine": "python", "seed": -3},
    {**SQUARE, "engine": "tensorflow", "key_path": [{"unseeded_op": 1}]},
    {**SQUARE, "engine": "tensorflow-stateless", "seed": [1, -2]},
    {**SQUARE, "engine": "webui-nv", "after": {"op": "normal", "shape": 0}},
    {**SQUARE, "engine": "webui-nv", "after": {"op": "normal", "shape": 3, "repeat": 0}},
    {**SQUARE, "engine": "torch-cuda", "device": "A100", "offset": 8},
    {**TORCH, "after": {"op": "multinomial", "x": {"shape": [2, 5]}, "samples": 2}},
    {"op": "multinomial", "engine": "torch", "x": [[1, 2, 3], [3, 0, 1]], "samples": 2},
    {"op": "exponential", "shape": 4, "rate": 3},
    {"op": "exponential", "shape": 4, "scale": 49, "engine": "numpy"},
    {"op": "floats", "shape": 9, "low": "min_normal", "signed": True, "dtype": "float16"},
    {"op": "choice", "shape": 99, "values": "special"},
    {"op": "choice", "shape": 99, "values": [1, "bits:0x7fa00000", -0.0], "weights": [1, 2, 3]},
    {"op": "choice", "shape": 9, "values": [2**64 - 1], "dtype": "uint64"},
    {"op": "iota", "shape": 9, "start": 250, "as_bits": True, "dtype": "float8_e5m2"},
    {"op": "iota", "shape": 9, "step": 0.5, "each": 2, "period": 3, "dtype": "float32"},
    {"op": "offsets", "shape": 5, "total": 40, "shortest": 1, "longest": 20},
    {"op": "permutation", "shape": [3, 2], "n": 9},
    {"op": "constant", "shape": 3, "value": "nan"},
    patched(p=0.5),
    patched("-0", p=0.5),
    patched(p=0.5, block=[2, 2]),
    patched("-inf", **{"band": ["-inf", 0], "not": True}),
    patched(n_of_m=[2, 4]),
    patched(beyond=[0, 1, 2, 3]),
    patched(beyond=LENGTHS),
    {**patched(beyond=[0, 1], axis=1), "shape": [2, 3, 4]},
    patched(slice="1:3,0"),
    patched(slice=":"),
    {**SQUARE, "patches": [{"where": {"p": 0.5}, "op": "bernoulli", "p": 0.5}] * 2},
]


@pytest.mark.parametrize("request_", REQUESTS, ids=lambda request: str(request)[:90])
def test_the_url_is_the_same_request(server, request_):
    answer = server.post("/v1/tensor", request_)
    assert answer.status == 200, answer.body
    url = answer.headers["Content-Location"]
    again = server.get(url)
    assert (again.body, again.headers["ETag"]) == (answer.body, answer.headers["ETag"])
    assert server.get(url.replace("tensor", "infer", 1)).json()["url"] == url


def test_each_has_its_own_etag(server):
    etags = [server.post("/v1/infer", request).json()["etag"] for request in REQUESTS]
    assert len(set(etags)) == len(etags)


def test_lengths_are_the_request_that_gives_them(server):
    listed = patched(beyond=server.tensor(**LENGTHS).tolist())
    assert server.tensor(**patched(beyond=LENGTHS)).tobytes() == server.tensor(**listed).tobytes()


def test_a_draw_that_is_repeated_no_times_is_no_call(server):
    request = {**SQUARE, "engine": "webui-nv"}
    never = server.accepted(**request, after={**SQUARE, "repeat": 0})
    expected = server.accepted(**request)
    assert (never.body, never.headers["ETag"]) == (expected.body, expected.headers["ETag"])


@pytest.mark.parametrize("engine", ["torch", "numpy"])
def test_an_empty_earlier_draw_leaves_the_etag_alone(server, engine):
    request = {"op": "permutation", "shape": 30, "engine": engine}
    empty = {"op": "normal", "shape": [0], "dtype": "float64"}
    assert server.inferred(**request, after=[{**empty, "shape": 1}])["libm"]
    assert server.inferred(**request, after=[empty]) == server.inferred(**request)


@pytest.mark.parametrize("shape", [[2, -5], [2, -1], [2**40, 2**40]])
def test_a_draw_that_is_repeated_no_times_still_needs_a_good_shape(server, shape):
    problem = server.refusal(**TORCH, after={"op": "normal", "shape": shape, "repeat": 0})
    assert problem["field"] == "after[0].shape"
