"""What the recorded vectors leave open for the engines torch and torch-2.6."""

import json
import subprocess

import numpy as np
import pytest
from harness import BINARY

PACED = [
    {"op": "uniform", "dtype": "float32"},
    {"op": "uniform", "dtype": "float64"},
    {"op": "normal", "dtype": "float32"},
    {"op": "normal", "dtype": "float64"},
    {"op": "normal", "dtype": "bfloat16"},
    {"op": "log_normal", "dtype": "float32"},
    {"op": "bernoulli", "dtype": "float64", "attrs": {"p": 0.4}},
    {"op": "bernoulli", "dtype": "bool", "attrs": {"p": 0.4}},
    {"op": "randint", "dtype": "int16", "attrs": {"high": 1000}},
    {"op": "randint", "dtype": "int64", "attrs": {"high": 2**28}},
    {"op": "randint", "dtype": "float16", "attrs": {"high": 1000}},
    {"op": "normal", "dtype": "float16", "attrs": {"strided": True}},
    {"op": "exponential", "dtype": "float32"},
    {"op": "dropout_mask", "dtype": "bfloat16"},
]
PACED_2_6 = [
    {"engine": "torch-2.6", "op": op, "dtype": "float16"}
    for op in ("uniform", "normal", "dropout_mask")
]
BUILT = [
    {"op": "truncated_normal", "dtype": "float32"},
    {"op": "truncated_normal", "dtype": "float64", "attrs": {"low": 1, "high": 2}},
    {"op": "permutation", "dtype": "int32"},
]
ODD_PAIRS = {"op": "normal", "shape": [3]}


def named(draw):
    return f"{draw.get('engine', 'torch')}-{draw['op']}-{draw['dtype']}"


def torch(server, **request):
    return server.tensor(**{"engine": "torch", "seed": 42, **request})


def test_the_numbers_that_seed_42_is_known_for(isa_server):
    def rounded(**request):
        return [round(value, 4) for value in torch(isa_server, **request).tolist()]

    assert rounded(op="uniform", shape=3) == [0.8823, 0.9150, 0.3829]
    assert rounded(op="normal", shape=3) == [0.3367, 0.1288, 0.2345]
    assert rounded(op="normal", shape=16)[:3] == [1.9269, 1.4873, 0.9007]
    assert rounded(op="randint", shape=5, attrs={"high": 100}) == [42, 67, 76, 14, 26]
    assert rounded(op="permutation", shape=10) == [2, 6, 1, 8, 4, 5, 0, 9, 3, 7]


def test_the_upper_half_of_the_seed_is_dropped(server):
    plain = torch(server, op="uniform", shape=9).tobytes()
    assert torch(server, op="uniform", shape=9, seed=42 + 2**40).tobytes() == plain
    assert torch(server, op="uniform", shape=9, seed=42 + 2**31).tobytes() != plain


@pytest.mark.parametrize("draw", PACED + PACED_2_6 + BUILT, ids=named)
@pytest.mark.parametrize("size", [13, 16, 2048, 2061])
def test_a_slice_is_that_part_of_the_whole(server, draw, size):
    request = {**draw, "shape": size, "after": [ODD_PAIRS]}
    whole = torch(server, **request)
    cuts = sorted({max(0, size - back) for back in (0, 1, 13, 15, 16, 17, 29, 1030, size - 1)})
    for start in cuts:
        for stop in {size, min(start + 2, size)}:
            part = torch(server, **request, slice=f"{start}:{stop}")
            assert part.tobytes() == whole[start:stop].tobytes(), (start, stop)


@pytest.mark.parametrize("draw", PACED + PACED_2_6 + BUILT[:2], ids=named)
@pytest.mark.parametrize("shape", [[205, 5], [9, 37]])
def test_columns_are_those_of_the_whole(server, draw, shape):
    whole = torch(server, **draw, shape=shape)
    assert torch(server, **draw, shape=shape, slice=":,1:4").tobytes() == whole[:, 1:4].tobytes()


@pytest.mark.parametrize("op", ["normal", "truncated_normal", "permutation"])
def test_a_range_is_that_part_of_the_body(server, op):
    target = f"/v1/tensor?engine=torch&op={op}&shape=300007&seed=5"
    whole = server.get(target).body
    for start in (3, 700001, len(whole) - 61):
        answer = server.get(target, {"Range": f"bytes={start}-"})
        assert (answer.status, answer.body) == (206, whole[start:])


@pytest.mark.parametrize("draw", PACED + BUILT, ids=named)
def test_repeat_is_the_draw_listed_again(server, draw):
    earlier = {**draw, "shape": [37]}
    last = {"op": "log_normal", "shape": 5}
    repeated = torch(server, **last, after=[{**earlier, "repeat": 3}]).tobytes()
    assert repeated == torch(server, **last, after=[earlier] * 3).tobytes()
    assert repeated != torch(server, **last, after=[earlier] * 2).tobytes()


def test_a_spare_normal_waits_through_other_draws(server):
    pair = torch(server, op="normal", shape=2)
    between = [{"op": "uniform", "shape": [7]}, {"op": "normal", "shape": [40]}]
    spare = torch(server, op="normal", shape=1, after=[{"op": "normal", "shape": [1]}, *between])
    assert spare[0] == pair[1]


@pytest.mark.parametrize(
    ("dtype", "words"), [("float32", 37 + 16), ("float64", 2 * (37 + 16)), ("float16", 32 + 16)]
)
def test_the_recomputed_tail_takes_further_words(server, dtype, words):
    later = torch(server, op="uniform", shape=4, after=[{**ODD_PAIRS, "shape": 37, "dtype": dtype}])
    assert later.tobytes() == torch(server, op="uniform", shape=words + 4)[words:].tobytes()


def test_jumps_land_where_replay_does(isa_server):
    """NumPy's MT19937 replays. The gaps are equal, so the later ones reuse the first's jump."""
    rows, width = 4, 9_000_011
    replay = np.random.RandomState(42)
    words = [replay.randint(0, 2**32, width, np.uint32)[-700:] for _ in range(rows)]
    jumped = torch(isa_server, op="uniform", shape=[rows, width], slice=":,-700:")
    assert np.array_equal(jumped * 2**24, np.array(words) % 2**24)


@pytest.mark.parametrize("attrs", [{}, {"strided": True}], ids=["blocks", "pairs"])
def test_threads_that_skip_to_their_pieces_give_the_same_bytes(tmp_path, attrs):
    """`check` has a team fill megabytes at once. Later threads get shorter pieces."""
    draw = {"op": "normal", "shape": [1_500_003], "attrs": attrs, "after": [ODD_PAIRS]}
    request, path = json.dumps({"engine": "torch", **draw}), tmp_path / "x"
    path.write_bytes(subprocess.check_output([BINARY, "get", request, "--threads", "1"]))
    for threads in "2", "19":
        subprocess.run([BINARY, "check", path, request, "--threads", threads], check=True)


def test_a_far_jump_is_the_sum_of_shorter_ones(server):
    step = 2**57 + 12345
    direct = torch(server, op="uniform", shape=2**60, slice=f"{3 * step}:{3 * step + 700}")
    earlier = {"op": "uniform", "shape": [step], "repeat": 3}
    assert direct.tobytes() == torch(server, op="uniform", shape=700, after=[earlier]).tobytes()
    assert len(np.unique(direct)) > 690


@pytest.mark.parametrize("engine", ["torch", "torch-2.6"])
@pytest.mark.parametrize("offset", [1, 624, 2**59 + 7])
def test_an_offset_is_that_many_words_before_after(server, engine, offset):
    last = {"engine": engine, "op": "normal", "shape": 5, "dtype": "float64"}
    moved = torch(server, **last, offset=offset, after=[ODD_PAIRS]).tobytes()
    earlier = [{"op": "uniform", "shape": [offset]}, ODD_PAIRS]
    assert moved == torch(server, **last, after=earlier).tobytes()
    assert moved != torch(server, **last, after=[ODD_PAIRS]).tobytes()


def test_a_given_spare_is_the_next_normal_of_a_pair(server):
    pairs = {"op": "normal", "dtype": "float64"}
    whole = torch(server, **pairs, shape=5)
    assert torch(server, **pairs, shape=4, offset=4, spare=whole[1]).tolist() == whole[1:].tolist()


@pytest.mark.parametrize("engine", ["torch", "torch-2.6"])
def test_the_cpu_is_the_only_device(server, engine):
    request = {"engine": engine, "op": "uniform", "shape": 3}
    plain, named_cpu = (server.accepted(**request | d) for d in ({}, {"device": "cpu"}))
    assert (named_cpu.body, named_cpu.headers["ETag"]) == (plain.body, plain.headers["ETag"])
    for device in ("cuda", "A100", {"multiprocessors": 108, "threads": 2048}):
        problem = server.refusal(**request, device=device)
        assert (problem["field"], "torch-cuda" in problem["detail"]) == ("device", True)


@pytest.mark.parametrize(("engine", "words"), [("torch", 2 * 50), ("torch-2.6", 1)])
def test_dropout_draws_nothing_where_it_keeps_all_or_none(server, engine, words):
    def following(**start):
        return torch(server, engine=engine, op="uniform", shape=3, **start).tobytes()

    for p, used in [(0, 0), (1, 0), (0.5, words)]:
        mask = {"op": "dropout_mask", "shape": [50], "attrs": {"p": p}}
        assert following(after=[mask]) == following(offset=used)
        assert set(torch(server, engine=engine, **mask)) == ({0, 1} if used else {1 - p})


@pytest.mark.parametrize(
    ("attrs", "words"),
    [({}, 2 * 6), ({"samples": 2}, 2 * 6), ({"samples": 5, "replacement": True}, 2 * 10)],
)
def test_an_earlier_multinomial_needs_only_the_shape_of_x(server, attrs, words):
    expected = torch(server, op="uniform", shape=3, offset=words).tobytes()
    for x in ([[1, 2, 3], [0, 5, 1]], {"shape": [2, 3]}):
        earlier = {"op": "multinomial", "x": x, "attrs": attrs}
        assert torch(server, op="uniform", shape=3, after=[earlier]).tobytes() == expected


def test_long_rows_race_across_steps(server):
    weights = np.random.RandomState(0).randint(1, 999, (3, 9001))
    x = {"dtype": "float64", "data": weights.tolist()}
    speeds = weights / torch(server, op="exponential", shape=weights.shape, dtype="float64")
    for samples in (1, 100, 9001):
        winners = torch(server, op="multinomial", x=x, attrs={"samples": samples})
        assert np.array_equal(winners, np.argsort(-speeds)[:, :samples])


def test_long_rows_are_looked_up_across_steps(server):
    weights = np.random.RandomState(0).randint(0, 9, (2, 5001))
    units = torch(server, op="uniform", shape=[2, 9001], dtype="float64")
    x, attrs = (
        {"dtype": "float64", "data": weights.tolist()},
        {"samples": 9001, "replacement": True},
    )
    expected = [*map(np.searchsorted, weights.cumsum(1) / weights.sum(1, keepdims=True), units)]
    assert np.array_equal(torch(server, op="multinomial", x=x, attrs=attrs), expected)


@pytest.mark.parametrize(
    "draw",
    [
        {"op": "truncated_normal", "shape": 3},
        {"op": "exponential", "shape": 3},
        {"op": "multinomial", "x": [1, 2]},
    ],
    ids=lambda draw: draw["op"],
)
def test_2_6_refuses_what_passes_through_a_closed_library(server, draw):
    assert "closed MKL" in server.refusal(engine="torch-2.6", **draw)["detail"]


@pytest.mark.parametrize("attrs", [{"std": 7e4}, {"mean": 7e4, "std": 3e4}])
def test_2_6_refuses_a_16_bit_normal_that_can_be_nan(server, attrs):
    request = {"op": "normal", "shape": 16, "dtype": "float16", "attrs": attrs}
    assert "finite" in server.refusal(engine="torch-2.6", **request)["detail"]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_scalar_p_is_a_tensor_of_it(server, dtype):
    x = {"dtype": dtype, "data": [0.3] * 1500}
    scalar = torch(server, op="bernoulli", shape=1500, dtype=dtype, attrs={"p": 0.3})
    assert torch(server, op="bernoulli", x=x).tobytes() == scalar.tobytes()


def test_a_slice_of_x_keeps_each_probability_in_its_place(server):
    x = [float(i % 3 == 0) for i in range(3000)]
    assert torch(server, op="bernoulli", x=x, slice="1030:").tolist() == x[1030:]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-2, -1), (1, 1 + 2**-7)])
def test_uniform_never_rounds_up_to_high(server, dtype, low, high):
    values = torch(server, op="uniform", shape=10**5, dtype=dtype, attrs={"low": low, "high": high})
    assert low <= values.min() <= values.max() < high


@pytest.mark.parametrize(
    ("op", "dtype", "attrs", "field", "reason"),
    [
        ("uniform", "float32", {"low": 2, "high": 1}, "attrs.high", "at least low"),
        ("uniform", "float16", {"high": 70000}, "attrs.high", "finite"),
        ("uniform", "float64", {"low": "-inf"}, "attrs.low", "finite"),
        ("uniform", "float32", {"low": -3e38, "high": 3e38}, "attrs.high", "largest"),
        ("normal", "float32", {"std": -1}, "attrs.std", "at least 0"),
        ("normal", "float32", {"std": 1e39}, "attrs.std", "finite"),
        ("log_normal", "float32", {"std": 0}, "attrs.std", "above 0"),
        ("truncated_normal", "float32", {"std": 0}, "attrs.std", "other than 0"),
        ("truncated_normal", "float32", {"low": 2, "high": -2}, "attrs.high", "at least low"),
        ("truncated_normal", "float32", {"low": 1, "high": "inf"}, "attrs.high", "finite"),
        ("truncated_normal", "float32", {"low": 3, "high": 1e6}, "attrs", "rounds"),
        ("randint", "uint64", {"high": str(2**63)}, "attrs.high", "int64"),
        ("randint", "bfloat16", {"high": 258}, "attrs.high", "bfloat16"),
        ("uniform", "float8_e5m2", {}, "dtype", "bfloat16"),
        ("bits", "uint32", {}, "op", "randint"),
    ],
)
def test_refusals_give_the_reason(server, op, dtype, attrs, field, reason):
    problem = server.refusal(engine="torch", op=op, dtype=dtype, shape=20, attrs=attrs)
    assert problem["field"] == field
    assert reason in problem["detail"]


def test_bounds_that_no_rounded_candidate_meets_are_refused(server):
    """The mean rounds down to 1e8 and low rounds up, so PyTorch would draw for ever."""
    attrs = {"mean": 1e8 + 3.99, "std": 0.1, "low": 1e8 + 4.01, "high": 2e8}
    request = {"op": "truncated_normal", "shape": 20, "attrs": attrs}
    assert "rounds" in server.refusal(engine="torch", **request)["detail"]
    assert torch(server, **request, dtype="float64").min() >= attrs["low"]


@pytest.mark.parametrize("op", ["permutation", "truncated_normal"])
def test_what_is_built_whole_is_bounded(server, op):
    huge = {"op": op, "shape": [2**27 + 1]}
    assert str(2**27) in server.refusal(engine="torch", **huge, slice="0:1")["detail"]
    later = {"op": "uniform", "shape": 1, "after": [huge]}
    assert str(2**27) in server.refusal(engine="torch", **later)["detail"]
