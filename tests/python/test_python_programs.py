"""The parts of seedbed.torch.use, load_ and --seedbed-torch that need no PyTorch."""

import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from harness import BINARY, ROOT
from reference import elements
from seedbed import Generator
from seedbed._arrays import as_array
from seedbed._recorder.places import CannotGiveError
from seedbed._request import tensor_request
from seedbed._shards import open_shards, shard_slice
from seedbed._streams import CardStream, OwnStream, Twister, counted_place, set_counted_place
from seedbed._test_inputs import stream_of


def state_after(seed, words):
    """As a PyTorch CPU generator's get_state(), by NumPy's MT19937."""
    twister = np.random.RandomState(seed)
    twister.bytes(4 * words) if words else None
    _, block, used, *_ = twister.get_state()
    head = struct.pack("<QiiQ", seed, 625 - used, 1, used if words else 0)
    return memoryview(bytearray(head + block.astype("<u8").tobytes() + bytes(40)))


def test_a_draw_leaves_the_state_where_pytorch_would(source):
    def draw(state, count, part=None):
        opened = []
        fields = {"engine": "torch", "op": "uniform", "shape": count, "slice": part}
        place = twister.draw(state, tensor_request("/v1/tensor", fields), opened.append)
        return place["offset"], bytes(opened[0].read(0, 4))

    twister, state, words = Twister(source), state_after(7, 0), 0
    for count, part in ((3, None), (621, None), (1, None), (5000, None), (615 + 624, ":1")):
        expected = source.tensor("uniform", 1, engine="torch", seed=7, offset=words).tobytes()
        assert draw(state, count, part) == (words, expected)
        words += count
        assert state == state_after(7, words)
    assert draw(state_after(7, 100_000), 1)[0] == 100_000


@pytest.mark.parametrize("engine", ["philox", "torch-cuda"])
def test_a_counted_stream_writes_a_generators_draws_in_place(source, engine):
    stream = OwnStream(source, 0) if engine == "philox" else CardStream(source)
    generator, state = Generator(engine, 7, client=source), state_after(7, 0)
    request = tensor_request("/v1/tensor", {"engine": engine, "op": "normal", "shape": 9})
    out = np.zeros(11, np.float32)
    for _ in range(3):
        stream.draw(state, request, lambda result: result.read_into(0, 36, out[1:].ctypes.data))
        assert out.tolist() == [0, *generator.tensor("normal", 9), 0]


def test_a_count_lives_in_the_state_beside_the_cpus_own_stream():
    state = state_after(7, 10)
    assert counted_place(state) == (7, 0)
    set_counted_place(state, 7, 2**32 - 1)
    assert counted_place(memoryview(state.tobytes())) == (7, 2**32 - 1)
    assert state[:5048].tobytes() == state_after(7, 10)[:5048].tobytes()
    with pytest.raises(CannotGiveError, match="seed it again"):
        set_counted_place(state, 7, 2**32)


@pytest.mark.parametrize(
    "request_",
    [
        {"tensors": {"w": {"shape": [5, 3]}, "b": {"shape": 2}}},
        {"engine": "torch", "draws": [{"name": "w", "shape": [5, 3]}, {"name": "b", "shape": 2}]},
    ],
)
def test_shards_add_up_to_the_bundle(source, request_):
    def shard(name, whole, start, rows):
        part = shard_slice(whole, (start, 0), (rows, 3))
        opened = open_shards(source, request, {"w": part})[name]
        data = opened.read(0, 4 * int(np.prod(opened.shape)))
        return as_array((opened.shape, opened.dtype, data))

    request = {"op": "normal", "seed": 1, **request_}
    whole = source.bundle(request)
    shards = [shard("w", (5, 3), start, rows) for start, rows in ((0, 3), (3, 2), (5, 0))]
    assert (np.concatenate(shards) == whole["w"]).all()
    assert (shard("b", (5, 3), 0, 3) == whole["b"]).all()
    assert shard("w", (4, 3), 0, 2).shape != (2, 3)
    with pytest.raises(ValueError, match="takes no slice"):
        open_shards(source, request | {"slice": ":1"}, {"w": "0:"})


def test_a_tests_stream_is_frozen():
    assert stream_of(0, "test_a.py::test_b") == 5306871642432188665


FAILING = """
from seedbed.pytest_plugin import inputs_of

def test_it(request):
    drawn = {"op": "normal", "shape": (2, 3), "seed2": 2**64 - 1, "std": 2}
    inputs_of(request.node).add("it's\\nodd", drawn)
    assert False
"""


@pytest.mark.plain_build
def test_a_failure_prints_a_command_that_works_as_printed(tmp_path):
    (tmp_path / "test_fails.py").write_text(FAILING)
    settings = {
        "PYTHONPATH": str(ROOT / "api/clients/python"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", "-p", "seedbed.pytest_plugin"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
    )
    (line,) = (line for line in done.stdout.splitlines() if line.startswith("seedbed get"))
    subprocess.run(line, shell=True, cwd=tmp_path, env={"PATH": str(BINARY.parent)}, check=True)
    expected = elements(
        {"op": "normal", "dtype": "float32", "seed2": 2**64 - 1, "attrs": {"std": 2}}, range(6)
    )
    assert (tmp_path / "input0.safetensors").read_bytes().endswith(expected.tobytes())
