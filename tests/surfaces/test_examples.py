"""The examples of docs/clients.md. Those of the library and of pytest need an installation, and
run in test_install.py and test_python_client.py."""

import json
import os
import sys

import numpy as np
import pytest
from harness import BINARY, ROOT
from outside import examples, shell
from safetensors.numpy import load_file

pytestmark = pytest.mark.plain_build


@pytest.fixture
def example(server):
    def aimed_at_the_server(heading, language):
        (text,) = examples("clients.md", heading, language)
        return text.replace("http://localhost:8080", server.url)

    return aimed_at_the_server


@pytest.fixture
def x(server):
    return server.tensor(op="normal", shape=[2, 3], seed=42, attrs={"std": 0.02})


def assert_holds_the_bundle(server, folder):
    expected = server.tensor(op="normal", shape=[64, 64], name="w")
    assert np.array_equal(load_file(folder / "model.safetensors")["w"], expected)


def test_command_line(example, server, x, tmp_path):
    path = f"{BINARY.parent}:{os.environ['PATH']}"
    printed = json.loads(shell(example("Command line", "sh"), tmp_path, PATH=path))
    assert printed["data"] == server.tensor(op="randint", shape=4, attrs={"high": 10}).tolist()
    assert np.array_equal(np.load(tmp_path / "x.npy"), x)
    assert_holds_the_bundle(server, tmp_path)


def test_python(example, server, x, tmp_path):
    (tmp_path / "main.py").write_text(example("Python", "python") + "np.save('x.npy', x)")
    printed = shell(f"{sys.executable} main.py", tmp_path, PYTHONPATH=ROOT / "api/clients/python")
    mean, refusal = printed.splitlines()
    assert float(mean) == pytest.approx(0.5, abs=0.002)
    assert refusal.startswith("422 attrs.std ")
    assert np.array_equal(np.load(tmp_path / "x.npy"), x)
    assert_holds_the_bundle(server, tmp_path)


def test_curl(example, server, x, tmp_path):
    bits = server.tensor(op="bits", shape=10**6).tobytes()
    (tmp_path / "bits.bin").write_bytes(b"begun")
    shell(example("curl", "sh"), tmp_path)
    assert np.array_equal(np.load(tmp_path / "x.npy"), x)
    assert (tmp_path / "bits.bin").read_bytes() == b"begun" + bits[5:]


def test_javascript(example, x, tmp_path):
    (tmp_path / "main.mjs").write_text(example("JavaScript", "js"))
    printed = json.loads(shell("node main.mjs", tmp_path))
    assert printed == {"shape": [2, 3], "data": x.ravel().tolist()}


def test_libcurl(example, x, tmp_path):
    (tmp_path / "fetch.c").write_text(example("C with libcurl", "c"))
    printed = shell(example("C with libcurl", "sh"), tmp_path)
    assert np.array_equal(np.array(printed.split(), np.float32), x.ravel())
