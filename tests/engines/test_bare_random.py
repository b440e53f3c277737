"""PyTorch's Tensor.random_() with no bounds."""

import pytest

every_engine = pytest.mark.parametrize("engine", ["torch", "torch-2.6", "torch-cuda"])
INT32 = {"op": "random_", "dtype": "int32"}
HIGHS = {
    "bool": 2,
    "uint8": 2**8,
    "int8": 2**7,
    "int16": 2**15,
    "int64": 2**63,
    "float16": 2**11 + 1,
    "bfloat16": 2**8 + 1,
    "float32": 2**24 + 1,
    "float64": 2**53 + 1,
}


def test_int32_equals_what_an_h100_gave(server):
    values = server.tensor(**INT32, engine="torch-cuda", seed=20260914, shape=1000, slice=":6")
    assert values.tolist() == [726047364, 1563119536, 1400382005, 987792017, 1027939920, 794614381]


@pytest.mark.parametrize("engine", ["torch", "torch-2.6"])
def test_int32_takes_one_word_on_the_cpu(server, engine):
    values = server.tensor(**INT32, engine=engine, seed=42, shape=2, after=[{**INT32, "shape": 1}])
    assert values.tolist() == [1273642419, 1935803228]


@every_engine
def test_int32_has_a_url_of_its_own(server, engine):
    request = {"engine": engine, "shape": 9, "after": [{**INT32, "shape": 3}], **INT32}
    bare = server.post("/v1/infer", request).json()
    bounded = server.post("/v1/infer", {**request, "attrs": {"high": 2**31}}).json()
    again = server.get(bare["url"])
    assert again.headers["ETag"] == bare["etag"] != bounded["etag"]
    assert again.body == server.tensor(**request).tobytes()


@every_engine
def test_the_other_dtypes_are_a_randint(server, engine):
    for dtype, high in HIGHS.items():
        request = {"engine": engine, "op": "random_", "dtype": dtype, "shape": 9}
        bounded = {**request, "attrs": {"high": str(high)}}
        assert server.inferred(**request) == server.inferred(**bounded)


@every_engine
def test_refusals(server, engine):
    request = {"engine": engine, "op": "random_", "shape": 3}
    assert "give dtype" in server.refusal(**request)["detail"]
    assert "give high" in server.refusal(**request, dtype="uint32")["detail"]
