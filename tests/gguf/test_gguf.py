"""GGUF files: written, imitated and checked. `make llama-cpp` runs them."""

import json
import struct

import gguf
import numpy as np
import pytest
import seedbed
from command import output_of, run

TOKENS = "tokenizer.ggml.tokens"
METADATA = {
    "general.architecture": "llama",
    "llama.context_length": {"u32": 2048},
    "llama.rope.freq_base": {"f32": 10000},
    "a.flag": True,
    "a.texts": ["é", "", '"\n'],
    "a.large": {"u64": 2**64 - 1},
    "a.small": {"i8": [-128, 5]},
    "a.real": {"f64": "-inf"},
    TOKENS: {"vocabulary": 300},
}
TENSORS = {
    "token_embd.weight": {"shape": [300, 256], "op": "codes", "dtype": "Q6_K"},
    "blk.0.ffn_up_exps.weight": {"shape": [3, 5, 64], "op": "codes", "dtype": "mxfp4"},
    "blk.0.attn_q.weight": {"shape": [3, 7], "dtype": "float16"},
    "blk.0.attn_q.bias": {"shape": [3]},
    "output_norm.weight": {"shape": [7]},
}
MODEL = {"format": "gguf", "op": "normal", "metadata": METADATA, "tensors": TENSORS}


def written(path, request):
    output_of("get", "@-", "-o", path, stdin=json.dumps(request).encode())
    return gguf.GGUFReader(path)


def keys_of(file):
    return {name: (field.types, field.contents()) for name, field in file.fields.items()}


def layout_of(file):
    return {t.name: (t.tensor_type.name, t.shape.tolist()) for t in file.tensors}


@pytest.fixture
def real(tmp_path):
    """From another writer, with a vocabulary of its own."""
    writer = gguf.GGUFWriter(path := tmp_path / "real.gguf", "llama")
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([f"Ġ{i}" for i in range(400)])
    writer.add_token_merges(["Ġ 1"])
    writer.add_token_scores([i / 3 for i in range(400)])
    writer.add_eos_token_id(399)
    q4_0 = gguf.GGMLQuantizationType.Q4_0
    writer.add_tensor("token_embd.weight", np.zeros((400, 36), np.uint8), raw_dtype=q4_0)
    writer.add_tensor("blk.0.ffn_up_exps.weight", np.zeros((4, 99, 16), np.float16))
    writer.add_tensor("output_norm.weight", np.zeros(64, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.mark.parametrize("alignment", [32, 256])
def test_the_package_reads_a_bundle(server, tmp_path, alignment):
    request = MODEL | {"metadata": METADATA | {"general.alignment": {"u32": alignment}}}
    file = written(path := tmp_path / "x.gguf", request)
    keys = {name: field.contents() for name, field in file.fields.items()}
    assert [keys[name] for name in list(METADATA)[:-1]] == [
        *("llama", 2048, 10000, True, METADATA["a.texts"], 2**64 - 1, [-128, 5], -np.inf)
    ]
    assert file.fields["llama.rope.freq_base"].types == [gguf.GGUFValueType.FLOAT32]
    assert (len(set(keys[TOKENS])), keys[TOKENS][258:260]) == (300, ["<0xFF>", "▁w259"])
    assert keys["tokenizer.ggml.model"] == "llama"
    end = file.data_offset
    for tensor in file.tensors:
        own = {"op": "normal", "name": tensor.name, **TENSORS[tensor.name]}
        assert (tensor.data_offset, tensor.shape.tolist()[::-1]) == (end, own["shape"])
        assert tensor.data.tobytes() == server.tensor(**own).tobytes()
        end += tensor.n_bytes + -tensor.n_bytes % alignment
    assert (len(file.tensors), path.stat().st_size) == (len(TENSORS), end)


def test_length_etag_and_ranges(server):
    whole = server.post("/v1/bundle", MODEL)
    assert int(whole.headers["Content-Length"]) == len(whole.body)
    for first in range(0, len(whole.body) - 1, 7001):
        part = server.post("/v1/bundle", MODEL, {"Range": f"bytes={first}-"})
        assert (part.status, part.body) == (206, whole.body[first:])

    def etag(metadata):
        return server.post("/v1/bundle", MODEL | {"metadata": metadata}).headers["ETag"]

    assert etag(dict(reversed(METADATA.items()))) == whole.headers["ETag"]
    assert etag(METADATA | {"a.flag": False}) != whole.headers["ETag"]


def test_a_single_tensor(tmp_path):
    request = {"op": "codes", "dtype": "q4_0", "shape": [3, 32], "name": "w"}
    assert layout_of(written(path := tmp_path / "w.gguf", request)) == {"w": ("Q4_0", [32, 3])}
    assert path.stat().st_size % 32 == 0


def test_the_name_gives_the_format_and_a_cast_skips_vectors(server, tmp_path):
    request = {"op": "normal", "cast": "bfloat16", "tensors": TENSORS}
    types = layout_of(written(path := tmp_path / "x.gguf", request))
    assert [types[name][0] for name in TENSORS] == ["Q6_K", "MXFP4", "BF16", "F32", "F32"]
    assert output_of("check", path, json.dumps(request)).startswith(b"same")
    client = seedbed.Client(server.url, cache="")
    assert client.bundle(request, tmp_path / "y.GGUF").read_bytes() == path.read_bytes()
    arrays = client.bundle(request | {"format": "gguf"})
    for tensor in gguf.GGUFReader(path).tensors:
        assert arrays[tensor.name].tobytes() == tensor.data.tobytes()


def llama_keys(**counts):
    return {f"llama.{key.replace('__', '.')}": {"u32": count} for key, count in counts.items()}


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ({"k": 3}, '{"u32":2048}'),
        ({"k": []}, "with its type"),
        ({"k": {"u8": 256}}, "u8 holds"),
        ({"k": {"u32": 1.5}}, "u32 holds"),
        ({"k": {"f32": 1e39}}, "f32 holds"),
        ({"k": ["a", 1]}, "string holds"),
        ({"k": {"int": 1}}, "Allowed: u8"),
        ({"k": {"vocabulary": 300}}, TOKENS),
        ({"": "x"}, "needs a name"),
        ({"general.alignment": {"u32": 16}}, "[32, "),
        ({"general.alignment": {"u32": 96}}, "power of 2"),
        ({"general.alignment": {"u64": 64}}, "u32"),
        ({"llama.context_length": {"u64": 64}}, "only as u32"),
        ({"llama.rope.freq_base": {"u32": 64}}, "only as f32"),
        (llama_keys(attention__head_count=9, attention__head_count_kv=2), "divides"),
        (llama_keys(expert_count=2, expert_used_count=3), "[1, 2]"),
        (llama_keys(expert_count=2), "expert_used_count"),
        (llama_keys(block_count=513), "512"),
        (llama_keys(block_count=0), "[1, 512]"),
        ({TOKENS: {"vocabulary": 258}}, "259"),
        ({TOKENS: ["a", "b", "a"]}, 'token 2 repeats "a"'),
        ({TOKENS: ["a"], "tokenizer.ggml.model": "llama"}, "<0x00>"),
        ({"tokenizer.ggml.model": "gpt2"}, "leave those out"),
        ({"tokenizer.ggml.scores": {"f32": [0]}}, "for each token"),
    ],
)
def test_metadata_is_refused(server, metadata, words):
    problem = server.refusal("/v1/bundle", **MODEL | {"metadata": METADATA | metadata})
    assert problem["field"].startswith("metadata")
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"tensors": {"output_norm.weight": {"shape": 8, "dtype": "float16"}}}, "float32"),
        ({"tensors": {"blk.0.attn_q.bias": {"shape": 32, "op": "codes"}}}, "float32"),
        (
            {
                "tensors": {
                    "token_embd.weight": {"shape": [300, 64], "op": "codes", "dtype": "nvfp4"}
                }
            },
            "output.weight",
        ),
        ({"tensors": {"blk.0.attn_q.weight": {"shape": [2, 2], "dtype": "float64"}}}, "aborts"),
        ({"tensors": {"w" * 64: {"shape": 8}}}, "63 bytes"),
        ({"tensors": {"w": {"shape": [1] * 5}}}, "4 axes"),
        ({"tensors": {"w": {"shape": [0, 2]}}}, "no empty one"),
        ({"tensors": {"w": {"shape": 2, "op": "bits"}}}, "cannot carry uint32"),
        ({"tensors": {"__metadata__": {"a": "b"}}}, "typed keys"),
        ({"format": "safetensors"}, "for format gguf"),
    ],
)
def test_a_bundle_is_refused(server, change, words):
    assert words in server.refusal("/v1/bundle", **MODEL | change)["detail"]


def test_rules_tell_block_types_apart(server):
    rules = [
        {"when": {"dtype": "q4_0"}, "op": "codes", "attrs": {"std": 2}},
        {"when": {"dtype": "block"}, "op": "codes", "attrs": {"std": 3}},
    ]
    for dtype, std in [("q4_0", 2), ("q8_0", 3)]:
        optional = [rule | {"optional": True} for rule in rules]
        tensors = {"w": {"shape": 32, "dtype": dtype}}
        body = server.post("/v1/bundle", {"rules": optional, "tensors": tensors}).body
        alone = server.tensor(op="codes", std=std, name="w", **tensors["w"])
        assert body.endswith(alone.tobytes())


def test_an_imitation_has_the_layout_and_a_made_vocabulary(real, tmp_path):
    request = json.loads(output_of("imitate", real))
    assert request["metadata"] == {
        "general.architecture": "llama",
        "llama.attention.layer_norm_rms_epsilon": {"f32": 1e-5},
        TOKENS: {"vocabulary": 400},
    }
    file = written(tmp_path / "x.gguf", request)
    assert layout_of(file) == layout_of(gguf.GGUFReader(real))
    weights = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in file.tensors}
    assert weights["token_embd.weight"].std() == pytest.approx(1 / 8, rel=0.1)
    assert weights["blk.0.ffn_up_exps.weight"].std() == pytest.approx(1 / 4, rel=0.1)
    assert (weights["output_norm.weight"] == 1).all()


def test_every_key_is_copied_when_asked(real, tmp_path):
    written(ours := tmp_path / "ours.gguf", MODEL)
    for path in (real, ours):
        request = json.loads(output_of("imitate", path, "--copy-vocabulary"))
        assert keys_of(written(tmp_path / "x.gguf", request)) == keys_of(gguf.GGUFReader(path))


@pytest.mark.parametrize("copy", [False, True])
def test_each_way_in_needs_only_the_header(server, real, copy):
    flags = ["--copy-vocabulary"] if copy else []
    expected = output_of("imitate", real, *flags)
    data = real.read_bytes()
    header = data[: data.rindex(b"output_norm.weight") + len("output_norm.weight") + 24]
    assert output_of("imitate", "-", *flags, stdin=header) == expected
    target = "/v1/imitate?copy_vocabulary=true" if copy else "/v1/imitate"
    assert server.request("POST", target, header).body == expected
    client = seedbed.Client(server.url, cache="")
    assert client.imitate(real, copy_vocabulary=copy) == json.loads(expected)


def test_a_header_that_is_cut_anywhere(server):
    request = MODEL | {"metadata": {"a": ["x", "y"], "b": {"f32": 1}}}
    data = server.post("/v1/bundle", request).body
    end = data.rindex(b"token_embd.weight") + len("token_embd.weight") + 32
    for size in range(4, end):
        answer = server.request("POST", "/v1/imitate", data[:size])
        assert (answer.status, "cut short" in answer.json()["detail"]) == (400, True)


def header_of(keys=(), tensors=(), version=3):
    def named(name, rest):
        return struct.pack("<Q", len(name)) + name + rest

    start = b"GGUF" + struct.pack("<IQQ", version, len(tensors), len(keys))
    return start + b"".join(named(*item) for item in [*keys, *tensors])


def tensor_of(dims, kind):
    return struct.pack(f"<I{len(dims)}QIQ", len(dims), *dims, kind, 0)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (header_of(version=1), "version 1"),
        (header_of(version=3 << 24), "big-endian"),
        (b"GGUF" + struct.pack("<IQQ", 3, 2**63, 0), "cut short, or damaged"),
        (header_of([(b"k", struct.pack("<IIQ", 9, 10, 2**61))]), 'key "k" would take'),
        (header_of([(b"k", struct.pack("<IB", 13, 0))]), "number 13"),
        (header_of([(b"k", struct.pack("<IB", 0, 0))] * 2), "twice"),
        (header_of([(b"\xff", struct.pack("<IB", 0, 0))]), "UTF-8"),
        (header_of([(b"general.alignment", struct.pack("<II", 4, 0))]), "power of 2"),
        (header_of([], [(b"w", tensor_of([1] * 5, 0))]), "4 axes"),
        (header_of([], [(b"w", tensor_of([2**40] * 2, 0))]), "elements"),
        (header_of([], [(b"w", tensor_of([576], 12))]), "multiple of 256"),
        (header_of([], [(b"w", tensor_of([32], 99))]), "number 99"),
        (header_of(), "no tensors"),
    ],
)
def test_a_malformed_header(server, tmp_path, header, words):
    (path := tmp_path / "bad.gguf").write_bytes(header)
    done = run("imitate", path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert words in done.stderr.decode()
    with pytest.raises(seedbed.SeedbedError, match=words):
        seedbed.Client(server.url, cache="").imitate(path)


def test_check(tmp_path):
    written(path := tmp_path / "x.gguf", MODEL)
    data = path.read_bytes()

    def check(content, request=MODEL):
        done = run("check", "-", json.dumps(request), stdin=content)
        return done.returncode, (done.stdout + done.stderr).decode()

    assert check(data)[0] == 0
    status, report = check(data[:-99] + bytes([data[-99] ^ 1]) + data[-98:])
    assert (status, '"token_embd.weight": 1 of' in report) == (1, True)
    for content, words in [(data[:-99], "cut short"), (data + bytes(1), "too long")]:
        status, report = check(content)
        assert (status, words in report) == (2, True)
    other = TENSORS | {"token_embd.weight": TENSORS["token_embd.weight"] | {"dtype": "q4_k"}}
    status, report = check(data, MODEL | {"tensors": other})
    assert (status, "dtype q6_k, and the request gives q4_k" in report) == (1, True)
