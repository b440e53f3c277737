"""Slices in NumPy's spelling."""

import numpy as np
import pytest
import reference

REQUEST = {"op": "normal", "shape": [5, 7, 300], "seed": 2}


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("3", np.s_[3]),
        ("-2:", np.s_[-2:]),
        ("0:4,:,8:16", np.s_[0:4, :, 8:16]),
        (" [ :-1 , -7, 299 ] ", np.s_[:-1, -7, 299]),
        ("1,2,3", np.s_[1, 2, 3]),
        ("...,1:200", np.s_[..., 1:200]),
        ("1,...,0", np.s_[1, ..., 0]),
        ("::,2:2,", np.s_[:, 2:2]),
        ("5:", np.s_[5:]),
    ],
)
def test_a_slice_is_that_part_of_the_whole(server, text, index):
    assert np.array_equal(server.tensor(**REQUEST, slice=text), server.tensor(**REQUEST)[index])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("5", "5 is out of range for axis 0"),
        ("-6", "-6 is out of range"),
        (":,0:8", "8 is out of range for axis 1"),
        ("-9:", "-9 is out of range"),
        (":-9", "-9 is out of range"),
        ("3:1", "after it stops"),
        ("0,0,0,0", "4 axes"),
        ("0:4:2", "without a step"),
        ("1.5", "character 2"),
        ("0,,1", "character 3"),
        ("...,...", "character 5"),
        ("[0", "cannot read"),
        ("9" * 30, "cannot read"),
        (",".join("0" * 33), "32"),
    ],
)
def test_bad_slices(server, text, words):
    problem = server.refusal(**REQUEST, slice=text)
    assert problem["field"] == "slice"
    assert words in problem["detail"]


@pytest.mark.parametrize("width", [1, 2, 3, 5, 64, 127, 128, 129])
def test_a_column_shard_of_the_largest_tensor(isa_server, width):
    request = {"op": "normal", "dtype": "bfloat16", "shape": [2**10, 2**50]}
    start = 2**49 + 3
    shard = isa_server.tensor(**request, slice=f":,{start}:{start + width}")
    indices = np.arange(2**10)[:, None] * 2**50 + start + np.arange(width)
    assert shard.tobytes() == reference.elements(request, indices.ravel()).tobytes()
