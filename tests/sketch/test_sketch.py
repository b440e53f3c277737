"""Sketches against docs/sketches.md, from Python, the command and pytest."""

import base64
import hashlib
import json
import math
import os
import re
import struct
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
import reference
import seedbed
from harness import BINARY, ROOT
from python_sources import CLIENT, NATIVE, in_process
from safetensors.numpy import save_file

in_python = pytest.mark.plain_build
X = reference.tensor({"op": "normal", "dtype": "float32", "shape": [37, 61], "attrs": {}})


@pytest.fixture
def library(monkeypatch):
    monkeypatch.setattr("seedbed._sketch.in_process", in_process)


def by_the_page(array):
    shape = json.dumps(array.shape, separators=(",", ":"))
    if array.dtype.kind in "iub":
        data = b"".join(int(n).to_bytes(9, "little", signed=True) for n in array.flat)
        return f"sketch1:integer:{shape}:{hashlib.sha256(data).hexdigest()[:16]}"
    is_complex = array.dtype.kind == "c"
    values = np.ravel(np.stack([array.real, array.imag], -1) if is_complex else array).astype(float)
    marks = [4 * i + (v > 0) + 2 * (v < 0) for i, v in enumerate(values) if not math.isfinite(v)]
    digest = hashlib.sha256(np.array(marks, "<u8").tobytes()).hexdigest()[:16]
    exponent = math.frexp(max(abs(values[np.isfinite(values)]), default=0))[1]
    exponent = min(max(exponent, -1000), 1000)
    drawn = {"op": "bits", "dtype": "uint16", "shape": [len(values)], "seed": 0x736B65746368}
    figures = [0.0] * 33
    for value, word in zip(values.tolist(), reference.tensor(drawn).tolist(), strict=True):
        if math.isfinite(value):
            value *= 2.0**-exponent
            for group in range(4):
                nibble = word >> 4 * group & 15
                figures[8 * group + nibble % 8] += value if nibble < 8 else -value
            figures[32] += value * value
    text = base64.urlsafe_b64encode(struct.pack("<33d", *figures)).decode()
    return f"sketch1:{'complex' if is_complex else 'float'}:{shape}:{digest}:{exponent}:{text}"


def run(*arguments):
    return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)


ARRAYS = {
    "float32": X,
    "fortran": np.asfortranarray(X),
    "big-endian": X.astype(">f8"),
    "special": np.array([1, np.nan, np.inf, -np.inf, -0.0, 2], np.float16),
    "huge": np.array([1.7e308, -1.7e308, 1e300]),
    "tiny": np.array([5e-324, -1e-320]),
    "complex": np.asfortranarray(X[:, :30] + 1j * X[:, 30:60]),
    "integers": np.array([[-(2**63), 2**63 - 1], [0, -1]]),
    "unsigned": np.array([2**64 - 1], np.uint64),
    "bool": X > 0,
    "scalar": np.array(3.0),
    "empty": np.zeros((2, 0)),
    "longest": np.full([10] * 2 + [1] * 30, -1e-305),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_the_command_follows_the_page(tmp_path, name):
    np.save(tmp_path / "x.npy", ARRAYS[name])
    text = run("sketch", tmp_path / "x.npy").stdout.strip()
    assert text == by_the_page(ARRAYS[name])
    assert len(text) <= 512
    assert (
        run("check", tmp_path / "x.npy", "--sketch", f'"{text}"\r\n', "--rtol", 0).returncode == 0
    )


@in_python
def test_python_follows_the_page(library):
    narrow = [X.astype(ml_dtypes.bfloat16), X.astype(ml_dtypes.float4_e2m1fn), X[::2, ::-3]]
    for array in [*ARRAYS.values(), *narrow]:
        assert seedbed.sketch(array) == by_the_page(array)
    assert seedbed.sketch(np.array([-8, 7], ml_dtypes.int4)) == by_the_page(np.array([-8, 7]))


def test_version_1_is_frozen():
    assert hashlib.sha256(by_the_page(X).encode()).hexdigest()[:16] == "8d651d82d4b1e4ff"


def changed(array, place, value):
    copy = array.copy()
    copy[place] = value
    return copy


@in_python
@pytest.mark.parametrize(
    "wrong",
    [
        X.astype(ml_dtypes.bfloat16),
        changed(X, [0, 1], X[[1, 0]]),
        changed(X, (5, 5), 0),
        X.astype(float) * (1 + 1e-12),
        X.astype(float) * 1e200,
        X * 0,
    ],
)
@pytest.mark.parametrize("scale", [1, 1e-300, 1e100])
def test_the_estimate_is_near_the_error(library, wrong, scale):
    gap = wrong.astype(float) - X
    true = np.linalg.norm(gap / abs(gap).max()) * abs(gap).max() / np.linalg.norm(X)
    estimate = seedbed.sketch_error(
        wrong.astype(float) * scale, seedbed.sketch(X.astype(float) * scale)
    )
    assert true / 2 < estimate < true * 2


@in_python
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (X, X.reshape(61, 37)),
        (X, changed(X, (0, 0), np.nan)),
        (np.array([np.inf, 1]), np.array([-np.inf, 1])),
        (np.array([np.nan, 0]), np.array([0, np.nan])),
        (np.array([2**60, 1]), np.array([2**60 + 1, 1])),
        (np.arange(3), np.arange(3.0)),
        (np.zeros(3), np.array([0, 1e-300, 0])),
    ],
)
def test_what_must_be_exact(library, right, wrong):
    assert seedbed.sketch_error(right, seedbed.sketch(right)) == 0
    assert seedbed.sketch_error(wrong, seedbed.sketch(right)) == math.inf


@in_python
def test_what_is_no_sketch_is_quoted_as_plain_text(library):
    with pytest.raises(seedbed.SeedbedError, match=r'got "\\u001B\[2J.é+\\xC3"'):
        seedbed.sketch_error(X, "\x1b[2J." + "é" * 9)


def test_check_says_how_far_off_a_file_is(tmp_path):
    path, text = tmp_path / "two.safetensors", by_the_page(X)
    save_file({"near": X * np.float32(1.001), "other": X.T.copy()}, path)

    def check(*flags):
        done = run("check", path, *flags)
        return done.returncode, done.stdout + done.stderr

    for status, words, flags in [
        (0, "close", ["--name", "near", "--sketch", text, "--rtol", "3e-3"]),
        (1, "too far", ["--name", "near", "--sketch", text, "--rtol", "3e-4"]),
        (1, "shapes differ", ["--name", "other", "--sketch", text, "--rtol", "9"]),
        (2, "--name", ["--sketch", text, "--rtol", "1"]),
        (2, "needs --rtol", ["--name", "near", "--sketch", text]),
        (2, "needs --rtol", ["--name", "near", "--sketch", text, "--rtol", "0,1"]),
        (2, "--sketch TEXT", ["op=normal&shape=3", "--rtol", "1"]),
        (2, "cut short", ["--name", "near", "--sketch", text[:-1], "--rtol", "1"]),
        (2, "cut short", ["--name", "near", "--sketch", text[:30], "--rtol", "1"]),
        (2, "sketch1:", ["--name", "near", "--sketch", "sketch2" + text[7:], "--rtol", "1"]),
    ]:
        found, said = check(*flags)
        assert (found, words in said) == (status, True), said


MORE_TESTS = """
import os, pytest

@pytest.mark.parametrize("n", range(3))
def test_each(seedbed_draw, seedbed_expect, n):
    q, k = (seedbed_draw(name, "normal", (2, 3), std=2) for name in "qk")
    seedbed_expect("q", q * float(os.environ["SCALE"]))
    seedbed_expect("k", k)
    seedbed_expect("numpy", seedbed_draw("x", "uniform", 3, engine="numpy"))
"""


@in_python
def test_the_fixtures(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/sketches.md").read_text(), re.S)[1]
    (tmp_path / "test_x.py").write_text(example + MORE_TESTS)

    def pytest_says(*flags, scale=1):
        settings = {"PYTHONPATH": f"{CLIENT}:{NATIVE}", "SCALE": str(scale)}
        settings["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        command = [sys.executable, "-m", "pytest", "-q", "-p", "seedbed.pytest_plugin", *flags]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )
        return done.stdout

    assert "4 passed" in pytest_says("--seedbed-update", "-p", "xdist.plugin", "-n", "2")
    stored = json.loads((tmp_path / "test_x.sketches.json").read_text())
    sketches = [text for test in stored.values() for text in test.values()]
    assert len(set(sketches)) == len(sketches) == 10
    assert "4 passed" in pytest_says(f"--rootdir={tmp_path.parent}")
    assert "has no sketch of 'q'" in pytest_says("--seedbed-seed", "1")

    said = pytest_says("test_x.py::test_each[2]", scale=1.001)
    assert "'q' has a relative error of about 0.00" in said
    for line in re.findall(r"^seedbed get.*", said, re.M):
        subprocess.run(line, shell=True, cwd=tmp_path, env={"PATH": str(BINARY.parent)}, check=True)
    for number, name in enumerate("qk"):
        made = run("sketch", tmp_path / f"input{number}.safetensors").stdout.strip()
        assert made == stored["test_each[2]"][name]
