"""`seedbed.onnx` in ONNX Runtime, on a real model: `make imitate-onnx`."""

import json
import subprocess

import numpy as np
import onnx
import pytest
import seedbed
import seedbed.onnx
from harness import BINARY
from huggingface_hub import hf_hub_download
from outside import examples
from test_onnx import imitation, run

SIZES = {"batch_size": 2, "sequence_length": 16}


@pytest.fixture(params=["model", "model_quantized"])
def minilm(request):
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{request.param}.onnx")


def test_a_folder_of_inputs_binds_by_name(minilm, tmp_path):
    request = seedbed.onnx.inputs(minilm, SIZES)
    highs = {name: entry["attrs"].get("high") for name, entry in request["tensors"].items()}
    assert highs == {"input_ids": 30522, "attention_mask": None, "token_type_ids": 2}
    command = [BINARY, "get", json.dumps(request), "-o", f"{tmp_path}/", "--format", "onnx"]
    subprocess.run(command, check=True)
    files = [onnx.load_tensor(tmp_path / f"input_{number}.pb") for number in range(3)]
    assert [file.name for file in files] == list(highs)
    hidden = run(minilm, {file.name: onnx.numpy_helper.to_array(file) for file in files})
    assert hidden.shape == (2, 16, 384)
    assert np.array_equal(hidden, run(minilm, seedbed.bundle(request)))
    assert 0.1 < hidden.std() < 10


def test_an_imitation_runs_and_heeds_its_input(minilm, tmp_path):
    path, request = imitation(minilm, tmp_path)
    feeds = seedbed.bundle(seedbed.onnx.inputs(path, SIZES))
    first, second = run(path, feeds)
    moved = (first - second).std() / first.std()
    print(
        f"\nskeleton {path.stat().st_size} B, request {len(json.dumps(request))} B, real std "
        f"{run(minilm, feeds).std():.2f}, std {first.std():.2f}, movement {moved:.0%}"
    )
    assert 0.5 < first.std() < 2
    assert moved > 0.1
    assert path.stat().st_size < 500_000
    stored = onnx.load(path, load_external_data=False).graph.initializer
    left = [t.name for t in stored if not t.external_data and t.data_type != t.INT64]
    assert not [t.name for t in stored if t.name in left and np.prod(t.dims) > 1]


def test_the_manual_s_example(minilm, tmp_path, monkeypatch):
    (text,) = examples("imitate.md", "ONNX", "python")
    monkeypatch.chdir(tmp_path)
    made = {}
    exec(text.replace("real/model.onnx", minilm), made)
    assert run("fake.onnx", made["feeds"]).shape == (2, 16, 384)
