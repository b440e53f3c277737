"""The op `codes`, read by the gguf package. tests/stream holds it to its definition."""

import gguf
import numpy as np
import pytest
from reference.blocks import BLOCKS

ROWS = 256


def request_for(name, std=0.02, **fields):
    return {"op": "codes", "dtype": name, "shape": [ROWS, 2048], "attrs": {"std": std}, **fields}


def weights_of(server, request):
    kind = gguf.GGMLQuantizationType[request["dtype"].upper()]
    return gguf.dequantize(server.tensor(**request), kind).astype(float)


@pytest.mark.parametrize("std", [0.006, 1 / 24, 1])
@pytest.mark.parametrize("name", BLOCKS)
def test_weights_have_mean_0_and_the_std(server, name, std):
    weights = weights_of(server, request_for(name, std))
    assert weights.shape == (ROWS, 2048)
    assert abs(weights.mean()) < 0.025 * std
    assert weights.std() == pytest.approx(std, rel=0.025)


@pytest.mark.parametrize("name", BLOCKS)
def test_a_neighbours_scale_gives_other_weights(server, name):
    _, size, at, _, _ = BLOCKS[name]
    blocks = server.tensor(**request_for(name)).reshape(-1, size)
    scales = blocks[:, 49:56:2] >> 4 if name == "iq1_m" else blocks[:, at : at + 2]
    scales = scales[:, :1] if name == "mxfp4" else scales
    assert (scales[1:] != scales[:-1]).any(axis=1).mean() > 0.45


def test_the_table_is_that_of_the_gguf_package(server):
    listed = server.get("/v1/ops").json()["blocks"]
    members = ("weights", "bytes", "scale_at", "rms", "shift")
    assert {row["name"]: tuple(row[key] for key in members) for row in listed} == BLOCKS
    for row in listed:
        kind = gguf.GGMLQuantizationType(row["number"])
        assert kind.name.lower() == row["name"]
        assert gguf.GGML_QUANT_SIZES[kind] == (row["weights"], row["bytes"])


@pytest.mark.parametrize("name", ["q8_0", "q4_k", "q6_k", "iq1_m", "mxfp4", "nvfp4"])
def test_slices_and_ranges_cut_the_whole(server, name):
    weights, size, at, _, _ = BLOCKS[name]
    request = request_for(name, shape=[5, 40 * weights])
    whole = server.tensor(**request)
    sliced = {**request, "slice": f"1:4,{3 * weights}:{-weights}"}
    assert np.array_equal(server.tensor(**sliced), whole[1:4, 3 * size : -size])
    url = server.post("/v1/infer", sliced).json()["url"]
    assert server.get(url).body == server.tensor(**sliced).tobytes()
    for first in range(size + at - 1, size + at + 8):
        for last in (first, first + 2, first + size):
            answer = server.post("/v1/tensor", request, {"Range": f"bytes={first}-{last}"})
            assert answer.body == whole.tobytes()[first : last + 1]


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"shape": [2, 576]}, "shape", "multiple of 256"),
        ({"shape": []}, "shape", "multiple of 256"),
        ({"slice": ":,1:257"}, "slice", "multiples of 256"),
        ({"slice": ":,0"}, "slice", "multiples of 256"),
        ({"dtype": "float16"}, "dtype", "q8_0"),
        ({"op": "normal"}, "dtype", "op codes"),
        ({"op": "normal", "dtype": "float32", "cast": "q4_0"}, "cast", "op codes"),
        ({"cast": "float16"}, "cast", "blocks"),
        ({"transpose": [1, 0]}, "transpose", "blocks"),
        ({"patches": [{"where": {"p": 0.5}, "value": 0}]}, "patches", "blocks"),
        ({"attrs": {"std": 0}}, "attrs.std", "q4_k"),
        ({"attrs": {"std": 1e6}}, "attrs.std", "q4_k"),
        ({"engine": "torch"}, "op", "philox"),
    ],
)
def test_refusals(server, fields, field, words):
    problem = server.refusal(**request_for("q4_k") | fields)
    assert problem["field"] == field
    assert words in problem["detail"]
