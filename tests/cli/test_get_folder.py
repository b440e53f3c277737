"""`seedbed get -o DIR/`: a sharded checkpoint, or a file per tensor."""

import contextlib
import json
import os
import resource
import signal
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
        get(MODEL, tmp_path, "--shard-bytes", limit, "--replace")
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
    names |= {"a\u202eb\x9b\x1b": "a%E2%80%AEb%C2%9B%1B"}
    names |= {"link": "link", str(outside): str(outside).replace("/", "%2F")}
    get(
        {"op": "bits", "tensors": {name: {"shape": [1]} for name in names}},
        folder,
        "--format=raw",
        "--replace",
    )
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
    flags = ["--shard-bytes", "6000", "--replace"]
    message = get(MODEL | {"seed": 8}, tmp_path, *flags, status=1, preexec_fn=limit_file_size)
    assert "model-00002-of-00003.safetensors: File too large" in message
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("safetensors", "model.safetensors"),
        ("safetensors", "model.safetensors.index.json"),
        ("safetensors", "model-00002-of-00007.safetensors"),
        ("npy", "f.npy"),
        ("raw", "f"),
        ("onnx", "f.pb"),
        ("indexed", "f.indexed"),
    ],
)
def test_a_file_that_is_there_goes_only_with_replace(tmp_path, form, name):
    bystanders = {"config.json": b"{}", "model-00001-of-00002.fp16.safetensors": b"other"}
    for file, content in (bystanders | {name: b"real"}).items():
        (tmp_path / file).write_bytes(content)
    message = get(MODEL, tmp_path, "--format", form, status=2)
    assert name in message
    assert "--replace" in message
    assert contents(tmp_path) == bystanders | {name: b"real"}
    get(MODEL, tmp_path, "--format", form, "--replace")
    assert b"real" not in contents(tmp_path).values()
    assert bystanders.items() < contents(tmp_path).items()


def test_replace_keeps_modes_and_spares_folders(tmp_path):
    (tmp_path / "b").touch(0o600)
    (tmp_path / "c").mkdir()
    assert "Is a directory" in get(MODEL, tmp_path, "--format=raw", "--replace", status=1)
    (tmp_path / "c").rmdir()
    assert contents(tmp_path) == {"b": b""}
    get(MODEL, tmp_path, "--format=raw", "--replace")
    assert ((tmp_path / "b").stat().st_mode & 0o777, (tmp_path / "b").stat().st_size) == (
        0o600,
        2000,
    )


@pytest.mark.parametrize("output", [["./", "--replace"], ["model-00001-of-00002.safetensors"]])
def test_a_read_only_file_is_spared(tmp_path, output):
    (tmp_path / "model-00001-of-00002.safetensors").touch(0o444)
    # Root may write any file, until it gives up that right.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_a_user, BINARY, "get", json.dumps(MODEL), "-o", *output]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "Permission denied" in done.stderr) == (1, True), done.stderr
    assert contents(tmp_path) == {"model-00001-of-00002.safetensors": b""}


def test_replace_spares_an_input(tmp_path):
    np.save(tmp_path / "p.npy", np.full(4, 0.5))
    before = contents(tmp_path)
    request = {"op": "bernoulli", "x": "@p.npy", "name": "p", "format": "npy"}
    assert "x was read from" in get(request, ".", "--replace", status=2, cwd=tmp_path)
    assert contents(tmp_path) == before


def start_many(folder, value, *flags):
    tensors = {f"t{i}": {} for i in range(1500)}
    request = {"op": "constant", "dtype": "uint8", "shape": [1], "attrs": {"value": value}}
    return subprocess.Popen(
        [BINARY, "get", json.dumps(request | {"tensors": tensors}), "--format=raw", "-o./", *flags],
        cwd=folder,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_ctrl_c_among_the_renames_leaves_one_whole_set(tmp_path):
    assert start_many(tmp_path, 1).wait() == 0
    watched = tmp_path / "t1499"
    old = watched.stat().st_ino
    with start_many(tmp_path, 2, "--replace") as process:
        with contextlib.suppress(FileNotFoundError):
            while process.poll() is None and watched.stat().st_ino == old:
                pass
        process.send_signal(signal.SIGINT)
    assert contents(tmp_path) == {f"t{i}": b"\2" for i in range(1500)}


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with start_many(tmp_path, 1) as process:
        while process.poll() is None and not any(tmp_path.iterdir()):
            pass
        process.send_signal(signal.SIGSTOP)
        in_time = not (tmp_path / "t1499").exists()
        (tmp_path / "t0").write_bytes(b"real")
        process.send_signal(signal.SIGCONT)
    if not in_time:
        pytest.skip("the command was done before it could be stopped")
    assert (process.returncode, contents(tmp_path)) == (1, {"t0": b"real"})
