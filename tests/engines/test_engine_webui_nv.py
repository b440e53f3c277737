"""The webui-nv engine, beyond its recorded vectors."""

import numpy as np
import pytest
from cuda_reference import philox
from engine_parts import assert_parts_match_whole

WEBUI = {"engine": "webui-nv", "op": "normal"}


def reference(seed, call, at):
    """With NumPy's own logarithm and sine, as the web UI has them."""
    first, second = philox(seed, call, at)[:2]
    step = float(np.float32(2 * np.pi / 2**32))
    radius = np.sqrt(-2 * np.log(first * 2.0**-32 + 2.0**-33))
    return (radius * np.sin(second * step + step / 2)).astype(np.float32)


def test_equals_the_reference_at_the_far_end(isa_server):
    request = {**WEBUI, "seed": -1, "offset": 2**32 - 1, "shape": [2**32], "slice": "-100000:"}
    expected = reference(2**64 - 1, 2**32 - 1, np.arange(2**32 - 100000, 2**32))
    assert isa_server.tensor(**request).tobytes() == expected.tobytes()


def test_every_call_counts_once(server):
    after = [{"op": "normal", "shape": [0]}, {"op": "normal", "shape": [10**9], "repeat": 3}]
    ours = server.tensor(**WEBUI, seed=5, shape=[9], offset=2, after=after)
    assert ours.tobytes() == reference(5, 6, np.arange(9)).tobytes()


def test_parts_match_the_whole(server):
    assert_parts_match_whole(server, **WEBUI, seed=42)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"shape": [2**32 + 1], "slice": "0"}, "shape"),
        ({"attrs": {"std": 2}}, "attrs.std"),
        ({"attrs": {"mean": 1}}, "attrs.mean"),
        ({"dtype": "float16"}, "dtype"),
        ({"op": "uniform"}, "op"),
        ({"device": "A100"}, "device"),
        ({"offset": 2**32}, "offset"),
        ({"after": [{"op": "normal", "shape": [1], "repeat": 2**32}]}, "after"),
    ],
)
def test_refusals(server, fields, field):
    assert field in server.refusal(**{**WEBUI, "shape": [4], **fields})["field"]
