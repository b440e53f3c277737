"""`seedbed.find`, in process and from a server."""

import numpy as np
import pytest
import seedbed

REQUEST = {"engine": "numpy", "seed": 42, "op": "normal", "dtype": "float64", "shape": [2, 3]}


def test_each_kind_of_values(source, tmp_path):
    x = np.random.default_rng(42).normal(size=(2, 3))
    path = tmp_path / "x.npy"
    np.save(path, x)
    for values in (x, repr(x), x.tolist(), path, str(path)):
        assert source.find(values) == [REQUEST]
    np.testing.assert_array_equal(source.tensor(**source.find(repr(x), seed=42)[0]), x)
    assert source.find([3, 14, 15, 92, 65, 35, 89, 79], 42) == []


def test_a_list_of_seeds_and_a_dtype_that_npy_lacks(source):
    assert source.find(np.random.default_rng([3, 42]).random(3), [3, 42])[0]["seed"] == [3, 42]
    request = REQUEST | {"engine": "jax", "dtype": "bfloat16", "shape": [16]}
    assert source.find(source.tensor(**request), 42) == [request]


def test_it_warns_of_chance(source):
    with pytest.warns(seedbed.SeedbedWarning, match="too few to rule out chance"):
        assert source.find("0.34, 0.13", 42)
