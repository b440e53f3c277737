"""The examples of docs/python.md and docs/clients.md. Those that need an installation or a
framework run in the tests that have one."""

import json
import sys

import numpy as np
import pytest
from outside import examples, shell
from python_sources import CLIENT, NATIVE
from safetensors.numpy import load_file

pytestmark = pytest.mark.plain_build

MANUALS_URL = "http://localhost:8080"


@pytest.fixture
def example(server):
    def aimed_at_the_server(heading, language):
        (text,) = examples("clients.md", heading, language)
        return text.replace(MANUALS_URL, server.url)

    return aimed_at_the_server


@pytest.fixture
def x(server):
    return server.tensor(op="normal", shape=[2, 3], seed=42, attrs={"std": 0.02})


@pytest.mark.parametrize("path", [CLIENT, f"{CLIENT}:{NATIVE}"], ids=["http", "in process"])
def test_python(server, x, path, tmp_path):
    def run(heading, ending):
        (text,) = examples("python.md", heading, "python")
        (tmp_path / "main.py").write_text(text.replace(MANUALS_URL, server.url) + ending)
        return shell(f"{sys.executable} main.py", tmp_path, PYTHONPATH=path, SEEDBED_URL=server.url)

    mean, refusal = run("Tensors", "np.save('x.npy', x)").splitlines()
    assert float(mean) == pytest.approx(0.5, abs=0.002)
    assert refusal.startswith("422 attrs.std ")
    assert np.array_equal(np.load(tmp_path / "x.npy"), x)
    expected = server.tensor(op="normal", shape=[64, 64], name="w")
    assert np.array_equal(load_file(tmp_path / "model.safetensors")["w"], expected)
    assert run("A server", "print(x.tolist())") == f"{x.tolist()}\n"
    after = [{"op": "normal", "shape": 6}]
    expected = server.tensor(op="uniform", shape=3, engine="torch", seed=42, after=after)
    assert run("Successive draws", "print(b.tolist())") == f"{expected.tolist()}\n"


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
