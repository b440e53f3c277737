"""`seedbed check`: a file against a request."""

import json
import os
import pathlib
import signal
import subprocess

import numpy as np
import pytest
from harness import BINARY, numpy_dtype
from outside import examples, shell
from safetensors import SafetensorError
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
        1,
        '"more": the request has no tensor of this name\n'
        "not compared: 1 tensor that only the file has; --subset allows that\n",
    )
    assert check(dump, BUNDLE, "--subset") == (
        0,
        "same: 36 elements in 3 tensors, bit for bit\n"
        "not compared: 1 tensor that only the file has\n",
    )
    one = {"op": "normal", "shape": [3, 4], "name": "b"}
    assert (check(dump, one)[0], check(dump, one, "--subset")[0]) == (1, 0)
    save_file({"b": tensors["b"], "c": -tensors["c"]}, dump)
    status, report = check(dump, BUNDLE, "--subset")
    assert status == 1
    assert report.startswith('"a": the file has no tensor of this name\n"c": 12 of 12 elements')
    assert report.endswith("2 of 3 tensors differ\n")


def test_a_name_that_picks_the_tensor_is_not_refused(x, dump):
    command = [BINARY, "check", dump, json.dumps(REQUEST | {"name": "x"}), "--subset"]
    save_file({"x": x, "y": -x}, dump)
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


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


@pytest.mark.parametrize(
    "empty", [{"tensors": {}}, {"engine": "torch", "draws": [{"op": "normal", "shape": [2]}]}]
)
def test_nothing_to_compare_is_no_pass(x, dump, empty):
    save_file({"x": x}, dump)
    assert check(dump, empty, "--subset")[0] == 2
    dump.write_bytes(b"")
    assert check(dump, empty)[0] == 2


@pytest.mark.parametrize("name", ["x.npy", "x.SAFETENSORS", "x.pb", "x.indexed"])
def test_raw_bytes_are_not_what_the_name_promises(x, tmp_path, name):
    x.tofile(tmp_path / name)
    status, message = check(tmp_path / name, REQUEST)
    assert status == 2
    assert "is not in the format" in message


ONES = {"op": "ones", "dtype": "uint8", "tensors": {name: {"shape": [2]} for name in "ab"}}


def entry(start, end, **more):
    return {"dtype": "U8", "shape": [2], "data_offsets": [start, end]} | more


def by_hand(file, header, size, lead=""):
    text = (lead + json.dumps(header)).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + b"\1" * size)


@pytest.mark.parametrize(
    ("more", "size", "cause"),
    [
        ({"b": entry(0, 2)}, 2, "overlap"),
        ({"b": entry(1, 3)}, 3, "overlap"),
        ({"b": entry(3, 5)}, 5, "gap"),
        ({}, 5, "trailing bytes"),
        ({"c": entry(4, 5)}, 5, "c is cut short"),
        ({"b": entry(2, 4, shape=["2"])}, 4, "lacks a valid"),
        ({"b": entry(2, 4, data_offsets=[2, 4, 4])}, 4, "lacks a valid"),
        ({"__metadata__": {"k": 1}}, 4, "object of strings"),
    ],
)
def test_what_safetensors_would_not_load(dump, more, size, cause):
    by_hand(dump, {"a": entry(0, 2), "b": entry(2, 4)} | more, size)
    with pytest.raises(SafetensorError):
        load(dump.read_bytes())
    status, message = check(dump, ONES, "--subset")
    assert status == 2
    assert cause in message


def test_odd_headers_that_safetensors_loads(dump):
    header = {"b": entry(2, 4), "__metadata__": {"k\0": "\0"}, "a": entry(0, 2)}
    by_hand(dump, header, 4, lead=" \n")
    assert load(dump.read_bytes()).keys() == {"a", "b"}
    assert check(dump, ONES)[0] == 0
    by_hand(dump, {"a": entry(0, 2), "b\0": entry(2, 4)}, 4)
    assert check(dump, ONES, "--subset")[1].startswith('"b": the file has no tensor')


def test_the_files_text_cannot_steer_a_terminal(dump):
    by_hand(dump, {"a": entry(0, 2, dtype="\x1b[2J\x9b"), "\u202e\x9b": entry(2, 4)}, 4)
    report = check(dump, ONES)[1]
    assert r"dtype \u001B[2J\u009B," in report
    assert r'"\u202E\u009B": the request has no' in report


@pytest.mark.parametrize("saved", ["float8_e5m2", "float8_e4m3fn"])
@pytest.mark.parametrize("asked", ["float8_e5m2", "float8_e4m3fn"])
def test_the_same_bits_in_another_float8(dump, saved, asked):
    write_npy(dump, np.zeros(4, numpy_dtype(saved)))
    assert check(dump, {"op": "zeros", "shape": [4], "dtype": asked})[0] == (saved != asked)


def test_bits_beside_a_4_bit_element(dump):
    request = {"op": "ones", "shape": [3], "dtype": "int4"}
    write_npy(dump, np.uint8([1, 0x71, 1]).view("V1"))
    assert check(dump, request)[1].startswith("byte 1 of the elements is 0x71")
    for last, status in (0x01, 0), (0x11, 1):
        dump.write_bytes(bytes([0x11, last]))
        assert check(dump, request)[0] == status


@pytest.mark.parametrize("name", ["dump", "x.pb"])
@pytest.mark.parametrize(("dtype", "shape"), [("float32", [3, 200]), ("int4", [5]), ("int8", [])])
def test_an_onnx_tensor(server, tmp_path, name, dtype, shape):
    file, request = tmp_path / name, {"op": "bits", "shape": shape, "dtype": dtype}
    body = server.post("/v1/tensor", request | {"format": "onnx"}).body
    file.write_bytes(body)
    assert check(file, request)[0] == 0
    assert "the file has shape" in check(file, request | {"shape": [*shape, 1]})[1]
    assert f"the file has dtype {dtype}" in check(file, request | {"dtype": "uint8"})[1]
    file.write_bytes(body[:-1] + bytes([body[-1] ^ 1]))
    assert check(file, request)[1].startswith("1 of ")
    for damaged in body[:-1], body + b"\0":
        file.write_bytes(damaged)
        assert check(file, request)[0] in (1, 2)


def test_onnx_as_other_writers_lay_it_out(dump):
    request = {"op": "ones", "shape": [1, 2], "dtype": "uint8"}
    packed_dims, uint8, doc_string = b"\x0a\2\1\2", b"\x10\2", b"\x62\2hi"
    dump.write_bytes(b"\x4a\2\1\1" + doc_string + uint8 + packed_dims)
    assert check(dump, request)[0] == 0
    dump.write_bytes(packed_dims + uint8 + b"\x2a\2\1\1")  # int32_data
    assert "not in raw_data" in check(dump, request)[1]


def test_a_structured_npy(dump):
    write_npy(dump, np.zeros(2, [("p", "f4")]))
    assert f'"{dump}": the .npy file is structured' in check(dump, REQUEST)[1]


@pytest.mark.parametrize("loss", [1, 2**26])
def test_a_file_that_shrinks_meanwhile(dump, loss):
    dump.touch()
    os.truncate(dump, 2**26)
    # Every element is -0 against 0, so each is looked at, which leaves time to step in.
    request = "op=choice&values=-0.0&shape=16777216"
    command = [BINARY, "check", dump, request, "--ulp", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while str(dump) not in pathlib.Path(f"/proc/{process.pid}/maps").read_text():
            if process.poll() is not None:
                break
        process.send_signal(signal.SIGSTOP)
        os.truncate(dump, 2**26 - loss)
        process.send_signal(signal.SIGCONT)
        message = process.stderr.read()
    assert (process.returncode, "changed while" in message) == (2, True)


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
