"""Bundles of `draws`: a program's calls in order, on one generator."""

import pytest
from bundle_files import data_start, fetch, header_of, raw_tensors
from harness import Server

DRAW_FIELDS = ("op", "shape", "dtype", "attrs", "repeat")
PROGRAM = [
    {"name": "z", "op": "normal", "shape": [3]},
    {"op": "normal", "shape": [5], "repeat": 3},
    {"name": "y", "op": "normal", "shape": [40, 30], "slice": "3:9,1:4"},
    {"name": "empty", "op": "normal", "shape": [0]},
    {"op": "normal", "shape": [99], "repeat": 0},
    {"name": "x", "op": "normal", "shape": [7, 9], "transpose": [1, 0], "cast": "float16"},
    {"op": "normal", "shape": [2000]},
    {"name": "w", "op": "normal", "shape": [1100]},
    {"op": "normal", "shape": [2]},
]


def assert_equals_single_requests(server, top, draws):
    answer = fetch(server, {**top, "draws": draws})
    tensors = raw_tensors(answer.body)
    assert list(tensors) == [draw["name"] for draw in draws if "name" in draw]
    after = list(top.get("after", []))
    for draw in draws:
        if "name" in draw:
            single = server.post("/v1/tensor", {**top, **draw, "after": after, "format": "indexed"})
            assert raw_tensors(single.body) == {draw["name"]: tensors[draw["name"]]}, draw
        after.append({key: draw[key] for key in DRAW_FIELDS if key in draw})
    return answer


def test_every_engine_with_a_running_generator(server):
    engines = [row for row in server.get("/v1/engines").json()["engines"] if row["after"]]
    assert len(engines) >= 4
    for engine in engines:
        top = {"engine": engine["name"], "seed": 5}
        file = assert_equals_single_requests(server, top, PROGRAM).body
        for first in range(data_start(file) - 3, len(file), 173):
            part = server.post(
                "/v1/bundle", {**top, "draws": PROGRAM}, {"Range": f"bytes={first}-"}
            )
            assert (part.status, part.body) == (206, file[first:]), engine["name"]


@pytest.mark.parametrize("engine", ["torch", "torch-cuda", "numpy"])
def test_ops_of_every_kind_go_on_from_the_top_levels_place(server, engine):
    top = {"engine": engine, "seed": 1, "offset": 8, "after": [{"op": "uniform", "shape": 3}]}
    draws = [
        {"name": "a", "op": "normal", "shape": 3, "dtype": "float64"},
        {"name": "b", "op": "randint", "shape": 3, "dtype": "uint8", "attrs": {"high": 7}},
        {"op": "exponential", "shape": 5},
        {"name": "c", "op": "normal", "shape": 3, "dtype": "float64"},
    ]
    assert_equals_single_requests(server, top, draws)


def test_entries_inherit_as_tensors_do(server):
    top = {"engine": "torch", "op": "normal", "shape": 20, "cast": "bf16"}
    rules = [{"match": "*.bias", "op": "uniform", "high": 2}]
    short = {**top, "rules": rules, "draws": [{"name": "w"}, {}, {"name": "w.bias"}]}
    long = [
        {"name": "w", "op": "normal", "shape": 20, "cast": "bf16"},
        {"op": "normal", "shape": 20},
        {"name": "w.bias", "op": "uniform", "high": 2, "shape": 20, "cast": "bf16"},
    ]
    inherited, spelled_out = fetch(server, short), fetch(server, {"engine": "torch", "draws": long})
    assert inherited.body == spelled_out.body
    assert inherited.headers["ETag"] == spelled_out.headers["ETag"]


@pytest.mark.parametrize("engine", ["torch", "torch-cuda"])
def test_whatever_changes_the_bytes_changes_the_etag(server, engine):
    a, b, gap = {"name": "a"}, {"name": "b"}, {}
    requests = [
        {"tensors": {"a": {"seed": 0}, "b": {"seed": 0}}},
        {"draws": [a, b]},
        {"draws": [a, gap, b]},
        {"draws": [gap, a, b]},
        {"draws": [a, {"repeat": 3}, b]},
        {"draws": [a, b], "offset": 400},
        {"draws": [a, b], "after": [{"op": "uniform", "shape": 1, "repeat": 7}]},
    ]
    top = {"engine": engine, "op": "uniform", "shape": 4}
    answers = [fetch(server, {**top, **request}) for request in requests]
    assert len({answer.body for answer in answers}) == len(requests)
    assert len({answer.headers["ETag"] for answer in answers}) == len(requests)


def test_more_draws_than_after_could_list(server):
    top = {"engine": "torch", "op": "uniform"}
    draws = [{"name": f"{i:05}", "shape": 5} for i in range(20_000)]
    file = fetch(server, {**top, "draws": draws}).body
    assert len(header_of(file)) == 20_000
    assert file[data_start(file) :] == server.tensor(**top, shape=100_000).tobytes()


def test_only_what_is_thrown_away_counts_as_replay():
    top = {"engine": "numpy", "op": "normal", "shape": 3000}
    named = {**top, "draws": [{"name": "a"}, {"name": "b"}, {"name": "c"}, {"repeat": 10**9}]}
    with Server("--max-replay-draws", "7000") as server:
        size = len(fetch(server, named).body)
        assert server.post("/v1/bundle", named, {"Range": f"bytes={size - 20_000}-"}).status == 206
        late = server.post("/v1/bundle", named, {"Range": "bytes=-8"})
        assert (late.status, late.json()["field"]) == (422, "Range")
        problem = server.refusal(
            "/v1/bundle", **top, draws=[{}, {"name": "a"}, {}, {}, {"name": "b"}]
        )
        assert "--max-replay-draws" in problem["detail"]


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"engine": "philox"}, "engine", "use tensors"),
        ({"tensors": {}}, "draws", "not both"),
        ({"draws": [{}]}, "draws", "no entry of draws has a name"),
        ({"draws": {"w": {}}}, "draws", "a list"),
        ({"draws": [{}, {"seed": 1}]}, "draws[1].seed", "one generator"),
        ({"rules": [{"match": "*", "engine": "numpy"}]}, "rules[0].engine", "one generator"),
        ({"draws": [{"name": "w"}, {"name": "w"}]}, "draws[1].name", "earlier draw"),
        ({"draws": [{"name": "w", "repeat": 2}]}, "draws[0].repeat", "cannot repeat"),
        ({"draws": [{"name": 7}]}, "draws[0].name", "a string"),
        ({"draws": [{"name": "__metadata__"}]}, "draws[0].name", "reserves"),
        ({"draws": [{"shape": [-1]}]}, "draws[0].shape", "not fully known"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_place(server, change, field, words):
    request = {"engine": "torch", "op": "normal", "shape": 1, "draws": [], **change}
    problem = server.refusal("/v1/bundle", **request)
    assert problem["field"] == field
    assert words in problem["detail"]
