"""`imitate` gives what the command prints, from files or from arrays."""

import json
import subprocess

import numpy as np
import pytest
import seedbed
from harness import BINARY
from safetensors.numpy import save_file

STATE = {"z.weight": np.zeros((8, 4), np.float16), "a.bias": np.zeros(8, np.float32)}
PACKED = {"fc.weight_packed": np.zeros((8, 4), np.int32), "fc.weight_shape": np.zeros(2, np.int64)}


def printed(path):
    return json.loads(subprocess.check_output([BINARY, "imitate", path]))


def test_a_state_dict_gives_a_request_for_bundle(source):
    arrays = source.bundle(source.imitate(STATE))
    assert [(name, a.shape, a.dtype) for name, a in arrays.items()] == [
        (name, a.shape, a.dtype) for name, a in STATE.items()
    ]
    assert arrays["z.weight"].all()
    assert not arrays["a.bias"].any()


def test_files_folders_and_shards_are_found_as_by_the_command(source, tmp_path):
    files = {name: f"model-{i + 1:05}-of-00002.safetensors" for i, name in enumerate(STATE)}
    for name, file in files.items():
        save_file({name: STATE[name]}, tmp_path / file, {"note": name})
    assert source.imitate(tmp_path) == printed(tmp_path)
    index = tmp_path / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": dict(reversed(files.items()))}), "utf-8-sig")
    for path in (tmp_path, str(index), tmp_path / files["a.bias"]):
        assert json.dumps(source.imitate(path)) == json.dumps(printed(path))
    index.unlink()
    (tmp_path / files["a.bias"]).unlink()
    with pytest.raises(seedbed.SeedbedError, match="only some shards"):
        source.imitate(tmp_path)


def test_the_config_tells_the_width_of_codes(source, tmp_path):
    config = {"quantization_config": {"config_groups": {"g": {"weights": {"num_bits": 2}}}}}
    save_file(PACKED, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps(config))
    for request in (source.imitate(tmp_path), source.imitate(PACKED, config=config)):
        assert source.bundle(request)["fc.weight_shape"].tolist() == [8, 64]
    with pytest.raises(seedbed.SeedbedError, match="width the shapes do not show"):
        source.imitate(PACKED)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\3\4" + bytes(99), "zip archive"),
        (b"\x40" + bytes(7) + b"{", "cut short"),
        (b"", "empty"),
    ],
)
def test_a_file_that_is_no_model_is_named(source, tmp_path, content, cause):
    (tmp_path / "model.bin").write_bytes(content)
    with pytest.raises(seedbed.SeedbedError, match=f"model.bin.*{cause}"):
        source.imitate(tmp_path / "model.bin")
