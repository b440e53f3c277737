"""Requests that the fuzzers found a fault with."""

import pytest


@pytest.mark.parametrize("engine", ["torch", "numpy"])
def test_an_empty_earlier_draw_leaves_the_etag_alone(server, engine):
    request = {"op": "permutation", "shape": 30, "engine": engine}
    empty = {"op": "normal", "shape": [0], "dtype": "float64"}
    assert server.post("/v1/infer", {**request, "after": [{**empty, "shape": 1}]}).json()["libm"]
    with_it = server.post("/v1/infer", {**request, "after": [empty]}).json()
    assert with_it == server.post("/v1/infer", request).json()
