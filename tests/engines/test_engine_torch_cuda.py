"""The torch-cuda engine, against output that others published from real cards, and against the
NumPy reference."""

import functools
import hashlib
import json
import math
import random
import shutil
import subprocess

import cuda_reference
import numpy as np
import pytest
from cuda_requests import DTYPES, random_request
from engine_parts import assert_parts_match_whole
from harness import BINARY, ROOT, json_lines

CUDA = {"engine": "torch-cuda"}
A100 = {"multiprocessors": 108, "threads": 2048}
# On cards this small, a small tensor spans many strides.
TINY_CARDS = [
    {"multiprocessors": 1, "threads": 256},
    {"multiprocessors": 3, "threads": 600},
    {"multiprocessors": 5, "threads": 1536},
]
PUBLISHED = json_lines("tests/vectors/published/torch-cuda.jsonl")
PUBLISHED += json_lines("tests/vectors/published/torch-cuda-h100.jsonl")


def agrees(case, values):
    if "sha256" in case:
        return hashlib.sha256(values).hexdigest().startswith(case["sha256"])
    dtype, printed = case["request"]["dtype"], np.array(case["values"], float)
    expected = cuda_reference.rounded(printed, dtype) if "float" in dtype else printed
    gaps = np.abs(values.ravel().astype(float) - expected.astype(float))
    return values.size == printed.size and gaps.max() <= case["atol"]


def sliced_indices(request):
    """Flat indices of the request's slice."""
    cuts = request["slice"].split(",") if "slice" in request else []
    axes = [range(size) for size in request["shape"]]
    for axis, cut in enumerate(cuts):
        ends = [int(end) if end else None for end in cut.split(":")]
        axes[axis] = axes[axis][slice(*ends)] if ":" in cut else ends
    return np.ravel_multi_index(np.ix_(*axes), request["shape"]).ravel()


def test_published_output(isa_server):
    current = [case for case in PUBLISHED if not case.get("old_key_rule")]
    assert len(current) == 177
    assert [
        case for case in current if not agrees(case, isa_server.tensor(**case["request"]))
    ] == []


def test_published_permutations_of_older_releases(server):
    older = [case for case in PUBLISHED if case.get("old_key_rule")]
    assert older
    for case in older:
        assert agrees(case, server.tensor(**case["request"], version="2.6.0")), case


@pytest.mark.plain_build
def test_the_reference_gives_the_published_output():
    """That covers the permutations with older keys too, which test the sort."""
    listed = [case for case in PUBLISHED if "values" in case]
    assert len(listed) == 130
    for case in listed:
        options = {"one_word_keys": True} if case.get("old_key_rule") else {}
        request = case["request"]
        assert agrees(case, cuda_reference.answer(request, sliced_indices(request), **options)), (
            case
        )


def sampled_indices(count, rng):
    ends = {*range(min(count, 3)), *range(max(count - 3, 0), count)}
    return np.array(sorted(ends | {rng.randrange(count) for _ in range(120)}))


@functools.cache
def reference_cases(op):
    """Made once, for all instruction sets."""
    rng, cases = random.Random(op), []
    for dtype in DTYPES[op] * math.ceil(24 / len(DTYPES[op])):
        card = rng.choice([*TINY_CARDS, *TINY_CARDS, {"multiprocessors": 28, "threads": 1536}])
        request = random_request(op, dtype, card, rng)
        shape = request.get("shape") or np.shape(request["x"]["data"])
        at = sampled_indices(shape[0] if op == "multinomial" else math.prod(shape), rng)
        cases.append((request, at, cuda_reference.answer(request, at)))
    return cases


@pytest.mark.parametrize("op", DTYPES)
def test_equals_the_reference(isa_server, op):
    for request, at, expected in reference_cases(op):
        assert isa_server.tensor(**request).ravel()[at].tobytes() == expected.tobytes(), request


@pytest.mark.parametrize("op", ["exponential", "dropout_mask"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "float16"])
def test_release_2_16_equals_the_reference(isa_server, op, dtype):
    for count in 4001, 4002, 4004, 4104:
        draw = {"op": op, "dtype": dtype, "shape": [count]}
        request = {**CUDA, **draw, "seed": 5, "device": TINY_CARDS[0], "after": [draw]}
        request["version"] = "2.16.0+cu130"
        expected = cuda_reference.answer(request, np.arange(count))
        assert isa_server.tensor(**request).tobytes() == expected.tobytes(), count
    assert isa_server.post("/v1/infer", request).json()["evidence"] == "source"


def test_several_samples_equal_the_reference(server):
    x = {"dtype": "float32", "data": [[(row + i) % 5 for i in range(40)] for row in range(3)]}
    request = {**CUDA, "op": "multinomial", "x": x, "seed": 2, "attrs": {"samples": 37}}
    expected = cuda_reference.answer(request, np.arange(3 * 37))
    assert server.tensor(**request).ravel().tolist() == expected.tolist()


def test_the_reference_covers_all_that_is_offered(server):
    offered = {
        (row["op"], dtype)
        for row in engine_rows(server)
        for dtype in row["dtypes"]
        if row["op"] != "standard_normal"
    }
    assert offered == {(op, dtype) for op, dtypes in DTYPES.items() for dtype in dtypes}


def engine_rows(server):
    engines = server.get("/v1/engines").json()["engines"]
    return next(engine["ops"] for engine in engines if engine["name"] == "torch-cuda")


def test_only_what_has_published_output_is_marked_as_matched(server):
    published = {
        (case["request"]["op"], case["request"]["dtype"])
        for case in PUBLISHED
        if not case.get("old_key_rule")
    }
    rows = [row for row in engine_rows(server) if row["op"] != "standard_normal"]
    assert {(row["op"], dtype) for row in rows for dtype in row["matched_dtypes"]} == published
    assert not any(row["libm_dtypes"] for row in rows)


def test_the_manual_marks_the_same(server):
    manual = (ROOT / "docs/engines/torch-cuda.md").read_text().split("## What is known")[1]
    rows = [row for row in engine_rows(server) if row["op"] != "standard_normal"]
    for op in {row["op"] for row in rows}:
        matched = {dtype for row in rows if row["op"] == op for dtype in row["matched_dtypes"]}
        listed = manual.split(f"| `{op}` | ")[1].split(" |")[0]
        assert set(listed.split(", ")) == (matched or {"none"}), op


@pytest.mark.parametrize(
    ("count", "seeds"),
    [
        (2, [89, 96, 115, 120]),
        (6, [58, 73, 84, 102]),
        (30083, [16, 19, 20]),
        (30084, [13, 32, 35]),
        (250000, [5]),
    ],
)
def test_permutations_with_equal_keys(server, count, seeds):
    """Equal keys are shuffled. A long permutation also has keys that only begin alike."""
    for seed in seeds:
        keys = cuda_reference.Generator(seed, A100).sort_keys(count, np.arange(count))
        assert len(np.unique(keys)) < count
        request = {**CUDA, "op": "permutation", "dtype": "int32", "shape": [count], "seed": seed}
        request["device"] = A100
        expected = cuda_reference.answer(request, np.arange(count))
        assert np.array_equal(server.tensor(**request), expected), seed


@pytest.mark.parametrize(
    ("op", "dtype", "count"),
    [
        ("normal", "float32", 2**29),
        ("normal", "float32", 2**29 + 1),
        ("normal", "float32", 2**30 + 1),  # only one half is split again
        ("uniform", "float64", 5 * 2**28 + 3),
        ("exponential", "bfloat16", 2**38 + 12345),
        ("bernoulli_scalar", "bool", 2**31 + 1),
        ("dropout_mask", "float16", 2**33),  # never split
    ],
)
def test_tensors_past_2_gib_are_split(server, op, dtype, count):
    draw = {"op": op, "dtype": dtype, "shape": [count], "attrs": {"p": 0.5} if "_" in op else {}}
    request = {**CUDA, **draw, "seed": 7, "device": A100}
    for middle in 40, count // 4, count // 2, count // 2 + count // 4, count - 40:
        ours = server.tensor(**request, slice=f"{middle - 40}:{middle + 40}")
        at = np.arange(middle - 40, middle + 40)
        assert ours.tobytes() == cuda_reference.answer(request, at).tobytes(), middle
    request |= {"shape": [64], "after": [draw | {"repeat": 2}]}
    expected = cuda_reference.answer(request, np.arange(64))
    assert server.tensor(**request).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    "draw",
    [
        {"op": "normal"},
        {"op": "normal", "dtype": "float64"},
        {"op": "truncated_normal", "dtype": "bfloat16"},
        {"op": "randint", "attrs": {"high": 2**40}},
        {"op": "dropout_mask", "dtype": "float16"},
        {"op": "bernoulli", "attrs": {"p": 0.3}},
    ],
)
def test_parts_match_the_whole(server, draw):
    assert_parts_match_whole(server, **CUDA, **draw, seed=3, device=TINY_CARDS[2])


def test_a_shared_fill_equals_single_tiles(tmp_path):
    """`check` has a team fill megabytes at once, and a cast sends each tile through alone."""
    request = {**CUDA, "op": "normal", "shape": [3_000_001], "device": "T4", "slice": "77:"}
    wide = subprocess.check_output([BINARY, "get", json.dumps(request | {"cast": "float64"})])
    np.frombuffer(wide).astype(np.float32).tofile(tmp_path / "x")
    for threads in "1", "7":
        command = [BINARY, "check", tmp_path / "x", json.dumps(request), "--threads", threads]
        subprocess.run(command, check=True)


def test_earlier_draws_cost_no_replay(server):
    request = {**CUDA, "op": "permutation", "shape": [50], "device": A100}
    earlier = {"op": "uniform", "shape": [221184 * 4 + 1], "repeat": 10**15}
    assert np.array_equal(
        server.tensor(**request, after=[earlier]), server.tensor(**request, offset=8 * 10**15)
    )


def test_int64_up_to_its_largest_value(server):
    for low in 0, -(2**63):
        attrs = {"low": low, "high": 2**63}
        request = {
            **CUDA,
            "op": "randint",
            "dtype": "int64",
            "shape": [9],
            "attrs": attrs,
            "seed": 1,
        }
        assert np.array_equal(
            server.tensor(**request), cuda_reference.answer(request, np.arange(9))
        )


@pytest.mark.parametrize(
    ("names", "multiprocessors", "threads"),
    [
        (["T4", "Tesla T4"], 40, 1024),
        (["RTX 3060", "NVIDIA GeForce RTX 3060"], 28, 1536),
        (["L4", "NVIDIA L4"], 58, 1536),
        (["A10G", "NVIDIA A10G", "NVIDIA GeForce RTX 4080 SUPER"], 80, 1536),
        (["RTX 3090"], 82, 1536),
        (["V100", "Tesla V100-SXM2-16GB", "Tesla V100-PCIE-32GB"], 80, 2048),
        (["RTX 4090", "rtx4090", "4090", "NVIDIA GeForce RTX 4090"], 128, 1536),
        (["L40", "NVIDIA L40S"], 142, 1536),
        (["A100", " a100\n", "NVIDIA A100-SXM4-80GB", "NVIDIA A100 80GB PCIe"], 108, 2048),
        (["H100 PCIe", "NVIDIA H100 PCIe"], 114, 2048),
        (["RTX 5090"], 170, 1536),
        (["H100 SXM", "h100_sxm", "NVIDIA H100 80GB HBM3", "NVIDIA H200"], 132, 2048),
        (["B200", "NVIDIA B200"], 148, 2048),
    ],
)
def test_a_card_is_its_geometry(server, names, multiprocessors, threads):
    def etag(device):
        request = {**CUDA, "op": "normal", "shape": [10**6], "device": device}
        return server.post("/v1/infer", request).json()["etag"]

    geometry = {"multiprocessors": multiprocessors, "threads": threads}
    assert {etag(name) for name in names} == {etag(geometry)} != {etag(TINY_CARDS[0])}


def test_small_draws_need_no_card(server):
    request = {**CUDA, "op": "normal", "shape": [40960], "seed": 42}
    x = server.tensor(**request)
    assert x[:2].tolist() == [float.fromhex("0x1.8d59bap-3"), float.fromhex("0x1.14a7e4p+1")]
    for device in "B200", "cuda:0", "CUDA":
        assert np.array_equal(x, server.tensor(**request, device=device))


TRUNCATED = {"op": "truncated_normal", "shape": [4]}


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"shape": [40961]}, "device", "40960"),
        ({"after": [{"op": "uniform", "shape": [40961]}]}, "device", "40961"),
        ({"device": "H100"}, "device", "H100 PCIe, H100 SXM"),
        ({"device": "NVIDIA GeForce RTX 4090 Laptop GPU"}, "device", "multi_processor_count"),
        ({"device": "NVIDIA A100-SXM4-40GB MIG 1g.5gb"}, "device", "unknown card"),
        ({"device": "A10"}, "device", "unknown card"),
        ({"device": "cuda", "shape": [40961]}, "device", "Name the card"),
        ({"device": ""}, "device", "unknown card"),
        ({"device": "cpu"}, "device", "engine torch"),
        ({"device": "CPU:0"}, "device", "engine torch"),
        ({"device": {"multiprocessors": 4, "threads": 255}}, "device.threads", "256"),
        ({"offset": 6}, "offset", "multiple of 4"),
        ({"offset": 2**64 - 4, "after": [{"op": "normal", "shape": [1]}]}, "after", "2^64"),
        ({"after": [TRUNCATED]}, "after", "get_offset"),
        (TRUNCATED | {"attrs": {"low": 1, "high": 2}}, "attrs", "0.3"),
        ({"attrs": {"std": -1}}, "attrs.std", "at least 0"),
        ({"op": "log_normal", "attrs": {"std": 0}}, "attrs.std", "above 0"),
        ({"op": "uniform", "attrs": {"low": 2}}, "attrs.high", "at least low"),
        ({"op": "uniform", "dtype": "float16", "attrs": {"high": 1e5}}, "attrs.high", "finite"),
        ({"op": "bernoulli", "attrs": {"p": 0.5}, "shape": [2**32]}, "shape", "bernoulli_scalar"),
        ({"dtype": "float8_e5m2"}, "dtype", "bfloat16"),
    ],
)
def test_refusals(server, fields, field, words):
    problem = server.refusal(**{**CUDA, "op": "normal", "shape": [4], **fields})
    assert field in problem["field"]
    assert words in problem["detail"]


def test_several_samples_with_replacement_are_refused(server):
    problem = server.refusal(
        **CUDA, op="multinomial", x=[1, 2, 3], attrs={"samples": 2, "replacement": True}
    )
    assert problem["field"] == "attrs.samples"


@pytest.mark.plain_build
@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="this machine may have a card")
def test_the_oracle_fails_without_a_card():
    done = subprocess.run(["make", "-C", ROOT, "gpu-test"], capture_output=True, text=True)
    assert done.returncode != 0
    assert "No NVIDIA card" in done.stderr
