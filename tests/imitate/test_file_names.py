"""A bundle's `files`, and how `imitate` takes them from a model."""

import json
import subprocess

import numpy as np
import pytest
from harness import BINARY
from python_sources import in_process
from safetensors.numpy import load, load_file, save_file

UNET = "diffusion_pytorch_model"
STATE = {f"layer.{n}.weight": np.zeros((size, 4), "f4") for n, size in enumerate([900, 1, 2, 3])}
SMALL = {"op": "normal", "shape": [2], "tensors": {"a": {}, "b": {}}}


def run(*words, status=0):
    done = subprocess.run([BINARY, *words], capture_output=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done.stderr.decode() if status else done.stdout


def get(request, folder, *flags, status=0):
    return run("get", json.dumps(request), "-o", f"{folder}/", *flags, status=status)


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def save(folder, files, index=None):
    folder.mkdir(exist_ok=True)
    places = {name: files[n % len(files)] for n, name in enumerate(STATE)}
    for file in files:
        save_file({name: STATE[name] for name in STATE if places[name] == file}, folder / file)
    if index:
        (folder / index).write_text(json.dumps({"weight_map": places}))


def shards(stem, count, end=".safetensors"):
    return [f"{stem}-{n + 1:05}-of-{count:05}{end}" for n in range(count)]


@pytest.mark.parametrize(
    ("files", "index"),
    [
        (["adapter_model.safetensors"], None),
        ([f"{UNET}.fp16.safetensors"], None),
        (["sd_v1.5 é.safetensors"], None),
        (shards("model", 3), "model.safetensors.index.json"),
        (shards(f"{UNET}.fp16", 4), f"{UNET}.safetensors.index.fp16.json"),
    ],
)
def test_an_imitation_keeps_the_names(tmp_path, files, index):
    real, fake = tmp_path / "real", tmp_path / "fake"
    save(real, files, index)
    request = json.loads(run("imitate", real))
    get(request, fake)
    assert names(fake) == names(real)
    held = {name: file for file in files for name in load_file(fake / file)}
    if index:
        assert json.loads((fake / index).read_text())["weight_map"] == held
    del request["files"]
    whole = load(run("get", json.dumps(request)))
    assert {name: load_file(fake / file)[name].tobytes() for name, file in held.items()} == {
        name: whole[name].tobytes() for name in STATE
    }


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("files", "index", "expected"),
    [
        ([f"{UNET}.safetensors"], None, {"stem": UNET, "shards": 1}),
        (shards(UNET, 2), f"{UNET}.safetensors.index.json", {"stem": UNET, "shards": 2}),
        ([], None, {"stem": UNET, "variant": "fp16", "shards": 1}),
    ],
)
def test_the_plain_model_goes_before_its_variant(tmp_path, files, index, expected):
    save(tmp_path, [f"{UNET}.fp16.safetensors"])
    if files:
        save(tmp_path, files, index)
    request = json.loads(run("imitate", tmp_path))
    assert (request["files"], in_process().imitate(tmp_path)) == (expected, request)


def test_older_names_of_a_variant_s_shards(tmp_path):
    index = f"{UNET}.safetensors.fp16.index.json"
    save(tmp_path, shards(UNET, 2, ".fp16.safetensors"), index)
    for path in (tmp_path, tmp_path / index):
        files = json.loads(run("imitate", path))["files"]
        assert files == {"stem": UNET, "variant": "fp16", "shards": 2}


def test_replace_guards_what_a_loader_would_mix_and_no_more(tmp_path):
    request = SMALL | {"files": {"stem": UNET, "variant": "fp16"}}
    others = ["model.safetensors", f"{UNET}.safetensors", f"{UNET}.safetensors.index.json"]
    others += shards(UNET, 2) + shards(f"{UNET}.ema", 2)
    for name in others:
        (tmp_path / name).touch()
    for name in [
        f"{UNET}.safetensors.index.fp16.json",
        f"{UNET}.safetensors.fp16.index.json",
        shards(f"{UNET}.fp16", 2)[1],
        shards(UNET, 2, ".fp16.safetensors")[1],
    ]:
        (tmp_path / name).touch()
        assert f"{name} exists" in get(request, tmp_path, status=2)
        get(request, tmp_path, "--replace")
        assert names(tmp_path) == sorted([*others, f"{UNET}.fp16.safetensors"])
        (tmp_path / f"{UNET}.fp16.safetensors").unlink()


@pytest.mark.parametrize("size", ["1MB", "5GB"])
def test_shard_bytes_goes_before_the_request_s_count(tmp_path, size):
    get(SMALL | {"files": {"shards": 2}}, tmp_path, "--shard-bytes", size)
    assert names(tmp_path) == ["model.safetensors"]


def test_numbered_files_follow_the_request_and_hold_its_names(tmp_path):
    tensors = {"z": {"dtype": "float16"}, "m": {"dtype": "float64"}, "a": {}}
    request = SMALL | {"files": {"numbered": "input_"}, "tensors": tensors}
    (tmp_path / "input_3.pb").touch()
    (tmp_path / "output_0.pb").touch()
    assert "input_3.pb exists" in get(request, tmp_path, "--format", "onnx", status=2)
    get(request, tmp_path, "--format", "onnx", "--replace")
    assert names(tmp_path) == ["input_0.pb", "input_1.pb", "input_2.pb", "output_0.pb"]
    for number, (name, own) in enumerate(tensors.items()):
        single = {"op": "normal", "shape": [2], "name": name, "format": "onnx"} | own
        assert (tmp_path / f"input_{number}.pb").read_bytes() == run("get", json.dumps(single))


def test_names_change_neither_the_bundle_nor_its_etag(server):
    plain, named = (server.post("/v1/bundle", SMALL | m) for m in ({}, {"files": {"stem": "x"}}))
    assert (named.body, named.headers["ETag"]) == (plain.body, plain.headers["ETag"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("x", "files"),
        ({"stem": "../x"}, "no slash"),
        ({"variant": ""}, "variant"),
        ({"shards": 0}, "shards"),
        ({"stme": "x"}, "stem"),
        ({"stem": "x" * 300}, "too long"),
    ],
)
def test_bad_names_are_refused(tmp_path, files, cause):
    assert cause in get(SMALL | {"files": files}, tmp_path, status=2)
    assert names(tmp_path) == []


def test_an_onnx_model_is_sent_to_python(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"\x08\x07\x12\x07pytorch")
    assert "seedbed.onnx.imitate" in run("imitate", tmp_path / "model.onnx", status=2)
