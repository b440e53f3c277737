"""`seedbed get -o DIR/`: a sharded checkpoint, or a file per tensor."""

import json
import resource
import subprocess

import numpy as np
import pytest
import safetensors
from harness import BINARY
from safetensors.numpy import load, load_file

SHAPES = {"a.weight": [100, 10], "b": [500], "c": [3000], "d": [], "e": [0, 4], "f": [400]}
MODEL = {
    "op": "normal",
    "seed": 7,
    "tensors": {"__metadata__": {"format": "np"}} | {k: {"shape": v} for k, v in SHAPES.items()},
}
PROGRAM = {
    "engine": "torch",
    "draws": [{"name": name, "op": "normal", "shape": shape} for name, shape in SHAPES.items()],
}


def get(request, folder, *flags, status=0, **options):
    command = [BINARY, "get", json.dumps(request), "-o", f"{folder}/", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    return done.stderr


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_small_checkpoint_is_the_bundle(server, tmp_path):
    assert get(MODEL, tmp_path / "new/folder") == ""
    bundle = server.post("/v1/bundle", MODEL).body
    assert contents(tmp_path / "new/folder") == {"model.safetensors": bundle}


@pytest.mark.parametrize("model", [MODEL, PROGRAM])
def test_shards_and_their_index(server, tmp_path, model):
    get(model, tmp_path, "--shard-bytes", "6KB")
    whole = load(server.post("/v1/bundle", model).body)
    index = json.loads((tmp_path / "model.safetensors.index.json").read_text())
    assert index["metadata"] == {"total_size": sum(x.nbytes for x in whole.values())}
    shards = {file.name: load_file(file) for file in tmp_path.glob("*.safetensors")}
    assert sorted(shards) == [f"model-0000{i}-of-00003.safetensors" for i in (1, 2, 3)]
    assert index["weight_map"] == {name: file for file in shards for name in shards[file]}
    assert index["weight_map"].keys() == whole.keys()
    for file, tensors in shards.items():
        assert all(np.array_equal(x, whole[name]) for name, x in tensors.items())
        assert len(tensors) == 1 or sum(x.nbytes for x in tensors.values()) <= 6000
        with safetensors.safe_open(tmp_path / file, "numpy") as opened:
            assert opened.metadata() == {"format": "np" if model is MODEL else "pt"}


def test_a_new_checkpoint_replaces_all_of_the_old(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    for limit, files in ("1GB", 1), ("6000", 4), ("18000", 3), ("1GB", 1):
        get(MODEL, tmp_path, "--shard-bytes", limit)
        assert len(contents(tmp_path)) == files + 1
    assert contents(tmp_path).keys() == {"config.json", "model.safetensors"}


@pytest.mark.parametrize(
    ("form", "extension"), [("npy", ".npy"), ("raw", ""), ("onnx", ".pb"), ("indexed", ".indexed")]
)
def test_a_file_per_tensor(server, tmp_path, form, extension):
    get(MODEL, tmp_path, "--format", form)
    single = {"op": "normal", "seed": 7, "format": form}
    assert contents(tmp_path) == {
        name + extension: server.post("/v1/tensor", single | {"name": name, "shape": shape}).body
        for name, shape in SHAPES.items()
    }


def test_a_single_tensor(server, tmp_path):
    request = {"op": "uniform", "shape": [5], "name": "x", "format": "npy"}
    get(request, tmp_path)
    assert contents(tmp_path) == {"x.npy": server.post("/v1/tensor", request).body}


def test_no_name_leaves_the_folder(tmp_path):
    folder, outside = tmp_path / "out", tmp_path / "outside"
    folder.mkdir()
    outside.write_text("kept")
    (folder / "link").symlink_to(outside)
    names = {"../outside": "%2E.%2Foutside", "..": "%2E.", ".": "%2E", "a/b": "a%2Fb"}
    names |= {"a%2Fb": "a%252Fb", "a\\b\n": "a%5Cb%0A", "gewöhnlich x:0": "gewöhnlich x:0"}
    names |= {"link": "link", str(outside): str(outside).replace("/", "%2F")}
    get({"op": "bits", "tensors": {name: {"shape": [1]} for name in names}}, folder, "--format=raw")
    assert sorted(contents(folder)) == sorted(names.values())
    assert sorted(tmp_path.iterdir()) == [folder, outside]
    assert outside.read_text() == "kept"


@pytest.mark.parametrize(
    ("fields", "flags", "cause"),
    [
        ({"dtype": "bfloat16"}, ["--format", "npy"], "safetensors"),
        ({}, ["--format", "json"], "json"),
        ({}, ["--format", "npy", "--shard-bytes", "9"], "--shard-bytes is for safetensors"),
        ({"tensors": {"n" * 252: {"shape": [1]}}}, ["--format", "npy"], "too long"),
    ],
)
def test_a_refusal_makes_no_folder(tmp_path, fields, flags, cause):
    assert cause in get(MODEL | fields, tmp_path / "out", *flags, status=2)
    assert contents(tmp_path) == {}


def test_a_failure_leaves_the_old_shards(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    get(MODEL, tmp_path, "--shard-bytes", "6000")
    before = contents(tmp_path)
    flags = ["--shard-bytes", "6000"]
    message = get(MODEL | {"seed": 8}, tmp_path, *flags, status=1, preexec_fn=limit_file_size)
    assert "model-00002-of-00003.safetensors: File too large" in message
    assert contents(tmp_path) == before
