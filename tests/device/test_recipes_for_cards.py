"""What the library tells a card's kernel. `make device-test` runs the kernels themselves."""

import json
import struct

import pytest
from python_sources import in_process
from seedbed._request import array_request

pytestmark = pytest.mark.plain_build


def recipe(**fields):
    request = array_request({"op": "normal", "shape": (4, 4), "seed": -2, **fields})
    return json.loads(in_process()._open(request).recipe() or "null")


def test_a_recipe_has_the_planned_numbers():
    reals = {"offset": 1, "scale": 2, "least": 1, "most": 3 - 2**-6}
    codes = {name: struct.unpack("I", struct.pack("f", real))[0] for name, real in reals.items()}
    assert recipe(op="uniform", low=1, high=3, dtype="bfloat16", seed2=7, slice="2,1:") == {
        "kernel": "uniform",
        "numbers": {"seed": -2, "seed2": 7, **codes},
        "axes": [{"size": 4, "start": 2, "length": 1}, {"size": 4, "start": 1, "length": 3}],
    }
    assert recipe(op="standard_normal") == recipe()


@pytest.mark.parametrize(
    "fields",
    [
        {"engine": "torch"},
        {"op": "exponential"},
        {"op": "bits", "dtype": "int4"},
        {"dtype": "float64"},
        {"dtype": "complex64"},
        {"cast": "float16"},
        {"transpose": [1, 0]},
        {"symmetric": True},
        {"then": [{"mul": 3}]},
        {"patches": [{"where": {"p": 0.5}, "value": 0}]},
    ],
)
def test_what_no_kernel_does_has_no_recipe(fields):
    assert recipe(**fields) is None
