"""Every request of docs/recipes.md, used as the page says."""

import hashlib
import json
import os
import re
import subprocess

import numpy as np
import pytest
import safetensors
from harness import BINARY, ROOT, numpy_dtype

pytestmark = pytest.mark.plain_build
PAGE = ROOT / "docs" / "recipes.md"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipes")
    script = "\n".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.S))
    variables = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", script], cwd=path, env=variables, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return path


@pytest.fixture
def load(folder):
    return lambda name: np.load(folder / f"{name}.npy")


def entries(path):
    return dict(safetensors.deserialize(path.read_bytes()))


def test_special_values_catch_a_relu_that_drops_nan(server, load):
    def passes(x):
        return np.array_equal(np.where(x > 0, x, 0), np.maximum(x, 0), equal_nan=True)

    assert passes(server.tensor(op="normal", shape=[64, 64], dtype="float16"))
    assert not passes(load("special"))
    assert np.array_equal(load("every").view("u2"), np.arange(2**16))
    assert len(np.unique(load("anywhere").view("u4") >> 23 & 0xFF)) == 255


def test_masks(load):
    assert np.array_equal(load("causal"), np.triu(np.full((128, 128), -np.inf), 1))
    assert np.array_equal(load("padding"), np.arange(128) < load("lengths")[:, None])


def test_no_token_gets_an_expert_twice(load):
    experts = load("experts")
    assert np.diff(np.sort(experts)).min() > 0
    assert np.array_equal(np.unique(experts), np.arange(256))


def test_packed_sequences(load):
    offsets = load("cu_seqlens")
    assert (offsets[0], offsets[-1]) == (0, 1024)
    assert 1 <= np.diff(offsets).min() < np.diff(offsets).max() <= 256


def test_cholesky_accepts_the_matrix(load):
    lower = np.linalg.cholesky(load("spd"))
    assert np.allclose(lower @ lower.T, load("spd"), atol=1e-3)


def test_pruned_weights(load):
    assert ((load("pruned").reshape(-1, 4) == 0).sum(axis=1) == 2).all()


def test_the_gemm_has_its_hash_in_any_order_of_summing(folder):
    tensors = entries(folder / "gemm.safetensors")

    def dequantised(name):
        packed = np.frombuffer(tensors[name]["data"], "u1")
        codes = np.stack([packed & 15, packed >> 4], axis=-1).view(numpy_dtype("float4_e2m1fn"))
        scales = np.frombuffer(tensors[f"{name}_scale"]["data"], numpy_dtype("float8_e8m0fnu"))
        return (codes.astype("f4").reshape(-1, 32) * scales.astype("f4")[:, None]).reshape(-1, 4096)

    a, b = dequantised("a"), dequantised("b")
    (promised,) = re.findall(r"^    (\w{64})$", PAGE.read_text(), re.M)
    for product in (a @ b.T, a[:, ::-1] @ b.T[::-1], (a.astype("f8") @ b.T).astype("f4")):
        assert hashlib.sha256(product.tobytes()).hexdigest() == promised


def test_scales_come_in_tiles(server):
    rows, columns = np.indices((256, 8))
    tile = rows // 128 * 2 + columns // 4
    places = tile * 512 + rows % 32 * 16 + rows % 128 // 32 * 4 + columns % 4
    (axes,) = re.findall(r'"transpose":(\[.*?\])', PAGE.read_text())
    tiled = server.tensor(op="iota", shape=[2, 4, 32, 2, 4], transpose=json.loads(axes)).ravel()
    assert np.array_equal(tiled[places].ravel(), np.arange(256 * 8))


def test_the_shards_are_the_values_of_the_reference(folder, load):
    shards = [entries(folder / f"shard{rank}.safetensors")["w"]["data"] for rank in range(4)]
    columns = [np.frombuffer(data, numpy_dtype("bfloat16")).reshape(1024, -1) for data in shards]
    assert np.array_equal(np.hstack(columns).astype(float), load("reference"))
