"""`seedbed imitate` on made-up checkpoints. `make imitate-models` runs real ones."""

import itertools
import json
import pickle
import subprocess

import numpy as np
import pytest
import safetensors
from command import output_of, run
from harness import BINARY, numpy_dtype

DTYPES = {
    "F32": "float32",
    "F16": "float16",
    "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3fn",
    "I64": "int64",
    "I32": "int32",
    "I8": "int8",
    "U8": "uint8",
    "BOOL": "bool",
}
SMALL = {"fc.weight": ("BF16", [8, 4]), "fc.bias": ("BF16", [8]), "norm.weight": ("F32", [8])}


def header_of(tensors):
    return {
        name: {"dtype": dtype, "shape": shape, "data_offsets": [0, 0]}
        for name, (dtype, shape) in tensors.items()
    }


def file_start(tensors, **more):
    text = json.dumps(header_of(tensors) | more).encode() + b"   "
    return len(text).to_bytes(8, "little") + text


def request_for(tensors):
    return output_of("imitate", "-", stdin=file_start(tensors))


def imitation_of(tensors, request=None):
    """Also checks every name, dtype and shape, and that the request earns no warning."""
    file = output_of("get", "@-", stdin=request or request_for(tensors))
    entries = dict(safetensors.deserialize(file))
    assert {name: (e["dtype"], e["shape"]) for name, e in entries.items()} == tensors
    return {
        name: np.frombuffer(e["data"], numpy_dtype(DTYPES[e["dtype"]])).reshape(e["shape"])
        for name, e in entries.items()
    }


def test_a_deep_network_with_batch_norm_keeps_its_input_alive():
    widths = [32, 256, 64, 512, 128] * 4
    tensors = {}
    for layer, (inputs, outputs) in enumerate(itertools.pairwise(widths)):
        tensors[f"block.{layer}.conv.weight"] = ("F32", [outputs, inputs, 1, 1])
        for part in ("weight", "bias", "running_mean", "running_var"):
            tensors[f"block.{layer}.bn.{part}"] = ("F32", [outputs])
        tensors[f"block.{layer}.bn.num_batches_tracked"] = ("I64", [])
    model = imitation_of(tensors)
    x = np.random.default_rng(0).normal(size=(2, widths[0]))
    for layer in range(len(widths) - 1):
        part = {name.split(".", 2)[2]: v for name, v in model.items() if f".{layer}." in name}
        x = x @ part["conv.weight"][:, :, 0, 0].T - part["bn.running_mean"]
        x = x / np.sqrt(part["bn.running_var"]) * part["bn.weight"] + part["bn.bias"]
    assert 1 / 3 < x.std() < 3
    assert (x[0] - x[1]).std() > x.std() / 3


def test_buffers_hold_what_the_model_indexes_and_masks_with():
    model = imitation_of(
        {
            "embeddings.position_ids": ("I64", [1, 300]),
            "embeddings.token_type_ids": ("I64", [1, 300]),
            "h.0.attn.bias": ("F32", [1, 1, 9, 9]),
            "h.1.attention.bias": ("BOOL", [1, 1, 9, 9]),
            "h.0.attn.c_attn.bias": ("F32", [9]),
            "LayerNorm.gamma": ("F16", [9]),
            "LayerNorm.beta": ("F16", [9]),
            "empty.weight": ("F32", [0, 0]),
        }
    )
    assert model["embeddings.position_ids"].tolist() == [list(range(300))]
    assert not model["embeddings.token_type_ids"].any()
    for mask in ("h.0.attn.bias", "h.1.attention.bias"):
        np.testing.assert_array_equal(model[mask][0, 0], np.tri(9))
    assert not model["h.0.attn.c_attn.bias"].any()
    assert (model["LayerNorm.gamma"] - model["LayerNorm.beta"] == 1).all()


def unpacked(packed, axis, bits=4):
    shifts = np.arange(0, 32, bits, dtype=np.uint32)
    codes = np.moveaxis(packed.view(np.uint32), axis, -1)[..., None] >> shifts & 2**bits - 1
    return np.moveaxis(codes.reshape(len(codes), -1), -1, axis).astype(int)


def test_quantised_layers_stand_for_weights_of_the_usual_size():
    model = imitation_of(
        {
            "gptq.qweight": ("I32", [32, 64]),
            "gptq.qzeros": ("I32", [2, 8]),
            "gptq.scales": ("F16", [2, 64]),
            "gptq.g_idx": ("I32", [256]),
            "awq.qweight": ("I32", [256, 8]),
            "awq.qzeros": ("I32", [2, 8]),
            "awq.scales": ("F16", [2, 64]),
            "int8.weight": ("I8", [64, 256]),
            "int8.weight_scale": ("BF16", [64, 1]),
            "bnb.weight": ("I8", [64, 256]),
            "bnb.SCB": ("F32", [64]),
            "bnb.weight_format": ("U8", []),
            "fp8.weight": ("F8_E4M3", [64, 256]),
            "fp8.weight_scale_inv": ("F32", [1, 1]),
            "int4.weight_packed": ("I32", [64, 32]),
            "int4.weight_scale": ("F16", [64, 1]),
            "int4.weight_shape": ("I64", [2]),
        }
    )
    groups = model["gptq.g_idx"]
    assert groups.tolist() == [0] * 128 + [1] * 128
    assert model["int4.weight_shape"].tolist() == [64, 256]
    zeros = unpacked(model["gptq.qzeros"], 1)[groups] + 1
    awq = unpacked(model["awq.qweight"], 1) - unpacked(model["awq.qzeros"], 1)[groups]
    for weights in [
        awq * model["awq.scales"][groups],
        (unpacked(model["gptq.qweight"], 0) - zeros) * model["gptq.scales"][groups],
        model["int8.weight"] * model["int8.weight_scale"].astype(float),
        model["bnb.weight"] * model["bnb.SCB"][:, None] / 127,
        model["fp8.weight"].astype(float) * model["fp8.weight_scale_inv"],
        (unpacked(model["int4.weight_packed"], 1) - 8) * model["int4.weight_scale"],
    ]:
        assert weights.std() == pytest.approx(256**-0.5, rel=0.1)
        # With a mean of a tenth of the std, a deep model no longer responds to its input.
        assert abs(weights.mean()) < 0.03 * weights.std()


def test_a_large_model_is_a_few_rules_and_a_line_for_each_tensor():
    tensors = {"norm.weight": ("BF16", [64])}
    for layer in range(20):
        for expert in range(100):
            tensors[f"layers.{layer}.experts.{expert}.up.weight"] = ("BF16", [256, 64])
            tensors[f"layers.{layer}.experts.{expert}.down.weight"] = ("BF16", [64, 256])
    text = request_for(tensors)
    request = json.loads(text)
    assert len(request["rules"]) == 2
    assert all(list(request["tensors"][name]) == ["shape"] for name in tensors)
    assert len(text.splitlines()) < len(tensors) + 15


def test_odd_names_stay_names():
    names = ['a"b\\c', "x[0]*?", "line\nbreak", "ü", "\x9b2J\u202e"]
    tensors = {f"{name}.{i}.weight": ("F32", [50, 400]) for name in names for i in range(2)}
    tensors |= {f"usual.{i}.weight": ("F32", [5, 4]) for i in range(11)}
    assert request_for(tensors).decode().replace("\n", "").isprintable()
    for name, values in imitation_of(tensors).items():
        if "usual" not in name:
            assert values.std() == pytest.approx(0.05, rel=0.05)


def test_every_way_to_give_a_model_prints_the_same_request(tmp_path):
    expected = request_for(SMALL)

    def in_files(count):
        line = b'  "files": {"stem": "model", "shards": %d},\n' % count
        return expected.replace(b'  "op": ', line + b'  "op": ', 1)

    huge = tmp_path / "huge" / "model.safetensors"
    huge.parent.mkdir()
    with huge.open("wb") as file:
        file.write(file_start(SMALL))
        file.truncate(100 * 10**9)
    header = tmp_path / "header.json"
    header.write_text(json.dumps(header_of(SMALL), indent=2), "utf-8-sig", newline="\r\n")
    shards = tmp_path / "shards"
    shards.mkdir()
    files = {name: f"model-{i + 1:05}-of-00003.safetensors" for i, name in enumerate(SMALL)}
    for name, shard in files.items():
        (shards / shard).write_bytes(file_start({name: SMALL[name]}))
    assert output_of("imitate", shards) == in_files(3)
    index = shards / "model.safetensors.index.json"
    index.write_text(json.dumps({"metadata": {"total_size": 112}, "weight_map": files}))
    assert output_of("imitate", header) == expected
    for model, count in ((huge, 1), (huge.parent, 1), (index, 3), (shards, 3)):
        assert output_of("imitate", model) == in_files(count), model
    huge.unlink()

    (shards / files["fc.bias"]).unlink()
    assert b"00002-of-00003" in run("imitate", shards).stderr
    index.unlink()
    assert b"only some shards" in run("imitate", shards).stderr


def test_it_does_not_wait_for_the_rest_of_a_pipe():
    with subprocess.Popen(
        [BINARY, "imitate", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0
    ) as process:
        process.stdin.write(file_start(SMALL))
        assert process.wait(60) == 0


def test_float4_weights_get_random_codes_and_a_scale():
    tensors = {"fc.weight": ("F4", [64, 256]), "fc.weight_scale": ("F32", [64, 1])}
    entries = dict(safetensors.deserialize(output_of("get", "@-", stdin=request_for(tensors))))
    assert {name: (e["dtype"], e["shape"]) for name, e in entries.items()} == tensors
    pairs = np.frombuffer(entries["fc.weight"]["data"], np.uint8)
    codes = np.stack([pairs & 15, pairs >> 4]).view(numpy_dtype("float4_e2m1fn"))
    scale = np.frombuffer(entries["fc.weight_scale"]["data"], np.float32)[0]
    assert (codes.astype(np.float32) * scale).std() == pytest.approx(256**-0.5, rel=0.1)


def test_metadata_is_kept_and_names_a_format():
    def metadata(**given):
        text = output_of("imitate", "-", stdin=file_start(SMALL, __metadata__=given))
        return json.loads(text)["tensors"]["__metadata__"]

    assert metadata(note='say "hi"') == {"note": 'say "hi"', "format": "pt"}
    assert metadata(format="flax") == {"format": "flax"}


def packed_layer(bits, inputs=256):
    return {
        "fc.weight_packed": ("I32", [64, inputs * bits // 32]),
        "fc.weight_scale": ("F32", [64, 1]),
        "fc.weight_zero_point": ("I32", [64 * bits // 32, 1]),
        "fc.weight_shape": ("I64", [2]),
    }


def folder_with_config(folder, tensors, *widths):
    groups = {f"group_{bits}": {"weights": {"num_bits": bits, "type": "int"}} for bits in widths}
    config = {"quantization_config": {"config_groups": groups}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes(file_start(tensors))
    return folder


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("told_by", ["config", "shapes"])
def test_packed_codes_have_their_true_width(bits, told_by, tmp_path):
    tensors = packed_layer(bits, 768)
    if told_by == "config":
        request = output_of("imitate", folder_with_config(tmp_path, tensors, bits))
        model = imitation_of(tensors, request)
    else:
        model = imitation_of(tensors | {"norm.weight": ("F32", [768])})
    assert model["fc.weight_shape"].tolist() == [64, 768]
    codes = unpacked(model["fc.weight_packed"], 1, bits)
    weights = (codes - unpacked(model["fc.weight_zero_point"], 0, bits)) * model["fc.weight_scale"]
    assert weights.std() == pytest.approx(768**-0.5, rel=0.1)
    assert abs(weights.mean()) < 0.03 * weights.std()


@pytest.mark.parametrize(("widths", "cause"), [((4, 8), b"mixes widths"), ((3,), b"of 3 bits")])
def test_other_widths_in_the_config_are_refused(widths, cause, tmp_path):
    done = run("imitate", folder_with_config(tmp_path, packed_layer(widths[0]), *widths))
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        (packed_layer(8), "config.json"),
        (packed_layer(8) | {"a.weight": ("F32", [512, 256])}, "config.json"),
        (
            {"q.weight.quant_state.bitsandbytes__nf4": ("U8", [80]), "q.weight": ("U8", [32, 1])},
            "4-bit bitsandbytes",
        ),
        ({"q.weight._data": ("I8", [8, 8]), "q.weight._scale": ("F32", [8, 1])}, "known layouts"),
        ({"q.weight": ("I8", [8, 8]), "q.scale": ("F32", [8])}, "known layouts"),
        ({"q.W_q": ("U8", [8, 8])}, "known layouts"),
        ({"q.weight": ("U32", [8, 8]), "q.scales": ("F16", [8, 1])}, "known layouts"),
        (
            {
                "q.qweight": ("I32", [3, 32]),
                "q.qzeros": ("I32", [1, 3]),
                "q.scales": ("F16", [1, 32]),
            },
            "of 3 bits",
        ),
    ],
)
def test_a_layout_that_cannot_be_imitated_is_refused_by_name(tensors, cause):
    done = run("imitate", "-", stdin=file_start(tensors))
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr.decode()
    assert f'"{next(iter(tensors))}"' in done.stderr.decode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", b"empty"),
        (file_start(SMALL)[:50], b"ends inside its header"),
        (file_start({}), b"no tensors"),
        (file_start({"w": ("F6_E2M3", [4])}), b"F6_E2M3"),
        (file_start({"w": ("F32", [-1])}), b"from 0 up; got [-1]"),
        (file_start({"w": ("F32", [2.5])}), b"2.5"),
        (b'{"w": {"dtype": "F32"}}', b"needs a dtype and a shape"),
        (file_start({"w": ("F32", [2**40, 2**40])}), b"2^60"),
        (file_start(SMALL, __metadata__={"step": 1}), b"object of strings"),
        (b'{"model_type": "bert", "hidden_size": 8}', b"config"),
        (file_start({"a\0b": ("F32", [1])}), b"u0000"),
        (b"[1, 2]", b"no JSON object"),
        (b"PK\3\4\0\0\x08\x08 and more", b"zip"),
        (b"\x08\x0a\x12\x07pytorch\x1a\x032.9", b"is an ONNX model"),
        (b"\x08\x0d\x3a\x51\x0a\x0e\x0a\x01x", b"is an ONNX model"),
        (pickle.dumps({}, 4), b"is a pickle"),
        (pickle.dumps({}, 2), b"is a pickle"),
        (b"\x93NUMPY\1\0v\0{", b"is a .npy file"),
        (np.arange(9).tobytes(), b"neither a safetensors file"),
        (np.ones(9).tobytes(), b"neither a safetensors file"),
        (b"```json\n{}\n```", b"Markdown fence"),
        (b"<!DOCTYPE html>", b"neither a safetensors file"),
        (b"GGUF\3\0\0\0 and more", b"GGUF header is cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", b"git lfs pull"),
    ],
    ids=lambda value: value.decode("latin-1")[:12].encode("unicode_escape").decode(),
)
def test_what_is_no_model_is_refused_with_the_cause(content, cause):
    done = run("imitate", "-", stdin=content)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr


def test_a_missing_model_is_named(tmp_path):
    assert b"absent.safetensors" in run("imitate", tmp_path / "absent.safetensors").stderr
    assert b"holds no .safetensors" in run("imitate", tmp_path).stderr
    assert run("imitate").returncode == 2
