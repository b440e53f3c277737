"""`seedbed check`: a file against a request."""

import json
import os
import subprocess

import numpy as np
import pytest
from harness import BINARY, numpy_dtype
from outside import examples, shell
from safetensors.numpy import load, save_file

REQUEST = {"engine": "torch", "op": "normal", "shape": [5, 7, 9], "seed": 42}
BUNDLE = {"op": "normal", "tensors": {name: {"shape": [3, 4]} for name in "abc"}}


def check(file, request, *flags, **options):
    command = [BINARY, "check", file, json.dumps(request), *flags]
    done = subprocess.run(command, capture_output=True, timeout=60, **options)
    return done.returncode, (done.stderr if done.returncode == 2 else done.stdout).decode()


def write_npy(file, x):
    with open(file, "wb") as opened:
        np.save(opened, x)


WRITERS = {
    "raw": lambda file, x: x.tofile(file),
    "npy": write_npy,
    "big-endian Fortran npy": lambda file, x: write_npy(file, np.asfortranarray(x, ">f4")),
    "safetensors": lambda file, x: save_file({"any name": x}, file),
}


def stepped(x, steps):
    return (x.view(f"i{x.itemsize}") + steps).view(x.dtype)


@pytest.fixture
def x(server):
    return server.tensor(**REQUEST).copy()


@pytest.fixture
def dump(tmp_path):
    return tmp_path / "dump"


@pytest.mark.parametrize("kind", WRITERS)
def test_names_the_count_the_first_and_the_worst(x, dump, kind):
    WRITERS[kind](dump, x)
    assert check(dump, REQUEST) == (0, "same: 315 elements in 1 tensor, bit for bit\n")
    wrong = x.copy()
    wrong[1, 2, 3], wrong[4, 0, 8] = stepped(x[1, 2, 3], 1), stepped(x[4, 0, 8], -900)
    WRITERS[kind](dump, wrong)
    status, report = check(dump, REQUEST)
    counted, first, worst = report.splitlines()
    assert (status, counted) == (1, "2 of 315 elements differ")
    assert first.startswith(f"  first at [1,2,3], element 84: the file has {wrong[1, 2, 3]!s} (0x")
    assert f"the request gives {x[1, 2, 3]!s} (0x" in first
    error = abs(float(wrong[4, 0, 8]) - float(x[4, 0, 8]))
    assert worst == f"  worst error: {error:.9g} at [4,0,8]; 900 ulp at [4,0,8]"
    assert check(dump, REQUEST, "--ulp", "899")[1].startswith(
        "1 of 315 elements differ\n  first at [4,"
    )
    assert check(dump, REQUEST, "--ulp", "900") == (
        0,
        "same: 315 elements in 1 tensor, at most 900 ulp apart\n",
    )


@pytest.mark.parametrize("dtype", ["float64", "float16", "bfloat16", "float8_e5m2", "complex64"])
def test_an_ulp_is_a_step_of_the_dtype(server, dump, dtype):
    request = {"op": "uniform", "shape": [300], "dtype": dtype, "attrs": {"low": 1, "high": 2}}
    body = bytearray(server.post("/v1/tensor", request).body)
    size = numpy_dtype(dtype).itemsize
    body[299 * size + (4 if dtype == "complex64" else 0)] ^= 2
    write_npy(dump, np.frombuffer(body, numpy_dtype(dtype)))
    assert "first at [299]:" in check(dump, request, "--ulp", "1")[1]
    assert check(dump, request, "--ulp", "2")[0] == 0


@pytest.mark.parametrize(
    ("ours", "theirs", "least_ulp"),
    [
        (0.0, -0.0, 0),
        ("nan", -np.nan, 0),
        ("min_subnormal", -1e-45, 2),
        ("max", np.inf, None),
        ("nan", 1.0, None),
        (1.0, np.nan, None),
    ],
)
def test_special_values(dump, ours, theirs, least_ulp):
    request = {"op": "constant", "shape": [], "attrs": {"value": ours}}
    np.float32(theirs).tofile(dump)
    assert check(dump, request)[0] == 1
    assert check(dump, request, "--ulp", str(2**40 if least_ulp is None else least_ulp))[0] == (
        least_ulp is None
    )


def test_integers_must_be_equal(dump):
    request = {"op": "constant", "shape": [2], "dtype": "int64", "attrs": {"value": 2**62}}
    np.array([2**62, 2**62 + 1]).tofile(dump)
    status, report = check(dump, request, "--ulp", "5")
    assert status == 1
    assert f"[1]: the file has {2**62 + 1}, and the request gives {2**62}" in report
    assert "worst error: 1 at [1]" in report


@pytest.mark.parametrize("dtype", ["float4_e2m1fn", "int4"])
def test_packed_types(server, dump, dtype):
    request = {"op": "bits", "shape": [3, 600], "dtype": dtype}
    for form in "safetensors", "indexed", "raw":
        body = bytearray(server.post("/v1/tensor", request | {"format": form}).body)
        dump.write_bytes(body)
        assert check(dump, request)[0] == 0
        dump.write_bytes(body[:-1] + bytes([body[-1] ^ 0x10]))
        assert check(dump, request)[1].startswith("1 of 1800 elements differ\n  first at [2,599]")
    codes = np.frombuffer(body, np.uint8)
    write_npy(dump, np.stack([codes & 15, codes >> 4], -1).reshape(3, 600).view("V1"))
    assert check(dump, request)[0] == 0


def test_a_bundle_by_names(server, dump):
    tensors = load(server.post("/v1/bundle", BUNDLE).body)
    save_file(tensors | {"more": np.zeros(1)}, dump)
    assert check(dump, BUNDLE) == (
        0,
        "same: 36 elements in 3 tensors, bit for bit\n"
        "not compared: 1 tensor that only the file has\n",
    )
    assert check(dump, {"op": "normal", "shape": [3, 4], "name": "b"})[0] == 0
    save_file({"b": tensors["b"], "c": -tensors["c"]}, dump)
    status, report = check(dump, BUNDLE)
    assert status == 1
    assert report.startswith('"a": the file has no tensor of this name\n"c": 12 of 12 elements')
    assert report.endswith("2 of 3 tensors differ\n")


def test_a_name_that_picks_the_tensor_gets_no_warning(x, dump):
    command = [BINARY, "check", dump, json.dumps(REQUEST | {"name": "x"})]
    save_file({"x": x, "y": -x}, dump)
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    x.tofile(dump)
    assert b"warning: name" in subprocess.run(command, capture_output=True, check=True).stderr


def test_a_long_tensor_from_a_pipe(server):
    request = REQUEST | {"shape": [1_500_000], "format": "json"}
    x = server.tensor(**request | {"format": "raw"}).copy()
    x[1_400_000] = 9
    assert "first at [1400000]: the file has 9" in check("-", request, input=x.tobytes())[1]


def test_raw_elements_that_spell_a_header(dump):
    request = {"op": "iota", "shape": [2], "dtype": "int64", "attrs": {"values": [2, 0x7D7B]}}
    np.array([2, 0x7D7B]).tofile(dump)
    assert check(dump, request)[0] == 0


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("raw", lambda x: x[:4], "1008 bytes of elements, and float32 [5,7,9] takes 1260"),
        ("raw", lambda x: x[:0], "0 bytes"),
        ("npy", lambda x: x.ravel(), "shape [315], and the request gives [5,7,9]"),
        ("npy", lambda x: x.astype(float), "dtype float64, and the request gives float32"),
        ("safetensors", lambda x: x.view(np.int32), "dtype int32"),
        ("safetensors", lambda x: x.reshape(7, 5, 9), "shape [7,5,9]"),
    ],
)
def test_another_shape_or_dtype_disagrees(x, dump, kind, change, cause):
    WRITERS[kind](dump, change(x))
    status, report = check(dump, REQUEST)
    assert status == 1
    assert cause in report


@pytest.mark.parametrize("kind", ["npy", "safetensors"])
def test_a_file_cut_short_never_agrees(x, dump, kind):
    WRITERS[kind](dump, x)
    whole = dump.read_bytes()
    for length in 7, 9, 40, 200, len(whole) - 1:
        dump.write_bytes(whole[:length])
        status, report = check(dump, REQUEST)
        assert status in (1, 2)
        assert "cut short" in report or "bytes of elements" in report


def test_what_cannot_be_compared(x, tmp_path):
    np.savez(tmp_path / "x.npz", x)
    x.tofile(tmp_path / "x")
    x.tofile(tmp_path / "x.csv", ",")
    header = b'{"a":{"dtype":"F32","shape":[1],"data_offsets":[4,-4]}}'
    (tmp_path / "bad").write_bytes(len(header).to_bytes(8, "little") + header)
    for words, cause in [
        (["absent", REQUEST], "No such file"),
        ([".", REQUEST], "Is a directory"),
        (["x.npz", REQUEST], "zip archive"),
        (["x.csv", REQUEST], "is text"),
        (["bad", REQUEST], "data_offsets"),
        (["x", BUNDLE], "must be a safetensors file"),
        (["x", {"op": "nromal"}], "did you mean"),
        (["x", REQUEST, "--ulp", "-1"], "--ulp takes"),
        (["op=normal&shape=2", REQUEST], "usage: seedbed check FILE REQUEST"),
    ]:
        status, message = check(*words, cwd=tmp_path)
        assert status == 2
        assert cause in message


@pytest.mark.plain_build
def test_the_manuals_examples(server, tmp_path):
    def run(heading):
        (script,) = examples("commands.md", heading, "sh")
        return shell(script, tmp_path, PATH=f"{BINARY.parent}:{os.environ['PATH']}")

    assert len(json.loads(run("get"))["data"]) == 4
    assert np.load(tmp_path / "mask.npy").shape == (2, 3)
    run("A folder")
    assert len(list((tmp_path / "model").iterdir())) == 3
    assert sorted(file.name for file in (tmp_path / "inputs").iterdir()) == ["a.pb", "b.pb"]
    assert run("check") == "same: 8192 elements in 2 tensors, bit for bit\n"
